"""How well a real model reads a life: which labelled facts it finds, and what else it stores.

    uv run python -m tests.benchmarks.learning_reader LIFE.json [TURNS]

It uses the model of Lan's settings, in a scratch store.
"""

import json
import sys
import tempfile
from itertools import groupby
from pathlib import Path

from lan_memory import Caller, Lan, project_id
from lan_memory.settings import Config


def read(turns, folder):
    settings = Config().current
    chosen = {"model": settings.model, "api_base": settings.api_base}
    with Lan(folder / "data", background=False, **chosen) as lan:
        for chat, said in groupby(turns, lambda turn: turn["chat"]):
            for number, turn in enumerate(said):
                caller = Caller("dsh", chat, project_id(folder / turn["project"]))
                lan.end_turn(caller, number, turn["user"], turn["reply"])
            print(chat, lan.learn(), flush=True)
    paths = (folder / "data" / name for name in ("memory.jsonl", "inbox.jsonl"))
    lines = (line for path in paths if path.exists() for line in path.read_bytes().splitlines())
    return list(map(json.loads, lines))


if __name__ == "__main__":
    turns = json.loads(Path(sys.argv[1]).read_bytes())["turns"]
    turns = turns[: int(sys.argv[2])] if sys.argv[2:] else turns
    with tempfile.TemporaryDirectory() as folder:
        rows = read(turns, Path(folder))
    needles = [fact["needle"].casefold() for turn in turns for fact in turn["facts"]]
    for row in rows:
        print(f"{row.get('doubt') or 'saved':9}{row['kind']:12}{row['content']} <- {row['quote']}")
    found = sum(any(needle in row["content"].casefold() for row in rows) for needle in needles)
    print(
        f"Found {found} of {len(needles)} facts in {len(turns)} messages, in {len(rows)} entries."
    )
