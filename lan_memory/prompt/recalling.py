"""What a message recalls, from Lan's own entries and from outside, less what its chat has had."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

from lan_memory.caller import is_story
from lan_memory.chats.receipts import Receipts
from lan_memory.chats.state import Told
from lan_memory.chats.turns import Opening
from lan_memory.ids import short_hash
from lan_memory.prompt.parts import Part, Parts
from lan_memory.recall import Hit, Recall
from lan_memory.recall.outside import Source
from lan_memory.runtime.faults import Faults
from lan_memory.text.budget import both_ends
from lan_memory.text.encoding import well_formed

MESSAGE_CHARACTERS = 200_000


@dataclass
class Recaller:
    faults: Faults
    parts: Parts
    recall: Recall
    receipts: Receipts
    outside: Callable[[], Source | None]
    left_out: Sequence[str] = ()
    """The entries that matched the latest message, and did not fit."""

    def for_turn(self, chat: Told, opening: Opening) -> list[str]:
        lines = self.parts.recalled_lines(self.hits(opening, opening.earlier, chat.profile))
        keys = {key: short_hash(line) for key, line in lines.items()}
        recalled = self._part(
            {k: line for k, line in lines.items() if keys[k] not in chat.recalled}
        )
        told_before = (key for key, line in keys.items() if line in chat.recalled)
        self.receipts.give(opening.caller.origin, [*recalled.shown, *told_before])
        outside = self.found_outside(opening, recalled, chat.recalled)
        chat.recalled += [
            *map(keys.__getitem__, recalled.shown),
            *map(short_hash, outside.shown.values()),
        ]
        return [recalled.text, outside.text]

    def hits(self, opening: Opening, earlier: Sequence[str], held: Collection[str]) -> list[Hit]:
        with self.faults.catching("Automatic recall"):
            if (message := readable(opening.message)).strip():
                return self.recall.for_turn(message, opening.caller, earlier, held)
        return []

    def part(self, hits: Sequence[Hit]) -> Part:
        return self._part(self.parts.recalled_lines(hits))

    def _part(self, lines: dict[str, str]) -> Part:
        part = self.parts.recalled(lines)
        self.left_out = list(part.left_out)
        return part

    def found_outside(self, opening: Opening, recalled: Part, told: Sequence[str] = ()) -> Part:
        if opening.privacy or is_story(opening.caller.project) or not (source := self.outside()):
            return Part("outside")
        found = source.for_turn(readable(opening.message), opening.caller)
        lines = {each.id: each.line for each in found if short_hash(each.line) not in told}
        return self.parts.outside(source.name, lines, recalled)


def readable(message: str) -> str:
    """No message is refused, as that would fail the turn. Of a huge one, the two ends are read."""
    return well_formed(both_ends(message, MESSAGE_CHARACTERS))
