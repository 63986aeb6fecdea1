"""What the outputs say of inferred values, and of rows that the user has grouped."""

import re

import numpy as np
import pandas as pd
import pytest

import costgrade
from costgrade.render.excel.scatter import ChartAxis, spaced_labels
from costgrade.report import charts, render_fragment
from tests.samples import SIZES, codes, programmes


@pytest.fixture(scope="module")
def table():
    table = programmes(12).round(1)
    for row, driver in enumerate(SIZES):
        table.loc[row, driver] = np.nan
    table.loc[11, ["cost", "mass"]] = np.nan
    return table


def test_gaps_in_many_drivers_share_a_note_and_the_chart_names_what_it_inferred(table):
    result = costgrade.estimate(table)
    (note,) = (notice.text for notice in result.notices if notice.code == "gaps-inferred")
    assert note.startswith("3 of 11 past rows")
    assert all(driver in note for driver in SIZES)
    assert (
        f"mass is inferred for {table['name'][0]} and {table['name'][11]}." in charts(result)["driver-1"].note
    )


def test_sensitivity_marks_an_assumed_value_and_rounds_it(table):
    page = render_fragment(costgrade.sensitivity(costgrade.fit(table), table.tail(1)))
    assert re.search(r">[\d,.]{3,5} \(assumed\)<", page)


def test_repeated_names_are_no_driver_and_may_be_the_group():
    twice = pd.concat([programmes(6)] * 2, ignore_index=True)
    result = costgrade.estimate(twice)
    assert "repeated-name" in codes(result)
    assert list(result.past.drivers) == SIZES
    assert (
        "Contractor name"
        in costgrade.estimate(twice.rename(columns={"name": "Contractor name"})).past.drivers
    )
    assert "repeated-name" not in codes(costgrade.estimate(twice, group="name"))


def test_a_workbook_chart_leaves_out_a_label_that_would_cover_another():
    axis = ChartAxis("x", [1, 1000], log=True)
    assert spaced_labels([("a", 10, 10), ("b", 11, 10), ("c", 500, 10)], axis, axis) == ["a", "", "c"]
