"""The About you view, and what learning leaves in the inbox. The model is scripted."""

import json

import pytest
from playwright.sync_api import expect

from lan_memory.caller import Caller
from lan_memory.errors import ModelError
from tests.client_ui.screen import MARKUP, chat, contents
from tests.support.lans import FakeModel, OpenLan
from tests.transfer.exports import chatgpt


@pytest.fixture
def reader():
    return FakeModel()


@pytest.fixture
def lan(data_dir, reader):
    with OpenLan(data_dir, chat_model=reader) as lan:
        yield lan


def fact(quote, content, **more):
    return {"message": 1, "quote": quote, "content": content, "kind": "profile"} | more


def test_a_fact_is_learned_shown_with_its_words_corrected_and_forgotten(visit, lan, reader):
    chat(lan, "a", "Any bike shops nearby? I live in Graz")
    reader.answers = [{"facts": [fact("I live in Graz", "Lives in Graz", cues=["hometown"])]}]
    screen = visit()
    screen.says("Nothing in your profile yet")
    screen.says("Lan learns by itself")
    screen.says("1 message waits to be read")
    screen.press("Learn now")
    expect(screen.notice).to_contain_text("Read 1 message: 1 saved")
    screen.says("1,000 of 100,000 tokens today")
    item = screen.item("Lives in Graz", "Who you are")
    expect(item.locator("blockquote")).to_have_text("You said: I live in Graz")
    expect(item.locator(".badge")).to_have_text(["Learned"])
    used = lan.parts.profile(Caller()).size
    expect(screen.role("meter")).to_have_attribute("aria-valuetext", f"{used} of 6,144 bytes")

    screen.press("Edit", item)
    screen.field("Text").fill(MARKUP)
    screen.field("Kind").select_option(label="Preferences")
    screen.press("Save")
    expect(screen.texts("Preferences")).to_have_text([MARKUP])
    expect(screen.role("heading", "Who you are")).to_be_hidden()
    screen.shows_as_text()

    screen.press("Forget")
    expect(screen.notice).to_contain_text("1 turn of chat went with it")
    screen.says("Nothing in your profile yet")
    assert "Graz" not in lan.prompt("bike shops", session="b")


def test_a_failure_to_learn_is_told_and_the_message_waits(visit, lan, reader):
    chat(lan, "a", "I live in Graz")
    reader.answers = [ModelError("The model is down.")]
    screen = visit()
    screen.press("Learn now")
    expect(screen.notice).to_contain_text("The model is down.")
    screen.says("1 message waits to be read")


def test_a_project_s_facts_show_only_for_that_project(visit, lan):
    rule = {"content": "Never push to main", "kind": "instruction", "scope": "project"}
    lan.call("lan_remember", rule, Caller(project="shop-0123abcd"))
    screen = visit()
    screen.press("Add a fact")
    screen.field("Something about you").fill("Left-handed")
    screen.press("Add")
    expect(screen.texts("Who you are")).to_have_text(["Left-handed"])
    expect(screen.items("Instructions")).to_have_count(0)
    screen.field("Project").select_option(label="Project: shop")
    expect(screen.texts("Instructions")).to_have_text(["Never push to main"])
    screen.press("Forget", screen.item("main", "Instructions"))
    expect(screen.field("Project")).to_be_hidden()
    assert contents(lan) == ["Left-handed"]


def test_the_settings_show_their_true_state_and_the_statement_follows(visit, lan):
    for text in ("Left-handed", "长" * 400):
        lan.call("lan_remember", {"content": text, "kind": "profile"})
    screen = visit()
    screen.unfold("Learning settings")
    mode, saving = screen.field("Learn from chats"), screen.field("Save without asking")
    expect(mode.locator(":checked")).to_have_text("By a model, or else rules")
    expect(saving.locator(":checked")).to_have_text("A model's verified facts")
    saving.select_option(label="Nothing")
    screen.says("Every fact waits for you")
    assert lan.config.current.inbox_auto_accept is False
    mode.select_option(label="By rules only")
    screen.says("They wait for you in the Inbox")
    saving.select_option(label="Also what rules find")
    screen.says("and saves what they find")
    saving.select_option(label="A model's verified facts")
    screen.says("They wait for you in the Inbox")
    assert (lan.config.current.inbox, lan.config.current.inbox_auto_accept) == ("rules", None)

    def enter(label, number):
        screen.field(label).fill(number)
        screen.field(label).blur()

    enter("Tokens a day", "5000")
    screen.says("0 of 5,000 tokens today")
    room = "Room for the profile, in bytes"
    enter(room, "70000")
    expect(screen.notice).to_contain_text("from 0 to 65,536")
    expect(screen.field(room)).to_have_value("6144")
    enter(room, "1200")
    expect(screen.item("长", "Who you are")).to_contain_text("Does not fit")
    expect(screen.item("Left", "Who you are")).not_to_contain_text("Does not fit")
    enter(room, "0")
    screen.says("The profile is off")


def test_imported_chats_are_learned_from_only_after_the_estimate(visit, lan, api):
    screen = visit("Data")
    export = json.dumps([chatgpt("I keep bees", "How nice.")]).encode()
    screen.upload("Choose a file", "conversations.json", export)
    screen.press("Import")
    screen.says("This was added")
    screen.open("About you")
    screen.press("Learn from imported chats")
    tokens = api.get("/learn/imported").json()["tokens"]
    expect(screen.role("alertdialog")).to_contain_text(f"about {tokens:,} tokens")
    screen.confirm("Cancel")
    assert not lan.learner.imported.is_waiting
    screen.press("Learn from imported chats")
    screen.confirm("Start")
    expect(screen.role("button", "Stop learning from imports")).to_be_visible()
    assert lan.learner.imported.is_waiting
    screen.press("Stop learning from imports")
    expect(screen.notice).to_contain_text("Stopped")
    assert not lan.learner.imported.is_waiting


def test_the_inbox_says_why_a_fact_waits_and_what_it_would_replace(visit, lan, reader):
    lan.call("lan_remember", {"content": "Lives in Porto", "kind": "profile"})
    chat(lan, "a", "I think I live in Graz now")

    def answer(question):
        old = question["known"][0]["id"]
        return {"facts": [fact("I live in Graz now", "Lives in Graz", unsure=True, replaces=old)]}

    reader.answers = [answer]
    lan.learn()
    screen = visit("Inbox")
    screen.says("Why it waits: the model was not sure.")
    expect(screen.items("Proposals").locator("del, ins")).to_have_text(["Porto", "Graz"])
    screen.press("Accept")
    expect(screen.notice).to_contain_text("replacing 1 older entry")
    assert contents(lan) == ["Lives in Graz"]


def test_learning_describing_and_forgetting_a_wording_read_well_as_changes(visit, lan, reader):
    old = lan.call("lan_remember", {"content": "Is dating Marcus"})["id"]
    lan.call("lan_update", {"id": old, "content": "Is single"})
    chat(lan, "a", "I live in Graz")

    def described(question):
        [entry] = question["entries"]
        return {"entries": [{"id": entry["id"], "kind": "profile", "cues": ["partner"]}]}

    reader.answers = [
        {"facts": [fact("I live in Graz", "Lives in Graz", cues=["home"])]},
        described,
    ]
    lan.learn()
    lan.call("lan_forget", {"keyword": "Marcus"})
    screen = visit("Changes")
    forgot, sorted_, learned = (screen.items("Changes").nth(number) for number in range(3))
    expect(forgot).to_contain_text("Forgotten")
    expect(forgot.locator(".del .prose")).to_have_text("Is dating Marcus")
    expect(sorted_).to_contain_text("Sorted by kind")
    expect(sorted_).to_contain_text("Cues: partner")
    expect(learned).to_contain_text("Learned")
