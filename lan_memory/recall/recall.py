"""Finds entries, when asked and at the start of a turn."""

from collections.abc import Collection, Sequence
from sqlite3 import Connection
from typing import Any

from lan_memory.caller import Caller, is_story
from lan_memory.errors import InvalidInputError
from lan_memory.memory.memories import visible_scopes
from lan_memory.recall.gate import Gate, is_follow_up
from lan_memory.recall.hits import Hit
from lan_memory.recall.phrasing import own_words
from lan_memory.recall.query import MOST_CHARACTERS, Query, read_query
from lan_memory.recall.ranking import Scored, rank
from lan_memory.recall.vectors import Vectors
from lan_memory.runtime.scheduler import Scheduler
from lan_memory.settings import Config
from lan_memory.store import Store
from lan_memory.store.bitsets import without
from lan_memory.store.entry import Layer
from lan_memory.store.search import Memo, Search
from lan_memory.text.encoding import well_formed

UNASKED_LAYERS: tuple[Layer, ...] = ("memory", "experience")
"""Pins are in every prompt already."""
MOST_QUERY_CHARACTERS = 20_000
MOST_RESULTS = 200

_TURN_RESULTS = 12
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
        """The best of the entries that the caller sees. No widening enters or leaves a story."""
        if len(query) > MOST_QUERY_CHARACTERS:
            raise InvalidInputError(
                f"A query can have at most {MOST_QUERY_CHARACTERS:,} characters. Shorten it."
            )
        if not 1 <= limit <= MOST_RESULTS:
            raise InvalidInputError(f"Ask for 1 to {MOST_RESULTS} results.")
        if not query.strip():
            return []
        read = self._read(query)
        meaning = self.vectors.meaning(read.text, _SEARCH_SECONDS)
        scopes = [*visible_scopes(caller), *(self.other_projects(caller) if all_projects else ())]

        def find(db: Connection) -> list[Hit]:
            search = Search(db, self._memo)
            among = search.within(layers, scopes)
            return _hits(search, rank(search, read, among, limit, meaning), read)

        return self._store.read(find)

    def other_projects(self, caller: Caller) -> list[str]:
        """Those with entries that the caller would see only in a wider search."""
        if is_story(caller.project):
            return []
        projects, seen = self._store.read(lambda db: Search(db).projects()), visible_scopes(caller)
        return [scope for scope in projects if scope not in seen and not is_story(scope)]

    def for_turn(
        self, message: str, caller: Caller, earlier: Sequence[str] = (), held: Collection[str] = ()
    ) -> list[Hit]:
        """What a message brings to mind. `earlier` holds the user's last messages, oldest first.

        `held` are the ids of the memories that the chat has already. They take no other's place.
        """
        if not self._config.current.auto_recall:
            return []
        whole = self._read(message)
        is_huge = len(message) > MOST_CHARACTERS
        passages = map(self._read, own_words(whole.text, is_huge=is_huge))
        told = [whole.text]
        if earlier and is_follow_up(whole):
            for age, before in enumerate(map(self._read, earlier[::-1][:_EARLIER_MESSAGES]), 1):
                whole = whole.following(before, age)
                told.insert(0, before.text)
        gate, ends = Gate(whole), [Gate(each, may_be_pasted=not is_huge) for each in passages]
        gates = [each for each in ([*ends, gate] if is_huge else [gate, *ends]) if not each.is_shut]
        if not gates:
            return []
        meaning = None
        if gate.heeds_meaning:
            meaning = self.vectors.meaning(" ".join(told[-2:]), _TURN_SECONDS)

        def find(db: Connection) -> list[Hit]:
            search = Search(db, self._memo)
            among = search.within(UNASKED_LAYERS, visible_scopes(caller))
            among = without(among, search.memories(held) | search.ended(whole.today))
            chosen: dict[int, Scored] = {}
            for gate in gates:
                nearness = meaning if gate.query is whole else None
                for each in gate.admitted(rank(search, gate.query, among, _TURN_RESULTS, nearness)):
                    chosen.setdefault(each.candidate.number, each)
            return _hits(search, list(chosen.values())[:_TURN_RESULTS], whole)

        return self._store.read(find)

    def status(self) -> dict[str, Any]:
        return {"automatic": self._config.current.auto_recall} | self.vectors.status()

    def close(self) -> None:
        self.vectors.close()

    def _read(self, message: str) -> Query:
        return read_query(well_formed(message), self._store.clock().date(), self._store.zone)


def _hits(search: Search, chosen: list[Scored], query: Query) -> list[Hit]:
    entries = search.entries(each.candidate.number for each in chosen) if chosen else {}
    found = ((entries[each.candidate.number], each) for each in chosen)
    return [Hit(entry, each, query.zone, entry.has_ended(query.today)) for entry, each in found]
