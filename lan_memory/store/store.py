"""Reads entries from the index, and is the one way to change them."""

import json
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from pathlib import Path
from sqlite3 import Connection
from typing import Any, NamedTuple

from lan_memory.caller import Caller
from lan_memory.clock import Clock, Zone, system_clock, timestamp, zone_of
from lan_memory.errors import InvalidInputError, StorageError
from lan_memory.ids import fingerprint
from lan_memory.store import departures, index
from lan_memory.store.database import LISTED, Database, DatabaseResetError, Result, retrying
from lan_memory.store.draft import Draft
from lan_memory.store.entry import MEMORY_LAYERS, Entry, Layer
from lan_memory.store.files import Files, GaveUpError
from lan_memory.store.formats import LAYER_FILES, is_copy, read_blocks, row_id
from lan_memory.store.transaction import PENDING, PLAN, has_left_turns_half_done, roll_back, tidy
from lan_memory.store.writer import Written, commit
from lan_memory.text.keywords import folded
from lan_memory.text.tokens import TOKENS_VERSION

INDEX_FOLDER = "index"
MAX_FILTER_CHARACTERS = 10_000
MAX_FILTER_WORDS = 200
_BATCH = 1000
_LONG_FILE_BYTES = 200_000
_WITH_SUFFIX = """WHERE rowid IN (
    SELECT e.rowid FROM json_each(?) CROSS JOIN entries AS e
    ON e.layer = json_extract(value, '$[0]')
    AND e.id > json_extract(value, '$[1]') || '-' AND e.id < json_extract(value, '$[1]') || '.'
)"""


class Page(NamedTuple):
    """Some entries, and how many match in all."""

    entries: list[Entry]
    total: int


def filter_words(query: str) -> set[str]:
    """The words that an entry's folded text must all contain."""
    if len(query) <= MAX_FILTER_CHARACTERS:
        words = set(folded(query).split())
        if len(words) <= MAX_FILTER_WORDS:
            return words
    raise InvalidInputError(
        f"A filter has at most {MAX_FILTER_WORDS} words and {MAX_FILTER_CHARACTERS:,} characters. "
        "Shorten it."
    )


class Store:
    def __init__(self, root: Path, clock: Clock = system_clock) -> None:
        self.root, self.clock = root, clock
        self.files = Files(root)
        self.database = Database(
            root / INDEX_FOLDER / "entries.sqlite",
            f"{index.SCHEMA}; {departures.SCHEMA}",
            TOKENS_VERSION,
        )
        self._unreadable: dict[Layer, str] = {}
        self._versions: dict[str, str] = {}

    @property
    def zone(self) -> Zone:
        """The user's."""
        return zone_of(self.clock)

    def now(self) -> str:
        return timestamp(self.clock())

    @contextmanager
    def lock(self, give_up: Callable[[], bool] | None = None) -> Iterator[None]:
        """The writers' lock, after clearing up behind a writer that died.

        While it is in other hands, `give_up` is asked whether to raise `GaveUpError`.
        """
        with self.files.lock(give_up):
            roll_back(self.files)
            yield

    @contextmanager
    def turns_lock(self) -> Iterator[None]:
        """For the files that the end of a turn writes, so that no turn waits for `lock`.

        Take `lock` first, if both. Under this one alone, ask for that only with a `give_up`.
        """
        is_held = self.files.holds_turns_lock
        with ExitStack() as held:
            held.enter_context(self.files.turns_lock())
            if not is_held and has_left_turns_half_done(self.files):
                held.close()  # A restore that died is rolled back before anything is written.
                with self.lock():
                    held.enter_context(self.files.turns_lock())
            yield

    @contextmanager
    def settled(self, give_up: Callable[[], bool] | None = None) -> Iterator[None]:
        """For readers: wait for writers, except in a directory where no one can write."""
        with ExitStack() as stack:
            try:
                stack.enter_context(self.lock(give_up))
            except StorageError as error:
                if isinstance(error.__cause__, TimeoutError):
                    raise
            yield

    @contextmanager
    def change(self, caller: Caller, action: str, *, of_turns: bool = False) -> Iterator[Draft]:
        """One recorded operation. It is on the disk, whole, when the block ends; or it raises.

        `of_turns` says that it may replace a file that the end of a turn writes.
        """
        with self.lock():
            draft = Draft(self.files, self.get, caller, action, self.now())
            try:
                with self.files.turns_lock() if of_turns else nullcontext():
                    yield draft
                    self._fix_ids_of_copies(draft)
                    changes = draft.changes()
                    if not changes and not draft.staged:
                        return
                    written = commit(self.files, changes, draft.staged, draft.witnessed)
            finally:
                draft.discard()
            try:
                with suppress(StorageError):  # The write stands; the next read mends the index.
                    is_long = len(changes) > _BATCH
                    write = self.database.write_aside if is_long else self.database.write
                    write(lambda db: self._follow(db, written))
                    self._resync_stale(written_here={c.layer for c in changes} - draft.witnessed)
            finally:
                tidy(self.files)

    def read(self, action: Callable[[Connection], Result]) -> Result:
        """Run `action` on the index, once that matches the files. See `index.SCHEMA`.

        It does not wait for a change that is being made, and sees the state before it.
        """

        def if_current(db: Connection) -> list[Result]:
            return [] if self._stale_in(db) else [action(db)]

        def attempt() -> Result:
            if not self.files.signature(PLAN) and (results := self.database.read(if_current)):
                return results[0]
            with suppress(GaveUpError), self.settled(give_up=self._can_be_read_as_it_is):
                self._resync_stale()
            return self.database.read(action)

        return retrying(attempt)

    def version(self, layer: Layer) -> str:
        """Changes whenever what is read of the layer does. Empty while it has no file.

        Key on this whatever is made from a read. The file's signature may be a change ahead.
        """
        if self.files.signature(LAYER_FILES[layer]) != self._versions.get(layer, ""):
            self._versions = self.read(index.signatures)
        return self._versions.get(layer, "")

    def scrub_index(self) -> None:
        """Leave nothing in it that is no longer in the files."""
        with self.lock():
            with suppress(StorageError):
                self._resync_stale()
                if not self._unreadable:
                    self.database.write(departures.drop_rows)
                    self.database.scrub()
                    return
            self.database.discard()

    def select(self, clauses: str, values: Sequence[object] = ()) -> list[Entry]:
        """Entries by SQL that follows `FROM entries`."""
        sql = f"SELECT {index.ENTRY_COLUMNS} FROM entries {clauses}"
        return self.read(lambda db: list(map(index.to_entry, db.execute(sql, values))))

    def get(self, layer: Layer, entry_id: str) -> Entry | None:
        return next(iter(self.select("WHERE layer = ? AND id = ?", [layer, entry_id])), None)

    def alike(self, layer: Layer, content: str) -> list[Entry]:
        """The entries whose content differs from this one at most in case or spacing."""
        clauses = "INDEXED BY entries_by_fingerprint WHERE fingerprint = ? AND layer = ?"
        return self.select(f"{clauses} ORDER BY position", [fingerprint(content), layer])

    def entries(self, layer: Layer) -> Iterator[Entry]:
        """All of a layer in file order, read in batches. Hold the lock to get one snapshot."""
        sql = (
            f"SELECT position, {index.ENTRY_COLUMNS} FROM entries "
            f"WHERE layer = ? AND position > ? ORDER BY position LIMIT {_BATCH}"
        )
        last = 0
        while rows := self._rows(sql, [layer, last]):
            last = rows[-1][0]
            yield from (index.to_entry(row[1:]) for row in rows)
            if len(rows) < _BATCH:
                return

    def ids(self, layer: Layer) -> set[str]:
        [[ids]] = self._rows("SELECT json_group_array(id) FROM entries WHERE layer = ?", [layer])
        return set(json.loads(ids))

    def count(self, layer: Layer) -> int:
        return sum(row[0] for row in self._rows("SELECT count FROM files WHERE layer = ?", [layer]))

    def page(
        self,
        layer: Layer,
        *,
        limit: int | None = None,
        offset: int = 0,
        tag: str | None = None,
        query: str = "",
        scopes: Sequence[str] = (),
        newest_first: bool = False,
    ) -> Page:
        """Filter by exact tag or category, by scope, and by words that must all appear."""
        where, values = "WHERE layer = ?", list[object]([layer])
        if tag:
            where += " AND rowid IN (SELECT entry FROM labels WHERE layer = ? AND label = ?)"
            values += [layer, tag]
        if scopes:
            where += f" AND scope {LISTED}"
            values.append(json.dumps(list(scopes)))
        for word in filter_words(query):
            where += " AND instr(folded, ?)"
            values.append(word)
        order = f"ORDER BY position {'DESC' if newest_first else 'ASC'} LIMIT ? OFFSET ?"
        entries = self.select(f"{where} {order}", [*values, -1 if limit is None else limit, offset])
        return Page(entries, self._rows(f"SELECT count(*) FROM entries {where}", values)[0][0])

    def tags(self, layer: Layer, scopes: Sequence[str] = ()) -> dict[str, int]:
        """Each tag or category with its number of entries, the commonest first."""
        where, values = "WHERE layer = ?", [str(layer)]
        if scopes:
            where += f" AND (SELECT scope FROM entries WHERE rowid = entry) {LISTED}"
            values.append(json.dumps(list(scopes)))
        sql = f"SELECT label, count(*) FROM labels {where} GROUP BY 1 ORDER BY 2 DESC, 1"
        return dict(self._rows(sql, values))

    def faults(self) -> list[str]:
        unparsed = [
            f"{self.root / LAYER_FILES[layer]}, line {line}, is kept but not used: {problem}. "
            "Mend it in an editor, and save as UTF-8."
            for layer, problems in self._rows("SELECT layer, problems FROM files")
            for line, problem in json.loads(problems)
        ]
        return [*self.unreadable().values(), *unparsed, *self.database.faults()]

    def unreadable(self) -> dict[Layer, str]:
        """Each layer whose file could not be read at the last attempt, with the reason."""
        stale = self._stale_layers()  # Another process may have read it since it was mended.
        return {layer: fault for layer, fault in self._unreadable.items() if layer in stale}

    def close(self) -> None:
        self.database.close()

    def _rows(self, sql: str, values: Sequence[object] = ()) -> list[Any]:
        return self.read(lambda db: db.execute(sql, values).fetchall())

    def _stale_layers(self) -> list[Layer]:
        return self.database.read(self._stale_in)

    def _stale_in(self, db: Connection) -> list[Layer]:
        known = index.signatures(db)
        return [
            layer
            for layer, name in LAYER_FILES.items()
            if known.get(layer) != self.files.signature(name)
        ]

    def _can_be_read_as_it_is(self) -> bool:
        """Asked while another has the lock. That one may be waiting for our lock of the turns."""
        if self.files.holds_turns_lock:
            return True
        if self.files.signature(PENDING):
            return len(self.database.read(index.signatures)) == len(LAYER_FILES)
        return not self._stale_layers()

    def _resync_stale(self, written_here: Collection[str] = ()) -> None:
        """Hold the lock."""
        self._unreadable = {}
        for layer in self._stale_layers():
            self._resync(layer, is_watched=layer in MEMORY_LAYERS and layer not in written_here)

    def _resync(self, layer: Layer, *, is_watched: bool) -> None:
        name = LAYER_FILES[layer]
        signature = self.files.signature(name)  # Taken first, so a later edit is not missed.
        blocks = read_blocks(layer, self.files.lines(name))

        def resync(db: Connection) -> None:
            with departures.watching(db, layer) if is_watched else nullcontext():
                index.resync(db, layer, blocks, signature)

        is_long = self.files.size(name) > _LONG_FILE_BYTES
        try:
            (self.database.write_aside if is_long else self.database.write)(resync)
        except DatabaseResetError:
            raise
        except StorageError as error:  # One unreadable file does not take the other layers down.
            self._unreadable[layer] = str(error)

    def _fix_ids_of_copies(self, draft: Draft) -> None:
        """A line copied by hand would inherit a removed row's id, and hide that from the trash."""
        ids = [
            (layer, entry_id)
            for change in draft.changes()
            if (layer := change.entry_layer) and change.before and not change.after
            if LAYER_FILES[layer] not in draft.staged and layer not in draft.witnessed
            for entry_id in {change.id, row_id(layer, change.before)}
        ]
        for entry in self.select(_WITH_SUFFIX, [json.dumps(ids)]) if ids else ():
            if is_copy(entry) and not draft.touches(entry):
                draft.replace(entry, entry.row)

    def _follow(self, db: Connection, written: dict[Layer, Written]) -> None:
        known = index.signatures(db)
        for layer, (changes, signature_before, signature_start, lines) in written.items():
            signature = self.files.signature(LAYER_FILES[layer])
            if known.get(layer) == signature_before and signature.startswith(signature_start):
                index.follow(db, layer, changes, signature, lines)
