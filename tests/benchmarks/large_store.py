"""What a change costs in a large store, and whether a turn waits for another process's.

uv run python -m tests.benchmarks.large_store FOLDER [edits] [trash] [waits]
"""

import argparse
import json
import multiprocessing
import os
import tempfile
import time
from datetime import datetime, timedelta
from itertools import count, cycle
from pathlib import Path
from statistics import median, quantiles

from lan_memory import Caller
from lan_memory.chats.journal_format import JournalEntry
from lan_memory.store.entry import origin_rows
from lan_memory.text.encoding import dump_json
from tests.benchmarks.recall_corpus import Corpus, print_table
from tests.support.dsh import mood
from tests.support.lans import OpenLan

ENTRIES = 50_000
REPEATS = 5
TRASH = 100
DAYS, TURNS_A_DAY, TURNS_A_CHAT = 365, 40, 10
PAUSE_SECONDS = 0.02
USER = Caller("cli")


def cpu_seconds(work, *arguments):
    began = time.process_time()
    work(*arguments)
    return time.process_time() - began


def fill(data_dir, rows):
    """Through Lan, so that the change record has a line for each entry."""
    with OpenLan(data_dir) as lan:
        with lan.store.change(USER, "import") as draft:
            for row in rows:
                draft.add("memory", row)
        lan.trash.items()  # Indexes the record.


def rewrite_as_json(path, copy):
    with path.open(encoding="utf-8") as old, copy.open("w", encoding="utf-8") as new:
        new.writelines(json.dumps(json.loads(line), ensure_ascii=False) + "\n" for line in old)
        new.flush()
        os.fsync(new.fileno())


def purge(lan, ids=(), *, trash=False):
    """With the next recall and the next look at the trash, which pay for any work put off."""
    lan.purging.apply(lan.purging.plan.entries(ids, trash=trash), USER)
    lan.call("lan_recall", {"query": "anything"})
    lan.history.search("anything", limit=1)
    lan.trash.items()


def edits(corpus, scratch):
    rows = list(corpus.rows(ENTRIES))
    fill(scratch / "data", rows)
    with OpenLan(scratch / "data") as lan:
        steps = {
            "Read and rewrite the file as JSON": lambda _: rewrite_as_json(
                lan.data_dir / "memory.jsonl", scratch / "copy"
            ),
            "Update": lambda row: lan.call(
                "lan_update", {"id": row["id"], "content": f"{row['content']} quokka{row['n']}"}
            ),
            "Forget by id": lambda row: lan.call("lan_forget", {"keyword": row["id"]}),
            "Restore": lambda row: lan.trash.restore([row["id"]], USER),
            "Forget by keyword": lambda row: lan.call(
                "lan_forget", {"keyword": f"quokka{row['n']}"}
            ),
            "Undo": lambda _: lan.changes.undo(),
            "Purge": lambda row: purge(lan, [row["id"]]),
        }
        seconds = {name: [] for name in steps}
        for number in range(REPEATS):
            row = rows[(2 * number + 1) * ENTRIES // (2 * REPEATS) + number] | {"n": number}
            for name, step in steps.items():
                seconds[name].append(cpu_seconds(_and_a_read(lan, step), row))
        assert lan.store.count("memory") == ENTRIES - REPEATS
    print_against_first(f"One of {ENTRIES:,}", {name: median(s) for name, s in seconds.items()})


def _and_a_read(lan, step):
    return lambda row: (step(row), lan.store.count("memory"))


def write_year(lan, corpus):
    """A journal and its moods, and a memory from each chat. Returns the memories' ids."""
    texts = (row["content"] for row in corpus.rows(5 * DAYS * TURNS_A_DAY))
    first, moods, memories = datetime.now() - timedelta(days=DAYS), [], []
    for day in range(DAYS):
        turns = []
        for number in range(TURNS_A_DAY):
            at = first + timedelta(days=day, minutes=number)
            chat, turn = f"chat-{day}-{number // TURNS_A_CHAT}", f"turn-{day:03}-{number:02}"
            said, reply = next(texts), " ".join(next(texts) for _ in range(3))
            turns.append(JournalEntry(at, said, reply, "", chat, turn, "dsh", "global"))
            stamp = int(at.timestamp() * 1000)
            moods.append({"ts": stamp, "text": next(texts), "session": chat, "turn_id": turn})
            if number % TURNS_A_CHAT == day % 2:
                origins = origin_rows([Caller(session=chat, turn=turn).origin])
                memories.append({"content": said, "session": chat, "origins": origins})
        text = "".join(map(lan.journal.render, turns))
        lan.store.files.write_text(lan.journal.path_for(at.date()), text, sync=False)
    lan.store.files.write_text("mood.jsonl", "".join(dump_json(row) + "\n" for row in moods))
    with lan.store.change(USER, "import") as draft:
        return [draft.add("memory", row).id for row in memories]


def trash(corpus, scratch):
    with OpenLan(scratch / "data") as lan:
        ids = write_year(lan, corpus)
        lan.history.refresh()
        chosen = ids[:: len(ids) // (TRASH + REPEATS)][: TRASH + REPEATS]
        for entry_id in chosen:
            lan.forgetting.remove("memory", entry_id, USER)
        one = median(cpu_seconds(purge, lan, [each]) for each in chosen[TRASH:])
        assert len(lan.trash.items()) == TRASH
        whole = cpu_seconds(lambda: purge(lan, trash=True))
        assert lan.trash.items() == []
    print_against_first(
        "With a year of journal", {"Purge one": one, f"Empty a trash of {TRASH}": whole}
    )


def print_against_first(title, seconds):
    first = next(iter(seconds.values()))
    print_table(
        [
            {title: name, "CPU, ms": f"{each * 1000:,.0f}", "Ratio": f"{each / first:.2f}"}
            for name, each in seconds.items()
        ]
    )


def purging(lan, _):
    for number in range(REPEATS):
        purge(lan, [f"1-{number * 1001}"])


def importing(lan, scratch):
    plan = lan.importer.preview(scratch / "more.jsonl")
    assert lan.importer.apply(plan, USER).added["memory"] > ENTRIES / 2


def dreaming(lan, _):
    assert lan.dreams.run(USER).outcome == "done"


def work_beside(work, scratch, ready, done):
    with OpenLan(scratch / "data") as lan:
        lan.store.count("memory")
        ready.set()
        work(lan, scratch)
        done.set()


def waits(corpus, scratch):
    fill(scratch / "data", corpus.rows(ENTRIES))
    lines = (json.dumps(row) + "\n" for row in corpus.rows(ENTRIES, seed=2))
    (scratch / "more.jsonl").write_text("".join(lines))
    messages, numbers = cycle(corpus.queries(200)), count()
    processes = multiprocessing.get_context("spawn")
    with OpenLan(scratch / "data") as lan:
        for pin in ("Never suggest peanuts", "Answer briefly"):
            lan.call("lan_pin", {"tag": "", "content": pin})

        def turn():
            number, message = next(numbers), next(messages)
            caller = Caller("dsh", session=f"chat {number // TURNS_A_CHAT}")
            time.sleep(PAUSE_SECONDS)
            began = time.perf_counter()
            lan.begin_turn(caller, message)
            lan.end_turn(caller, number, message, [mood(f"swell {number}")])
            return (time.perf_counter() - began) * 1000

        times = {"Nothing": [turn() for _ in range(400)][200:]}
        for name, work in {"Purges": purging, "Dreams": dreaming, "Imports": importing}.items():
            ready, done = processes.Event(), processes.Event()
            other = processes.Process(target=work_beside, args=(work, scratch, ready, done))
            other.start()
            ready.wait()
            times[name] = []
            while other.is_alive() and not done.is_set():
                times[name].append(turn())
            other.join()
            assert done.is_set()
        assert lan.faults.all() == []
    p95 = {name: quantiles(each, n=20)[-1] for name, each in times.items()}
    print_table(
        [
            {
                "The other process": name,
                "Turns": len(each),
                "p50, ms": f"{median(each):.0f}",
                "p95, ms": f"{p95[name]:.0f}",
                "Longest, ms": f"{max(each):,.0f}",
                "p95 against an idle p50": f"{p95[name] / median(times['Nothing']):.1f}",
            }
            for name, each in times.items()
        ]
    )


def main():
    parts = {each.__name__: each for each in (edits, trash, waits)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", help="retrieval sets, as for the recall benchmarks")
    parser.add_argument("parts", nargs="*", default=list(parts), help=", ".join(parts))
    arguments = parser.parse_args()
    corpus = Corpus(arguments.folder)
    for name in arguments.parts:
        with tempfile.TemporaryDirectory() as scratch:
            parts[name](corpus, Path(scratch))


if __name__ == "__main__":
    main()
