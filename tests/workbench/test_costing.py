import io
import json
import re

import openpyxl
from playwright.sync_api import expect

from costgrade.core.text import number
from costgrade.workbench.views import estimate

MESSY = """Programme,"Mass, kg",Type,Stealth,Spend,Notes,Price
Alpha,480,fixed wing,no,5,early,133
Beta,1250,rotary,no,7,,215
Gamma,TBD,fixed wing,yes,6,,180
Delta,3000,fixed wing,yes,9,rebaselined,lots
Epsilon,1100,rotary,no,8,,240
Zeta,700,fixed wing,no,4,,150
Eta,2200,rotary,yes,8,,390
Theta,950,fixed wing,no,5,,170
Iota,5000,fixed wing,yes,5,,610
New,1020,rotary,yes,,,
"""


def shows(tab, row):
    assert tab.leads == [number(row["point"])]
    assert f"{number(row['lower'], 3)} to {number(row['upper'], 3)}" in tab.page.inner_text(".facts")


def test_the_example_and_its_downloads_are_those_of_the_command_line(tab, run, run_json, examples, tmp_path):
    tab.press("Try the example")
    tab.type("Budget", "2,5")
    table = examples / "uav_programmes.csv"
    shows(tab, run_json("estimate", table, "--budget", 2.5)["estimates"][0])
    expect(tab.page.locator(".report svg").first).to_be_visible()

    model, report = tmp_path / "cli.json", tmp_path / "cli.html"
    run("estimate", table, "--budget", 2.5, "--no-compare", "--save", model, "--report", report)
    assert tab.download("Model").read_bytes() == model.read_bytes()
    assert tab.download("Report").read_text() == report.read_text()
    book = openpyxl.load_workbook(tab.download("Workbook"))
    assert any(cell.data_type == "f" for sheet in book for row in sheet for cell in row)


def test_a_messy_paste_is_put_right_on_the_page(tab, run_json, tmp_path):
    tab.page.get_by_role("button", name="Paste cells").click()
    cells = MESSY.replace(",", "\t").replace('"Mass\t kg"', "Mass, kg")
    tab.page.get_by_role("dialog").get_by_role("textbox").fill(cells)
    tab.press("Use these cells")
    assert "with “Cost column”" in tab.problem_of(tab.page.get_by_role("combobox", name="Cost column"))
    assert tab.page.locator(".sheet tbody tr").count() == 10

    tab.select("Cost column", "Price")
    assert "cell G5" in tab.problem
    assert "--" not in tab.problem
    expect(tab.page.locator("[data-mark=error]")).to_contain_text("lots")
    tab.tick("Use Delta", False)
    expect(tab.page.locator("td[title*=inferred]")).to_contain_text("TBD")
    expect(tab.page.locator(".report").first).to_contain_text("the estimate assumes Spend =")
    tab.tick("Use Spend as a driver", False)
    tab.select("Method", "gram-schmidt")
    tab.unfold("Settings of the method")
    tab.type("alpha", "7")
    assert "not valid" in tab.problem_of(tab.control("alpha"))
    tab.type("alpha", "0.2")
    tab.type("Range, %", "90")

    (table := tmp_path / "messy.csv").write_text(MESSY)
    choices = ["--cost", "Price", "--exclude", "Delta", "--drivers", '"Mass, kg",Type,Stealth']
    choices += ["--method", "gram-schmidt", "--set", "alpha=0.2", "--level", 0.9]
    expected = run_json("estimate", table, *choices)["estimates"]
    shows(tab, expected[0])
    assert tab.reproduce()["estimates"] == expected


def test_a_dropped_workbook_with_sheets_dollar_years_and_beliefs(tab):
    book = openpyxl.Workbook()
    for sheet, scale in ((book.active, 1), (book.create_sheet("Revised"), 3)):
        sheet.append(["name", "mass", "priced in", "cost"])
        for row, (mass, cost) in enumerate([(10, 5), (20, 9), (35, 12), (50, 19), (80, 24)]):
            sheet.append([f"P{row}", mass, 2000 + row % 2, cost * scale])
    book.save(content := io.BytesIO())
    drop = "b => { const d = new DataTransfer(); d.items.add(new File([new Uint8Array(b)], 'a b.xlsx')); return d }"
    with tab.redrawing():
        carried = tab.page.evaluate_handle(drop, list(content.getvalue()))
        tab.page.dispatch_event(".dropzone", "drop", {"dataTransfer": carried})
    assert "each hold a table" in tab.problem_of(tab.page.get_by_role("combobox", name="Worksheet"))
    tab.select("Worksheet", "Revised")
    tab.unfold("More rows to estimate")
    tab.give("new", "new.csv", "name,mass\nNext,40\n")
    tab.unfold("Dollar years")
    tab.select("Column of dollar years", "priced in")
    assert "Add a price index" in tab.problem
    tab.give("index", "index.csv", "year,index\n2000,100\n2001,110\n2020,200\n")
    tab.type("Base year", "2020")
    tab.unfold("What you already know")
    tab.select("Effect of mass", "raises cost")
    tab.type("Expected exponent of mass", "0.7")
    tab.type("Unit of cost", "$M")

    document = tab.reproduce()
    shows(tab, document["estimates"][0])
    for words in ("--sheet Revised", "--base-year 2020", "--sign mass=+", "--prior mass=0.7", "--unit '$M'"):
        assert words in document["provenance"]["command"]


def test_methods_are_compared(tab):
    tab.press("Try the example")
    tab.open("Compare")
    for method in ("bp", "bayes"):
        tab.tick(method, False)
    tab.tick("linear")
    methods = [each for each in tab.reproduce()["methods"] if each["validation"]]
    assert {each["form"] for each in methods} == {"power", "linear"}
    assert not {each["method"] for each in methods} & {"bp", "bayes"}
    assert tab.leads == [f"{number(methods[0]['validation']['mean_abs_pct_error'], 3)}%"]


def test_what_if_follows_with_no_refit(tab, monkeypatch):
    tab.press("Try the example")
    [at_first] = tab.leads
    monkeypatch.setattr(estimate.EstimateRequest, "run", _refuse)
    tab.open("What if")
    assert tab.leads == [at_first]
    curve = tab.page.locator(".report svg").first.inner_html()

    tab.type("takeoff_mass_kg", "20,000")
    tab.type("Budget", "3")
    tab.type("Range, %", "50")
    assert "takeoff_mass_kg is 20,000" in tab.page.inner_text(".notices.warning")
    assert tab.page.locator(".report svg").first.inner_html() != curve
    [row] = tab.reproduce()["estimates"]
    assert (row["budget"], row["level"], row["warnings"]) == (3, 0.5, ["extrapolation"])
    shows(tab, row)

    tab.type("takeoff_mass_kg", "-1")
    assert "never negative" in tab.problem_of(tab.control("takeoff_mass_kg"))
    tab.press("Reset")
    assert tab.leads == [at_first]
    expect(tab.control("takeoff_mass_kg")).to_have_value("1021.7")


def _refuse(*arguments):
    raise AssertionError("refitted")


def test_what_if_takes_categories_flags_and_a_saved_model(tab, run, tmp_path):
    (table := tmp_path / "messy.csv").write_text(MESSY)
    choices = ["--cost", "Price", "--exclude", "Delta", "--drivers", "Type,Stealth", "--method", "ols"]
    run("estimate", table, *choices, "--save", model := tmp_path / "saved.json")
    tab.open("What if")
    tab.give("model", "wrong.json", "{}")
    assert "not a costgrade model" in tab.problem
    tab.give("model", "saved.json", model.read_bytes())
    seen = {*tab.leads}
    for driver, option in (("Type", "rotary"), ("Stealth", "1 (yes)")):
        tab.select(driver, option)
        seen |= {*tab.leads}
    assert len(seen) == 3
    shows(tab, tab.reproduce()["estimates"][0])


def test_a_model_that_holds_rows_says_so_before_it_is_downloaded(tab):
    tab.press("Try the example")
    # Pressed before the screen has caught up, which must not get round the warning.
    tab.page.get_by_role("combobox", name="Method").select_option("analogy")
    tab.page.get_by_role("button", name="Model", exact=True).click()
    expect(tab.page.get_by_role("dialog")).to_contain_text("holds training rows")
    assert json.loads(tab.download("Download it").read_text())["model"]["method"] == "analogy"


def test_a_long_wide_table_is_shown_a_page_at_a_time_and_opens_at_its_problem(tab):
    header = ["name", *(f"d{j}" for j in range(40)), "cost"]
    rows = [[f"P{i}", *(str(1 + i * j % 97) for j in range(40)), str(10 + i)] for i in range(1000)]
    rows[776][-1] = "-4"
    tab.give("table", "long.csv", "\n".join(map(",".join, [header, *rows])))
    assert tab.page.locator(".sheet td").count() <= 50 * 25
    expect(tab.page.locator("[data-mark=error]")).to_be_in_viewport()
    tab.press("Next rows")
    expect(tab.page.locator(".pagers")).to_contain_text(re.compile("Rows 801–850 of 1,000"))
    tab.select("Rows to show", "Rows with a problem")
    assert tab.page.locator(".sheet tbody tr").count() == 1
