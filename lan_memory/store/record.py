"""Finds lines of the change record, through an index that catches up when it is asked."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import chain
from sqlite3 import Connection
from typing import Any, BinaryIO

from lan_memory.ids import fingerprint
from lan_memory.store.change import (
    FORGOTTEN,
    MAX_LINE_BYTES,
    RECORD_FILE,
    Change,
    bounded_lines,
    parse_change,
)
from lan_memory.store.database import LISTED, Database, Result, retrying
from lan_memory.store.files import GaveUpError, explained
from lan_memory.store.store import INDEX_FOLDER, Store
from lan_memory.text.encoding import well_formed

_SCHEMA = """
CREATE TABLE progress (signature TEXT, start INTEGER, last_line BLOB);
CREATE TABLE overlong (offset INTEGER PRIMARY KEY);
CREATE TABLE changes (
    number INTEGER PRIMARY KEY, op TEXT, at TEXT, action TEXT, automatic INTEGER, undoes TEXT,
    layer TEXT, id TEXT, was TEXT, absorbed TEXT, removed TEXT, bookkeeping INTEGER,
    has_before INTEGER, line BLOB
);
CREATE INDEX changes_by_action ON changes (action);
CREATE INDEX changes_with_a_before ON changes (layer) WHERE has_before;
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
        return self._read(lambda db: db.execute(sql, values).fetchall())

    def changes(
        self, clauses: str, values: Sequence[object] = (), give_up: Callable[[], bool] | None = None
    ) -> list[Change]:
        """By SQL that follows `FROM changes`. If it gives up on a writer, the latest may lack."""
        select = f"SELECT line FROM changes {clauses}"
        lines = self._read(lambda db: db.execute(select, values).fetchall(), give_up)
        return [change for (line,) in lines if (change := parse_change(line))]

    def hashes_of_lines(self, clauses: str, values: Sequence[object]) -> set[int]:
        select = f"SELECT line FROM changes {clauses}"
        return self._read(lambda db: {hash(line) for (line,) in db.execute(select, values)})

    def lines(self) -> Iterator[bytes]:
        with (
            explained("read", self._path),
            suppress(FileNotFoundError),
            self._path.open("rb") as file,
        ):
            for line in bounded_lines(file):
                yield line if line.endswith(b"\n") or _is_overlong(line) else line + b"\n"

    def faults(self) -> list[str]:
        if not self.rows("SELECT 1 FROM overlong LIMIT 1"):
            return []
        return [
            f"{self._path} has a line of over {MAX_LINE_BYTES >> 20} MiB, which is kept but not "
            "used. Delete that line in an editor."
        ]

    def scrub_index(self) -> None:
        """Leave nothing in it that is no longer in the file."""

        def compare_all(db: Connection) -> None:
            db.execute("DELETE FROM progress")
            self._catch_up(db)

        with self._store.lock():
            retrying(lambda: self.database.write(compare_all))
            self.database.scrub()

    def is_caught_up(self) -> bool:
        select = "SELECT signature FROM progress"
        known: object = self.database.read(lambda db: db.execute(select).fetchone())
        return known == (self._store.files.signature(RECORD_FILE),)

    def _read(
        self, action: Callable[[Connection], Result], give_up: Callable[[], bool] | None = None
    ) -> Result:
        def attempt() -> Result:
            if not self.is_caught_up():
                with suppress(GaveUpError), self._store.settled(give_up):
                    self.database.write(self._catch_up)
            return self.database.read(action)

        return retrying(attempt)

    def _catch_up(self, db: Connection) -> None:
        signature = self._store.files.signature(RECORD_FILE)
        start, line = db.execute("SELECT start, last_line FROM progress").fetchone() or (0, b"")
        if not signature:
            start, line = 0, b""
            db.execute("DELETE FROM changes")
            db.execute("DELETE FROM overlong")
        else:
            with explained("read", self._path), self._path.open("rb") as file:
                start, line = _read_on(db, file, start, line)
        db.execute("DELETE FROM progress")
        db.execute("INSERT INTO progress VALUES (?, ?, ?)", [signature, start, line])


def _read_on(db: Connection, file: BinaryIO, start: int, last: bytes) -> tuple[int, bytes]:
    """Go on after the last line read. If that has moved, the file was rewritten."""
    file.seek(start)
    if not last or file.read(len(last)) != last:
        start, last = _keep_what_stayed(db, file)
        file.seek(start + len(last))
    for line in _noting_overlong(db, file):
        start, last = start + len(last), line
        if change := parse_change(line):
            _insert(db, change, line)
    return start, last


def _keep_what_stayed(db: Connection, file: BinaryIO) -> tuple[int, bytes]:
    """Drop the lines that are gone. Returns the place and text of the last before a new one."""
    start, last, gone = file.seek(0), b"", list[int]()
    rows = db.execute("SELECT number, line FROM changes ORDER BY number")
    row = next(rows, None)
    db.execute("DELETE FROM overlong")
    for line in _noting_overlong(db, file):
        if (row and row[1] == line) or parse_change(line):
            while row and row[1] != line:
                gone.append(row[0])
                row = next(rows, None)
            if not row:
                break
            row = next(rows, None)
        start, last = start + len(last), line
    gone += (number for number, _ in chain(filter(None, [row]), rows))
    db.execute(f"DELETE FROM changes WHERE number {LISTED}", [str(gone)])
    return start, last


def _noting_overlong(db: Connection, file: BinaryIO) -> Iterator[bytes]:
    for line in bounded_lines(file):
        if _is_overlong(line):
            db.execute("REPLACE INTO overlong VALUES (?)", [file.tell()])
        yield line


def _is_overlong(line: bytes) -> bool:
    return len(line) == MAX_LINE_BYTES and not line.endswith(b"\n")


def _insert(db: Connection, change: Change, line: bytes) -> None:
    removed = change.id if change.action == FORGOTTEN else None
    if (entry := change.entry) and change.is_rejection:
        removed = fingerprint(entry.content)
    values = [
        *(change.op, change.at, change.action, bool(change.by.get("automatic"))),
        *(change.undoes, change.layer, change.id, change.was, change.into, removed),
        *(change.is_bookkeeping, change.before is not None, line),
    ]
    db.execute(
        "INSERT INTO changes VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        [well_formed(value) if isinstance(value, str) else value for value in values],
    )
