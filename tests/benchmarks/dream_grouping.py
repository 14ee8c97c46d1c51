"""How well a dream finds duplicates among many entries, and what that costs.

    python -m tests.benchmarks.dream_grouping FOLDER

FOLDER holds the public recall sets. Each language's STS pairs are
shuffled in among other texts of the folder, and then among made-up ones, up to 10,000 entries.
"""

import json
import random
import re
import sys
import time
from pathlib import Path

from lan_memory.dream.asking import request_text
from lan_memory.dream.grouping import BATCH_ENTRIES
from lan_memory.dream.planning import Planner
from lan_memory.dream.state import Judged
from lan_memory.llm.direct import load_litellm
from lan_memory.models import Entry, new_id, now
from lan_memory.resources import PROMPTS

SIZE = 10_000


def load(path):
    return json.loads(path.read_text(encoding="utf-8"))


def made_up(texts, language, rng):
    """Endless unrelated texts: twelve words or character pairs, drawn from the real ones."""
    pattern, joiner = (r"\S+", " ") if language == "en" else ("..", "")
    words = [word for text in texts for word in re.findall(pattern, text)]
    while True:
        yield joiner.join(rng.choices(words, k=12))


def corpus(folder, language):
    rng = random.Random(1)
    pairs = load(folder / f"pairs-stsb-{language}.json")["pairs"]
    names = ["locomo-facts", "locomo-turns", "madial-en"] if language == "en" else ["madial-zh"]
    stores = [store for name in names for store in load(folder / f"{name}.json")["stores"]]
    texts = [pair[side] for pair in pairs for side in "ab"]
    texts += [memory["content"] for store in stores for memory in store["memories"]]
    distinct, filler = dict.fromkeys(texts), made_up(texts, language, rng)
    real = len(distinct)
    while len(distinct) < SIZE:
        distinct[next(filler)] = None
    mixed = rng.sample(list(distinct), SIZE)
    return mixed, [(pair["a"], pair["b"]) for pair in pairs if pair["same"]], real


def planned(texts):
    entries = [Entry("memory", new_id(), {"content": text, "created_at": now()}) for text in texts]
    started = time.process_time()
    planner = Planner("benchmark", Judged(), lambda texts: None)
    planner.add_layer("memory", entries)
    return entries, planner.plan, time.process_time() - started


def tokens(batches):
    system = (PROMPTS / "dream.j2").read_text(encoding="utf-8")
    count = load_litellm().token_counter
    return sum(count(text=system + request_text(batch)) for batch in batches)


def measure(folder, language):
    texts, duplicates, real = corpus(folder, language)
    planned(texts)  # Fills the stemmer's cache, so that both sizes are timed alike.
    small = planned(texts[: SIZE // 10])[2]
    entries, plan, large = planned(texts)
    together = [{entry.content for entry in batch.entries} for batch in plan.batches]
    together += [{source.content for source in change.sources} for change in plan.duplicates]
    found = sum(any({a, b} <= batch for batch in together) for a, b in duplicates)
    sent = tokens(batch.entries for batch in plan.batches)
    everything = tokens(entries[at : at + BATCH_ENTRIES] for at in range(0, SIZE, BATCH_ENTRIES))
    print(
        f"{language}: {real} real texts; {found} of {len(duplicates)} duplicates in one batch "
        f"({found / len(duplicates):.1%}); {len(plan.batches)} batches; {sent:,} of {everything:,} "
        f"tokens ({sent / everything:.0%}); planning {small:.2f} s at 1,000 and {large:.2f} s at "
        f"10,000 ({large / small:.1f}x)"
    )


if __name__ == "__main__":
    for language in ("en", "zh"):
        measure(Path(sys.argv[1]), language)
