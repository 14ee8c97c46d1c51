import itertools

import pytest

from lan_memory import Caller
from tests.support.lans import FakeClock, FakeModel, OpenLan, files_holding


class Bench:
    """A Lan with a clock that the test moves. It has no model until `use_model`."""

    def __init__(self, root):
        self.root, self.clock, self.model = root, FakeClock(), FakeModel()
        self._turns, self._chosen = itertools.count(1), None
        self._open()

    def _open(self):
        self.lan = OpenLan(self.root, clock=self.clock, chat_model=self._chosen, language="en")
        self.config, self.store, self.changes = self.lan.config, self.lan.store, self.lan.changes

    def use_model(self, *answers):
        self.lan.models.given = self._chosen = self.model
        self.model.answers += answers

    def restart(self):
        self.lan.close()
        self._open()

    def set(self, **settings):
        self.config.save(settings)

    def say(self, message, reply="Noted.", *, chat="a", project=None, turn=None, tools=()):
        self.clock.advance(seconds=1)
        caller = Caller("dsh", chat, project)
        return self.lan.end_turn(caller, turn or next(self._turns), message, reply, None, tools)

    def tick(self, **elapsed):
        self.clock.advance(**elapsed)
        self.lan.scheduler.tick()

    def digest(self, chat="new", project=None):
        return self.lan.focus.digest(Caller("dsh", chat, project))

    def search(self, query="", **filters):
        return self.lan.history.search(query, limit=100, **filters).items

    def contents(self, layer="inbox"):
        return [entry.content for entry in self.store.entries(layer)]

    def faults(self):
        return self.lan.status()["faults"]

    def holding(self, text):
        return files_holding(self.root, text)


@pytest.fixture
def bench(tmp_path):
    bench = Bench(tmp_path / "数据 dir")
    yield bench
    bench.lan.close()
