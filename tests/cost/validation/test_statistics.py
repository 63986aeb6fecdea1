import numpy as np
import pytest
import statsmodels.formula.api as smf
from numpy.testing import assert_allclose
from statsmodels.stats.outliers_influence import variance_inflation_factor

import costgrade
from tests.samples import UAV, codes, message, programmes


@pytest.mark.parametrize("form", ["linear", "power"])
@pytest.mark.parametrize("seed", range(3))
def test_ols_statistics_match_statsmodels(form, seed):
    past, new = programmes(24, seed, category=True), programmes(4, seed + 10, category=True)
    log = "np.log" if form == "power" else "I"
    peer = smf.ols(f"{log}(cost) ~ {log}(mass) + {log}(speed) + {log}(power) + engine", past).fit()
    order = [0, 3, 4, 5, 1, 2]
    result = costgrade.estimate(past, new, method="ols", form=form, level=0.9)
    statistics, rows = result.statistics, result.statistics.coefficients

    ours = [(row.value, row.standard_error, row.t, row.p, row.lower, row.upper) for row in rows]
    theirs = np.column_stack([peer.params, peer.bse, peer.tvalues, peer.pvalues, peer.conf_int(0.1)])
    assert_allclose(ours, theirs[order], rtol=1e-8)
    assert_allclose(
        [row.vif for row in rows[1:]], [variance_inflation_factor(peer.model.exog, j) for j in order[1:]]
    )
    assert_allclose(
        [statistics.r_squared, statistics.adjusted_r_squared, statistics.standard_error],
        [peer.rsquared, peer.rsquared_adj, np.sqrt(peer.scale)],
    )
    anova = statistics.anova
    assert_allclose(
        [anova.regression_df, anova.residual_df, anova.regression_ss, anova.residual_ss, anova.f, anova.p],
        [peer.df_model, peer.df_resid, peer.ess, peer.ssr, peer.fvalue, peer.f_pvalue],
    )
    assert_allclose(statistics.leverage, peer.get_influence().hat_matrix_diag)
    assert_allclose(statistics.cooks_distance, peer.get_influence().cooks_distance[0])
    expected = peer.get_prediction(new).summary_frame(alpha=0.1)["obs_ci_upper"]
    assert_allclose(result.upper, np.exp(expected) if form == "power" else expected)
    if form == "power":
        assert_allclose(result.estimates.mean, result.point * np.exp((1 - 6 / 24) * peer.scale / 2))
    assert result.model_data.estimate_kind == ("median" if form == "power" else "mean")


def test_a_sound_fit_raises_no_warning():
    result = costgrade.estimate(programmes(30), {"mass": 400, "speed": 55, "power": 120}, method="ols")
    assert not result.notices


def test_a_dominating_programme_is_named():
    table = programmes(12)
    table.loc[7, ["mass", "cost"]] = 1e6, 100
    for method in ("ols", "pls"):
        assert "P7" in message(costgrade.estimate(table, method=method), "dominating-programme")


def test_a_sign_against_the_stated_one():
    table = programmes(30)
    assert "speed lowers cost" in message(
        costgrade.estimate(table, method="ols", signs={"speed": "-"}), "wrong-sign"
    )
    assert "wrong-sign" not in codes(costgrade.estimate(table, method="ols", signs={"speed": "+"}))


def test_overlapping_drivers_make_least_squares_unstable():
    table = programmes(15)
    table["power"] = table["mass"] * np.random.default_rng(0).uniform(0.99, 1.01, 15)
    assert {"collinearity", "unstable-fit"} <= codes(costgrade.estimate(table, method="ols"))


def test_a_sum_of_other_drivers_is_left_out_by_name():
    table = programmes(20).assign(total=lambda table: table["mass"] + table["speed"])
    result = costgrade.estimate(table, method="ols", form="linear")
    assert len(result.model.coefficients) == 3
    assert "fixed by the other drivers" in message(result, "collinearity")


def test_an_exponents_range_keeps_to_its_stated_sign():
    def lowest(**options):
        return min(row.lower for row in costgrade.estimate(UAV, **options).statistics.coefficients[1:3])

    assert lowest() < 0 <= lowest(signs={"length_m": "+", "takeoff_mass_kg": "+"})
