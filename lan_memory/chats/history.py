"""Searches past chats, through a derived index that follows the journal's files."""

import json
import math
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from sqlite3 import Connection
from typing import Any, NamedTuple

from lan_memory.caller import GLOBAL_SCOPE, is_story
from lan_memory.chats.history_search import MAX_QUERY_TERMS, HistorySearch
from lan_memory.chats.journal import Journal
from lan_memory.chats.journal_format import JournalEntry
from lan_memory.clock import epoch_seconds, timestamp
from lan_memory.errors import StorageError
from lan_memory.ids import short_hash
from lan_memory.recall.query import Query, read_query
from lan_memory.runtime.erasure import Reach, Sought, Trace
from lan_memory.runtime.forgotten import Forgotten
from lan_memory.store import Store
from lan_memory.store.database import LISTED, Database, retrying
from lan_memory.store.store import INDEX_FOLDER
from lan_memory.text.budget import clip
from lan_memory.text.encoding import dump_json, one_line, well_formed
from lan_memory.text.tokens import TOKENS_VERSION, index_terms

SEARCH_WAIT_SECONDS = 5.0
_SCHEMA = """
CREATE TABLE files (path TEXT PRIMARY KEY, signature TEXT, problem TEXT);
CREATE TABLE turns (
    rowid INTEGER PRIMARY KEY, path TEXT, id TEXT, position INTEGER, at TEXT, session TEXT,
    project TEXT, story TEXT, turn TEXT, sources TEXT, fields TEXT
);
CREATE INDEX turns_by_file ON turns (path);
CREATE INDEX turns_by_time ON turns (at, position);
CREATE INDEX turns_by_chat ON turns (session);
CREATE VIRTUAL TABLE terms USING fts5(text, tokenize='ascii')
"""
_TITLE_BYTES = 120
_SHOWN = ("session", "app", "project", "title", "user", "reply", "notes")


class Found(NamedTuple):
    """`indexing` means that some files were not searched yet."""

    items: list[dict[str, Any]]
    total: int
    indexing: bool


class History:
    def __init__(self, store: Store, journal: Journal, forgotten: Forgotten) -> None:
        self._files, self._journal, self._forgotten = store.files, journal, forgotten
        self._clock = store.clock
        path = store.root / INDEX_FOLDER / "history.sqlite"
        self._database = Database(path, _SCHEMA, TOKENS_VERSION)
        self._problems: list[str] = []

    def search(
        self,
        query: str = "",
        *,
        session: str = "",
        projects: Sequence[str] = (),
        stories: bool = True,
        limit: int,
        offset: int = 0,
    ) -> Found:
        """The best matches first or, with no query, the newest turns."""
        listed = dump_json(list(map(well_formed, projects))) if projects else ""
        filters = {"session": well_formed(session), "projects": listed}
        filters["story"] = "" if stories else "no"
        read = read_query(well_formed(query), self._clock().date())

        def attempt() -> Found:
            is_complete = self._refresh(None, SEARCH_WAIT_SECONDS)
            find = partial(_find, read, filters, self._forgotten.reach, limit, offset)
            return Found(*self._database.read(find), not is_complete)

        return retrying(attempt)

    def refresh(
        self, progress: Callable[[int, int], None] | None = None, seconds: float = float("inf")
    ) -> bool:
        """Index the files that changed, newest first. Returns whether it got through them all."""
        return retrying(lambda: self._refresh(progress, seconds))

    def chats(self) -> list[dict[str, Any]]:
        """Each chat that has turns here, as the list of chats shows it."""

        def attempt() -> list[dict[str, Any]]:
            self._refresh(None, SEARCH_WAIT_SECONDS)
            return self._database.read(partial(_chats, self._forgotten.reach))

        return retrying(attempt)

    def traces(self, sought: Sought) -> Iterator[Trace]:
        return (_entry(json.loads(fields)).trace for _, fields in self._holding(sought))

    def erase(self, reach: Reach) -> None:
        """The index says which files to rewrite, and keeps no trace of what they lose."""
        paths = {path for path, _ in self._holding(Sought(reach.touched_chats, reach.phrases))}
        try:
            self._journal.erase(map(Path, sorted(paths)), reach)
            self.refresh()
        except BaseException:
            self._database.discard()
            raise
        self._database.scrub()

    def _holding(self, sought: Sought) -> list[tuple[str, str]]:
        """The file and fields of each turn that may be sought."""

        def attempt() -> list[tuple[str, str]]:
            self._refresh(None, math.inf)
            return self._database.read(partial(_candidates, sought))

        return retrying(attempt)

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


def _fields(entry: JournalEntry) -> dict[str, Any]:
    shown = {name: well_formed(getattr(entry, name)) for name in _SHOWN}
    origin = {"turn": entry.trace.origin.turn, "sources": entry.sources}
    return {"at": entry.at.isoformat(timespec="minutes")} | shown | origin


def _entry(fields: dict[str, Any]) -> JournalEntry:
    texts = {name: fields[name] for name in (*_SHOWN, "turn", "sources")}
    return JournalEntry(datetime.fromisoformat(fields["at"]), **texts)


def _follow(
    db: Connection, path: str, rows: list[dict[str, Any]], signature: str, problem: str
) -> None:
    """Only new entries are tokenised, so today's file is cheap to follow as it grows."""
    known = db.execute("SELECT id, rowid, position FROM turns WHERE path = ?", [path])
    old, repeats = {turn_id: place for turn_id, *place in known}, Counter[str]()
    for position, row in enumerate(rows):
        fields = dump_json(row)
        repeats[fields] += 1
        turn_id = short_hash(f"{path} {repeats[fields]} {fields}")
        rowid, was_at = old.pop(turn_id, (None, position))
        if was_at != position:
            db.execute("UPDATE turns SET position = ? WHERE rowid = ?", [position, rowid])
        if rowid is None:
            named = row | {"story": "yes" if is_story(row["project"]) else "no"}
            columns = (named[n] for n in ("at", "session", "project", "story", "turn", "sources"))
            values = [path, turn_id, position, *columns, fields]
            rowid = db.execute(
                "INSERT INTO turns VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", values
            ).lastrowid
            text = "\n".join(row[name] for name in ("title", "user", "reply", "notes"))
            terms = " ".join(index_terms(text))
            db.execute("INSERT INTO terms (rowid, text) VALUES (?, ?)", [rowid, terms])
    for table in ("turns", "terms"):
        db.executemany(f"DELETE FROM {table} WHERE rowid = ?", [(n,) for n, _ in old.values()])
    db.execute("DELETE FROM files WHERE path = ?", [path])
    if signature:
        db.execute("INSERT INTO files VALUES (?, ?, ?)", [path, signature, problem])


def _hidden(db: Connection, forgotten: Reach) -> str:
    """The numbers of the forgotten turns, as JSON."""
    select = f"SELECT rowid, session, turn, sources FROM turns WHERE session {LISTED}"
    rows = db.execute(select, [dump_json(list(forgotten.touched_chats))])
    return str([n for n, chat, turn, more in rows if forgotten.takes(chat, [turn, *more.split()])])


def _candidates(sought: Sought, db: Connection) -> list[tuple[str, str]]:
    """A text holds a phrase only if it has all of its terms. One with no terms may be anywhere."""
    terms = [index_terms(form)[:MAX_QUERY_TERMS] for form in sought.phrases.forms]
    if not all(terms):
        return db.execute("SELECT path, fields FROM turns").fetchall()
    select = f"SELECT rowid FROM turns WHERE session {LISTED}"
    numbers = {n for (n,) in db.execute(select, [dump_json(list(sought.chats))])}
    for each in terms:
        match = " ".join(f'"{term}"' for term in each)
        numbers |= {n for (n,) in db.execute("SELECT rowid FROM terms(?)", [match])}
    select = f"SELECT path, fields FROM turns WHERE rowid {LISTED} ORDER BY at, position"
    return db.execute(select, [str(list(numbers))]).fetchall()


def _chats(forgotten: Reach, db: Connection) -> list[dict[str, Any]]:
    shown = f"FROM turns WHERE session != '' AND sources = '' AND rowid NOT {LISTED}"
    hidden = [_hidden(db, forgotten)]
    latest = dict(db.execute(f"SELECT session, max(at) {shown} GROUP BY 1", hidden))
    chats = []
    for fields, count, _ in db.execute(
        f"SELECT fields, count(*), min(rowid) {shown} GROUP BY session", hidden
    ):
        first = json.loads(fields)
        seconds = epoch_seconds(latest[first["session"]])
        chats.append(
            {name: first[name] for name in ("session", "app", "imported")}
            | {"project": first["project"] or GLOBAL_SCOPE, "turns": count}
            | {"title": clip(one_line(first["title"] or first["user"]), _TITLE_BYTES)}
            | {"updatedAt": timestamp(datetime.fromtimestamp(max(seconds or 0, 0), UTC))}
        )
    return chats


def _find(
    query: Query, filters: dict[str, str], forgotten: Reach, limit: int, offset: int, db: Connection
) -> tuple[list[dict[str, Any]], int]:
    where = " AND session = :session" if filters["session"] else ""
    where += " AND story = :story" if filters["story"] else ""
    if filters["projects"]:
        where += " AND project IN (SELECT value FROM json_each(:projects))"
    where += " AND turns.rowid NOT IN (SELECT value FROM json_each(:hidden))"
    turns = HistorySearch(db, where, filters | {"hidden": _hidden(db, forgotten)})
    numbers, total = turns.page(query, limit, offset)
    select = f"SELECT rowid, id, fields FROM turns WHERE rowid {LISTED}"
    rows = db.execute(select, [str(numbers)])
    items = {number: {"id": turn_id} | json.loads(fields) for number, turn_id, fields in rows}
    return [items[number] for number in numbers], total
