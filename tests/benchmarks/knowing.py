"""Does what was said once reach the model when it matters, with no tool call?

    uv run python -m tests.benchmarks.knowing [LIFE.json ...]

Each life is three weeks of chat, played on a moved clock. A scripted model answers the learning
call from the file's `facts`, so this measures Lan's checks, profile, agenda and recall, and not
a real model's reading.
"""

import json
import random
import sys
import tempfile
from collections import Counter
from datetime import datetime, timedelta
from itertools import pairwise
from pathlib import Path

from lan_memory import Caller, project_id
from tests.support.entries import add_many
from tests.support.lans import FakeClock, FakeModel, OpenLan

LIVES = sorted((Path(__file__).parents[1] / "data" / "lives").glob("*.json"))
DAY_ZERO = datetime(2027, 3, 1, 9)
REPORT = """delivered {delivered} of {needing}; plans in the agenda {in_agenda} of {plans}.
Of {probes} probes, {stale} saw a replaced fact as current, and {foreign} another project's.
Of {facts} facts, {as_worded} were kept as the model worded them, and {waiting} waited."""
ASIDES = [
    "Convert 14 nautical miles to kilometres and show the working",
    "Explain the difference between a comet and an asteroid",
    "List the first ten prime numbers above one hundred",
    "Summarise how a suspension bridge carries its load",
]


def careful_reader(life):
    """Answers each message with its labelled facts, quoting the whole message."""
    facts = {fact["key"]: fact for turn in life["turns"] for fact in turn["facts"]}
    by_text = {" ".join(turn["user"].split()): turn["facts"] for turn in life["turns"]}

    def answer(question):
        found = []
        for message in question["messages"]:
            for fact in by_text.get(" ".join(message["text"].split()), []):
                old = facts.get(fact.get("replaces"), {"needle": "\0"})["needle"]
                ids = [entry["id"] for entry in question["known"] if old in entry["content"]]
                stated = {"message": message["id"], "quote": message["text"]}
                found.append(fact | stated | {"replaces": ids[0] if ids else None})
        return {"facts": found}

    return answer


def other_entries(count):
    """Unrelated notes, as an older store has."""
    pick = random.Random(count).choice
    things = ["invoice", "lecture", "gutter", "ferry", "sonnet", "kiln", "ledger", "violin"]
    states = ["was catalogued", "needs a new label", "is on loan", "was measured twice"]
    return [f"The {pick(things)} numbered {1000 + n} {pick(states)}." for n in range(count)]


def play(life, folder, others, model):
    """Returns counts of what the probes were given, and the probes that missed."""
    clock = FakeClock()
    clock.now = (DAY_ZERO - timedelta(days=1)).astimezone()
    with OpenLan(folder / "data", clock=clock, chat_model=model, language="en") as lan:

        def caller(chat, project):
            return Caller("dsh", chat, project_id(folder / project))

        def move_to(day):
            clock.now = max(clock.now, (DAY_ZERO + timedelta(days=day)).astimezone())
            clock.advance(minutes=5)

        add_many(lan, other_entries(others))
        for number, (turn, following) in enumerate(pairwise([*life["turns"], {}])):
            move_to(turn["day"])
            who = caller(turn["chat"], turn["project"])
            lan.begin_turn(who, turn["user"])
            lan.end_turn(who, number, turn["user"], turn["reply"])
            if (following.get("chat"), following.get("day")) != (turn["chat"], turn["day"]):
                print(*lan.learn()["faults"], end="")
        for project in {turn["project"] for turn in life["turns"]}:
            for aside in ASIDES:  # Or the digest would deliver the newest facts by chance.
                move_to(0)
                lan.end_turn(caller(project + aside, project), 1, aside, "Here it is.")
        counts, missed = _stored(life, lan), []
        for number, probe in enumerate(sorted(life["probes"], key=lambda probe: probe["day"])):
            move_to(probe["day"])
            prompt = lan.begin_turn(caller(f"probe {number}", probe["project"]), probe["message"])
            judged = _judged(life, probe, prompt)
            counts.update(judged)
            missed += [probe] * (judged["needing"] > judged["delivered"] or judged["stale"])
    return counts, missed


def _stored(life, lan):
    labelled = [fact["content"] for turn in life["turns"] for fact in turn["facts"]]
    kept = {text for entry in lan.store.entries("memory") for text in entry.wordings}
    reworded = sum(content in kept for content in labelled)
    return Counter(facts=len(labelled), as_worded=reworded, waiting=lan.store.count("inbox"))


def _judged(life, probe, prompt):
    facts = {f["key"]: f | {"in": turn["project"]} for turn in life["turns"] for f in turn["facts"]}
    text = f"{prompt.tail}\n{prompt.note}"
    agenda = text.partition("<lan-agenda>")[2].partition("</lan-agenda>")[0]
    needles = [facts[key]["needle"].casefold() for key in probe["needs"]]
    replaced = [facts[fact["replaces"]] for fact in facts.values() if fact.get("replaces")]
    foreign = [f for f in facts.values() if f["scope"] == "project" and f["in"] != probe["project"]]
    current = "\n".join(line.partition(" (earlier")[0] for line in text.splitlines())
    is_plan = probe["kind"] == "plan"
    return Counter(
        probes=1,
        needing=bool(needles),
        delivered=bool(needles) and all(needle in text.casefold() for needle in needles),
        plans=is_plan,
        in_agenda=is_plan and all(needle in agenda.casefold() for needle in needles),
        stale=any(fact["content"] in current for fact in replaced),
        foreign=any(fact["content"] in text for fact in foreign),
    )


def measure(paths, others):
    totals = Counter()
    for path in paths:
        with tempfile.TemporaryDirectory() as folder:
            life = json.loads(Path(path).read_bytes())
            model = FakeModel(otherwise=careful_reader(life))
            counts, missed = play(life, Path(folder), others, model)
        totals.update(counts)
        for probe in missed:
            print(f"  {Path(path).name}, {probe['kind']}: {probe['message']} {probe['needs']}")
    return totals


if __name__ == "__main__":
    for others in (0, 250):
        totals = measure(sys.argv[1:] or LIVES, others)
        print(f"With {others} other entries:", REPORT.format_map(totals))
