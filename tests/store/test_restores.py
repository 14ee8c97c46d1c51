"""Restoring a backup, and undoing that, beside damage, forgetting and erasing."""

import shutil

import pytest

from lan_memory import Caller
from lan_memory.errors import ConflictError, StorageError
from lan_memory.runtime.erasure import Erasure, Failure
from lan_memory.store import files
from tests.support.entries import contents, erase_chat, pin, purge, remember, restore
from tests.support.lans import files_holding

SECRET = "My diagnosis is zebrafever"


def say(lan, chat, message, *, saving=None):
    caller = Caller(session=chat)
    lan.begin_turn(caller, message)
    saved = saving and lan.call("lan_remember", {"content": saving}, caller)["id"]
    lan.end_turn(caller, message, message, f"<mood>\nVibe: about {message}\n</mood>\nNoted.")
    return saved


def said(lan):
    return sorted(turn["user"] for turn in lan.history.search(limit=100).items)


def on_disk(lan):
    names = set(lan.backups.data_files()) - {"history.jsonl"}
    return {name: data for name in names if (data := (lan.data_dir / name).read_bytes())}


@pytest.fixture
def backup(lan):
    say(lan, "old", "The boiler is leaking", saving="Has a gas boiler")
    return lan.backups.create().path


DAMAGE = {
    "zeros": lambda data: b"\0" * len(data),
    "endless zeros": lambda data: b"\0" * 20_000,
    "cut off": lambda data: data[: len(data) // 2],
    "cut off in UTF-16": lambda data: data.decode().encode("utf-16")[:-3],
    "noise": lambda data: bytes(range(255, 0, -1)),
}


@pytest.mark.parametrize("damage", [*DAMAGE, "a folder"])
@pytest.mark.parametrize("has_index", [True, False])
def test_a_restore_works_over_damage_to_every_file(lan, data_dir, monkeypatch, damage, has_index):
    monkeypatch.setattr(files, "MAX_LINE_CHARACTERS", 10_000)
    pin(lan, "diet", "No peanuts")
    lan.forgetting.remove("memory", say(lan, "a", "I keep bees", saving="Keeps bees"), Caller())
    say(lan, "b", "The boiler is leaking", saving="Has a gas boiler")
    backup, whole = lan.backups.create(), on_disk(lan)
    for path in (data_dir / name for name in [*lan.backups.data_files(), "store.json"]):
        if damage in DAMAGE:
            path.write_bytes(DAMAGE[damage](path.read_bytes()))
        elif path.name == "memory.jsonl":
            path.unlink()
            path.mkdir()
    if not has_index:
        shutil.rmtree(data_dir / "index")
    restore(lan, lan.backups.find(backup.name).path)
    assert on_disk(lan) == whole
    assert (contents(lan), said(lan)) == (["Has a gas boiler"], ["The boiler is leaking"])
    assert lan.status()["faults"] == []


def test_undoing_a_restore_brings_every_file_back_and_can_itself_be_undone(lan, backup):
    say(lan, "old", "The plumber comes on Friday")
    say(lan, "new", "I keep bees", saving="Keeps bees")
    lan.call("lan_focus", {"text": "Mend the boiler"})
    lan.call("lan_forget", {"keyword": "gas boiler"})
    before = on_disk(lan)
    restore(lan, backup, with_forgotten=True)
    restored = on_disk(lan)
    assert (said(lan), "focus.json" in restored) == (["The boiler is leaking"], False)
    undone = lan.changes.undo()
    assert (on_disk(lan), undone.kept, undone.note) == (before, [], "")
    assert said(lan) == ["I keep bees", "The plumber comes on Friday"]
    lan.changes.undo(undone.operation)
    assert on_disk(lan) == restored


def test_undoing_a_restore_keeps_the_turns_since(lan, backup):
    say(lan, "new", "I keep bees")
    lan.call("lan_focus", {"text": "Mend the boiler"})
    operation = restore(lan, backup).operation
    say(lan, "new", "The hive swarmed", saving="Lost a swarm")
    assert lan.changes.undo(operation).kept == []
    assert said(lan) == ["I keep bees", "The boiler is leaking", "The hive swarmed"]
    moods = lan.store.files.read_text("mood.jsonl").splitlines()
    assert [word in mood for word, mood in zip(["boiler", "bees", "hive"], moods, strict=True)] == [
        True
    ] * 3
    assert "Mend the boiler" in lan.focus.digest(Caller(session="next"))
    assert contents(lan) == ["Has a gas boiler", "Lost a swarm"]


@pytest.mark.parametrize("saved", ["before the backup", "after the backup", "after the restore"])
def test_undoing_a_restore_does_not_bring_back_what_was_purged_since(lan, data_dir, saved):
    def save(when):
        return say(lan, "doctor", SECRET, saving=SECRET) if when == saved else None

    say(lan, "old", "The boiler is leaking")
    entry_id = save("before the backup")
    backup = lan.backups.create().path
    entry_id = entry_id or save("after the backup")
    say(lan, "friend", f"Guess what. {SECRET.upper()}!")
    say(lan, "new", "I keep bees", saving="Keeps bees")
    operation = restore(lan, backup).operation
    purge(lan, entry_id or save("after the restore"))
    lan.changes.undo(operation)
    assert said(lan) == ["Guess what. [erased]!", "I keep bees", "The boiler is leaking"]
    assert contents(lan) == ["Keeps bees"]
    assert files_holding(data_dir, "zebrafever") == []


def test_undoing_a_restore_does_not_bring_back_a_wording_that_was_forgotten_and_purged(
    lan, data_dir
):
    entry_id = remember(lan, SECRET)
    backup = lan.backups.create().path
    lan.call("lan_update", {"id": entry_id, "content": "Is well again"})
    lan.call("lan_forget", {"keyword": "zebrafever"})
    remember(lan, "Keeps bees")
    operation = restore(lan, backup, with_forgotten=True).operation
    purge(lan, entry_id)
    lan.changes.undo(operation)
    assert (contents(lan), lan.trash.items()) == (["Keeps bees"], [])
    assert files_holding(data_dir, "zebrafever") == []


@pytest.mark.parametrize("is_resumed", [True, False])
def test_undoing_a_restore_does_not_bring_back_a_chat_erased_since(
    lan, data_dir, backup, is_resumed
):
    say(lan, "old", SECRET)
    say(lan, "new", "I keep bees")
    operation = restore(lan, backup).operation
    erase_chat(lan, "old")
    later = ["Starting afresh here"] * is_resumed
    for message in later:
        say(lan, "old", message)
    lan.changes.undo(operation)
    assert said(lan) == ["I keep bees", *later]
    assert files_holding(data_dir, "zebrafever") == []


def test_an_undo_that_is_cut_short_still_erases_again(lan, data_dir, backup, monkeypatch):
    say(lan, "old", SECRET)
    operation = restore(lan, backup).operation
    erase_chat(lan, "old")
    with monkeypatch.context() as patch, pytest.raises(StorageError, match="came back"):
        patch.setattr(Erasure, "erase", lambda *_: Failure("", "The disk is full."))
        lan.changes.undo(operation)
    lan.scheduler.tick()
    assert files_holding(data_dir, "zebrafever") == []


@pytest.mark.parametrize("marked", ["before", "after"])
def test_neither_a_restore_nor_its_undo_puts_a_chat_back_on_the_record(lan, backup, marked):
    say(lan, "old", "The plumber comes on Friday")
    if marked == "before":
        lan.turns.set_off_record("old", True)
    operation = restore(lan, backup).operation
    if marked == "after":
        lan.turns.set_off_record("old", True)
    assert lan.chats.get("old").notes == []
    lan.changes.undo(operation)
    assert lan.chats.get("old").notes == []
    assert lan.end_turn(Caller(session="old"), 9, "I live in Graz", ["Noted."]) is None


def test_what_was_only_said_and_then_forgotten_stays_so_after_an_older_backup(lan):
    say(lan, "chat", SECRET)
    backup = lan.backups.create().path
    lan.call("lan_forget", {"keyword": "zebrafever"})
    restore(lan, backup)
    assert said(lan) == []
    assert "zebrafever" not in lan.prompt("How am I?", session="next")
    lan.call("lan_restore", {"keyword": "zebrafever"})
    assert said(lan) == [SECRET]


def test_an_open_chat_is_told_what_a_restore_took_away(lan, backup):
    pin(lan, "dose", "Takes 10 mg")
    entry_id, chat = remember(lan, "Lives in Graz", kind="profile"), Caller(session="open")
    assert "Graz" in lan.begin_turn(chat, "hello").tail
    restore(lan, backup)
    note = lan.begin_turn(chat, "and now?").note
    assert ("Takes 10 mg" in note, entry_id[-6:] in note) == (True, True)


def test_a_list_can_be_imported_again_after_a_restore_took_it_away(lan, backup, cli, tmp_path):
    (tmp_path / "list.md").write_text("- Keeps bees\n- 喜欢乌龙茶\n", "utf-8")
    cli("import", "list.md", "--yes")
    restore(lan, backup)
    assert contents(lan) == ["Has a gas boiler"]
    cli("import", "list.md", "--yes")
    assert contents(lan) == ["Has a gas boiler", "Keeps bees", "喜欢乌龙茶"]


def test_without_its_safety_backup_an_undo_says_what_it_could_not_do(lan, backup):
    say(lan, "new", "I keep bees", saving="Keeps bees")
    safety = restore(lan, backup).safety
    safety.path.unlink()
    assert safety.name in lan.changes.undo().note
    assert (contents(lan)[-1], lan.changes.operations()[0][1].partly) == ("Keeps bees", True)


def test_undoing_a_restore_that_changed_nothing_is_refused(lan, backup):
    restore(lan, backup)
    with pytest.raises(ConflictError, match="already as it was"):
        lan.changes.undo()
