import itertools
import json
from datetime import datetime, timedelta

import pytest

from lan_memory.continuity import Continuity
from lan_memory.llm import Completion, Models
from lan_memory.models import Caller
from lan_memory.settings import Config
from lan_memory.store import Store
from lan_memory.store.history import History
from lan_memory.text.templates import Templates


class FakeModel:
    """Gives `answers` in turn: a text, an object, an error, or a function of the question."""

    name = "fake"
    attached = True

    def __init__(self):
        self.answers, self.questions = [], []

    def complete(self, system, user, *, max_tokens, timeout, cancelled=None, as_json=False):
        self.questions.append(json.loads(user))
        answer = self.answers.pop(0) if self.answers else {"facts": []}
        answer = answer(self.questions[-1]) if callable(answer) else answer
        if isinstance(answer, Exception):
            raise answer
        return Completion(
            answer if isinstance(answer, str) else json.dumps(answer), "stop", 900, 100
        )


class Bench:
    """Continuity on a real store, with a clock and a model that the test controls."""

    def __init__(self, root):
        self.root, self.model = root, FakeModel()
        self.now = datetime(2026, 3, 14, 9, 15).astimezone()
        self._turns = itertools.count(1)
        self._open()

    def _open(self):
        self.config, self.store = Config(self.root, language="en"), Store(self.root)
        self.changes = History(self.store)
        models, templates = Models(self.config, self.model), Templates(self.root)
        self.continuity = Continuity(
            self.store, self.config, models, templates, self.changes, lambda: self.now
        )

    def close(self):
        for part in (self.continuity, self.changes, self.store):
            part.close()

    def restart(self):
        self.close()
        self._open()

    def set(self, **settings):
        self.config.save(settings)

    def say(self, message, reply="Noted.", *, chat="a", project=None, turn=None, tools=()):
        self.now += timedelta(seconds=1)
        caller = Caller("dsh", chat, project)
        return self.continuity.capture(caller, turn or next(self._turns), message, reply, tools)

    def tick(self, **elapsed):
        self.now += timedelta(**elapsed)
        self.continuity.work()
        assert self.continuity.wait(60)

    def digest(self, chat="new", project=None):
        return self.continuity.digest(Caller("dsh", chat, project))

    def search(self, query="", **filters):
        return self.continuity.history.search(query, limit=100, **filters).items

    def contents(self, layer="inbox"):
        return [entry.content for entry in self.store.entries(layer)]

    def faults(self):
        return self.continuity.status()["faults"]

    def holding(self, text):
        """The files, indexes included, in which the text's bytes stand."""
        files = (path for path in self.root.rglob("*") if path.is_file() and path.stat().st_size)
        return [path.name for path in files if text.lower().encode() in path.read_bytes().lower()]


@pytest.fixture
def bench(tmp_path):
    bench = Bench(tmp_path / "数据 dir")
    yield bench
    bench.close()
