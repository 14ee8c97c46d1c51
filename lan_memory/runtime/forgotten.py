"""What no model may be told again. Every reader of turns, moods and notes asks here first."""

from lan_memory.runtime.erasure import Reach
from lan_memory.store import Store
from lan_memory.store.entry import Entry


def reach_of(marks: list[Entry]) -> Reach:
    return Reach(
        turns=frozenset(origin for mark in marks for origin in mark.origins if origin.turn),
        fingerprints=frozenset(text for mark in marks for text in mark.texts("fingerprints")),
    )


class Forgotten:
    """A view of the marks in the `forgotten` layer, which `memory/forgetting.py` writes."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._read: tuple[str, Reach] = "", Reach()

    @property
    def reach(self) -> Reach:
        """The same object for as long as nothing changes."""
        version, read = self._store.version("forgotten"), self._read
        if version != read[0]:
            read = self._read = version, reach_of(list(self._store.entries("forgotten")))
        return read[1]
