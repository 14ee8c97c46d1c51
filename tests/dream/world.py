"""A real data directory with a dream on it, and a plain function for the model."""

import json

from lan_memory.caller import Caller
from lan_memory.llm import Completion
from lan_memory.store.entry import MEMORY_LAYERS
from tests.support.lans import OpenLan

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
        self.root, self.added = root, 0
        self.lan = lan = OpenLan(root, **settings)
        self.store, self.changes, self.trash = lan.store, lan.changes, lan.trash
        self.backups, self.recall, self.dreams = lan.backups, lan.recall, lan.dreams

    @property
    def model(self):
        return self.lan.models.given

    @model.setter
    def model(self, model):
        self.lan.models.given = model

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
        self.lan.close()


def merge(ids, content):
    return {"merges": [{"ids": list(ids), "content": content}]}
