"""Renders each part of the prompt within its budget, heading included."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from lan_memory.errors import StorageError
from lan_memory.models import Entry
from lan_memory.mood import Mood
from lan_memory.persona import Lore, Persona
from lan_memory.recall import Hit
from lan_memory.settings import Config
from lan_memory.store import Store
from lan_memory.store.history import History
from lan_memory.text.budget import byte_size, fit
from lan_memory.text.fences import neutralised
from lan_memory.text.templates import Templates

PIN_BYTES = 4096
MOOD_BYTES = 1500
RECALL_BYTES = 2048


@dataclass(frozen=True)
class Part:
    """`shown` and `left_out` map each item's id to its line."""

    name: str
    text: str = ""
    budget: int | None = None
    shown: dict[str, str] = field(default_factory=dict)
    left_out: dict[str, str] = field(default_factory=dict)

    @property
    def size(self) -> int:
        return byte_size(self.text)


def joined(*texts: str) -> str:
    return "\n\n".join(filter(None, texts))


def pin_line(pin: Entry) -> str:
    return neutralised(f"- {''.join(f'[{tag}] ' for tag in pin.tags)}{pin.content}")


class Parts:
    def __init__(
        self, store: Store, history: History, config: Config, templates: Templates
    ) -> None:
        self._store, self._history, self._config = store, history, config
        self._templates = templates

    def soul(self, persona: Persona) -> Part:
        return Part("soul", self.render("soul", soul=persona.soul, contract=persona.mood_contract))

    def pins(self) -> Part:
        lines = {pin.id: pin_line(pin) for pin in self._pins_newest_first()}
        return self._fitted("pins", lines, PIN_BYTES)

    def mood(self, mood: Mood | None) -> Part:
        room = MOOD_BYTES - byte_size(self.render("mood", mood="-")) + 1
        pool = mood.within(room) if mood else ""
        return Part("mood", self.render("mood", mood=pool) if pool else "", MOOD_BYTES)

    def recalled(self, hits: Sequence[Hit]) -> Part:
        lines = {hit.entry.id: self.recalled_line(hit) for hit in hits}
        return self._fitted("recalled", lines, RECALL_BYTES)

    def everos(self, lines: dict[str, str], recalled: Part) -> Part:
        """It has what Lan's own memories leave of the budget for recall."""
        return self._fitted("everos", lines, RECALL_BYTES - recalled.size)

    def recalled_line(self, hit: Hit) -> str:
        is_chinese = self._config.current.language == "zh"
        labels = [hit.date]
        if hit.entry.layer == "experience":
            labels.append(" ".join(["经验" if is_chinese else "experience:", *hit.entry.tags]))
        label = ", ".join(filter(None, labels))
        earlier = "".join(
            f" ({'此前' if is_chinese else 'earlier'}, {old['date']}: {old['content']})"
            for old in hit.earlier[:2]
        )
        return neutralised(f"- {f'[{label}] ' if label else ''}{hit.entry.content}{earlier}")

    def lore(self, entries: Sequence[Lore]) -> Part:
        """The lorebook has kept to its own budget."""
        lines = {lore.id: neutralised(lore.content) for lore in entries}
        text = self.render("lore", lines=list(lines.values())) if lines else ""
        return Part("lore", text, shown=lines)

    def render(self, template: str, **values: object) -> str:
        return self._templates.render(template, language=self._config.current.language, **values)

    def _fitted(self, name: str, lines: dict[str, str], budget: int) -> Part:
        if not lines:
            return Part(name, budget=budget)
        frame = byte_size(self.render(name, lines=["-"])) - len("-\n")
        kept, _ = fit(lines, budget - frame, lambda key: byte_size(lines[key]) + len("\n"))
        shown = {key: lines[key] for key in kept}
        left_out = {key: line for key, line in lines.items() if key not in shown}
        text = self.render(name, lines=list(shown.values())) if shown else ""
        return Part(name, text, budget, shown, left_out)

    def _pins_newest_first(self) -> list[Entry]:
        """A pin that was written by hand counts as newer than those added above it."""
        pins = list(self._store.entries("pinned"))
        changes = {}
        with suppress(StorageError):  # With no record to read, the file's order will do.
            changes = self._history.last_changes("pinned") if len(pins) > 1 else {}
        order = {key: number for number, key in enumerate(changes, 1)}
        ranks, last_added = {}, 0
        for position, pin in enumerate(pins):
            ranks[pin.id] = order.get(pin.id, last_added), position
            if pin.id in changes and changes[pin.id].position is None:
                last_added = max(last_added, order[pin.id])
        return sorted(pins, key=lambda pin: ranks[pin.id], reverse=True)
