"""Keeps vectors on the disk, by model and by the fingerprint of their text."""

import json
from collections.abc import Collection, Mapping
from contextlib import suppress
from pathlib import Path
from sqlite3 import Connection

from lan_memory.store.database import Database, DatabaseResetError

_SCHEMA = """
CREATE TABLE vectors (fingerprint TEXT, model TEXT, vector BLOB, UNIQUE (fingerprint, model))
"""
_LISTED = "fingerprint IN (SELECT value FROM json_each(?))"


class VectorCache:
    """A damaged file counts as an empty one."""

    def __init__(self, path: Path) -> None:
        self._database = Database(path, _SCHEMA)

    def get(self, model: str, fingerprints: Collection[str]) -> dict[str, bytes]:
        select = f"SELECT fingerprint, vector FROM vectors WHERE model = ? AND {_LISTED}"
        values = [model, json.dumps(list(fingerprints))]
        with suppress(DatabaseResetError):
            return self._database.read(lambda db: dict(db.execute(select, values)))
        return {}

    def put(self, model: str, vectors: Mapping[str, bytes]) -> None:
        rows = [(fingerprint, model, vector) for fingerprint, vector in vectors.items()]
        with suppress(DatabaseResetError):
            self._database.write(
                lambda db: db.executemany("REPLACE INTO vectors VALUES (?, ?, ?)", rows)
            )

    def keep_only(self, fingerprints: Collection[str]) -> None:
        self._delete(f"NOT {_LISTED}", fingerprints)

    def erase(self, fingerprints: Collection[str]) -> None:
        """Much of a text can be read back from its vector, so no trace of that may stay."""
        if self._database.path.exists():
            self._delete(_LISTED, fingerprints)
            self._database.checkpoint()

    def close(self) -> None:
        self._database.close()

    def _delete(self, condition: str, fingerprints: Collection[str]) -> None:
        def delete(db: Connection) -> None:
            db.execute("PRAGMA secure_delete = ON")
            db.execute(f"DELETE FROM vectors WHERE {condition}", [json.dumps(list(fingerprints))])

        with suppress(DatabaseResetError):
            self._database.write(delete)
