"""Which rows train and which are estimated. Each function yields pairs of row numbers."""

import numpy as np

from costgrade.methods.design import make_design

SIZES = (8, 16, 32)
REPEATS = 12
MOST_TESTED = 60
FEWEST_TESTED = 2


def random_splits(table, seed):
    generator = np.random.default_rng(seed)
    for size in SIZES:
        for _ in range(REPEATS if len(table) - size >= FEWEST_TESTED else 0):
            order = generator.permutation(len(table))
            yield order[:size], order[size : size + MOST_TESTED]


def upward_splits(table, seed):
    """Train within the smaller two thirds of the table, and estimate the largest third.

    Size is the logged driver that goes up most closely with cost. Ranking by cost itself would put rows in
    the test set for having overrun, which no range could allow for.
    """
    design = make_design(table, "power")
    sizes = design.x[:, design.size_like]
    if not sizes.size:
        return
    leading = np.argmax([np.corrcoef(column, design.y)[0, 1] for column in sizes.T])
    order = np.argsort(sizes[:, leading], kind="stable")
    smaller, largest = np.split(order, [len(table) - len(table) // 3])
    generator = np.random.default_rng(seed)
    for size in SIZES:
        if size >= len(smaller):
            yield smaller, generator.permutation(largest)[:MOST_TESTED]
            return
        for _ in range(REPEATS):
            yield generator.permutation(smaller)[:size], generator.permutation(largest)[:MOST_TESTED]


SPLITS = {"random": random_splits, "upward": upward_splits}
