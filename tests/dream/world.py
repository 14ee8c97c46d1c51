"""A real data directory with a dream on it, and a plain function for the model."""

import json
from types import SimpleNamespace

from lan_memory.dream import Dreams
from lan_memory.llm import Completion
from lan_memory.models import MEMORY_LAYERS, Caller
from lan_memory.recall import Recall
from lan_memory.settings import Config
from lan_memory.store import Store
from lan_memory.store.backups import Backups
from lan_memory.store.history import History
from lan_memory.text.templates import Templates

USER = Caller()


class FunctionModel:
    """`answer` gets the entries sent, and returns an object, a text or a `Completion`."""

    name = "function"

    def __init__(self, answer):
        self.answer, self.sent = answer, []

    def complete(self, system, user, *, max_tokens, timeout, cancelled=None, as_json=False):
        self.timeout, self.cancelled = timeout, cancelled
        self.sent.append(json.loads(user)["entries"])
        answer = self.answer(self.sent[-1])
        if isinstance(answer, Completion):
            return answer
        return Completion(answer if isinstance(answer, str) else json.dumps(answer), "stop", 100, 7)


class World:
    def __init__(self, root, **settings):
        self.root, self.model, self.added = root, None, 0
        self.store, config = Store(root), Config(root, **settings)
        self.history, self.backups = History(self.store), Backups(self.store, config)
        self.recall = Recall(self.store, config)
        models = SimpleNamespace(current=lambda: self.model)
        self.dreams = Dreams(self.store, config, models, self.backups, self.recall, Templates(root))

    def add(self, *contents, layer="memory", **fields):
        """Returns the ids. Each entry is a second newer than the last."""
        ids = []
        with self.store.change(USER, "remember") as draft:
            for content in contents:
                self.added += 1
                at = f"2025-03-01T00:{self.added // 60:02}:{self.added % 60:02}.000Z"
                ids.append(draft.add(layer, {"content": content, "created_at": at} | fields).id)
        return ids

    def edit(self, entry_id, content):
        entry = self.store.get("memory", entry_id)
        with self.store.change(USER, "update") as draft:
            draft.replace(entry, entry.row | {"content": content})

    def answer(self, answer):
        self.model = FunctionModel(answer if callable(answer) else lambda entries: answer)
        return self.model

    def dream(self, answer=None, **options):
        if answer is not None:
            self.answer(answer)
        return self.dreams.run(USER, **options)

    def contents(self, layer="memory"):
        return [entry.content for entry in self.store.entries(layer)]

    def rows(self):
        return {layer: [e.row for e in self.store.entries(layer)] for layer in MEMORY_LAYERS}

    def found(self, query):
        return [hit.entry for hit in self.recall.search(query, USER, limit=10)]

    def close(self):
        for part in (self.dreams, self.recall, self.history, self.store):
            part.close()


def merge(ids, content):
    return {"merges": [{"ids": list(ids), "content": content}]}
