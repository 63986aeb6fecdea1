import shutil

import pytest
from playwright.sync_api import sync_playwright

import costgrade
from costgrade.report import render_report

A4_TEXT_WIDTH = 673
CUT_OFF = """() => [
    ...[...document.querySelectorAll("table, dd, code")].filter(
        each => each.getBoundingClientRect().right > innerWidth + 1),
    ...[...document.querySelectorAll("svg text")].filter(each => {
        const text = each.getBoundingClientRect(), chart = each.closest("svg").getBoundingClientRect();
        return text.left < chart.left - 2 || text.right > chart.right + 2
            || text.top < chart.top - 2 || text.bottom > chart.bottom + 2;
    }),
].map(each => each.textContent.slice(0, 60))"""
BROKEN_WORDS = r"""() => [...document.querySelectorAll("dd.value")].flatMap(each =>
    [...each.textContent.matchAll(/\S+/g)].filter(word => {
        const range = new Range();
        range.setStart(each.firstChild, word.index);
        range.setEnd(each.firstChild, word.index + word[0].length);
        return range.getClientRects().length > 1;
    }).map(word => word[0]))"""


@pytest.fixture(scope="module")
def tab():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium).new_page()


def test_nothing_is_cut_off_in_print(tab, reports):
    tab.emulate_media(media="print")
    tab.set_viewport_size({"width": A4_TEXT_WIDTH, "height": 1000})
    for name, html in reports.items():
        tab.set_content(html)
        assert tab.evaluate(CUT_OFF) == [], name


def test_a_narrow_screen_scrolls_tables_and_not_the_page(tab, reports):
    tab.emulate_media(media="screen")
    tab.set_viewport_size({"width": 380, "height": 800})
    for name in ("estimate", "hostile-estimate", "hostile-grade"):
        tab.set_content(reports[name])
        assert tab.evaluate("document.documentElement.scrollWidth") == 380, name


@pytest.mark.parametrize("width", [380, 673, 1000])
def test_no_grade_or_cost_breaks_mid_word(tab, width):
    scheme = {"indicator": ["x"], "start": 0, "moderate|hypereutrophic": 1}
    pages = [
        costgrade.grade(scheme, {"name": list("ABCDE"), "x": [0.5] * 5}),
        costgrade.grade(scheme, {"name": ["A"], "x": [0.5]}),
        costgrade.grade(scheme, {"name": list("ABC"), "x": [0.5, 2, 2]}),
        costgrade.estimate({"mass": [1, 2, 4, 8, 3], "cost": [11e4, 19e4, 42e4, 78e4, None]}, method="ols"),
    ]
    tab.emulate_media(media="screen")
    tab.set_viewport_size({"width": width, "height": 800})
    for result in pages:
        tab.set_content(render_report(result))
        assert tab.evaluate(BROKEN_WORDS) == []
        assert tab.evaluate("document.documentElement.scrollWidth") == width
