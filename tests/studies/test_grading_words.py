"""What an assessor reads: advice that asks for no more than is needed, and labels that keep their meaning."""

import re

import pytest

import costgrade
from costgrade.render.svg.lettering import text_width, told_apart, with_figures
from costgrade.report import write_figures, write_report

SCHEME = {"indicator": ["oxygen", "ammonia"], "I|II": [7.5, 0.15], "II|III": [6, 0.5], "III|IV": [5, 1]}
LONG = "Tailings storage facility number one, {} embankment"


def test_under_worst_the_targets_are_the_limits_themselves():
    result = costgrade.grade(
        SCHEME, {"site": ["A"], "oxygen": [5.2], "ammonia": [0.9]}, best="I", rule="worst"
    )
    targets = {each.indicator: each.together for each in result.explain("A").held_back_by}
    assert targets == pytest.approx({"oxygen": 6, "ammonia": 0.5})
    assert costgrade.grade(result.scheme, result.subjects.with_values("A", targets), rule="worst").grades == (
        "II",
    )


@pytest.mark.parametrize(("best", "first", "ranks"), [(None, "IV", [2, 1]), ("I", "I", [1, 2])])
def test_a_result_says_which_end_its_ranks_count_from(best, first, ranks):
    found = costgrade.grade(
        SCHEME, {"site": ["A", "B"], "oxygen": [9, 1], "ammonia": [0, 3]}, best=best
    ).to_dict()
    assert (found["ranked_from"], [each["rank"] for each in found["grades"]]) == (first, ranks)


def test_a_mean_of_raters_is_not_shown_to_fifteen_digits(tmp_path):
    rated = {"site": ["A"] * 3, "rater": list("PQR"), "oxygen": [5, 5.1, 5.1], "ammonia": [0.1, 0.1, 0.2]}
    write_report(costgrade.grade(SCHEME, rated, best="I"), tmp_path / "r.html")
    text = " ".join(re.findall(r"<td[^>]*>([^<]*)", (tmp_path / "r.html").read_text("utf-8")))
    assert "5.06667" in text
    assert not re.search(r"\d{9}", text)


def test_shortened_names_stay_apart_and_figures_stay_whole():
    names = [LONG.format("north"), LONG.format("south"), "Spillway"]
    assert told_apart(names, 150) == ["…north embankment", "…south embankment", "Spillway"]
    label = with_figures(names[0], "Ex 4.25, En 1.68", 250)
    assert label.endswith(": Ex 4.25, En 1.68")
    assert text_width(label) <= 250


def test_charts_tell_long_names_apart(tmp_path):
    sites = {"site": [LONG.format("north"), LONG.format("south")], "oxygen": [9, 1], "ammonia": [0, 3]}
    write_figures(costgrade.grade(SCHEME, sites, best="I"), tmp_path)
    shown = re.findall(r"<text[^>]*>([^<]*)", (tmp_path / "shares.svg").read_text("utf-8"))
    assert all(any(side in text for text in shown) for side in ("north", "south"))
