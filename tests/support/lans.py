"""A Lan whose parts are in reach, on a clock and a model that the test controls."""

import json
from datetime import datetime, timedelta

from lan_memory import Lan
from lan_memory.clock import system_clock
from lan_memory.llm import Completion
from lan_memory.settings import Config
from lan_memory.wiring import Core


class OpenLan(Lan):
    """The public API, and beside it every part of the core."""

    def __init__(
        self, data_dir=None, *, background=False, clock=system_clock, chat_model=None, **settings
    ):
        self._core = Core(Config(data_dir, **settings), clock, chat_model, background=background)
        self.data_dir = self._core.data_dir

    def __getattr__(self, name):
        return getattr(self._core, name)


class FakeClock:
    def __init__(self, moment="2026-03-14T09:15"):
        self.set(moment)

    def __call__(self):
        return self.now

    def set(self, moment):
        self.now = datetime.fromisoformat(moment).astimezone()

    def advance(self, **elapsed):
        self.now += timedelta(**elapsed)


class FakeModel:
    """Gives `answers` in turn: a text, an object, an error, or a function of the question."""

    name = "fake"

    def __init__(self, *answers, otherwise=None):
        self.answers, self.questions = list(answers), []
        self.otherwise = otherwise or {"facts": []}

    def complete(self, system, user, *, max_tokens, timeout, cancelled=None, as_json=False):
        self.questions.append(json.loads(user))
        answer = self.answers.pop(0) if self.answers else self.otherwise
        answer = answer(self.questions[-1]) if callable(answer) else answer
        if isinstance(answer, Exception):
            raise answer
        if isinstance(answer, Completion):
            return answer
        text = answer if isinstance(answer, str) else json.dumps(answer)
        return Completion(text, "stop", 900, 100)


def files_holding(root, text):
    """The files, indexes included, in which the text's bytes stand in any case."""
    files = (path for path in root.rglob("*") if path.is_file())
    holding = (path for path in files if text.lower().encode() in path.read_bytes().lower())
    return sorted(path.relative_to(root).as_posix() for path in holding)


def trust_the_clock(lan):
    """Nothing expires on one reading of the clock, so let Lan read it as it was a day ago."""
    clock = lan.store.clock
    lan.store.clock = lambda: clock() - timedelta(days=1)
    lan.retention.days_ago(0)
    lan.store.clock = clock
