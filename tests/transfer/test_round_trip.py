"""What an export carries of chats, and what it must not."""

from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from lan_memory.caller import Caller
from lan_memory.chats.bond import BondNote
from lan_memory.chats.journal_format import JournalEntry
from lan_memory.chats.state import Note
from tests.support.lans import OpenLan

SHOP = "shop-0a1b2c3d"


@pytest.fixture
def lived(lan):
    """One chat that left a mood, a summary, a bond note and a focus note, and one more."""
    caller = Caller("dsh", "a", SHOP)
    lan.end_turn(caller, 1, "Plan the zeppelin launch", ["<mood>Vibe: zeppelin joy</mood>Sure."])
    lan.end_turn(Caller("dsh", "b"), 1, "Write a haiku about moss", ["Green."])
    turn = lan.history.search("zeppelin", limit=1).items[0]["turn"]
    summary = Note(text="Planned the zeppelin", at=lan.store.now(), turns=[turn])
    lan.chats.update("a", lambda chat: setattr(chat, "summary", summary))
    entry = JournalEntry(lan.store.clock(), notes=summary.text, session="a", turn="summary-1")
    lan.journal.keep_summary(entry, [turn])
    lan.bonds.add("lan", [BondNote(text="Our zeppelin joke", session="a", turns=[turn])])
    lan.focus.set(Caller(session="b"), "global", "The haiku book")
    return lan


@pytest.fixture
def moved(lived, save, tmp_path):
    with OpenLan(tmp_path / "new") as new:

        def move():
            path = save(b"".join(lived.exporter.export()), "all.jsonl")
            assert not new.importer.apply(new.importer.preview(path), Caller()).skipped
            assert new.importer.preview(path).report.total == 0
            return new

        yield move


def holders(lan, word):
    files = (path for path in lan.data_dir.rglob("*") if path.is_file())
    return [path.name for path in files if word in path.read_bytes()]


def test_the_chat_list_summaries_and_focus_arrive_equal(lived, moved):
    lived.chats.set_off_record("c", True)
    new = moved()
    assert new.chat_list.page(10) == lived.chat_list.page(10)
    assert new.focus.notes() == lived.focus.notes()
    assert new.focus.notes()[SHOP].text == "Planned the zeppelin"
    assert (
        new.history.search("Planned", limit=5).total
        == lived.history.search("Planned", limit=5).total
    )
    assert new.bonds.get("lan") == lived.bonds.get("lan")
    new.changes.undo()
    assert (new.chat_list.page(10), new.focus.notes()) == (([], 0), {})


def test_without_chats_nothing_retells_them(lived):
    lived.focus.set(Caller(), SHOP, "Typed by hand")
    text = b"".join(lived.exporter.export(chats=False))
    assert b"zeppelin" not in text and b"haiku" not in text
    assert b"Typed by hand" in text and lived.bonds.get("lan").met.encode() in text


def test_what_is_forgotten_stays_out(lived, moved):
    lived.call("lan_forget", {"keyword": "zeppelin"})
    assert holders(moved(), b"zeppelin") == []


def test_erasing_an_imported_chat_leaves_no_copy_of_its_notes(moved, erase_chat):
    new = moved()
    erase_chat(new, "a")
    erase_chat(new, "b")
    assert holders(new, b"zeppelin") == holders(new, b"haiku") == []


def test_a_copy_that_an_earlier_import_recorded_goes_too(lived, erase_chat):
    text = lived.store.files.read_text("focus.json")
    with lived.store.change(Caller(), "import") as draft:
        draft.put_file("focus.json", text + "\n")
    erase_chat(lived, "b")
    assert holders(lived, b"haiku") == []


@pytest.fixture
def erase_chat():
    return lambda lan, chat: lan.purging.apply(
        lan.purging.plan.chat(chat, memories=False), Caller()
    )


def test_times_come_from_the_users_clock_and_zone(save, tmp_path):
    now = datetime(2031, 5, 6, 7, tzinfo=ZoneInfo("Asia/Tokyo"))
    with OpenLan(tmp_path / "new", clock=lambda: now, time_zone="Asia/Tokyo") as lan:
        plan = lan.importer.preview(save("content,date\nTea,2025-03-04\nCat,\n", "a.csv"))
    stamps = [entry.created_at for entry, _ in plan.entries]
    assert stamps == ["2025-03-03T15:00:00.000Z", "2031-05-05T22:00:00.000Z"]
