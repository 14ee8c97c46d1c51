"""The changes of one operation, gathered under the lock and then committed together."""

import re
from collections.abc import Callable
from pathlib import Path

from lan_memory.caller import Caller
from lan_memory.errors import ConflictError, InvalidInputError
from lan_memory.ids import new_id
from lan_memory.store.change import Change
from lan_memory.store.entry import Entry, Layer, Row, has_content
from lan_memory.store.files import Files, checksum, encode
from lan_memory.store.formats import LAYER_FILES, is_copy, read_blocks, row_id

_UNRECORDED = ("parent", "route", "persona", "aliases")


class Draft:
    """Reads through the store still see the state before the draft."""

    def __init__(
        self,
        files: Files,
        find: Callable[[Layer, str], Entry | None],
        caller: Caller,
        action: str,
        at: str,
    ) -> None:
        self.op, self.at = new_id(), at
        self.undoes: str | None = None
        self.staged: dict[str, Path | None] = {}
        self.witnessed: set[str] = set()
        self._files, self._find, self._caller, self._action = files, find, caller, action
        self._changes: dict[tuple[str, str], Change] = {}

    def add(self, layer: Layer, row: Row) -> Entry:
        """Append a row. It is given an id unless it has one."""
        if layer != "pinned" and row.get("id") in (None, ""):
            row = {"id": None} | row | {"id": new_id()}
        row = _storable(layer, row)
        return self.restore(Entry(layer, row_id(layer, row), row), None)

    def restore(self, entry: Entry, position: int | None) -> Entry:
        """Put an entry back exactly as it was, at its old place if that is known."""
        layer = entry.layer
        if is_copy(entry) and not self._exists(Entry(layer, row_id(layer, entry.row), entry.row)):
            entry = Entry(layer, entry.id, entry.as_row())  # Or it would take the original's id.
        pending = self._changes.get((entry.layer, entry.id))
        if pending and pending.after is None:
            pending.after, pending.into = entry.row, None
        elif pending or self._find(entry.layer, entry.id):
            if entry.layer != "pinned":  # An identical pin is the same pin.
                raise ConflictError(f"The {entry.layer} layer already has the id {entry.id}.")
        else:
            change = Change(entry.layer, entry.id, after=entry.row, position=position)
            self._changes[entry.layer, entry.id] = change
        return entry

    def replace(self, entry: Entry, row: Row, *, exact: bool = False) -> Entry:
        """Rewrite in place. The id stays, except for a pin. `exact` leaves the row untouched."""
        layer = entry.layer
        if not exact:
            row = _storable(layer, row if layer == "pinned" else row | {"id": entry.id})
        edited = Entry(layer, row_id(layer, row) if layer == "pinned" else entry.id, row)
        if edited.id != entry.id and self._exists(edited):
            self.remove(entry, into=edited)
            return edited
        change = self._changes.pop((layer, entry.id), None) or Change(layer, entry.id, entry.row)
        if change.before is not None and change.old_id != edited.id:
            change.was = change.old_id
        change.id, change.after = edited.id, row
        if displaced := self._changes.get((layer, edited.id)):
            self._changes[layer, f"{edited.id} (removed)"] = displaced
        self._changes[layer, edited.id] = change
        return edited

    def displace(self, pin: Entry, row: Row) -> Entry:
        """Put a new pin where this one stands, and move this one to the trash."""
        row = _storable("pinned", row)
        new = Entry("pinned", row_id("pinned", row), row)
        if new.id != pin.id:
            blocks = read_blocks("pinned", self._files.lines(LAYER_FILES["pinned"]))
            self.remove(pin)
            self.restore(new, next((at for at, b in enumerate(blocks) if b.id == pin.id), None))
        return new

    def remove(self, entry: Entry, *, into: Entry | None = None) -> None:
        """Move to the trash, unless the text lives on `into` another entry."""
        key = entry.layer, entry.id
        change = self._changes.setdefault(key, Change(entry.layer, entry.id, entry.row))
        change.id, change.was = change.old_id, None
        change.after, change.into = None, into.id if into else None

    def put_file(self, name: str, text: str | None) -> None:
        """Write a small text file, or delete it for `None`. The record keeps both versions."""
        old = self._files.read_text(name)
        self.stage(name, None if text is None else self._files.stage(name, [encode(text)]))
        before, after = (None if value is None else {"text": value} for value in (old, text))
        self._changes["file", name] = Change("file", name, before, after)

    def add_file(self, name: str, staged: Path) -> None:
        """Move in a new file from `Files.stage`. The record keeps only its checksum."""
        self.stage(name, staged)
        if (self._files.root / name).exists():
            raise ConflictError(f"{self._files.root / name} already exists.")
        self._changes["file", name] = Change("file", name, after={"sha256": checksum(staged)})

    def stage(self, name: str, staged: Path | None) -> None:
        """Replace or delete a file along with this operation, and leave it out of the record."""
        if earlier := self.staged.get(name):
            earlier.unlink(missing_ok=True)
        self.staged[name] = staged

    def record(self, change: Change) -> None:
        """Describe something that `stage` does, or add a note."""
        self._changes[change.layer, change.id] = change

    def witness(self, change: Change) -> None:
        """Record what another program has done. The layer's file is then left as it is."""
        self.record(change)
        self.witnessed.add(change.layer)

    @property
    def size(self) -> int:
        """How many entries and files it touches so far."""
        return len(self._changes)

    def touches(self, entry: Entry) -> bool:
        return (entry.layer, entry.id) in self._changes

    def changes(self) -> list[Change]:
        stated = vars(self._caller).items()
        by = {name: value for name, value in stated if value and name not in _UNRECORDED}
        changes = [c for c in self._changes.values() if c.before != c.after or c.layer == "note"]
        for change in changes:
            change.op, change.at, change.action = self.op, self.at, self._action
            change.by, change.undoes = by, self.undoes
        return changes

    def discard(self) -> None:
        for staged in filter(None, self.staged.values()):
            staged.unlink(missing_ok=True)

    def _exists(self, entry: Entry) -> bool:
        if pending := self._changes.get((entry.layer, entry.id)):
            return pending.after is not None
        is_renamed = any(change.was == entry.id for change in self._changes.values())
        return not is_renamed and self._find(entry.layer, entry.id) is not None


def _storable(layer: Layer, row: Row) -> Row:
    if not has_content(row):
        raise InvalidInputError('An entry needs "content" text.')
    if layer != "pinned":
        return row
    tag = str(row.get("tag") or "").strip()
    if re.search(r"[\]\r\n]", tag):
        raise InvalidInputError("A pin's tag cannot hold `]` or a line break. Leave it out.")
    if not row["content"].strip():
        raise InvalidInputError("A pin needs some text.")
    return {"tag": tag, "content": re.sub(r"\r\n?", "\n", row["content"].strip())}
