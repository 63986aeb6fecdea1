import shutil

import pytest
from playwright.sync_api import sync_playwright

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
