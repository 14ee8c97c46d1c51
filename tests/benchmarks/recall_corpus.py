"""Reads the retrieval sets, and makes large stores out of their text."""

import json
import random
from datetime import UTC, datetime, timedelta
from pathlib import Path

from lan_memory.clock import timestamp


def read_sets(folder):
    """The files that have `stores`, by name."""
    files = (json.loads(path.read_bytes()) for path in sorted(Path(folder).glob("*.json")))
    sets = {file["name"]: file["stores"] for file in files if "stores" in file}
    if not sets:
        raise SystemExit(f"{folder} holds no retrieval set. docs/benchmarks.md gives the format.")
    return sets


def write_store(data_dir, rows):
    data_dir.mkdir(parents=True)
    lines = (json.dumps(row, ensure_ascii=False) + "\n" for row in rows)
    with (data_dir / "memory.jsonl").open("w", encoding="utf-8") as file:
        file.writelines(lines)


def is_chinese(text):
    return sum("一" <= char <= "鿿" for char in text) > len(text) / 3


class Corpus:
    """Half English and half Chinese, with the word frequencies of the real text."""

    def __init__(self, folder):
        stores = [store for stores in read_sets(folder).values() for store in stores]
        texts = {memory["content"] for store in stores for memory in store["memories"]}
        for path in Path(folder).glob("pairs-*.json"):
            texts.update(pair["a"] for pair in json.loads(path.read_bytes())["pairs"])
        self._texts = self._by_language(texts)
        self._queries = self._by_language({q["query"] for s in stores for q in s["queries"]})

    def sentence(self, chance, *, chinese):
        """The first half of one text, joined to the second half of another."""
        first, second = chance.choices(self._texts[chinese], k=2)
        if chinese:
            return first[: len(first) // 2] + second[len(second) // 2 :]
        first, second = first.split(), second.split()
        return " ".join(first[: len(first) // 2] + second[len(second) // 2 :])

    def rows(self, count, seed=1):
        chance, start = random.Random(seed), datetime(2023, 1, 1, tzinfo=UTC)
        for number in range(count):
            content = self.sentence(chance, chinese=number % 2)
            created = timestamp(start + timedelta(days=730 * number / count))
            yield {"id": f"{seed}-{number}", "tags": [], "content": content, "created_at": created}

    def queries(self, count):
        """Real queries, each once: English questions and Chinese chat messages in turn."""
        chance = random.Random(2)
        each = min(count // 2, *map(len, self._queries))
        pairs = zip(*(chance.sample(queries, each) for queries in self._queries), strict=True)
        return [query for pair in pairs for query in pair]

    @staticmethod
    def _by_language(texts):
        return [sorted(t for t in texts if is_chinese(t) == chinese) for chinese in (False, True)]


def print_table(rows):
    """Print dictionaries that have the same keys as a Markdown table."""
    for cells in (rows[0], ["---"] * len(rows[0]), *(row.values() for row in rows)):
        print("|", " | ".join(map(str, cells)), "|")
    print(flush=True)
