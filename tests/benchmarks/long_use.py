"""One long chat and then many short ones, through the calls that DSH's adapter makes.

uv run python -m tests.benchmarks.long_use [--turns 2000] [--chats 500]
"""

import argparse
import tempfile
import time
from pathlib import Path
from statistics import median

import psutil

from lan_memory import Caller, Lan
from tests.benchmarks.recall_corpus import print_table, write_store
from tests.support.dsh import mood

SAMPLE = 100


def take_turn(lan, session, number):
    """Each turn recalls a memory that is new to its chat. Returns the milliseconds taken."""
    caller = Caller("dsh", session=session)
    message = f"Where did I leave parcel{number}? 我在整理第 {number} 批发票。"
    began = time.perf_counter()
    assert f"parcel{number} " in lan.begin_turn(caller, message).note
    assert lan.end_turn(caller, number, message, [mood(f"swell {number}")])
    return (time.perf_counter() - began) * 1000


def measured(lan, label, times):
    per_chat = [*lan.data_dir.glob("chats/*/*"), *lan.data_dir.glob("activity/*")]
    return {
        "Stretch": label,
        "Turn p50, ms": f"{median(times):.1f}",
        "Process, MB": f"{psutil.Process().memory_info().rss / 1e6:.0f}",
        "Largest per-chat file, KB": f"{max(p.stat().st_size for p in per_chat) / 1e3:.1f}",
    }


def stretch(lan, unit, sessions):
    times = []
    for number, session in enumerate(sessions):
        times.append(take_turn(lan, session, number))
        if len(times) in (SAMPLE, len(sessions) // 2, len(sessions)):
            label = f"{unit} {len(times) - SAMPLE + 1:,}–{len(times):,}"
            yield measured(lan, label, times[-SAMPLE:])


def main(turns, chats):
    with tempfile.TemporaryDirectory() as scratch:
        data_dir = Path(scratch, "data")
        rows = ({"content": f"parcel{n} is on shelf {n % 40}"} for n in range(max(turns, chats)))
        write_store(data_dir, rows)
        with Lan(data_dir) as lan:
            long_chat = list(stretch(lan, "Turns", ["long"] * turns))
            print_table([*long_chat, *stretch(lan, "Chats", [f"chat {n}" for n in range(chats)])])
            assert lan.status()["faults"] == []


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--turns", type=int, default=2000)
    parser.add_argument("--chats", type=int, default=500)
    main(**vars(parser.parse_args()))
