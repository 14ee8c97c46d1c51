"""The SQLite copy of the layer files. Every function runs inside one database transaction."""

import json
from collections.abc import Iterable
from sqlite3 import Connection
from typing import get_args

from lan_memory.clock import epoch_seconds
from lan_memory.ids import fingerprint, short_hash
from lan_memory.store.change import Change
from lan_memory.store.entry import Entry, Layer, Past
from lan_memory.store.formats import Block
from lan_memory.text.dates import is_day, is_when
from lan_memory.text.encoding import dump_json, well_formed
from lan_memory.text.keywords import folded
from lan_memory.text.tokens import index_terms

SCHEMA = """
CREATE TABLE files (
    layer TEXT PRIMARY KEY, signature TEXT, count INTEGER, problems TEXT, resync INTEGER
);
CREATE TABLE entries (
    rowid INTEGER PRIMARY KEY, layer TEXT, id TEXT, position INTEGER, digest TEXT,
    scope TEXT, created_at TEXT, fingerprint TEXT, created REAL, content TEXT, folded TEXT,
    kind TEXT, vital INTEGER, stated REAL, until TEXT, on_day TEXT, cues TEXT,
    has_past INTEGER, row TEXT
);
CREATE UNIQUE INDEX entries_by_id ON entries (layer, id);
CREATE INDEX entries_in_order ON entries (layer, position);
CREATE INDEX entries_by_fingerprint ON entries (fingerprint);
CREATE INDEX entries_by_time ON entries (created);
CREATE INDEX entries_by_project ON entries (scope) WHERE scope != 'global';
CREATE INDEX entries_by_kind ON entries (kind, stated) WHERE layer = 'memory';
CREATE INDEX entries_by_last_day ON entries (max(on_day, until), on_day) WHERE on_day > '0';
CREATE INDEX entries_of_every_year ON entries (on_day) WHERE on_day LIKE '--%';
CREATE INDEX entries_undated ON entries (stated) WHERE kind = 'plan' AND on_day = '';
CREATE INDEX entries_in_profile ON entries (vital, stated, position)
    WHERE layer = 'memory' AND kind NOT IN ('note', 'plan');
CREATE INDEX entries_with_a_past ON entries (layer) WHERE has_past;
CREATE INDEX entries_by_end ON entries (until) WHERE until != '';
CREATE TABLE labels (
    layer TEXT, label TEXT, entry INTEGER, PRIMARY KEY (layer, label, entry)
) WITHOUT ROWID;
CREATE INDEX labels_by_entry ON labels (entry);
CREATE TABLE origins (entry INTEGER, turn TEXT, PRIMARY KEY (entry, turn)) WITHOUT ROWID;
CREATE INDEX origins_by_turn ON origins (turn);
CREATE VIRTUAL TABLE terms USING fts5(text, tokenize='ascii', detail=none, columnsize=0)
"""
ENTRY_COLUMNS = "entries.layer, entries.id, entries.row"
_PROBLEMS_KEPT = 5
_MANY = 500
_MOST_PLACED = 20


def to_entry(columns: tuple[Layer, str, str]) -> Entry:
    layer, entry_id, row = columns
    return Entry(layer, entry_id, json.loads(row))


def folded_entry(entry: Entry) -> str:
    """What the `folded` column holds."""
    return folded(" ".join([entry.content, *entry.tags]))


def signatures(db: Connection) -> dict[str, str]:
    return dict(db.execute("SELECT layer, signature FROM files"))


def follow(db: Connection, layer: Layer, changes: list[Change], signature: str, lines: int) -> None:
    """Follow our own changes without reading the file, unless only a resync can be sure of them.

    `lines` are those that the file now has, if it was rewritten.
    """
    select = "SELECT count, problems FROM files WHERE layer = ?"
    count, problems = db.execute(select, [layer]).fetchone()
    count += sum(bool(change.after) - bool(change.before) for change in changes)
    placed = [change for change in changes if not change.before and change.position is not None]
    if placed and (lines != count or len(placed) > _MOST_PLACED):
        return  # A line's number tells an entry's place only if every line is an entry.
    if any(change.before for change in changes):
        if problems != "[]":
            return  # The unreadable lines may have moved.
        db.execute("UPDATE files SET resync = random() WHERE layer = ?", [layer])
    for change in changes:
        if change.before:
            select = "SELECT rowid, position FROM entries WHERE layer = ? AND id = ?"
            rowid, position = db.execute(select, [layer, change.id]).fetchone()
            _delete(db, rowid)
            if change.after:
                _insert_after(db, layer, change, position, rowid)
    for change in sorted(placed, key=lambda change: change.position or 0):
        _insert_after(db, layer, change, _make_room(db, layer, change.position or 0))
    added = (change for change in changes if not change.before and change.position is None)
    for position, change in enumerate(added, _last_position(db, layer) + 1):
        _insert_after(db, layer, change, position)
    update = "UPDATE files SET signature = ?, count = ? WHERE layer = ?"
    db.execute(update, [signature, count, layer])


def _last_position(db: Connection, layer: Layer) -> int:
    (last,) = db.execute("SELECT max(position) FROM entries WHERE layer = ?", [layer]).fetchone()
    return int(last or 0)


def _make_room(db: Connection, layer: Layer, above: int) -> int:
    """A free position with this many entries above it. A removed entry has mostly left one."""
    select = "SELECT position FROM entries WHERE layer = ? ORDER BY position LIMIT 1 OFFSET ?"
    before = db.execute(select, [layer, above - 1]).fetchone() if above > 0 else (0,)
    position: int = (before[0] if before else _last_position(db, layer)) + 1
    place = [layer, position]
    if db.execute("SELECT 1 FROM entries WHERE layer = ? AND position = ?", place).fetchone():
        shift = "UPDATE entries SET position = position + 1 WHERE layer = ? AND position >= ?"
        db.execute(shift, place)
    return position


def _insert_after(
    db: Connection, layer: Layer, change: Change, position: int, rowid: int | None = None
) -> None:
    """The entry as it is after the change."""
    row = change.after or {}
    _insert(db, Entry(layer, change.id, row), position, short_hash(dump_json(row) + "\n"), rowid)


def resync(db: Connection, layer: Layer, blocks: Iterable[Block], signature: str) -> None:
    """Match the file again. Only rows that changed are tokenised, which is the slow part."""
    db.execute("CREATE TEMP TABLE IF NOT EXISTS kept (entry INTEGER PRIMARY KEY)")
    problems: list[tuple[int, str]] = []
    line, position, count, highest = 1, 0, 0, _highest(db)
    for block in blocks:
        if block.problem and len(problems) < _PROBLEMS_KEPT:
            problems.append((line, block.problem))
        line += block.raw.count("\n")
        if block.row is not None:
            rowid, position = _keep(db, Entry(layer, block.id, block.row), block.raw, position)
            db.execute("INSERT INTO kept VALUES (?)", [rowid])
            count += 1
    gone = "SELECT rowid FROM entries WHERE layer = ? AND rowid NOT IN kept"
    for (rowid,) in db.execute(gone, [layer]).fetchall():
        _delete(db, rowid)
    db.execute("DELETE FROM kept")
    db.execute(  # A new `resync` tells searches to drop what they have kept of the index.
        "REPLACE INTO files VALUES (?, ?, ?, ?, random())",
        [layer, signature, count, json.dumps(problems)],
    )
    if _highest(db) - highest >= _MANY:  # They lie in many segments, and a search looks in each.
        db.execute("INSERT INTO terms (terms) VALUES ('optimize')")


def _highest(db: Connection) -> int:
    return db.execute("SELECT max(rowid) FROM entries").fetchone()[0] or 0


def _keep(db: Connection, entry: Entry, raw: str, previous: int) -> tuple[int, int]:
    """Positions only need to rise, so a deletion renumbers nothing."""
    digest = short_hash(raw)
    known = db.execute(
        "SELECT rowid, position, digest FROM entries WHERE layer = ? AND id = ?",
        [entry.layer, entry.id],
    ).fetchone()
    if not known:
        return _insert(db, entry, previous + 1, digest), previous + 1
    rowid, position = known[0], max(known[1], previous + 1)
    if known[2] != digest:
        _delete(db, rowid)
        _insert(db, entry, position, digest, rowid)
    elif known[1] != position:
        db.execute("UPDATE entries SET position = ? WHERE rowid = ?", [position, rowid])
    return rowid, position


def _insert(
    db: Connection, entry: Entry, position: int, digest: str, rowid: int | None = None
) -> int:
    tags = entry.tags
    cues = dict.fromkeys(" ".join(index_terms(cue)) for cue in entry.cues)
    inserted = db.execute(
        "INSERT INTO entries VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        [
            *(rowid, entry.layer, entry.id, position, digest, entry.scope, entry.created_at),
            *(fingerprint(entry.content), epoch_seconds(entry.created_at), entry.content),
            folded_entry(entry),
            *(entry.kind, entry.is_vital, epoch_seconds(entry.stated_at)),
            entry.until if is_day(entry.until) else "",
            entry.on.partition("T")[0] if is_when(entry.on) else "",
            ",".join(filter(None, cues)),
            any(map(entry.earlier, get_args(Past))),
            dump_json(entry.row),
        ],
    )
    rowid = inserted.lastrowid or 0
    labels = [(entry.layer, tag, rowid) for tag in set(tags)]
    db.executemany("INSERT INTO labels VALUES (?, ?, ?)", labels)
    turns = {well_formed(turn) for _, turn in entry.origins if turn}
    db.executemany("INSERT INTO origins VALUES (?, ?)", [(rowid, turn) for turn in turns])
    terms = index_terms("\n".join([*entry.wordings, *tags]))
    db.execute("INSERT INTO terms (rowid, text) VALUES (?, ?)", [rowid, " ".join([*terms, *cues])])
    return rowid


def _delete(db: Connection, rowid: int) -> None:
    db.execute("DELETE FROM entries WHERE rowid = ?", [rowid])
    db.execute("DELETE FROM labels WHERE entry = ?", [rowid])
    db.execute("DELETE FROM origins WHERE entry = ?", [rowid])
    db.execute("DELETE FROM terms WHERE rowid = ?", [rowid])
