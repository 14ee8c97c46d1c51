"""Precision and recall of the rule extractor: `python -m tests.benchmarks.fact_rules`.

A message counts as proposed when the rules find at least one fact in it.
"""

import re
from collections import Counter
from pathlib import Path

from lan_memory.learning.rules import extract

MESSAGES = Path(__file__).parents[1] / "learning" / "messages"


def labelled(name):
    lines = (MESSAGES / name).read_text("utf-8").splitlines()
    pairs = (line.split(" | ", 1) for line in lines if not line.startswith("#"))
    return [(label, message.replace("\\n", "\n")) for label, message in pairs]


def report(title, messages):
    totals = Counter(label for label, _ in messages)
    proposed = Counter(label for label, message in messages if extract(message))
    right = proposed["fact"]
    print(
        f"{title}, {len(messages)}: "
        f"precision {right}/{proposed.total()} = {right / proposed.total():.0%}, "
        f"recall {right}/{totals['fact']} = {right / totals['fact']:.0%}"
    )


def main():
    messages = labelled("held-out.txt")
    chinese = [pair for pair in messages if re.search("[\u4e00-\u9fff]", pair[1])]
    report("English", [pair for pair in messages if pair not in chinese])
    report("Chinese", chinese)
    report("Both", messages)


if __name__ == "__main__":
    main()
