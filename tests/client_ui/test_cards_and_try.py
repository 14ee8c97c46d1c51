"""Cards, their lore and Try, on the Persona tab."""

import pytest
from playwright.sync_api import expect

from lan_memory.caller import Caller
from lan_memory.persona.cards import read_card
from tests.client_ui.screen import MARKUP, chat
from tests.persona.cards import as_json, card, entry, pictured, world
from tests.support.scripted_model import Reply

MIRA = card(character_book={"entries": [entry(["reef"], MARKUP, comment="Reef")]})


@pytest.fixture
def screen(visit, lan):
    screen = visit("Persona")
    expect(screen.field("SOUL")).to_have_value(lan.personas.get().soul)
    return screen


def lore_of(lan, persona="mira"):
    return [(e.keys, e.content) for e in lan.personas.library.lorebook(persona).entries]


def try_message(screen, message):
    screen.field("A message to try").fill(message)
    screen.press("Try")


def test_a_cards_picture_shows_and_what_is_ignored_is_named(screen):
    screen.upload("Import card", "Keeper.png", pictured(card(name="", alternate_greetings=["Hi"])))

    expect(screen.role("img", "Picture of Keeper")).to_have_js_property("naturalWidth", 40)
    screen.says("Lan ignores these fields: alternate_greetings.")
    exported = screen.download("Export PNG")
    assert exported.suggested_filename == "Keeper.png"
    assert read_card(exported.path().read_bytes()).name == "Keeper"
    screen.role("combobox", "Persona").select_option("lan")
    expect(screen.root.locator("img")).to_have_count(0)


def test_a_lorebook_joins_the_persona_shown_and_is_edited_and_removed_there(screen, lan):
    screen.upload("Import card", "mira.json", as_json(MIRA))
    screen.says("Lorebook (1)")
    screen.upload("Import card", "isles.json", as_json(world({"key": ["tide"], "content": "Six."})))
    screen.says("Added the lorebook to Mira.")
    assert (len(lore_of(lan)), lore_of(lan, "lan")) == (2, [])
    screen.unfold("Lorebook (2)")
    screen.shows_as_text()

    screen.press("Edit", screen.item("Six.", "Lorebook"))
    screen.role("textbox", "Text").fill("Seven.")
    screen.field("Keys, with commas between").fill("潮水，/eb{1,2}/i, low water")
    screen.press("Save", screen.role("list", "Lorebook"))
    screen.says("Keys: 潮水, /eb{1,2}/i, low water")
    screen.press("Remove", screen.item("Reef", "Lorebook"))
    screen.says("Lorebook (1)")
    assert lore_of(lan) == [(["潮水", "/eb{1,2}/i", "low water"], "Seven.")]
    screen.undo(after="Removed the lore entry")
    screen.press("Switch off", screen.item("Reef", "Lorebook"))
    screen.says("Switched off")
    screen.press("Remove imported lorebooks")
    expect(screen.items("Lorebook")).to_have_count(1)
    assert lore_of(lan) == []


def test_lore_that_was_edited_elsewhere_shows_both_wordings(screen, lan):
    screen.upload("Import card", "mira.json", as_json(MIRA))
    screen.unfold("Lorebook (1)")
    lore = screen.role("list", "Lorebook")
    screen.press("Edit", lore)
    screen.role("textbox", "Text").fill("Mine")
    [place] = lan.personas.library.lorebook("mira").places
    lan.persona_editor.lore.edit(Caller(), "mira", place, {"content": "Theirs"})

    screen.press("Save", lore)

    expect(lore.locator(".warning")).to_contain_text("Theirs")
    screen.press("Save", lore)
    expect(screen.notice).to_contain_text("Saved")
    assert lore_of(lan) == [(["reef"], "Mine")]


def test_a_card_imported_over_its_edited_copy_says_so_and_offers_a_reset(screen, lan):
    mira = lan.persona_editor.import_card(read_card(as_json(MIRA)), Caller())
    lan.persona_editor.edit(Caller(), mira.id, soul="Mine")

    screen.upload("Import card", "mira.json", as_json(MIRA))

    expect(screen.notice).to_contain_text("Mira is here already, so nothing changed.")
    expect(screen.field("SOUL")).to_have_value("Mine")
    screen.press("Reset to the card")
    expect(screen.field("SOUL")).to_have_value(mira.soul)
    screen.undo(after="as the card has it")
    expect(screen.field("SOUL")).to_have_value("Mine")


def test_try_shows_what_a_chat_in_the_chosen_project_is_sent(screen, lan):
    lan.config.save({"profile_bytes": 0})
    shop = Caller("dsh", "a", "shop-0123abcd")
    lan.call("lan_remember", {"content": "Staging listens on port 8443", "scope": "project"}, shop)
    chat(lan, "a", "Let us rewrite the checkout page today")
    book = world({"key": ["port"], "content": "A harbour.", "probability": 0})
    screen.upload("Import card", "isles.json", as_json(book))
    screen.says("Lorebook (1)")

    try_message(screen, "Which port does staging listen on?")
    expect(screen.items("Why a memory is left out")).to_contain_text(["another project"])
    screen.unfold("Why lore is left out")
    screen.says("It has a 0% chance")

    screen.role("combobox", "Project").select_option(shop.project)
    expect(screen.root.locator("pre")).to_have_count(0)
    screen.press("Try")
    expect(screen.items("Why each memory was chosen")).to_contain_text(["8443"])
    expect(screen.root.locator("pre")).to_contain_text("rewrite the checkout page")


def test_trying_again_while_the_model_answers_shows_only_the_new_result(model, screen):
    model.fallback = lambda request: Reply(f"Answer {len(model.requests)}")
    held = []

    def hold_the_first_reply(route):
        if route.request.post_data_json["reply"] and not held:
            held.append(route)
        else:
            route.continue_()

    screen.page.route("**/persona/try", hold_the_first_reply)
    try_message(screen, "first")
    screen.says("Asking")
    try_message(screen, "second")
    screen.says("Answer 1")

    with screen.page.expect_response("**/persona/try") as late:
        held[0].continue_()
    assert late.value.json()["reply"]["text"] == "Answer 2"
    screen.unfold("The exact prompt")
    expect(screen.root.locator(".reply")).to_have_text("Answer 1")
