"""Which rows train and which are estimated. Each function yields pairs of row numbers."""

from dataclasses import replace

import numpy as np

from costgrade.cost.methods.design import make_design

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


def time_splits(table, seed):
    """Train on the latest programmes before a date, and estimate those that follow. The first date column is used.

    The dates are spread evenly over the table. Programmes of one date are never on both sides.
    """
    dates = [table.rows.numbers[driver] for driver, kind in table.drivers.items() if kind == "date"]
    if not dates:
        return
    order = np.random.default_rng(seed).permutation(np.flatnonzero(~np.isnan(dates[0])))
    order = order[np.argsort(dates[0][order], kind="stable")]
    changes = np.flatnonzero(np.diff(dates[0][order])) + 1
    for size in SIZES:
        cuts = changes[(changes >= size) & (changes <= len(order) - FEWEST_TESTED)]
        for cut in cuts[np.linspace(0, len(cuts) - 1, min(REPEATS, len(cuts))).round().astype(int)]:
            yield order[cut - size : cut], order[cut : cut + size]


def blanked(rows, share, generator):
    """The rows with each driver cell emptied by that chance."""

    def blank(columns, empty):
        return {
            name: np.where(generator.random(len(rows)) < share, empty, values)
            for name, values in columns.items()
        }

    return replace(rows, numbers=blank(rows.numbers, np.nan), categories=blank(rows.categories, ""))


SPLITS = {"random": random_splits, "upward": upward_splits, "time": time_splits}
