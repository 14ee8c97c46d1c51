"""Loads labelled merges: the JSON form, and the one-line form of the .txt files."""

import json
from pathlib import Path
from typing import NamedTuple

from lan_memory.dream.check import check_merge

CASES = Path(__file__).parent / "cases"


class Case(NamedTuple):
    entries: list[str]
    proposed: str
    sound: bool


def load(path):
    text = Path(path).read_text(encoding="utf-8")
    if Path(path).suffix == ".json":
        return [Case(c["entries"], c["proposed"], c["sound"]) for c in json.loads(text)["cases"]]
    lines = [line for line in text.splitlines() if line.startswith(("+ ", "- "))]
    parts = [(line[0], *line[2:].replace("\\n", "\n").split(" => ")) for line in lines]
    return [Case(entries.split(" | "), proposed, sign == "+") for sign, entries, proposed in parts]


def passed(cases):
    return [case for case in cases if check_merge(case.entries, case.proposed) is None]
