"""MUPE and ZMPE, against the CO$TAT results in Hu (2015) and against general-purpose solvers."""

import numpy as np
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from scipy import optimize, stats

import costgrade
from costgrade.core.errors import CannotFitError
from tests.samples import DATA, SIZES, codes, message, programmes

HU = DATA / "hu2015.csv"


@pytest.mark.parametrize(
    ("method", "form", "published", "spe"),
    [
        ("mupe", "linear", [10.5281, 21.2975], 0.4649),
        ("mupe", "power", [36.2953, 0.6635], 0.502),
        ("mupe", "semilog", [16.756, 1.5835], 0.474),
        ("mupe", "triad", [15.026, 12.9863, 1.386], 0.484),
        ("zmpe", "linear", [12.794, 19.16], 0.482),
        ("zmpe", "power", [36.889, 0.5882], 0.515),
        ("zmpe", "semilog", [17.881, 1.5314], 0.497),
        ("zmpe", "triad", [16.785, 12.034, 1.349], 0.504),
    ],
)
def test_hu_2015(run_json, method, form, published, spe):
    document = run_json("estimate", HU, "--method", method, "--form", form)
    model = document["model"]
    slope = model["coefficients"]["weight"]
    found = [model["intercept"], *([model["multiplier"]] if form == "triad" else [])]
    found.append(np.exp(slope) if form == "semilog" else slope)
    assert_allclose(found, published, rtol=1e-3 if method == "zmpe" else 2.5e-4)
    assert model["statistics"]["spe"] == pytest.approx(spe, abs=5e-4)
    assert model["estimate_kind"] == "mean"
    assert "unstable-fit" not in codes(document)


def test_hu_2015_standard_errors():
    rows = costgrade.estimate(HU, method="mupe", form="linear").statistics.coefficients
    assert_allclose([row.standard_error for row in rows], [4.7648, 5.4030], atol=1e-4)


def test_the_antenna_triad_is_reproduced_and_called_unstable():
    result = costgrade.estimate(DATA / "antennas.csv", {"x": 6}, method="mupe", form="triad")
    assert_allclose(
        [row.value for row in result.statistics.coefficients], [-28.4544, 13.4852, 0.4040], atol=1e-4
    )
    assert "negative below x = 6.35" in message(result, "unstable-fit")
    assert np.isnan(result.point[0])


@pytest.mark.filterwarnings("ignore:The Identity link")
@pytest.mark.parametrize("form", ["power", "semilog", "linear"])
@pytest.mark.parametrize("seed", range(3))
def test_mupe_is_a_gamma_glm(form, seed):
    past, new = programmes(25, seed), programmes(3, seed + 10)
    transform = np.log if form == "power" else np.asarray
    x, x_new = (np.column_stack([np.ones(len(table)), transform(table[SIZES])]) for table in (past, new))
    link = sm.families.links.Identity() if form == "linear" else sm.families.links.Log()
    glm = sm.GLM(past["cost"].to_numpy(), x, family=sm.families.Gamma(link)).fit(tol=1e-14, maxiter=500)
    result = costgrade.estimate(past, new, method="mupe", form=form)
    assert_allclose([row.value for row in result.statistics.coefficients], glm.params, rtol=1e-4)
    assert_allclose([row.standard_error for row in result.statistics.coefficients], glm.bse, rtol=1e-4)
    influence = glm.get_influence(observed=False)
    assert_allclose(result.statistics.leverage, influence.hat_matrix_diag, rtol=1e-4)
    assert_allclose(result.statistics.cooks_distance, influence.cooks_distance[0], rtol=1e-2, atol=1e-7)
    expected = glm.get_prediction(x_new)
    sd = np.sqrt(glm.scale * expected.predicted_mean**2 + expected.se_mean**2)
    assert_allclose(result.upper, expected.predicted_mean + stats.t.ppf(0.9, 21) * sd, rtol=1e-4)


@pytest.mark.parametrize("seed", range(3))
def test_zmpe_is_the_constrained_minimum(seed):
    past = programmes(15, seed, noise=0.4)
    x = np.column_stack([np.ones(15), np.log(past[SIZES])])

    def errors(theta):
        return past["cost"].to_numpy() / np.exp(x @ theta) - 1

    best = optimize.minimize(
        lambda theta: np.sum(errors(theta) ** 2),
        np.linalg.lstsq(x, np.log(past["cost"]))[0],
        constraints={"type": "eq", "fun": lambda theta: errors(theta).sum()},
        tol=1e-13,
    )
    assert_allclose(costgrade.fit(past, method="zmpe").predict(past).point, np.exp(x @ best.x), rtol=1e-5)


def test_a_fit_that_runs_away_is_reported():
    step = {"x": [1, 2, 3, 4, 5, 6, 7], "cost": [5.2, 5.0, 5.1, 4.9, 5.0, 4.6, 50]}
    with pytest.raises(CannotFitError, match="did not converge"):
        costgrade.fit(step, method="mupe", form="triad")


def test_a_crowded_fit_says_so_and_suggests_drivers():
    result = costgrade.estimate(programmes(7), method="mupe")
    assert "drivers=['mass']" in message(result, "too-many-drivers")
