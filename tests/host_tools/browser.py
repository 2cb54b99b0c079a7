"""A headless browser for the tests of the pages: Chromium, or with `pytest --firefox` stock Firefox."""

import shutil

import pytest
from playwright.sync_api import sync_playwright

PANEL = {"width": 800, "height": 480}
PHONE = {"width": 390, "height": 844}
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-gpu", "--disable-quic"]


def launch(playwright, firefox=False):
    if firefox:
        if not (program := shutil.which("firefox-esr") or shutil.which("firefox")):
            pytest.skip("firefox is not on PATH")
        return playwright.firefox.launch(channel="moz-firefox", executable_path=program)
    names = ("chromium", "chromium-browser", playwright.chromium.executable_path)
    if not (program := next(filter(None, map(shutil.which, names)), None)):
        pytest.skip("no Chromium: install it, or run `.venv/bin/playwright install --with-deps chromium`")
    return playwright.chromium.launch(executable_path=program, args=QUIET)


@pytest.fixture(scope="module")
def tab(pytestconfig):
    """One tab for a whole module, since opening one costs more than most tests."""
    with sync_playwright() as playwright:
        yield launch(playwright, pytestconfig.getoption("firefox")).new_page(viewport=PANEL)


@pytest.fixture
def page(tab):
    """Fails the test on a script error or a blocked resource. `page.requests` lists what it asked for."""
    faults, tab.requests = [], []
    listeners = {
        "pageerror": lambda error: faults.append(error),
        "console": lambda line: "Content Security Policy" in line.text and faults.append(line.text),
        "request": lambda request: tab.requests.append(request.url),
    }
    for event, listener in listeners.items():
        tab.on(event, listener)
    tab.set_viewport_size(PANEL)
    yield tab
    tab.goto("about:blank")
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    assert not faults
