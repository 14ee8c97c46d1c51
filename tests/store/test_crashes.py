"""Kills a real process at each write step, then checks for the old state or the new one."""

import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from lan_memory import Caller
from tests.support.entries import layer_bytes, pin, remember, restore
from tests.support.lans import OpenLan

pytestmark = pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork and SIGKILL")

# One child imports Lan, and forks a victim for each step, in a fresh copy of the directory.
KILLER = """
import itertools, os, shutil, signal, sys
from lan_memory import Caller
from tests.support.lans import OpenLan
import filelock, lan_memory.edges.tools, lan_memory.prompt, lan_memory.backup.restore
with OpenLan(sys.argv[1] + "-warm") as warm:
    warm.status()
    warm.holders()
source, action = sys.argv[1:]
for step in itertools.count():
    copy = shutil.copytree(source, f"{source}-{step}")
    if os.fork() == 0:
        steps = itertools.count()
        def dying(function):
            def call(*arguments, **options):
                if next(steps) == step:
                    os.kill(os.getpid(), signal.SIGKILL)
                return function(*arguments, **options)
            return call
        for name in ("fsync", "replace", "unlink"):
            setattr(os, name, dying(getattr(os, name)))
        lan = OpenLan(copy)
        exec(action)
        os._exit(0)
    status = os.waitstatus_to_exitcode(os.wait()[1])
    if status != -signal.SIGKILL:
        print(step)
        sys.exit(status)
"""


def state(folder):
    with OpenLan(folder) as lan:
        counts = [lan.store.count(layer) for layer in ("pinned", "memory", "experience")]
        operations = [operation.action for operation in lan.changes.operations()[0]]
        assert lan.losses.open() == []
        others = {name: (folder / name).stat().st_size for name in lan.backups.data_files()}
    del others["history.jsonl"]
    return layer_bytes(folder), others, counts, operations


@pytest.mark.parametrize(
    "action",
    [
        "lan.changes.undo()",
        "lan.restores.restore(lan.backups.all()[0].path, Caller())",
        "lan.call('lan_restore', {'keyword': '豆包'})",
        "lan.changes.undo(lan.changes.operations()[0][0].id)",
    ],
    ids=["undo", "restore a backup", "restore from the trash", "undo a restore"],
)
def test_a_kill_at_any_step_leaves_the_old_state_or_the_new(legacy_dir, lan, action):
    lan.backups.create()
    pin(lan, "new", "pin")
    remember(lan, "new")
    lan.call("lan_forget", {"keyword": "豆包"})
    with lan.store.change(Caller(), "several files") as draft:
        draft.add("experience", {"category": "c", "content": "new"})
        draft.remove(next(lan.store.entries("pinned")))
        draft.remove(next(lan.store.entries("memory")))
        draft.put_file("persona.json", None)
    if "operations()" in action:
        lan.end_turn(Caller(session="s"), 1, "The boiler is leaking", "<mood>Vibe: calm</mood>Oh.")
        restore(lan, lan.backups.all()[0].path)
    old = state(legacy_dir)
    lan.close()
    run = [sys.executable, "-c", KILLER, legacy_dir, action]
    steps = int(
        subprocess.run(
            run, check=True, stdout=subprocess.PIPE, cwd=Path(__file__).parents[2]
        ).stdout
    )
    *killed, new = (state(legacy_dir.with_name(f"data-{step}")) for step in range(steps + 1))
    assert old != new
    assert old in killed
    assert new in killed
    assert [step for step, found in enumerate(killed) if found not in (old, new)] == []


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
