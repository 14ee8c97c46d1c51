"""Joins a backup's entries, marks and record with what has happened here since it was made."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, groupby
from pathlib import Path

from lan_memory.backup.removals import Removals
from lan_memory.errors import StorageError
from lan_memory.ids import fingerprint
from lan_memory.store.change import bounded_lines, parse_change
from lan_memory.store.change_log import ChangeLog
from lan_memory.store.draft import Draft
from lan_memory.store.entry import MEMORY_LAYERS, Entry, Layer
from lan_memory.store.files import encode
from lan_memory.store.formats import LAYER_FILES, read_blocks, render
from lan_memory.store.store import Store

_MARKS_FILE = LAYER_FILES["forgotten"]


def sift(store: Store, draft: Draft, layer: Layer, removals: Removals) -> list[Entry]:
    """Take what went since out of a staged layer. Returns the entries that so lose a wording."""
    if not (staged := draft.staged.get(name := LAYER_FILES[layer])):
        return []
    ids, changed = set[str](), []
    for _, entry in entries_in(store, layer, staged):
        if rest := removals.rest_of(entry):
            ids.add(entry.id)
        if rest != entry:
            changed.append((entry, rest))
    instead: dict[str, list[Entry]] = {}
    for entry, rest in changed:
        successors = {} if rest else {each.id: each for each in removals.successors(entry)}
        instead[entry.id] = [rest] if rest else [e for e in successors.values() if e.id not in ids]
        ids.update(successors)
    if changed:
        texts = (
            "".join(render(layer, each.row) for each in instead[block.id])
            if block.id in instead
            else block.raw
            for block in read_blocks(layer, store.files.lines(staged))
        )
        draft.stage(name, store.files.stage(name, map(encode, texts)))
    return [e for e, _ in changed if all(e.wordings != each.wordings for each in instead[e.id])]


def stage_marks(store: Store, draft: Draft, removals: Removals | None) -> None:
    """Ours stay beside the backup's. With no `removals`, an entry that is back loses its mark."""

    def restored(layer: Layer) -> dict[str, Entry]:
        name = LAYER_FILES[layer]
        return {e.id: e for _, e in entries_in(store, layer, draft.staged.get(name, name))}

    present = {mark.id: mark for _, mark in entries_in(store, "forgotten", _MARKS_FILE)}
    live = {} if removals else {k: e for each in MEMORY_LAYERS for k, e in restored(each).items()}

    texts = {fingerprint(text) for entry in live.values() for text in entry.wordings}
    saved = restored("forgotten")

    def is_back(mark: Entry) -> bool:
        """The mark that a purge leaves names no entry, so it is known by the text."""
        if mark.id not in saved and not texts.isdisjoint(mark.texts("fingerprints")):
            return True
        of = mark.row.get("of")
        owner = live.get(str(of.get("id"))) if isinstance(of, dict) else None
        return mark.id in live or bool(owner and mark.content in owner.wordings)

    marks = {
        key: mark
        for key, mark in saved.items()
        if not (removals and mark.content and removals.is_erased(mark))
    } | present
    rows = [mark.row for mark in marks.values() if not is_back(mark)]
    if rows == [mark.row for mark in saved.values()]:
        return
    lines = (encode(render("forgotten", row)) for row in rows)
    draft.stage(_MARKS_FILE, store.files.stage(_MARKS_FILE, lines))


def entries_in(store: Store, layer: Layer, name: str | Path | None) -> Iterator[tuple[int, Entry]]:
    """As many as can be read. The rest of a damaged file is in the safety backup."""
    with suppress(StorageError):
        for position, block in enumerate(
            read_blocks(layer, store.files.lines(name) if name else ())
        ):
            if block.row is not None:
                yield position, Entry(layer, block.id, block.row)


def joined_record(
    changes: ChangeLog, staged: Path | None, removals: Removals | None
) -> Iterator[bytes]:
    """This record, with the backup's operations that it lacks, each after the one that it followed.

    On a new machine, that is the backup's whole record.
    """
    known = {op for (op,) in changes.record.rows("SELECT DISTINCT op FROM changes")}
    missing: dict[str, list[bytes]] = {}
    previous = ""
    if staged:
        with staged.open("rb") as file:
            for line in bounded_lines(file):
                if not (change := parse_change(line)):
                    continue
                if change.op in known:
                    previous = change.op
                elif not (removals and any(map(removals.is_erased, change.versions))):
                    missing.setdefault(previous, []).append(line.rstrip(b"\r\n") + b"\n")
    yield from missing.pop("", [])
    lines = (line for line in changes.record.lines() if line.strip(b"\0\n"))
    for op, own in groupby(lines, op_of if missing else lambda _: ""):
        yield from chain(own, missing.pop(op, []))


def op_of(line: bytes) -> str:
    change = parse_change(line)
    return change.op if change else ""
