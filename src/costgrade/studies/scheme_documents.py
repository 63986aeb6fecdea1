"""A scheme's bounds and weights, as the grading studies put them in JSON."""

from costgrade.grading.indicator import Indicator
from costgrade.grading.scheme import Scheme


def cuts_document(indicator: Indicator) -> dict[str, object]:
    """An indicator's bounds, for JSON."""
    bounds = {
        "rising": indicator.rising,
        "start": indicator.start,
        "cuts": indicator.cuts,
        "end": indicator.end,
    }
    return {
        "indicator": indicator.name,
        **bounds,
        **({"upper": cuts_document(indicator.upper)} if indicator.upper else {}),
    }


def weights_document(scheme: Scheme) -> list[dict[str, object]]:
    """Every node's weight among its siblings and overall, for JSON."""
    return [
        {
            "path": node.key,
            "kind": "group" if node.is_group else "indicator",
            "local": local,
            "overall": overall,
        }
        for node, local, overall in zip(
            scheme.nodes, scheme.local_weights, scheme.overall_weights, strict=True
        )
    ]
