"""What a reader finds in a source. Readers know formats, and nothing of what is stored."""

from typing import Literal, NamedTuple

from lan_memory.chats.journal_format import JournalEntry
from lan_memory.persona.cards import Card
from lan_memory.store.entry import Layer, Row


class Place(NamedTuple):
    file: str
    number: int
    unit: Literal["line", "item"] = "line"

    def __str__(self) -> str:
        return f"{self.file}, {self.unit} {self.number}"


class FoundEntry(NamedTuple):
    layer: Layer
    row: Row


class FoundTurns(NamedTuple):
    """Turns that are masked together. With `propose`, the user's words are searched for facts.

    With a `character` they are role-play, and belong to that character's story.
    """

    entries: list[JournalEntry]
    propose: bool = False
    character: str = ""


class FoundChat(NamedTuple):
    """What another Lan knew of a chat: its place in the list, its topic and its open steps."""

    row: Row


class FoundMood(NamedTuple):
    row: Row


class FoundFile(NamedTuple):
    """A persona's file, a bond or the like, under its name in the data directory."""

    name: str
    text: str


class FoundPersona(NamedTuple):
    name: str
    soul: str


class Skip(NamedTuple):
    """`code` is a key of `REASONS`, and `cause` of `CAUSES`. `example` is which one, or where."""

    code: str
    example: str | Place = ""
    times: int = 1
    cause: str = ""


class Remark(NamedTuple):
    """Something that the user should know before agreeing. `code` is a key of `REMARKS`."""

    code: str
    values: dict[str, str | int] = {}


Found = FoundEntry | FoundTurns | FoundChat | FoundMood | FoundFile | FoundPersona | Card
Item = Found | Skip | Remark


def unreadable(where: str | Place, cause: str) -> Skip:
    return Skip("unreadable", where, cause=cause)
