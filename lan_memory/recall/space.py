"""One model's vectors in memory, and the search for the nearest of them."""

import threading
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from itertools import islice

import numpy as np

from lan_memory.recall.embedders import Embedder, Matrix
from lan_memory.recall.vector_cache import VectorCache
from lan_memory.store.bitsets import Bits, members
from lan_memory.store.search import Candidate, Search

# How alike unrelated texts seem depends on the model and the language. These measure it.
_UNRELATED = (
    "The ferry leaves at dawn.",
    "Interest rates fell again this quarter.",
    "Whisk two eggs into the batter.",
    "他的膝盖在比赛里受伤了。",
    "这幅画是用水彩画的。",
    "议会推迟了表决。",
)


class Space:
    """Rows are only ever added. One whose entry is gone simply leads to no entry."""

    def __init__(self, embedder: Embedder, cache: VectorCache) -> None:
        self._embedder = embedder
        self._cache = cache
        self._probes = embedder.embed(_UNRELATED)
        self._model = f"{embedder.identity} {self._probes.shape[1]}"
        self._rows: Matrix = self._probes[:0]
        self._places: dict[str, int] = {}
        self._fingerprints: list[str] = []
        self._mutex = threading.Lock()

    def lacking(self, fingerprints: Collection[str]) -> list[str]:
        return [each for each in fingerprints if each not in self._places]

    def load(self, fingerprints: Collection[str]) -> None:
        """Take in what the disk has for these."""
        self._add(self._cache.get(self._model, fingerprints))

    def learn(self, texts: Mapping[str, str]) -> None:
        """Embed and keep texts, given by fingerprint."""
        self.load(texts)  # Another process may have been quicker.
        if new := self.lacking(texts):
            rows = self._embedder.embed([texts[each] for each in new])
            vectors = {each: row.tobytes() for each, row in zip(new, rows, strict=True)}
            self._cache.put(self._model, vectors)
            self._add(vectors)

    def rows(self, fingerprints: Collection[str]) -> Matrix:
        with self._mutex:
            return self._rows[[self._places[each] for each in fingerprints]]

    def around(self, text: str) -> "Nearness":
        vector = self._embedder.embed([text])[0]
        with self._mutex:
            cosines = self._rows[: len(self._places)] @ vector
        # The second nearest: the nearest may really be related.
        unrelated = min(float(np.sort(self._probes @ vector)[-2]), 0.9)
        nearness = np.maximum((cosines - unrelated) / (1 - unrelated), 0)
        return Nearness(nearness, self._places, self._fingerprints)

    def _add(self, vectors: Mapping[str, bytes]) -> None:
        with self._mutex:
            new = self.lacking(vectors)
            count, width = len(self._places), self._rows.shape[1]
            if count + len(new) > len(self._rows):
                grown = np.empty(((count + len(new)) * 3 // 2, width), np.float32)
                grown[:count] = self._rows[:count]
                self._rows = grown
            for place, each in enumerate(new, count):
                self._rows[place] = np.frombuffer(vectors[each], np.float32)
                self._fingerprints.append(each)
                self._places[each] = place


@dataclass(frozen=True)
class Nearness:
    """A `ranking.Meaning` for one query."""

    values: Matrix
    places: Mapping[str, int]
    fingerprints: list[str]

    def nearest(self, search: Search, among: Bits, count: int) -> list[int]:
        """Many of the nearest may be in other layers or projects, so it looks ever further."""
        order = np.argsort(-self.values)[: np.count_nonzero(self.values)]
        found: list[int] = []
        start, step = 0, count
        while len(found) < count and start < len(order):
            fingerprints = [self.fingerprints[place] for place in order[start : start + step]]
            found += islice(members(search.with_fingerprints(fingerprints) & among), step)
            start, step = start + step, step * 2
        return found[: 4 * count]

    def of(self, candidates: Collection[Candidate]) -> dict[int, float]:
        """An entry that has no vector yet counts as middling, so that its words can decide."""
        known = {
            each.number: float(self.values[place])
            for each in candidates
            if (place := self.places.get(each.fingerprint, len(self.values))) < len(self.values)
        }
        middling = float(np.median(list(known.values()))) if known else 0.0
        return {each.number: known.get(each.number, middling) for each in candidates}
