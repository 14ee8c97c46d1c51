from playwright.sync_api import expect

from tests.support.entries import contents, remember
from tests.support.lans import OpenLan


def test_lost_entries_are_taken_back_or_dismissed(visit, lan, data_dir):
    remember(lan, "Keeps <b>bees</b>")
    (data_dir / "memory.jsonl").write_text("")
    screen = visit("Data")
    screen.says("1 entry was removed or set back")
    screen.says("Keeps <b>bees</b>")
    screen.press("Take back")
    screen.says("All is well")
    assert contents(lan) == ["Keeps <b>bees</b>"]

    (data_dir / "memory.jsonl").write_text("")
    screen.come_back()
    screen.says("1 problem")
    screen.press("I meant it")
    screen.says("All is well")
    assert (contents(lan), len(lan.trash.items())) == ([], 1)


def test_another_stores_backups_are_shown_only_on_request(visit, lan, tmp_path):
    lan.config.save({"backup_dir": tmp_path / "shared"})
    with OpenLan(tmp_path / "other", backup_dir=tmp_path / "shared") as other:
        other.backups.create()
    screen = visit("Data")
    screen.says("No backups yet")
    screen.role("checkbox", "Show those of other stores in this folder").check()
    expect(screen.items("Backups")).to_contain_text(["Of another store"])
