import pytest
from playwright.sync_api import sync_playwright

from tests import needs
from tests.commands import Server

PHONE = {"viewport": {"width": 360, "height": 700}, "has_touch": True, "is_mobile": True}


@pytest.fixture(scope="package")
def server(tmp_path_factory):
    needs.chromium()
    with Server("serve", tmp_path_factory.mktemp("browser")) as running:
        yield running


# Per module: while Playwright's event loop runs, Django refuses database calls from other tests.
@pytest.fixture(scope="module")
def browser():
    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
    path = needs.chromium()
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=quiet)


@pytest.fixture
def open_page(browser):
    """Open pages in fresh profiles. A script error or a CSP violation fails the test."""
    contexts, faults = [], []

    def open_(url, *, phone=False):
        contexts.append(browser.new_context(**PHONE if phone else {}))
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda m: "Content Security" in m.text and faults.append(m.text))
        page.on("dialog", lambda dialog: dialog.accept())
        page.goto(url)
        return page

    yield open_
    for context in contexts:
        context.close()
    assert faults == []
