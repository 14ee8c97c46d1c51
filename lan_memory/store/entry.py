"""A stored entry, its wordings, and where each came from. `memory/rows.py` writes them."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from typing import Any, Literal, get_args

from lan_memory.caller import GLOBAL_SCOPE, Origin
from lan_memory.text.dates import is_day
from lan_memory.text.encoding import well_formed

MemoryLayer = Literal["pinned", "memory", "experience"]
Layer = Literal["pinned", "memory", "experience", "inbox", "forgotten"]
MEMORY_LAYERS: tuple[MemoryLayer, ...] = get_args(MemoryLayer)
ENTRY_LAYERS: tuple[Layer, ...] = (*MEMORY_LAYERS, "inbox")
"""The layers that hold facts. `forgotten` holds marks of what no model may be told."""

Kind = Literal["profile", "preference", "instruction", "project", "person", "plan", "note"]
KINDS: tuple[Kind, ...] = get_args(Kind)

_VITAL = ("health", "safety", "健康", "安全")

Past = Literal["merged_from", "history"]
"""The fields that hold an entry's sources before a merge, and its wordings before a correction."""

Row = dict[str, Any]
"""A line of a file as it stands, with whatever a person or another program put there."""


def origin_rows(origins: Iterable[Origin]) -> list[Row]:
    return [origin._asdict() for origin in dict.fromkeys(origins)]


@dataclass(frozen=True)
class Entry:
    """The properties forgive hand edits: a field of the wrong type counts as missing."""

    layer: Layer
    id: str
    row: Row

    @property
    def content(self) -> str:
        return self.text("content")

    @property
    def tags(self) -> list[str]:
        """A memory's tags, a pin's tag or an experience's category."""
        return self.texts({"pinned": "tag", "experience": "category"}.get(self.layer, "tags"))

    @property
    def scope(self) -> str:
        return self.text("scope") or GLOBAL_SCOPE

    @property
    def created_at(self) -> str:
        return self.text("created_at")

    @property
    def stated_at(self) -> str:
        """When the present wording was said."""
        return (self.text("updated_at") if self.earlier("history") else "") or self.created_at

    @property
    def is_vital(self) -> bool:
        """Whether a chat must not go without it: an instruction, or about health or safety."""
        labels = {label.casefold() for label in (*self.cues, *self.tags)}
        return self.kind == "instruction" or not labels.isdisjoint(_VITAL)

    @property
    def kind(self) -> Kind:
        stated = self.text("kind").strip().lower()
        return next((kind for kind in KINDS if kind == stated), "note")

    @property
    def cues(self) -> list[str]:
        """Words that a message may use when this matters. Searched, and never sent."""
        return self.texts("cues")

    @property
    def on(self) -> str:
        """When it happens: `YYYY-MM-DD`, perhaps with `THH:MM`, or `--MM-DD` for every year."""
        return self.text("on").strip()

    @property
    def until(self) -> str:
        """The last day on which it is true."""
        return self.text("until").strip()

    @property
    def quote(self) -> str:
        """The user's words that it was learned from."""
        return self.text("quote")

    @property
    def origins(self) -> list[Origin]:
        """Of the present wording. Never empty."""
        listed = self.row.get("origins")
        stated = [
            Origin(str(row.get("chat") or ""), str(row.get("turn") or ""))
            for row in (listed if isinstance(listed, list) else [])
            if isinstance(row, dict)
        ]
        return stated or [Origin(self.text("session"))]

    @property
    def wordings(self) -> list[str]:
        """The content, then what it said before a merge or a correction."""
        earlier = [*self.earlier("merged_from"), *self.earlier("history")]
        return list(dict.fromkeys([self.content, *(well_formed(r["content"]) for r in earlier)]))

    def has_ended(self, today: date) -> bool:
        return is_day(self.until) and self.until < today.isoformat()

    def earlier(self, field: Past) -> list[Row]:
        rows = self.row.get(field)
        return [row for row in rows if has_content(row)] if isinstance(rows, list) else []

    def text(self, field: str) -> str:
        value = self.row.get(field)
        return well_formed(value) if isinstance(value, str) else ""

    def as_row(self) -> Row:
        """The row with the id that Lan knows it by, which a hand-written row may lack."""
        return {"id": self.id} | self.row | {"id": self.id}

    def texts(self, field: str) -> list[str]:
        value = self.row.get(field)
        listed = value if isinstance(value, list) else [value]
        return [well_formed(str(text)) for text in listed if text not in (None, "")]


def has_content(row: object) -> bool:
    return isinstance(row, dict) and isinstance(row.get("content"), str)
