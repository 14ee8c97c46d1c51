"""Plays weeks of daily chat on a moved clock, and prints the tables of "A year of use".

    uv run python -m tests.benchmarks.year_of_use FOLDER [--weeks 520]

FOLDER holds the retrieval sets, whose text the chats are made from.
"""

import argparse
import json
import os
import random
import sys
import tempfile
import time
from collections import Counter, defaultdict
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from functools import cache
from itertools import count, pairwise
from pathlib import Path
from statistics import mean, median

import psutil

from lan_memory import Caller, project_id
from lan_memory.learning.asking import BudgetSpentError
from lan_memory.learning.learner import LEARNING
from lan_memory.llm import Completion
from lan_memory.runtime.batching import IDLE_SECONDS, MAX_DELAY_SECONDS
from lan_memory.text.budget import byte_size
from lan_memory.text.encoding import dump_json
from tests.benchmarks.recall_corpus import Corpus, print_table
from tests.benchmarks.request_tokens import tokens, tool_table
from tests.benchmarks.simulated_user import SimulatedUser
from tests.support.lans import FakeClock, OpenLan

FIRST_DAY = datetime(2012, 1, 2, 7, tzinfo=UTC)
"""So long ago that no simulated day is later than a file's real time."""
YEAR = 52
STRETCH_ENDS = (4, 26, YEAR, 2 * YEAR, 5 * YEAR)
STRETCH_WEEKS = 4
CHATS_A_DAY = 5
STANDING_CHAT = "standing"
"""One of each day's chats goes on for ever, and is compacted once a week."""
KINDS_OF_FILE = {
    "Entries": ("memory.jsonl", "inbox.jsonl", "forgotten.jsonl"),
    "Change record": ("history.jsonl",),
    "Journal": ("journal",),
    "Summaries": ("summaries",),
    "Moods": ("mood.jsonl",),
    "Chats": ("chats",),
    "Indexes": ("index",),
    "Backups": ("backups",),
}


class Ledger:
    """Texts whose tokens are counted last, as the tokenizer would swell the process's memory."""

    def __init__(self, path):
        self._path, self.week = path, None

    def note(self, **texts):
        if self.week:
            with self._path.open("a", encoding="utf-8") as file:
                file.write(dump_json({"week": self.week} | texts) + "\n")

    def daily_tokens(self):
        """For each week that was noted. A chat's request holds all of the chat so far."""
        weeks, histories, counted = defaultdict(Counter), Counter(), cache(tokens)
        with self._path.open(encoding="utf-8") as file:
            for row in map(json.loads, file):
                week, fixed = weeks[row["week"]], counted(row["system"])
                new = tokens(row["asked"]) + tokens(row["answer"])
                if chat := row.get("chat"):
                    histories[row["week"], chat] += new
                    week["Chat"] += fixed + counted(tool_table()) + histories[row["week"], chat]
                    week["Chat, new text"] += new
                else:
                    week.update({"Learning": fixed + new, "Learning calls": 1})
        return {number: {k: n / 7 for k, n in week.items()} for number, week in weeks.items()}


class ScriptedReader:
    name = "scripted"

    def __init__(self, user, ledger):
        self._user, self._ledger = user, ledger

    def complete(self, system, user, **_):
        answer = dump_json(self._user.read(json.loads(user)))
        self._ledger.note(system=system, asked=user, answer=answer)
        return Completion(answer, "stop", 0, 0)


def yardstick():
    """The CPU time of a fixed job, which shows how fast the machine is at this moment."""
    began = time.process_time()
    json.loads(json.dumps({str(number): [number] for number in range(200)}))
    return time.process_time() - began


class Life:
    def __init__(self, corpus, scratch, turns_a_day):
        self._user, self._chance = SimulatedUser(corpus), random.Random(3)
        self._turns_a_day, self._turn_ids = turns_a_day, count(1)
        self._projects = [None, None, *(project_id(scratch / name) for name in "abc")]
        self._clock, self.ledger = FakeClock(), Ledger(scratch / "ledger.jsonl")
        self._clock.now = FIRST_DAY
        reader = ScriptedReader(self._user, self.ledger)
        self.lan = OpenLan(scratch / "data", clock=self._clock, chat_model=reader, language="en")
        self.is_skimmed, create_daily = False, self.lan.backups.create_daily
        self.lan.backups.create_daily = lambda: self.is_skimmed or create_daily()
        [self._learning] = (task for task in self.lan.tasks() if task.name == LEARNING)
        self.said, self.samples = 0, defaultdict(list)
        self.forgotten, self.days_over_budget = 0, set()

    def play_day(self, day):
        chance = self._chance
        cuts = sorted(chance.sample(range(1, self._turns_a_day), CHATS_A_DAY - 1))
        for number, (first, last) in enumerate(pairwise([0, *cuts, self._turns_a_day])):
            start = FIRST_DAY + timedelta(days=day, hours=3 * number)
            self._wait(max((start - self._clock.now).total_seconds(), 0))
            chat = f"chat {day} {number}" if number else STANDING_CHAT
            project = chance.choice(self._projects) if number else None
            caller, chinese = Caller("dsh", chat, project), chance.random() < 0.5
            for turn in range(last - first):
                is_compacted = not (day % 7 or number or turn)
                self._turn(
                    caller, chinese, is_first=bool(number and not turn), is_compacted=is_compacted
                )
            if day % 7 == 3 and number == 1:
                self._forget(caller)
        self._end_day(day)

    def _turn(self, caller, chinese, *, is_first, is_compacted):
        message, reply = self._user.exchange(chinese=chinese)
        self.said += byte_size(message + reply)
        if self.is_skimmed:
            self.lan.end_turn(caller, next(self._turn_ids), message, reply)
            self._pause()
            return
        began = time.process_time()
        prompt = self.lan.begin_turn(caller, message, is_compacted)
        self.lan.end_turn(caller, next(self._turn_ids), message, reply)
        took, kind = time.process_time() - began, "first" if is_first else "turn"
        self.samples[kind].append(took)
        self.samples[f"{kind} by yardstick"].append(took / yardstick())
        self.samples["system"].append(byte_size(prompt.head + prompt.tail))
        self.samples["note"].append(byte_size(prompt.note))
        system, asked = prompt.head + prompt.tail, message + prompt.note
        self.ledger.note(chat=caller.session, system=system, asked=asked, answer=reply)
        self._pause()

    def _pause(self):
        self._wait(75 * self._chance.lognormvariate(0, 0.8))

    def _forget(self, caller):
        if fact := self._user.regretted():
            message = f"Please forget this: {fact}"
            self.lan.begin_turn(caller, message)
            result = self.lan.call("lan_forget", {"keyword": fact, "confirm": True}, caller)
            self.lan.end_turn(caller, next(self._turn_ids), message, "Done.")
            self.forgotten += result["removed"]

    def _wait(self, seconds):
        """A batch is read when it falls due. The other tasks are run at the end of the day."""
        for step in filter(None, [min(seconds, IDLE_SECONDS), max(seconds - IDLE_SECONDS, 0)]):
            self._clock.advance(seconds=step)
            try:
                with self._in_background():
                    while self._learning.is_ready():
                        self._learning.run()
            except BudgetSpentError:
                self.days_over_budget.add(self._clock.now.date())

    def _end_day(self, day):
        self._wait(MAX_DELAY_SECONDS)
        self._clock.now = max(self._clock.now, FIRST_DAY + timedelta(days=day + 1))
        if self.is_skimmed and day % 7:
            return
        self._date_the_files()
        with self._in_background():
            self.lan.scheduler.tick()

    @contextmanager
    def _in_background(self):
        began = time.process_time()
        yield
        self.samples["background"].append(time.process_time() - began)

    def _date_the_files(self):
        """A chat's prompt and receipts expire by the time of their files."""
        now = self._clock.now.timestamp()
        for path in self.lan.data_dir.glob("chats/*/*.json"):
            if path.stat().st_mtime > now:
                os.utime(path, (now, now))


def disk_bytes(data_dir):
    sizes = Counter(dict.fromkeys(KINDS_OF_FILE, 0))
    kinds = {name: kind for kind, names in KINDS_OF_FILE.items() for name in names}
    for path in filter(Path.is_file, data_dir.rglob("*")):
        sizes[kinds.get(path.relative_to(data_dir).parts[0], "Other")] += path.stat().st_size
    return sizes


def measured(life):
    samples = life.samples
    return {name: median(samples[name]) for name in samples} | {
        "note": mean(samples["note"]),
        "background": sum(samples["background"]) / (7 * STRETCH_WEEKS),
        "entries": life.lan.store.count("memory"),
        "memory": psutil.Process().memory_info().rss,
        "said": life.said,
        "disk": disk_bytes(life.lan.data_dir),
    }


def play(life, weeks):
    """What was measured over the last weeks of each stretch, by the week that ends it."""
    ends, stretches = [*(end for end in STRETCH_ENDS if end < weeks), weeks], {}
    for week in range(1, weeks + 1):
        if not any(0 <= end - week < STRETCH_WEEKS - 1 for end in ends):
            life.samples.clear()
        # In the other weeks only what lasts is made: no prompts, and no backups.
        life.is_skimmed = not any(0 <= end - week < STRETCH_WEEKS for end in ends)
        life.ledger.week = week if week in ends else None
        for day in range(7 * (week - 1), 7 * week):
            life.play_day(day)
        if week in ends:
            stretches[week] = measured(life)
            print(
                f"Week {week}, after {time.process_time():.0f} s", stretches[week], file=sys.stderr
            )
    return stretches


def print_tables(stretches, daily_tokens):
    first = next(iter(stretches.values()))

    def table(columns):
        print_table([{"Week": week} | columns(each, week) for week, each in stretches.items()])

    def timed(each, kind):
        ratio = each[f"{kind} by yardstick"] / first[f"{kind} by yardstick"]
        return f"{each[kind] * 1000:.1f} ms, {ratio:.2f}×"

    table(
        lambda each, _: {
            "Memories": f"{each['entries']:,}",
            "A turn": timed(each, "turn"),
            "A chat's first turn": timed(each, "first"),
            "System prompt, bytes": f"{each['system']:,.0f}",
            "Note, bytes": f"{each['note']:,.0f}",
            "Background, s a day": f"{each['background']:.2f}",
            "Process, MB": f"{each['memory'] / 1e6:.0f}",
        }
    )
    table(
        lambda each, _: (
            {"Said": f"{each['said'] / 1e6:.1f}"}
            | {kind: f"{each['disk'][kind] / 1e6:.1f}" for kind in [*KINDS_OF_FILE, "Other"]}
            | {"All, for each byte said": f"{each['disk'].total() / each['said']:.2f}"}
        )
    )
    table(lambda _, week: {k: f"{n:,.0f}" for k, n in sorted(daily_tokens[week].items())})


def main():
    parser = argparse.ArgumentParser(description="Measure what grows in a year of daily use.")
    parser.add_argument("folder")
    parser.add_argument("--weeks", type=int, default=YEAR)
    parser.add_argument("--turns", type=int, default=40, help="in a day")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        life = Life(Corpus(arguments.folder), Path(scratch), arguments.turns)
        with life.lan:
            stretches, status = play(life, arguments.weeks), life.lan.status()
        print_tables(stretches, life.ledger.daily_tokens())
        print(
            f"{life.forgotten} facts were forgotten. Learning used up its budget on "
            f"{len(life.days_over_budget)} days. Faults at the end: {status['faults']}"
        )


if __name__ == "__main__":
    main()
