import json
import shutil
import zipfile
from pathlib import Path

import pytest

from lan_memory.backup.archive import FORMAT
from lan_memory.errors import InvalidInputError, StorageError
from tests.support.entries import contents, layer_bytes, remember, restore
from tests.support.lans import FakeClock, OpenLan


def members(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def rewrite(path, changed):
    files = members(path) | changed
    with zipfile.ZipFile(path, "w") as archive:
        for name, data in files.items():
            archive.writestr(name, data)


def test_a_backup_holds_the_data_but_no_derived_file_or_token(legacy_dir, lan):
    remember(lan, "new")
    lan.prompt("hi", session="s")
    (legacy_dir / "token").write_text("hush")
    (legacy_dir / "config.toml").write_text('api_token = "hush"\ntrash_days = 9\n')
    saved = members(lan.backups.create().path)
    assert set(saved) == {
        *("pinned.md", "memory.jsonl", "experience.jsonl", "mood.jsonl", "persona.json"),
        *("dream-state.json", "history.jsonl", "config.toml", "manifest.json"),
    }
    assert saved["config.toml"] == b"trash_days = 9\n"
    assert json.loads(saved["manifest.json"])["counts"]["memory"] == 31


def test_restore_backs_up_first_and_can_be_undone(legacy_dir, lan):
    old, backup = layer_bytes(legacy_dir), lan.backups.create()
    lan.call("lan_forget", {"keyword": "豆包"})
    remember(lan, "newer")
    (legacy_dir / "persona.json").unlink()
    new = layer_bytes(legacy_dir)
    safety = restore(lan, backup.path, with_forgotten=True).safety
    assert layer_bytes(legacy_dir) == old
    assert members(safety.path)["memory.jsonl"] == new["memory.jsonl"]
    assert [change.entry.content for change in lan.trash.items()] == ["newer"]
    lan.changes.undo()
    assert layer_bytes(legacy_dir) == new
    assert not (legacy_dir / "persona.json").exists()


def test_a_backup_moves_the_trash_and_settings_to_a_new_machine(lan, tmp_path):
    remember(lan, "password: unmasked by a restore")
    remember(lan, "binned")
    lan.call("lan_forget", {"keyword": "binned"})
    lan.config.save({"trash_days": 9})
    with OpenLan(tmp_path / "新 机器") as other:
        restore(other, lan.backups.create().path)
        assert layer_bytes(other.data_dir) == layer_bytes(lan.data_dir)
        assert other.call("lan_restore", {"keyword": "binned"})["restored"] == 1
        assert other.config.current.trash_days == 9


@pytest.mark.parametrize("damage", ["altered", "cut off", "escaping", "newer", "no zip"])
def test_a_bad_backup_is_refused_before_anything_changes(lan, tmp_path, damage):
    remember(lan, "old")
    path = lan.backups.create().path
    remember(lan, "new")
    saved = members(path)
    manifest = json.loads(saved["manifest.json"])
    if damage == "altered":
        rewrite(path, {"memory.jsonl": b"{}"})
    elif damage == "escaping":
        manifest["files"]["../out"] = manifest["files"]["memory.jsonl"]
        rewrite(path, {"manifest.json": json.dumps(manifest), "../out": saved["memory.jsonl"]})
    elif damage == "newer":
        rewrite(path, {"manifest.json": json.dumps(manifest | {"format": FORMAT + 1})})
    else:
        path.write_bytes(path.read_bytes()[:200] if damage == "cut off" else b"hello")
    with pytest.raises(InvalidInputError, match=r"damaged|newer Lan"):
        restore(lan, path)
    assert contents(lan) == ["old", "new"]
    assert not (tmp_path / "out").exists()


def test_the_old_plugins_backup_restores_its_two_layers(legacy_dir, lan):
    backup = next(each for each in lan.backups.all() if each.name.startswith("memory-"))
    experience = contents(lan, "experience")
    restore(lan, backup.path)
    assert (lan.store.count("pinned"), lan.store.count("memory")) == (5, 23)
    assert contents(lan, "experience") == experience


def test_each_kind_rotates_apart_even_when_the_clock_jumps_back(lan):
    remember(lan, "one")
    others = [lan.backups.create("daily"), *(lan.backups.create("manual") for _ in range(8))]
    made = [lan.backups.create("dream") for _ in range(7)]
    lan.store.clock = FakeClock("2020-01-01T00:00")
    made += [lan.backups.create("dream") for _ in range(3)]
    assert set(lan.backups.folder.iterdir()) == {each.path for each in [*others, *made[-7:]]}


def test_a_daily_backup_is_made_only_when_a_day_has_passed_and_something_changed(lan):
    lan.store.clock = clock = FakeClock()
    assert lan.backups.create_daily() is None
    remember(lan, "one")
    assert lan.backups.create_daily()
    clock.advance(hours=25)
    assert lan.backups.create_daily() is None
    remember(lan, "two")
    assert lan.backups.create_daily()
    remember(lan, "three")
    assert lan.backups.create_daily() is None


def test_the_worker_makes_the_daily_backup_in_the_chosen_folder(lan, tmp_path):
    remember(lan, "one")
    lan.config.save({"backup_dir": tmp_path / "备份"})
    lan.scheduler.tick()
    assert [path.name[:6] for path in (tmp_path / "备份").iterdir()] == ["daily-"]
    assert lan.status()["faults"] == []


def test_a_backup_that_fails_says_so(lan, tmp_path):
    remember(lan, "one")
    (tmp_path / "file").touch()
    lan.config.save({"backup_dir": tmp_path / "file"})
    with pytest.raises(StorageError):
        lan.backups.create()
    lan.scheduler.tick()
    assert "The daily backup failed" in lan.status()["faults"][0]


def test_a_blank_backup_folder_is_the_default(lan, data_dir):
    lan.config.save({"backup_dir": ""})
    assert lan.backups.folder == data_dir / "backups"


def test_two_stores_that_share_a_folder_each_see_their_own(lan, tmp_path, cli):
    shared, clock = tmp_path / "shared", FakeClock()
    lan.store.clock = clock
    lan.config.save({"backup_dir": shared})
    remember(lan, "mine")
    with OpenLan(tmp_path / "other", clock=clock, backup_dir=shared) as other:
        remember(other, "theirs")
        theirs = other.backups.create_daily()
        assert "--others" in cli("restore", "--yes", code=1).stderr
        mine = lan.backups.create_daily()
        for number in range(9):
            clock.advance(days=1)
            remember(other, f"theirs {number}")
            theirs = other.backups.create_daily()
        assert (len(other.backups.all()), lan.backups.all()) == (7, [lan.backups.find(mine.name)])
    stores = {json.loads(members(each.path)["manifest.json"])["store"] for each in (mine, theirs)}
    assert len(stores - {""}) == 2
    cli("restore", "--yes")
    assert contents(lan) == ["mine"]
    assert theirs.name in cli("backups", "--others").stdout
    cli("restore", theirs.name)
    assert contents(lan)[0] == "theirs"
    assert theirs.name not in [each.name for each in lan.backups.all()]


def test_a_moved_store_keeps_its_backups_and_a_copy_does_not_take_them(lan, data_dir, tmp_path):
    lan.config.save({"backup_dir": tmp_path / "shared"})
    lan.backups.create()
    lan.close()
    with OpenLan(shutil.copytree(data_dir, tmp_path / "copy")) as copy:
        assert copy.backups.all() == []
    with OpenLan(data_dir.rename(tmp_path / "moved")) as moved:
        assert len(moved.backups.all()) == 1


def test_a_backup_with_no_identity_is_listed_and_in_a_shared_folder_never_rotated(
    lan, tmp_path, cli
):
    lan.config.save({"backup_dir": tmp_path / "shared"})
    (tmp_path / "shared").mkdir()
    old = tmp_path / "shared" / "daily-2026-01-05T10-00-00-000Z.zip"
    shutil.copy(Path(__file__).parents[2] / "backups" / "format-1.zip", old)
    assert old.name in cli("restore", "--yes", code=1).stderr
    for _ in range(8):
        lan.backups.create("daily")
    assert (lan.backups.all()[-1].name, lan.status()["faults"]) == (old.name, [])
    cli("restore", old.name)
    assert contents(lan)


def test_a_backup_dated_next_year_is_not_the_newest_for_long(lan, cli):
    lan.store.clock = clock = FakeClock()
    remember(lan, "one")
    clock.advance(days=365)
    lan.backups.create_daily()
    clock.advance(days=-365)
    for text, is_due in [("two", True), ("three", False)]:
        remember(lan, text)
        assert bool(lan.backups.create_daily()) == is_due
    cli("restore", "--yes")
    assert contents(lan) == ["one", "two"]
