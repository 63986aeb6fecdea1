"""Categories whose levels are words with an order, such as low, medium and high."""

import re
from collections.abc import Sequence

import numpy as np

from costgrade.core.arrays import Floats
from costgrade.cost.terms import Level, Term

# Rising steps; the words of one step are divided by commas.
_SCALES = (
    "extra low, xl < very low, vl < low, lo, l < nominal, normal, medium, med, moderate, average, n, m"
    " < high, hi, h < very high, vh < extra high, extremely high, xh, eh",
    "very small, extra small, xs < small, s < medium, m < large, l < very large, extra large, xl",
    "very simple < simple, easy < moderate, medium, average < complex, hard, difficult < very complex",
    "very poor < poor < fair, average < good < very good < excellent",
    "none < minor < moderate < major < extensive",
)
_STEPS = [
    {word: step for step, words in enumerate(scale.split(" < ")) for word in words.split(", ")}
    for scale in _SCALES
]


def rating_steps(terms: Sequence[Term]) -> dict[str, Floats]:
    """For each category of three or more levels from one scale, each term's step (p,), NaN for other terms."""
    levels: dict[str, dict[int, str]] = {}
    for column, term in enumerate(terms):
        if isinstance(term, Level) and len(term.among) > 2:
            levels.setdefault(term.driver, {})[column] = re.sub(r"[\s_-]+", " ", term.level.lower())
    ratings = {}
    for driver, words in levels.items():
        scale = next((steps for steps in _STEPS if steps.keys() >= set(words.values())), None)
        if scale and len({scale[word] for word in words.values()}) > 1:
            ratings[driver] = np.full(len(terms), np.nan)
            ratings[driver][list(words)] = [scale[word] for word in words.values()]
    return ratings
