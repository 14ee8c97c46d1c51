"""Files that another program has emptied, set back or copied."""

import json
import shutil

import pytest

from lan_memory import Caller
from lan_memory.errors import NotFoundError
from lan_memory.memory import losses
from lan_memory.memory.fields import Fields
from tests.support.entries import contents, erase_chat, pin, purge, remember, restore
from tests.support.lans import FakeClock, OpenLan, files_holding

FACTS = [f"old fact number {number}" for number in range(300)]


@pytest.fixture
def clock():
    return FakeClock()


@pytest.fixture
def lan(data_dir, clock):
    with OpenLan(data_dir, clock=clock) as lan:
        yield lan


@pytest.fixture
def memory_file(lan):
    """As the JavaScript plugin left it, with no change record."""
    rows = (json.dumps({"id": f"m{n}", "content": fact}) + "\n" for n, fact in enumerate(FACTS))
    lan.store.files.write_text("memory.jsonl", "".join(rows))
    assert faults(lan) == []
    return lan.data_dir / "memory.jsonl"


def faults(lan):
    return lan.status()["faults"]


def live_through(lan, clock, days):
    for _ in range(days):
        clock.advance(days=1)
        remember(lan, f"on {clock()}")
        lan.scheduler.tick()


def drop_line(path, text):
    lines = path.read_text("utf-8").splitlines(keepends=True)
    path.write_text("".join(line for line in lines if text not in line), "utf-8")


def rebuild_index(lan):
    shutil.rmtree(lan.data_dir / "index")


@pytest.mark.parametrize("has_index", [True, False])
def test_an_emptied_file_is_offered_back_and_its_backup_kept(lan, clock, memory_file, has_index):
    lan.config.save({"trash_days": 2})
    backup = lan.backups.create_daily()
    memory_file.write_text("")
    if not has_index:
        rebuild_index(lan)
    live_through(lan, clock, 9)
    (fault,) = faults(lan)
    assert all(part in fault for part in ("lost 300 entries", "--take-back", backup.name))
    assert backup.path.exists()
    assert lan.losses.take_back(Caller())[0] == 300
    assert (contents(lan)[9:], faults(lan)) == (FACTS, [])
    live_through(lan, clock, 1)
    assert not backup.path.exists()


def test_every_process_sees_a_loss_even_with_no_backup(lan, memory_file, cli, api):
    memory_file.unlink()
    assert "lost 300 entries" in cli("doctor", code=1).stdout
    assert "lost 300 entries" in lan.call("lan_status")["faults"][0]
    assert api.get("/losses").json()["count"] == 300
    assert FACTS[0] in cli("losses").stdout
    cli("losses", "--take-back")
    assert contents(lan) == FACTS
    assert api.post("/losses/take-back").status_code == 404


@pytest.mark.parametrize(
    "way", ["edit a memory", "correct a memory", "edit a pin", "correct a pin"]
)
def test_a_stale_copy_over_a_newer_wording_is_reported_and_taken_back(lan, data_dir, api, way):
    layer, name = ("pinned", "pinned.md") if "pin" in way else ("memory", "memory.jsonl")
    entry = lan.memories.add(layer, Fields("dose is 5 mg", ["dose"]), Caller()).entry
    stale = (data_dir / name).read_bytes()
    lan.memories.edit(layer, entry.id, Fields("dose is 10 mg"), Caller(), correction="corr" in way)
    (data_dir / name).write_bytes(stale)
    if layer == "memory":  # As background work may, before anyone has looked.
        lan.memories.edit(layer, entry.id, Fields(cues=["pills"]), Caller())
    assert "older wording of 1 entry" in faults(lan)[0]
    assert api.post("/losses/take-back").json()["restored"] == 1
    rebuild_index(lan)
    assert (contents(lan, layer), faults(lan)) == (["dose is 10 mg"], [])


@pytest.mark.parametrize(("layer", "name"), [("memory", "memory.jsonl"), ("pinned", "pinned.md")])
def test_a_stale_copy_that_is_put_right_by_hand_is_over(lan, data_dir, layer, name):
    entry = lan.memories.add(layer, Fields("dose is 5 mg"), Caller()).entry
    stale = (data_dir / name).read_bytes()
    lan.memories.edit(layer, entry.id, Fields("dose is 10 mg"), Caller())
    right = (data_dir / name).read_bytes()
    for data, count in [(stale, 1), (right, 0)] * 2:
        (data_dir / name).write_bytes(data)
        assert len(faults(lan)) == count


def test_a_line_deleted_on_purpose_can_be_dismissed(lan, memory_file, api):
    lan.backups.create()
    drop_line(memory_file, '"m7"')
    assert "lost 1 entry" in faults(lan)[0]
    assert api.post("/losses/dismiss").json()["dismissed"] == 1
    rebuild_index(lan)
    assert (faults(lan), [change.id for change in lan.trash.items()]) == ([], ["m7"])
    with pytest.raises(NotFoundError):
        lan.losses.dismiss(Caller())


def test_only_a_small_loss_stops_being_reported_by_itself(lan, clock, data_dir, memory_file):
    pin(lan, "diet", "No peanuts")
    lan.backups.create()
    (data_dir / "pinned.md").write_text("")
    assert len(faults(lan)) == 1
    memory_file.write_text("")
    for _ in range(3):
        lan.scheduler.tick()
        clock.advance(days=40)
    rebuild_index(lan)
    (fault,) = faults(lan)
    assert ("300" in fault, len(lan.trash.items())) == (True, 300)


def test_a_file_that_comes_back_ends_its_loss_and_can_be_lost_again(lan, memory_file):
    whole = memory_file.read_bytes()
    for _ in range(2):
        memory_file.write_text("")
        assert len(faults(lan)) == 1
        memory_file.write_bytes(whole)
        assert (faults(lan), lan.trash.items()) == ([], [])


@pytest.mark.parametrize("has_index", [True, False])
def test_edits_by_hand_are_no_loss(legacy_dir, lan, has_index):
    pin(lan, "drink", "Tea")
    remember(lan, "Lives in Porto")
    lan.backups.create()
    for name, old, new in [
        ("pinned.md", "Tea", "Black coffee"),
        ("pinned.md", "本周完成", "本周进展"),
        ("memory.jsonl", "Lives in Porto", "Has moved"),
    ]:
        (legacy_dir / name).write_text(
            (legacy_dir / name).read_text("utf-8").replace(old, new), "utf-8"
        )
    if not has_index:
        rebuild_index(lan)
    assert faults(lan) == []
    lan.backups.create()
    rebuild_index(lan)
    assert faults(lan) == []


def test_lans_own_removals_are_no_loss(lan, clock, memory_file):
    pin(lan, "diet", "No peanuts")
    lan.call("lan_remember", {"content": "Keeps bees"}, session="chat")
    older = lan.backups.create().path
    undone = lan.memories.add("memory", Fields("Added and undone"), Caller()).operation
    remember(lan, "Taken by the restore")
    lan.backups.create()
    for remove in [
        lambda: lan.changes.undo(undone),
        lambda: purge(lan, "m1", next(lan.store.entries("pinned")).id),
        lambda: erase_chat(lan, "chat", memories=True),
        lambda: lan.call("lan_forget", {"keyword": "m2"}),
        lambda: clock.advance(days=1) or lan.trash.expire(clock()),
        lambda: restore(lan, older),
        lambda: lan.changes.undo(),
    ]:
        remove()
        assert faults(lan) == []
        rebuild_index(lan)
        assert faults(lan) == []


def test_a_purge_leaves_no_copy_of_a_lost_entry(lan, data_dir, memory_file):
    lan.backups.create()
    drop_line(memory_file, '"m299"')
    assert len(faults(lan)) == 1
    purge(lan, "m299")
    assert (faults(lan), files_holding(data_dir, FACTS[299])) == ([], [])


def test_no_turn_looks_for_losses_nor_a_status_after_lans_own_writes(lan, memory_file, monkeypatch):
    monkeypatch.setattr(losses, "OutsideEdits", lambda *_: pytest.fail("looked"))
    pin(lan, "diet", "No peanuts")
    lan.call("lan_forget", {"keyword": "m1"})
    assert faults(lan) == []
    memory_file.write_text("")
    lan.begin_turn(Caller(session="s"), "The boiler is leaking")
    assert lan.end_turn(Caller(session="s"), 1, "The boiler is leaking", "Oh.")


def test_no_backup_is_rotated_away_while_a_file_cannot_be_read(lan, memory_file):
    good = lan.backups.create("daily")
    memory_file.write_bytes("{}".encode("utf-16")[:-1])
    for _ in range(8):
        lan.backups.create("daily")
    assert good.path.exists()


def test_conflict_markers_are_reported_and_reach_no_prompt(lan):
    text = "[a] one\n<<<<<<< HEAD\n[dose] 5 mg\n=======\n[dose] 10 mg\n>>>>>>> laptop\n"
    lan.store.files.write_text("pinned.md", text)
    assert contents(lan, "pinned") == ["one", "5 mg", "10 mg"]
    assert "pinned.md, line 2" in faults(lan)[0]
    assert "merge conflict" in faults(lan)[0]
    pin(lan, "git", "Resolve every\n<<<<<<< marker")
    assert contents(lan, "pinned")[-1] == "Resolve every\n<<<<<<< marker"
    assert len(faults(lan)) == 2


@pytest.mark.parametrize(
    ("name", "is_conflict"),
    [
        ("memory.sync-conflict-20260314-091500-ABCDEFG.jsonl", True),
        ("memory (Ada's conflicted copy 2026-03-14).jsonl", True),
        ("memory (小林 的冲突副本 2026-03-14).jsonl", True),
        ("memory 2.jsonl", True),
        ("memory-DESKTOP-4F2A.jsonl", True),
        ("journal/2026-03-14.sync-conflict-20260314-091500-ABCDEFG.md", True),
        ("memory-before-tidying.jsonl", False),
        ("notes 2.md", False),
    ],
)
def test_a_syncing_services_copy_is_reported(lan, name, is_conflict):
    for each in ("memory.jsonl", "journal/2026-03-14.md", name):
        lan.store.files.write_text(each, "")
    assert [str(lan.data_dir / name) in fault for fault in faults(lan)] == [True] * is_conflict
