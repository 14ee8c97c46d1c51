"""Notes in the index which entries left or entered a file that Lan did not write itself.

It is done while the file is read anyway, and so costs a turn nothing. `memory/losses.py` judges
the notes later, and clears them.
"""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from sqlite3 import Connection

from lan_memory.store.entry import MEMORY_LAYERS, Layer, MemoryLayer, Row

SCHEMA = """
CREATE TABLE unchecked (layer TEXT PRIMARY KEY, watching INTEGER);
CREATE TABLE departed (layer TEXT, id TEXT, position INTEGER, row TEXT, PRIMARY KEY (layer, id));
CREATE TABLE arrived (layer TEXT, id TEXT, PRIMARY KEY (layer, id));
CREATE TRIGGER departure AFTER DELETE ON entries
WHEN (SELECT watching FROM unchecked WHERE layer = old.layer)
BEGIN REPLACE INTO departed VALUES (old.layer, old.id, old.position, old.row); END;
CREATE TRIGGER arrival AFTER INSERT ON entries
WHEN (SELECT watching FROM unchecked WHERE layer = new.layer)
BEGIN REPLACE INTO arrived VALUES (new.layer, new.id); END
"""


@contextmanager
def watching(db: Connection, layer: Layer) -> Iterator[None]:
    """A new index has seen nothing leave, so all that it can say is that the layer is unchecked."""
    is_known = bool(db.execute("SELECT 1 FROM files WHERE layer = ?", [layer]).fetchone())
    db.execute("REPLACE INTO unchecked VALUES (?, ?)", [layer, is_known])
    yield
    db.execute("UPDATE unchecked SET watching = 0")


def unchecked(db: Connection) -> list[MemoryLayer]:
    noted = {layer for (layer,) in db.execute("SELECT layer FROM unchecked")}
    return [layer for layer in MEMORY_LAYERS if layer in noted]


def departed(db: Connection, layer: Layer) -> dict[str, Row]:
    """In their old order. A row that was only changed is among them."""
    rows = db.execute("SELECT id, row FROM departed WHERE layer = ? ORDER BY position", [layer])
    return {entry_id: json.loads(row) for entry_id, row in rows}


def arrived(db: Connection, layer: Layer) -> set[str]:
    return {each for (each,) in db.execute("SELECT id FROM arrived WHERE layer = ?", [layer])}


def drop_rows(db: Connection) -> None:
    """As in a new index, the layer is then only known to be unchecked."""
    db.execute("DELETE FROM departed")
    db.execute("DELETE FROM arrived")


def clear(db: Connection) -> None:
    drop_rows(db)
    db.execute("DELETE FROM unchecked")
