"""Tables of lots, the learning study and its files; and past costs brought to one unit."""

import io
import json
import shutil
import subprocess

import numpy as np
import openpyxl
import pandas as pd
import pytest

import costgrade
from costgrade.io.curves import read_curve
from costgrade.io.files import InputFile
from costgrade.programme.learning import lot_costs
from costgrade.report import render_report, render_workbook
from tests.samples import DATA, EXAMPLES, codes, programmes

LOTS = EXAMPLES / "uav_illustrative_lots.csv"
SAVED = DATA / "curves" / "v1.json"
SIZES, COSTS = [4, 8, 12, 18, 24], [22, 16.5, 15, 12.5, None]
FIRST, LAST = [1, 5, 13, 25, 43], [4, 12, 24, 42, 66]
WHOLE = [88, 132, 180, 225, None]


def study(table, **options):
    return costgrade.learning(table, **options).to_dict()


@pytest.mark.parametrize(
    "table",
    [
        {"first_unit": FIRST, "last_unit": LAST, "lot_cost": WHOLE},
        {"From unit": FIRST[::-1], "To unit": LAST[::-1], "Average cost ($K)": COSTS[::-1]},
        {"First": FIRST, "Lot size": SIZES, "Total cost per unit": COSTS},
        {"Cumulative quantity": LAST, "Total hours": WHOLE},
        {"Units produced": SIZES, "Manhours per unit": COSTS},
        {"Units": ["1-4", "5–12", "13 to 24", "25-42", "43-66"], "Unit cost": COSTS},
        {"Qty": SIZES[::-1], "Cum qty": LAST[::-1], "Unit cost": COSTS[::-1]},
        {"Qty": SIZES, "Unit cost": COSTS, "Lot cost": WHOLE, "Cumulative cost": [88, 220, 400, 625, None]},
        {"Units": [4, 8, 0, 12, 18, 24], "Lot average cost": [22, 16.5, None, 15, 12.5, None]},
    ],
)
def test_every_way_of_writing_the_lots_gives_one_result(table):
    assert study(table)["total"] == pytest.approx(study({"quantity": SIZES, "unit cost": COSTS})["total"])


@pytest.mark.parametrize(
    ("table", "options", "code", "cell"),
    [
        ({"quantity": SIZES, "cost": COSTS}, {}, "unit-or-lot-cost", "B1"),
        ({"quantity": SIZES, "Total cost per aircraft": COSTS}, {}, "unit-or-lot-cost", "B1"),
        ({"Lot": [1, 10, 2, 3, 4], "quantity": SIZES, "unit cost": COSTS}, {}, "lots-out-of-order", "A4"),
        ({"FY": range(2024, 2019, -1), "quantity": SIZES, "unit cost": COSTS}, {}, "lots-out-of-order", "A3"),
        ({"quantity": SIZES, "Average lot cost": COSTS}, {}, "unit-or-lot-cost", "B1"),
        ({"quantity": SIZES, "Cumulative average cost": COSTS}, {}, "unit-or-lot-cost", "B1"),
        ({"first_unit": [1, 4], "last_unit": [4, 9], "unit cost": [3, 2]}, {}, "overlapping-lots", "A3"),
        ({"first_unit": [1, 9], "last_unit": [4, 5], "unit cost": [3, 2]}, {}, "bad-quantity", "A3"),
        ({"first": [1, 5], "last": [4, 9], "qty": [4, 4], "unit cost": [3, 2]}, {}, "bad-quantity", "A3"),
        ({"quantity": [4, 2.5], "unit cost": [3, 2]}, {}, "bad-quantity", "A3"),
        ({"quantity": [4, 0], "unit cost": [3, 2]}, {}, "bad-quantity", "A3"),
        ({"quantity": [4, 5], "unit cost": [3, -2]}, {}, "bad-cost", "B3"),
        ({"quantity": [4, 5], "unit cost": [3, 2], "lot cost": [12, 20]}, {}, "no-cost-column", ""),
        ({"year": [2020, 2021], "unit cost": [3, 2]}, {}, "no-quantity-column", ""),
        ({"quantity": [4, 5], "unit cost": [3, None]}, {"method": "ols"}, "too-few-lots", ""),
        (
            {"quantity": [5] * 4, "unit cost": [5, 4, 3, 3]},
            {"method": "ols", "rate": True},
            "rate-confounded",
            "",
        ),
        ({"quantity": SIZES, "unit cost": COSTS}, {"slope": 85}, "bad-slope", ""),
        ({"quantity": [1, 1, 1], "unit cost": [1, 1e4, 1e9]}, {"method": "ols"}, "no-curve", ""),
        ({"quantity": [1] * 501, "unit cost": [1] * 501}, {}, "too-large", ""),
    ],
)
def test_bad_lots_are_refused_at_their_cell(table, options, code, cell):
    with pytest.raises(costgrade.CostgradeError) as caught:
        costgrade.learning(table, **options)
    assert caught.value.code == code
    assert str(caught.value.place).endswith(cell)


def test_prior_units_and_excluded_lots_still_count_towards_learning():
    numbered = study({"first_unit": FIRST[1:], "last_unit": LAST[1:], "unit cost": COSTS[1:]})
    after = study({"quantity": SIZES[1:], "cost": COSTS[1:]}, prior_units=4, cost_per="unit")
    excluded = study({"quantity": SIZES, "unit cost": COSTS}, exclude=["1"])
    assert numbered["total"] == after["total"] == excluded["total"]


def test_costs_are_brought_to_one_year_before_the_fit():
    index = {"year": [2020, 2021, 2022, 2023], "index": [100, 110, 121, 133.1]}
    spent = [22, 16.5 * 1.1, 15 * 1.21, 12.5 * 1.331, None]
    table = {"FY": range(2020, 2025), "quantity": SIZES, "unit cost (TY $M)": spent}
    found = study(table, year="FY", index=index, base_year=2020)
    assert found["total"] == pytest.approx(study({"quantity": SIZES, "unit cost": COSTS})["total"])
    assert (found["model"]["unit"], found["model"]["base_year"]) == ("$M", 2020)
    assert "then-year-costs" in codes(study(table))


def test_one_lot_follows_the_stated_slope_and_two_give_least_squares_no_range():
    result = costgrade.learning({"quantity": [1, 1], "unit cost": [100, None]}, slope=0.9)
    assert result.point == pytest.approx([90])
    assert "slope-from-prior" in codes(result)
    result = costgrade.learning({"quantity": [1, 1, 1], "unit cost": [100, 80, None]}, method="ols")
    assert result.to_dict()["total"]["lower"] is None
    assert "no range" in render_report(result)


def test_a_rate_that_rises_with_quantity_is_flagged_and_one_that_does_not_is_not():
    assert "rate-confounded" in codes(costgrade.learning(LOTS, rate=True))
    varied = {"quantity": SIZES, "Production rate": [9, 2, 12, 3, 6], "unit cost": COSTS}
    assert "rate-confounded" not in codes(costgrade.learning(varied, rate=True))


def test_lot_costs_headed_as_unit_costs_are_doubted_though_the_prior_holds_the_slope_down():
    assert "unusual-slope" in codes(study({"quantity": SIZES, "unit cost": WHOLE}))
    assert "unusual-slope" not in codes(study({"quantity": SIZES, "lot cost": WHOLE}))


def test_each_trial_sees_only_the_earlier_lots():
    first = costgrade.learning(LOTS).trials[0]
    table = pd.read_csv(LOTS)[:6]
    actual = (table.iloc[2:, 1] * table.iloc[2:, 2]).sum()
    table.iloc[2:, 2] = np.nan
    assert (first.actual, first.estimate) == (pytest.approx(actual), costgrade.learning(table).total)


def test_the_command_saves_the_curve_that_it_reports(run_json, tmp_path):
    found = run_json("learning", LOTS, "--save", tmp_path / "curve.json", "--report", tmp_path / "curve.html")
    curve, _ = read_curve(tmp_path / "curve.json")
    assert (curve.slope, str(curve.money)) == (found["model"]["slope"], "$M, 2026 prices")
    assert curve.lot_costs([91], [174]) == pytest.approx([found["total"]["point"]])


def test_a_curve_of_format_1_still_opens():
    curve, _ = read_curve(SAVED)
    rng = np.random.default_rng(0)
    drawn = curve.draw(rng, 20_000).lot_costs([91], [114], rng)
    assert curve.lot_costs([91], [114]) == pytest.approx([238.28], abs=0.01)
    assert np.quantile(drawn, [0.1, 0.9]) == pytest.approx([216.23, 262.54], rel=0.01)
    assert str(curve.money) == "$M, 2026 prices"


@pytest.mark.parametrize(
    ("change", "code"),
    [
        (lambda saved: saved.update(format_version=2), "newer-curve"),
        (lambda saved: saved.update(format="costgrade-model"), "damaged-curve"),
        (lambda saved: saved["curve"].update(slope=0.5), "damaged-curve"),
        (lambda saved: saved.pop("curve"), "damaged-curve"),
    ],
)
def test_a_changed_or_newer_curve_is_refused(change, code):
    saved = json.loads(SAVED.read_text())
    change(saved)
    with pytest.raises(costgrade.CostgradeError) as caught:
        read_curve(InputFile("curve.json", json.dumps(saved).encode()))
    assert caught.value.code == code


@pytest.mark.skipif(not shutil.which("soffice"), reason="recalculating a workbook needs LibreOffice Calc")
def test_the_edited_workbook_recalculates_to_the_exact_sums(tmp_path):
    theories = ["unit", "cumulative-average"]
    for theory in theories:
        book = openpyxl.load_workbook(io.BytesIO(render_workbook(costgrade.learning(LOTS, theory=theory))))
        for cell, value in {"B4": 50, "B5": 0.9, "C17": 5000, "B18": 5001, "C18": 2_000_000}.items():
            book.worksheets[0][cell] = value
        book.save(tmp_path / f"{theory}.xlsx")
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", "xlsx", "--outdir", tmp_path / "out"]
    subprocess.run([*command, *tmp_path.glob("*.xlsx")], check=True, capture_output=True, timeout=300)
    for theory in theories:
        sheet = openpyxl.load_workbook(tmp_path / "out" / f"{theory}.xlsx", data_only=True).worksheets[0]
        first, last, found = ([sheet[f"{column}{row}"].value for row in range(10, 19)] for column in "BCG")
        assert found == pytest.approx(lot_costs(50, 0.9, first, last, theory), rel=1e-7)


@pytest.mark.parametrize("header", ["total cost", "average unit cost"])
def test_past_costs_at_different_quantities_are_brought_to_one_unit(header):
    table, b = programmes(10), np.log2(0.85)
    built = np.random.default_rng(0).integers(1, 300, 10)
    totals = table.cost * [np.sum(np.arange(1, count + 1) ** b) for count in built]
    given = table.drop(columns="cost").assign(built=built, **{header: totals / built ** ("unit" in header)})
    model = costgrade.fit(given, quantity="built", learning=0.85, cost_of_unit=100)
    assert model.predict(table).point == pytest.approx(costgrade.fit(table).predict(table).point * 100**b)
    assert model.equation.startswith("Cost of unit 100 =")
    with pytest.raises(costgrade.CostgradeError, match="learning="):
        costgrade.fit(given, quantity="built")


def test_a_running_total_counts_the_units_built_before():
    table = {"Qty": SIZES, "Unit cost": COSTS}
    stated = study(table | {"Cum qty": [last + 10 for last in LAST]})
    assert stated["total"] == pytest.approx(study(table, prior_units=10)["total"])


def test_a_row_may_be_one_numbered_unit():
    units = np.array([1, 2, 5, 9, 20])
    result = study({"Unit no.": units.tolist(), "Hours": [*(100 * units[:4] ** -0.25), None]}, method="ols")
    assert result["total"]["point"] == pytest.approx(100 * 20**-0.25)


def test_missing_lots_and_a_stray_lot_are_named():
    def warnings(lots, costs, **options):
        result = costgrade.learning({"Lot": lots, "Qty": SIZES, "Unit cost": costs}, **options)
        return {notice.code: notice.text for notice in result.notices}

    assert "no lot 1 and 4," in warnings([2, 3, 5, 6, 7], COSTS)["lots-missing"]
    assert not warnings([2, 3, 4, 5, 6], COSTS, prior_units=2)
    assert warnings([1, 2, 3, 4, 5], [22, 165, 15, 12.5, None])["stray-lot"].startswith("Lot 2 ")
