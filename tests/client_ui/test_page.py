"""The page as a whole: health, login, samples, keyboard, language, theme and width."""

import subprocess
import sys

import pytest
from playwright.sync_api import expect

from tests.client_ui.screen import contents, mood_block
from tests.conftest import TOKEN

# Every control that is shown, and that a screen reader would have no name for.
UNNAMED = """() => [...document.querySelectorAll('button, input, select, textarea')]
  .filter((e) => e.checkVisibility())
  .filter((e) => !(e.ariaLabel || e.labels?.length || e.matches('button') && e.textContent))
  .map((e) => e.outerHTML)"""


def test_samples_are_offered_to_an_empty_store_and_go_in_one_step(visit, lan):
    screen = visit("Pinned")
    screen.press("Add samples")
    expect(screen.item("peanuts")).to_be_visible()
    lan.call("lan_remember", {"content": "my own"})
    screen.press("Remove samples")
    screen.says("0 pinned · 1 recallable · 0 from experience")
    expect(screen.root.locator(".banner")).to_have_count(0)
    assert contents(lan) == ["my own"]


def test_the_header_tells_a_fault_and_its_end(visit, lan, data_dir):
    screen = visit()
    screen.says("All is well")
    (data_dir / "persona.json").write_text("{broken")
    screen.come_back()
    screen.says("1 problem")
    expect(screen.role("alert")).to_have_text(lan.status()["faults"])
    (data_dir / "persona.json").unlink()
    screen.come_back()
    screen.says("All is well")


def test_a_fault_in_another_process_shows(visit, lan, data_dir):
    screen = visit()
    screen.says("All is well")
    (data_dir / "journal").write_text("A file, where the folder should be.")
    turn = (
        "from lan_memory import Caller, Lan\n"
        "with Lan(background=False) as lan:\n"
        "    lan.end_turn(Caller('dsh', 'a'), 0, 'How do I split a hive?', ['In spring.'])"
    )
    subprocess.run([sys.executable, "-c", turn], check=True, capture_output=True)
    (data_dir / "journal").unlink()  # So that this process could not find the fault by itself.
    screen.come_back()
    expect(screen.role("alert")).to_contain_text("journal")


def test_a_write_that_gets_no_answer_is_reported_and_keeps_the_text(visit):
    screen = visit("Recallable")
    screen.says("No memories yet")
    screen.page.context.set_offline(True)
    screen.field("Something to remember").fill("precious")
    screen.press("Add")
    expect(screen.notice).to_contain_text("Lan did not answer")
    expect(screen.field("Something to remember")).to_have_value("precious")


def test_the_token_logs_in_leaves_the_address_and_outlasts_a_reload(visit, server):
    screen = visit(token="wrong")
    screen.says("not logged in")
    expect(screen.role("tab")).to_have_count(0)
    screen.page.goto(f"{server.url}/#token={TOKEN}")
    screen.open("Mood")
    assert TOKEN not in screen.page.url
    screen.page.reload()
    screen.says("No moods yet")


def test_the_keyboard_moves_through_tabs_and_keeps_its_place_after_a_delete(visit, lan):
    for text in ("older", "newer"):
        lan.call("lan_remember", {"content": text})
    screen = visit("About you")
    keys = screen.page.keyboard
    for key, tab in [("ArrowLeft", "Settings"), ("Home", "About you"), ("ArrowRight", "Agenda")]:
        keys.press(key)
        expect(screen.role("tab", tab)).to_be_focused()
        expect(screen.role("tabpanel", tab)).to_be_visible()
    screen.open("Recallable")
    screen.role("button", "Forget", screen.item("newer")).press("Enter")
    expect(screen.item("older")).to_be_focused()


@pytest.mark.parametrize(
    ("locale", "scheme", "first_tab", "background"),
    [("en-GB", "light", "About you", "255, 255, 255"), ("zh-TW", "dark", "关于你", "27, 27, 28")],
)
def test_every_tab_fits_a_phone_and_names_its_controls(
    visit, lan, api, locale, scheme, first_tab, background
):
    api.post("/samples", json={"language": locale[:2]})
    lan.call("lan_remember", {"content": "x" * 300, "tags": ["y" * 150]})
    lan.observe(mood_block("z" * 300))
    api.post("/dream")
    screen = visit(locale=locale, color_scheme=scheme, viewport={"width": 320, "height": 640})
    tabs = screen.root.locator(".tabs").get_by_role("tab")
    expect(tabs.first).to_have_text(first_tab)
    expect(screen.page.locator("body")).to_have_css("background-color", f"rgb({background})")
    expect(screen.root.locator(".tabs .caption")).to_have_count(4)
    for tab in tabs.all():
        tab.click()
        expect(screen.root.locator("[role=tabpanel][aria-busy]")).to_have_count(0)
        assert screen.page.evaluate("document.documentElement.scrollWidth") <= 320
        assert screen.page.evaluate(UNNAMED) == []
        expect(screen.notice).to_have_count(0)
