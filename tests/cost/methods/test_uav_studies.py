"""The figures of the Gram-Schmidt and RBF studies, as recomputed from their published tables."""

import pandas as pd
import pytest

import costgrade
from tests.samples import UAV, UAV_NORMALISED

PUBLISHED_NETWORK = ("--method", "rbf", "--form", "linear", "--set", "scale=false", "--set", "radius=0.3")


@pytest.fixture
def gram_schmidt(run_json):
    return run_json("estimate", UAV, "--method", "gram-schmidt", "--form", "linear")


def test_order_of_entry_and_orthogonal_coefficients(gram_schmidt):
    steps = gram_schmidt["model"]["workings"]["steps"]
    assert [(step["term"], step["action"]) for step in steps[:2]] == [
        ("altitude_km", "entered"),
        ("length_m", "entered"),
    ]
    assert steps[2]["action"] == "rejected"
    assert [step["t"] for step in steps[:2]] == pytest.approx([10.634, 2.822], abs=5e-4)
    assert [step["orthogonal_coefficient"] for step in steps[:2]] == pytest.approx(
        [0.163941, 0.083685], abs=5e-7
    )


def test_equation_and_fit(gram_schmidt):
    model = gram_schmidt["model"]
    assert model["intercept"] == pytest.approx(0.370923, abs=5e-7)
    assert model["coefficients"] == pytest.approx({"length_m": 0.083685, "altitude_km": 0.122466}, abs=5e-7)
    statistics = model["statistics"]
    assert statistics["r_squared"] == pytest.approx(0.990651, abs=5e-7)
    assert statistics["fitted"] == pytest.approx([3.925, 1.300, 1.035, 0.973, 3.999, 2.617], abs=5e-4)
    with_cost = statistics["correlations"]["matrix"][-1][:-1]
    assert with_cost == pytest.approx([0.9145, 0.9658, 0.9131, 0.9828, 0.9522, 0.9800], abs=5e-5)


def test_the_error_grows_as_more_of_the_procedure_is_held_to_account(gram_schmidt):
    fixed = costgrade.validate(UAV, method="ols", form="linear", drivers=["length_m", "altitude_km"])
    assert gram_schmidt["model"]["statistics"]["fitted_mean_abs_pct_error"] == pytest.approx(4.6, abs=0.05)
    assert fixed.mean_abs_pct_error == pytest.approx(9.0, abs=0.05)
    assert gram_schmidt["validation"]["mean_abs_pct_error"] == pytest.approx(30.1, abs=0.05)


@pytest.mark.parametrize(
    ("method", "expected", "drivers"),
    [
        ("gram-schmidt", pytest.approx(1.9590, abs=5e-5), 2),
        ("stepwise", pytest.approx(1.723, abs=5e-4), 1),
        ("pls", pytest.approx(1.9669, abs=5e-5), 6),
    ],
)
def test_estimates_for_k(run_json, method, expected, drivers):
    document = run_json("estimate", UAV, "--method", method, "--form", "linear")
    assert [(row["name"], row["point"]) for row in document["estimates"]] == [("K", expected)]
    assert len(document["model"]["coefficients"]) == drivers


@pytest.mark.parametrize(("normalise", "expected"), [("true", 0.562646), ("false", 0.408766)])
def test_the_network_has_the_published_clusters(run_json, normalise, expected):
    document = run_json("estimate", UAV_NORMALISED, *PUBLISHED_NETWORK, "--set", f"normalise={normalise}")
    assert document["model"]["workings"]["clusters"] == [["A", "E"], ["B", "C", "D"], ["F"]]
    assert document["estimates"][0]["point"] == pytest.approx(expected, abs=5e-7)


def test_learning_online_gives_the_network_of_all_the_rows(run_json, tmp_path):
    table = pd.read_csv(UAV_NORMALISED)
    for name, rows in {"first": table[:4], "more": table[4:6], "new": table[6:]}.items():
        rows.to_csv(tmp_path / f"{name}.csv", index=False)
    run_json("estimate", tmp_path / "first.csv", *PUBLISHED_NETWORK, "--save", tmp_path / "old.json")
    taught = run_json("update", tmp_path / "old.json", tmp_path / "more.csv", "--save", tmp_path / "new.json")
    assert (taught["clusters_before"], taught["clusters"], taught["model"]["programmes"]) == (2, 3, 6)
    estimate = run_json("predict", tmp_path / "new.json", tmp_path / "new.csv")["estimates"][0]
    assert estimate["point"] == pytest.approx(0.562646, abs=5e-7)
