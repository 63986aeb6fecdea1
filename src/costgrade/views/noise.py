"""The noise test."""

from collections.abc import Iterator, Mapping

from costgrade.core.text import number
from costgrade.cost.validation.noise import NoiseTest
from costgrade.render.blocks import Block, Column, Exhibit, Section, from_columns


def noise_blocks(tests: Mapping[str, NoiseTest]) -> Iterator[Block]:
    """From each method's test, by its name."""
    yield Section("Noise test")
    first = next(iter(tests.values()))
    yield from_columns(
        "noise",
        "Noise test: error on unseen programmes",
        [
            (Column("Method"), tests),
            (Column("As given", "percent"), [test.clean_mean_abs_pct_error / 100 for test in tests.values()]),
            (Column("With noise", "percent"), [test.mean_abs_pct_error / 100 for test in tests.values()]),
            (Column("Failed fits", "count"), [test.failed_fits or None for test in tests.values()]),
        ],
        f"In each of {first.trials:,} trials, the past costs and measured drivers got Gaussian noise with a standard "
        f"deviation of {number(first.size)} of their range.",
    )
    if first.estimates:
        yield Exhibit(
            "noise-estimates",
            "Noise test: estimates",
            [
                Column("Method"),
                Column("Programme"),
                *(Column(heading, "number") for heading in ("As given", "P10", "P50", "P90")),
                Column("Mean move", "percent"),
            ],
            [
                (method, row.name, row.point, row.p10, row.p50, row.p90, row.mean_abs_pct_change / 100)
                for method, test in tests.items()
                for row in test.estimates
            ],
            "The percentiles are of the estimate over the trials, not of the cost.",
        )
