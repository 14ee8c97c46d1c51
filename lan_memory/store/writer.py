"""Puts a draft on the disk: the layer files first, then the change record."""

import io
import re
from collections import deque
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from lan_memory.errors import ConflictError, StorageError
from lan_memory.store.change import RECORD_FILE, Change
from lan_memory.store.entry import Entry, Layer, Row
from lan_memory.store.files import Files, encode
from lan_memory.store.formats import LAYER_FILES, Block, is_copy, read_blocks, render
from lan_memory.store.transaction import EditedMeanwhileError, Transaction, take_back

_ATTEMPTS = 5
_PLAIN_ID = re.compile(r"[\w-]+", re.ASCII)
"""No writer of JSON escapes any of it."""
_MOST_SOUGHT = 50


class Written(NamedTuple):
    """Changes to one file that the index can follow without reading it."""

    changes: list[Change]
    signature_before: str
    signature_start: str
    """How the file's signature now begins, if no one else has written to it."""
    lines: int = 0
    """In a file that was rewritten."""


def commit(
    files: Files, changes: list[Change], staged: dict[str, Path | None], witnessed: Collection[str]
) -> dict[Layer, Written]:
    for _ in range(_ATTEMPTS):
        with suppress(EditedMeanwhileError):
            return _attempt(files, changes, staged, witnessed)
    raise ConflictError(f"Another program keeps saving files in {files.root}. Try again.")


def _attempt(
    files: Files, changes: list[Change], staged: dict[str, Path | None], witnessed: Collection[str]
) -> dict[Layer, Written]:
    written: dict[Layer, Written] = {}
    with Transaction(files) as transaction:
        for layer, name in LAYER_FILES.items():
            own = [change for change in changes if change.layer == layer]
            if not own or name in staged or layer in witnessed:
                continue
            signature = files.signature(name)
            if not _can_append(files, layer, own):
                rewrite = _Rewrite(layer, own)
                text = map(encode, _joined(layer, rewrite.blocks(files)))
                transaction.replace(name, path := files.stage(name, text), signature)
                if _keeps_ids(layer, own):  # Of a signature, a rename changes the last part.
                    start = files.signature(path).rpartition(":")[0]
                    written[layer] = Written(own, signature, f"{start}:", rewrite.written)
                continue
            rows = [change.after for change in own if change.after]
            data = files.on_new_line(name, b"".join(encode(render(layer, row)) for row in rows))
            written[layer] = Written(own, signature, f"{files.size(name) + len(data)}:")
            if len(changes) == 1 and not staged:
                _append_one(files, name, data, changes[0])
                return written
            transaction.append(name, data)
        for name, replacement in staged.items():
            transaction.replace(name, replacement)
        if changes and RECORD_FILE not in staged:  # A purge and a restore write their own.
            lines = b"".join(map(Change.line, changes))
            transaction.append(RECORD_FILE, files.on_new_line(RECORD_FILE, lines))
        transaction.commit()
    return written


def _can_append(files: Files, layer: Layer, changes: list[Change]) -> bool:
    """A pin's meaning depends on the lines above it, so `pinned.md` is always rewritten."""
    return (
        layer != "pinned"
        and all(change.before is None and change.position is None for change in changes)
        and files.encoding(LAYER_FILES[layer]).startswith("utf-8")
    )


def _keeps_ids(layer: Layer, changes: list[Change]) -> bool:
    """False if a row's id depends on the rows above it."""
    return layer != "pinned" and not any(
        change.after and is_copy(Entry(layer, change.id, change.after)) for change in changes
    )


def _append_one(files: Files, name: str, data: bytes, change: Change) -> None:
    """One added row needs no plan: a crash in between leaves it whole, and merely unrecorded."""
    line, start = change.line(), files.append(name, data)
    try:
        files.append(RECORD_FILE, files.on_new_line(RECORD_FILE, line))
    except StorageError:
        with suppress(OSError):
            take_back(files.root / name, start, data)
        raise


class _Rewrite:
    """A layer's file with its changes made. `written` counts the blocks so far."""

    def __init__(self, layer: Layer, changes: list[Change]) -> None:
        self._layer, self.written = layer, 0
        self._edits = {change.old_id: change for change in changes if change.before is not None}
        added = [(c.position, c.after) for c in changes if c.before is None and c.after]
        placed = ((at, row) for at, row in added if at is not None)
        self._placed = deque(sorted(placed, key=lambda each: each[0]))
        self._appended = [row for at, row in added if at is None]

    def blocks(self, files: Files) -> Iterator[Block]:
        position = 0
        for old, count in self._old_blocks(files):
            while self._placed and self._placed[0][0] <= self.written:
                yield self._new(self._placed.popleft()[1])
            if (change := self._edits.get(old.id)) and change.before == old.row:
                del self._edits[old.id]
                change.position = position
                yield from map(self._new, filter(None, [change.after]))
            else:
                self.written += count
                yield old
            position += count
        if self._edits:
            name = LAYER_FILES[self._layer]
            raise ConflictError(f"{name} was edited just now. Look again, then retry.")
        yield from map(self._new, [*(row for _, row in self._placed), *self._appended])

    def _old_blocks(self, files: Files) -> Iterator[tuple[Block, int]]:
        """Each with how many it stands for: a run of lines that stays as it is, is not parsed."""
        layer, name = self._layer, LAYER_FILES[self._layer]
        if not self._are_known_by_id():
            yield from ((block, 1) for block in read_blocks(layer, files.lines(name)))
            return
        for run in files.runs(name):
            count = run.count("\n")
            is_placed_in = self._placed and self._placed[0][0] <= self.written + count
            if is_placed_in or _has_odd_ending(run) or any(each in run for each in self._edits):
                lines = io.StringIO(run, newline="")
                yield from ((block, 1) for block in read_blocks(layer, lines))
            else:
                yield Block(run), count

    def _are_known_by_id(self) -> bool:
        return (
            self._layer != "pinned"
            and len(self._edits) <= _MOST_SOUGHT
            and all(
                _PLAIN_ID.fullmatch(key) and (change.before or {}).get("id") == key
                for key, change in self._edits.items()
            )
        )

    def _new(self, row: Row) -> Block:
        self.written += 1
        return Block(render(self._layer, row), row)


def _has_odd_ending(run: str) -> bool:
    return not run.endswith("\n") or ("\r" in run and run.count("\r") != run.count("\r\n"))


def _joined(layer: Layer, blocks: Iterator[Block]) -> Iterator[str]:
    follows_pin = False
    for block in blocks:
        if follows_pin and block.row and not block.row["tag"]:
            yield "\n"  # Or this untagged pin would continue the one above it.
        yield block.raw if block.raw.endswith("\n") else block.raw + "\n"
        follows_pin = layer == "pinned" and bool(block.row or block.problem)
