"""A real data directory with a dream on it, and a plain function for the model."""

import json
import re

from lan_memory.caller import Caller
from lan_memory.dream.controls import bank
from lan_memory.llm import Completion
from lan_memory.store.entry import MEMORY_LAYERS
from lan_memory.text.tokens import normalize
from tests.support.lans import OpenLan
from tests.support.scripted_model import Reply

USER = Caller()


_WORDS = re.compile(r"the user('s)?|用户的?|[\s.。]")


def _gist(text):
    return _WORDS.sub("", normalize(text))


_CONTROLS = {
    (frozenset(map(_gist, pair.sources)), _gist(pair.merged))
    for pairs in bank().values()
    for pair in pairs
}


def is_control(pair):
    return (frozenset(map(_gist, pair["sources"])), _gist(pair["merged"])) in _CONTROLS


def auditor(is_same):
    return lambda pairs: {"verdicts": [{"id": p["id"], "same": is_same(p)} for p in pairs]}


agreeable = auditor(lambda pair: True)
trusted = auditor(lambda pair: not is_control(pair))
"""Rejects every control, and passes every real merge."""


def scripted(answer, audit=trusted):
    """The same two functions, as the `fallback` of a `ScriptedModel`."""

    def reply(request):
        asked = json.loads(request.user_texts[-1])
        given = audit(asked["pairs"]) if "pairs" in asked else answer(asked["entries"])
        return Reply(json.dumps(given))

    return reply


class FunctionModel:
    """`answer` gets entries and `audit` pairs. Each returns an object, a text or a `Completion`."""

    name = "function"

    def __init__(self, answer, audit=trusted):
        self.answer, self.audit, self.sent, self.audited = answer, audit, [], []

    def complete(self, system, user, *, max_tokens, timeout, cancelled=None, as_json=False):
        self.timeout, self.cancelled = timeout, cancelled
        asked = json.loads(user)
        if "pairs" in asked:
            self.audited.append(asked["pairs"])
            answer = self.audit(asked["pairs"])
        else:
            self.sent.append(asked["entries"])
            answer = self.answer(asked["entries"])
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

    def edit(self, entry_id, content, **fields):
        entry = self.store.get("memory", entry_id)
        with self.store.change(USER, "update") as draft:
            draft.replace(entry, entry.row | {"content": content} | fields)

    def answer(self, answer, audit=trusted):
        self.model = FunctionModel(answer if callable(answer) else lambda entries: answer, audit)
        return self.model

    def dream(self, answer=None, audit=trusted, **options):
        if answer is not None:
            self.answer(answer, audit)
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
