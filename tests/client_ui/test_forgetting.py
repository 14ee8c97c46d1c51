"""Forgetting, the trash, and erasing with its preview and its report."""

import json

from playwright.sync_api import expect

from lan_memory.caller import Caller
from tests.client_ui.screen import MARKUP, chat, contents
from tests.support.lans import files_holding
from tests.transfer.exports import chatgpt

WORDS = "A word or phrase to forget"
WHOLE = "Entries, with all their versions"


def say_and_save(lan, session, message, content):
    caller = Caller("dsh", session)
    lan.begin_turn(caller, message)
    lan.call("lan_remember", {"content": content}, caller)
    lan.end_turn(caller, 0, message, ["Noted."])


def open_trash(visit):
    screen = visit("Recallable")
    screen.open("Trash")
    return screen


def test_the_trash_restores_and_erases_only_when_confirmed(visit, lan):
    for text in ("keep me", "erase me"):
        lan.call("lan_remember", {"content": text})
    lan.call("lan_forget", {"keyword": "me"})
    screen = open_trash(visit)
    screen.press("Erase", screen.item("keep me", "Trash"))
    screen.confirm("Cancel")
    screen.press("Restore", screen.item("keep me", "Trash"))
    expect(screen.texts("Trash")).to_have_text(["erase me"])
    screen.press("Empty the trash")
    screen.confirm("Erase")
    screen.says("The trash is empty")
    assert contents(lan) == ["keep me"]
    assert not lan.trash.items()


def test_emptying_the_trash_takes_only_what_it_shows(visit, lan):
    for text in ("old apple", "old apple pie", "old pear"):
        lan.call("lan_remember", {"content": text})
    lan.call("lan_pin", {"tag": "a", "content": "old pin"})
    lan.call("lan_forget", {"keyword": "old"})
    lan.forgetting.forget("pinned", "old", Caller())
    screen = open_trash(visit)
    screen.field("Search the trash").fill("apple")
    screen.press("Erase 2 matches")
    expect(screen.items(WHOLE)).to_have_count(2)
    screen.confirm("Erase")
    screen.press("Done")
    assert {change.entry.content for change in lan.trash.items()} == {"old pear", "old pin"}
    screen.field("Search the trash").fill("")
    screen.press("Empty the trash")
    screen.confirm("Erase")
    screen.press("Done")
    assert [change.entry.content for change in lan.trash.items()] == ["old pin"]


def test_a_purge_is_previewed_and_its_report_stays(visit, lan, api):
    say_and_save(lan, "a", f"My locker code is in the blue folder {MARKUP}", "Code in blue folder")
    lan.call("lan_exp_record", {"category": "x", "content": "Look for the code in blue folder"})
    api.post("/backups").raise_for_status()
    [backup] = api.get("/backups").json()["items"]
    screen = visit("Recallable")
    screen.page.clock.install()
    screen.press("Forget")
    screen.open("Trash")
    screen.press("Erase")
    expect(screen.texts(WHOLE)).to_have_text(["Code in blue folder"])
    expect(screen.items("Turns, moods and notes").first).to_contain_text("My locker code")
    screen.shows_as_text()
    screen.confirm("Erase")
    report = screen.report("Erased for good")
    expect(report).to_contain_text("Gone: 1 entry · 1 turn")
    screen.page.clock.fast_forward("10:00")
    expect(report).to_contain_text(backup["name"], use_inner_text=True)
    expect(report).to_contain_text("Look for the code in blue folder", use_inner_text=True)


def test_a_chat_s_preview_follows_the_box_and_try_is_cleared(visit, lan, data_dir):
    say_and_save(lan, "a", "Plan dinners, given my walnut allergy", "Allergic to walnuts")
    screen = visit("Persona")
    screen.field("A message to try").fill("Can I eat walnuts?")
    screen.press("Try")
    expect(screen.root.locator("pre")).to_contain_text("Allergic to walnuts")
    screen.open("History")
    screen.open("Chats")
    screen.page.set_viewport_size({"width": 320, "height": 480})
    screen.press("Erase")
    expect(screen.role("alertdialog").locator(".prose").first).to_be_visible()
    expect(screen.role("button", "Cancel")).to_be_in_viewport()
    expect(screen.texts("Entries saved from this chat")).to_have_text(["Allergic to walnuts"])
    expect(screen.items(WHOLE)).to_have_count(0)
    screen.field("Also erase the memories saved from it").check()
    expect(screen.texts(WHOLE)).to_have_text(["Allergic to walnuts"])
    expect(screen.items("Entries saved from this chat")).to_have_count(0)
    assert contents(lan) == ["Allergic to walnuts"]
    screen.confirm("Erase")
    screen.press("Done")
    assert files_holding(data_dir, "walnut") == []
    screen.open("Persona")
    expect(screen.field("A message to try")).to_be_visible()
    expect(screen.root).not_to_contain_text("Allergic")


def test_an_imported_chat_is_listed_by_its_title_and_erased(visit, api):
    screen = visit("Data")
    export = json.dumps([chatgpt("How do I split a hive?", "In spring.", title="Bees")]).encode()
    screen.upload("Choose a file", "conversations.json", export)
    screen.press("Import")
    screen.says("This was added")
    screen.open("History")
    screen.open("Chats")
    expect(screen.texts("Chats")).to_have_text(["Bees"])
    screen.press("Erase")
    screen.confirm("Erase")
    screen.press("Done")
    expect(screen.items("Chats")).to_have_count(0)
    assert api.get("/history").json()["count"] == 0


def test_what_was_only_said_is_forgotten_and_restored(visit, lan):
    chat(lan, "a", "Draft a letter about the Zanzibar lawsuit")
    lan.call("lan_pin", {"tag": "a", "content": "Born in Zanzibar"})

    def found():
        return "lawsuit" in str(lan.call("lan_search_history", {"query": "letter"}, asker))

    asker = Caller("dsh", "b", "shop-0123abcd")
    assert found()
    screen = visit()
    screen.unfold("Forget something that you said")
    screen.field(WORDS).fill("Timbuktu")
    screen.press("Forget it")
    expect(screen.report("Nothing was forgotten")).to_contain_text("Timbuktu")
    screen.press("Done")
    screen.field(WORDS).fill("zanzibar")
    screen.press("Forget it")
    expect(screen.report("Forgotten")).to_contain_text("1 turn of chat")
    expect(screen.report("Forgotten")).to_contain_text("1 entry under Pinned still has")
    screen.press("Done")
    assert not found()
    screen.open("Recallable")
    screen.open("Trash")
    expect(screen.item("zanzibar", "Trash")).to_contain_text("Said in a chat")
    screen.press("Restore")
    screen.says("The trash is empty")
    assert found()


def test_an_earlier_wording_is_forgotten_and_restored(visit, lan):
    entry = lan.call("lan_remember", {"content": "Is dating Marcus"})["id"]
    lan.call("lan_update", {"id": entry, "content": "Is single"})
    screen = visit("History")
    screen.open("Forget")
    screen.field(WORDS).fill("Marcus")
    screen.press("Forget it")
    expect(screen.report("Forgotten")).to_contain_text("1 earlier wording")
    screen.press("Done")
    assert lan.store.get("memory", entry).wordings == ["Is single"]
    screen.open("Recallable")
    screen.open("Trash")
    expect(screen.item("Is dating Marcus", "Trash")).to_contain_text("Earlier wording")
    screen.press("Restore")
    screen.says("The trash is empty")
    assert lan.store.get("memory", entry).wordings == ["Is single", "Is dating Marcus"]


def test_a_wide_match_is_asked_about_and_a_project_s_entry_is_named(visit, lan):
    for number in range(6):
        lan.call("lan_remember", {"content": f"tea number {number}"})
    local = {"content": "tea is the shop's mascot", "scope": "project"}
    lan.call("lan_remember", local, Caller(project="shop-0123abcd"))
    screen = visit("History")
    screen.open("Forget")
    screen.field(WORDS).fill("tea")
    screen.press("Forget it")
    screen.confirm("Cancel")
    assert len(contents(lan)) == 7
    screen.press("Forget it")
    screen.confirm("Forget")
    expect(screen.texts("Entries of another project or story")).to_have_text([local["content"]])
    screen.press("Done")
    assert contents(lan) == [local["content"]]
    screen.undo(after="Moved to the trash")
    screen.says("7 recallable")
