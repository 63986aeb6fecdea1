from playwright.sync_api import expect

from costgrade.core.text import number

SCHEME = "indicator,group,weight,low|fair,fair|good\nspeed,Air,1,10,20\nreach,Air,1,5,9\ndelay,Link,1,30,10\n"


def grades(document):
    return [each["grade"] or f"{each['lowest']} to {each['highest']}" for each in document["grades"]]


def test_grades_follow_weights_and_values(tab, run_json, examples):
    tab.open("Grade")
    tab.press("Try the illustrative example")
    files = [examples / f"odas_illustrative_{name}.csv" for name in ("scheme", "uavs")]
    at_first = grades(run_json("grade", *files))
    assert tab.leads == at_first

    tab.select("Subject", "UAV B")
    tab.type("Weight of Observation", "50")
    tab.page.get_by_role("button", name="Recognition", exact=True).click()
    tab.type("Value of targets_tracked", "")
    tab.type("Value of detection_range_km", "120")
    assert tab.leads != at_first
    assert "(illustrative)" in tab.page.inner_text(".report h1")
    document = tab.reproduce()
    assert tab.leads == grades(document)
    assert document["grades"][1]["missing"] == ["targets_tracked"]
    assert f"{document['grades'][0]['score']:.3f}" in tab.page.inner_text(".report table")
    assert tab.download("Download the edited scheme").name == "odas_illustrative_scheme_edited.csv"
    assert tab.download("Workbook").read_bytes().startswith(b"PK")

    tab.type("Weight of Observation", "-1")
    assert "0 or more" in tab.problem_of(tab.control("Weight of Observation"))
    expect(tab.control("Value of detection_range_km")).to_have_value("120")
    tab.press("Undo all changes")
    assert tab.leads == at_first


def test_faults_in_the_subjects_are_shown_and_can_be_dealt_with(tab):
    tab.open("Grade")
    tab.give("scheme", "scheme.csv", SCHEME)
    rows = "".join(f"=S{i},{4 * i},{i + 2},{40 - 5 * i},{i * i}\n" for i in range(7))
    tab.give("subjects", "fleet.csv", f"name,speed,reach,delay,crew\n{rows}")
    expect(tab.page.locator("[data-mark=error]")).to_contain_text("crew")
    tab.tick("crew")
    tab.select("Subject", "=S6")
    tab.unfold("Rule and checks")
    tab.select("Rule", "max-certainty")
    assert tab.leads == grades(tab.reproduce())[6:] == ["good"]
    for indicator, value in (("speed", "1"), ("reach", "1"), ("delay", "45")):
        tab.type(f"Value of {indicator}", value)
    document = tab.reproduce()
    assert tab.leads == grades(document)[6:] == ["low"]
    assert document["grades"][6]["name"] == "=S6"


def test_trade_takes_the_fitted_model_or_a_saved_one(tab, run, examples, tmp_path):
    def agrees():
        document = tab.reproduce()
        name = [name for name in document["cheapest"].values() if name][-1]
        assert tab.leads == [number(each["point"]) for each in document["candidates"] if each["name"] == name]
        return document

    tab.open("Trade")
    tab.press("Try the illustrative example")
    assert agrees()["model"]["method"] == "bayes"
    run("estimate", examples / "uav_programmes.csv", "--method", "ridge", "--save", tmp_path / "ridge.json")
    tab.give("model", "ridge.json", (tmp_path / "ridge.json").read_bytes())
    tab.type("Budget", "2.8")
    document = agrees()
    assert (document["model"]["method"], document["candidates"][0]["budget"]) == ("ridge", 2.8)
