"""One dream at a time: background, cancel, time limits and crashes."""

import os
import shutil
import signal
import subprocess
import sys
import threading
import time
from itertools import count, pairwise

import pytest

from lan_memory.dream import asking
from lan_memory.errors import ConflictError
from lan_memory.llm import ModelCancelledError, ModelTimeoutError
from lan_memory.settings import Config
from tests.dream.world import USER, merge

TEA = ["Likes tea", "Likes green tea"]


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def test_another_process_sees_progress_and_can_cancel(make_world):
    world, other = make_world(), make_world()
    world.add(*TEA, "Twice", "Twice")

    def hang(entries):
        wait_until(world.model.cancelled)
        raise ModelCancelledError

    world.answer(hang)
    run_id = world.dreams.start(USER)
    wait_until(lambda: world.model.sent)
    progress = other.dreams.progress()
    assert (progress.id, progress.stage, progress.done, progress.total) == (run_id, "asking", 0, 1)
    for second in (other.dreams.run, other.dreams.start, world.dreams.start):
        with pytest.raises(ConflictError):
            second(USER)
    other.add("Written meanwhile")

    assert other.dreams.cancel()
    wait_until(lambda: not other.dreams.is_running())
    assert other.dreams.report().outcome == "cancelled"
    assert world.contents() == [*TEA, "Twice", "Twice", "Written meanwhile"]
    assert not other.dreams.cancel()
    assert other.dream().count("applied") == 1


def test_a_background_dream_leaves_its_report(world):
    ids, go = world.add(*TEA), threading.Event()
    world.answer(lambda entries: go.wait(60) and merge(ids, TEA[1]))
    run_id = world.dreams.start(USER)
    assert world.dreams.is_running()
    go.set()
    wait_until(lambda: not world.dreams.is_running())
    assert (world.dreams.report().id, world.contents()) == (run_id, [TEA[1]])


def test_the_time_limit_bounds_every_call_and_ends_the_dream(make_world):
    world = make_world(dream_timeout_ms=300)
    world.add(*TEA)

    def hang(entries):
        assert world.model.timeout <= 0.3
        time.sleep(max(world.model.timeout, 0))
        raise ModelTimeoutError("Too slow.")

    report = world.dream(hang)
    assert len(world.model.sent) <= 1
    assert (report.outcome, "time limit" in report.summary) == ("failed", True)


def test_retries_wait_longer_each_time(world, monkeypatch):
    monkeypatch.setattr(asking, "BACKOFF_SECONDS", (0.1, 0.2))
    world.add(*TEA)
    times = []
    world.dream(lambda entries: times.append(time.monotonic()) or "nonsense")
    first, second = (later - earlier for earlier, later in pairwise(times))
    assert first >= 0.1 and second >= 0.2


@pytest.mark.parametrize("value", ["0", "soon", "-5", "inf"])
def test_a_zero_or_non_numeric_limit_selects_the_default(tmp_path, monkeypatch, value):
    monkeypatch.setenv("DSH_LAN_STAGE_TIMEOUT_MS", value)
    assert Config(tmp_path).current.stage_timeout_ms == 180_000


# Forks once for each line of input, since starting Python anew for each step would be slow.
KILLER = """
import os, signal, sys
from pathlib import Path
import lan_memory.dream.run
from tests.dream.world import World

def die_at(step):
    def counted(original):
        def call(*args, **options):
            nonlocal step
            if (step := step - 1) < 0:
                os.kill(os.getpid(), signal.SIGKILL)
            return original(*args, **options)
        return call
    for name in ("fsync", "replace"):
        setattr(os, name, counted(getattr(os, name)))

def answer(entries):
    ids = [entry["id"] for entry in entries]
    merges = [{"ids": ids[:2], "content": "Likes green tea"}]
    return {"merges": merges, "supersedes": [{"old": ids[2], "new": ids[3]}] if ids[2:] else []}

for line in sys.stdin:
    step, root = line.rstrip().split(" ", 1)
    if not (child := os.fork()):
        world = World(Path(root))
        world.dream(answer, on_progress=lambda at: at.stage == "applying" and die_at(int(step)))
        os._exit(0)
    print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)
"""


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork and SIGKILL")
def test_a_kill_at_each_write_leaves_the_old_state_or_the_new(make_world, tmp_path, pytestconfig):
    def state(world):
        layers = [world.contents(layer) for layer in ("pinned", "memory", "experience")]
        return layers, len(world.dreams.reviews.waiting()), world.dreams.last() is not None

    seed = make_world("seed")
    seed.add(*TEA, "Lives in Porto", "Moved to Graz")
    seed.add(*TEA, layer="pinned", tag="drink")
    with (seed.root / "pinned.md").open("a") as pins:
        pins.write(f"[drink] {TEA[0]}.\n")
    seed.add(*TEA, layer="experience", category="food")
    old, rows = state(seed), seed.rows()
    new = [TEA, [TEA[1], "Lives in Porto", "Moved to Graz"], TEA[1:]], 2, True
    outcomes = []
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(
        [sys.executable, "-c", KILLER], cwd=pytestconfig.rootpath, **pipes
    ) as killer:
        for step in count():
            shutil.copytree(seed.root, tmp_path / str(step), ignore=shutil.ignore_patterns("index"))
            print(step, tmp_path / str(step), file=killer.stdin, flush=True)
            code = int(killer.stdout.readline())
            world = make_world(str(step))
            outcomes.append(state(world))
            assert outcomes[-1] in (old, new), step
            assert not world.dreams.is_running()
            if outcomes[-1] == new:
                world.changes.undo()
            assert world.rows() == rows
            world.close()
            if code != -signal.SIGKILL:
                break
    assert (code, outcomes[0], outcomes[-1]) == (0, old, new)
    assert outcomes.count(old) > 10
    assert make_world("3").dream().outcome == "done"
