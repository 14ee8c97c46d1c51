"""The Inbox and History tabs."""

from playwright.sync_api import expect

from lan_memory.caller import Caller
from tests.client_ui.screen import MARKUP, chat, contents


def test_proposals_are_accepted_edited_and_rejected(visit, lan):
    said = "I am allergic to peanuts.", "My daughter's name is Ivy.", "I live in Graz."
    chat(lan, "a", "Help me plan the week", *said)
    screen = visit("Inbox")
    expect(screen.role("tab", "Inbox 3")).to_be_visible()
    expect(screen.item("Graz", "Proposals")).to_contain_text("You said: I live in Graz")
    screen.press("Accept", screen.item("peanuts", "Proposals"))
    screen.press("Reject", screen.item("Graz", "Proposals"))
    expect(screen.items("Proposals")).to_have_count(1)
    screen.press("Edit")
    screen.field("Text").fill("Ivy is my daughter")
    screen.press("Accept")
    screen.says("Nothing is waiting")
    assert contents(lan) == ["I am allergic to peanuts", "Ivy is my daughter"]
    screen.open("Recallable")
    expect(screen.item("Ivy")).to_contain_text("DSH · “Help me plan the week”")


def test_a_page_of_proposals_is_accepted_with_an_open_edit_and_undone_at_once(visit, lan):
    chat(lan, "a", "I am allergic to peanuts.", "My daughter's name is Ivy.", "I live in Graz.")
    screen = visit("Inbox")
    screen.press("Edit", screen.item("Graz", "Proposals"))
    screen.field("Text").fill("I live near Graz")
    screen.press("Accept these")
    screen.says("3 recallable")
    screen.says("Nothing is waiting")
    assert {"I live near Graz", "I am allergic to peanuts"} < set(contents(lan))
    screen.undo(after="Saved under Recallable")
    expect(screen.items("Proposals")).to_have_count(3)
    assert contents(lan) == []


def test_a_double_click_rejects_one_page(visit, lan):
    with lan.store.change(Caller(), "propose") as draft:
        for number in range(60):
            draft.add("inbox", {"content": f"fact {number}"})
    screen = visit("Inbox")
    screen.press("Reject these")
    screen.says("1–25 of 35")
    screen.role("button", "Reject these").hover()
    screen.page.mouse.down(click_count=2)
    screen.page.mouse.up(click_count=2)
    screen.undo(after="Rejected")
    screen.says("1–25 of 60")


def test_the_journal_is_searched_and_shown_as_text(visit, lan):
    chat(lan, "a", "How should we deploy the shop?", reply=MARKUP)
    chat(lan, "b", "帮我看看季度预算的表格")
    screen = visit("History")
    expect(screen.items("Journal")).to_have_count(2)
    screen.field("Search earlier chats").fill("deploy")
    expect(screen.items("Journal")).to_have_count(1)
    screen.items("Journal").locator("summary").click()
    expect(screen.items("Journal").locator(".prose").last).to_have_text(MARKUP)
    screen.shows_as_text()


def test_the_focus_note_is_written_reaches_a_new_chat_and_is_cleared(visit, lan):
    screen = visit("History")
    screen.press("Write one")
    screen.field("What are you working on?").fill("Moving the shop to Postgres")
    screen.field("Next steps, one on each line").press_sequentially("dump\nload")
    screen.press("Save")
    expect(screen.items("Next steps")).to_have_text(["dump", "load"])
    assert "Moving the shop to Postgres" in lan.prompt("hi", session="new")
    screen.press("Clear")
    screen.says("None yet")


def test_a_chat_is_taken_off_the_record_and_erased(visit, lan, api):
    chat(lan, "a", "How should we deploy the shop?")
    screen = visit("History")
    screen.open("Chats")
    screen.press("Stop recording")
    expect(screen.items("Chats")).to_contain_text(["Off the record"])
    lan.end_turn(Caller("dsh", "a"), 9, "And how do we roll it back?", ["Carefully."])
    assert api.get("/history").json()["count"] == 1
    screen.press("Erase")
    screen.confirm("Erase")
    expect(screen.report("Erased for good")).to_contain_text("Gone: 1 turn.")
    assert api.get("/history").json()["count"] == 0
