"""Kills a real process after each write of an operation, and looks at what it left."""

import os
import shutil
import signal
import subprocess
import sys

import pytest

from tests.store.operations import (
    ALL_OR_NOTHING,
    IN_STEPS,
    assert_nothing_else_changed,
    exact_state,
    finish,
    live_in,
    opened,
    state,
)
from tests.support.entries import remember
from tests.support.writes import killed_copies

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork and SIGKILL"),
    pytest.mark.usefixtures("no_syncs"),
]


@pytest.mark.parametrize("operation", ALL_OR_NOTHING)
def test_a_kill_at_any_step_leaves_the_old_state_or_the_new(legacy_dir, operation):
    live_in(legacy_dir, operation)
    old = exact_state(legacy_dir)
    *killed, new = map(exact_state, killed_copies(legacy_dir, operation))
    assert old != new
    assert new in killed
    assert [step for step, found in enumerate(killed) if found not in (old, new)] == []


@pytest.mark.parametrize("operation", IN_STEPS)
def test_a_kill_at_any_step_loses_nothing_and_a_second_try_finishes(legacy_dir, operation):
    live_in(legacy_dir, operation)
    *killed, spared = killed_copies(legacy_dir, operation)
    old, new = state(legacy_dir), state(spared)
    assert killed and old != new
    for folder in killed:
        assert_nothing_else_changed(old, state(folder), new)
        with opened(folder) as lan:
            finish(lan, operation)
            assert lan.faults.all() == []
        assert state(folder) == new, folder.name


def test_a_hand_edit_after_a_crash_is_not_rolled_back(lan, data_dir):
    remember(lan, "one")
    remember(lan, "two")
    script = (
        "import os, signal; from lan_memory import Lan; from lan_memory.store.files import Files\n"
        "Files.append = lambda *_: os.kill(os.getpid(), signal.SIGKILL)\n"
        "Lan().call('lan_forget', {'keyword': 'one'})"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == -signal.SIGKILL
    (data_dir / "memory.jsonl").write_text('{"content": "by hand"}\n')
    shutil.rmtree(data_dir / "index")
    assert [entry.content for entry in lan.store.entries("memory")] == ["by hand"]
    assert '"one"' in (data_dir / "memory.jsonl.before-crash").read_text()
