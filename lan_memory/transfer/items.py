"""What a reader finds in a source. Readers know formats, and nothing of what is stored."""

from typing import Literal, NamedTuple

from lan_memory.chats.journal_format import JournalEntry
from lan_memory.persona.cards import Card
from lan_memory.store.entry import Layer, Row

SkipCode = Literal[
    "present",
    "repeated",
    "forgotten",
    "conflict",
    "empty",
    "unreadable",
    "too_long",
    "trashed",
    "not_a_fact",
    "private",
    "hidden",
    "abandoned",
    "attachment",
    "heading",
    "other_file",
]


class FoundEntry(NamedTuple):
    layer: Layer
    row: Row


class FoundTurns(NamedTuple):
    """Turns that are masked together. With `propose`, the user's words are searched for facts."""

    entries: list[JournalEntry]
    propose: bool = False


class FoundMood(NamedTuple):
    row: Row


class FoundFile(NamedTuple):
    """A persona's file or the focus notes, under its name in the data directory."""

    name: str
    text: str


class Skip(NamedTuple):
    """`example` says which one, or where it is."""

    code: SkipCode
    example: str = ""
    times: int = 1


class Remark(NamedTuple):
    """Something that the user should know before agreeing."""

    text: str


Item = FoundEntry | FoundTurns | FoundMood | FoundFile | Card | Skip | Remark
