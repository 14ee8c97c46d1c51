"""One line of `history.jsonl`: who changed what, with before and after."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import Any, BinaryIO, Literal

from lan_memory.errors import InvalidInputError
from lan_memory.store.entry import Entry, Layer, Row, has_content
from lan_memory.store.formats import LAYER_FILES
from lan_memory.text.encoding import dump_json

RECORD_FILE = "history.jsonl"
MAX_LINE_BYTES = 64 * 2**20
EDITED_OUTSIDE = "edited outside Lan"
RESTORE_BACKUP = "restore backup"
FORGOTTEN = "forgotten"
"""The action of a note that keeps only hashes of what was erased."""
PASSED_OVER = "passed over"
"""The action of a note on an operation that could not be undone, which a bare undo then skips."""
KEPT_NOTE, LOSS_NOTE = "kept", "loss"
"""The ids of the notes on an undo that left something, and on entries that were lost."""


@dataclass
class Change:
    """An entry's change, a file's (`id` is its name), or a note that only marks an operation."""

    layer: Layer | Literal["file", "note"]
    id: str
    before: Row | None = None
    after: Row | None = None
    op: str = ""
    at: str = ""
    action: str = ""
    by: dict[str, Any] = field(default_factory=dict)
    position: int | None = None
    """The block's place in its file, to which an undo returns it."""
    was: str | None = None
    """The id before the change, where it differs: a pin's key follows its text."""
    into: str | None = None
    """The entry in which a removed one lives on, after a merge."""
    undoes: str | None = None

    @property
    def old_id(self) -> str:
        return self.was or self.id

    @property
    def entry_layer(self) -> Layer | None:
        return self.layer if self.layer in LAYER_FILES else None

    @property
    def entry(self) -> Entry | None:
        """The entry as this change last knew it."""
        row = self.after or self.before
        return Entry(self.entry_layer, self.id, row) if self.entry_layer and row else None

    @property
    def versions(self) -> list[Entry]:
        """The entry before and after, where it existed."""
        layer, rows = self.entry_layer, (self.before, self.after)
        return [Entry(layer, self.id, row) for row in rows if row and layer]

    @property
    def is_bookkeeping(self) -> bool:
        """A note or a forgotten entry's mark that means nothing to the user by itself."""
        if self.layer == "note":
            return self.id in (KEPT_NOTE, LOSS_NOTE) or self.action in (FORGOTTEN, PASSED_OVER)
        return self.layer == "forgotten" and not any(each.content for each in self.versions)

    @property
    def is_rejection(self) -> bool:
        """Whether the user turned this text down, as against its being replaced or rolled back."""
        is_removal = self.entry_layer and not (self.after or self.into or self.undoes)
        is_displaced = self.layer == "pinned" and self.action != "forget"
        is_collateral = self.layer == "forgotten" or self.action in (RESTORE_BACKUP, EDITED_OUTSIDE)
        is_retired = self.action == "accept"  # A dream found that it had ended.
        return bool(is_removal) and not (is_displaced or is_collateral or is_retired)

    @property
    def is_loss(self) -> bool:
        """For the last change of an entry that is gone: whether another program removed it."""
        return self.after is not None or self.action == EDITED_OUTSIDE

    def as_dict(self) -> dict[str, object]:
        shown = ("at", "action", "by", "layer", "id", "before", "after")
        return {"operation": self.op} | {name: getattr(self, name) for name in shown}

    def as_trash(self) -> dict[str, object]:
        return {
            "layer": self.layer,
            "id": self.id,
            "row": self.after or self.before,
            "removedAt": self.at,
            "by": self.by,
            "outside": self.is_loss,
        }

    def line(self) -> bytes:
        first = {"op": self.op, "at": self.at, "action": self.action, "by": self.by}
        fields = first | {name: value for name, value in vars(self).items() if value is not None}
        if len(line := f"{dump_json(fields)}\n".encode()) > MAX_LINE_BYTES:
            raise InvalidInputError(
                f"Nothing was changed: {self.id} is too large for the change record, whose lines "
                f"hold {MAX_LINE_BYTES >> 20} MiB. Shorten it in an editor."
            )
        return line


def bounded_lines(file: BinaryIO) -> Iterator[bytes]:
    """A line that is over the limit comes in pieces, none of which is a change."""
    return iter(partial(file.readline, MAX_LINE_BYTES), b"")


def parse_change(line: bytes | str) -> Change | None:
    """`None` for a line that is torn, or was edited into something else."""
    try:
        fields = json.loads(line)
        change = Change(**{name: fields[name] for name in Change.__match_args__ if name in fields})
    except (ValueError, TypeError, RecursionError):
        return None
    texts = [change.layer, change.id, change.op, change.at, change.action]
    texts += filter(None, [change.was, change.into, change.undoes])
    rows = [row for row in (change.before, change.after) if row is not None]
    is_sound = (
        all(isinstance(text, str) for text in texts)
        and all(isinstance(row, dict) for row in [change.by, *rows])
        and isinstance(change.position, int | None)
        and (change.entry_layer is None or all(map(has_content, rows)))
    )
    return change if is_sound else None
