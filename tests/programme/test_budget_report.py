"""How a budget's tables look on the page and in the workbook."""

import re

import openpyxl

import costgrade

LONG = "First stage structure, including the common bulkhead and the thrust frame"
PLAN = {
    "inputs": {"rate": {"low": 1, "likely": 1.1, "high": 1.5}},
    "element": [
        {"name": LONG, "group": "Build", "cost": 5, "times": {"input": "rate"}, "start": 2027},
        {"name": "Fee", "factor": 0.1, "of": "Build"},
    ],
}


def test_the_page_sets_sums_apart_and_names_an_edit_plainly(tmp_path):
    result = costgrade.roll_up(PLAN, draws=1000, edits={"input/rate/likely": 1.2})
    costgrade.write_report(result, tmp_path / "budget.html")
    page = (tmp_path / "budget.html").read_text(encoding="utf-8")
    sums = re.findall(r'<tr class="sum"><td[^>]*>([^<]*)', page)
    assert sums == ["1 Build", "Total", "Total", "1 Build", "Total"]
    assert f"</span>1.1 {LONG}</span>" in page
    assert re.search(r">rate</td><td[^>]*>likely</td>", page)


def test_the_workbook_wraps_long_names_and_sets_sums_apart(tmp_path):
    costgrade.write_workbook(costgrade.roll_up(PLAN, draws=1000), tmp_path / "budget.xlsx")
    book = openpyxl.load_workbook(tmp_path / "budget.xlsx")
    assert book["Budget"]["A7"].alignment.wrap_text
    assert book["Budget"].row_dimensions[7].height > 30
    assert [row[1].font.bold for row in book["Budget by element"]["A6:B9"]] == [True, False, False, True]
