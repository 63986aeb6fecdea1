"""Methods side by side."""

from collections.abc import Iterator

from costgrade.core.text import counted, number, percent
from costgrade.cost.dataset import Money
from costgrade.render.blocks import Column, Exhibit, Layout, Value
from costgrade.studies.compare import CompareResult, Comparison, Refusal, Trial
from costgrade.views.data import data_exhibits
from costgrade.views.noise import noise_exhibits
from costgrade.views.predict import MOST_IN_SUMMARY, in_money


def layout(result: CompareResult) -> Layout:
    comparison = result.comparison
    summary = ["No method can run on this table."]
    if comparison.trials:
        best = comparison.trials[0]
        summary = [
            f"{label(best, comparison)} missed least on unseen programmes: "
            f"{number(best.validation.scores.mean_abs_pct_error, 3)}% on average, against "
            f"{number(best.validation.baseline.mean_abs_pct_error, 3)}% with no driver.",
            f"Among {counted(len(result.past), 'programme')}{in_money(result.past.money)}, a small lead is luck, and "
            "the winner's error is flattered by having been picked. Leave the default only for a clear reason.",
        ]
    return Layout(
        f"Methods compared: {result.inputs[0].name}",
        summary,
        result.notices,
        [*comparison_exhibits(comparison, result.past.money), *data_exhibits(result.past, result.new)],
    )


def label(entry: Trial | Refusal, comparison: Comparison) -> str:
    """The method, with its form if several were run."""
    forms = {trial.form for trial in comparison.trials} | {refusal.form for refusal in comparison.refusals}
    return f"{entry.method} ({entry.form})" if len(forms) > 1 else entry.method


def comparison_exhibits(comparison: Comparison, money: Money) -> Iterator[Exhibit]:
    trials = comparison.trials
    if trials:
        yield _scores(comparison)
    if comparison.refusals:
        rows = [(label(refusal, comparison), refusal.reason) for refusal in comparison.refusals]
        yield Exhibit("refusals", "Methods that cannot run", [Column("Method"), Column("Why")], rows)
    if not trials:
        return
    if len(trials[0].estimates):
        yield _estimates(comparison, money)
    if noise := {label(trial, comparison): trial.noise for trial in trials if trial.noise}:
        yield from noise_exhibits(noise)
    equations = [(label(trial, comparison), trial.equation) for trial in trials]
    yield Exhibit(
        "equations", "Each method's model", [Column("Method"), Column("Model")], equations, detail=True
    )


def _scores(comparison: Comparison) -> Exhibit:
    first = comparison.trials[0]
    shown = first.estimates.rows.names[:MOST_IN_SUMMARY]
    rows: list[list[Value]] = [
        [
            label(trial, comparison),
            trial.validation.scores.mean_abs_pct_error / 100,
            trial.validation.scores.median_abs_pct_error / 100,
            trial.fitted_mean_abs_pct_error / 100,
            trial.validation.scores.range_coverage,
            trial.seconds,
            *trial.estimates.point[: len(shown)],
        ]
        for trial in comparison.trials
    ]
    baseline = first.validation.baseline
    errors = [baseline.mean_abs_pct_error / 100, baseline.median_abs_pct_error / 100]
    rows.append(["no driver", *errors, None, baseline.range_coverage, *[None] * (1 + len(shown))])
    headings = ("Held-out error", "Median", "Fitted error", f"In {percent(first.validation.level)} range")
    return Exhibit(
        "methods",
        f"Methods compared ({first.validation.scheme})",
        [
            Column("Method"),
            *(Column(heading, "percent") for heading in headings),
            Column("Training (s)", "decimal", timing=True),
            *(Column(name, "number") for name in shown),
        ],
        rows,
        "Fitted error is on rows the method has seen, so it rewards memorising.",
    )


def _estimates(comparison: Comparison, money: Money) -> Exhibit:
    first = comparison.trials[0].estimates
    columns = [Column("Programme"), Column("Method")]
    columns += [Column(heading, "number") for heading in ("Estimate", f"{percent(first.level)} from", "to")]
    if first.budget is not None:
        columns.append(Column(f"Chance within {number(first.budget, 6)}", "percent"))
    rows: list[list[Value]] = []
    for row, name in enumerate(first.rows.names):
        for trial in comparison.trials:
            found = trial.estimates
            chance = [] if found.budget_confidence is None else [found.budget_confidence[row]]
            rows.append(
                [
                    name,
                    label(trial, comparison),
                    found.point[row],
                    found.lower[row],
                    found.upper[row],
                    *chance,
                ]
            )
    hidden = len(first) <= MOST_IN_SUMMARY and first.budget is None
    return Exhibit(
        "method-estimates", f"Each method's estimates{in_money(money)}", columns, rows, detail=hidden
    )
