"""A real Chromium. Without one these tests fail: a skipped test of the page would prove nothing."""

import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from lan_memory.llm.library import load_litellm
from tests.client_ui.screen import PATIENCE_MS, Screen
from tests.conftest import TOKEN
from tests.support.scripted_model import ScriptedModel

# The headless shell opens a page for much less than the whole browser does.
CHROMIUM = (
    os.environ.get("CHROMIUM")
    or shutil.which("chromium-headless-shell")
    or shutil.which("chromium")
)

expect.set_options(timeout=PATIENCE_MS)


def pytest_itemcollected(item):
    """Together they take as long as all the other tests."""
    if "browser" in item.fixturenames:
        item.add_marker(pytest.mark.slow)


# Not for the whole session: Playwright holds the thread's event loop, which other tests need.
@pytest.fixture(scope="module")
def browser():
    assert CHROMIUM, "Install Chromium, or set CHROMIUM to its path."
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture(autouse=True)
def returning_user(data_dir, monkeypatch):
    """Only the tests of the first visit see its introduction."""
    monkeypatch.setenv("DSH_LAN_WELCOME", "false")


@pytest.fixture
def visit(browser, server):
    """Opens the standalone page. A script error, or a request to elsewhere, fails the test."""
    pages, faults = [], []

    def note_request(request):
        if not request.url.removeprefix("blob:").startswith(server.url):
            faults.append(request.url)

    def open_page(tab=None, *, token=TOKEN, **options):
        page = browser.new_page(**{"locale": "en-US"} | options)
        pages.append(page)
        page.set_default_timeout(PATIENCE_MS)
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda line: "Security Policy" in line.text and faults.append(line.text))
        page.on("request", note_request)
        page.goto(f"{server.url}/#token={token}")
        screen = Screen(page)
        if tab:
            screen.open(tab)
        return screen

    yield open_page
    for page in pages:
        page.close()
    assert faults == []


@pytest.fixture
def model(monkeypatch):
    load_litellm()  # Slow the first time, which would eat into the page's time.
    with ScriptedModel() as scripted:
        monkeypatch.setenv("DSH_LAN_MODEL", "openai/scripted")
        monkeypatch.setenv("DSH_LAN_API_BASE", scripted.url)
        yield scripted
