"""Data as each release wrote it. The format 1 store was written by that release's own code."""

import json
import shutil
import zipfile
from pathlib import Path

import pytest

from lan_memory import Caller
from lan_memory.backup.archive import FORMAT
from lan_memory.runtime.data_dir import file_names, listed_place
from lan_memory.runtime.migrations import is_outdated
from tests.support.entries import contents, layer_bytes, remember, restore
from tests.support.lans import FakeClock, FakeModel, OpenLan

SAMPLES = Path(__file__).parents[2] / "backups"
FORMAT_1 = Path(__file__).parents[1] / "data" / "format-1-store"
(FORMAT_1_BACKUP,) = FORMAT_1.glob("backups/*.zip")


@pytest.fixture(params=["opened", "restored"])
def upgraded(request, data_dir):
    if request.param == "opened":
        shutil.copytree(FORMAT_1, data_dir)
    with OpenLan(data_dir, clock=FakeClock("2026-12-30T18:00"), chat_model=FakeModel()) as lan:
        if request.param == "restored":
            restore(lan, FORMAT_1_BACKUP)
        yield lan


def test_a_format_1_store_is_whole(upgraded):
    lan = upgraded
    assert layer_bytes(lan.data_dir) == layer_bytes(FORMAT_1)
    assert lan.status()["faults"] == []
    assert [n for n in file_names(lan.data_dir) if is_outdated(n) or not listed_place(n)] == []
    corrected, merged = lan.store.entries("memory")
    assert corrected.wordings == ["Noor lives in Graz", "Noor lives in Porto"]
    assert (merged.tags, len(merged.earlier("merged_from"))) == (["饮食", "茶"], 2)
    assert contents(lan, "inbox") == ["We have moved to Graz", "I am allergic to latex"]
    assert [change.entry.content for change in lan.trash.items()] == ["Rents a studio by the river"]
    assert lan.history.search(limit=50).total == 5
    assert lan.moods.latest("lan").mood.vibe == "drowsy"
    turns = {chat.session: chat.turns for chat in lan.chats.newest_first()}
    assert turns.items() >= {"home": 1, "move": 1, "tea": 1, "kiln": 2}.items()
    assert lan.chats.get("kiln").subject == "My sister Edda keeps bees."
    note = lan.begin_turn(Caller(session="new"), "Where were we?").note
    assert ("Glazing the autumn bowls" in note, "Order cobalt" in note) == (True, True)
    assert lan.end_turn(Caller(session="private"), 9, "It is at my house", "I see.") is None
    assert "Fennel" in lan.learner.backlog.turns()[0].user


def test_a_format_1_dream_can_still_be_undone(upgraded):
    (dream,) = [each for each in upgraded.changes.operations()[0] if each.action == "dream"]
    upgraded.changes.undo(dream.id)
    assert contents(upgraded).count("喜欢乌龙茶") == 2


def test_a_format_1_chat_keeps_its_pins_and_its_backup_is_listed(data_dir):
    shutil.copytree(FORMAT_1, data_dir)
    with OpenLan(data_dir, clock=FakeClock("2026-12-30T18:00")) as lan:
        assert "对芝麻和核桃过敏" in lan.chats.told.get("kiln").tail
        turn = lan.begin_turn(Caller("dsh", "kiln"), "And the glaze?")
        assert ("对芝麻和核桃过敏" in turn.tail, "核桃" in turn.note) == (True, False)
        assert [backup.name for backup in lan.backups.own()] == [FORMAT_1_BACKUP.name]


def test_restoring_a_format_1_backup_can_be_undone(lan):
    remember(lan, "Keeps bees")
    before = lan.backups.data_files()
    restore(lan, FORMAT_1_BACKUP)
    assert lan.changes.undo().kept == []
    assert (contents(lan), lan.learner.backlog.turns()) == (["Keeps bees"], [])
    assert [chat.session for chat in lan.chats.newest_first()] == []
    assert set(before) <= set(lan.backups.data_files())


@pytest.mark.parametrize("version", range(1, FORMAT + 1))
def test_the_sample_of_each_format_restores_whole(lan, version):
    path = SAMPLES / f"format-{version}.zip"
    restore(lan, path)
    with zipfile.ZipFile(path) as archive:
        saved = {name: archive.read(name) for name in archive.namelist() if not is_outdated(name)}
    manifest, status = json.loads(saved.pop("manifest.json")), lan.status()
    assert {layer: status[layer] for layer in manifest["counts"]} == manifest["counts"]
    assert (manifest["format"], all(manifest["counts"].values())) == (version, True)
    assert status["faults"] == []
    assert [n for n in saved if not (lan.data_dir / n).read_bytes().startswith(saved[n])] == []
    assert lan.trash.items()
    assert any(chat.subject for chat in lan.chats.newest_first())
