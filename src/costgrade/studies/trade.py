"""Cost against capability, for candidate designs."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

import numpy as np

from costgrade.core.arrays import DEFAULT_SEED, Bools, Floats
from costgrade.cost.estimates import estimate_rows
from costgrade.cost.forecast import DEFAULT_LEVEL
from costgrade.grading.assess import Standing
from costgrade.grading.registry import DEFAULT_RULE
from costgrade.grading.rule import UNDECIDED
from costgrade.io.files import FilePath, Upload
from costgrade.io.layout.reader import Source
from costgrade.io.meaning.scheme import read_scheme
from costgrade.io.meaning.subjects import subjects_in
from costgrade.studies.command import command_line
from costgrade.studies.grade import grade_subjects
from costgrade.studies.grade_result import GradeResult
from costgrade.studies.model import CostModel, as_model
from costgrade.studies.predict import Prediction, model_record
from costgrade.studies.result import paths_among


@dataclass(frozen=True, kw_only=True)
class TradeResult(Prediction):
    """`estimates` and `grading` have the same rows.

    `efficient` marks the candidates that no other beats on both cost and capability. `cheapest` gives, for each
    grade, the row of the cheapest candidate that is sure to reach it, or None.
    """

    grading: GradeResult
    efficient: Bools
    cheapest: dict[str, int | None]

    def _content(self) -> dict[str, object]:
        graded = map(self.grading.explain, range(len(self.names)))
        candidates = [
            {
                **cost,
                "grade": own.grade,
                "lowest": own.lowest,
                "highest": own.highest,
                "score": own.score,
                "efficient": mark,
            }
            for cost, own, mark in zip(self.estimates.records(), graded, self.efficient, strict=True)
        ]
        return {
            "candidates": candidates,
            "cheapest": {
                grade: None if row is None else self.names[row] for grade, row in self.cheapest.items()
            },
            "model": model_record(self.fitted),
            "rule": self.grading.rule,
            "illustrative": self.grading.illustrative,
        }


def trade(
    model: CostModel | FilePath | Upload,
    scheme: Source,
    candidates: Source,
    *,
    level: float = DEFAULT_LEVEL,
    budget: float | None = None,
    rule: str = DEFAULT_RULE,
    parameters: Mapping[str, object] | None = None,
    ignore: Collection[str] = (),
    sheet: str | None = None,
    scheme_sheet: str | None = None,
    seed: int = DEFAULT_SEED,
) -> TradeResult:
    """Each row of `candidates` has both the model's drivers and the scheme's indicators."""
    saved, criteria = as_model(model), read_scheme(scheme, sheet=scheme_sheet)
    found = saved.read(candidates, sheet)
    expected = [*saved.fitted.domain, saved.fitted.cost_name, *map(found.table.require, ignore)]
    subjects = subjects_in(found.table, criteria, expected=expected)
    estimates = estimate_rows(saved.fitted, replace(found.rows, names=tuple(subjects.names)), level, budget)
    grading = grade_subjects(criteria, subjects, rule=rule, parameters=parameters, seed=seed)
    standing, grades = grading.assessment.overall, criteria.grade_names
    cheapest = {
        grade: _cheapest(estimates.point, standing.lowest >= rank) for rank, grade in enumerate(grades)
    }
    inputs = (saved.fingerprint, criteria.origin.inputs[0], found.table.fingerprint)
    costing = {"level": level, "budget": budget, "sheet": sheet, "scheme_sheet": scheme_sheet}
    return TradeResult(
        fitted=saved.fitted,
        estimates=estimates,
        grading=grading,
        efficient=_efficient(estimates.point, *_capability(standing, len(grades))),
        cheapest=cheapest,
        notices=tuple(dict.fromkeys((*grading.notices, *estimates.notices, *found.notices))),
        inputs=inputs,
        sources=(*saved.behind_results, *paths_among(scheme, candidates)),
        seed=seed,
        command=command_line(
            "trade", *inputs, **costing, rule=rule, parameters=parameters, ignore=list(ignore), seed=seed
        ),
    )


def _capability(standing: Standing, grades: int) -> tuple[Floats, Floats]:
    """The least and the most that each candidate may be worth: by grade, and within a grade by score."""
    least = standing.lowest.astype(float) * (grades + 1) + np.nan_to_num(standing.lowest_score)
    highest = np.where(standing.highest == UNDECIDED, grades, standing.highest)
    return least.round(9), (highest * (grades + 1) + np.nan_to_num(standing.highest_score)).round(9)


def _efficient(cost: Floats, least: Floats, most: Floats) -> Bools:
    """Beaten means that another is surely no worse on either count, and better on one."""
    priced = np.flatnonzero(np.isfinite(cost))
    by_cost = priced[np.argsort(cost[priced])]
    best_so_far = np.append(-np.inf, np.maximum.accumulate(least[by_cost]))
    among_cheaper = best_so_far[np.searchsorted(cost[by_cost], cost, side="left")]
    among_no_dearer = best_so_far[np.searchsorted(cost[by_cost], cost, side="right")]
    return np.asarray(np.isfinite(cost) & (among_cheaper < most) & (among_no_dearer <= most))


def _cheapest(cost: Floats, reaches: Bools) -> int | None:
    rows = np.flatnonzero(reaches & np.isfinite(cost))
    return int(rows[cost[rows].argmin()]) if rows.size else None
