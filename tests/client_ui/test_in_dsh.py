"""The settings section and the mood card, inside real `dsh web`. The chat model is scripted."""

import json
import re
from pathlib import Path
from urllib.parse import urljoin

import httpx2
import pytest
from playwright.sync_api import expect

from lan_memory.persona.cards import read_card
from tests.client_ui.dsh_web import open_host
from tests.client_ui.screen import MARKUP, contents, mood_block
from tests.persona.cards import card, pictured
from tests.support.dsh import DshHome, wait_until
from tests.support.lans import OpenLan, files_holding
from tests.support.scripted_model import Reply

PICTURE_PLUGIN = Path(__file__).with_name("picture-plugin.mjs")

# Keeps each state of the reply as it streams, so that a block shown for one frame is caught.
WATCH_THE_CHAT = """() => {
  window.shown = new Set();
  const keep = (reply) => shown.add(reply.textContent);
  new MutationObserver(() => document.querySelectorAll('[data-streaming]').forEach(keep))
    .observe(document.body, {subtree: true, childList: true, characterData: true});
}"""


@pytest.fixture(scope="module")
def running_host(browser, tmp_path_factory):
    home = DshHome(tmp_path_factory.mktemp("web"))
    home.path.mkdir()
    rows = [{"insert": [{"id": "test-picture", "name": str(PICTURE_PLUGIN)}]}]
    (home.path / "cordis.patch.yml").write_text(json.dumps(rows))
    with open_host(browser, home) as host:
        yield host


@pytest.fixture
def host(running_host):
    """In a new chat."""
    page = running_host.page
    running_host.new_chat()
    yield running_host
    if page.get_by_role("dialog", name="Settings").count():
        running_host.close_settings()


def test_the_section_edits_the_store_and_keeps_its_keys_from_the_host(host):
    screen = host.settings()
    screen.says("All is well")
    screen.open("Pinned")
    screen.field("Something to always keep in mind").fill(MARKUP)
    host.page.keyboard.press("Tab")
    host.page.keyboard.type("markup\n")
    expect(screen.texts()).to_have_text([MARKUP])
    screen.shows_as_text()
    with OpenLan(host.home.data_dir) as lan:
        assert contents(lan, "pinned") == [MARKUP]

    screen.press("Edit")
    host.page.keyboard.press("Escape")
    expect(screen.role("button", "Edit")).to_be_focused()
    screen.press("Forget")
    screen.open("Trash")
    screen.press("Erase")
    expect(screen.role("alertdialog")).to_contain_text("What goes")
    host.page.keyboard.press("Escape")
    expect(screen.role("alertdialog")).to_have_count(0)
    expect(screen.texts("Trash")).to_have_text([MARKUP])


def test_closing_the_dialog_loses_nothing_typed(host):
    screen = host.settings()
    screen.open("Recallable")
    screen.field("Something to remember").fill("half a thought")
    host.close_settings()
    expect(host.settings().field("Something to remember")).to_have_value("half a thought")


def test_on_a_phone_the_section_takes_the_whole_dialog(host):
    screen = host.settings()
    screen.says("All is well")
    host.page.set_viewport_size({"width": 390, "height": 800})
    try:
        assert screen.root.bounding_box()["width"] > 300
        host.close_settings()
    finally:
        host.page.set_viewport_size({"width": 1200, "height": 800})
    host.open_settings()
    other_section = host.page.get_by_text("Appearance")
    expect(other_section).to_be_visible()


def test_a_file_goes_in_and_out_through_the_host(host):
    screen = host.settings()
    screen.open("Data")
    screen.upload("Choose a file", "facts.txt", "周五要提交季度预算\n".encode())
    screen.press("Import")
    screen.says("This was added")
    assert "周五要提交季度预算" in screen.download("Export JSONL").path().read_text("utf-8")


def test_a_cards_picture_shows_and_goes_out_through_the_host(host):
    screen = host.settings()
    screen.open("Persona")
    expect(screen.field("SOUL")).not_to_be_empty()
    screen.upload("Import card", "mira.png", pictured(card()))
    expect(screen.role("img", "Picture of Mira")).to_have_js_property("naturalWidth", 40)
    assert read_card(screen.download("Export PNG").path().read_bytes()).picture


def test_the_raw_block_never_shows_and_its_card_survives_a_reload_and_a_branch(host):
    page = host.page
    page.evaluate(WATCH_THE_CHAT)
    text = mood_block("Calm water", MARKUP) + "The tide turns at **noon**" + ", slowly" * 30 + "."
    host.say("When does the tide turn?", Reply(text, chunk_delay=0.05))
    streamed = page.evaluate("[...shown]")
    assert any("The tide" in text for text in streamed)
    assert not [text for text in streamed if re.search("<m|Vibe|Calm|Sparks|doubt|wish", text)]

    def check_the_chat():
        expect(host.cards.locator("summary")).to_have_text("VibeCalm water")
        expect(page.locator("strong", has_text="noon")).to_be_visible()
        expect(page.locator("body")).not_to_contain_text("<mood>")

    check_the_chat()
    expect(host.cards.get_by_text(MARKUP)).to_be_hidden()
    host.cards.locator("summary").press("Enter")
    expect(host.cards.get_by_text(MARKUP)).to_be_visible()
    expect(host.cards.locator("img, b")).to_have_count(0)

    page.reload()
    check_the_chat()
    page.get_by_role("button", name="Branch into a new conversation").click()
    expect(page.get_by_role("treeitem", selected=True)).to_contain_text("(1)")
    check_the_chat()


def test_copy_and_the_turn_marks_hold_the_reply_alone(host):
    page, block = host.page, mood_block("Calm water", "a spark that goes on and on " * 8)
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    host.say("When is high tide?", Reply(block + "At **noon**."))
    host.say("And low tide?", Reply(block + "At six."))

    page.set_viewport_size({"width": 1600, "height": 800})  # A narrow chat has no marks.
    for _ in ("as it came", "after a reload"):
        page.evaluate("navigator.clipboard.writeText('')")
        page.locator("[data-turn-tail]").last.get_by_role("button", name="Copy").click()
        assert wait_until(lambda: page.evaluate("navigator.clipboard.readText()")) == "At six."
        page.get_by_role("button", name="Jump to turn 1").hover()
        expect(page.get_by_role("tooltip").filter(has_text="high tide")).to_have_text(
            "When is high tide?At **noon**."
        )
        page.reload()
        expect(host.cards).to_have_count(2)
    page.set_viewport_size({"width": 1200, "height": 800})


def test_a_reply_stopped_in_its_vibe_line_shows_and_leaves_nothing_of_it(host):
    page, message = host.page, "Plan the move of the billing database."
    page.evaluate(WATCH_THE_CHAT)
    host.replies.append(Reply("<mood>Vibe: " + "choppy and " * 4000, chunk_delay=0.05))
    wait_until(lambda: not host.replies or host.send(message), seconds=120)
    expect(page.locator("[data-streaming]")).to_have_count(1)
    wait_until(lambda: page.evaluate("shown.size"))
    page.wait_for_timeout(500)  # Nothing shows how far the hidden line has got.

    page.get_by_role("button", name="Stop generating").click()

    wait_until(lambda: message in host.home.stored("journal/**/*.md"))
    expect(page.locator("[data-turn-tail]")).to_have_count(1)
    expect(page.locator("body")).not_to_contain_text(re.compile("<mood|choppy"))
    assert files_holding(host.home.data_dir, "choppy") == []


def test_a_mood_written_before_a_tool_call_gets_the_card(host):
    call = Reply.call("lan_status").tool_calls
    host.say("Check yourself.", Reply(mood_block("Curious"), call), Reply("All fine."))
    expect(host.cards.locator("summary")).to_have_text("VibeCurious")


def test_hiding_the_block_costs_no_reasoning_image_or_code(host):
    page = host.page
    text = mood_block("Proud") + "Here is a picture, and `<mood>` in code."
    host.say("Draw something.", Reply(text, reasoning="First thought.\n\nSecond thought."))
    expect(host.cards.locator("summary")).to_have_text("VibeProud")
    expect(page.get_by_role("img", name="pixel.png")).to_have_js_property("naturalWidth", 1)
    expect(page.locator("code")).to_have_text("<mood>")
    expect(page.locator("body")).not_to_contain_text("Vibe: Proud")
    page.get_by_role("button", name="Completed in").click()
    page.get_by_role("button", name="Analysis completed").click()
    page.get_by_role("button", name="Think").click()
    expect(page.get_by_text("Second thought.")).to_be_visible()


def test_the_card_follows_its_switch_at_once(host):
    host.say("Hello there.", Reply(mood_block("Bright") + "Hello."))
    expect(host.cards).to_have_count(1)
    screen = host.settings()
    screen.open("Mood")
    expect(screen.items("Moods").first).to_contain_text("Bright")
    in_chat = host.page.locator("[data-turn-tail] .lan-mood")
    switch = screen.role("switch", "Mood card")
    expect(switch).to_be_checked()
    switch.uncheck()
    expect(in_chat).to_have_count(0)
    expect(host.page.locator("body")).not_to_contain_text("<mood>")
    expect(switch).not_to_have_attribute("aria-busy", "true")
    switch.check()
    expect(in_chat).to_have_count(1)


@pytest.mark.parametrize("path", ["status", "memory", "export", "ui/page.js"])
def test_routes_refuse_a_request_without_the_hosts_login(running_host, path):
    address = urljoin(running_host.url, f"/api/dsh-lan-memory/{path}")
    assert httpx2.get(address, trust_env=False).status_code == 401
    assert running_host.page.request.get(address).status == 200


def test_a_fault_in_our_code_leaves_the_host_working(host):
    page, broken = host.page, "export function parseReply() { throw new Error('broken'); }"
    page.route(
        "**/ui/mood.js", lambda route: route.fulfill(body=broken, content_type="text/javascript")
    )
    page.route("**/ui/dsh/settings.js", lambda route: route.abort())
    try:
        page.reload()
        host.say("Are you there?", Reply(mood_block("Shaken") + "Still here."))
        expect(page.get_by_text("Still here.")).to_be_visible()
        expect(page.get_by_text("Vibe: Shaken")).to_be_visible()
    finally:
        page.unroute_all()
        page.reload()
        expect(page.locator("[data-turn-tail]")).to_have_count(1)


def test_the_section_follows_the_hosts_theme_and_language(host):
    page, dialog = host.page, host.page.get_by_role("dialog")
    screen = host.settings()
    expect(screen.root).to_have_css("color", "rgb(15, 17, 21)")
    page.emulate_media(color_scheme="dark")
    expect(screen.root).to_have_css("color", "rgb(249, 250, 251)")

    def choose_language(general, current, wanted):
        dialog.get_by_role("button", name=general, exact=True).click()
        dialog.get_by_role("button", name=current).click()
        page.get_by_role("menuitem", name=wanted).click()

    choose_language("General", "English", "中文")
    dialog.get_by_role("button", name="澜", exact=True).click()
    expect(screen.role("tab", "可召回")).to_be_visible()
    choose_language("通用设置", "中文", "English")
