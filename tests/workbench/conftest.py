import shlex
import shutil
import threading
from contextlib import chdir, contextmanager
from importlib.resources import files

import pytest
from playwright.sync_api import expect, sync_playwright

from costgrade.workbench.server import listen, make_server
from costgrade.workbench.tabs import Limits

PATIENCE_MS = 30_000
QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
# Playwright's own waits look less and less often, which would double the time that these tests take.
SETTLED = """patience => new Promise(resolve => {
    const screen = document.querySelector("#screen");
    const look = () => ["ready", "stale"].includes(screen.dataset.state) && resolve(screen.dataset.state);
    new MutationObserver(look).observe(screen, {attributes: true});
    setTimeout(resolve, patience, "still working");
    look();
})"""


@pytest.fixture(scope="session")
def serving():
    """Run a workbench on a free port of 127.0.0.1, and give its address."""

    @contextmanager
    def serve(**limits):
        with listen(0) as listener:
            port = listener.getsockname()[1]
            server = make_server(port, Limits(**limits))
            thread = threading.Thread(target=server.run, args=[[listener]], daemon=True)
            thread.start()
            try:
                yield f"http://127.0.0.1:{port}"
            finally:
                server.should_exit = True
                thread.join()

    return serve


@pytest.fixture(scope="module")
def address(serving):
    with serving() as address:
        yield address


@pytest.fixture(scope="session")
def examples():
    return files("costgrade") / "examples"


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not on PATH")
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET)


class Tab:
    """A browser tab, worked as a user would. Each action waits until the screen has caught up."""

    def __init__(self, page, folder, run_json):
        self.page, self.folder, self.run_json = page, folder, run_json

    def settle(self):
        assert self.page.evaluate(SETTLED, PATIENCE_MS) == "ready", self.page.text_content("#alert")

    @contextmanager
    def redrawing(self):
        with self.page.expect_request("**/views/*"):
            yield
        self.settle()

    def open(self, view):
        with self.redrawing():
            self.page.get_by_role("navigation").get_by_role("link", name=view).click()

    def press(self, name):
        with self.redrawing():
            self.page.get_by_role("button", name=name).click()

    def unfold(self, title):
        self.page.locator("summary", has_text=title).click()

    def control(self, label):
        return self.page.get_by_role("textbox", name=label, exact=True)

    def type(self, label, text):
        with self.redrawing():
            self.control(label).fill(text)

    def select(self, label, option):
        with self.redrawing():
            self.page.get_by_role("combobox", name=label, exact=True).select_option(label=option)

    def tick(self, label, checked=True):
        with self.redrawing():
            self.page.get_by_role("checkbox", name=label, exact=True).set_checked(checked)

    def give(self, slot, name, content):
        with self.page.expect_file_chooser() as chooser:
            self.page.locator(f"[data-choose={slot}]").click()
        buffer = content.encode() if isinstance(content, str) else content
        with self.redrawing():
            chooser.value.set_files({"name": name, "mimeType": "application/octet-stream", "buffer": buffer})

    def correct(self, address, text):
        self.page.locator(f"td[data-address={address}]").click()
        self.page.keyboard.type(text)
        with self.redrawing():
            self.page.keyboard.press("Enter")

    def save_study(self):
        self.page.get_by_role("button", name="Save study").click()
        assert "holds your data" in self.page.inner_text("#save")
        return self.save(self.page.get_by_role("button", name="Save it"))

    def choose_study(self, path):
        with self.page.expect_file_chooser() as chooser:
            self.page.get_by_role("button", name="Open study").click()
        chooser.value.set_files(path)

    def save(self, button, warned=False):
        with self.page.expect_download() as download:
            button.click()
            if warned:
                self.page.get_by_role("button", name="Download it", exact=True).click()
        path = self.folder / download.value.suggested_filename
        download.value.save_as(path)
        return path

    def download(self, label):
        return self.save(self.page.get_by_role("button", name=label, exact=True))

    def reproduce(self):
        """Download the files that the command on the screen names, run it there, and give its JSON."""
        if not self.page.locator("#command").is_visible():
            self.page.get_by_role("button", name="Command line").click()
        for button in self.page.locator("#command [data-download]").all():
            self.save(button, warned=bool(button.get_attribute("data-warning")))
        with chdir(self.folder):
            document = self.run_json(*shlex.split(self.page.inner_text("#command code"))[1:])
        shown = [text.removeprefix("SHA-256 ") for text in self.page.locator(".hash").all_inner_texts()]
        assert shown in ([], [each["sha256"] for each in document["provenance"]["inputs"]])
        return document

    @property
    def leads(self):
        return self.page.locator(".leads .value").all_inner_texts()

    @property
    def problem(self):
        return self.page.inner_text("#problem")

    def problem_of(self, control):
        """The error that a screen reader gives with this control."""
        return self.page.inner_text(f"#{control.get_attribute('aria-describedby')}")


@pytest.fixture
def open_tab(browser, address, tmp_path, run_json):
    """Every test also shows that its tabs had no script or policy error, and asked for nothing outside."""
    context = browser.new_context(viewport={"width": 1366, "height": 768})
    context.set_default_timeout(PATIENCE_MS)
    errors, requests, origins = [], [], set()
    context.on("weberror", lambda error: errors.append(error.error))
    context.on("console", lambda message: errors.append(message.text))
    context.on("request", lambda request: requests.append(request.url.removeprefix("blob:")))

    def open_tab(at=address):
        origins.add(f"{at}/")
        tab = Tab(context.new_page(), tmp_path, run_json)
        tab.page.goto(at)
        tab.settle()
        return tab

    open_tab.console = errors
    yield open_tab
    assert context.cookies() == []
    context.close()
    assert errors == []
    assert [url for url in requests if not url.startswith(tuple(origins))] == []


@pytest.fixture
def tab(open_tab):
    return open_tab()
