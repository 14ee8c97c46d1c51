"""Finds what turns left behind, and takes it off the disk, by origin.

Each part that keeps anything of a turn is a `Holder`. Forgetting hides the same things that an
erasure removes, so both describe them with a `Reach`.
"""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

from lan_memory.caller import Origin
from lan_memory.runtime.faults import failure
from lan_memory.text.phrases import Phrases

PURGING = "Erasing for good"
UNFINISHED_PURGE = "unfinished-purge.json"
"""Written with the removal of the entries, and deleted once every holder has erased its copies."""


@dataclass(frozen=True)
class Reach:
    """`fingerprints` are of entries' wordings. `phrases` go wherever they stand."""

    turns: frozenset[Origin] = frozenset()
    chats: frozenset[str] = frozenset()
    fingerprints: frozenset[str] = frozenset()
    phrases: Phrases = field(default_factory=Phrases)

    @cached_property
    def touched_chats(self) -> frozenset[str]:
        return self.chats | {origin.chat for origin in self.turns}

    def takes(self, chat: str, turns: Collection[str]) -> bool:
        """Whether something made from these turns goes. With none known, any turn counts."""
        if not turns:
            return bool(chat) and chat in self.touched_chats
        return chat in self.chats or any((chat, turn) in self.turns for turn in turns)


@dataclass(frozen=True)
class Trace:
    """One thing that a holder keeps. `said` is the user's words, and `answered` anyone else's.

    `origin` names it alone. `sources` are further turns of that chat that it was made from.
    """

    kind: Literal["turn", "mood", "note"]
    origin: Origin
    at: float
    said: str = ""
    answered: str = ""
    sources: tuple[str, ...] = ()
    knows_its_turn: bool = True
    project: str = ""

    def is_in(self, reach: Reach) -> bool:
        return reach.takes(self.origin.chat, [self.origin.turn, *self.sources])


class Sought(NamedTuple):
    """Everything of these chats, and whatever holds one of the phrases."""

    chats: Collection[str]
    phrases: Phrases

    def fits(self, trace: Trace) -> bool:
        return trace.origin.chat in self.chats or self.phrases.stand_in(trace.said, trace.answered)


@dataclass(frozen=True)
class Holder:
    """`traces` may give more than was sought. A mere copy of what others hold gives none.

    `hide` is for one whose readers cannot ask what is forgotten.
    """

    name: str
    erase: Callable[[Reach], object]
    traces: Callable[[Sought], Iterable[Trace]] = lambda _: ()
    hide: Callable[[Reach], object] = lambda _: None


class Failure(NamedTuple):
    holder: str
    text: str


class Erasure:
    def __init__(self, holders: Callable[[], Sequence[Holder]]) -> None:
        self._holders = holders

    def traces(self, sought: Sought) -> Iterator[Trace]:
        if sought.chats or sought.phrases:
            for holder in self._holders():
                yield from filter(sought.fits, holder.traces(sought))

    def hide(self, reach: Reach) -> None:
        for holder in self._holders():
            holder.hide(reach)

    def erase(self, reach: Reach, resume_at: str = "") -> Failure | None:
        """One holder's failure does not stop the others. Returns the first.

        To try again, `resume_at` its holder: the later ones may have been filled from it since.
        """
        holders, first = self._holders(), None
        start = next((at for at, holder in enumerate(holders) if holder.name == resume_at), 0)
        for holder in holders[start:]:
            try:
                holder.erase(reach)
            except Exception as error:  # noqa: BLE001 - the caller reports it
                first = first or Failure(holder.name, failure(f"Erasing from {holder.name}", error))
        return first
