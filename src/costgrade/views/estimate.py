"""An estimate, with the evidence for it."""

from collections.abc import Iterator

from costgrade.render.blocks import Exhibit, Layout
from costgrade.studies.estimate import EstimateResult
from costgrade.views.compare import comparison_exhibits
from costgrade.views.data import data_exhibits
from costgrade.views.noise import noise_exhibits
from costgrade.views.predict import estimate_exhibits, estimate_sentences, model_exhibits, model_sentences
from costgrade.views.statistics import coefficients_exhibit, statistics_exhibits
from costgrade.views.validate import by_programme, scores_exhibit, validation_sentence
from costgrade.views.workings import stability_exhibit, workings_exhibits


def layout(result: EstimateResult) -> Layout:
    model = result.fitted
    summary = [
        *estimate_sentences(result.estimates, model.money),
        validation_sentence(result.validation),
        *model_sentences(model),
    ]
    return Layout(f"Cost estimate: {result.inputs[0].name}", summary, result.notices, list(_exhibits(result)))


def _exhibits(result: EstimateResult) -> Iterator[Exhibit]:
    model = result.fitted
    yield from estimate_exhibits(result.estimates, model)
    yield from model_exhibits(model)
    if result.statistics.coefficients:
        yield coefficients_exhibit(result)
    yield from workings_exhibits(result.workings)
    if result.stability:
        yield stability_exhibit(result.stability)
    yield from data_exhibits(result.past, result.estimates.rows)
    yield from statistics_exhibits(result)
    yield scores_exhibit(result.validation, model.method)
    yield by_programme(result.validation)
    if result.noise:
        yield from noise_exhibits({model.method: result.noise})
    if result.comparison:
        yield from comparison_exhibits(result.comparison, model.money)
