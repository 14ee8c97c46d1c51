"""Chats on a Lan whose clock and model the test controls."""

import itertools

from lan_memory import Caller
from tests.support.lans import FakeClock, FakeModel, OpenLan, files_holding

SEARCHES = ("lan_recall", "lan_exp_recall", "lan_search_history")
LISTS = ("lan_list", "lan_focus", "lan_status")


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

    def turn(self, message, reply="Noted.", *calls, chat="a", project=None, mood="", parent=None):
        """Each call is a tool's name and arguments. Returns the prompt and their results."""
        self.clock.advance(minutes=2)
        caller = Caller("dsh", chat, project, parent=parent)
        prompt = self.lan.begin_turn(caller, message)
        results = [self.lan.call(name, arguments, caller) for name, arguments in calls]
        block = f"<mood>\nVibe: {mood}\n</mood>\n" * bool(mood)
        self.lan.end_turn(caller, next(self._turns), message, block + reply)
        return prompt, results

    def told(self, message, chat=None, project=None):
        """All that a model would be given for this message, by prompt and by any tool."""
        caller = Caller("dsh", chat or f"new {next(self._turns)}", project)
        calls = [(name, {"query": message}) for name in SEARCHES] + [(name, {}) for name in LISTS]
        results = [str(self.lan.call(name, arguments, caller)) for name, arguments in calls]
        return "\n".join([*self.lan.begin_turn(caller, message)[1:], *results])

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
