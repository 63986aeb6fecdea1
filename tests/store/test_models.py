import json

import pytest
from numpy.testing import assert_allclose

import costgrade
from costgrade.store.models import FORMAT_VERSION
from tests.samples import DATA, codes, programmes, ranges

FIXTURES = DATA / "models"
SAVED = (FIXTURES / "v1" / "ols.json").read_text()


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_every_format_version_opens_whole_and_estimates_as_it_did(version):
    folder = FIXTURES / f"v{version}"
    for name, expected in json.loads((folder / "expected.json").read_text()).items():
        found = costgrade.load(folder / f"{name}.json").predict(folder / "new.csv")
        assert_allclose(ranges(found), expected["ranges"], rtol=1e-10)
        assert codes(found) == set(expected["notices"])
        assert (str(found.fitted.money), found.fitted.excluded) == ("$M, 2024 prices", ["P19"])
        assert found.fitted.held_out_error > 0


@pytest.mark.parametrize(
    ("text", "code"),
    [
        (SAVED[: len(SAVED) // 2], "damaged-model"),
        (SAVED.replace('"programmes": 19', '"programmes": 91'), "damaged-model"),
        (SAVED.replace('"slopes"', '"slope"'), "damaged-model"),
        (
            SAVED.replace('"format_version": 1', '"format_version": 99').replace("slopes", "novelty"),
            "newer-model",
        ),
        ('{"format": "another", "format_version": 1}', "damaged-model"),
        ("[]", "damaged-model"),
        ("", "damaged-model"),
    ],
    ids=["cut short", "edited", "renamed key", "newer", "foreign", "a list", "empty"],
)
def test_a_bad_file_is_refused_by_name(tmp_path, text, code):
    (path := tmp_path / "model.json").write_text(text)
    with pytest.raises(costgrade.CostgradeError, match=r"model\.json") as caught:
        costgrade.load(path)
    assert caught.value.code == code


def test_a_reformatted_file_is_the_same_model(tmp_path):
    (path := tmp_path / "model.json").write_text(
        json.dumps(json.loads(SAVED), sort_keys=True), encoding="utf-8-sig"
    )
    assert costgrade.load(path).fitted == costgrade.load(FIXTURES / "v1" / "ols.json").fitted


def test_a_model_is_never_saved_over_its_table(tmp_path):
    programmes().to_csv(path := tmp_path / "past.csv", index=False)
    with pytest.raises(costgrade.CostgradeError, match="also an input"):
        costgrade.fit(path).save(path)


def test_warnings_about_the_fit_travel_with_the_model(tmp_path):
    costgrade.estimate(DATA / "antennas.csv", method="mupe", form="triad").model.save(tmp_path / "model.json")
    assert "unstable-fit" in codes(costgrade.load(tmp_path / "model.json").predict({"x": 12}))
