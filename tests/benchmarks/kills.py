"""Writers, chats, a learner and a dreamer share a data directory, and are killed at random.

    uv run python -m tests.benchmarks.kills [--writers 4] [--chats 4] [--kills 200] [--seed 1]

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
import sys
import tempfile
import time
import traceback
from collections import Counter
from pathlib import Path

from lan_memory import Caller
from lan_memory.store.transaction import PLAN
from tests.support import marked_turns
from tests.support.entries import erase_chat, purge
from tests.support.lans import OpenLan
from tests.support.marked_turns import Kept, kept, on_the_disk, say, word, words_in

HUB = "hub-4567cdef"


def opened(folder):
    return OpenLan(folder, chat_model=marked_turns.reader(), learning_daily_tokens=10**8)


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


def places_of(mark):
    """Its chat and its project, whose names must not hold the word."""
    return f"chat-{mark[2:]}", f"{mark[2:]}-0123abcd"


def chat_forever(lan, log, name, chance):
    for number in itertools.count():
        mark = word(f"{name}n{number}")
        chat, project = places_of(mark)
        how = chance.choice(["in passing", "to learn", "to save"])
        then = chance.choice(["none", "none", "forget", "purge", "erase", "cast", "attach"])
        saved = say(lan, chat, mark, how, project)
        log("ok", how.split()[-1], mark)
        log("try", then, mark)
        if then == "forget":
            lan.call("lan_forget", {"keyword": saved or mark})
        elif then == "purge":
            purge(lan, *lan.call("lan_forget", {"keyword": saved or mark})["trashIds"])
        elif then == "erase":
            erase_chat(lan, chat, memories=True)
        elif then == "cast":
            lan.casting.use("plain", Caller(), chat=chat)
        elif then == "attach":
            lan.projects.attach(project, HUB, Caller(project=HUB))
        log("ok", then, mark)


def learn_forever(lan, log, name, chance):
    while True:
        assert lan.learn()["faults"] == []
        time.sleep(0.05)


def dream_forever(lan, log, name, chance):
    lan.models.given = None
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
        job(opened(folder / "data"), log, name, random.Random(name))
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


def run(folder, writers, chats, kills, seed):
    with opened(folder / "warm-up") as lan:  # So that a child starts at once.
        say(lan, "a", word("a"), "to learn")
        lan.learn()
        erase_chat(lan, "a", memories=True)
        lan.call("lan_pin", {"tag": "a", "content": "b"})
        lan.call("lan_unpin", {"keyword": "b"})
        lan.call("lan_dream")
    chance, names = random.Random(seed), (f"s{seed}p{number}" for number in itertools.count())
    (folder / "log").touch()
    jobs = [write_forever] * writers + [chat_forever] * chats + [learn_forever, dream_forever]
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

    with opened(folder / "data") as lan:
        faults = [*texts("failed", ""), *lan.learn()["faults"], *lan.status()["faults"]]
        entries, chats = audit_entries(lan, texts), audit_chats(lan, texts)
        lines = (lan.data_dir / "memory.jsonl").read_text("utf-8").splitlines()
        if [entry.row for entry in lan.store.entries("memory")] != list(map(json.loads, lines)):
            faults.append("The index does not match the file.")
    acknowledged = Counter(kind for state, kind, _ in events if state == "ok" and kind != "none")
    return {
        "acknowledged": dict(sorted(acknowledged.items())),
        "wrong": {name: sorted(found) for name, found in (entries | chats).items()}
        | {"failures": faults},
    }


def audit_entries(lan, texts):
    entries = [*lan.store.entries("memory"), *lan.store.entries("pinned")]
    live = {wording for entry in entries for wording in entry.wordings}
    trash = {change.entry.content for change in lan.trash.items()}
    return {
        "entries lost": texts("ok", "add") - live - (texts("try", "forget") & trash),
        "entries forgotten but back": texts("ok", "forget") & live,
    }


def audit_chats(lan, texts):
    def marks(state, *kinds):
        return {mark for kind in kinds for mark in texts(state, kind) if words_in(mark)}

    found, going = kept(lan), ("forget", "purge", "erase")
    due = Kept(
        entries=marks("ok", "save", "learn"),
        turns=marks("ok", "save", "learn", "passing"),
        moods=marks("ok", "save", "learn", "passing"),
        bond=set(),  # It keeps only the latest.
    )
    tried, gone = marks("try", *going), marks("ok", *going)
    cast, attached = lan.casting.choices.chats, lan.projects.family(HUB)
    places = zip(Kept._fields, found, due, strict=True)
    wrong = {"lost from turns": [], "kept twice": [], "forgotten but back": []}
    for name, there, wanted in places:
        wrong["lost from turns"] += [f"{name}: {mark}" for mark in wanted - tried - set(there)]
        wrong["kept twice"] += [f"{name}: {mark}" for mark, n in Counter(there).items() if n > 1]
        wrong["forgotten but back"] += [f"{name}: {mark}" for mark in gone & set(there)]
    return wrong | {
        "erased but on the disk": [
            f"{name}: {mark}"
            for mark in marks("ok", "purge", "erase")
            for name in on_the_disk(lan.data_dir, mark)
        ],
        "choices lost": [m for m in marks("ok", "cast") if places_of(m)[0] not in cast]
        + [m for m in marks("ok", "attach") if places_of(m)[1] not in attached],
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    for option, default in [("--writers", 4), ("--chats", 4), ("--kills", 200), ("--seed", 1)]:
        parser.add_argument(option, type=int, default=default)
    with tempfile.TemporaryDirectory() as scratch:
        report = run(Path(scratch), **vars(parser.parse_args()))
    print(json.dumps(report, indent=1))
    sys.exit(any(report["wrong"].values()))
