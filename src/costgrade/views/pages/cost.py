"""The pages of an estimate, a prediction, a sensitivity study and a comparison."""

from dataclasses import replace

import numpy as np

from costgrade.core.text import counted, percent
from costgrade.cost.methods.workings import Clustering, Selection, Training, Tuning
from costgrade.render.blocks import Layout
from costgrade.render.html.design import Design, Fact, Headline
from costgrade.render.svg.canvas import Chart
from costgrade.studies.compare import CompareResult
from costgrade.studies.estimate import EstimateResult
from costgrade.studies.predict import Prediction
from costgrade.studies.sensitivity import SensitivityResult
from costgrade.views.charts import accuracy, cost, workings
from costgrade.views.charts.bars import bar_chart
from costgrade.views.compare import label
from costgrade.views.pages.facts import estimate_facts, unit_and_year
from costgrade.views.predict import MOST_IN_SUMMARY, model_sentences
from costgrade.views.validate import validation_sentence

_MOST_TORNADOES = 12
_HEADINGS = {
    "estimates": "Estimates",
    "tornado": "Drivers",
    "equation": "Model",
    "data": "Data",
    "statistics": "Statistics",
    "validation": "Validation",
    "noise": "Noise test",
    "methods": "Methods compared",
    "equations": "Models",
}


def prediction_design(result: Prediction) -> Design:
    estimates, model = result.estimates, result.fitted
    usable = np.flatnonzero(np.isfinite(estimates.point)).tolist()
    curves = [
        cost.s_curve(estimates, row, model.money) for row in usable if len(estimates) <= MOST_IN_SUMMARY
    ]
    lead = None
    if usable:
        lead = curves.pop() if len(estimates) == 1 else cost.ranges(estimates, model.money)
    equation, method = model_sentences(model)
    headline = Headline(*estimate_facts(estimates, model), lead, [method], equation)
    return Design(headline, _HEADINGS, {"estimates": curves})


def estimate_design(result: EstimateResult) -> Design:
    plain, money = prediction_design(result), result.past.money
    charts = {
        **plain.charts,
        **_workings(result),
        "influence": [accuracy.residuals(result)],
        "validation": [accuracy.held_out(result.validation, money)],
    }
    if result.stability and result.stability.shares:
        shares = sorted(result.stability.shares.items(), key=lambda pair: -pair[1])
        charts["stability"] = [bar_chart("How often each driver is chosen", shares, "Share of resamples")]
    if len(result.statistics.correlations.names) > 1:
        charts["correlations"] = [workings.correlations(result.statistics.correlations)]
    if result.comparison and result.comparison.trials:
        charts["methods"] = [accuracy.methods(result.comparison, result.fitted.method)]
    sentences = [validation_sentence(result.validation), *plain.headline.sentences]
    headline = replace(plain.headline, sentences=sentences)
    if not headline.chart:
        headline = replace(headline, chart=charts.pop("validation")[0])
    return Design(headline, {**_HEADINGS, "equations": ""}, charts)


def _workings(result: EstimateResult) -> dict[str, list[Chart]]:
    match found := result.workings:
        case Selection() if found.steps:
            return {"selection": [workings.selection_path(found)]}
        case Tuning():
            return {"tuning": [workings.tuning_curve(found)]}
        case Clustering():
            tuning = [workings.tuning_curve(found.tuning)] if found.tuning else []
            return {"clusters": [workings.clusters(found, result.past)], "tuning": tuning}
        case Training():
            return {"training": [workings.training_curve(found)]}
    return {}


def sensitivity_design(result: SensitivityResult) -> Design:
    model, count = result.fitted, len(result.names)
    rows = range(min(count, _MOST_TORNADOES) if model.drivers else 0)
    charts = {f"tornado-{row}": [cost.tornado(result, row)] for row in rows if np.isfinite(result.point[row])}
    lead = charts.pop("tornado-0")[0] if count == 1 and charts else None
    equation, *sentences = model_sentences(model)
    if not model.drivers:
        sentences.insert(0, "The model is a constant, so no driver moves it.")
    elif count > _MOST_TORNADOES:
        sentences.insert(
            0, f"This page shows the first {_MOST_TORNADOES} of {count:,} rows. The JSON output has all."
        )
    headline = Headline(*estimate_facts(result.estimates, model), lead, sentences, equation)
    return Design(headline, _HEADINGS, charts, omitted={f"tornado-{row}" for row in range(len(rows), count)})


def comparison_design(result: CompareResult, layout: Layout) -> Design:
    comparison, past = result.comparison, result.past
    if not comparison.trials:
        return Design(Headline(sentences=layout.summary), _HEADINGS)
    best = comparison.trials[0]
    scores, baseline = best.validation.scores, best.validation.baseline
    headline = Headline(
        [
            Fact(
                f"Missed least: {label(best, comparison)}",
                percent(scores.mean_abs_pct_error / 100),
                "on unseen programmes",
            )
        ],
        [
            Fact(
                "With no driver",
                percent(baseline.mean_abs_pct_error / 100),
                "the error that a method must beat",
            ),
            Fact(
                "Compared",
                counted(len(comparison.trials), "method"),
                "all validated in the same way",
            ),
            Fact("Based on", counted(len(past), "programme"), unit_and_year(past.money, past.cost_name)),
        ],
        accuracy.methods(comparison),
        layout.summary,
    )
    chart = accuracy.held_out(best.validation, past.money)
    charts = {"methods": [replace(chart, title=f"{chart.title}: {label(best, comparison)}")]}
    return Design(headline, _HEADINGS, charts)
