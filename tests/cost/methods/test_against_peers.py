"""Each method against statsmodels, scikit-learn or a plain loop."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from sklearn.cross_decomposition import PLSRegression
from sklearn.linear_model import RidgeCV
from sklearn.model_selection import GridSearchCV, LeaveOneOut
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import costgrade
from costgrade.cost.methods.ridge import PENALTIES
from tests.samples import SIZES, codes, programmes

seeds = pytest.mark.parametrize("seed", range(5))


def correlated(seed, rows=18, drivers=7):
    rng = np.random.default_rng(seed)
    x = pd.DataFrame(rng.normal(size=(rows, drivers)) + 1.2 * rng.normal(size=(rows, 1))).add_prefix("x")
    return x, 50 + x["x0"] + 0.8 * x["x1"] - 0.6 * x["x2"] + rng.normal(0, 0.6, rows)


def linear_fit(x, y, method, **parameters):
    return costgrade.fit(x.assign(cost=y), method=method, form="linear", parameters=parameters)


def select_by_p_values(x, y, entry, removal=1.0):
    chosen, removals = [], 0
    while True:
        inside = sm.OLS(y, sm.add_constant(x[chosen])).fit().pvalues.drop("const")
        if inside.max() > removal:
            chosen.remove(inside.idxmax())
            removals += 1
            continue
        outside = {
            c: sm.OLS(y, sm.add_constant(x[[*chosen, c]])).fit().pvalues[c] for c in x if c not in chosen
        }
        if not outside or min(outside.values()) >= entry:
            return sm.OLS(y, sm.add_constant(x[chosen])).fit().params, removals
        chosen.append(min(outside, key=outside.get))


@seeds
def test_gram_schmidt_is_forward_selection(seed):
    x, y = correlated(seed)
    model, (expected, _) = linear_fit(x, y, "gram-schmidt"), select_by_p_values(x, y, 0.10)
    assert {"const": model.intercept, **model.coefficients} == pytest.approx(expected.to_dict(), rel=1e-9)


@seeds
def test_stepwise_removes_a_proxy_once_its_parts_are_in(seed):
    x, _ = correlated(seed, rows=40, drivers=4)
    rng = np.random.default_rng(seed + 100)
    y = 50 + x["x0"] + x["x1"] + rng.normal(0, 0.1, 40)
    x["proxy"] = x["x0"] + x["x1"] + rng.normal(0, 0.6, 40)
    model, (expected, removals) = linear_fit(x, y, "stepwise"), select_by_p_values(x, y, 0.05, 0.10)
    assert removals
    assert {"const": model.intercept, **model.coefficients} == pytest.approx(expected.to_dict(), rel=1e-9)


@pytest.mark.parametrize("method", ["gram-schmidt", "stepwise"])
def test_selection_stops_with_a_degree_of_freedom_left(method):
    x, y = correlated(0, rows=6, drivers=10)
    result = costgrade.estimate(x.assign(cost=y), method=method, form="linear", parameters={"alpha": 0.99})
    assert result.statistics.anova.residual_df == 1
    assert "no-degrees-of-freedom" in codes(result)


@pytest.mark.parametrize("method", ["gram-schmidt", "stepwise", "ols", "mupe"])
def test_an_exact_function_keeps_its_drivers_and_is_called_suspicious(method):
    table = programmes(10, noise=0).drop(columns=[] if method in ("gram-schmidt", "stepwise") else "power")
    result = costgrade.estimate(table, table, method=method, budget=1)
    assert result.model.coefficients == pytest.approx({"mass": 0.7, "speed": 0.4})
    assert_allclose(result.upper, table["cost"], rtol=1e-7)
    assert "exact-fit" in codes(result)


def test_no_driver_passing_gives_a_constant_with_a_range():
    result = costgrade.estimate(
        {"x": [1, 2, 3, 4, 5, 6], "cost": [2, 8, 4, 4, 8, 2]}, {"x": 3}, method="gram-schmidt"
    )
    assert result.lower[0] < result.point[0] == pytest.approx(4)
    assert {"no-driver", "no-better-than-baseline"} <= codes(result)


@seeds
@pytest.mark.parametrize("drivers", [5, 20])
def test_pls_and_its_choice_of_components(seed, drivers):
    x, y = correlated(seed, rows=12, drivers=drivers)
    grid = {"n_components": range(1, min(drivers, 10) + 1)}
    search = GridSearchCV(PLSRegression(), grid, cv=LeaveOneOut(), scoring="neg_mean_squared_error")
    search.fit(x.to_numpy(), y.to_numpy())
    model = linear_fit(x, y, "pls")
    assert model.model_data.settings["components"] == search.best_params_["n_components"]
    assert_allclose(model.predict(x + 1).point, search.predict(x.to_numpy() + 1), rtol=1e-8)


def test_pls_with_more_components_than_the_rank_is_least_squares():
    x, y = correlated(0, drivers=3)
    x["sum"] = x["x0"] + x["x1"]
    expected = sm.OLS(y, sm.add_constant(x[["x0", "x1", "x2"]])).fit().fittedvalues
    assert_allclose(linear_fit(x, y, "pls", components=50).predict(x).point, expected, rtol=1e-9)


@seeds
def test_ridge_and_its_choice_of_penalty(seed):
    x, y = correlated(seed)
    expected = make_pipeline(StandardScaler(), RidgeCV(PENALTIES)).fit(x, y)
    assert_allclose(linear_fit(x, y, "ridge").predict(x + 1).point, expected.predict(x + 1), rtol=1e-9)


@seeds
def test_analogy_names_the_nearest_programmes(seed):
    past, new = programmes(20, seed), programmes(3, seed + 10)
    peer = make_pipeline(StandardScaler(), KNeighborsRegressor(3)).fit(
        np.log(past[SIZES]), np.log(past["cost"])
    )
    found = costgrade.fit(past, method="analogy", parameters={"neighbours": 3}).predict(new)
    assert_allclose(found.point, np.exp(peer.predict(np.log(new[SIZES]))))
    distances, rows = peer[-1].kneighbors(peer[0].transform(np.log(new[SIZES])))
    assert [each.name for each in found.estimates.analogues[0]] == list(past["name"][rows[0]])
    assert_allclose([each.distance for each in found.estimates.analogues[0]], distances[0])


def network_by_loop(z, y, radius, new):
    centres, members = [], []
    for row, cost in zip(z, y, strict=True):
        distances = [np.linalg.norm(row - centre) for centre in centres]
        if distances and min(distances) <= radius:
            members[np.argmin(distances)].append(cost)
        else:
            centres.append(row)
            members.append([cost])
    phi = np.exp(-((new[:, None] - np.array(centres)) ** 2).sum(axis=2) / (2 * radius**2))
    return phi @ list(map(sum, members)) / (phi @ list(map(len, members)))


@seeds
def test_rbf_and_its_inner_errors(seed):
    x, y = correlated(seed, drivers=3)
    z, y = ((x - x.min()) / (x.max() - x.min())).to_numpy(), y.to_numpy()
    result = costgrade.estimate(x.assign(cost=y), x, method="rbf", form="linear")
    tuning = result.workings.tuning
    assert_allclose(result.point, network_by_loop(z, y, tuning.chosen, z))
    for radius, error in zip(tuning.values[:8], tuning.errors, strict=False):
        held_out = [
            network_by_loop(np.delete(z, i, 0), np.delete(y, i), radius, z[[i]])[0] for i in range(len(y))
        ]
        assert error == pytest.approx(np.sqrt(np.mean((held_out - y) ** 2)))
    assert tuning.chosen == tuning.values[np.argmin(tuning.errors)]


def test_rbf_far_from_the_data_gives_the_nearest_cluster():
    model = linear_fit(pd.DataFrame({"x": [1.0, 2, 3, 4]}), [10, 20, 30, 40], "rbf", radius=0.01)
    assert model.predict({"x": [1e6, -1e6]}).point.tolist() == [40, 10]


def test_bp_learns_a_curve_that_no_line_can():
    x = pd.DataFrame({"x": np.linspace(-2, 2, 41)})
    y = 5 + x["x"] ** 2
    model = linear_fit(x, y, "bp", epochs=1500, decay=0.001)
    assert_allclose(model.predict(x).point, y, rtol=0.03)


def test_bp_is_seeded_and_decay_flattens_it():
    past = programmes()
    first, again, other = (
        costgrade.fit(past, method="bp", seed=seed).predict(past).point for seed in (1, 1, 2)
    )
    assert first.tolist() == again.tolist() != other.tolist()
    flat = costgrade.fit(past, method="bp", parameters={"decay": 1000}).predict(past).point
    assert_allclose(flat, np.exp(np.log(past["cost"]).mean()), rtol=0.01)
