"""An older backup or export does not undo what was forgotten or erased since."""

import json

import pytest

from lan_memory import Caller, project_id
from lan_memory.memory.fields import Fields
from tests.forgetting.test_erasing import GLASGOW, PENICILLIN, merge, saved_in, typed
from tests.support.entries import contents, erase_chat, pin, purge, remember, restore
from tests.support.lans import OpenLan

SECRET = "My diagnosis is zebrafever"
BOILER = "Has a gas boiler"


@pytest.fixture(params=["restore", "import an export", "import a backup"])
def older_copy(request, bench, tmp_path):
    """Takes a copy, and gives the function that brings it back."""

    def take():
        path = bench.lan.backups.create().path.rename(tmp_path / "copy.zip")
        if request.param == "restore":
            return lambda: restore(bench.lan, path)
        if request.param == "import an export":
            (path := tmp_path / "copy.jsonl").write_bytes(b"".join(bench.lan.exporter.export()))
        return lambda: bench.lan.importer.apply(bench.lan.importer.preview(path), Caller())

    return take


@pytest.fixture
def secret(bench):
    typed(bench, BOILER)
    bench.turn(f"Guess what. {SECRET.upper()}!", chat="friend")
    save = ("lan_remember", {"content": SECRET, "kind": "profile"})
    return bench.turn(f"{SECRET}, sadly", "Oh.", save, chat="doctor", mood="zebrafever")[1][0]["id"]


def test_what_was_forgotten_stays_in_the_trash(bench, secret, older_copy):
    pin(bench.lan, "health", "Mind the zebrafever")
    bring_back = older_copy()
    bench.lan.call("lan_update", {"id": secret, "content": "The zebrafever is chronic"})
    for tool in ("lan_forget", "lan_unpin"):
        bench.lan.call(tool, {"keyword": "zebrafever"})
    bring_back()
    assert "zebrafever" not in bench.told("my diagnosis").lower()
    assert (bench.contents("memory"), bench.faults()) == ([BOILER], [])
    assert bench.lan.call("lan_restore", {"keyword": "zebrafever"})["restored"] == 2
    assert len(bench.search("zebrafever")) == 2


@pytest.mark.parametrize("was_in_trash", [False, True])
def test_what_was_purged_stays_off_the_disk(bench, secret, older_copy, was_in_trash):
    if was_in_trash:
        bench.lan.call("lan_forget", {"keyword": secret})
    bring_back = older_copy()
    purge(bench.lan, secret)
    for path in [*bench.lan.journal.files(), bench.root / "mood.jsonl"]:  # As when they expire.
        path.unlink()
    bring_back()
    assert (bench.holding("zebrafever"), bench.contents("memory")) == ([], [BOILER])
    assert (bench.lan.trash.items(), bench.faults()) == ([], [])
    assert was_in_trash or [turn["user"] for turn in bench.search()] == ["Guess what. [erased]!"]


def test_an_erased_chat_stays_erased(bench, older_copy):
    bench.turn("I live in Zanzibar.", "Nice.", ("lan_focus", {"text": "Zanzibar"}), mood="Zanzibar")
    bench.turn("Fix the failing build", chat="b")
    bring_back = older_copy()
    assert erase_chat(bench.lan, "a")["proposals"] == 1
    bring_back()
    assert (bench.holding("Zanzibar"), len(bench.search())) == ([], 1)


def test_a_merged_entry_stays_fallen_back(bench, older_copy):
    ids = [saved_in(bench, "a", GLASGOW), typed(bench, PENICILLIN)]
    merge(bench, ids, f"{GLASGOW} and is allergic to penicillin")
    bring_back = older_copy()
    erase_chat(bench.lan, "a", memories=True)
    bring_back()
    assert (bench.contents("memory"), bench.holding("Glasgow")) == ([PENICILLIN], [])


@pytest.mark.parametrize("is_corrected_first", [True, False])
def test_a_forgotten_wording_stays_out_of_its_entry(bench, older_copy, is_corrected_first):
    entry = typed(bench, "Is dating Marcus")
    bring_back = None if is_corrected_first else older_copy()
    bench.lan.call("lan_update", {"id": entry, "content": "Is single"})
    bring_back = bring_back or older_copy()
    bench.lan.call("lan_forget", {"keyword": "Marcus"})
    bring_back()
    assert [each.wordings for each in bench.store.entries("memory")] == [["Is single"]]


def test_it_stays_out_after_the_trash_has_expired(bench, older_copy):
    entry = typed(bench, SECRET)
    bring_back = older_copy()
    bench.lan.call("lan_forget", {"keyword": entry})
    for _ in range(33):
        bench.clock.advance(days=1)
        if cutoff := bench.lan.retention.cutoff("trash_days"):
            bench.lan.trash.expire(cutoff)
    bring_back()
    assert bench.contents("memory") == bench.lan.trash.items() == []


@pytest.mark.parametrize("is_purged", [True, False])
def test_what_was_said_again_is_not_held_back(bench, older_copy, is_purged):
    first = typed(bench, SECRET)
    purge(bench.lan, first) if is_purged else bench.lan.call("lan_forget", {"keyword": first})
    typed(bench, SECRET)
    bring_back = older_copy()
    (bench.root / "memory.jsonl").write_text("")
    bring_back()
    assert bench.contents("memory") == [SECRET]


def test_a_restore_keeps_a_repeat_and_a_namesake_of_what_was_forgotten(lan, tmp_path):
    in_project = Caller(project=project_id(tmp_path))
    lan.call("lan_remember", {"content": BOILER, "scope": "project"}, in_project)
    ids, backup = [remember(lan, BOILER), remember(lan, SECRET)], lan.backups.create().path
    for each in ids:
        lan.call("lan_forget", {"keyword": each})
    remember(lan, SECRET)
    assert restore(lan, backup).forgotten == 1
    assert contents(lan) == [BOILER, SECRET]


def test_a_restore_reverts_an_edit_of_what_came_back_from_the_trash(lan):
    entry, backup = remember(lan, BOILER), lan.backups.create().path
    lan.call("lan_forget", {"keyword": entry})
    lan.call("lan_restore", {"id": entry})
    lan.memories.edit("memory", entry, Fields("Has a heat pump"), Caller())
    restore(lan, backup)
    assert contents(lan) == [BOILER]


def test_a_restore_says_what_it_kept_out_and_can_bring_that_back_too(lan, cli):
    lan.end_turn(Caller("dsh", "a"), 1, "Plan a trip to Zanzibar", "Gladly.")
    forgotten, purged = remember(lan, BOILER), remember(lan, SECRET)
    name = lan.backups.create().name
    lan.call("lan_forget", {"keyword": forgotten})
    purge(lan, purged)
    erase_chat(lan, "a")
    said = cli("restore", name).stdout
    assert all(words in said for words in ("in the trash: 1.", "gone: 2.", "--with-forgotten"))
    assert contents(lan) == []
    assert json.loads(cli("restore", name, "--with-forgotten", "--json").stdout)["stillErased"] == 0
    assert (contents(lan), lan.history.search("Zanzibar", limit=1).total) == ([BOILER, SECRET], 1)


def test_attached_projects_move_with_an_export(lan, tmp_path):
    old, new = "shop-0a1b2c3d", "store-1a2b3c4d"
    lan.call(
        "lan_remember", {"content": "Deploys on Thursdays", "scope": "project"}, Caller(project=old)
    )
    lan.projects.attach(old, new, Caller())
    (path := tmp_path / "all.jsonl").write_bytes(b"".join(lan.exporter.export()))
    with OpenLan(tmp_path / "new") as moved:
        assert moved.importer.apply(moved.importer.preview(path), Caller()).added["projects"] == 1
        assert moved.call("lan_recall", {"query": "deploys"}, Caller(project=new))["results"]


def test_a_purge_finds_its_phrase_in_an_old_mood_with_windows_line_breaks(bench):
    entry = remember(bench.lan, "The user keeps bees")
    row = {"seq": 1, "ts": 1, "text": "Vibe: so the user\r\nkeeps bees"}
    (bench.root / "mood.jsonl").write_text(json.dumps(row) + "\n")
    purge(bench.lan, entry)
    assert (bench.root / "mood.jsonl").read_text() == ""
