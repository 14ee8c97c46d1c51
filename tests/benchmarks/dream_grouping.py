"""How well a dream finds duplicates among many entries, and what that costs.

    python -m tests.benchmarks.dream_grouping FOLDER

FOLDER holds the public recall sets. Each language's STS pairs are
shuffled in among other texts of the folder, and then among random words, up to 10,000 entries.
Random words are like nothing else and so are rarely sent: the real texts are measured alone too.
"""

import json
import random
import re
import sys
import time
from pathlib import Path

from lan_memory.clock import system_clock, timestamp
from lan_memory.dream.grouping import BATCH_ENTRIES
from lan_memory.dream.planning import Planner
from lan_memory.dream.proposing import request_text
from lan_memory.dream.state import Judged
from lan_memory.ids import new_id
from lan_memory.llm.library import load_litellm
from lan_memory.resources import PROMPTS
from lan_memory.store.entry import Entry

SIZE = 10_000
TIMED_SIZES = (1_000, 10_000, 30_000)


def load(path):
    return json.loads(path.read_text(encoding="utf-8"))


def made_up(texts, language, rng):
    """Endless unrelated texts: twelve words or character pairs, drawn from the real ones."""
    pattern, joiner = (r"\S+", " ") if language == "en" else ("..", "")
    words = [word for text in texts for word in re.findall(pattern, text)]
    while True:
        yield joiner.join(rng.choices(words, k=12))


def corpus(folder, language):
    """The real texts and then random ones, how many are real, and the true duplicates."""
    pairs = load(folder / f"pairs-stsb-{language}.json")["pairs"]
    names = ["locomo-facts", "locomo-turns", "madial-en"] if language == "en" else ["madial-zh"]
    stores = [store for name in names for store in load(folder / f"{name}.json")["stores"]]
    texts = [pair[side] for pair in pairs for side in "ab"]
    texts += [memory["content"] for store in stores for memory in store["memories"]]
    distinct, filler = dict.fromkeys(texts), made_up(texts, language, random.Random(1))
    real = len(distinct)
    while len(distinct) < max(TIMED_SIZES):
        distinct[next(filler)] = None
    return list(distinct), real, [(pair["a"], pair["b"]) for pair in pairs if pair["same"]]


def shuffled(texts):
    return random.Random(1).sample(texts, len(texts))


def planned(texts):
    entries = [
        Entry("memory", new_id(), {"content": text, "created_at": timestamp(system_clock())})
        for text in texts
    ]
    started = time.process_time()
    planner = Planner("benchmark", Judged(), lambda texts: None, system_clock().date())
    planner.add_layer("memory", entries)
    return entries, planner.plan, time.process_time() - started


def tokens(batches):
    system = (PROMPTS / "dream.j2").read_text(encoding="utf-8")
    count = load_litellm().token_counter
    return sum(count(text=system + request_text(batch)) for batch in batches)


def grouping(texts, duplicates):
    entries, plan, _ = planned(shuffled(texts))
    together = [{entry.content for entry in batch.entries} for batch in plan.batches]
    together += [{source.content for source in change.sources} for change in plan.duplicates]
    found = sum(any({a, b} <= batch for batch in together) for a, b in duplicates)
    sent = tokens(batch.entries for batch in plan.batches)
    starts = range(0, len(entries), BATCH_ENTRIES)
    everything = tokens(entries[at : at + BATCH_ENTRIES] for at in starts)
    return (
        f"{found} of {len(duplicates)} duplicates in one batch ({found / len(duplicates):.1%}); "
        f"{sent:,} of {everything:,} tokens ({sent / everything:.0%})"
    )


def measure(folder, language):
    texts, real, duplicates = corpus(folder, language)
    print(f"{language}, {real:,} real texts: {grouping(texts[:real], duplicates)}")
    print(f"{language}, filled to {SIZE:,}: {grouping(texts[:SIZE], duplicates)}")
    for size in TIMED_SIZES:
        sample = shuffled(texts[: max(size, SIZE)])[:size]
        seconds = min(planned(sample)[2] for _ in range(3))
        print(f"{language}, planning {size:,}: {seconds:.2f} s, {seconds / size * 1e6:.0f} µs each")


if __name__ == "__main__":
    for language in ("en", "zh"):
        measure(Path(sys.argv[1]), language)
