import errno
import json
import os
import shutil
import stat
import subprocess
import sys
import time
from pathlib import Path

import pytest

from lan_memory import Caller
from lan_memory.errors import ConflictError, StorageError
from lan_memory.memory.fields import Fields
from lan_memory.store import files, transaction
from tests.support.entries import add_many, contents, layer_bytes, pin, remember, rows_on_disk
from tests.support.lans import OpenLan


def append(path, data):
    with path.open("ab") as file:
        file.write(data if isinstance(data, bytes) else data.encode())


def test_the_old_plugins_store_opens_whole_and_reading_changes_nothing(legacy_dir, lan):
    before = layer_bytes(legacy_dir)
    status = lan.status()
    assert (status["pinned"], status["memory"], status["experience"]) == (6, 30, 9)
    assert status["faults"] == []
    assert [e.row for e in lan.store.entries("memory")] == rows_on_disk(legacy_dir / "memory.jsonl")
    assert contents(lan, "pinned")[-1] == "周报分三段：\n本周完成\n下周计划与风险"
    assert layer_bytes(legacy_dir) == before


def test_a_row_without_an_id_keeps_one_id_across_restarts(legacy_dir, lan):
    last = list(lan.store.entries("experience"))[-1]
    shutil.rmtree(legacy_dir / "index")
    with OpenLan(legacy_dir) as reopened:
        assert reopened.forgetting.remove("experience", last.id, Caller()).entries == [last]


def test_there_is_no_cap(lan):
    add_many(lan, [f"fact {number}" for number in range(1200)])
    assert len(contents(lan)) == lan.store.count("memory") == 1200


def test_a_hand_edit_and_our_edit_both_survive(lan, data_dir):
    first = remember(lan, "first")
    append(data_dir / "memory.jsonl", '{"content": "by hand", "mine": [1]}\n')
    lan.memories.edit("memory", first, Fields("edited"), Caller())
    assert contents(lan) == ["edited", "by hand"]
    assert (data_dir / "memory.jsonl").read_text().endswith('{"content": "by hand", "mine": [1]}\n')


def test_an_editor_that_saves_during_our_rewrite_loses_nothing(lan, data_dir, monkeypatch):
    first, write_plan = remember(lan, "first"), transaction.Transaction._write_plan

    def save_in_the_editor(self):
        monkeypatch.setattr(transaction.Transaction, "_write_plan", write_plan)
        write_plan(self)
        append(data_dir / "memory.jsonl", '{"content": "saved meanwhile"}\n')

    monkeypatch.setattr(transaction.Transaction, "_write_plan", save_in_the_editor)
    lan.memories.edit("memory", first, Fields("edited"), Caller())
    assert contents(lan) == ["edited", "saved meanwhile"]


def test_an_edit_to_a_row_that_an_editor_just_changed_is_refused(lan, data_dir):
    entry = lan.store.get("memory", remember(lan, "first"))
    path = data_dir / "memory.jsonl"
    with pytest.raises(ConflictError), lan.store.change(Caller(), "edit") as draft:
        draft.replace(entry, {"content": "ours"})
        path.write_text(path.read_text().replace("first", "theirs"))
    assert contents(lan) == ["theirs"]


def test_what_an_editors_stale_buffer_overwrites_is_in_the_trash(lan, data_dir):
    remember(lan, "first")
    stale = (data_dir / "memory.jsonl").read_bytes()
    lost = remember(lan, "written meanwhile")
    (data_dir / "memory.jsonl").write_bytes(stale)
    assert lan.call("lan_restore", {"id": lost})["restored"] == 1
    assert contents(lan) == ["first", "written meanwhile"]


@pytest.mark.parametrize(
    "line", [b"{broken", b"null", b'{"id":"x"}', '{"content":"上海"}'.encode("gbk"), b"[" * 100_000]
)
def test_an_unreadable_line_is_reported_and_survives_a_rewrite(lan, data_dir, line):
    remember(lan, "first")
    append(data_dir / "memory.jsonl", line + b"\n")
    remember(lan, "second")
    assert lan.call("lan_forget", {"keyword": "first"})["removed"] == 1
    assert line + b"\n" in (data_dir / "memory.jsonl").read_bytes()
    assert "memory.jsonl, line 1" in lan.status()["faults"][0]
    assert contents(lan) == ["second"]


def test_a_torn_last_line_does_not_swallow_the_next_write(lan, data_dir):
    remember(lan, "first")
    for name in ("memory.jsonl", "history.jsonl"):
        append(data_dir / name, '{"id":"torn","content":"ha')
    remember(lan, "second")
    shutil.rmtree(data_dir / "index")
    assert contents(lan) == ["first", "second"]
    lan.changes.undo()
    assert contents(lan) == ["first"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.parametrize("name", ["memory.jsonl", "pinned.md"])
def test_a_file_as_notepad_saves_it_reads_and_takes_writes(legacy_dir, lan, encoding, name):
    layer = Path(name).stem
    clean = contents(lan, layer)
    text = (legacy_dir / name).read_text("utf-8").rstrip("\n")
    (legacy_dir / name).write_text(f"\n{text}", encoding, newline="\r\n")
    assert contents(lan, layer) == clean
    lan.memories.add(layer, Fields("café → 上海"), Caller())
    shutil.rmtree(legacy_dir / "index")
    assert contents(lan, layer) == [*clean, "café → 上海"]


def test_copied_lines_are_separate_entries(lan, data_dir):
    remember(lan, "one")
    line = (data_dir / "memory.jsonl").read_text()
    append(data_dir / "memory.jsonl", line + line.replace("one", "two"))
    assert len({entry.id for entry in lan.store.entries("memory")}) == 3
    lan.call("lan_forget", {"keyword": "two"})
    assert contents(lan) == ["one", "one"]


def test_half_an_emoji_from_javascript_opens(lan, data_dir):
    data_dir.mkdir()
    (data_dir / "memory.jsonl").write_text('{"id":"a","content":"whale \\ud83d"}\n')
    lan.memories.edit("memory", "a", Fields(tags=["x"]), Caller())
    assert rows_on_disk(data_dir / "memory.jsonl")[0]["content"] == "whale \ud83d"
    assert lan.call("lan_list")["items"][0]["content"].startswith("whale")


@pytest.mark.parametrize("damage", ["deleted", "garbage", "emptied", "overwritten inside"])
def test_a_damaged_index_is_rebuilt(lan, data_dir, damage):
    add_many(lan, [f"fact {number}" for number in range(300)])
    lan.trash.items()
    lan.close()
    for path in (data_dir / "index").glob("*.sqlite"):
        data = path.read_bytes()
        replacements = {"garbage": b"x" * 5000, "overwritten inside": data[:4096] + data[:4095:-1]}
        path.unlink() if damage == "deleted" else path.write_bytes(replacements.get(damage, b""))
    with OpenLan(data_dir) as reopened:
        assert len(contents(reopened)) == 300
        assert len(reopened.changes.undo().reverted) == 300


def test_an_index_deleted_while_in_use_is_rebuilt(lan, data_dir):
    remember(lan, "first")
    shutil.rmtree(data_dir / "index")
    remember(lan, "second")
    assert contents(lan) == ["first", "second"]
    assert (data_dir / "index" / "entries.sqlite").exists()


def test_adding_and_reading_never_scan_the_file(lan, monkeypatch):
    remember(lan, "first")
    monkeypatch.setattr(files.Files, "lines", lambda *_: pytest.fail("scanned"))
    remember(lan, "second")
    assert contents(lan) == ["first", "second"]


@pytest.mark.parametrize(("refused_seconds", "is_saved"), [(0.2, True), (3600, False)])
def test_a_refused_rename_is_retried_or_fails_cleanly(lan, monkeypatch, refused_seconds, is_saved):
    pin(lan, "a", "old")
    replace, until = Path.replace, time.monotonic() + refused_seconds

    def refuse(source, target):
        if target.name == "pinned.md" and time.monotonic() < until:
            raise PermissionError(errno.EACCES, "Access is denied")
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", refuse)
    if is_saved:
        pin(lan, "b", "new")
    else:
        with pytest.raises(StorageError, match="close any program"):
            pin(lan, "a", "new")
    assert contents(lan, "pinned") == ["old", "new"][: 1 + is_saved]
    assert not list(lan.data_dir.glob(files.TEMPORARY_PATTERN))


@pytest.mark.parametrize("tool", ["lan_remember", "lan_forget", "lan_pin"])
def test_a_disk_that_fills_at_any_step_changes_nothing(lan, data_dir, monkeypatch, tool):
    remember(lan, "first")
    before, fsync = layer_bytes(data_dir), os.fsync
    for room in range(100):
        left = iter(range(room))

        def sync_while_there_is_room(handle, left=left):
            if stat.S_ISREG(os.fstat(handle).st_mode) and next(left, None) is None:
                raise OSError(errno.ENOSPC, "No space left on device")
            fsync(handle)

        with monkeypatch.context() as patch:
            patch.setattr(os, "fsync", sync_while_there_is_room)
            try:
                lan.call(tool, {"content": "second", "keyword": "first", "tag": "t"})
                break
            except StorageError as error:
                assert "Free some disk space" in str(error)
        assert contents(lan) == ["first"]
        assert layer_bytes(data_dir) == before
    assert room > 0
    assert layer_bytes(data_dir) != before


@pytest.mark.skipif(os.name == "nt", reason="Windows has no mode bits")
def test_everything_is_private(lan, data_dir):
    remember(lan, "first")
    pin(lan, "a", "b")
    lan.backups.create()
    lan.prompt("hi", session="s")
    assert [p for p in [data_dir, *data_dir.rglob("*")] if p.stat().st_mode & 0o077] == []


def test_a_linked_file_stays_a_link(lan, data_dir, tmp_path):
    data_dir.mkdir()
    (tmp_path / "notes.md").write_text("[a] one\n")
    (data_dir / "pinned.md").symlink_to(tmp_path / "notes.md")
    pin(lan, "b", "two")
    assert (tmp_path / "notes.md").read_text() == "[a] one\n[b] two\n"


def test_four_processes_lose_no_write(data_dir, lan):
    script = (
        "import sys; from lan_memory import Lan; lan = Lan()\n"
        "for n in range(250): lan.call('lan_remember', {'content': f'{sys.argv[1]} {n}'})"
    )
    writers = [subprocess.Popen([sys.executable, "-c", script, name]) for name in "abcd"]
    assert [writer.wait() for writer in writers] == [0] * 4
    expected = {f"{name} {number}" for name in "abcd" for number in range(250)}
    lines = (data_dir / "memory.jsonl").read_text().splitlines()
    assert sorted(json.loads(line)["content"] for line in lines) == sorted(expected)
    assert set(contents(lan)) == expected


def test_a_refused_deletion_is_retried(lan, monkeypatch):
    unlink, refusals = Path.unlink, [PermissionError(errno.EACCES, "In use")] * 3

    def refuse(path, missing_ok=False):
        if path.name == "plan.json" and refusals:
            raise refusals.pop()
        unlink(path, missing_ok)

    monkeypatch.setattr(Path, "unlink", refuse)
    pin(lan, "a", "saved")
    assert contents(lan, "pinned") == ["saved"]


@pytest.mark.skipif(os.name != "posix", reason="Windows has no file modes.")
def test_a_file_of_the_old_plugin_becomes_private_when_it_is_added_to(legacy_dir, lan):
    (legacy_dir / "memory.jsonl").chmod(0o644)
    remember(lan, "new")
    assert stat.S_IMODE((legacy_dir / "memory.jsonl").stat().st_mode) == 0o600


def test_a_fault_ends_when_another_process_has_read_the_mended_file(lan, data_dir):
    (data_dir / "memory.jsonl").mkdir(parents=True)
    assert "Cannot read" in lan.store.faults()[0]
    (data_dir / "memory.jsonl").rmdir()
    with OpenLan() as other:
        remember(other, "mended")
    assert lan.store.faults() == []


@pytest.mark.parametrize(
    ("layer", "name", "line"),
    [("memory", "memory.jsonl", '{"content":"%s"}\n'), ("pinned", "pinned.md", "[a] %s\n")],
)
def test_a_huge_entry_is_kept_and_named_but_not_indexed(lan, data_dir, layer, name, line):
    huge = line % ("word " * 400_001)
    lan.store.files.write_text(name, line % "old" + huge)
    assert contents(lan, layer) == ["old"]
    assert "line 2, is kept but not used: it has over 2,000,000" in lan.store.faults()[0]
    lan.forgetting.forget(layer, "old", Caller())
    assert (data_dir / name).read_text() == huge


def test_an_endless_line_stops_only_its_own_layer(lan, monkeypatch):
    monkeypatch.setattr(files, "MAX_LINE_CHARACTERS", 1000)
    lan.store.files.write_text("memory.jsonl", "\0" * 1001)
    pin(lan, "a", "saved")
    assert contents(lan, "pinned") == ["saved"]
    assert "memory.jsonl is not used: a line has over 1,000" in lan.store.faults()[0]
