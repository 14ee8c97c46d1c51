"""The disk fills at each write of an operation, and is then freed while Lan goes on running."""

import shutil
import tempfile
from itertools import count
from pathlib import Path

import pytest

from lan_memory import LanError
from tests.store.operations import (
    ALL_OR_NOTHING,
    IN_STEPS,
    assert_nothing_else_changed,
    finish,
    live_in,
    opened,
    state,
    take_a_turn,
)
from tests.support.marked_turns import kept, say, word
from tests.support.writes import SMALL_DISK, disk_with_room_for

pytestmark = pytest.mark.usefixtures("no_syncs")


def attempts(source, operation):
    """Yields the Lan, and all that it said, for each step at which the disk fills."""
    for room in count():
        with tempfile.TemporaryDirectory(dir=SMALL_DISK or source.parent) as scratch:
            folder = shutil.copytree(source, Path(scratch, f"room for {room}"))
            with opened(folder) as lan:
                with disk_with_room_for(room) as filled:
                    try:
                        operation(lan)
                        said = lan.faults.all()
                    except LanError as error:
                        said = [str(error)]
                if not filled:
                    assert room > 0 and said == []
                    return
                yield lan, " ".join(said)


def before_and_after(folder, operation):
    live_in(folder, operation)
    with opened(shutil.copytree(folder, folder.with_name("with room"))) as lan:
        operation(lan)
    return state(folder), state(lan.data_dir)


@pytest.mark.slow
@pytest.mark.parametrize("operation", [o for o in ALL_OR_NOTHING + IN_STEPS if o != take_a_turn])
def test_it_says_why_loses_nothing_and_a_second_try_finishes(legacy_dir, operation):
    old, new = before_and_after(legacy_dir, operation)
    for lan, said in attempts(legacy_dir, operation):
        if (found := state(lan.data_dir)) != new:
            assert "Free some disk space" in said, lan.data_dir.name
            assert found == old or operation in IN_STEPS, lan.data_dir.name
            assert_nothing_else_changed(old, found, new)
            finish(lan, operation)
            assert state(lan.data_dir) == new, lan.data_dir.name


def test_a_turn_goes_on_says_what_it_could_not_keep_and_the_next_is_kept(legacy_dir):
    def chat(lan):
        say(lan, "fresh", word("first"), "to learn")

    old, new = before_and_after(legacy_dir, chat)
    for lan, said in attempts(legacy_dir, chat):
        assert lan.faults.all() or not said, "The turn itself failed."
        found = state(lan.data_dir)
        assert found == new or "Free some disk space" in said
        assert_nothing_else_changed(old, found, new)
        say(lan, "fresh", word("second"), "to learn")
        assert lan.learn()["faults"] == []
        assert all(word("second") in place for place in kept(lan))
