import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import costgrade
from tests.samples import message, programmes, ranges

INDEX = pd.DataFrame({"year": range(2000, 2025), "index": 80 * 1.04 ** np.arange(25)})
REAL = programmes(12).rename(columns={"cost": "Cost ($M)"})
YEARS = 2000 + np.random.default_rng(0).integers(0, 25, 12)
INFLATED = REAL.assign(**{"Cost ($M)": REAL["Cost ($M)"] * 1.04 ** (YEARS - 2020), "FY": YEARS})
NEW = programmes(2, seed=1).drop(columns="cost")
TO_2020 = {"year": "FY", "index": INDEX}


def test_inflating_and_normalising_gives_the_original_estimate():
    normalised = costgrade.fit(INFLATED, base_year=2020, **TO_2020)
    assert_allclose(ranges(normalised.predict(NEW)), ranges(costgrade.fit(REAL).predict(NEW)), rtol=1e-6)


def test_the_unit_and_year_reach_every_output(run, run_json, tmp_path):
    past, new, index, model = (tmp_path / name for name in ("past.csv", "new.csv", "index.csv", "model.json"))
    for table, path in ((INFLATED, past), (NEW, new), (INDEX, index)):
        table.to_csv(path, index=False)
    years = ("--year", "FY", "--index", index, "--base-year", 2020, "--method", "ridge")
    (plan := tmp_path / "plan.toml").write_text(
        '[[element]]\nname="a"\nmodel="model.json"\ndrivers={mass=400,speed=55,power=120}'
    )
    for command in [
        ("estimate", past, *years, "--save", model),
        ("compare", past, *years),
        ("predict", model, new),
        ("sensitivity", model, new),
        ("risk", plan),
    ]:
        assert "$M, 2020 prices" in run(*command).stdout
        document = run_json(*command)
        assert document.get("model", document).items() >= {"unit": "$M", "base_year": 2020}.items()


def test_a_network_learns_costs_in_its_own_year_and_unit():
    model = costgrade.fit(REAL[:8], method="rbf", base_year=2020)
    rebased, plain = costgrade.update(model, INFLATED[8:], **TO_2020), costgrade.update(model, REAL[8:])
    assert_allclose(ranges(rebased.model.predict(NEW)), ranges(plain.model.predict(NEW)))
    assert "taken to be in 2020 prices" in message(plain, "dollar-years")


def test_a_year_missing_from_the_index_is_an_error():
    with pytest.raises(costgrade.CostgradeError, match="1999"):
        costgrade.fit(INFLATED.assign(FY=[1999, *YEARS[1:]]), base_year=2020, **TO_2020)


THEN_YEAR = [
    "Cost (TY $M)",
    "Cost (YOE $M)",
    "Cost (RY$M)",
    "Cost, as spent",
    "nominal_cost",
    "Cost (current dollars)",
    "cost_ty_usd",
]


@pytest.mark.parametrize("header", [*THEN_YEAR, "Cost (FY19 $M)"])
@pytest.mark.parametrize("label", [{"base_year": 2024}, {"unit": "FY24 $M"}])
def test_costs_are_never_relabelled(header, label):
    with pytest.raises(costgrade.CostgradeError, match="cannot be relabelled as 2024 prices"):
        costgrade.fit(REAL.rename(columns={"Cost ($M)": header}), **label)


@pytest.mark.parametrize("header", THEN_YEAR)
def test_then_year_costs_are_labelled_and_warned_of_wherever_they_go(header, tmp_path):
    result = costgrade.estimate(REAL.rename(columns={"Cost ($M)": header}), NEW)
    result.model.save(tmp_path / "model.json")
    for each in (result, costgrade.load(tmp_path / "model.json").predict(NEW)):
        assert "year=, index= and base_year=" in message(each, "then-year-costs")
        assert "then-year prices" in repr(each)
    plan = (
        'base_year = 2024\n[[element]]\nname="a"\nmodel="model.json"\ndrivers={mass=400,speed=55,power=120}'
    )
    (tmp_path / "plan.toml").write_text(plan)
    with pytest.raises(costgrade.CostgradeError, match=r"dollar years are mixed.*then-year"):
        costgrade.roll_up(tmp_path / "plan.toml")


@pytest.mark.parametrize("unit", ["TY $M", "$M as spent", "nominal $M", "FY19 $M"])
def test_a_plan_cannot_relabel_an_element(unit, tmp_path):
    (tmp_path / "plan.toml").write_text(f'base_year = 2024\n[[element]]\nname="a"\ncost=3\nunit="{unit}"')
    with pytest.raises(costgrade.CostgradeError, match="dollar years are mixed"):
        costgrade.roll_up(tmp_path / "plan.toml")


def converted(index, table=INFLATED):
    return costgrade.estimate(table, year="FY", index=index, base_year=2020, method="ols").past.cost


@pytest.mark.parametrize("header", ["factor", "Multiplier to FY24", "inflation factor"])
def test_multipliers_to_any_year_give_the_same_costs_as_levels(header):
    index = {"year": INDEX["year"], header: INDEX["index"].iloc[-1] / INDEX["index"]}
    assert_allclose(converted(index), REAL["Cost ($M)"])


def test_falling_values_must_say_what_they_are():
    falling = 2 / 1.04 ** np.arange(25)
    with pytest.raises(costgrade.CostgradeError, match="either multipliers to a base year or falling prices"):
        converted({"year": INDEX["year"], "index": falling})
    deflated = converted({"year": INDEX["year"], "price level": falling})
    assert_allclose(deflated, INFLATED["Cost ($M)"] * 1.04 ** (YEARS - 2020))


@pytest.mark.parametrize("header", ["index", "factor"])
@pytest.mark.parametrize(
    "notation", [lambda r: r, lambda r: 100 * r, lambda r: 1 + r, lambda r: 100 + 100 * r]
)
@pytest.mark.parametrize(
    "rates",
    [np.full(25, 0.03), np.random.default_rng(0).uniform(0.01, 0.05, 25), np.linspace(0.06, 0.02, 25)],
)
def test_yearly_rates_are_refused_in_any_notation(header, notation, rates):
    with pytest.raises(costgrade.CostgradeError, match=r"yearly rates|either multipliers"):
        converted({"year": INDEX["year"], header: notation(rates)})


def test_then_year_costs_leave_by_the_weighted_index_and_constant_ones_by_the_raw():
    index = {
        "Fiscal year": INDEX["year"],
        "Raw index": INDEX["index"],
        "Weighted index": 1.05 * INDEX["index"],
    }
    for header, factor in (("Cost (TY $M)", 1.05), ("Cost (constant $M)", 1)):
        assert_allclose(
            converted(index, INFLATED.rename(columns={"Cost ($M)": header})), REAL["Cost ($M)"] / factor
        )
    with pytest.raises(costgrade.CostgradeError, match="do not say which"):
        converted(index)
    with pytest.raises(costgrade.CostgradeError, match="raw index is needed"):
        converted({"year": INDEX["year"], "weighted index": INDEX["index"]})


def test_the_index_sheet_chooses_between_two_indices(run, run_json, tmp_path):
    with pd.ExcelWriter(book := tmp_path / "book.xlsx") as writer:
        for name, table in (("Past", INFLATED), ("CPI", INDEX), ("Flat", INDEX.assign(index=100))):
            table.to_excel(writer, sheet_name=name, index=False)
    command = ("estimate", book, "--year", "FY", "--index", book, "--base-year", 2020)
    assert "--index-sheet" in run(*command).stderr
    actual = [row["actual"] for row in run_json(*command, "--index-sheet", "CPI")["validation"]["programmes"]]
    assert_allclose(actual, REAL["Cost ($M)"])
