"""Charts are read back as a person would read them: by a mark's place against the labelled ticks."""

import math
import re
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from costgrade.cost.dataset import Money
from costgrade.render.svg.colours import BLUE, ORANGE, PALE_ORANGE
from costgrade.render.svg.lettering import shorten, text_width
from costgrade.render.svg.scales import axis_over
from costgrade.views.charts import accuracy, cost, trade


class Reading:
    def __init__(self, chart):
        self.root = ElementTree.fromstring(chart.svg)
        self.texts, self.paths = self.root.findall("{*}text"), self.root.findall("{*}path")

    def across(self, x):
        return self._value(x, "middle", "x", 0)

    def up(self, y):
        return self._value(y, "end", "y", 0.35 * 11)

    def _value(self, position, anchor, coordinate, baseline):
        ticks = [
            t for t in self.texts if t.get("text-anchor") == anchor and re.fullmatch(r"[\d.]+%?", t.text)
        ]
        if coordinate == "x":
            ticks = [t for t in ticks if t.get("y") == ticks[-1].get("y")]
        places = [float(t.get(coordinate)) - baseline for t in ticks]
        return np.polyval(np.polyfit(places, [float(t.text.rstrip("%")) for t in ticks], 1), position)

    def numbers(self, path):
        return [float(each) for each in re.findall(r"-?[\d.]+", path.get("d"))]

    def filled(self, colour):
        return [self.numbers(path) for path in self.paths if path.get("fill") == colour]

    def named(self, name):
        return next(self.numbers(path)[:2] for path in self.paths if path.findtext("{*}title") == name)


def test_the_s_curve_passes_through_the_range_and_the_budget(results):
    estimates = results["estimate"].estimates
    chart = Reading(cost.s_curve(estimates, 0, Money()))
    curve = next(chart.numbers(path) for path in chart.paths if path.get("stroke-width") == "2.5")
    costs, chances = chart.across(np.array(curve[::2])), chart.up(np.array(curve[1::2]))
    expected = [estimates.lower[0], estimates.point[0], estimates.upper[0]]
    assert np.interp([10, 50, 90], chances, costs) == pytest.approx(expected, rel=0.005)
    ((x, y, *_),) = chart.filled(ORANGE)
    assert chart.across(x) == pytest.approx(2.2, rel=0.005)
    assert chart.up(y) == pytest.approx(100 * estimates.budget_confidence[0], abs=0.2)


def test_held_out_estimates_are_up_and_actual_costs_across(results):
    validation = results["estimate"].validation
    chart = Reading(accuracy.held_out(validation, Money()))
    for name, actual, point in zip(validation.names, validation.actual, validation.point, strict=True):
        x, y = chart.named(name)
        assert (chart.across(x), chart.up(y)) == pytest.approx((actual, point), abs=0.01)


def test_tornado_bars_end_at_the_costs_of_the_low_and_high_values(results):
    result = results["sensitivity"]
    chart = Reading(cost.tornado(result, 6))
    for colour, end in ((PALE_ORANGE, "cost_at_low"), (BLUE, "cost_at_high")):
        *bars, _legend = chart.filled(colour)
        expected = [getattr(effect, end) for effect in result.effects[6]]
        assert [chart.across(bar[2]) for bar in bars] == pytest.approx(expected, abs=0.005)


def test_candidates_sit_at_their_cost_beside_their_grade(results):
    result = results["trade"]
    chart = Reading(trade.cost_against_grade(result))
    levels = {
        t.text: float(t.get("y")) - 4.2 for t in chart.texts if t.text in result.grading.scheme.grade_names
    }
    for name, point, grade in zip(result.names, result.point, result.grading.grades, strict=True):
        x, y = chart.named(name)
        assert chart.across(x) == pytest.approx(point, abs=0.01)
        assert min(levels, key=lambda level: abs(levels[level] - y)) == grade


def test_every_chart_is_well_formed_and_described(reports):
    images = [svg for html in reports.values() for svg in re.findall("<svg.*?</svg>", html)]
    assert len(images) > 100
    for image in map(ElementTree.fromstring, images):
        title, _, description = image.get("aria-label").partition(". ")
        assert title
        assert len(description) > 10


@given(st.lists(st.floats(), max_size=5), st.sampled_from([None, False, True]))
def test_an_axis_holds_any_values_and_has_distinct_ticks(values, log):
    axis = axis_over(values, log=log).placed(0, 100)
    assert all(0 <= axis(value) <= 100.001 for value in values if not math.isnan(value))
    ticks = axis.ticks(8)
    assert 2 <= len({label for _, label in ticks}) == len(ticks) <= 10
    for value, label in ticks:
        assert axis(float(label.replace(",", ""))) == pytest.approx(axis(value), abs=0.1)


@given(st.text(max_size=80), st.integers(20, 300))
def test_shortened_text_fits_and_short_text_is_kept(text, room):
    assert text_width(shorten(text, room)) <= room + 0.02
    assert (shorten(text, room) == text) == (text_width(text) <= room + 0.01)
