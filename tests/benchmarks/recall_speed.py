"""Prints the speed tables of docs/benchmarks.md. It takes about ten minutes.

    uv run --group bench python -m tests.benchmarks.recall_speed FOLDER

FOLDER holds the retrieval sets, whose text the stores are made from. Things that are compared
take turns, so that a busy moment slows them alike.
"""

import argparse
import compileall
import json
import os
import subprocess
import sys
import sysconfig
import tempfile
import time
import urllib.parse
import urllib.request
from functools import partial
from pathlib import Path
from statistics import median, quantiles

import psutil

import lan_memory
from lan_memory import Lan
from tests.benchmarks.recall_corpus import Corpus, print_table, write_store
from tests.benchmarks.recall_peers import Bm25s, LinearScan, Mem0

SMALL, MEDIUM, LARGE = 1_000, 10_000, 100_000
COMMAND = Path(sysconfig.get_path("scripts")) / "lan-memory"
OPEN_AND_ASK = (
    "import sys; from lan_memory import Lan; "
    "Lan(sys.argv[1]).call('lan_recall', {'query': sys.argv[2]})"
)


class LanEngine:
    def __init__(self, data_dir):
        self.lan = Lan(data_dir)
        self.lan.call("lan_status", {})  # Builds the index.

    def add(self, text):
        assert self.lan.call("lan_remember", {"content": text})["ok"]

    def search(self, query):
        return self.lan.call("lan_recall", {"query": query})

    def close(self):
        self.lan.close()


def race(jobs, inputs):
    """For each job, the milliseconds that it took on each input."""
    times = {name: [] for name in jobs}
    for value in inputs:
        for name, job in jobs.items():
            start = time.perf_counter()
            job(value)
            times[name].append((time.perf_counter() - start) * 1000)
    return times


def p95(times):
    return quantiles(times, n=20)[-1]


def compared(measure, ours, theirs, target):
    ratio = ours / theirs
    verdict = "" if target is None else f"{target:.3g}: {'met' if ratio <= target else 'missed'}"
    return {
        "Measure": measure,
        "First, ms": f"{ours:,.1f}",
        "Second, ms": f"{theirs:,.1f}",
        "Ratio": f"{ratio:.3g}",
        "Target": verdict,
    }


def add_then_search(engine, pair):
    engine.add(pair[0])
    engine.search(pair[1])


def against_peers(corpus, data_dir, size, mem0_limit):
    """Returns rows for the table of peers, and for the table of targets."""
    rows = list(corpus.rows(size))
    write_store(data_dir, rows)
    texts = [row["content"] for row in rows]
    engines = {"Lan": LanEngine(data_dir), "linear scan": LinearScan(texts), "bm25s": Bm25s(texts)}
    if size <= mem0_limit:
        engines["mem0"] = Mem0(texts, data_dir.with_name(f"mem0-{size}"))
    queries = corpus.queries(120)
    asked = race({name: engine.search for name, engine in engines.items()}, queries[:100])
    added = race(
        {name: partial(add_then_search, engine) for name, engine in engines.items()},
        zip(new_texts(corpus, 3, 6 if size == LARGE else 20), queries[100:], strict=False),
    )
    for name in engines.keys() & {"Lan", "mem0"}:
        engines[name].close()
    peers = [
        {
            "Memories": f"{size:,}",
            "Engine": name,
            "Query p50, ms": f"{median(asked[name]):,.1f}",
            "Query p95, ms": f"{p95(asked[name]):,.1f}",
            "Add, then query, ms": f"{median(added[name]):,.1f}",
        }
        for name in engines
    ]
    targets = [
        compared(
            f"Recall {label} at {size:,}: Lan, linear scan",
            *(statistic(asked[name]) for name in ("Lan", "linear scan")),
            target,
        )
        for label, statistic, target in (("p50", median, 1 / 5), ("p95", p95, 1 / 3))
        if size > SMALL
    ]
    if size == MEDIUM:
        times = (median(added[name]) for name in ("Lan", "bm25s"))
        targets.append(compared(f"Add, then query, at {size:,}: Lan, bm25s", *times, 1 / 30))
    return peers, targets


def new_texts(corpus, seed, count):
    return [f"{row['content']} {row['id']}" for row in corpus.rows(count, seed)]


def open_and_ask(data_dir, query):
    with Lan(data_dir) as lan:
        lan.call("lan_recall", {"query": query})


def run(*command, **variables):
    subprocess.run(command, env=os.environ | variables, stdout=subprocess.DEVNULL, check=True)


def against_size(corpus, folders):
    def large_to_small(measure, job, inputs, subjects=folders):
        times = race({size: partial(job, subjects[size]) for size in (LARGE, SMALL)}, inputs)
        return compared(f"{measure}: at {LARGE:,}, at {SMALL:,}", *map(median, times.values()), 2)

    engines = {size: LanEngine(folders[size]) for size in (LARGE, SMALL)}
    rows = [large_to_small("One add", LanEngine.add, new_texts(corpus, 4, 60), engines)]
    for engine in engines.values():
        engine.close()
    in_new_process = partial(run, sys.executable, "-c", OPEN_AND_ASK)
    queries = corpus.queries(40)
    return [
        *rows,
        large_to_small("Open and one query, in a new process", in_new_process, queries[:20]),
        large_to_small("Open and one query, Lan already imported", open_and_ask, queries),
    ]


def cold_start(corpus, data_dir):
    jobs = {
        "recall": lambda query: run(COMMAND, "recall", query, DSH_LAN_DATA_DIR=str(data_dir)),
        "import": lambda _: run(sys.executable, "-c", "from pydantic import BaseModel"),
    }
    times = race(jobs, corpus.queries(20))
    measure = f"Cold start at {MEDIUM:,}: `lan-memory recall`, importing pydantic's `BaseModel`"
    return compared(measure, *map(median, times.values()), 4)


def server_memory(corpus, data_dir):
    """The most that `serve` holds while it builds the index from nothing and then answers."""
    write_store(data_dir, corpus.rows(LARGE))
    variables = os.environ | {"DSH_LAN_DATA_DIR": str(data_dir), "DSH_LAN_API_TOKEN": "benchmark"}
    command = [COMMAND, "serve", "--port", "0"]
    with psutil.Popen(command, env=variables, stdout=subprocess.PIPE, text=True) as server:
        try:
            url = server.stdout.readline().partition("#")[0].split()[-1].rstrip("/")
            most = 0
            for query in corpus.queries(400):
                request = urllib.request.Request(
                    f"{url}/api/dsh-lan-memory/recall?{urllib.parse.urlencode({'q': query})}",
                    headers={"Authorization": "Bearer benchmark"},
                )
                with urllib.request.urlopen(request) as answer:
                    assert "items" in json.load(answer)
                most = max(most, server.memory_info().rss)
            maps = server.memory_maps() if hasattr(server, "memory_maps") else None
        finally:
            server.terminate()
    litellm = "unknown" if maps is None else any("litellm" in each.path for each in maps)
    return f"`serve` at {LARGE:,}: {most / 1e6:.0f} MB (target: 120). litellm loaded: {litellm}."


def main():
    parser = argparse.ArgumentParser(description="Measure recall's speed beside its peers.")
    parser.add_argument("folder")
    parser.add_argument("--mem0-limit", type=int, default=MEDIUM, help="largest store for mem0")
    arguments = parser.parse_args()
    for name in [name for name in os.environ if name.startswith("DSH_LAN_")]:
        del os.environ[name]
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # An installed package has its bytecode.
    compileall.compile_dir(Path(lan_memory.__file__).parent, quiet=1)
    corpus = Corpus(arguments.folder)
    peers, targets = [], []
    with tempfile.TemporaryDirectory() as scratch:
        folders = {size: Path(scratch) / str(size) for size in (SMALL, MEDIUM, LARGE)}
        for size, data_dir in folders.items():
            more_peers, more_targets = against_peers(corpus, data_dir, size, arguments.mem0_limit)
            peers += more_peers
            targets += more_targets
        print_table(peers)
        print_table([*targets, *against_size(corpus, folders), cold_start(corpus, folders[MEDIUM])])
        print(server_memory(corpus, Path(scratch) / "served"))


if __name__ == "__main__":
    main()
