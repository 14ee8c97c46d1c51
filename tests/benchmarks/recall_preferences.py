"""Prints the table of unasked recall in docs/benchmarks.md.

    uv run python -m tests.benchmarks.recall_preferences FOLDER

FOLDER holds `preferences.json` and `unrelated.json`, whose `source` credits their authors. Each
entry is stored through `lan_remember`. The profile is off, so that recall alone delivers.
"""

import argparse
import json
import tempfile
from pathlib import Path
from statistics import mean

from lan_memory import Lan
from tests.benchmarks.recall_corpus import print_table


def measure(preferences, others, unrelated, with_cues):
    with (
        tempfile.TemporaryDirectory() as scratch,
        Lan(scratch, background=False, profile_bytes=0) as lan,
    ):
        for kind, entries in (("preference", preferences), ("person", others)):
            for entry in entries:
                about = {"kind": kind, "cues": entry["cues"]} if with_cues else {}
                lan.call("lan_remember", {"content": entry["content"]} | about)
        delivered = [each["content"] in lan.prompt(each["request"]) for each in preferences]
        noisy = ["<lan-recalled>" in lan.prompt(message) for message in unrelated]
        flat = ["<lan-recalled>" in lan.prompt(" ".join(each.split())) for each in unrelated]
    return {
        "Delivered": f"{mean(delivered):.2f}",
        "Unrelated that recall something, even half": f"{mean(noisy[::2]):.2f}",
        "Odd half": f"{mean(noisy[1::2]):.2f}",
        "All, with line breaks removed": f"{mean(flat):.2f}",
    }


def main():
    parser = argparse.ArgumentParser(description="Measure what recall brings to a turn unasked.")
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    data, unrelated = (
        json.loads((folder / f"{name}.json").read_bytes()) for name in ("preferences", "unrelated")
    )
    rows = []
    for with_cues in (True, False):
        for store in sorted({each["store"] for each in data["preferences"]}):
            own = [each for each in data["preferences"] if each["store"] == store]
            measured = measure(own, data["others"], unrelated["messages"], with_cues)
            rows.append({"Store": store, "Cues": "yes" if with_cues else "no"} | measured)
    print_table(rows)
    print(data["source"], unrelated["source"], sep="\n")


if __name__ == "__main__":
    main()
