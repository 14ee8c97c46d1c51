"""Writers and a dreamer share a data directory while they are killed at random.

    uv run python -m tests.benchmarks.kills [--writers 8] [--kills 200] [--seed 1]

Each process logs a write before it tries it and after Lan acknowledges it. The log is then
checked against the files. It needs `fork`, so Linux or macOS.
"""

import argparse
import itertools
import json
import os
import random
import re
import signal
import tempfile
import time
import traceback
from pathlib import Path

from lan_memory import Caller
from lan_memory.store.transaction import PLAN
from tests.support.lans import OpenLan


def write_forever(lan, log, name, chance):
    def logged(kind, text, tool, **arguments):
        log("try", kind, text)
        result = lan.call(tool, arguments)
        log("ok", kind, text)
        return result

    for number in itertools.count():
        text = f"{name}x{number} 鲸"
        entry_id = logged("add", text, "lan_remember", content=text)["id"]
        action = chance.choice(["none", "none", "none", "edit", "forget", "pin"])
        if action == "edit":
            logged("add", f"{text} edited", "lan_update", id=entry_id, content=f"{text} edited")
        elif action == "forget":
            logged("forget", text, "lan_forget", keyword=entry_id)
        elif action == "pin":
            logged("add", f"{text} pinned", "lan_pin", tag=text, content=f"{text} pinned")


def dream_forever(lan, log, name, chance):
    for number in itertools.count():
        text = f"{name}x{number} twice"
        with lan.store.change(Caller(), "import") as draft:
            for layer in ("memory", "memory", "experience", "experience"):
                draft.add(layer, {"category": "c", "content": text})
        log("ok", "add", text)
        lan.call("lan_dream")
        log("ok", "dream", text)


def spawn(job, folder, name):
    if pid := os.fork():
        return pid
    handle = os.open(folder / "log", os.O_WRONLY | os.O_APPEND)

    def log(*event):
        os.write(handle, f"{json.dumps(event)}\n".encode())

    try:
        job(OpenLan(folder / "data"), log, name, random.Random(name))
    except BaseException:  # noqa: BLE001 - a forked child must never return
        log("failed", "", traceback.format_exc())
    os._exit(1)


def kill(pid):
    os.kill(pid, signal.SIGKILL)
    os.waitpid(pid, 0)


def wait_for_progress(log, size):
    """Kills are paced by work done, so that a slow machine tests as much as a fast one."""
    goal, deadline = log.stat().st_size + size, time.monotonic() + 10
    while log.stat().st_size < goal and time.monotonic() < deadline:
        time.sleep(0.005)


def run(folder, writers, kills, seed):
    with OpenLan(folder / "warm-up") as lan:  # So that a child starts at once.
        lan.call("lan_pin", {"tag": "a", "content": "b"})
        lan.call("lan_unpin", {"keyword": "b"})
        lan.call("lan_dream")
    chance, names = random.Random(seed), (f"s{seed}p{number}" for number in itertools.count())
    (folder / "log").touch()
    jobs = [write_forever] * writers + [dream_forever]
    pids = [spawn(job, folder, next(names)) for job in jobs]
    aimed = 0
    for _ in range(kills):
        wait_for_progress(folder / "log", chance.randrange(200, 4000))
        time.sleep(chance.uniform(0, 0.02))
        # Most processes are only waiting for the lock, so one round in five takes them all.
        victims = range(len(jobs)) if chance.random() < 0.2 else [chance.randrange(len(jobs))]
        for victim in victims:
            os.kill(pids[victim], signal.SIGKILL)
        for victim in victims:
            os.waitpid(pids[victim], 0)
        aimed += len(victims) > 1 and (folder / "data" / PLAN).exists()
        for victim in victims:
            pids[victim] = spawn(jobs[victim], folder, next(names))
    for pid in pids:
        kill(pid)
    return {"rounds of kills": kills, "known to land mid-transaction": aimed} | audit(folder)


def audit(folder):
    log = (folder / "log").read_text()
    # A kill can cut a line short where it crosses a page.
    lines = re.findall(r'\["[a-z]+", "[a-z]*", "(?:[^"\\]|\\.)*"\]\n', log)
    events = [json.loads(line) for line in lines]

    def texts(state, kind):
        return {text for *said, text in events if said == [state, kind]}

    with OpenLan(folder / "data") as lan:
        entries = [*lan.store.entries("memory"), *lan.store.entries("pinned")]
        trash = {change.entry.content for change in lan.trash.items()}
        faults = lan.store.faults()
    live = {wording for entry in entries for wording in entry.wordings}
    on_disk = (folder / "data" / "memory.jsonl").read_text("utf-8").splitlines()
    indexed = [entry.row for entry in entries if entry.layer == "memory"]
    forgets = texts("ok", "forget")
    return {
        "acknowledged writes": len(texts("ok", "add")) + len(forgets),
        "dreams finished": len(texts("ok", "dream")),
        "lost": sorted(texts("ok", "add") - live - (texts("try", "forget") & trash)),
        "forgotten but back": sorted(forgets & live),
        "failures": [*texts("failed", ""), *faults],
        "index matches the file": indexed == [json.loads(line) for line in on_disk],
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    for option, default in [("--writers", 8), ("--kills", 200), ("--seed", 1)]:
        parser.add_argument(option, type=int, default=default)
    with tempfile.TemporaryDirectory() as scratch:
        print(json.dumps(run(Path(scratch), **vars(parser.parse_args())), indent=1))
