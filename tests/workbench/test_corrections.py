"""Cells corrected on the page, files that replace others, and boxes that read as cells do."""

from html import unescape

from playwright.sync_api import expect

TABLE = "name,mass,cost\nA,10,5\nB,20,9\nC,35,12\nD,50,19\nE,80,24\nNext,40,\n"
PASTE = """([selector, text]) => {
    const clipboardData = new DataTransfer();
    clipboardData.setData("text/plain", text);
    const event = new ClipboardEvent("paste", {clipboardData, bubbles: true, cancelable: true});
    document.querySelector(selector).dispatchEvent(event);
}"""
DROP = """selector => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File(["year,index\\n2020,100\\n2021,103"], "index.csv"));
    document.querySelector(selector).dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true}));
}"""


def marked(tab):
    return [cell.get_attribute("data-address") for cell in tab.page.locator("td[data-mark]").all()]


def test_every_bad_cell_is_shown_and_can_be_corrected_and_undone(tab):
    tab.give("table", "clean.csv", TABLE)
    clean = tab.leads
    slips = TABLE.replace("B,20,9", "B,20,-9").replace("D,50", "D,50 kg").replace("Next,40", "Next,4O")
    tab.give("table", "past.csv", slips)
    assert marked(tab) == ["C3", "B5", "B7"]
    for address, text in (("C3", "9"), ("B5", "50"), ("B7", "40")):
        tab.correct(address, text)
    assert tab.leads == clean
    assert tab.page.locator("td[data-corrected]").count() == 3
    assert "cell C3 was corrected from '-9' to '9'" in unescape(tab.download("Report").read_text())
    assert f"{tab.reproduce()['estimates'][0]['point']:.4g}" == clean[0]
    tab.press("Undo the correction of B7")
    assert "4O" in tab.problem
    tab.give("table", "past.csv", TABLE.replace("B,20,9", "B,20,10"))
    assert tab.page.locator("td[data-corrected]").count() == 0
    expect(tab.page.locator(".carrying")).to_contain_text("C3 as '9'")


def test_a_cell_is_corrected_by_keyboard(tab):
    tab.give("table", "past.csv", TABLE)
    tab.page.locator(".sheet").focus()
    for key in ("ArrowDown", "ArrowDown", "ArrowRight", "Enter"):
        tab.page.keyboard.press(key)
    tab.page.keyboard.type("21")
    with tab.redrawing():
        tab.page.keyboard.press("Enter")
    assert "cell B3 was corrected from '20' to '21'" in tab.page.inner_text(".report")


def test_a_second_paste_replaces_the_first_and_a_stray_drop_replaces_nothing(tab):
    cells = TABLE.replace(",", "\t")
    with tab.redrawing():
        tab.page.evaluate(PASTE, ["body", cells])
    first = tab.leads
    tab.page.locator("[data-paste=table]").click()
    tab.page.evaluate(PASTE, ["#paste textarea", cells.replace("Next\t40", "Next\t60")])
    tab.press("Use these cells")
    second = tab.leads
    assert "5 past programmes" in tab.page.inner_text(".data summary")
    with tab.redrawing():
        tab.page.evaluate(PASTE, ["body", cells])
    assert tab.leads == first != second
    tab.press("Undo")
    assert tab.leads == second
    tab.page.evaluate(DROP, "aside .fold")
    expect(tab.page.locator("#alert")).to_contain_text("box that it belongs in")
    assert tab.leads == second


def test_choices_are_carried_or_offered_and_never_dropped_silently(tab):
    tab.give("table", "past.csv", TABLE)
    tab.tick("Use B", False)
    without = tab.leads
    tab.give("table", "past.csv", TABLE + "B,22,30\n")
    assert tab.leads == without
    expect(tab.page.locator(".carrying")).to_contain_text(
        "Carried over from the earlier past.csv: leaving out B"
    )
    tab.give("table", "past v2.csv", TABLE + "\n")
    assert tab.leads != without
    expect(tab.page.locator(".carrying")).to_contain_text("not in use: leaving out B")
    tab.press("Carry them over")
    assert tab.leads == without
    tab.give("table", "past v2.csv", TABLE.replace("B,", "Bravo,"))
    expect(tab.page.locator(".caution")).to_contain_text("You had left out B")


def test_nothing_acts_while_hidden(tab):
    tab.give("table", "past.csv", TABLE)
    clean = tab.leads
    tab.unfold("Dollar years")
    tab.give("index", "index.csv", "year,index\n2020,100\n2021,103\n")
    assert tab.leads == clean
    tab.unfold("More checks")
    tab.type("Seed", "3")
    in_use = [text for text in tab.page.locator(".fold summary").all_inner_texts() if "in use" in text]
    assert in_use == ["Dollar years (in use)", "More checks (in use)"]
    tab.give("table", "long.csv", TABLE + "".join(f"P{n},{n},{n // 3}\n" for n in range(90, 200, 12)))
    tab.select("Rows to show", "Rows left out")
    assert tab.page.locator(".sheet tbody tr").count() == 16


def test_boxes_take_and_show_the_files_notation(tab):
    rows = ["A;1975-03-02;10%;12,5 s;$50M", "B;1979-06-11;30%;14 s;$90M", "C;1980-01-09;20%;19 s;$120M"]
    rows += ["D;1985-11-30;50%;22 s;$190M", "E;1988-07-04;40%;31 s;$240M", "Next;1983-06-01;58%;15,125 s;"]
    tab.give("table", "past.csv", "\n".join(["name;start;share;burn;cost", *rows]))
    tab.type("Budget", "$0,52B")
    assert "Budget of 520" in tab.page.inner_text(".facts")
    before = tab.leads
    tab.open("What if")
    shown = {name: tab.control(name).input_value() for name in ("start", "share", "burn")}
    assert shown == {"start": "1983-06-01", "share": "58%", "burn": "15,125"}
    for name, text in (("start", "1 June 1983"), ("share", "58"), ("burn", "15,125 s")):
        tab.type(name, text)
        assert tab.leads == before
    tab.type("burn", "15 min")
    assert "counted in s" in tab.problem


def test_compare_takes_the_settings_of_estimate_and_hands_a_method_back(tab):
    tab.give("table", "past.csv", TABLE)
    tab.select("Method", "analogy")
    tab.unfold("Settings of the method")
    name = tab.page.locator("[name^='set/analogy/']").first.get_attribute("name").rpartition("/")[2]
    tab.type(name, "2")
    tab.open("Compare")
    assert f"--set {name}=2" in tab.page.text_content("#command code")
    tab.press("Use ridge, power form, in Estimate")
    assert "Method ridge" in tab.page.inner_text(".report")


def test_own_words_and_quantities_reach_the_report_and_the_command(tab):
    rows = ["A,10,2,5", "B,20,8,7", "C,35,1,12", "D,50,20,11", "E,80,4,20", "F,60,3,90", "Next,40,,"]
    tab.give("table", "past.csv", "\n".join(["name,mass,built,unit cost", *rows]))
    tab.tick("Use F", False)
    tab.unfold("Quantities built")
    tab.select("Column of quantities", "built")
    tab.type("Learning, %", "85")
    tab.unfold("Your own words")
    tab.type("Title of the report", "Next vehicle")
    tab.type("Notes", "First line\nSecond line")
    tab.type("Why F is left out", "A one-off")
    assert all(
        text in tab.page.inner_text(".report") for text in ("Next vehicle", "Second line", "A one-off")
    )
    found = tab.reproduce()
    assert f"{found['estimates'][0]['point']:.4g}" == tab.leads[0]
    assert "--learning 0.85" in found["provenance"]["command"]


def test_an_edited_subject_is_marked_and_its_edits_never_reach_another_file(tab):
    tab.open("Grade")
    tab.give("scheme", "scheme.csv", "indicator,unit,low|medium,medium|high\nreach,s,10,20\nyield,%,50,90\n")
    tab.give("subjects", "subjects.csv", "name,reach,yield,notes\nT1,5,40%,ours\nT3,12,60%,bought in\n")
    tab.select("Subject", "T3")
    expect(tab.control("Value of yield")).to_have_value("60%")
    tab.type("Value of reach", "25 kg")
    assert "kg" in tab.problem_of(tab.control("Value of reach"))
    tab.type("Value of reach", "25")
    tab.type("Value of yield", "98")
    assert tab.leads == ["low", "high"]
    assert "T3 (edited)" in tab.page.inner_text("aside select")
    assert "T3 (edited)" in tab.page.inner_text(".report")
    assert "T3,25,98%,bought in" in tab.download("Download the edited subjects").read_text()
    tab.give("subjects", "subjects.csv", "name,reach,yield\nT1,5,40%\nT3,6,45%\n")
    assert tab.leads == ["low", "low"]

    tab.type("Weight of reach", "-1")
    tab.page.locator("[data-remove=subjects]").click()
    tab.open("Trade")
    expect(tab.page.get_by_role("button", name="Use the file's weights")).to_be_visible()


def test_a_name_that_matches_no_subject_shows_none(tab):
    tab.open("Grade")
    tab.give("scheme", "scheme.csv", "indicator,a|b,b|c\nreach,10,20\n")
    tab.give("subjects", "many.csv", "name,reach\n" + "".join(f"S{n},{n % 30}\n" for n in range(600)))
    tab.type("Subject", "Z9")
    assert "No subject" in tab.problem_of(tab.control("Subject"))
    expect(tab.page.locator(".tree")).to_be_hidden()
