"""What to know about a fitted learning curve, and about the lots that it estimates."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from costgrade.core.notices import Notice
from costgrade.core.options import option
from costgrade.core.text import number, percent, pluralise
from costgrade.programme.learning import Curve
from costgrade.programme.learning_fit import USUAL_SLOPE, CurveRecipe, Lots

_USUAL_SLOPES = (0.7, 1.0)
_CONFOUNDED = 0.9
_FAR = 10
_NEIGHBOURS, _STRAY = 3, 2.5


def curve_caveats(curve: Curve, past: Lots, recipe: CurveRecipe) -> Iterator[Notice]:
    """Warnings that travel with a saved curve."""
    bayes = option("method", "bayes")
    if curve.df == 0:
        yield Notice(
            "no-range", f"The curve passes through all its lots, so it has no range. {bayes} gives one."
        )
    elif curve.df:
        message = (
            "The textbook range takes each lot's departure from the curve as independent. In real runs departures "
            f"persist, so it is usually too narrow. {bayes} allows for that."
        )
        yield Notice("textbook-range", message)
    elif len(past) < 3:
        message = (
            f"With the cost of only {pluralise(len(past), 'lot')}, the slope rests largely on the prior of "
            f"{percent(recipe.slope)}. If similar products show another, give it with {option('slope')}."
        )
        yield Notice("slope-from-prior", message)
    for slope in [each for each in (curve.slope, _own_slope(past, recipe)) if _is_unusual(each)][:1]:
        message = (
            f"The lots show a slope of {percent(slope)}, which is unusual. Check whether the costs are per unit or per "
            "lot, whether they hold inflation or non-recurring work, and whether the design changed."
        )
        yield Notice("unusual-slope", message)
    if recipe.rate and _confounded(past):
        message = (
            "In these lots the rate hardly varies, or moves with the quantity built, so their effects cannot be told "
            "apart. Rely on neither slope alone, nor on an estimate at a very different rate."
        )
        yield Notice("rate-confounded", message)


def _is_unusual(slope: float) -> bool:
    return not _USUAL_SLOPES[0] <= round(slope, 6) <= _USUAL_SLOPES[1]


def _own_slope(past: Lots, recipe: CurveRecipe) -> float:
    """With no prior, which would hide a wrong header. Lots that span less than a doubling show none of their own."""
    if np.ptp(past.position) < math.log(2):
        return USUAL_SLOPE
    midpoints = recipe.log_midpoints(past, math.log2(recipe.slope))
    return float(2 ** np.polyfit(midpoints, np.log(past.cost / past.quantity), 1)[0])


def _confounded(past: Lots) -> bool:
    rates = np.log(past.rate)
    return bool(
        len(past) < 4 or rates.std() < 0.05 or abs(np.corrcoef(rates, past.position)[0, 1]) > _CONFOUNDED
    )


def stray_lots(lots: Lots, names: Sequence[str], curve: Curve) -> Iterator[Notice]:
    """Each costed lot that departs from the curve much further than its neighbours do."""
    costed = np.flatnonzero(~np.isnan(lots.cost))
    departure = np.log(lots.cost / curve.lot_costs(lots.first, lots.last, lots.rate))[costed]
    for index, row in enumerate(costed.tolist() if len(costed) >= _NEIGHBOURS else ()):
        start = min(max(index - _NEIGHBOURS // 2, 0), len(costed) - _NEIGHBOURS)
        ratio = math.exp(departure[index] - np.median(departure[start : start + _NEIGHBOURS]))
        if not 1 / _STRAY < ratio < _STRAY:
            message = (
                f"{names[row]} costs {number(ratio, 2)} times what the lots near it suggest, which moves the curve and "
                f"widens the range. If it is a slip, correct it or leave the lot out with {option('exclude')}."
            )
            yield Notice("stray-lot", message)


def lot_notices(lots: Lots, past: Lots) -> Iterator[Notice]:
    if (reach := lots.last[-1] / past.last[-1]) > _FAR:
        message = (
            f"The estimates reach {number(reach, 2)} times as many units as have been costed. Learning often slows "
            "in a long run."
        )
        yield Notice("extrapolation", message)
    if earlier := int(np.sum(np.isnan(lots.cost) & (lots.first < past.first[-1]))):
        message = (
            f"The total includes {pluralise(earlier, 'lot')} from before the latest one with a cost. To leave such "
            f"a lot out, use {option('exclude')}."
        )
        yield Notice("earlier-lots-estimated", message, "note")
    if missing := int(lots.last[-1] - lots.first[0] + 1 - lots.quantity.sum()):
        message = f"The lots skip {pluralise(missing, 'unit')}. They count towards learning, and are not in the total."
        yield Notice("units-skipped", message, "note")
