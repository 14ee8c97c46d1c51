"""Keeps an import from crowding out of the profile what is there already, such as an allergy."""

from lan_memory.caller import GLOBAL_SCOPE, Caller
from lan_memory.memory.profile import Profile
from lan_memory.store.entry import Entry
from lan_memory.text.budget import byte_size
from lan_memory.text.encoding import one_line

_FRAME_BYTES = 512
"""At least the profile's introduction and all of its headings."""
_LINE_BYTES = 16
"""At least a line's bullet and id."""


class ProfileRoom:
    def __init__(self, profile: Profile, budget: int) -> None:
        self._profile, self.budget = profile, budget
        self._stored: dict[str, int] = {}
        self._taken = 0

    def take(self, entry: Entry) -> bool:
        """Whether it fits, or needs no room."""
        if not self.budget or entry.layer != "memory" or entry.kind in ("note", "plan"):
            return True
        scope = entry.scope
        if scope not in self._stored:
            caller = Caller(project=None if scope == GLOBAL_SCOPE else scope)
            self._stored[scope] = sum(map(_size, self._profile.entries(caller)))
        used = self._stored[scope] + self._taken
        if fits := _FRAME_BYTES + used + _size(entry) <= self.budget:
            self._taken += _size(entry)
        return fits


def _size(entry: Entry) -> int:
    return byte_size(one_line(entry.content)) + _LINE_BYTES
