"""A scheme's weights and cuts, as every grading result shows them."""

from costgrade.grading.scheme import Scheme
from costgrade.render.blocks import Column, Exhibit, Value


def titled(title: str, illustrative: bool) -> str:
    return f"{title} (illustrative)" if illustrative else title


def weights_exhibit(scheme: Scheme, *, detail: bool) -> Exhibit:
    columns = [
        Column("Group or indicator"),
        Column("Among siblings", "percent"),
        Column("Overall", "percent"),
    ]
    keys = (node.key for node in scheme.nodes)
    rows = list(zip(keys, scheme.local_weights.tolist(), scheme.overall_weights.tolist(), strict=True))
    return Exhibit("weights", "Weights", columns, rows, detail=detail)


def cuts_exhibit(scheme: Scheme, *, detail: bool) -> Exhibit:
    headings = ("Start", *scheme.cut_headings, "End")
    columns = [Column("Indicator"), Column("Better"), *(Column(heading, "exact") for heading in headings)]
    rows: list[list[Value]] = [
        [each.name, "larger" if each.rising else "smaller", each.start, *each.cuts, each.end]
        for each in scheme.indicators
    ]
    return Exhibit(
        "cuts", "Grade boundaries", columns, rows, "A value on a cut takes the higher grade.", detail
    )
