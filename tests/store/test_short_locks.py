"""An import, a dream and a backup do their slow work while other writers can go on."""

import pytest

from lan_memory import Caller
from lan_memory.backup import backups
from lan_memory.dream import grouping, judging, run
from lan_memory.runtime.preparing import prepared
from lan_memory.store.files import file_lock
from lan_memory.transfer import new_entries, plan
from tests.dream.world import FunctionModel, merge
from tests.support.entries import contents, remember


@pytest.fixture
def watch(lan, monkeypatch):
    """Notes for each function whether the lock was held when it was called."""
    seen, lock = {}, file_lock(lan.data_dir / ".lock", 60)

    def start(module, name):
        real = getattr(module, name)

        def watched(*arguments):
            seen.setdefault(name, set()).add(lock.is_locked)
            return real(*arguments)

        monkeypatch.setattr(module, name, watched)
        return seen

    return start


def test_an_import_sifts_again_without_the_lock(lan, watch, tmp_path):
    (path := tmp_path / "list.md").write_text("- Keeps bees\n- Plays the oboe\n")
    watch(plan, "masked_row")
    seen, previewed = watch(new_entries, "_key"), lan.importer.preview(path)
    remember(lan, "Keeps bees")
    lan.importer.apply(previewed, Caller())
    assert seen == {"masked_row": {False}, "_key": {False}}
    assert contents(lan) == ["Keeps bees", "Plays the oboe"]


def test_a_dream_backs_up_groups_and_screens_without_the_lock(lan, watch):
    ids = [remember(lan, "Has a cat called Miso"), remember(lan, "The cat is called Miso")]
    lan.models.current = lambda: FunctionModel(lambda _: merge(ids, "Has a cat, Miso"))
    slow = (backups, "write_member"), (grouping, "byte_size"), (judging, "spelling")
    for module, name in slow:
        watch(module, name)
    seen = watch(run, "screened")
    lan.dreams.run(Caller())
    assert list(seen.values()) == [{False}] * 4
    assert contents(lan) == ["Has a cat, Miso"]


@pytest.mark.parametrize("writes", [1, 3])
def test_what_was_prepared_is_never_older_than_the_files(lan, writes):
    others = (remember(lan, f"Note {number}") for number in range(writes))

    def count():
        before = lan.store.count("memory")
        next(others, None)
        return before

    with prepared(lan.store, count) as counted:
        assert counted == lan.store.count("memory") > 0
