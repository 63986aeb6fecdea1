"""What a workbook says and holds, apart from the calculator's arithmetic."""

import hashlib
import io
import re
import tempfile
import zipfile
from importlib.resources import files

import openpyxl
import pandas as pd
import pytest

import costgrade
from costgrade.render.excel import calculator, evidence
from costgrade.report import render_workbook

EXAMPLES = files("costgrade") / "examples"
UAVS = EXAMPLES / "uav_programmes.csv"
SCHEME, SUBJECTS = EXAMPLES / "odas_illustrative_scheme.csv", EXAMPLES / "odas_illustrative_uavs.csv"
AWKWARD = ["=1+1", "<script>", "$x^2$", "翼龙", "{=A1}", "<r>x</r>", "https://example.org"]


def opened(content, data_only=True):
    return openpyxl.load_workbook(io.BytesIO(content), data_only=data_only)


def words(sheet):
    return "\n".join(value for row in sheet.values for value in row if isinstance(value, str))


def tidy(content, sheet):
    return pd.read_excel(io.BytesIO(content), sheet, engine="openpyxl")


@pytest.fixture(scope="module")
def estimate():
    return costgrade.estimate(UAVS, method="gram-schmidt", unit="$M", exclude=["C"], budget=2.5)


@pytest.fixture(scope="module")
def grades():
    return costgrade.grade(SCHEME, SUBJECTS)


def test_the_first_sheet_says_what_a_reviewer_needs(estimate):
    said = words(opened(render_workbook(estimate)).worksheets[0])
    assert "Costs are in $M" in said
    assert estimate.model.equation in said
    assert f"Held-out error: {estimate.model_data.held_out_error:.3g}%" in said
    assert "Excluded\nC." in said
    assert "holds past programmes' drivers and costs" in said
    assert estimate.notices
    assert all(notice.message in said for notice in estimate.notices)


def test_the_evidence_is_real_numbers_with_their_origin(estimate):
    book = opened(render_workbook(estimate))
    rows = list(book["Evidence"].iter_rows())
    top = [row[0].value for row in rows].index("Validation by programme") + 2
    rows = rows[top : top + 5]
    assert [row[2].value for row in rows] == pytest.approx(estimate.validation.point)
    assert {row[5].number_format for row in rows} == {"0.0%"}
    about = words(book["About"])
    for fact in (
        costgrade.__version__,
        estimate.command,
        hashlib.sha256(UAVS.read_bytes()).hexdigest(),
        "Seed\n0",
    ):
        assert fact in about


def test_the_same_input_gives_the_same_bytes_with_no_temporary_file(monkeypatch):
    first, second = (costgrade.estimate(UAVS, method="ols", drivers=["length_m"], compare=True) for _ in "12")
    monkeypatch.setattr(tempfile, "mkstemp", pytest.fail)
    content = render_workbook(first)
    assert content == render_workbook(second)
    assert opened(content).properties.created.year == 2000


def test_every_formula_stores_a_value(estimate):
    with zipfile.ZipFile(io.BytesIO(render_workbook(estimate))) as parts:
        xml = "".join(parts.read(f"xl/worksheets/sheet{number}.xml").decode() for number in (1, 2, 3))
    cells = re.findall(r"<c ([^>]*)><f>[^<]*</f><v>([^<]*)</v>", xml)
    assert len(cells) == xml.count("<f>") > 100
    assert all(value or 't="str"' in attributes for attributes, value in cells)
    assert 't="e"' not in xml


@pytest.mark.filterwarnings("ignore:The saved model holds training rows")
@pytest.mark.parametrize(("method", "holds"), [("ols", False), ("analogy", True), ("rbf", True)])
def test_a_saved_models_workbook_says_whether_it_holds_past_rows(method, holds, run, tmp_path):
    apart = {"radius": 0.001} if method == "rbf" else {}
    model = costgrade.fit(UAVS, method=method, form="linear", drivers=["length_m"], parameters=apart)
    model.save(tmp_path / "m.json")
    (tmp_path / "new.csv").write_text("name,length_m\nK,8.25\n")
    assert (
        run("predict", tmp_path / "m.json", tmp_path / "new.csv", "--excel", tmp_path / "k.xlsx").exit_code
        == 0
    )
    book = opened((tmp_path / "k.xlsx").read_bytes())
    assert ("keep it as confidential" in words(book.worksheets[0])) == holds
    assert (2.65 in {value for sheet in book for row in sheet.values for value in row}) == holds


def test_with_no_row_to_estimate_the_calculator_starts_from_an_example():
    result = costgrade.estimate(pd.read_csv(UAVS).dropna(), method="ols", drivers=["length_m"])
    name, point, *_, check, length = list(opened(render_workbook(result)).worksheets[0].values)[
        calculator.TOP
    ]
    assert (name, length, check) == ("Example: middle of the ranges", 5.3, calculator.NO_DOUBT)
    assert point == pytest.approx(result.model.predict(pd.DataFrame({"length_m": [5.3]})).point[0])


def test_a_driver_outside_the_model_may_be_left_empty():
    drivers = ["length_m", "takeoff_mass_kg", "altitude_km", "payload_kg"]
    model = costgrade.fit(UAVS, method="gram-schmidt", form="linear", drivers=drivers)
    assert model.model_data.drivers == ["length_m", "altitude_km"]
    new = {
        "length_m": [8.0, 13.5],
        "altitude_km": [11.0, 20.0],
        "takeoff_mass_kg": [None, 200],
        "payload_kg": [None, 20],
    }
    result = model.predict(pd.DataFrame(new))
    rows = list(opened(render_workbook(result)).worksheets[0].values)[calculator.TOP :][:2]
    assert [row[1] for row in rows] == pytest.approx(result.point)
    assert result.estimates.warnings == [[], ["hidden-extrapolation"]]
    assert [row[6][:6] for row in rows] == ["Within", "Hidden"]


def test_a_model_too_large_for_formulas_says_that_it_holds_values(estimate, monkeypatch):
    monkeypatch.setattr(calculator, "MOST_STEPS", 10)
    book = opened(render_workbook(estimate), data_only=False)
    assert "holds values, not formulas" in words(book.worksheets[0])
    assert book.worksheets[0]["B6"].value == pytest.approx(estimate.point[0])
    assert "Workings" not in book


def test_rows_past_the_limit_are_kept_as_values(monkeypatch):
    monkeypatch.setattr(calculator, "MOST_FORMULAS", 400)
    result = costgrade.fit(UAVS, method="ols", drivers=["length_m"]).predict(
        pd.DataFrame({"length_m": range(1, 31)})
    )
    book = opened(render_workbook(result))
    assert re.search(r"The first \d of 30 rows are live", words(book.worksheets[0]))
    assert [row[1] for row in book["Estimates"].values][3:] == pytest.approx(result.point)


def test_names_stay_text():
    table = pd.read_csv(UAVS).assign(name=AWKWARD).rename(columns={"length_m": "=SUM(A1)\x07"})
    content = render_workbook(costgrade.estimate(table, method="analogy"))
    for sheet in opened(content, data_only=False):
        for cell in (cell for row in sheet.iter_rows() for cell in row):
            assert cell.hyperlink is None
            assert cell.data_type == "s" or not any(name in str(cell.value) for name in AWKWARD)
    assert [row[0] for row in opened(content)["Data"].values][3:] == AWKWARD[:-1]


def test_grades_are_a_tidy_table(grades):
    table, document = tidy(render_workbook(grades), 0), grades.to_dict()["grades"]
    assert table["Subject"].tolist() == [each["name"] for each in document]
    assert table["Grade"].tolist() == [each["grade"] for each in document]
    assert table["Score"].tolist() == pytest.approx([each["score"] for each in document])
    assert table["Share III"].tolist() == pytest.approx([each["shares"]["III"] for each in document])
    assert set(table["Basis"]) == {"illustrative"}


def test_groups_and_indicators_are_long_tables(grades):
    content = render_workbook(grades)
    indicators, groups = tidy(content, "Indicators"), tidy(content, "Groups")
    given = pd.read_csv(SUBJECTS, index_col=0, comment="#")
    wide = indicators.pivot(index="Subject", columns="Indicator", values="Value")
    assert wide.to_numpy() == pytest.approx(given.loc[wide.index, wide.columns].to_numpy())
    assert indicators.groupby("Subject")["Overall weight"].sum().tolist() == pytest.approx([1] * 3)
    assert groups.query("Depth == 1").groupby("Subject")["Overall weight"].sum().tolist() == pytest.approx(
        [1] * 3
    )
    assert {"Weights", "Cuts", "About"} <= set(opened(content).sheetnames)


def test_a_gap_is_left_empty_and_own_data_is_not_called_illustrative(tmp_path):
    (tmp_path / "scheme.csv").write_text("indicator,I|II,II|III\nrange,10,20\nspeed,1,2\n")
    (tmp_path / "subjects.csv").write_text("name,range,speed\n=1+1,25,3\n翼龙,5,\n", encoding="utf-8")
    content = render_workbook(costgrade.grade(tmp_path / "scheme.csv", tmp_path / "subjects.csv"))
    table, indicators = tidy(content, "Grades"), tidy(content, "Indicators")
    assert table["Subject"].tolist() == ["=1+1", "翼龙"]
    assert table["Score"].isna().tolist() == [False, True]
    assert indicators["Own grade"].tolist() == ["III", "III", "I", "missing"]
    assert "Basis" not in table
    assert "Groups" not in opened(content)


def test_a_table_past_the_limit_is_named_as_left_out(grades, monkeypatch):
    monkeypatch.setattr(evidence, "MOST_CELLS", 100)
    book = opened(render_workbook(grades))
    assert not {"Indicators", "Weights"} & set(book.sheetnames)
    assert "Indicators\nLeft out: its 93 rows" in words(book["About"])
    assert "Weights\nLeft out" in words(book["About"])
