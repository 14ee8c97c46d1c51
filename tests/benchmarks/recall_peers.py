"""What recall's speed is compared with. Each has `add(text)` and `search(query)`."""

import os
import re
import zlib

from lan_memory.text.tokens import index_terms


class LinearScan:
    """The old plugin's search: count the substrings in every row. It writes nothing to disk."""

    def __init__(self, texts):
        self._rows = [text.lower() for text in texts]

    def add(self, text):
        self._rows.append(text.lower())

    def search(self, query):
        tokens = re.findall(r"[a-z0-9]+", query.lower())
        for run in re.findall(r"[一-鿿]+", query):
            tokens += [run[start : start + 2] for start in range(len(run) - 1)]
            tokens += [run] * (len(run) <= 4)
        tokens = list(dict.fromkeys(tokens))
        scores = [sum(map(row.count, tokens)) for row in self._rows]
        hits = [number for number, score in enumerate(scores) if score]
        return sorted(hits, key=scores.__getitem__, reverse=True)[:5]


class Bm25s:
    """bm25s on Lan's own terms. It cannot add to an index, so it builds a new one, in memory."""

    def __init__(self, texts):
        self._documents = [index_terms(text) for text in texts]
        self._build()

    def add(self, text):
        self._documents.append(index_terms(text))
        self._build()

    def search(self, query):
        terms = list(dict.fromkeys(index_terms(query)))
        return self._index.retrieve([terms], k=5, show_progress=False)

    def _build(self):
        import bm25s

        self._index = bm25s.BM25()
        self._index.index(self._documents, show_progress=False)


class Mem0:
    """mem0 with `infer=False` and its default local Qdrant.

    Hashed terms stand in for an embedding model, so its times leave that model's cost out.
    """

    DIMENSIONS = 384

    def __init__(self, texts, folder):
        os.environ.update(MEM0_TELEMETRY="False", MEM0_DIR=str(folder))
        from mem0 import Memory

        unused = {"provider": "openai", "config": {"api_key": "unused"}}
        store = {"path": str(folder / "qdrant"), "embedding_model_dims": self.DIMENSIONS}
        self._memory = Memory.from_config(
            {
                "llm": unused,
                "embedder": unused,
                "vector_store": {"provider": "qdrant", "config": store},
                "history_db_path": str(folder / "history.db"),
            }
        )
        self._memory.embedding_model = self
        for text in texts:
            self.add(text)

    def add(self, text):
        self._memory.add(text, user_id="user", infer=False)

    def search(self, query):
        return self._memory.search(query, filters={"user_id": "user"}, top_k=5)

    def close(self):
        self._memory.vector_store.client.close()

    def embed(self, text, memory_action=None):
        vector = [0.001] * self.DIMENSIONS
        for term in index_terms(text):
            vector[zlib.crc32(term.encode()) % self.DIMENSIONS] += 1
        return vector
