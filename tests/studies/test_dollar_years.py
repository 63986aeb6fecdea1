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
