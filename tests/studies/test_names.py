import unicodedata

import costgrade
from tests.samples import codes, programmes

COMPOSED = "portée"
DECOMPOSED = unicodedata.normalize("NFD", COMPOSED)


def test_a_sign_a_prior_and_a_plan_match_a_driver_in_another_unicode_form(tmp_path):
    table = programmes()[["mass", "cost"]].rename(columns={"mass": COMPOSED})
    model = costgrade.fit(table, signs={DECOMPOSED: "+"}, priors={DECOMPOSED: (0.5, 1e-6)})
    assert round(model.coefficients[COMPOSED], 4) == 0.5
    model.save(tmp_path / "model.json")
    plan = f'[[element]]\nname = "A"\nmodel = "model.json"\ndrivers = {{ "{DECOMPOSED}" = 400 }}'
    (tmp_path / "plan.toml").write_text(plan, encoding="utf-8")
    total = costgrade.roll_up(tmp_path / "plan.toml", draws=1000).total
    assert total.likely == model.predict({COMPOSED: 400}).point[0]


def test_a_yes_or_no_column_headed_as_an_event_is_not_taken_for_day_counts():
    assert "day-counts" not in codes(costgrade.estimate(programmes(8).assign(Launched=["yes", "no"] * 4)))
