"""A hook's time beside a bare Python start: `uv run python -m tests.benchmarks.hook_start`.

The runs are interleaved, so that load on the machine falls on both alike. A hook's CPU time is
that of its own process plus what the running Lan spent meanwhile.
"""

import json
import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

from lan_memory.edges.hook.listener import Listener
from tests.support.entries import add_many
from tests.support.lans import OpenLan

ROUNDS = 60
ROUNDS_ALONE = 5
MEMORIES = 1000
TOPICS = ["billing", "deploys", "the garden", "部署流程", "invoices", "running", "周末安排"]


def timed(arguments, given=""):
    """Milliseconds on the clock, and of CPU."""

    def now():
        children = resource.getrusage(resource.RUSAGE_CHILDREN)
        return time.perf_counter(), time.process_time() + children.ru_utime + children.ru_stime

    before = now()
    subprocess.run([sys.executable, *arguments], input=given.encode(), capture_output=True)
    return [1000 * (end - start) for start, end in zip(before, now(), strict=True)]


def measure(folder, rounds):
    times, hook = defaultdict(list), ["-P", "-m", "lan_memory", "hook", "--app", "codex"]
    for number in rounds:
        topic = TOPICS[number % len(TOPICS)]
        events = {
            "SessionStart": {"source": "startup"},
            "UserPromptSubmit": {"prompt": f"What did we decide about {topic} in case {number}?"},
            "PreToolUse": {"tool_name": "mcp__lan_memory__lan_list", "tool_input": {}},
            "Stop": {"last_assistant_message": f"We decided to look at {topic} again."},
        }
        for name, fields in events.items():
            event = {"hook_event_name": name, "session_id": f"chat-{number}", "cwd": folder}
            times["Bare Python"].append(timed(["-c", "pass"]))
            times[name].append(timed(hook, json.dumps(event | fields)))
    medians = {n: list(map(statistics.median, zip(*t, strict=True))) for n, t in times.items()}
    bare_clock, bare_cpu = medians["Bare Python"]
    for name, (clock, cpu) in medians.items():
        on_the_clock = f"{clock:6.1f} ms, {clock / bare_clock:4.1f}x"
        print(f"  {name:<17} {on_the_clock}; CPU {cpu:6.1f} ms, {cpu / bare_cpu:4.1f}x")


def main():
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    with tempfile.TemporaryDirectory() as folder, OpenLan(Path(folder, "data")) as lan:
        os.environ["DSH_LAN_DATA_DIR"] = str(lan.data_dir)
        add_many(lan, [f"Case {n} of {TOPICS[n % len(TOPICS)]} is open" for n in range(MEMORIES)])
        for number in range(20):
            lan.call("lan_pin", {"tag": "rule", "content": f"Follow house rule {number}"})
            lan.call("lan_remember", {"content": f"Likes dish {number}", "kind": "preference"})
        print(f"With a Lan running, medians of {ROUNDS}:")
        with Listener(lan, is_lasting=True):
            measure(folder, range(ROUNDS))
        print(f"With none, medians of {ROUNDS_ALONE}:")
        measure(folder, range(ROUNDS, ROUNDS + ROUNDS_ALONE))
        assert lan.history.search(limit=1).total == ROUNDS + ROUNDS_ALONE
        assert lan.status()["faults"] == []


if __name__ == "__main__":
    main()
