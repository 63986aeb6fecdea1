"""NIST's Statistical Reference Datasets."""

import json

import pytest
from numpy.testing import assert_allclose

from benchmarks.nist import digits_reached


@pytest.fixture(scope="module")
def certified(reference_data):
    return json.loads((reference_data / "nist" / "certified.json").read_text())


def test_longley_to_nine_digits_through_the_command_line(run_json, reference_data, certified):
    table = reference_data / "nist" / "Longley.csv"
    model = run_json("estimate", table, "--cost", "y", "--method", "ols", "--form", "linear")["model"]
    expected, statistics = certified["Longley"], model["statistics"]
    assert_allclose([model["intercept"], *model["coefficients"].values()], expected["estimates"], rtol=1e-9)
    assert_allclose(
        [row["standard_error"] for row in statistics["coefficients"]], expected["std_errors"], rtol=1e-9
    )
    assert_allclose(statistics["r_squared"], expected["r_squared"], rtol=1e-9)
    assert_allclose(statistics["standard_error"], expected["residual_sd"], rtol=1e-9)


@pytest.mark.parametrize(
    ("name", "digits"),
    {
        "Norris": 11, "Pontius": 11, "NoInt1": 14, "NoInt2": 14, "Filip": 6, "Longley": 11,
        "Wampler1": 8, "Wampler2": 11, "Wampler3": 8, "Wampler4": 7, "Wampler5": 5,
    }.items(),
)  # fmt: skip
def test_linear_sets(reference_data, name, digits):
    assert digits_reached(reference_data / "nist")[name] >= digits


def test_danwood(reference_data):
    assert digits_reached(reference_data / "nist")["DanWood"] >= 8
