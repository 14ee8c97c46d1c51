"""The Agenda tab, and the parts of the Persona tab on memory, bond, casting and trash."""

import pytest
from playwright.sync_api import expect

from lan_memory import Caller
from lan_memory.chats.bond import BondNote
from lan_memory.persona.cards import read_card
from tests.client_ui.screen import MARKUP
from tests.persona.cards import as_json, card, entry
from tests.support.dsh import wait_until
from tests.support.lans import FakeClock, OpenLan

SHOP = "shop-1a2b3c4d"


@pytest.fixture
def lan(data_dir):
    with OpenLan(data_dir, clock=FakeClock("2026-03-01T11:30Z")) as lan:
        yield lan


@pytest.fixture
def mira(lan):
    book = {"entries": [entry(["reef"], "A boat lies on the reef.")]}
    return lan.persona_editor.import_card(read_card(as_json(card(character_book=book))), Caller())


def open_persona(visit, persona):
    screen = visit("Persona")
    screen.role("combobox", "Persona").select_option(persona.id)
    expect(screen.field("SOUL")).to_have_value(persona.soul)
    return screen


def test_the_agenda_keeps_the_browsers_day_and_its_entries_can_be_edited(visit, lan):
    for content, on in ((MARKUP, "2026-03-02"), ("Exam", "2026-03-01"), ("Birthday", "--03-07")):
        lan.call("lan_remember", {"content": content, "kind": "plan", "on": on})
    screen = visit("Agenda", timezone_id="Pacific/Auckland")
    screen.says("Monday, March 2, 2026")
    screen.shows_as_text()
    expect(screen.texts("Today")).to_have_text([MARKUP])
    expect(screen.item("Birthday", "Coming up")).to_contain_text("in 5 days")

    screen.press("Edit", screen.item("Exam", "Just passed"))
    screen.field("Happens on").fill("2026-03-03")
    screen.press("Save")
    expect(screen.texts("Coming up")).to_have_text(["Exam", "Birthday"])
    screen.role("combobox", "Time zone").select_option("Europe/London")
    screen.says("Sunday, March 1, 2026")


def test_a_copy_of_a_card_works_and_calls_the_user_by_the_name_set_here(visit, lan, mira):
    screen = open_persona(visit, mira)
    screen.press("New")
    screen.field("Name of the new persona").fill("Nora")
    screen.press("Create")
    expect(screen.role("combobox", "Persona")).to_have_value("nora")
    with screen.sending("PATCH"):
        screen.field("Your name").fill("小满")
        screen.field("Your name").press("Enter")
    head, _, note = lan.begin_turn(Caller(session="a", persona="nora"), "the reef?")
    assert "Nora keeps the lighthouse for 小满" in head
    assert "A boat lies on the reef." in note


def test_an_answer_from_before_a_switch_was_saved_does_not_put_it_back(visit, lan, mira):
    screen, held = open_persona(visit, mira), []
    switch = screen.role("switch", "Keeps its own memory")
    screen.page.route("**/persona?*", lambda route: held.append((route, route.fetch())), times=1)
    with screen.page.expect_request("**/persona?*"):
        screen.come_back()
    wait_until(lambda: screen.page.evaluate("true") and held)
    switch.uncheck()
    expect(screen.notice).to_contain_text("shares your memory")
    expect(switch).not_to_have_attribute("aria-busy", "true")

    [(route, stale)] = held
    route.fulfill(json=stale.json() | {"description": "The late answer"})
    screen.says("The late answer")
    assert not switch.is_checked()
    assert not lan.personas.get(mira.id).own_memory


def test_a_deleted_persona_waits_in_the_trash_with_its_draft(visit, lan, mira):
    screen = open_persona(visit, mira)
    screen.field("SOUL").fill("Half written")
    screen.press("Delete")
    expect(screen.notice).to_contain_text("Moved Mira to the trash")
    namesake = lan.persona_editor.create(Caller(), "Mira", "A baker.")
    screen.page.reload()
    screen.role("combobox", "Persona").select_option(namesake.id)
    expect(screen.field("SOUL")).to_have_value("A baker.")
    screen.unfold("Trash")
    screen.press("Restore", screen.item("Mira", "Deleted personas"))
    expect(screen.field("SOUL")).to_have_value("Half written")
    assert lan.personas.get(mira.id) == mira


def test_the_bond_is_read_and_edited(visit, lan, mira):
    notes = [BondNote(text=text, quote=MARKUP, at=lan.store.now()) for text in ("Tea", "Storm")]
    lan.bonds.add(mira.id, notes)
    screen = open_persona(visit, mira)
    screen.unfold("Shared past")
    screen.shows_as_text()
    screen.press("Edit", screen.item("Tea", "Shared past"))
    screen.field("Text").fill("Coffee")
    screen.field("Text").press("Enter")
    expect(screen.texts("Shared past")).to_have_text(["Storm", "Coffee"])
    screen.press("Delete", screen.item("Storm", "Shared past"))
    screen.confirm("Delete")
    expect(screen.texts("Shared past")).to_have_text(["Coffee"])
    with screen.sending("PATCH"):
        screen.field("First met").fill("2025-12-24")
        screen.field("First met").blur()
    assert lan.bonds.get(mira.id).met == "2025-12-24"


def test_a_project_and_a_chat_each_choose_their_persona(visit, lan, mira):
    chat = Caller(session="a", project=SHOP)
    lan.end_turn(chat, 1, "How do I add a basket page?", "Like this.")
    screen = visit("Persona")
    screen.unfold("A persona for each project")
    screen.field("Persona of shop").select_option("plain")
    expect(screen.notice).to_contain_text("next turn")
    assert lan.casting.placed(chat).persona == "plain"

    screen.open("History")
    screen.open("Chats")
    expect(screen.items("Chats")).to_contain_text("With Lan")
    with screen.sending("PUT"):
        screen.field("Persona from the next turn").select_option(mira.id)
    assert lan.casting.placed(chat).persona == mira.id
