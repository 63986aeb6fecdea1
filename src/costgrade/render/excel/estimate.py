"""An estimate's workbook, whose evidence includes the past programmes."""

from costgrade.core.text import listing
from costgrade.render.excel.book import Book
from costgrade.render.excel.predict import CONFIDENTIAL, write_cost_workbook
from costgrade.studies.estimate import EstimateResult
from costgrade.views.validate import validation_sentence


def write(book: Book, result: EstimateResult) -> None:
    excluded = listing(result.past.excluded, 50) or "None"
    write_cost_workbook(book, result, CONFIDENTIAL, validation_sentence(result.validation), excluded)
