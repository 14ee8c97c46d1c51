"""Searches past chats, through a derived index that follows the journal's files."""

import json
import re
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from sqlite3 import Connection
from typing import Any, NamedTuple

from lan_memory.continuity.journal import Journal
from lan_memory.continuity.journal_format import JournalEntry
from lan_memory.continuity.turn import one_line
from lan_memory.errors import StorageError
from lan_memory.models import dump_json, short_hash, well_formed
from lan_memory.store import Store
from lan_memory.store.database import Database, DatabaseResetError, Result
from lan_memory.store.store import INDEX_FOLDER
from lan_memory.text.budget import clip
from lan_memory.text.tokens import TOKENS_VERSION, index_terms, is_unspaced

MAX_QUERY_TERMS = 64
SEARCH_WAIT_SECONDS = 5.0
_SCHEMA = """
CREATE TABLE files (path TEXT PRIMARY KEY, signature TEXT, problem TEXT);
CREATE TABLE turns (
    rowid INTEGER PRIMARY KEY, path TEXT, id TEXT, position INTEGER, at TEXT, session TEXT,
    project TEXT, fields TEXT
);
CREATE INDEX turns_by_file ON turns (path);
CREATE INDEX turns_by_time ON turns (at, position);
CREATE INDEX turns_by_chat ON turns (session);
CREATE VIRTUAL TABLE terms USING fts5(text, tokenize='ascii')
"""
_SHOWN = ("session", "app", "project", "title", "user", "reply", "notes")


class Found(NamedTuple):
    """`indexing` means that some files were not searched yet."""

    items: list[dict[str, Any]]
    total: int
    indexing: bool


class ChatHistory:
    def __init__(self, store: Store, journal: Journal) -> None:
        self._files, self._journal = store.files, journal
        path = store.root / INDEX_FOLDER / "history.sqlite"
        self._database = Database(path, _SCHEMA, TOKENS_VERSION)
        self._problems: list[str] = []

    def search(
        self, query: str = "", *, session: str = "", project: str = "", limit: int, offset: int = 0
    ) -> Found:
        """The best matches first or, with no query, the newest turns."""
        filters = {"session": well_formed(session), "project": well_formed(project)}

        def attempt() -> Found:
            is_complete = self._refresh(None, SEARCH_WAIT_SECONDS)
            items, total = self._database.read(lambda db: _find(db, query, filters, limit, offset))
            return Found(items, total, not is_complete)

        return _despite_damage(attempt)

    def refresh(
        self, progress: Callable[[int, int], None] | None = None, seconds: float = float("inf")
    ) -> bool:
        """Index the files that changed, newest first. Returns whether it got through them all."""
        return _despite_damage(lambda: self._refresh(progress, seconds))

    def discard(self) -> None:
        self._database.discard()

    def faults(self) -> list[str]:
        return [*self._problems, *self._database.faults()]

    def close(self) -> None:
        self._database.close()

    def _refresh(self, progress: Callable[[int, int], None] | None, seconds: float) -> bool:
        deadline = time.monotonic() + seconds
        known = dict(self._rows("SELECT path, signature FROM files"))
        present = {well_formed(str(path)): path for path in self._journal.files()}
        for gone in known.keys() - present.keys():
            self._database.write(partial(_follow, path=gone, rows=[], signature="", problem=""))
        stale = [
            path for name, path in present.items() if known.get(name) != self._files.signature(path)
        ]
        for done, path in enumerate(stale, 1):
            self._database.write(partial(self._index, path))
            if progress:
                progress(done, len(stale))
            if done < len(stale) and time.monotonic() > deadline:
                return False
        problems = self._rows("SELECT problem FROM files WHERE problem != '' LIMIT 5")
        self._problems = [problem for (problem,) in problems]
        return True

    def _index(self, path: Path, db: Connection) -> None:
        signature = self._files.signature(path)  # Taken first, so a later edit is not missed.
        entries, problem = [], ""
        try:
            entries = list(self._journal.entries(path))
        except StorageError as error:
            problem = f"History search leaves a file out. {error}"
        if any(entry.text != well_formed(entry.text) for entry in entries):
            problem = f"{path} is not all UTF-8, so some of it cannot be found. Save it as UTF-8."
        is_imported = path.is_relative_to(self._journal.imported_folder)
        rows = [_fields(entry) | {"imported": is_imported} for entry in entries]
        _follow(db, well_formed(str(path)), rows, signature, well_formed(problem))

    def _rows(self, sql: str) -> list[Any]:
        return self._database.read(lambda db: db.execute(sql).fetchall())


def excerpt(text: str, query: str, budget: int) -> str:
    """The stretch of the text that begins at its best match."""
    text, wanted = one_line(text), set(index_terms(query))
    if clip(text, budget) == text or not wanted:
        return clip(text, budget)
    pieces = re.finditer(r".{1,100}?(?:[.!?] |[。！？]|$)|.{1,100}(?: |$)|.{1,50}", text)
    best = max(pieces, key=lambda piece: len(wanted.intersection(index_terms(piece[0]))))
    return clip("…" * bool(best.start()) + text[best.start() :], budget)


def _despite_damage(action: Callable[[], Result]) -> Result:
    for _ in range(2):  # As in `Store.read`.
        with suppress(DatabaseResetError):
            return action()
    return action()


def _fields(entry: JournalEntry) -> dict[str, Any]:
    shown = {name: well_formed(getattr(entry, name)) for name in _SHOWN}
    return {"at": entry.at.isoformat(timespec="minutes")} | shown


def _follow(
    db: Connection, path: str, rows: list[dict[str, Any]], signature: str, problem: str
) -> None:
    """Only new entries are tokenised, so today's file is cheap to follow as it grows."""
    old = dict(db.execute("SELECT id, rowid FROM turns WHERE path = ?", [path]))
    for position, row in enumerate(rows):
        fields = dump_json(row)
        turn_id = short_hash(f"{path} {position} {fields}")
        if old.pop(turn_id, None) is None:
            values = [path, turn_id, position, row["at"], row["session"], row["project"], fields]
            rowid = db.execute(
                "INSERT INTO turns VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)", values
            ).lastrowid
            text = "\n".join(row[name] for name in ("title", "user", "reply", "notes"))
            terms = " ".join(index_terms(text))
            db.execute("INSERT INTO terms (rowid, text) VALUES (?, ?)", [rowid, terms])
    for table in ("turns", "terms"):
        db.executemany(f"DELETE FROM {table} WHERE rowid = ?", [(n,) for n in old.values()])
    db.execute("DELETE FROM files WHERE path = ?", [path])
    if signature:
        db.execute("INSERT INTO files VALUES (?, ?, ?)", [path, signature, problem])


def _find(
    db: Connection, query: str, filters: dict[str, str], limit: int, offset: int
) -> tuple[list[dict[str, Any]], int]:
    where = "".join(f" AND {name} = :{name}" for name, value in filters.items() if value)
    source, order = f"FROM turns WHERE 1{where}", "at DESC, position DESC"
    if query.strip():
        joined = "terms CROSS JOIN turns ON turns.rowid = terms.rowid"
        source = f"FROM {joined} WHERE terms MATCH :match{where}"
        order = f"bm25(terms), {order}"
    for match in _expressions(query) if query.strip() else [""]:
        values = filters | {"match": match, "limit": limit, "offset": offset}
        if total := db.execute(f"SELECT count(*) {source}", values).fetchone()[0]:
            page = f"SELECT id, fields {source} ORDER BY {order} LIMIT :limit OFFSET :offset"
            rows = db.execute(page, values)
            return [{"id": turn_id} | json.loads(fields) for turn_id, fields in rows], total
    return [], 0


def _expressions(query: str) -> list[str]:
    """FTS5 queries, the stricter first. Lone Chinese characters match nearly anything, so they
    count only when no word does, and only in a short query.
    """
    terms = list(dict.fromkeys(index_terms(well_formed(query))))[:MAX_QUERY_TERMS]
    characters = [term for term in terms if len(term) == 1 and is_unspaced(term)]
    words = [term for term in terms if term not in characters]
    groups = [words, characters if len(characters) <= 2 else []]
    return [" OR ".join(f'"{term}"' for term in group) for group in groups if group]
