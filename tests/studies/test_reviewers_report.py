"""What an estimate tells its reviewer: the mean, the charts, the cross-check, and what was presumed or left out."""

import io
import re
import shutil
import subprocess
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest

import costgrade
from costgrade.cost.like_for_like import driver_profile, main_drivers
from costgrade.report import charts, render_report, render_workbook
from tests.samples import EXAMPLES, UAV, programmes

NEW = {"name": ["N"], "mass": [500.0], "speed": [60.0], "power": [150.0]}


def cells(content):
    book = openpyxl.load_workbook(io.BytesIO(content), data_only=True)
    return "\n".join(str(cell) for sheet in book for row in sheet.values for cell in row if cell)


@pytest.mark.parametrize("overrun", [1, 8])
def test_the_mean_is_the_average_over_the_estimates_own_percentiles(overrun):
    table = programmes()
    table.loc[3, "cost"] *= overrun
    model = costgrade.fit(table)
    assert bool(model.model_data.tails) or overrun == 1
    found = model.predict(NEW).estimates
    shares = np.clip((np.arange(20_000) + 0.5) / 20_000, 0.005, 0.995)
    assert found.mean == pytest.approx([found.forecast.quantile(shares).mean()], rel=0.003)
    assert found.mean > found.point


def test_a_wild_extrapolation_has_no_mean():
    result = costgrade.fit(UAV, drivers=["length_m"]).predict({"length_m": [1e12]})
    assert result.to_dict()["estimates"][0]["mean"] is None
    assert "too unsure" in cells(render_workbook(result))


def test_the_cross_check_scales_the_nearest_programme_by_the_fitted_exponents():
    table = programmes()
    twin = table.iloc[5]
    new = {"mass": [twin.mass * 1.02], "speed": [twin.speed * 0.97], "power": [twin.power]}
    result = costgrade.estimate(table, new)
    exponents, nearest = result.model.coefficients, result.to_dict()["cross_check"][0][0]
    assert nearest["name"] == "P5"
    assert nearest["scaled_cost"] == pytest.approx(
        twin.cost * 1.02 ** exponents["mass"] * 0.97 ** exponents["speed"]
    )


def test_on_an_exact_law_every_scaled_cost_lies_on_the_line_and_a_bystander_gets_no_chart():
    table = programmes(noise=0)
    result = costgrade.estimate(table, NEW, method="ols")
    assert main_drivers(result.model_data, result.past) == ["mass", "speed"]
    profile = driver_profile(result.model_data, result.past, result.estimates, "mass")
    assert profile.past.scaled == pytest.approx(3 * table.mass**0.7 * 60**0.4)
    assert profile.point == pytest.approx(3 * profile.along**0.7 * 60**0.4)
    assert {*table.name, "N"} <= set(re.findall("<title>(\\w+)</title>", charts(result)["driver-1"].svg))
    assert not re.search(r"e-\d+%", render_report(result))


def test_every_column_that_is_not_in_the_model_has_its_reason():
    table = programmes(noise=0.02).assign(id=range(16), site=1, notes="see file", colour=list("ab") * 8)
    table = table.assign(mass_lb=table.mass * 2.2046)
    result = costgrade.estimate(table, method="gram-schmidt", ignore=["colour"])
    why = result.to_dict()["model"]["left_out"]
    assert why.keys() == set(table) - {"name", "cost", *result.model_data.drivers}
    expected = {"id": "identifier", "site": "not vary", "colour": "as asked", "mass_lb": "repeats mass"}
    assert all(words in why[column] for column, words in {**expected, "power": "not selected"}.items())


def test_the_priors_are_those_of_each_drivers_role():
    table = (
        programmes().rename(columns={"power": "lot number", "speed": "age"}).assign(year=range(2000, 2016))
    )
    priors = costgrade.estimate(table, priors={"age": (0.3, 0.1)}).priors
    assert "A size" in priors.drivers["mass"]
    assert "learning exponent of -0.22" in priors.drivers["lot number"]
    assert "inflation at 4%" in priors.drivers["year"]
    assert priors.drivers["age"] == "Stated by the analyst: an exponent of 0.3 ± 0.1"
    assert costgrade.estimate(table, method="ols").priors is None


def test_the_users_own_words_reach_every_output_as_text(run, tmp_path):
    words = [
        "--title",
        "=K <b>",
        "--notes",
        "First rule\nSecond rule",
        "--reason",
        "d=Scope = airframe only",
    ]
    files = ["--report", tmp_path / "k.html", "--excel", tmp_path / "k.xlsx", "--no-compare"]
    shown = run("estimate", UAV, "--exclude", "D", *words, *files).stdout
    page, book = (tmp_path / "k.html").read_text(encoding="utf-8"), cells((tmp_path / "k.xlsx").read_bytes())
    assert (shown.splitlines()[0], book.splitlines()[0]) == ("=K <b>", "=K <b>")
    assert "<h1>=K &lt;b&gt;</h1>" in page
    assert "<p>Second rule</p>" in page
    assert "Scope = airframe only" in shown
    assert "D (Scope = airframe only)" in book
    assert "not excluded" in run("estimate", UAV, *words).stderr
    assert "<h1>Mine</h1>" in render_report(costgrade.compare(UAV, methods=["ridge"], title="Mine"))


def test_a_prediction_lists_its_design_and_names_the_ends_of_its_range():
    page = render_report(costgrade.fit(UAV).predict(EXAMPLES / "uav_new_design.csv", 0.9, title="Mine"))
    assert all(text in page for text in ("<h1>Mine</h1>", "Design values", ">1021.7<", "P5 to P95"))


@pytest.mark.parametrize(
    ("header", "asks"), [("Effort (hours)", False), ("man_hours", False), ("Per hour", True)]
)
def test_no_dollar_year_is_asked_of_hours(header, asks):
    result = costgrade.estimate(programmes().rename(columns={"cost": header}), NEW, cost=header)
    assert (
        ("dollar year" in render_report(result)) == ("dollar year" in cells(render_workbook(result))) == asks
    )


def test_dates_and_per_cents_are_shown_as_they_were_written():
    table = programmes(8).assign(start=[f"Mar {1970 + 5 * row}" for row in range(8)])
    table["reuse"] = [f"{share}%" for share in (58, 12, 30, 45, 71, 22, 39, 64)]
    result = costgrade.estimate(table, {**NEW, "start": ["FY01"], "reuse": ["50%"]})
    page = render_report(result)
    assert all(text in page for text in ("Mar 1970 to Mar 2005", "12% to 71%", ">58%<", ">FY01<"))
    data = pd.read_excel(io.BytesIO(render_workbook(result)), "Data", header=2, engine="openpyxl")
    assert (data.reuse[0], data.start[0]) == (0.58, "Mar 1970")
    model = costgrade.fit(table.assign(start=range(1970, 2010, 5)))
    tornado = charts(costgrade.sensitivity(model, {**NEW, "start": [2001], "reuse": ["50%"]}))["tornado"].svg
    assert ">1970<" in tornado


@pytest.mark.skipif(not shutil.which("soffice"), reason="recalculating a workbook needs LibreOffice Calc")
def test_the_workbook_normalises_by_formula_and_has_a_chart(tmp_path):
    table = programmes(6).assign(FY=[2020, 2021, 2022] * 2, built=[1, 12, 40, 1500, 7, 90])
    index = {"year": [2020, 2021, 2022], "index": [100, 110, 125]}
    options = {"year": "FY", "base_year": 2022, "quantity": "built", "cost_per": "unit", "cost_of_unit": 10}
    content = render_workbook(costgrade.estimate(table, index=index, learning=0.85, **options))
    assert "xl/charts/chart1.xml" in zipfile.ZipFile(io.BytesIO(content)).namelist()
    book = openpyxl.load_workbook(io.BytesIO(content))
    book["Normalising"]["B4"], book["Normalising"]["B11"], book["Data"]["B4"] = 0.9, 80, 77
    book.save(tmp_path / "edited.xlsx")
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", "xlsx", "--outdir", tmp_path / "out"]
    subprocess.run([*command, tmp_path / "edited.xlsx"], check=True, capture_output=True, timeout=300)
    table.loc[0, "cost"], index["index"][0] = 77, 80
    found = pd.read_excel(tmp_path / "out" / "edited.xlsx", "Data", header=2, engine="openpyxl")[
        "Cost of unit 10"
    ]
    assert found.tolist() == pytest.approx(
        costgrade.estimate(table, index=index, learning=0.9, **options).past.cost
    )
