"""What bayes promises, on illustrative tables whose true law is known."""

import numpy as np
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from costgrade.cost.dataset import Dataset, Rows
from costgrade.cost.methods.fitting import fit_dataset
from costgrade.cost.methods.recipe import make_recipe
from costgrade.cost.validation.concerns import fit_notices


def table(cost, **drivers):
    words = {name: np.array(values) for name, values in drivers.items() if isinstance(values[0], str)}
    numbers = {name: np.array(values, dtype=float) for name, values in drivers.items() if name not in words}
    kinds = {name: "category" if name in words else "number" for name in drivers}
    names = tuple(f"P{row}" for row in range(len(cost)))
    return Dataset(Rows(names, numbers, words), kinds, np.array(cost, dtype=float))


def power_law(rows, exponents, noise, seed=0):
    random = np.random.default_rng(seed)
    logs = random.normal(3, 1, (rows, len(exponents)))
    cost = 5 * np.exp(logs @ exponents + random.normal(0, noise, rows))
    return table(cost, **{f"x{column}": np.exp(values) for column, values in enumerate(logs.T)})


def split(data, rows):
    return data.take(np.arange(rows)), data.take(np.arange(rows, len(data)))


def bayes(data, form="power", **options):
    return fit_dataset(data, make_recipe("bayes", form, **options))


def slopes(fitted):
    pairs = zip(fitted.terms, fitted.fit.predictor.slopes, strict=True)
    return [slope for _, slope in sorted((term.label, slope) for term, slope in pairs)]


def error(fitted, new):
    return np.abs(np.log(fitted.points(new.rows) / new.cost)).mean()


def answer(fitted, rows):
    forecast = fitted.model.forecast(rows)
    return np.array([forecast.point, *forecast.range(0.8)])


def codes(fitted):
    return [notice.code for notice in fit_notices(fitted) if notice.severity == "warning"]


@pytest.mark.parametrize(
    ("rows", "exponents"), [(6, [0.7]), (8, [0.7, -0.4, 0]), (10, [3, 0]), (300, [1, -2])]
)
def test_an_exact_power_law_is_recovered_with_a_narrow_range(rows, exponents):
    past, new = split(power_law(rows + 5, exponents, noise=0), rows)
    fitted = bayes(past)
    assert slopes(fitted) == pytest.approx(exponents, abs=1e-4)
    assert answer(fitted, new.rows) / new.cost == pytest.approx(1, abs=0.005)
    assert codes(fitted) == []


@pytest.mark.parametrize("rows", [150, 300])
def test_with_many_rows_it_agrees_with_least_squares(rows):
    past, new = split(power_law(rows + 20, [0.7, -0.4, 0.2], noise=0.25), rows)
    logs, new_logs = (sm.add_constant(np.log([*part.rows.numbers.values()]).T) for part in (past, new))
    oracle, fitted = sm.OLS(np.log(past.cost), logs).fit(), bayes(past)
    assert (np.abs(slopes(fitted) - oracle.params[1:]) < oracle.bse[1:]).all()
    sds = np.linalg.norm(fitted.fit.spread.root, axis=0)
    assert sorted(sds) == pytest.approx(sorted(oracle.bse[1:]), rel=0.15)
    textbook = np.exp(oracle.get_prediction(new_logs).conf_int(obs=True, alpha=0.2).T)
    without_drift = replace(fitted.model, spread=replace(fitted.model.spread, drift=[]))
    assert np.array(without_drift.forecast(new.rows).range(0.8)) == pytest.approx(textbook, rel=0.06)


def test_no_number_of_rows_makes_a_far_extrapolation_sure():
    fitted = bayes(power_law(3000, [0.7], noise=0.2))
    near, far = fitted.model.forecast(table([1, 1], x0=np.exp([3, 7])).rows).scale
    assert near == pytest.approx(0.2, rel=0.1)
    assert 1.3 < far / near < 1.5


@pytest.mark.parametrize(("rows", "drivers"), [(8, 3), (16, 10), (12, 40)])
def test_pure_noise_gives_about_the_no_driver_answer(rows, drivers):
    pairs = [split(power_law(rows + 40, [0] * drivers, 0.4, seed), rows) for seed in range(15)]
    without = np.mean([np.abs(np.log(new.cost) - np.log(past.cost).mean()).mean() for past, new in pairs])
    assert np.mean([error(bayes(past), new) for past, new in pairs]) < 1.12 * without


@pytest.mark.parametrize(("rows", "slip"), [(12, 10), (12, 0.1), (40, 10), (260, 10), (260, 1e6)])
def test_one_typo_is_survived_and_named(rows, slip):
    past, new = split(power_law(rows + 50, [0.7, 0.2], noise=0.1), rows)
    clean = bayes(past)
    past.cost[4] *= slip
    fitted = bayes(past)
    assert codes(clean) == []
    assert codes(fitted) == ["doubted-row"]
    assert "P4 " in fitted.fit.notices[0].message
    assert np.flatnonzero(np.array(fitted.fit.workings.outlier_probability) > 0.5).tolist() == [4]
    assert error(fitted, new) < 1.15 * error(clean, new)


def test_a_huge_slip_in_a_large_linear_table_is_set_aside():
    x = np.linspace(1, 10, 300)
    cost = 2 + 3 * x + np.random.default_rng(0).normal(0, 0.5, 300)
    cost[7] *= 1000
    fitted = bayes(table(cost, x=x), "linear")
    assert slopes(fitted) == pytest.approx([3], abs=0.05)
    assert codes(fitted) == ["doubted-row"]


@pytest.mark.parametrize("rows", [8, 24])
def test_ranges_hold_on_new_programmes(rows):
    held = []
    for seed in range(80):
        past, new = split(power_law(rows + 20, [0.6, 0.2, 0, -0.1], 0.3, seed), rows)
        low, high = bayes(past).model.forecast(new.rows).range(0.8)
        held.append((low < new.cost) & (new.cost < high))
    assert 0.75 < np.mean(held) < 0.86


def test_two_drivers_are_found_among_forty():
    exponents = [-0.8, 0.5, *[0] * 38]
    pairs = [split(power_law(56, exponents, 0.1, seed), 16) for seed in range(8)]
    assert np.median([error(bayes(past), new) for past, new in pairs]) < 0.13
    importance = bayes(pairs[0][0]).fit.workings.importance
    assert sum(importance.values()) == pytest.approx(1)
    assert importance["x0"] + importance["x1"] > 0.95


@given(
    seed=st.integers(0, 1000),
    rows=st.integers(3, 14),
    form=st.sampled_from(["power", "linear"]),
    units=st.lists(st.floats(1e-6, 1e6), min_size=5, max_size=5),
    order=st.permutations(range(4)),
)
def test_units_names_order_and_seed_change_nothing(seed, rows, form, units, order):
    data = power_law(rows + 3, [0.6, 0.3, 0, -0.2], 0.2, seed)
    columns = list(data.rows.numbers.values())
    changed = table(data.cost * units[4], **{f"d{3 - j}": columns[j] * units[j] for j in order})
    expected = answer(bayes(data.take(np.arange(rows)), form), data.rows)
    found = answer(bayes(changed.take(np.arange(rows)[::-1]), form, seed=seed), changed.rows)
    assert found / units[4] == pytest.approx(expected, rel=1e-6, abs=1e-6 * expected.max())


def test_the_linear_form_takes_costs_of_either_sign():
    x = np.arange(10.0)
    y = 2 * x + np.random.default_rng(0).normal(0, 0.3, 10)
    above, around = (bayes(table(y + shift, x=x), "linear").fit.predictor for shift in (100, -9))
    assert around.slopes == pytest.approx(above.slopes)
    assert around.slopes == pytest.approx([2], abs=0.1)
    assert above.intercept - around.intercept == pytest.approx(109)


@pytest.mark.parametrize("form", ["power", "linear"])
@pytest.mark.parametrize(("rows", "drivers"), [(2, 0), (2, 2), (3, 0), (3, 1), (4, 200)])
def test_the_smallest_and_widest_tables_get_a_range(form, rows, drivers):
    data = power_law(rows, [0.01] * drivers, 0.3)
    point, low, high = answer(bayes(data, form), data.rows)
    assert ((low < point) & (point < high) & np.isfinite(high)).all()


def test_a_constant_cost_is_the_estimate():
    data = table([7.0] * 5, mass=[1, 2, 3, 4, 5])
    assert answer(bayes(data), data.rows) == pytest.approx(7)


def test_a_size_with_two_values_extrapolates_as_a_power():
    mass = np.array([100.0, 200] * 4)
    cost = mass**0.7 * np.exp(np.random.default_rng(0).normal(0, 0.03, 8))
    assert error(bayes(table(cost, mass=mass)), table([1000**0.7], mass=[1000])) < 0.15


def test_a_repeated_flag_changes_nothing_until_the_copies_disagree():
    data = power_law(10, [0.7], 0.1)
    size, flag = data.rows.numbers["x0"], np.arange(10) % 2
    once = table(data.cost * 3.0**flag, size=size, crewed=flag)
    twice = table(once.cost, size=size, crewed=flag, uncrewed=1 - flag)
    assert answer(bayes(twice), twice.rows) == pytest.approx(answer(bayes(once), once.rows))
    forecast = bayes(twice).model.forecast(
        table([1] * 3, size=[20] * 3, crewed=[0, 1, 1], uncrewed=[1, 1, 0]).rows
    )
    assert forecast.centre[1] == pytest.approx(forecast.centre[[0, 2]].mean())
    assert forecast.scale[1] > 2 * forecast.scale[[0, 2]].max()


def test_rating_words_lend_each_other_strength():
    def mean_error(words):
        errors = []
        for seed in range(20):
            random = np.random.default_rng(seed)
            steps = np.append(np.tile(range(5), 2), random.integers(0, 5, 40))
            cost = np.exp(0.25 * steps + random.normal(0, 0.25, 50))
            past, new = split(table(cost, complexity=[words[step] for step in steps]), 10)
            errors.append(error(bayes(past), new))
        return np.mean(errors)

    assert mean_error(["Very low", "low", "Nominal", "HIGH", "very_high"]) < 0.95 * mean_error("abcde")


def test_a_stated_sign_overrides_the_default_direction():
    data = table([10, 11, 10.5, 10.2], crew=[20, 21, 19, 22])
    assert slopes(bayes(data))[0] > 0
    told = bayes(data, signs={"crew": "-"})
    assert slopes(told)[0] < 0
    assert codes(told) == []


@given(seed=st.integers(0, 1000), signs=st.lists(st.sampled_from([1, -1]), min_size=3, max_size=3))
def test_exponents_keep_to_their_stated_signs(seed, signs):
    data = power_law(9, [0.7, -0.3, 0], 0.2, seed)
    assert (
        np.multiply(slopes(bayes(data, signs=dict(zip(data.drivers, signs, strict=True)))), signs) > 0
    ).all()


@pytest.mark.parametrize("rows", [12, 260])
def test_a_contradicted_sign_is_kept_named_and_paid_for_in_the_range(rows):
    data = power_law(rows, [0.7, 0.2], 0.05)
    fitted = bayes(data, signs={"x0": "-", "x1": "+"})
    assert codes(fitted) == ["contradicted-sign"]
    assert "x0 lowers cost" in next(fit_notices(fitted)).message
    assert -0.15 < slopes(fitted)[0] <= 0
    _, low, high = answer(fitted, data.rows)
    assert np.mean((low < data.cost) & (data.cost < high)) > 0.65


def test_a_prior_exponent_rules_when_the_data_are_silent_and_yields_when_they_speak():
    silent = bayes(table([10, 13, 9, 11], mass=[100, 100.2, 100.1, 99.9]), priors={"mass": (1.4, 0.1)})
    assert slopes(silent) == pytest.approx([1.4], abs=0.01)
    assert codes(silent) == []
    data = power_law(40, [0.5], 0.1)
    overruled = bayes(data, priors={"x0": (1.4, 0.1)})
    assert slopes(overruled) == pytest.approx([0.5], abs=0.06)
    assert codes(overruled) == ["contradicted-prior"]
    assert codes(bayes(data, priors={"x0": 0.6})) == []
    assert slopes(bayes(data, priors={"x0": (1.4, 1e-9)})) == pytest.approx([1.4])


def test_a_size_that_varies_only_in_its_ninth_digit_is_survived():
    size = 1 + 1e-9 * np.random.default_rng(0).normal(size=7)
    data = table(3 * size**0.7, size=size)
    assert bayes(data).points(data.rows) == pytest.approx(3)
