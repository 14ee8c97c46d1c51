"""A SQLite file that holds only derived data, and so may be thrown away at any sign of damage."""

import json
import sqlite3
import threading
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import TypeVar

from lan_memory.errors import StorageError
from lan_memory.ids import short_hash
from lan_memory.store.files import LOCK_SECONDS, file_lock, make_folder

Result = TypeVar("Result")

LISTED = "IN (SELECT value FROM json_each(?))"
"""Tests against a JSON array, which may be longer than SQLite's limit on parameters."""

_UNWRITABLE = {sqlite3.SQLITE_FULL, sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN}
_WORD_INDEXES = "SELECT name FROM sqlite_master WHERE sql LIKE '%USING fts5%'"


class DatabaseResetError(StorageError):
    """The database was damaged and is now empty. Fill it again, and retry."""


def retrying(attempt: Callable[[], Result]) -> Result:
    """For a read that first fills the database. Damage empties it, and a full disk may then move
    it to memory, so the third attempt is the last."""
    for _ in range(2):
        with suppress(DatabaseResetError):
            return attempt()
    return attempt()


class Database:
    """One connection that threads share. It lives in memory when the disk cannot hold it.

    A change to `schema` or `version` empties the file.
    """

    def __init__(self, path: Path, schema: str, version: object = "") -> None:
        self.path = path
        self._schema = schema
        self._version = int(short_hash(f"{schema}{version}", 7), 16) or 1
        self._mutex = threading.RLock()
        self._connection: sqlite3.Connection | None = None
        self._inode: int | None = None
        self._disk_fault = ""

    def read(self, action: Callable[[sqlite3.Connection], Result]) -> Result:
        """Run `action` on one snapshot. It must not take the store's lock."""
        return self._run(action, "BEGIN")

    def write(self, action: Callable[[sqlite3.Connection], Result]) -> Result:
        """Run `action` as one transaction. It must not take the store's lock."""
        return self._run(action, "BEGIN IMMEDIATE")

    def write_aside(self, action: Callable[[sqlite3.Connection], Result]) -> Result:
        """As `write`, for long work: other threads read the old state meanwhile."""
        with self._mutex:
            self.read(lambda _: None)
            if self._disk_fault:
                return self.write(action)
        with self._recovering(), closing(_connection_to(self.path)) as connection, connection:
            connection.execute("BEGIN IMMEDIATE")
            return action(connection)

    def scrub(self) -> None:
        """Leave no trace of deleted rows in the file: in a word index, a free page or the log.

        That is much quicker than filling it again. If it cannot be done, the file is deleted.
        """

        def rebuild(db: sqlite3.Connection) -> bool:
            for (name,) in db.execute(_WORD_INDEXES).fetchall():
                db.execute(f"INSERT INTO {name} ({name}) VALUES ('optimize')")
            db.commit()
            db.execute("VACUUM")
            is_log_in_use, *_ = db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
            return not is_log_in_use

        with suppress(StorageError):
            if not self._disk_fault and self.write_aside(rebuild) and not self._disk_fault:
                return
        self.discard()

    def discard(self) -> None:
        """Delete the file, so that no old text stays in its free pages."""
        with self._mutex:
            self.close()
            try:
                self._delete()
            except PermissionError:  # On Windows, another process has it open.
                self._empty_in_place()

    def checkpoint(self) -> None:
        """Empty the write-ahead log, which keeps old pages after their rows are deleted."""
        with self._mutex:
            self._connect().execute("PRAGMA wal_checkpoint(TRUNCATE)")

    def faults(self) -> list[str]:
        if not self._disk_fault:
            return []
        return [
            f"{self.path} cannot be written ({self._disk_fault}), so it is rebuilt at each start. "
            "Free some disk space or make the folder writable, then restart Lan."
        ]

    def close(self) -> None:
        with self._mutex:
            if self._connection:
                self._connection.close()
            self._connection = None

    def _run(self, action: Callable[[sqlite3.Connection], Result], begin: str) -> Result:
        with self._mutex, self._recovering(), self._connect() as connection:
            connection.execute(begin)
            return action(connection)

    @contextmanager
    def _recovering(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.ProgrammingError, sqlite3.InterfaceError):
            raise
        except (sqlite3.DatabaseError, json.JSONDecodeError) as error:
            with self._mutex:
                raise self._recover(error) from error

    def _recover(self, error: Exception) -> StorageError:
        code = (getattr(error, "sqlite_errorcode", None) or 0) & 0xFF
        if code == sqlite3.SQLITE_BUSY:
            return StorageError(f"Another Lan process is busy with {self.path}. Try again.")
        self.close()
        try:
            if code in _UNWRITABLE:
                self._disk_fault = str(error)
            else:
                self._delete()
        except OSError as refusal:
            self._disk_fault = str(refusal)
        return DatabaseResetError(f"{self.path} was unusable ({error}). Try again.")

    def _connect(self) -> sqlite3.Connection:
        if self._connection and (self._disk_fault or self._inode == self._inode_on_disk()):
            return self._connection
        self.close()
        if not self._disk_fault:
            try:
                return self._open_file()
            except (OSError, sqlite3.OperationalError) as error:
                self.close()
                self._disk_fault = str(error)
        connection = self._open(":memory:")
        connection.executescript(self._schema)
        return connection

    def _open_file(self) -> sqlite3.Connection:
        if self._inode_on_disk() and (connection := self._open_current()):
            return connection
        make_folder(self.path.parent)
        with file_lock(self.path.with_suffix(".lock"), LOCK_SECONDS):
            if self._inode_on_disk() and (connection := self._open_current()):
                return connection
            self._delete()
            self.path.touch(0o600)
            connection = self._open(self.path)
            connection.execute("PRAGMA journal_mode = WAL")
            self._create(connection)
            return connection

    def _open_current(self) -> sqlite3.Connection | None:
        with suppress(sqlite3.DatabaseError):
            connection = self._open(self.path)
            if connection.execute("PRAGMA user_version").fetchone()[0] == self._version:
                return connection
        self.close()
        return None

    def _open(self, target: Path | str) -> sqlite3.Connection:
        self._inode = self._inode_on_disk()
        self._connection = _connection_to(target)
        return self._connection

    def _create(self, connection: sqlite3.Connection) -> None:
        connection.executescript(
            f"BEGIN; {self._schema}; PRAGMA user_version = {self._version}; COMMIT"
        )

    def _empty_in_place(self) -> None:
        connection = self._connect()
        empty = sqlite3.connect(":memory:")
        self._create(empty)
        empty.backup(connection)
        empty.close()
        connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    def _delete(self) -> None:
        if self.path.parent.is_dir():
            with file_lock(self.path.with_suffix(".lock"), LOCK_SECONDS):
                for suffix in ("", "-wal", "-shm"):
                    self.path.with_name(self.path.name + suffix).unlink(missing_ok=True)

    def _inode_on_disk(self) -> int | None:
        try:
            return self.path.stat().st_ino
        except OSError:
            return None


def _connection_to(target: Path | str) -> sqlite3.Connection:
    connection = sqlite3.connect(
        target, timeout=LOCK_SECONDS, isolation_level=None, check_same_thread=False
    )
    try:
        connection.execute("PRAGMA synchronous = NORMAL")
    except sqlite3.Error:
        connection.close()
        raise
    return connection
