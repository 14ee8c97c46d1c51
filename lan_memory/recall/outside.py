"""What recall asks of a source outside the store, such as another memory service."""

from collections.abc import Sequence
from typing import Protocol

from lan_memory.caller import Caller
from lan_memory.store.entry import Row


class Found(Protocol):
    @property
    def id(self) -> str: ...

    @property
    def kind(self) -> str: ...

    @property
    def date(self) -> str: ...

    @property
    def content(self) -> str: ...

    @property
    def line(self) -> str:
        """For a prompt. It cannot close a fence."""

    def as_row(self) -> Row:
        """Shaped like a recalled memory."""


class Source(Protocol):
    """Its failures show in the status, and never reach a caller."""

    name: str
    """Also that of its prompt template."""
    title: str
    caution: str
    """Tells the model what to make of its findings in a tool's result."""

    def search(
        self, query: str, caller: Caller, limit: int, *, lessons_only: bool = False
    ) -> Sequence[Found]: ...

    def for_turn(self, message: str, caller: Caller) -> Sequence[Found]: ...
