"""The point estimates of the elements that use one model, on that model's own sheets."""

from collections.abc import Iterator, Mapping

from costgrade.cost.model import ModelData
from costgrade.render.excel import formulas as f
from costgrade.render.excel.book import CELL, HEADING, QUIET, RIGHT_ALIGNED, Book
from costgrade.render.excel.drivers import Drivers
from costgrade.render.excel.formulas import ROW, Formula
from costgrade.render.excel.gaps import LiveGaps
from costgrade.render.excel.predictors import Predictors
from costgrade.render.excel.workings import Constants, Workings

_TOP = 3


def write_model(
    book: Book, model: ModelData, drivers_of: Mapping[str, Mapping[str, Formula]]
) -> Iterator[tuple[Formula, Formula]]:
    """Each element's cost, and what should be doubted about it, from the cells that hold its drivers."""
    sheet, rows = book.sheet("Drivers"), list(drivers_of.values())
    sheet.title(f"Drivers of the model of {next(iter(drivers_of))}")
    sheet.put(1, 0, "They come from the Inputs sheet. An empty one is inferred from the others.", QUIET)
    for column, heading in enumerate(["Element", *model.domain]):
        sheet.put(_TOP - 1, column, heading, {**HEADING, **(RIGHT_ALIGNED if column else {})})
    names = sheet.fill(_TOP, 0, list(drivers_of), CELL)
    columns = {
        driver: sheet.fill(_TOP, column, [row.get(driver) for row in rows], {**CELL, **RIGHT_ALIGNED})
        for column, driver in enumerate(model.domain, 1)
    }
    sheet.arrange([32, *[18] * len(columns)], _TOP - 1)
    constants, workings = Constants(book), Workings(book, _TOP, names)
    has_gaps = any(driver not in row for row in rows for driver in model.drivers)
    drivers = Drivers(model, columns, constants, workings, infers=has_gaps)
    problems = drivers.problems()
    gaps = (
        LiveGaps(model, model.imputer, drivers, constants, workings) if has_gaps and model.imputer else None
    )
    output = Predictors(model, gaps.terms if gaps else drivers.terms(), constants, workings).output().value
    cost = workings.step("Equation", f.EXP(output) if model.logs_cost else output)
    cost = workings.step("Cost", f.IF(f.AND(problems.equals(""), cost > 0), cost, "no estimate"))
    doubts = workings.step("Check", problems & drivers.warnings())
    workings.sheet.write(1, 0, f"Each row follows the same row of {sheet.name}.", QUIET)
    constants.sheet.write(1, 0, f"The sheet {workings.sheet.name} reads these.", QUIET)
    constants.finish()
    workings.finish()
    for index in range(len(rows)):
        own, check = (
            Formula(each.text.replace(ROW, str(_TOP + index + 1)), [each.at(index)])
            for each in (cost, doubts)
        )
        yield own, check
