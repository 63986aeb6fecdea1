"""The files that pass into, out of and between the views."""

import io

import openpyxl
import pytest

import costgrade
from costgrade.core.progress import silent
from costgrade.io.files import Correction, InputFile
from costgrade.workbench.downloads import corrected_copy
from costgrade.workbench.views import VIEWS
from costgrade.workbench.work import Work

TABLE = b"name,mass,cost\nA,10,5\nB,20,9\nC,35,12\nD,50,19\nE,80,24\nNext,40,\n"


@pytest.mark.parametrize("shown", ["#,##0,,", '"$"#,##0.0,,'])
def test_a_corrected_copy_keeps_costs_that_a_format_shows_in_millions(shown):
    book = openpyxl.Workbook()
    book.active.append(["name", "mass", "Cost ($M)"])
    for name, mass, cost in (("A", 10, 5), ("B", 200, 9), ("C", 35, 12), ("D", 50, 19)):
        book.active.append([name, mass, cost * 10**6])
        book.active.cell(book.active.max_row, 3).number_format = shown
    book.save(content := io.BytesIO())
    copy = corrected_copy(
        InputFile("past.xlsx", content.getvalue(), corrections=(Correction(None, 3, 2, "20"),))
    )
    past = costgrade.estimate(InputFile(copy.name, copy.make())).past
    assert (past.cost.tolist(), past.rows.numbers["mass"].tolist()) == ([5, 9, 12, 19], [10, 20, 35, 50])


def screen_of(view, files, entries=None):
    work = Work(files, entries or {}, {}, silent)
    VIEWS[view].fill(work)
    return work.screen


def test_a_plan_finds_its_table_when_estimate_holds_another_of_that_name():
    plan = b'[[element]]\nname = "Frame"\ntable = "past.csv"\ndrivers = { mass = 40 }\n'
    files = {"plan": InputFile("plan.toml", plan), "linked-1": InputFile("past.csv", TABLE)}
    files["table"] = InputFile("past.csv", TABLE.replace(b"24", b"99"))
    expected = costgrade.estimate(files["linked-1"]).point[0]
    assert screen_of("programme", files).result.total.likely == pytest.approx(expected)


def test_estimates_of_one_design_from_two_tables_do_not_replace_each_other_in_the_programme():
    def sent(view, name):
        return screen_of(view, {"table": InputFile(name, TABLE)}).extras["element-0"].name

    assert sent("estimate", "airframes.csv") != sent("estimate", "engines.csv")
    assert sent("what-if", "airframes.csv") == sent("estimate", "airframes.csv")
