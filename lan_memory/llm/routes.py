"""Which of the host's models the user chats with."""

import json
from collections import Counter
from contextlib import suppress
from typing import NamedTuple

from lan_memory.errors import StorageError
from lan_memory.store.files import Files

ANY_ROUTE = "any"
"""For words that were said to none of the host's models, such as those of an imported chat."""

_FILE = "run/routes.txt"
_TURNS_COUNTED = 50


class Route(NamedTuple):
    """`place` tells apart two hosts that use one provider's name for different servers."""

    provider: str
    model: str
    place: str

    @classmethod
    def read(cls, route: str) -> "Route | None":
        with suppress(ValueError, RecursionError):
            match json.loads(route):
                case [str(provider), str(model), str(place)]:
                    return cls(provider, model, place)
        return None


def route_name(route: str) -> str:
    known = Route.read(route)
    return f"{known.provider}/{known.model}" if known else route


class Habits:
    """The routes of the latest turns. They are on the disk, as the host often restarts Lan."""

    def __init__(self, files: Files) -> None:
        self._files = files
        self._in_use: str | None = None

    def note_use(self, route: str) -> None:
        self._in_use = route

    def note_turn(self, route: str) -> None:
        self.note_use(route)
        before = self._routes()
        if (after := [*before, route][-_TURNS_COUNTED:]) != before:
            self._files.write_text(_FILE, "\n".join(after) + "\n", sync=False)

    @property
    def latest(self) -> str | None:
        return self._in_use or next(reversed(self._routes()), None)

    @property
    def usual(self) -> str | None:
        """On a tie the earlier one stays, so that trying out a model sends nothing more to it."""
        counts = Counter(self._routes())
        return max(counts, key=counts.__getitem__, default=None)

    def _routes(self) -> list[str]:
        with suppress(StorageError):
            return (self._files.read_text(_FILE) or "").splitlines()
        return []
