import re
from datetime import timedelta

import pytest

from lan_memory import Caller
from lan_memory.errors import ConflictError, NotFoundError
from lan_memory.memory.fields import Fields
from tests.support.entries import add_many, contents, layer_bytes, pin, purge, remember
from tests.support.lans import files_holding, trust_the_clock


def trash(lan):
    return [change.entry.content for change in lan.trash.items()]


def merge(lan, kept, absorbed, content):
    with lan.store.change(Caller(), "dream") as draft:
        row = {"content": content, "merged_from": [kept.as_row(), absorbed.as_row()]}
        draft.remove(absorbed, into=draft.replace(kept, row))
    return draft.op


def expire_trash(lan):
    return lan.trash.expire(lan.store.clock() - timedelta(days=30))


def test_undo_walks_back_to_the_exact_bytes(legacy_dir, lan):
    states = []
    for tool, arguments in [
        ("lan_forget", {"keyword": "豆包"}),
        ("lan_pin", {"tag": "units", "content": "Imperial"}),
        ("lan_unpin", {"keyword": "过敏"}),
        ("lan_exp_forget", {"keyword": "weekday"}),
        ("lan_update", {"id": "mtc8n0lm-xxgauo", "content": "Renews in June"}),
        ("lan_remember", {"content": "new"}),
    ]:
        states.append(layer_bytes(legacy_dir))
        lan.call(tool, arguments)
        assert layer_bytes(legacy_dir) != states[-1]
    while states:
        lan.changes.undo()
        assert layer_bytes(legacy_dir) == states.pop()
    with pytest.raises(NotFoundError, match="nothing to undo"):
        lan.changes.undo()


def test_undo_keeps_later_writes(lan):
    one, two = add_many(lan, ["one", "two"])
    operation = merge(lan, one, two, "one and two")
    remember(lan, "later")
    lan.memories.edit("memory", one.id, Fields("edited later"), Caller())
    undone = lan.changes.undo(operation)
    assert [change.id for change in undone.kept] == [one.id]
    assert contents(lan) == ["edited later", "two", "later"]
    assert [each.id for each in lan.changes.operations()[0] if each.partly] == [operation]


def test_an_undo_that_would_change_nothing_is_refused(lan, api, cli):
    entry_id = remember(lan, "Monday")
    first, second = (
        lan.memories.edit("memory", entry_id, Fields(day), Caller()).operation
        for day in ("Tuesday", "Wednesday")
    )
    refused = api.post("/undo", json={"operation": first})
    assert (refused.status_code, "changed again" in refused.text) == (409, True)
    assert "Nothing was undone" in cli("undo", first, code=1).stderr
    assert [each.undone for each in lan.changes.operations()[0]] == [False] * 3
    lan.changes.undo(second)
    with pytest.raises(ConflictError, match="undone already"):
        lan.changes.undo(second)
    lan.changes.undo(first)
    assert contents(lan) == ["Monday"]


def test_a_bare_undo_that_is_refused_goes_further_back_the_next_time(lan, data_dir):
    remember(lan, "one")
    remember(lan, "two")
    path = data_dir / "memory.jsonl"
    path.write_text(path.read_text().replace('"two"', '"edited by hand"'))
    with pytest.raises(ConflictError, match="further back"):
        lan.changes.undo()
    assert [each.undone for each in lan.changes.operations()[0]] == [False, False]
    lan.changes.undo()
    assert contents(lan) == ["edited by hand"]


def test_the_list_says_undone_only_while_it_is_so(lan):
    first = operation = lan.memories.add("memory", Fields("one"), Caller()).operation
    for _ in range(5):
        operation = lan.changes.undo(operation).operation
        listed = {each.id: each.undone for each in lan.changes.operations()[0]}
        assert listed[first] == (contents(lan) == [])


def test_one_change_of_an_operation_can_be_undone(lan):
    one, _ = add_many(lan, ["one", "two"])
    lan.changes.undo(lan.changes.operations()[0][0].id, only=[one.id])
    assert contents(lan) == ["two"]


def test_undoing_a_merge_does_not_bring_back_what_was_forgotten_since(lan):
    one, two = add_many(lan, ["one", "two"])
    operation = merge(lan, one, two, "one and two")
    lan.call("lan_forget", {"keyword": "two"})
    with pytest.raises(ConflictError, match="Nothing was undone"):
        lan.changes.undo(operation)
    assert contents(lan) == []


def test_an_undo_can_be_undone(lan):
    remember(lan, "one")
    lan.changes.undo(lan.changes.undo().operation)
    assert contents(lan) == ["one"]
    lan.changes.undo()
    assert contents(lan) == []


def test_a_bare_undo_passes_over_automatic_work(lan):
    remember(lan, "mine")
    with lan.store.change(Caller(automatic=True), "propose") as draft:
        draft.add("inbox", {"content": "proposal"})
    lan.changes.undo()
    assert (contents(lan), contents(lan, "inbox")) == ([], ["proposal"])


def test_the_record_says_who_changed_what(lan):
    lan.call("lan_pin", {"tag": "t", "content": "one"}, Caller("dsh", "chat-1"))
    lan.memories.edit("pinned", next(lan.store.entries("pinned")).id, Fields("two"), Caller())
    newer, older = lan.changes.revisions("pinned", next(lan.store.entries("pinned")).id)
    assert (newer.before["content"], newer.after["content"]) == ("one", "two")
    assert (older.by["app"], older.by["session"]) == ("dsh", "chat-1")
    assert trash(lan) == []


def test_the_trash_restores_in_place_and_leaves_out_merged_entries(lan):
    one, two, three, _ = add_many(lan, ["one", "two", "three", "four"])
    merge(lan, one, two, "one and two")
    lan.call("lan_forget", {"keyword": "three"})
    assert trash(lan) == ["three"]
    lan.trash.restore([three.id], Caller())
    assert (contents(lan), trash(lan)) == (["one and two", "three", "four"], [])


def test_old_trash_expires_and_is_still_known_as_forgotten(lan, data_dir):
    kept = remember(lan, "kept")
    remember(lan, "ancient")
    lan.call("lan_forget", {"keyword": "ancient"})
    record = data_dir / "history.jsonl"
    record.write_text(re.sub(r'"at":"\d{4}', '"at":"2001', record.read_text()))
    remember(lan, "recent")
    lan.call("lan_forget", {"keyword": "recent"})
    assert expire_trash(lan) == 1
    assert trash(lan) == ["recent"]
    assert "ancient" not in record.read_text()
    assert lan.changes.was_removed("Ancient")
    assert lan.changes.revisions("memory", kept)


def test_an_old_entry_that_an_editor_dropped_today_gets_its_full_time(lan, data_dir):
    remember(lan, "ancient")
    record = data_dir / "history.jsonl"
    record.write_text(re.sub(r'"at":"\d{4}', '"at":"2001', record.read_text()))
    (data_dir / "memory.jsonl").write_text("")
    for _ in range(2):
        assert expire_trash(lan) == 0
    assert trash(lan) == ["ancient"]


def test_purge_leaves_no_trace_but_in_the_backups_that_it_names(lan, data_dir):
    remember(lan, "unrelated")
    clean = lan.backups.create()
    secret = remember(lan, "My diagnosis is zebrafever")
    lan.call("lan_update", {"id": secret, "content": 'My diagnosis is "okapipox"'})
    assert "okapipox" in lan.prompt("what is my diagnosis?", session="s")
    holding = lan.backups.create()
    purged = purge(lan, secret)
    assert purged["backups"] == [holding.name] != [clean.name]
    assert "host" in purged["note"]
    assert files_holding(data_dir, "zebrafev") == files_holding(data_dir, "okapipox") == []
    assert (contents(lan), trash(lan)) == (["unrelated"], [])
    with pytest.raises(ConflictError, match="cannot be undone"):
        lan.changes.undo()


def test_purge_reaches_saved_prompts_and_merged_sources(lan, data_dir):
    pin(lan, "health", "has\nzebrafever")
    lan.begin_turn(Caller(session="s"), "hi")
    one, two = add_many(lan, ["okapipox once", "okapipox twice"])
    merge(lan, one, two, "merged")
    ids = [next(lan.store.entries("pinned")).id, one.id]
    purge(lan, *ids)
    assert files_holding(data_dir, "zebrafev") == files_holding(data_dir, "okapipox") == []


def test_purge_names_other_entries_that_hold_the_text(lan):
    secret, other = remember(lan, "zebrafever"), remember(lan, "She has zebrafever too")
    purged = purge(lan, secret)
    assert [entry["id"] for entry in purged["stillIn"]] == [other]


def age_the_record(data_dir):
    record = data_dir / "history.jsonl"
    record.write_text(re.sub(r'"at":"\d{4}', '"at":"2001', record.read_text()))


@pytest.mark.parametrize(
    ("settings", "is_kept"),
    [
        ("trash_days = 0\nlanguage = zh", True),
        ('trash_days = "never"', True),
        ("[lan]\ntrash_days = 0", True),
        ("colour = 1", False),
    ],
)
def test_the_trash_is_not_emptied_by_a_default_that_a_typo_let_in(lan, data_dir, settings, is_kept):
    lan.forgetting.remove("memory", remember(lan, "old"), Caller())
    age_the_record(data_dir)
    (data_dir / "config.toml").write_text(settings)
    trust_the_clock(lan)
    lan.scheduler.tick()
    assert trash(lan) == ["old"] * is_kept


def test_a_pin_keeps_its_time_in_the_trash_when_its_old_successor_expires(lan, data_dir):
    pin(lan, "drink", "tea")
    lan.memories.edit("pinned", next(lan.store.entries("pinned")).id, Fields("cocoa"), Caller())
    lan.call("lan_unpin", {"keyword": "cocoa"})
    age_the_record(data_dir)
    pin(lan, "drink", "tea")
    lan.call("lan_unpin", {"keyword": "tea"})
    expire_trash(lan)
    assert trash(lan) == ["tea"]
