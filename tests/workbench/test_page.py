import io
import threading

import pandas as pd
import pytest
from playwright.sync_api import expect

from costgrade.studies.estimate import EstimateRequest

MARKUP = "<img src=x onerror=alert(1)>"
TABLE = "name,mass,cost\nA,10,5\nB,20,9\nC,35,12\nD,50,19\nE,80,24\nNext,40,\n"


def test_a_bad_file_is_refused_beside_its_box_and_a_corrected_one_keeps_the_entries(tab):
    tab.give("table", "past.csv", TABLE)
    tab.type("Budget", "14")
    tab.give("table", "past.csv", b"%PDF-1.7\n")
    assert "PDF" in tab.problem_of(tab.page.get_by_role("button", name="Replace"))
    assert tab.leads == []
    tab.give("table", "past.csv", TABLE)
    expect(tab.control("Budget")).to_have_value("14")
    tab.give("table", "another.csv", TABLE.replace("Next", "Other"))
    expect(tab.control("Budget")).to_have_value("")


def test_an_oversized_file_is_refused_and_the_last_one_stays(open_tab, serving):
    with serving(file_bytes=2**20) as address:
        tab = open_tab(address)
        tab.give("table", "past.csv", TABLE)
        before = tab.leads
        tab.give("table", "huge.csv", b"1" * (2**20 + 1))
        expect(tab.page.locator("[data-slot=table] .error")).to_contain_text("limit of 1 MB")
        assert tab.leads == before != []
        tab.page.close()


def test_markup_stays_text_in_every_view(tab):
    header = f'"{MARKUP}""&/%41"'
    table = TABLE.replace("mass", header).replace("Next", MARKUP).replace("B,", "翼龙,")
    tab.give("table", f"{MARKUP}.csv", table)
    tab.tick("Use 翼龙", False)
    assert "Excluded as asked: 翼龙" in tab.page.inner_text(".report")
    tab.type("Unit of cost", f'">{MARKUP}')

    def is_text():
        assert MARKUP in tab.page.inner_text("aside")
        assert MARKUP in tab.page.inner_text(".report")
        assert tab.page.locator("#screen img").count() == 0

    is_text()
    tab.open("What if")
    before = tab.leads
    tab.type(f'{MARKUP}"&/%41', "70")
    assert tab.leads != before
    is_text()
    tab.open("Grade")
    tab.give("scheme", "scheme.csv", f"indicator,group,a|b,b|c\n{MARKUP},<b>g,1,2\nother,<b>g,1,2\n")
    tab.give("subjects", "subjects.csv", f"name,{MARKUP},other\n{MARKUP},2.5,2.5\n")
    tab.type(f"Value of {MARKUP}", "2.7")
    is_text()


def test_two_tabs_do_not_disturb_each_other(open_tab):
    first, second = open_tab(), open_tab()
    first.give("table", "past.csv", TABLE)
    second.give("table", "past.csv", TABLE.replace("Next,40", "Other,70"))
    before = first.leads
    assert before != second.leads
    second.select("Method", "ols")
    second.press("Remove")
    first.type("Budget", "14")
    assert first.leads == before
    assert "Estimate for Next" in first.download("Report").read_text()


def test_an_expired_session_says_so_and_loses_nothing(open_tab, serving):
    with serving(tabs=1) as address:
        tab = open_tab(address)
        tab.give("table", "past.csv", TABLE)
        tab.tick("Use B", False)
        before = tab.leads
        other = open_tab(address)
        tab.type("Budget", "14")
        expect(tab.page.locator("#alert")).to_contain_text("session had expired")
        assert tab.leads == before
        assert "Budget of 14" in tab.page.inner_text(".facts")
        for each in (tab, other):
            each.page.close()
    assert "410" in open_tab.console.pop()


@pytest.fixture
def endless_ridge(monkeypatch):
    """A ridge fit reports progress until it is stopped, which sets the event."""
    real, stopped = EstimateRequest.run, threading.Event()

    def run(request, progress):
        try:
            while request.method == "ridge" and not stopped.wait(0.01):
                progress("Taking a long time", 1, 3)
        except Exception:
            stopped.set()
            raise
        return real(request, progress)

    monkeypatch.setattr(EstimateRequest, "run", run)
    yield stopped
    stopped.set()


@pytest.mark.parametrize("ending", ["stop", "supersede"])
def test_long_work_shows_progress_and_ends_when_it_is_not_wanted(open_tab, endless_ridge, ending):
    tab, other = open_tab(), open_tab()
    tab.give("table", "past.csv", TABLE)
    tab.page.get_by_role("combobox", name="Method").select_option("ridge")
    expect(tab.page.locator("#working")).to_contain_text("Taking a long time")
    other.give("table", "past.csv", TABLE)
    assert other.leads
    assert not endless_ridge.is_set()
    if ending == "stop":
        tab.page.get_by_role("button", name="Stop").click()
        expect(tab.page.locator("#screen")).to_have_attribute("data-state", "stale")
        assert endless_ridge.wait(60)
    tab.select("Method", "ols")
    assert endless_ridge.is_set()
    assert "Method ols" in tab.page.inner_text(".report")


def test_a_late_answer_never_replaces_a_newer_one(tab):
    tab.give("table", "past.csv", TABLE)
    held = []
    tab.page.route("**/views/estimate", lambda route: held.append((route, route.fetch())), times=1)
    tab.control("Budget").fill("11")
    while not held:
        tab.page.evaluate("new Promise(requestAnimationFrame)")
    tab.type("Budget", "22")
    [(route, late)] = held
    assert "Budget of 11" in late.text()
    route.fulfill(response=late)
    tab.download("Report")
    assert "Budget of 22" in tab.page.inner_text(".facts")
    expect(tab.control("Budget")).to_have_value("22")


def test_the_job_can_be_done_by_keyboard(tab):
    keys = tab.page.keyboard

    def reach(target):
        for _ in range(80):
            keys.press("Tab")
            if target.evaluate("each => each === document.activeElement"):
                return expect(target).to_have_css("outline-style", "solid")
        pytest.fail(f"Tab never reaches {target}")

    reach(tab.page.get_by_role("button", name="Try the example"))
    with tab.redrawing():
        keys.press("Enter")
    reach(row := tab.page.get_by_role("checkbox", name="Use B", exact=True))
    with tab.redrawing():
        keys.press("Space")
    expect(row).to_be_focused()
    assert "Excluded as asked: B" in tab.page.inner_text(".report")
    reach(tab.page.get_by_role("button", name="Report"))
    with tab.page.expect_download():
        keys.press("Enter")

    tab.page.get_by_role("link", name="Compare").focus()
    reach(tab.page.get_by_role("link", name="What if"))
    with tab.redrawing():
        keys.press("Enter")
    before = tab.leads
    reach(slider := tab.page.get_by_role("slider", name="takeoff_mass_kg"))
    for _ in range(12):
        keys.press("ArrowRight")
    tab.settle()
    expect(slider).to_be_focused()
    assert float(tab.leads[0]) > float(before[0])
    assert tab.leads[0] in tab.page.locator("#summary[role=status]").text_content()
    after, typed = tab.leads, tab.control("takeoff_mass_kg").input_value()
    tab.type("takeoff_mass_kg", f"{typed}.0")
    assert tab.leads == after


def test_every_control_has_a_name_and_a_narrow_page_does_not_scroll_sideways(tab, examples):
    nameless = """() => [...document.querySelectorAll("#screen :is(input, select, button)")]
        .filter(each => !(each.ariaLabel || each.labels[0] || each.matches("button") && each.textContent))
        .map(each => each.outerHTML)"""
    tab.page.set_viewport_size({"width": 390, "height": 800})
    for view in ("Trade", "Grade", "What if", "Estimate"):
        tab.open(view)
        if view == "Trade":
            tab.press("Try the illustrative example")
        if view == "Grade":
            tab.give("subjects", "uavs.csv", (examples / "odas_illustrative_uavs.csv").read_bytes())
        assert tab.leads
        assert tab.page.evaluate(nameless) == []
        assert tab.page.evaluate("document.documentElement.scrollWidth") == 390


def test_each_worksheet_keeps_its_own_entries(tab):
    content = io.BytesIO()
    with pd.ExcelWriter(content) as book:
        for name in ("Dev", "Prod"):
            pd.read_csv(io.StringIO(TABLE)).to_excel(book, sheet_name=name, index=False)
    tab.give("table", "past.xlsx", content.getvalue())
    tab.select("Worksheet", "Dev")
    whole = tab.leads
    tab.tick("Use B", False)
    tab.select("Worksheet", "Prod")
    assert tab.leads == whole
    tab.select("Worksheet", "Dev")
    assert tab.leads != whole


def test_an_unticked_row_with_no_name_stays_out_when_a_row_is_inserted(tab):
    rows = "10,5\n20,900\n35,12\n50,19\n80,24\n40,\n"
    tab.give("table", "past.csv", f"mass,cost\n{rows}")
    tab.tick("Use row 3", False)
    tab.give("table", "past.csv", f"mass,cost\n15,7\n{rows}")
    expect(tab.page.get_by_label("Use row 3")).to_be_checked()
    expect(tab.page.get_by_label("Use row 4")).not_to_be_checked()


def test_a_value_put_back_follows_the_corrected_file_and_a_wrong_file_loses_nothing(tab):
    scheme = "indicator,a|b,b|c\nreach,1,2\nspeed,1,2\n"
    tab.open("Grade")
    tab.give("scheme", "scheme.csv", scheme)
    tab.give("subjects", "subjects.csv", "name,reach,speed\nX,0.5,2.5\n")
    tab.type("Value of reach", "3")
    tab.type("Value of reach", "0.5")
    tab.type("Weight of speed", "5")
    tab.give("subjects", "subjects.csv", "name,reach,speed\nX,1.5,2.5\n")
    tab.give("scheme", "wrong.csv", TABLE)
    tab.give("scheme", "scheme.csv", scheme)
    expect(tab.control("Value of reach")).to_have_value("1.5")
    expect(tab.control("Weight of speed")).to_have_value("5")


def test_what_if_takes_values_as_the_table_writes_them(tab):
    rows = [
        "A,FY90,10%,5",
        "B,FY94,30%,9",
        "C,FY97,20%,12",
        "D,FY01,50%,19",
        "E,FY05,40%,24",
        "Next,FY99,25%,",
    ]
    tab.give("table", "past.csv", "\n".join(["name,start,share,cost", *rows]))
    tab.open("What if")
    tab.type("start", "2003")
    tab.type("share", "30")
    plain = tab.leads
    tab.type("start", "FY03")
    tab.type("share", "30%")
    assert tab.leads == plain != []


def test_two_files_of_one_name_give_a_command_that_runs(tab):
    tab.give("table", "data.csv", TABLE)
    tab.unfold("More rows to estimate")
    tab.give("new", "data.csv", "name,mass\nOther,60\n")
    assert [each["name"] for each in tab.reproduce()["estimates"]] == ["Next", "Other"]
