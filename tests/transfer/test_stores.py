"""Imports of other programs' stores, and of Lan's own."""

from datetime import datetime

import pytest
from markdown_it import MarkdownIt

from lan_memory.caller import Caller
from lan_memory.errors import InvalidInputError
from tests.conftest import LEGACY_STORE
from tests.persona.cards import as_charx, as_json, as_png, card, entry, text_chunk
from tests.support.lans import OpenLan, files_holding
from tests.transfer.exports import as_lines, chatgpt

KEY = "sk-" + "a1b2c3d4" * 4
DSH_JOURNAL = """
### 09:15
=== Final exchange, authoritative for outcome ===
[User]: I live in Graz.
[DSH]: Noted.

### 09:15
=== Final exchange, authoritative for outcome ===
[User]: Which port does staging use?
[DSH]: Port 8443.
"""
OFFICIAL_JOURNAL = """# 2026-03-02
## Session 10:00
### 10:05
<!-- session:s1 turn:t1 transcript:/x.jsonl -->
- Fixed the cache
"""


def exported(lan, form="jsonl", **options):
    return b"".join(lan.exporter.export(form, **options))


def test_memsearch_journals_become_history_and_proposals(lan, bring, save, turns):
    save(DSH_JOURNAL.replace("\n", "\r\n"), ".memsearch/memory/2026-03-01.md")
    save(OFFICIAL_JOURNAL, ".memsearch/memory/2026-03-02.md")
    project = save("- not a memory", "README.md").parent
    report = bring(project)
    assert [(turn.at, turn.text) for turn in turns()] == [
        (datetime(2026, 3, 1, 9, 15), "I live in Graz.\nNoted."),
        (datetime(2026, 3, 1, 9, 15), "Which port does staging use?\nPort 8443."),
        (datetime(2026, 3, 2, 10, 5), "- Fixed the cache"),
    ]
    assert [entry.content for entry in lan.store.entries("inbox")] == ["I live in Graz"]
    assert report.skipped == {"other_file": 1}
    assert bring(project).total == 0


def test_a_masked_journal_is_known_again(bring, save):
    path = save(f"### 09:15\n[User]: Use {KEY}\n[DSH]: {'long ' * 3000}", "2026-03-01.md")
    assert bring(path).added["turns"] == 1
    assert bring(path).skipped == {"present": 1}


def test_a_journal_with_no_date_says_so(bring, save):
    with pytest.raises(InvalidInputError, match=r"Name the file YYYY-MM-DD\.md"):
        bring(save(DSH_JOURNAL, "journal.md"))


def test_shared_memory_gives_its_live_facts(lan, bring, save):
    fact = {"id": "mem_1234", "kind": "preference", "text": "Likes oolong", "tags": ["tea"]}
    times = {"createdAt": 1760000000250, "revisions": [{"text": "Likes coffee", "updatedAt": 5}]}
    rows = as_lines(
        fact | times | {"source": {"app": "cursor"}},
        fact | {"id": "mem_2", "text": "Binned", "deletedAt": 1760000000000},
        fact | {"id": "mem_3", "text": "Hello", "kind": "message"},
    )
    save({"token": KEY, "mapping": {}}, "runtime.json")
    folder = save(rows + '{"id": "mem_4", "te', "memories.jsonl").parent
    report = bring(folder)
    (stored,) = lan.store.entries("memory")
    assert (stored.wordings, stored.tags) == (
        ["Likes oolong", "Likes coffee"],
        ["tea", "preference"],
    )
    assert (stored.created_at, stored.text("app")) == ("2025-10-09T08:53:20.250Z", "cursor")
    assert report.skipped == {"trashed": 1, "not_a_fact": 1, "unreadable": 1, "other_file": 1}
    assert list(report.formats) == ["shared_memory"]
    assert bring(folder / "memories.jsonl").total == 0


def test_the_old_plugins_directory_arrives_whole_and_leaves_in_one_undo(lan, bring, snapshot):
    lan.call("lan_remember", {"content": "Was here first"})
    before = snapshot()
    report = bring(LEGACY_STORE)
    assert report.added == {"pinned": 6, "memory": 30, "experience": 9, "moods": 5, "personas": 1}
    assert snapshot()["memory.jsonl"].endswith((LEGACY_STORE / "memory.jsonl").read_bytes())
    assert "阿砚" in lan.prompt()
    assert bring(LEGACY_STORE).total == 0
    lan.changes.undo()
    assert snapshot() == before


def test_a_persona_and_moods_of_ones_own_are_kept(lan, bring):
    lan.persona_editor.edit(Caller(), soul="My own")
    lan.observe("<mood>Vibe: mine</mood>")
    assert bring(LEGACY_STORE).skipped["conflict"] == 6
    assert (lan.personas.get().soul, lan.moods.latest().mood.vibe) == ("My own", "mine")


def test_a_backup_imports_as_a_directory_with_secrets_masked(lan, bring, tmp_path):
    with OpenLan(tmp_path / "other", secrets="off") as other:
        saved = other.call("lan_remember", {"content": f"The key is {KEY}"})
        other.call("lan_update", {"id": saved["id"], "content": "The key was rotated"})
        report = bring(other.backups.create().path)
    (stored,) = lan.store.entries("memory")
    assert stored.wordings == ["The key was rotated", "The key is [REDACTED API key]"]
    assert list(report.secrets) == ["API key"]


@pytest.mark.parametrize("is_backup", [False, True])
def test_what_the_other_lan_forgot_does_not_arrive(lan, bring, tmp_path, is_backup):
    chat = Caller("dsh", "a")
    with OpenLan(tmp_path / "other") as other:
        other.end_turn(chat, 1, "My tenant is called Quillon", "<mood>Vibe: Quillon!</mood>Noted.")
        other.end_turn(chat, 2, "How do I bleed a radiator?", "<mood>Vibe: warm</mood>Slowly.")
        other.call("lan_forget", {"keyword": "Quillon"})
        report = bring(other.backups.create().path if is_backup else tmp_path / "other")
    assert report.skipped["forgotten_there"] == 2
    assert files_holding(lan.store.root, "Quillon") == []
    assert files_holding(lan.store.root, "radiator") != []


def test_the_export_makes_a_lossless_round_trip(legacy_dir, lan, bring, save, snapshot, tmp_path):
    odd = {"id": 7, "content": f" {KEY} half \ud83d\u2028", "layer": {"mine": [1.5, None]}}
    with lan.store.change(Caller(), "seed") as draft:
        draft.add("memory", odd)
        draft.add("memory", odd | {"id": "twin", "scope": "moss-0a1b2c3d"})
        draft.add("memory", odd | {"id": "same-text"})
        draft.add("pinned", {"tag": "", "content": "# no heading\n\n[no] tag"})
    lan.persona_editor.create(Caller(), "小满", "A sailor.")
    lan.focus.set(Caller(), "global", "The moss map")
    lan.end_turn(Caller(session="s1"), 1, "I live in Porto.", ["### 10:00\nNoted."])
    bring(save([chatgpt("Question", "long " * 5000)]))
    path = save(exported(lan), "export")

    with OpenLan(tmp_path / "new") as new:
        report = new.importer.apply(new.importer.preview(path), Caller())
        assert not report.skipped
        assert exported(new) == path.read_bytes()
        assert new.importer.preview(path).report.total == 0
        assert [e.row for e in new.store.entries("pinned")] == [
            e.row for e in lan.store.entries("pinned")
        ]
        assert new.history.search("Porto", limit=5).total == 1
    old, copy = snapshot(), snapshot(tmp_path / "new")
    names = "memory.jsonl experience.jsonl inbox.jsonl mood.jsonl persona.json focus.json"
    for name in [*names.split(), "personas/小满.json"]:
        assert copy[name] == old[name], name
    assert bring(path).total == 0
    assert b"Question" not in exported(lan, chats=False)


@pytest.mark.parametrize(
    "name", ["../outside.json", "personas/../../outside.json", "config.toml", "personas/C:x.json"]
)
def test_an_export_can_name_only_personas(bring, save, snapshot, tmp_path, name):
    rows = (
        {"lan_export": "file", "name": name, "text": "{}"},
        {"lan_export": "memory", "content": "x"},
    )
    assert bring(save(as_lines(*rows))).skipped == {"other_file": 1}
    assert list(snapshot()) == ["memory.jsonl"]
    assert not (tmp_path / "outside.json").exists()


def test_the_markdown_export_shows_stored_text_as_text(lan, bring, save):
    texts = ["<img src=x> ![a](b) *c* `d` _e_ snake_case &amp;", "1. one\n# two\n- three\n==="]
    for text in texts:
        lan.call("lan_remember", {"content": text, "tags": ["预算"]})
    bring(save([chatgpt("Which moss?", "# Fern moss")]))
    markdown = exported(lan, "markdown").decode()
    inline = [token for token in MarkdownIt().parse(markdown) if token.type == "inline"]
    shown = ["".join(child.content or "\n" for child in token.children) for token in inline]
    assert shown[:2] == ["Lan memory", "Memories (2)"]
    assert [line.partition(" \n(预算")[0] for line in shown[2:4]] == texts
    assert shown[-1].endswith(" # Fern moss")
    with pytest.raises(InvalidInputError, match="Export as JSONL"):
        bring(save(markdown, "export.md"))


@pytest.mark.parametrize(
    "pack", [as_json, lambda c: as_png(text_chunk(c)), lambda c: as_charx(as_json(c))]
)
def test_a_card_with_a_null_book_imports_once_and_can_be_undone(lan, bring, save, pack):
    path = save(pack(card(character_book=None)))
    report = bring(path)
    assert (lan.personas.get("mira").lore_count, report.added) == (0, {"personas": 1})
    assert "persona use mira" in report.notes[-1]
    assert bring(path).skipped == {"present": 1}
    lan.changes.undo(report.operation)
    assert "mira" not in lan.personas.library.ids()


def test_a_lorebook_joins_the_persona_once(lan, bring, save):
    path = save({"spec": "lorebook_v3", "data": {"entries": [entry(["tide"], "It turns at six.")]}})
    assert bring(path).operation
    assert lan.personas.get().lore_count == 1
    assert bring(path).total == 0


def test_a_folder_may_hold_several_stores(lan, bring, save):
    save("[units] Use metric\n", "hanako/pinned.md")
    row = {"id": "mem_1234", "kind": "note", "text": "Likes oolong"}
    report = bring(save(as_lines(row), "shared-memory/memories.jsonl").parent.parent)
    assert report.added == {"pinned": 1, "memory": 1}
