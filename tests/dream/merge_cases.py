"""Labelled merges, in JSON or one a line, and a whole dream over them."""

import json
from pathlib import Path
from typing import NamedTuple

from tests.dream.world import auditor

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


def careful(cases):
    """An auditor that knows the labels. It shows what code holds back, not what a model knows."""
    sound = {(frozenset(case.entries), case.proposed) for case in cases if case.sound}
    return auditor(lambda pair: (frozenset(pair["sources"]), pair["merged"]) in sound)


def applied(world, cases, audit):
    """Those that one dream applies. Each has a project to itself, so that none meet."""
    by_scope = {f"case-{number:08}": case for number, case in enumerate(cases)}
    proposals = {}
    for scope, case in by_scope.items():
        ids = world.add(*case.entries, scope=scope, created_at="2025-03-01T00:00:00Z")
        proposals[ids[0]] = {"ids": ids, "content": case.proposed}

    def propose(entries):
        return {"merges": [proposals[entry["id"]] for entry in entries if entry["id"] in proposals]}

    changes = world.dream(propose, audit).changes
    scopes = {change.scope for change in changes if change.status == "applied"}
    return [case for scope, case in by_scope.items() if scope in scopes]
