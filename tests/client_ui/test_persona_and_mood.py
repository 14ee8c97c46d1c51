"""The Persona and Mood tabs."""

import json
from datetime import datetime

from playwright.sync_api import expect

from tests.client_ui.screen import MARKUP, mood_block
from tests.persona.cards import as_png, card, text_chunk
from tests.support.scripted_model import Reply


def open_editor(visit, lan):
    screen = visit("Persona")
    expect(screen.field("SOUL")).to_have_value(lan.personas.get().soul)
    return screen


def test_save_reset_and_go_back_to_an_earlier_version(visit, lan):
    built_in, screen = lan.personas.get().soul, open_editor(visit, lan)
    expect(screen.role("button", "Save")).to_be_disabled()
    screen.field("SOUL").fill("You are terse.")
    screen.field("Mood contract").fill("One word of mood.")
    screen.press("Save")
    expect(screen.notice).to_contain_text("Saved")
    assert "You are terse." in lan.prompt() and "One word of mood." in lan.prompt()

    screen.press("Reset")
    expect(screen.field("SOUL")).to_have_value(built_in)
    assert "You are terse." not in lan.prompt()
    screen.unfold("Earlier versions")
    screen.press("Load into the editor", screen.item("You are terse.", "Earlier versions"))
    screen.press("Save")
    expect(screen.notice).to_contain_text("Saved")
    assert "You are terse." in lan.prompt()


def test_a_draft_outlasts_another_persona_a_reload_and_a_slip(visit, lan):
    screen = open_editor(visit, lan)
    screen.field("SOUL").fill("Half written")
    screen.role("combobox", "Persona").select_option("plain")
    expect(screen.field("SOUL")).to_have_value(lan.personas.get("plain").soul)
    screen.page.reload()
    expect(screen.field("SOUL")).to_have_value("Half written")
    screen.press("Discard draft")
    expect(screen.field("SOUL")).to_have_value(lan.personas.get().soul)
    screen.undo(after="Draft discarded")
    expect(screen.field("SOUL")).to_have_value("Half written")
    assert "Half written" not in lan.prompt()


def test_a_stale_save_is_refused_until_the_user_chooses(visit, lan, api):
    screen = open_editor(visit, lan)
    screen.field("SOUL").fill("Mine")
    api.put("/persona", json={"soul": "Theirs"}).raise_for_status()
    screen.press("Save")
    screen.says("changed elsewhere")
    expect(screen.field("SOUL")).to_have_value("Mine")
    assert lan.personas.get().soul == "Theirs"
    screen.press("Replace it with my draft")
    expect(screen.notice).to_contain_text("Saved")
    assert lan.personas.get().soul == "Mine"


def test_create_use_and_delete_a_persona(visit, lan):
    screen = open_editor(visit, lan)
    screen.press("New")
    screen.field("Name of the new persona").fill("Tutor")
    screen.press("Create")
    screen.press("Use this persona")
    screen.says("In use")
    assert lan.personas.get().name == "Tutor"
    screen.press("Delete")
    options = screen.role("combobox", "Persona").locator("option")
    expect(options).to_have_count(2)
    screen.undo(after="Moved Tutor to the trash")
    expect(options).to_have_count(3)


def test_a_card_comes_in_as_text_and_goes_out_again(visit, lan):
    screen = open_editor(visit, lan)
    screen.upload("Import card", "notes.json", b"just words")
    expect(screen.role("alert")).to_contain_text("card")
    name = "<b>Mira</b>"
    picture = as_png(text_chunk(card(name=name, creator_notes=MARKUP)))
    screen.upload("Import card", "mira.png", picture)
    screen.shows_as_text(f"Imported {name}")
    expect(screen.role("button", "Use this persona")).to_be_visible()
    screen.says("keeps a memory of its own")
    exported = json.loads(screen.download("Export card").path().read_bytes())
    assert (exported["spec"], exported["data"]["name"]) == ("chara_card_v3", name)


def test_try_explains_the_prompt_without_a_model(visit, lan):
    lan.config.save({"profile_bytes": 0})  # Or so small a store would be told whole.
    lan.call("lan_remember", {"content": "I drink oolong tea"})
    screen = open_editor(visit, lan)
    screen.field("A message to try").fill("Which oolong should I buy?")
    screen.press("Try")
    screen.says("No model is set")
    expect(screen.items("Why each memory was chosen")).to_contain_text(["Matches oolong"])
    prompt = lan.prompt("Which oolong should I buy?")
    screen.says(f"The exact prompt ({len(prompt.encode()):,} bytes)")
    assert screen.root.locator("pre").text_content() == prompt


def test_try_sends_the_draft_to_the_model_and_stores_nothing(model, visit, lan):
    model.fallback = lambda _request: Reply(mood_block("Amused") + MARKUP)
    screen = open_editor(visit, lan)
    screen.field("SOUL").fill("You are a draft.")
    screen.field("A message to try").fill("Hello")
    screen.press("Try")
    screen.shows_as_text()
    expect(screen.root.locator(".lan-mood summary")).to_have_text("VibeAmused")
    [request] = model.requests
    assert "You are a draft." in request.system
    assert "You are a draft." not in lan.prompt() and lan.status()["lastMood"] is None


def test_the_timeline_pages_through_moods_as_text(visit, lan):
    for number in range(21):
        lan.observe(mood_block(f"wave {number}", MARKUP), session="chat")
    screen = visit("Mood")
    vibes = screen.root.locator(".lan-mood-vibe")
    expect(vibes).to_have_text([f"wave {number}" for number in range(20, 0, -1)])
    vibes.first.click()
    screen.shows_as_text()
    screen.press("Older")
    expect(vibes).to_have_text(["wave 0"])
    screen.press("Newer")
    expect(vibes).to_have_count(20)


def test_the_days_show_at_a_glance_and_lead_into_the_timeline(visit, lan):
    moods = [("03-02T09:00", "early"), ("03-02T21:30", MARKUP), ("03-05T12:00", "latest")]
    rows = (
        {
            "ts": int(datetime.fromisoformat(f"2026-{at}").timestamp() * 1000),
            "text": f"Vibe: {vibe}",
        }
        for at, vibe in moods
    )
    lan.store.files.write_text("mood.jsonl", "".join(json.dumps(row) + "\n" for row in rows))
    screen = visit("Mood")
    days = screen.items("Day by day")
    expect(days).to_have_text(["Thu, Mar 5latest", f"Mon, Mar 2{MARKUP}"])
    expect(screen.role("img", "2 moods").locator(".used")).to_have_count(2)
    screen.shows_as_text()

    days.last.get_by_role("button").click()
    expect(screen.root.locator(".lan-mood-vibe")).to_have_text([MARKUP, "early"])
    screen.press("Newer")
    expect(screen.root.locator(".lan-mood-vibe")).to_have_count(3)


def test_a_switch_saves_at_once_unless_a_variable_holds_it(request, monkeypatch):
    monkeypatch.setenv("DSH_LAN_MOOD_CARD", "true")
    lan, screen = request.getfixturevalue("lan"), request.getfixturevalue("visit")("Mood")
    screen.says("Set by the variable DSH_LAN_MOOD_CARD")
    expect(screen.role("switch", "Mood card")).to_be_disabled()
    with screen.sending("PATCH"):
        screen.role("switch", "Mood").uncheck()
    assert lan.config.current.mood is False
