"""The questions that recall asks of the index, all answered from one snapshot.

FTS5 only supplies the entries that hold a term. Its own `bm25()` cannot weigh one term against
another, and costs several times as much for each entry.
"""

import json
from collections.abc import Iterable, Sequence
from sqlite3 import Connection
from typing import Any, NamedTuple

from lan_memory.models import Entry, Layer
from lan_memory.store.index import ENTRY_COLUMNS, to_entry

_LISTED = "IN (SELECT value FROM json_each(?))"


class Candidate(NamedTuple):
    """What ranking needs of an entry. Entries that were added in a row have adjacent numbers."""

    number: int
    layer: Layer
    scope: str
    created: float | None
    content: str
    fingerprint: str


class Search:
    def __init__(self, db: Connection) -> None:
        self._db = db

    def size(self) -> int:
        return int(self._db.execute("SELECT total(count) FROM files").fetchone()[0])

    def holding(self, spellings: Iterable[Sequence[str]], prefix: str = "") -> list[int]:
        """The entries with every term of some spelling, or a term that starts with `prefix`."""
        choices = [f"({' '.join(map(_quoted, terms))})" for terms in spellings]
        if prefix:
            choices.append(f"{_quoted(prefix)}*")
        return self._column("SELECT rowid AS x FROM terms(?)", " OR ".join(choices))

    def created_between(self, start: float, end: float, limit: int) -> list[int]:
        clauses = "WHERE created >= ? AND created < ? ORDER BY created DESC LIMIT ?"
        return self._column(f"SELECT rowid AS x FROM entries {clauses}", start, end, limit)

    def with_fingerprints(self, fingerprints: Iterable[str]) -> dict[int, str]:
        select = f"SELECT rowid, fingerprint FROM entries WHERE fingerprint {_LISTED}"
        return dict(self._db.execute(select, [json.dumps(list(fingerprints))]))

    def contents(self, fingerprints: Iterable[str]) -> dict[str, str]:
        select = f"SELECT fingerprint, content FROM entries WHERE fingerprint {_LISTED}"
        return dict(self._db.execute(select, [json.dumps(list(fingerprints))]))

    def fingerprints(self) -> list[str]:
        return self._column("SELECT DISTINCT fingerprint AS x FROM entries")

    def candidates(self, numbers: Iterable[int]) -> list[Candidate]:
        columns = "rowid, layer, scope, created, content, fingerprint"
        select = f"SELECT {columns} FROM entries WHERE rowid {_LISTED}"
        return list(map(Candidate._make, self._db.execute(select, [json.dumps(list(numbers))])))

    def entry(self, number: int) -> Entry:
        select = f"SELECT {ENTRY_COLUMNS} FROM entries WHERE rowid = ?"
        return to_entry(self._db.execute(select, [number]).fetchone())

    def _column(self, select: str, *values: object) -> list[Any]:
        """One JSON array crosses into Python much faster than a row for each value."""
        (array,) = self._db.execute(
            f"SELECT json_group_array(x) FROM ({select})", values
        ).fetchone()
        column: list[Any] = json.loads(array)
        return column


def _quoted(term: str) -> str:
    return '"' + term.replace('"', '""') + '"'
