"""Prints the speed tables of docs/benchmarks.md. It takes about three minutes.

    uv run --group bench python -m tests.benchmarks.recall_speed FOLDER

FOLDER holds the retrieval sets, whose text the stores are made from. Things that are compared
take turns, so that a busy moment slows them alike.
"""

import argparse
import compileall
import os
import subprocess
import sys
import sysconfig
import tempfile
import time
from functools import partial
from pathlib import Path
from statistics import median, quantiles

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


def compared(measure, ours, theirs):
    return {
        "Measure": measure,
        "First, ms": f"{ours:,.1f}",
        "Second, ms": f"{theirs:,.1f}",
        "Ratio": f"{ours / theirs:.3g}",
    }


def add_then_search(engine, pair):
    engine.add(pair[0])
    engine.search(pair[1])


def against_peers(corpus, data_dir, size, mem0_limit):
    """Returns rows for the table of peers, and for the table of ratios."""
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
    times = (median(asked[name]) for name in ("Lan", "bm25s"))
    return peers, [compared(f"Query p50 at {size:,}: Lan, bm25s", *times)] * (size == LARGE)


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
        return compared(f"{measure}: at {LARGE:,}, at {SMALL:,}", *map(median, times.values()))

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
    return compared(measure, *map(median, times.values()))


def main():
    parser = argparse.ArgumentParser(description="Measure recall's speed beside its peers.")
    parser.add_argument("folder")
    parser.add_argument(
        "--mem0-limit",
        type=int,
        default=SMALL,
        help="largest store for mem0, which takes minutes to add 10,000",
    )
    arguments = parser.parse_args()
    for name in [name for name in os.environ if name.startswith("DSH_LAN_")]:
        del os.environ[name]
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # An installed package has its bytecode.
    compileall.compile_dir(Path(lan_memory.__file__).parent, quiet=1)
    corpus = Corpus(arguments.folder)
    peers, ratios = [], []
    with tempfile.TemporaryDirectory() as scratch:
        folders = {size: Path(scratch) / str(size) for size in (SMALL, MEDIUM, LARGE)}
        for size, data_dir in folders.items():
            more_peers, more_ratios = against_peers(corpus, data_dir, size, arguments.mem0_limit)
            peers += more_peers
            ratios += more_ratios
        print_table(peers)
        print_table([*ratios, *against_size(corpus, folders), cold_start(corpus, folders[MEDIUM])])


if __name__ == "__main__":
    main()
