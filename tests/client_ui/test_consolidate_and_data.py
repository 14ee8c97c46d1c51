"""The Consolidate and Data tabs."""

from playwright.sync_api import expect

from lan_memory.caller import Caller
from tests.client_ui.screen import MARKUP, contents
from tests.dream.world import agreeable, merge, scripted
from tests.support.scripted_model import Reply

LAST_RUN, WAITING = "Changes of the last run", "Waiting for you"


def store(lan, *texts):
    """Repeats too, which `lan_remember` would refuse."""
    with lan.store.change(Caller(), "import") as draft:
        for n, text in enumerate(texts):
            row = {"id": f"m{n}", "content": text, "created_at": f"2025-0{n + 1}-01T12:00:00Z"}
            draft.add("memory", row)


def test_a_preview_changes_nothing_and_a_run_is_undone_in_part_or_whole(visit, lan):
    texts = ["I keep bees", "I keep bees", MARKUP, MARKUP]
    store(lan, *texts)
    screen = visit("Consolidate")
    screen.press("Preview")
    screen.says("Preview: 2 would be applied")
    screen.shows_as_text()
    assert contents(lan) == texts

    screen.press("Consolidate now")
    screen.says("2 applied, 0 held")
    screen.says("only exact repeats")
    assert contents(lan) == ["I keep bees", MARKUP]
    screen.press("Undo", screen.item("bees", LAST_RUN))
    expect(screen.item("bees", LAST_RUN)).to_contain_text("Undone")
    assert contents(lan) == texts[:3]
    screen.press("Preview")
    screen.says("Preview: 1 would be applied")
    screen.says("1 applied, 0 held")
    screen.press("Undo this run")
    expect(screen.role("button", "Undo this run")).to_have_count(0)
    assert contents(lan) == texts


def test_held_changes_are_accepted_edited_and_rejected(model, visit, lan):
    store(
        lan,
        *["I live in Porto", "I live in Graz now"],
        *["I drink green tea at 7", "I drink green tea with lemon"],
        *["My bike is red", "My bike is stolen"],
    )
    answer = {
        "merges": [{"ids": ["m2", "m3"], "content": "I drink green tea"}],
        "supersedes": [{"old": "m0", "new": "m1"}, {"old": "m4", "new": "m5"}],
    }
    model.fallback = scripted(lambda entries: answer)
    screen = visit("Consolidate")
    screen.press("Consolidate now")
    tea = screen.item("green tea", WAITING)
    expect(tea.locator("del")).to_contain_text(["7", "lemon"])
    expect(tea).to_contain_text("It drops")
    assert len(contents(lan)) == 6

    screen.press("Accept", screen.item("Porto", WAITING))
    screen.press("Reject", screen.item("bike", WAITING))
    expect(screen.items(WAITING)).to_have_count(1)
    screen.press("Edit")
    screen.field("Merged text").fill("I drink green tea with lemon at 7")
    screen.press("Accept")
    expect(screen.items(WAITING)).to_have_count(0)
    assert contents(lan) == [
        "I live in Graz now",
        "I drink green tea with lemon at 7",
        "My bike is red",
        "My bike is stolen",
    ]


def test_a_model_that_fails_the_audit_is_named_and_all_that_waits_is_one_press(model, visit, lan):
    store(lan, "I keep bees", "I keep bees on the roof")
    lan.call("lan_remember", {"content": "The lift is out of order", "until": "2020-01-31"})
    before = contents(lan)
    model.fallback = scripted(lambda entries: merge(["m0", "m1"], before[1]), agreeable)
    screen = visit("Consolidate")
    screen.press("Consolidate now")
    screen.says("failed the audit's test")
    expect(screen.item("lift", WAITING)).to_contain_text("2020-01-31")
    assert contents(lan) == before

    screen.press("Accept all")
    screen.says("2 applied, 0 held")
    assert contents(lan) == before[1:2]
    screen.press("Undo", screen.item("lift", LAST_RUN))
    screen.says("1 applied, 0 held")
    assert contents(lan) == before[1:]


def test_the_chinese_page_keeps_the_warning_on_a_supersession(model, visit, lan):
    store(lan, "I live in Porto", "I live in Graz now")
    model.fallback = scripted(lambda entries: {"supersedes": [{"old": "m1", "new": "m0"}]})
    screen = visit("整理", locale="zh-CN")
    screen.press("立即整理")
    screen.says("这只有你能确认。注意：第二条反而更早。")
    expect(screen.notice).to_have_count(0)


def test_a_run_shows_its_progress_and_can_be_cancelled(model, visit, lan):
    store(lan, "I live in Porto", "I live in Graz now")
    model.fallback = lambda _request: Reply(" " * 4000 + "{}", chunk_delay=0.2)
    screen = visit("Consolidate")
    screen.press("Consolidate now")
    expect(screen.role("progressbar", "Asking the model…")).to_be_visible()
    screen.press("Cancel")
    screen.says("Cancelled")
    expect(screen.role("button", "Consolidate now")).to_be_visible()


def test_a_backup_is_made_and_restored(visit, lan):
    store(lan, "before")
    screen = visit("Consolidate")
    screen.press("Back up now")
    expect(screen.items("Backups")).to_contain_text(["Manual"])
    lan.call("lan_remember", {"content": "after"})
    screen.press("Restore")
    screen.confirm("Restore")
    expect(screen.items("Backups")).to_contain_text(["Before a restore", "Manual"])
    assert contents(lan) == ["before"]


def test_a_restore_says_what_stays_forgotten_and_can_bring_it_back(visit, lan):
    store(lan, "I keep bees")
    lan.backups.create()
    lan.call("lan_forget", {"keyword": "bees"})
    screen = visit("Consolidate")
    screen.press("Restore")
    screen.confirm("Restore")
    screen.says("still in the trash: 1.")
    expect(screen.items("Backups")).to_have_count(2)
    assert contents(lan) == []
    screen.press("Restore", screen.item("Manual", "Backups"))
    screen.role("checkbox", "Also bring back what I forgot or erased since").check()
    screen.confirm("Restore")
    expect(screen.items("Backups")).to_have_count(3)
    assert contents(lan) == ["I keep bees"]


def test_an_import_is_previewed_applied_and_undone(visit, lan):
    store(lan, "I keep bees")
    screen = visit("Data")
    lines = ["I keep bees", "周五要提交季度预算", MARKUP]
    screen.upload("Choose a file", "事实 & notes.txt", "\r\n".join(lines).encode("utf-16"))
    screen.says("Recallable 2")
    screen.says("Skipped 1: Already stored")
    screen.shows_as_text()
    assert contents(lan) == ["I keep bees"]

    screen.page.reload()
    screen.says("事实 & notes.txt")
    screen.press("Import")
    screen.says("3 recallable")
    assert contents(lan) == lines
    screen.press("Undo this import")
    screen.says("1 recallable")
    assert contents(lan) == ["I keep bees"]


def test_an_unknown_file_is_explained(visit):
    screen = visit("Data")
    screen.upload("Choose a file", "photo.jpg", bytes(range(256)) * 4)
    expect(screen.root.locator(".warning")).to_contain_text("photo.jpg")
    screen.press("Done")
    expect(screen.role("button", "Choose a file")).to_be_visible()


def test_an_export_downloads_and_has_nothing_new_to_import(visit, lan):
    store(lan, "我养蜜蜂")
    screen = visit("Data")
    readable, lossless = screen.download("Export Markdown"), screen.download("Export JSONL")
    assert readable.suggested_filename.endswith(".md")
    assert "我养蜜蜂" in readable.path().read_text("utf-8")
    screen.upload("Choose a file", lossless.suggested_filename, lossless.path().read_bytes())
    screen.says("nothing new")
    expect(screen.role("button", "Import")).to_be_disabled()
    screen.press("Cancel")
    expect(screen.role("button", "Choose a file")).to_be_visible()
