"""What holds for every format: the preview, repeats, all or nothing, and the limits."""

import errno
import zipfile
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lan_memory.caller import Caller
from lan_memory.errors import ConflictError, InvalidInputError, StorageError
from lan_memory.memory.fields import Fields
from lan_memory.store import files
from lan_memory.transfer import detection, json_stream, records, sources
from tests.transfer.exports import as_lines, chatgpt, chatgpt_tree, claude, node, write_zip

CHATS = [chatgpt("I live in Porto.", "Noted.")]


def contents(lan, layer="memory"):
    return [entry.content for entry in lan.store.entries(layer)]


def test_a_discarded_preview_leaves_nothing(lan, save, snapshot):
    plan = lan.importer.preview(save(CHATS))
    assert plan.report.total == 2
    assert lan.history.search("Porto", limit=5).total == 0
    plan.discard()
    assert snapshot() == {}


def test_a_repeat_respects_what_the_user_did_since(lan, bring, save):
    path = save("content,layer,tag\nTea,,\nCat,,\nGraz,,\nCall me Mina,pin,name\n", "list.csv")
    bring(path)
    tea = next(lan.store.entries("memory"))
    lan.memories.edit("memory", tea.id, Fields("Oolong"), Caller())
    lan.call("lan_forget", {"keyword": "cat"})
    lan.memories.edit(
        "pinned", next(lan.store.entries("pinned")).id, Fields("Call me Mi"), Caller()
    )
    assert bring(path).skipped == {"conflict": 2, "forgotten": 1, "present": 1}
    assert (contents(lan), contents(lan, "pinned")) == (["Oolong", "Graz"], ["Call me Mi"])


def test_an_imported_pin_never_replaces_ones_own(lan, bring, save):
    lan.call("lan_pin", {"tag": "name", "content": "Call me Mi"})
    report = bring(save("[name] Call me Mina\n", "pinned.md"))
    assert contents(lan, "pinned") == ["Call me Mi", "Call me Mina"]
    assert "Both are kept" in report.notes[0]


def test_rows_that_share_an_id_or_a_text_lose_nothing(lan, bring, save):
    bring(save(as_lines({"id": "row-one", "content": "Tea"})))
    rows = [("Cat", "a"), ("Graz", "b"), ("cat", "c")]
    bring(save(as_lines(*({"id": "row-one", "content": c, "tags": [t]} for c, t in rows))))
    stored = [(entry.content, entry.tags) for entry in lan.store.entries("memory")]
    assert stored == [("Tea", []), ("Cat", ["a", "c"]), ("Graz", ["b"])]


def test_what_is_stored_after_the_preview_is_not_added_twice(lan, save):
    plan = lan.importer.preview(save("Tea\nCat\n"))
    lan.call("lan_remember", {"content": "Tea"})
    report = lan.importer.apply(plan, Caller())
    assert (contents(lan), report.total, report.skipped) == (["Tea", "Cat"], 1, {"present": 1})


def test_two_previews_of_the_same_chats_land_once(lan, save, turns):
    first, second = (lan.importer.preview(save(CHATS)) for _ in range(2))
    lan.importer.apply(first, Caller())
    with pytest.raises(ConflictError, match="out of date"):
        lan.importer.apply(second, Caller())
    assert len(turns()) == 1


def test_a_full_disk_leaves_no_part_of_the_import(lan, save, snapshot, monkeypatch):
    plan, append = lan.importer.preview(save(CHATS)), files.Files.append

    def refusing(self, name, data):
        if name == "history.jsonl":
            with files.explained("write", self.root / name):
                raise OSError(errno.ENOSPC, "No space left on device")
        return append(self, name, data)

    monkeypatch.setattr(files.Files, "append", refusing)
    with pytest.raises(StorageError, match="Free some disk space"):
        lan.importer.apply(plan, Caller())
    assert snapshot() == {}


def test_names_in_an_archive_decide_nothing_about_where_it_lands(bring, snapshot, tmp_path):
    members = {"../../conversations.json": CHATS, str(tmp_path / "outside.txt"): "x"}
    bring(write_zip(tmp_path / "source" / "export.zip", members))
    assert {name.partition("/")[0] for name in snapshot()} == {"imported", "inbox.jsonl"}
    assert sorted(path.name for path in tmp_path.iterdir()) == ["data", "source"]


@pytest.mark.parametrize(
    ("module", "limit", "message"),
    [
        (sources, "MAX_FILES", "has over 1 files"),
        (detection, "MAX_IMPORT_BYTES", "GB to read"),
        (json_stream, "MAX_VALUE_CHARACTERS", "A conversation in a.json is damaged, or is over"),
        (records, "MAX_ENTRIES", "entries at most"),
    ],
)
def test_an_import_past_a_limit_is_refused(bring, tmp_path, monkeypatch, module, limit, message):
    members = {"a.json": [chatgpt("I live in Porto.", "OK", "I am allergic to nuts.")], "b": ""}
    monkeypatch.setattr(module, limit, 1)
    with pytest.raises(InvalidInputError, match=message):
        bring(write_zip(tmp_path / "export.zip", members))


def test_an_unusable_path_or_archive_is_explained(lan, bring, save, tmp_path, data_dir):
    whole = write_zip(tmp_path / "a.zip", {"a.json": CHATS}, zipfile.ZIP_STORED).read_bytes()
    lan.call("lan_remember", {"content": "Tea"})
    cases = {
        tmp_path / "missing": "Check the path",
        data_dir: "own data directory",
        save(whole[:-30], "cut.zip"): "damaged or cut short",
        save(whole.replace(b"Porto", b"Pxrto"), "changed.zip"): "damaged or cut short",
        write_zip(tmp_path / "b.zip", {"a.json": CHATS}, zipfile.ZIP_BZIP2): "Unpack the archive",
        write_zip(tmp_path / "c.zip", {"notes.txt": "Tea"}): "Expected a ChatGPT",
        write_zip(tmp_path / "d.xlsx", {"xl/workbook.xml": ""}): "Save it as CSV",
    }
    for path, message in cases.items():
        with pytest.raises(InvalidInputError, match=message):
            bring(path)


FIELDS = (  # noqa: SIM905
    "id content text kind tags tag name at layer scope created_at createdAt revisions source user "
    "history parent message parts author role create_time uuid sender title current_node"
).split()
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=8),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(FIELDS), inner),
    max_leaves=3,
)
ODD = st.dictionaries(st.sampled_from(FIELDS), VALUES, max_size=4)
KINDS = st.sampled_from(["pinned", "memory", "inbox", "mood", "file", "turn"])
PIECES = st.sampled_from(
    [*'\n\n,;\t"|-#[]{ :a茶\0', "content", "date", "```", "### 09:15", "1/2/33"]
)
FILES = st.one_of(
    st.binary(max_size=40),
    st.lists(PIECES, max_size=25).map("".join),
    ODD.map(lambda odd: [{"content": "Tea"} | odd]),
    ODD.map(lambda odd: {"id": "mem_1", "kind": "note", "text": "Tea"} | odd),
    st.builds(lambda kind, odd: {"lan_export": kind, "content": "Tea"} | odd, KINDS, ODD),
    ODD.map(lambda odd: [chatgpt_tree([node("a", "root", "user", "Q") | odd | {"id": "a"}]) | odd]),
    ODD.map(lambda odd: [chatgpt_tree([node("a", "root", "user", "Q") | {"message": odd}])]),
    ODD.map(lambda odd: [claude({"sender": "human", "text": "Q"} | odd) | odd]),
)


@given(content=FILES, name=st.sampled_from(["file", "a.csv", "2026-03-01.md", "pinned.md"]))
def test_any_file_is_refused_or_imported_once(lan, bring, save, content, name):
    path, report = save(content, name), None
    with suppress(InvalidInputError):
        report = bring(path)
    if report:
        assert report.total or report.skipped
        assert bring(path).total == 0
        assert lan.store.faults() == []
