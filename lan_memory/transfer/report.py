"""What an import would add, or did add, and what it left out and why."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from lan_memory.memory.fields import MAX_CONTENT_CHARACTERS, MAX_TAGS
from lan_memory.text.budget import clip
from lan_memory.text.encoding import well_formed
from lan_memory.text.secrets import mask_secrets
from lan_memory.transfer.items import Skip, SkipCode

KINDS = {
    "pinned": ("pin", "pins"),
    "memory": ("memory", "memories"),
    "experience": ("experience", "experiences"),
    "inbox": ("proposal for the inbox", "proposals for the inbox"),
    "chats": ("past chat", "past chats"),
    "turns": ("turn of searchable history", "turns of searchable history"),
    "moods": ("mood", "moods"),
    "personas": ("persona or lorebook", "personas or lorebooks"),
    "focus": ("set of focus notes", "sets of focus notes"),
}
REASONS: dict[SkipCode, str] = {
    "present": "Lan has it already.",
    "repeated": "It comes earlier in this import.",
    "forgotten": "You forgot or rejected it here. Restore it from the trash, or remember it anew.",
    "conflict": "Lan has its own version, and keeps that.",
    "empty": "It has no text.",
    "unreadable": "It could not be read. Mend it and import again.",
    "too_long": f"It is over {MAX_CONTENT_CHARACTERS:,} characters or {MAX_TAGS} tags. Split it.",
    "trashed": "It is in the other program's trash.",
    "not_a_fact": "It is a cached chat message, not a fact.",
    "private": 'The chat was marked "do not remember".',
    "hidden": "It is a system, tool or reasoning message, not dialogue.",
    "abandoned": "The message was edited or regenerated, so it is not in the visible thread.",
    "attachment": "It is an image or an attached file. Only the words of a chat are kept.",
    "heading": "It is a title or a heading, not an entry.",
    "other_file": "The file is not one that Lan reads in this folder or archive.",
}
_SHOWN = 3
_MAX_NOTES = 20


@dataclass
class Report:
    formats: dict[str, str] = field(default_factory=dict)
    added: Counter[str] = field(default_factory=Counter)
    samples: dict[str, list[str]] = field(default_factory=dict)
    skipped: Counter[SkipCode] = field(default_factory=Counter)
    examples: dict[SkipCode, list[str]] = field(default_factory=dict)
    secrets: dict[str, None] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    operation: str | None = None

    @property
    def total(self) -> int:
        return self.added.total() - self.added["chats"]  # A chat is counted by its turns.

    def add(self, kind: str, sample: str = "") -> None:
        self.added[kind] += 1
        _show(self.samples.setdefault(kind, []), sample)

    def skip(self, skip: Skip) -> None:
        if skip.times:
            self.skipped[skip.code] += skip.times
            _show(self.examples.setdefault(skip.code, []), skip.example)

    def note(self, text: str) -> None:
        if text not in self.notes and len(self.notes) < _MAX_NOTES:
            self.notes.append(text)

    def as_dict(self) -> dict[str, Any]:
        return {
            "formats": [{"code": code, "label": label} for code, label in self.formats.items()],
            "added": {kind: self.added[kind] for kind in KINDS},
            "total": self.total,
            "samples": [
                {"kind": kind, "text": text}
                for kind in KINDS
                for text in self.samples.get(kind, [])
            ],
            "skipped": [
                {"code": code, "reason": REASONS[code], "count": n, "examples": self.examples[code]}
                for code, n in self.skipped.most_common()
            ],
            "secrets": list(self.secrets),
            "notes": self.notes,
            "operation": self.operation,
        }


def _show(shown: list[str], text: str) -> None:
    if len(shown) < _SHOWN:
        line = clip(" ".join(mask_secrets(well_formed(text[:4000])).text.split()), 160)
        if line and line not in shown:
            shown.append(line)
