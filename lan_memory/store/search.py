"""The questions that recall asks of the index, all answered from one snapshot.

FTS5 only supplies the entries that hold a term. Its own `bm25()` cannot weigh one term against
another, and costs several times as much for each entry.
"""

import json
from collections.abc import Collection, Iterable
from datetime import date
from functools import cached_property, lru_cache
from sqlite3 import Connection
from sys import getsizeof
from typing import Any, NamedTuple, get_args

from lan_memory.caller import GLOBAL_SCOPE
from lan_memory.store.bitsets import Bits, bits_of, without
from lan_memory.store.calendar import HAPPENS, between
from lan_memory.store.database import LISTED
from lan_memory.store.entry import Entry, Kind, Layer
from lan_memory.store.index import ENTRY_COLUMNS, to_entry

_OF_PROJECTS = f"entries INDEXED BY entries_by_project WHERE scope != '{GLOBAL_SCOPE}'"
_NEWEST = 20
_MEMO_BYTES = 8_000_000
_MEMO_ITEM_BYTES = 400
_MEMO_KEPT = 0.8


class Candidate(NamedTuple):
    """What ranking needs of an entry. Entries that were added in a row have adjacent numbers."""

    number: int
    layer: Layer
    scope: str
    created: float | None
    content: str
    fingerprint: str
    kind: Kind
    stated: float | None
    cues: str
    """Each cue's terms, with commas between the cues."""


class Dated(NamedTuple):
    """An entry that says when it happens: on a day, or on `--MM-DD` every year."""

    number: int
    day: str
    last_day: str
    """Where a plan goes on for days. Otherwise empty."""


class Found(NamedTuple):
    """A set of entries, and how many they are."""

    bits: Bits = 0
    size: int = 0


_Question = tuple[str, str]
"""SQL that follows `FROM`, and its one value."""


class Memo:
    """Sets that earlier searches read, each with the last entry number that it covers.

    An append only adds higher numbers, so a set is then topped up. Any other change voids them
    all. Use it only inside `Store.read`, which lets in one thread at a time.
    """

    def __init__(self) -> None:
        self._resyncs, self._bytes = "", 0
        self._sets: dict[_Question, tuple[Found, int]] = {}

    def follow(self, resyncs: str) -> None:
        if self._resyncs != resyncs:
            self._resyncs, self._bytes, self._sets = resyncs, 0, {}

    def get(self, question: _Question) -> tuple[Found, int]:
        return self._sets.get(question) or (Found(), 0)

    def put(self, question: _Question, found: Found, covered: int) -> None:
        if question in self._sets:
            self._bytes -= self._room_for(question)
        self._sets[question] = found, covered
        self._bytes += self._room_for(question)
        if self._bytes > _MEMO_BYTES:
            self._thin_out()

    def _thin_out(self) -> None:
        """The sets of common words stay: they are asked for most, and take longest to read."""
        for question in sorted(self._sets, key=lambda each: self._sets[each][0].size):
            self._bytes -= self._room_for(question)
            del self._sets[question]
            if self._bytes <= _MEMO_BYTES * _MEMO_KEPT:
                return

    def _room_for(self, question: _Question) -> int:
        return getsizeof(self._sets[question][0].bits) + len(question[1]) + _MEMO_ITEM_BYTES


class Search:
    def __init__(self, db: Connection, memo: Memo | None = None) -> None:
        self._db = db
        self._memo = memo or Memo()
        size, resyncs, last = db.execute(
            "SELECT total(count), group_concat(resync), (SELECT max(rowid) FROM entries) FROM files"
        ).fetchone()
        self.size, self._last = int(size), last or 0
        self._memo.follow(resyncs)

    def holding(self, spellings: tuple[tuple[str, ...], ...], prefix: str = "") -> Found:
        """The entries with every term of some spelling, or a term that starts with `prefix`."""
        return self._found("terms WHERE terms MATCH ?", *_expression(spellings, prefix))

    def within(self, layers: Collection[Layer], scopes: Collection[str]) -> Bits:
        """A mask that lets through the entries of these layers and scopes."""
        # Nearly all entries are global memories, so it is quicker to read the others.
        by_layer = f"entries INDEXED BY entries_in_order WHERE layer {LISTED}"
        if "memory" in layers:
            others = [layer for layer in get_args(Layer) if layer not in layers]
            mask = without((2 << self._last) - 1, self._set(by_layer, json.dumps(others)))
        else:
            mask = self._set(by_layer, json.dumps(list(layers)))
        listed = json.dumps(sorted(scopes))
        if GLOBAL_SCOPE in scopes:
            return without(mask, self._set(f"{_OF_PROJECTS} AND scope NOT {LISTED}", listed))
        return mask & self._set(f"{_OF_PROJECTS} AND scope {LISTED}", listed)

    def projects(self) -> list[str]:
        """Every scope but the global one. It steps from one to the next, not through each entry."""
        following = f"SELECT min(scope) FROM {_OF_PROJECTS} AND scope >"
        steps = f"{following} '' UNION ALL SELECT ({following} x) FROM seen WHERE x IS NOT NULL"
        return self._column(f"WITH RECURSIVE seen(x) AS ({steps}) SELECT x FROM seen WHERE x > ''")

    def memories(self, ids: Collection[str]) -> Bits:
        source = f"entries INDEXED BY entries_by_id WHERE layer = 'memory' AND id {LISTED}"
        return self._set(source, json.dumps(sorted(ids))) if ids else 0

    def ended(self, today: date) -> Bits:
        source = "entries INDEXED BY entries_by_end WHERE until != '' AND until < ?"
        return self._set(source, today.isoformat())

    def dated(self, first: date, last: date) -> list[Dated]:
        """Those that may happen on one of these days."""
        columns = "rowid, on_day, CASE kind WHEN 'plan' THEN until ELSE '' END"
        select = f"SELECT {columns} FROM entries WHERE {HAPPENS} ORDER BY on_day, until"
        return list(map(Dated._make, self._db.execute(select, between(first, last))))

    def created_between(self, start: float, end: float) -> Bits:
        clauses = "WHERE created >= ? AND created < ?"
        return bits_of(self._column(f"SELECT rowid AS x FROM entries {clauses}", start, end))

    def with_fingerprints(self, fingerprints: Iterable[str]) -> Bits:
        select = f"SELECT rowid AS x FROM entries WHERE fingerprint {LISTED}"
        return bits_of(self._column(select, json.dumps(list(fingerprints))))

    def contents(self, fingerprints: Iterable[str]) -> dict[str, str]:
        select = f"SELECT fingerprint, content FROM entries WHERE fingerprint {LISTED}"
        return dict(self._db.execute(select, [json.dumps(list(fingerprints))]))

    def fingerprints(self) -> list[str]:
        return self._column("SELECT DISTINCT fingerprint AS x FROM entries")

    def candidates(self, numbers: Iterable[int]) -> dict[int, Candidate]:
        columns = "rowid, layer, scope, created, content, fingerprint, kind, stated, cues"
        select = f"SELECT {columns} FROM entries WHERE rowid {LISTED}"
        rows = self._db.execute(select, [json.dumps(list(numbers))])
        return {row[0]: Candidate._make(row) for row in rows}

    def entries(self, numbers: Iterable[int]) -> dict[int, Entry]:
        select = f"SELECT rowid, {ENTRY_COLUMNS} FROM entries WHERE rowid {LISTED}"
        rows = self._db.execute(select, [json.dumps(list(numbers))])
        return {row[0]: to_entry(row[1:]) for row in rows}

    def _set(self, source: str, value: str) -> Bits:
        return self._found(source, value).bits

    def _found(self, source: str, value: str, clues: Collection[str] = ()) -> Found:
        found, covered = self._memo.get((source, value))
        if covered < self._last:
            if not (clues and self._is_absent_after(covered, clues)):
                new = self._column(f"SELECT rowid AS x FROM {source} AND rowid > ?", value, covered)
                found = Found(found.bits | bits_of(new), found.size + len(new))
            self._memo.put((source, value), found, self._last)
        return found

    def _is_absent_after(self, covered: int, clues: Collection[str]) -> bool:
        """A look at the few newest entries saves asking FTS5 about each word after every add."""
        if not covered or self._last - covered > _NEWEST:
            return False
        added = " ".join(text for number, text in self._newest if number > covered)
        return not any(clue in added for clue in clues)

    @cached_property
    def _newest(self) -> list[tuple[int, str]]:
        select = "SELECT rowid, text FROM terms WHERE rowid > ?"
        return self._db.execute(select, [self._last - _NEWEST]).fetchall()

    def _column(self, select: str, *values: object) -> list[Any]:
        """One JSON array crosses into Python much faster than a row for each value."""
        rows = self._db.execute(f"SELECT json_group_array(x) FROM ({select})", values)
        column: list[Any] = json.loads(rows.fetchone()[0])
        return column


@lru_cache(maxsize=2_000)
def _expression(spellings: tuple[tuple[str, ...], ...], prefix: str) -> tuple[str, list[str]]:
    """For FTS5, and some texts of which every match has one."""
    choices = [f"({' '.join(map(_quoted, terms))})" for terms in spellings]
    clues = [terms[0] for terms in spellings]
    if prefix:
        choices.append(f"{_quoted(prefix)}*")
        clues.append(prefix)
    return " OR ".join(choices), clues


def _quoted(term: str) -> str:
    return '"' + term.replace('"', '""') + '"'
