"""Puts a draft on the disk: the layer files first, then the change record."""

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


class Written(NamedTuple):
    """Changes to one file that the index can follow without reading it."""

    changes: list[Change]
    signature_before: str
    signature_start: str
    """How the file's signature now begins, if no one else has written to it."""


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
                text = map(encode, _joined(layer, _rewritten(files, layer, own)))
                transaction.replace(name, rewrite := files.stage(name, text), signature)
                if _keeps_order(layer, own):  # Of a signature, a rename changes the last part.
                    start = files.signature(rewrite).rpartition(":")[0]
                    written[layer] = Written(own, signature, f"{start}:")
                continue
            rows = [change.after for change in own if change.after]
            data = files.on_new_line(name, b"".join(encode(render(layer, row)) for row in rows))
            written[layer] = Written(own, signature, f"{files.size(name) + len(data)}:")
            if len(changes) == 1 and not staged:
                _append_one(files, name, data, changes[0])
                return written
            transaction.append(name, data)
        for name, path in staged.items():
            transaction.replace(name, path)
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


def _keeps_order(layer: Layer, changes: list[Change]) -> bool:
    """False if a row is put back between others, or its id depends on the rows above it."""
    return layer != "pinned" and not any(
        (change.before is None and change.position is not None)
        or (change.after and is_copy(Entry(layer, change.id, change.after)))
        for change in changes
    )


def _append_one(files: Files, name: str, data: bytes, change: Change) -> None:
    """One added row needs no plan: a crash in between leaves it whole, and merely unrecorded."""
    start = files.append(name, data)
    try:
        files.append(RECORD_FILE, files.on_new_line(RECORD_FILE, change.line()))
    except StorageError:
        with suppress(OSError):
            take_back(files.root / name, start, data)
        raise


def _rewritten(files: Files, layer: Layer, changes: list[Change]) -> Iterator[Block]:
    def block(row: Row) -> Block:
        return Block(render(layer, row), row)

    edits = {change.old_id: change for change in changes if change.before is not None}
    added = [(c.position, c.after) for c in changes if c.before is None and c.after]
    placed = deque(sorted(((at, row) for at, row in added if at is not None), key=lambda p: p[0]))
    written = 0
    for position, old in enumerate(read_blocks(layer, files.lines(LAYER_FILES[layer]))):
        while placed and placed[0][0] <= written:
            yield block(placed.popleft()[1])
            written += 1
        if (change := edits.get(old.id)) and change.before == old.row:
            del edits[old.id]
            change.position = position
            if change.after is None:
                continue
            old = block(change.after)
        yield old
        written += 1
    if edits:
        raise ConflictError(f"{LAYER_FILES[layer]} was edited just now. Look again, then retry.")
    yield from (block(row) for _, row in placed)
    yield from (block(row) for at, row in added if at is None)


def _joined(layer: Layer, blocks: Iterator[Block]) -> Iterator[str]:
    follows_pin = False
    for block in blocks:
        if follows_pin and block.row and not block.row["tag"]:
            yield "\n"  # Or this untagged pin would continue the one above it.
        yield block.raw if block.raw.endswith("\n") else block.raw + "\n"
        follows_pin = layer == "pinned" and bool(block.row or block.problem)
