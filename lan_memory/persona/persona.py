"""A persona, as the user edits it."""

import re
from dataclasses import dataclass
from typing import Literal

from lan_memory.ids import short_hash
from lan_memory.persona.cards import Card
from lan_memory.store.entry import Row

TEXT_FIELDS = {"name": "name", "soul": "soul", "moodContract": "mood_contract"}
"""Each editable field's name in a file, and on a `Persona`."""

OWN_MEMORY = "ownMemory"
PICTURE = "picture"

_SECTION_START = re.compile(r"^(?=##? )", re.MULTILINE)
_ABOUT_MOOD = re.compile(r"</?mood>|\b(?:vibe|sparks|reflections)\b", re.IGNORECASE | re.ASCII)


@dataclass(frozen=True)
class Persona:
    id: str
    kind: Literal["builtin", "custom", "card"]
    name: str
    soul: str
    mood_contract: str
    description: str = ""
    greeting: str = ""
    edited: bool = False
    """Whether it differs from its pack or card, so that a reset would change it."""
    lore_count: int = 0
    card: Card | None = None
    own_memory: bool = False
    """Whether it keeps a memory of its own, and sees nothing of the user's."""
    picture: str = ""
    """Its name among the `Pictures`."""

    @property
    def revision(self) -> str:
        """Changes with any edit, by whatever means."""
        return short_hash(repr([self.id, self.name, self.soul, self.mood_contract]))

    @property
    def contract_without_mood(self) -> str:
        """The contract's other sections, such as the one on when to remember."""
        sections = _SECTION_START.split(self.mood_contract)
        return "".join(text for text in sections if not _ABOUT_MOOD.search(text)).strip()

    def summary(self) -> Row:
        return {
            "id": self.id,
            "name": self.name,
            "description": self.description,
            "kind": self.kind,
            "edited": self.edited,
            "ownMemory": self.own_memory,
            "loreCount": self.lore_count,
            "picture": self.picture,
        }

    def as_json(self) -> Row:
        texts = {"soul": self.soul, "moodContract": self.mood_contract}
        return texts | self.summary() | {"revision": self.revision, "greeting": self.greeting}
