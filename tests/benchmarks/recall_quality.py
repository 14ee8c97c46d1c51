"""Prints the quality tables of docs/benchmarks.md.

    uv run python -m tests.benchmarks.recall_quality FOLDER [--model NAME_OR_FOLDER]

FOLDER holds retrieval sets and, optionally, lists of messages that should recall nothing.
Searches go through the `lan_recall` tool.
"""

import argparse
import json
import os
import tempfile
from contextlib import contextmanager
from pathlib import Path
from statistics import mean

from lan_memory.caller import Caller
from tests.benchmarks.recall_corpus import print_table, read_sets, write_store
from tests.support.lans import OpenLan


def read_quiet_lists(folder):
    paths = sorted(Path(folder).glob("*.json"))
    files = [json.loads(path.read_bytes()) for path in paths]
    return {f["name"]: [q["query"] for q in f["queries"]] for f in files if "queries" in f}


@contextmanager
def opened(memories):
    with tempfile.TemporaryDirectory() as scratch:
        write_store(Path(scratch) / "data", memories)
        with OpenLan(Path(scratch) / "data") as lan:
            lan.recall.vectors.wait()
            yield lan
            if faults := lan.recall.status()["faults"]:
                raise SystemExit(faults[0])


def measure(store, quiet_lists):
    """For each column of the tables, one value for each query."""
    columns = {name: [] for name in ("hit@5", "recall@5", "MRR@10", "Let through", "Turn hit@5")}
    with opened(store["memories"]) as lan:
        for query in store["queries"]:
            relevant = set(query["relevant"])
            results = lan.call("lan_recall", {"query": query["query"], "top_k": 10})["results"]
            ranks = [rank for rank, result in enumerate(results, 1) if result["id"] in relevant]
            unasked = lan.recall.for_turn(query["query"], Caller())
            columns["hit@5"].append(any(rank <= 5 for rank in ranks))
            columns["recall@5"].append(sum(rank <= 5 for rank in ranks) / len(relevant))
            columns["MRR@10"].append(1 / ranks[0] if ranks else 0)
            columns["Let through"].append(bool(unasked))
            columns["Turn hit@5"].append(any(hit.entry.id in relevant for hit in unasked[:5]))
        for name, messages in quiet_lists.items():
            columns[f"Quiet on `{name}`"] = [not lan.recall.for_turn(m, Caller()) for m in messages]
    return columns


def main():
    parser = argparse.ArgumentParser(description="Measure how well recall finds memories.")
    parser.add_argument("folder")
    parser.add_argument("--model", default="", help="an embedding model; default: keywords only")
    arguments = parser.parse_args()
    os.environ["DSH_LAN_EMBEDDING_MODEL"] = arguments.model
    quiet_lists = read_quiet_lists(arguments.folder)
    rows = []
    for name, stores in read_sets(arguments.folder).items():
        measured = [measure(store, quiet_lists) for store in stores]
        row = {"Set": name, "Queries": sum(len(store["queries"]) for store in stores)}
        for column in measured[0]:
            row[column] = f"{mean(value for each in measured for value in each[column]):.3f}"
        row["hit@5 by store"] = " ".join(f"{mean(each['hit@5']):.2f}" for each in measured)
        rows.append(row)
    print_table(rows)


if __name__ == "__main__":
    main()
