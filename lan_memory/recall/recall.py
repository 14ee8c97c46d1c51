"""Finds entries, when asked and at the start of a turn."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from sqlite3 import Connection
from typing import Any

from lan_memory.caller import GLOBAL_SCOPE, Caller
from lan_memory.errors import InvalidInputError
from lan_memory.recall.gate import Gate, is_follow_up
from lan_memory.recall.hits import Hit
from lan_memory.recall.query import Query, read_query
from lan_memory.recall.ranking import Meaning, Scored, rank
from lan_memory.recall.vectors import Vectors
from lan_memory.runtime.scheduler import Scheduler
from lan_memory.settings import Config
from lan_memory.store import Store
from lan_memory.store.entry import Layer
from lan_memory.store.search import Memo, Search
from lan_memory.text.encoding import well_formed

LAYERS: tuple[Layer, ...] = ("memory", "experience")
"""Pins are in every prompt already."""
MOST_QUERY_CHARACTERS = 20_000
MOST_RESULTS = 200

_TURN_RESULTS = 8
_TURN_FLOOR = 0.4
_EARLIER_MESSAGES = 3
# How long semantic recall may hold up the answer.
_SEARCH_SECONDS = 15.0
_TURN_SECONDS = 1.5
_ANYONE = Caller()


class Recall:
    def __init__(self, store: Store, config: Config, scheduler: Scheduler) -> None:
        self._store, self._config = store, config
        self._memo = Memo()
        self.vectors = Vectors(store, config, scheduler)

    def search(
        self,
        query: str,
        caller: Caller = _ANYONE,
        *,
        layers: Sequence[Layer] = ("memory",),
        limit: int = 5,
        all_projects: bool = False,
    ) -> list[Hit]:
        """The best entries among the global ones and those of the caller's project."""
        if len(query) > MOST_QUERY_CHARACTERS:
            raise InvalidInputError(
                f"A query can have at most {MOST_QUERY_CHARACTERS:,} characters. Shorten it."
            )
        if not 1 <= limit <= MOST_RESULTS:
            raise InvalidInputError(f"Ask for 1 to {MOST_RESULTS} results.")
        if not query.strip():
            return []
        read = self._read(query)
        scopes = None if all_projects else _scopes(caller)
        meaning = self.vectors.meaning(read.text, _SEARCH_SECONDS)
        return self._find(read, (layers, scopes), limit, meaning, list)

    def for_turn(self, message: str, caller: Caller, earlier: Sequence[str] = ()) -> list[Hit]:
        """What a message brings to mind. `earlier` holds the user's last messages, oldest first."""
        if not self._config.current.auto_recall:
            return []
        query = self._read(message)
        told = [query.text]
        if earlier and is_follow_up(query):
            for age, before in enumerate(map(self._read, earlier[::-1][:_EARLIER_MESSAGES]), 1):
                query = query.following(before, age)
                told.insert(0, before.text)
        gate = Gate(query)
        if gate.is_shut:
            return []

        def admitted(ranked: list[Scored]) -> list[Scored]:
            passed = list(filter(gate.passes, ranked))
            return [each for each in passed if each.score >= _TURN_FLOOR * passed[0].score]

        meaning = self.vectors.meaning(" ".join(told[-2:]), _TURN_SECONDS)
        return self._find(query, (LAYERS, _scopes(caller)), _TURN_RESULTS, meaning, admitted)

    def status(self) -> dict[str, Any]:
        return {"automatic": self._config.current.auto_recall} | self.vectors.status()

    def close(self) -> None:
        self.vectors.close()

    def _read(self, message: str) -> Query:
        query = read_query(well_formed(message), self._store.clock().date())
        return replace(query, zone=self._store.zone)

    def _find(
        self,
        query: Query,
        within: tuple[Sequence[Layer], Collection[str] | None],
        limit: int,
        meaning: Meaning | None,
        choose: Callable[[list[Scored]], list[Scored]],
    ) -> list[Hit]:
        def find(db: Connection) -> list[Hit]:
            search = Search(db, self._memo)
            chosen = choose(rank(search, query, search.within(*within), limit, meaning))
            return [Hit(search.entry(each.candidate.number), each, query.zone) for each in chosen]

        return self._store.read(find)


def _scopes(caller: Caller) -> set[str]:
    return {GLOBAL_SCOPE, *caller.projects}
