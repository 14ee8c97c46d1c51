"""Finds lines of the change record, through an index that catches up when it is asked."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from sqlite3 import Connection
from typing import Any, BinaryIO

from lan_memory.ids import fingerprint
from lan_memory.store.change import FORGOTTEN, RECORD_FILE, Change, parse_change
from lan_memory.store.database import Database, retrying
from lan_memory.store.files import explained
from lan_memory.store.store import INDEX_FOLDER, Store
from lan_memory.text.encoding import well_formed

_SCHEMA = """
CREATE TABLE progress (signature TEXT, start INTEGER, last_line BLOB);
CREATE TABLE changes (
    start INTEGER PRIMARY KEY, op TEXT, at TEXT, action TEXT, automatic INTEGER, undoes TEXT,
    layer TEXT, id TEXT, was TEXT, absorbed TEXT, removed TEXT, bookkeeping INTEGER, line BLOB
);
CREATE INDEX changes_by_action ON changes (action);
CREATE INDEX changes_by_op ON changes (op);
CREATE INDEX changes_by_entry ON changes (layer, id);
CREATE INDEX changes_by_old_key ON changes (was) WHERE was IS NOT NULL;
CREATE INDEX changes_by_survivor ON changes (absorbed) WHERE absorbed IS NOT NULL;
CREATE INDEX changes_by_undo ON changes (undoes) WHERE undoes IS NOT NULL;
CREATE INDEX changes_by_removal ON changes (removed) WHERE removed IS NOT NULL
"""


class Record:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._path = store.root / RECORD_FILE
        self.database = Database(store.root / INDEX_FOLDER / "changes.sqlite", _SCHEMA)

    def rows(self, sql: str, values: Sequence[object] = ()) -> list[Any]:
        return retrying(lambda: self._query(sql, values))

    def changes(self, clauses: str, values: Sequence[object] = ()) -> list[Change]:
        """Changes by SQL that follows `FROM changes`."""
        lines = self.rows(f"SELECT line FROM changes {clauses}", values)
        return [change for (line,) in lines if (change := parse_change(line))]

    def lines(self) -> Iterator[bytes]:
        with (
            explained("read", self._path),
            suppress(FileNotFoundError),
            self._path.open("rb") as file,
        ):
            for line in file:
                yield line if line.endswith(b"\n") else line + b"\n"

    def _query(self, sql: str, values: Sequence[object]) -> list[Any]:
        known = self.database.read(
            lambda db: db.execute("SELECT signature FROM progress").fetchone()
        )
        if known != (self._store.files.signature(RECORD_FILE),):
            with self._store.settled():
                self.database.write(self._catch_up)
        return self.database.read(lambda db: db.execute(sql, values).fetchall())

    def _catch_up(self, db: Connection) -> None:
        signature = self._store.files.signature(RECORD_FILE)
        start, line = db.execute("SELECT start, last_line FROM progress").fetchone() or (0, b"")
        if not signature:
            start, line = _forget(db)
        else:
            with explained("read", self._path), self._path.open("rb") as file:
                start, line = _read_on(db, file, start, line)
        db.execute("DELETE FROM progress")
        db.execute("INSERT INTO progress VALUES (?, ?, ?)", [signature, start, line])


def _forget(db: Connection) -> tuple[int, bytes]:
    db.execute("DELETE FROM changes")
    return 0, b""


def _read_on(db: Connection, file: BinaryIO, start: int, last: bytes) -> tuple[int, bytes]:
    """Go on after the last line read. If that has moved, the file was rewritten: start again."""
    file.seek(start)
    if file.read(len(last)) != last:
        start, last = _forget(db)
        file.seek(0)
    for line in file:
        start, last = start + len(last), line
        if change := parse_change(line):
            _insert(db, start, change, line)
    return start, last


def _insert(db: Connection, start: int, change: Change, line: bytes) -> None:
    removed = change.id if change.action == FORGOTTEN else None
    if (entry := change.entry) and change.is_rejection:
        removed = fingerprint(entry.content)
    values = [
        *(start, change.op, change.at, change.action, bool(change.by.get("automatic"))),
        *(change.undoes, change.layer, change.id, change.was, change.into, removed),
        *(change.is_bookkeeping, line),
    ]
    db.execute(
        "INSERT INTO changes VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        [well_formed(value) if isinstance(value, str) else value for value in values],
    )
