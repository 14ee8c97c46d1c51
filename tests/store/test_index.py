"""The index follows Lan's own writes without reading the file, and must never differ from it."""

import json
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lan_memory import Caller
from lan_memory.memory.fields import Fields
from lan_memory.store import index, transaction
from lan_memory.store.formats import read_blocks
from tests.support.entries import add_many, contents, remember
from tests.support.lans import OpenLan

USER = Caller()
ROWS = [{"id": "a", "content": "one"}, {"id": "a", "content": "two"}, {"content": "three"}]


def write(data_dir, rows):
    data_dir.mkdir(exist_ok=True)
    lines = (json.dumps(row, separators=(",", ":")) + "\n" for row in rows)
    (data_dir / "memory.jsonl").write_text("".join(lines), newline="")


def indexed(lan):
    return [(entry.id, entry.row) for entry in lan.store.entries("memory")]


def on_disk(lan):
    blocks = read_blocks("memory", lan.store.files.lines("memory.jsonl"))
    return [(block.id, block.row) for block in blocks if block.row]


def test_an_edit_and_a_removal_need_no_resync(lan, monkeypatch):
    tea, cat, _ = add_many(lan, ["likes tea", "has a cat", "lives in Graz"])
    assert lan.call("lan_recall", {"query": "tea"})["results"]
    monkeypatch.setattr(index, "resync", lambda *_: pytest.fail("resynced"))
    lan.memories.edit("memory", tea.id, Fields("likes cocoa", ["drinks"]), USER)
    lan.forgetting.remove("memory", cat.id, USER)
    remember(lan, "plays the oboe")
    assert contents(lan) == ["likes cocoa", "lives in Graz", "plays the oboe"]
    assert (lan.store.count("memory"), lan.store.tags("memory")) == (3, {"drinks": 1})
    found = {q: len(lan.call("lan_recall", {"query": q})["results"]) for q in ("cocoa", "cat")}
    assert found == {"cocoa": 1, "cat": 0}


def test_a_save_of_the_same_size_right_after_ours_is_noticed(lan, data_dir, monkeypatch):
    _, second = add_many(lan, ["aaa", "second"])
    commit, path = transaction.Transaction.commit, data_dir / "memory.jsonl"

    def commit_then_edit(self):
        commit(self)
        (data_dir / "swap").write_bytes(path.read_bytes().replace(b'"aaa"', b'"bbb"'))
        (data_dir / "swap").replace(path)

    monkeypatch.setattr(transaction.Transaction, "commit", commit_then_edit)
    lan.forgetting.remove("memory", second.id, USER)
    assert contents(lan) == ["bbb"]


def test_an_unreadable_line_is_renumbered_after_a_removal(lan, data_dir):
    write(data_dir, [ROWS[0], None])
    assert "line 2" in lan.store.faults()[0]
    lan.forgetting.remove("memory", "a", USER)
    assert "line 1" in lan.store.faults()[0]


def test_a_row_that_was_copied_by_hand_goes_to_the_trash_and_comes_back(lan, data_dir):
    write(data_dir, ROWS)
    before = indexed(lan)
    lan.call("lan_forget", {"keyword": "one"})
    assert [change.entry.content for change in lan.trash.items()] == ["one"]
    assert not lan.changes.undo().kept
    assert indexed(lan) == before


def test_a_copy_that_is_restored_alone_leaves_its_original_in_the_trash(lan, data_dir):
    write(data_dir, [row | {"tags": ["both"]} for row in ROWS[:2]])
    lan.call("lan_forget", {"keyword": "both"})
    lan.call("lan_restore", {"keyword": "two"})
    assert [change.entry.content for change in lan.trash.items()] == ["one"]


def test_editing_one_of_many_identical_lines_keeps_the_ids_apart(lan, data_dir):
    write(data_dir, [ROWS[0]] * 4)
    ids = [entry_id for entry_id, _ in indexed(lan)]
    lan.memories.edit("memory", ids[2], Fields("changed"), USER)
    assert [entry_id for entry_id, _ in on_disk(lan)] == ids


@settings(max_examples=15)
@given(
    st.lists(st.sampled_from(ROWS), min_size=3, max_size=7),
    st.lists(st.tuples(st.sampled_from(["edit", "remove", "undo"]), st.integers(0, 6)), max_size=6),
)
def test_the_index_matches_a_file_full_of_copies(rows, steps):
    with tempfile.TemporaryDirectory() as folder, OpenLan(folder) as lan:
        write(Path(folder), rows)
        earlier = []
        for number, (action, pick) in enumerate(steps):
            live = indexed(lan)
            if action == "undo" and earlier:
                lan.changes.undo()
                assert indexed(lan) == earlier.pop()
            elif live:
                earlier.append(live)
                entry_id = live[pick % len(live)][0]
                if action == "edit":
                    lan.memories.edit("memory", entry_id, Fields(f"edit {number}"), USER)
                else:
                    lan.forgetting.remove("memory", entry_id, USER)
                    assert entry_id in [change.id for change in lan.trash.items()]
            assert indexed(lan) == on_disk(lan)
