"""Renders each part of the prompt within its budget, heading included."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import date, timedelta

from lan_memory.caller import Caller
from lan_memory.clock import Zone
from lan_memory.errors import StorageError
from lan_memory.ids import fingerprint, short_id
from lan_memory.memory.profile import GROUPS, Profile
from lan_memory.mood import Carried, parse_mood
from lan_memory.persona import Lore, Persona
from lan_memory.recall import Hit
from lan_memory.settings import Config
from lan_memory.store import Store
from lan_memory.store.change_log import ChangeLog
from lan_memory.store.entry import Entry, Row
from lan_memory.store.files import after_a_moment
from lan_memory.text.budget import byte_size, fit
from lan_memory.text.encoding import one_line
from lan_memory.text.fences import neutralised
from lan_memory.text.outgoing import masked_for_model
from lan_memory.text.templates import Templates

PIN_BYTES = 4096
MOOD_BYTES = 1500
RECALL_BYTES = 2048

_LONGEST_RECALLED = 1024
_EXCERPT_BYTES = 500


@dataclass(frozen=True)
class Part:
    """`shown` and `left_out` map each item's id to its line."""

    name: str
    text: str = ""
    budget: int | None = None
    shown: dict[str, str] = field(default_factory=dict)
    left_out: dict[str, str] = field(default_factory=dict)
    fingerprints: dict[str, str] = field(default_factory=dict)

    @property
    def size(self) -> int:
        return byte_size(self.text)


def joined(*texts: str) -> str:
    return "\n\n".join(filter(None, texts))


def pin_line(pin: Entry) -> str:
    return neutralised(f"- {''.join(f'[{tag}] ' for tag in pin.tags)}{pin.content}")


class Parts:
    def __init__(
        self,
        store: Store,
        changes: ChangeLog,
        config: Config,
        templates: Templates,
        profile: Profile,
    ) -> None:
        self._store, self._changes, self._config = store, changes, config
        self._templates, self._profile = templates, profile
        self._pins: tuple[object, Part] = None, Part("pins")
        self._profiles: tuple[object, dict[tuple[tuple[str, ...], bool], Part]] = None, {}

    @property
    def zone(self) -> Zone:
        return self._store.zone

    @property
    def today(self) -> date:
        return self._store.clock().date()

    def soul(self, persona: Persona) -> Part:
        return Part("soul", self.render("soul", soul=persona.soul, contract=persona.mood_contract))

    def pins(self) -> Part:
        """Every turn asks, and the answer seldom changes."""
        template, held = self._store.files.signature("prompts/pins.j2"), self._pins
        if held[0] != (state := (self._store.version("pinned"), template, self._config.current)):
            pins, is_settled = self._pins_newest_first()
            part = self._fitted("pins", {pin.id: pin_line(pin) for pin in pins}, PIN_BYTES)
            fingerprints = {pin.id: fingerprint(pin.content) for pin in pins}
            held = self._pins = is_settled and state, replace(part, fingerprints=fingerprints)
        return held[1]

    def profile(self, caller: Caller) -> Part:
        state = (
            *(self._store.version("memory"), self._store.files.signature("prompts/profile.j2")),
            *(self._config.current, self._store.clock().date()),
        )
        profiles = self._profiles[1] if self._profiles[0] == state else {}
        if (place := (tuple(caller.projects), caller.subagent)) not in profiles:
            profiles[place] = self.profile_within(caller, self._config.current.profile_bytes)
        self._profiles = state, profiles
        return profiles[place]

    def profile_within(self, caller: Caller, budget: int) -> Part:
        """Notes are in it only if all of them fit beside all the rest."""
        if not budget:
            return Part("profile", budget=budget)
        entries, notes = self._profile.entries(caller), self._profile.notes(caller)
        lines = {entry.id: self.profile_line(entry) for entry in (*entries, *notes)}

        def size(entry: Entry) -> int:
            return byte_size(lines[entry.id]) + len("\n")

        def rendered(groups: list[tuple[str, list[str]]]) -> str:
            return self.render("profile", groups=groups, subagent=caller.subagent) if groups else ""

        kinds = {entry.kind for entry in (*entries, *notes)}
        room = budget - byte_size(rendered([(kind, []) for kind in GROUPS if kind in kinds]))
        kept, left_out = fit(entries, room, size)
        if not left_out and sum(map(size, [*kept, *notes])) <= room:
            kept += notes
        groups = ((kind, [lines[e.id] for e in kept if e.kind == kind]) for kind in GROUPS)
        return Part(
            "profile",
            rendered([(kind, own) for kind, own in groups if own]),
            budget,
            {entry.id: lines[entry.id] for entry in kept},
            {entry.id: lines[entry.id] for entry in left_out},
            {entry.id: fingerprint(entry.content) for entry in kept},
        )

    def profile_now(self, caller: Caller, ids: Sequence[str]) -> Part:
        """The lines of those of these entries that still hold."""
        entries = self._profile.still_true(caller, ids)
        lines = {entry.id: self.profile_line(entry) for entry in entries}
        return Part(
            "profile", shown=lines, fingerprints={e.id: fingerprint(e.content) for e in entries}
        )

    def profile_line(self, entry: Entry) -> str:
        line = f"- [{short_id(entry.id)}] {one_line(entry.content)}{self._dates(entry)}"
        return neutralised(self.masked(line))

    def _dates(self, entry: Entry) -> str:
        if not entry.on and not entry.until:
            return ""
        is_chinese = self._config.current.language == "zh"
        on = entry.on.replace("--", "每年 " if is_chinese else "every year on ").replace("T", " ")
        until = entry.until if entry.until != entry.on[:10] else ""
        dates = [on, until and (f"到 {until} 为止" if is_chinese else f"until {until}")]
        return f" ({', '.join(filter(None, dates))})" if any(dates) else ""

    def mood(self, carried: Carried | None) -> Part:
        if not carried:
            return Part("mood", budget=MOOD_BYTES)
        when, hours = f"{carried.at:%Y-%m-%d %H:%M}", carried.age // timedelta(hours=1)
        frame = {"date": when, "hours": hours, "whole": carried.is_whole}
        room = MOOD_BYTES - byte_size(self.render("mood", mood="-", **frame)) + 1
        mood = parse_mood(neutralised(self.masked(carried.mood.text)))
        pool = mood.within(room) if mood else ""
        return Part("mood", self.render("mood", mood=pool, **frame) if pool else "", MOOD_BYTES)

    def recalled_lines(self, hits: Sequence[Hit]) -> dict[str, str]:
        is_chinese = self._config.current.language == "zh"
        return {hit.entry.id: self._recalled_line(hit, is_chinese) for hit in hits}

    def recalled(self, lines: dict[str, str]) -> Part:
        return self._fitted("recalled", lines, RECALL_BYTES)

    def outside(self, source: str, lines: dict[str, str], recalled: Part) -> Part:
        """It has what Lan's own memories leave of the budget for recall."""
        return self._fitted(source, lines, RECALL_BYTES - recalled.size)

    def _recalled_line(self, hit: Hit, is_chinese: bool) -> str:
        labels = [short_id(hit.entry.id), hit.date]
        if hit.entry.layer == "experience":
            labels.append(" ".join(["经验" if is_chinese else "experience:", *hit.entry.tags]))
        label = ", ".join(filter(None, labels))
        content = hit.entry.content
        if byte_size(content) > _LONGEST_RECALLED:
            how = (
                "节选，全文用 lan_recall 查" if is_chinese else "excerpt; for all of it, lan_recall"
            )
            content = f'{hit.excerpt(self.masked(content), _EXCERPT_BYTES)} ({how} "{labels[0]}")'
        earlier = "".join(self._earlier(hit, old) for old in hit.earlier[:2])
        return neutralised(f"- [{label}] {content}{self._dates(hit.entry)}{earlier}")

    def _earlier(self, hit: Hit, old: Row) -> str:
        is_chinese = self._config.current.language == "zh"
        labels = ["此前" if is_chinese else "earlier", old["date"]]
        if old.get("replaced"):
            labels.append("已不成立" if is_chinese else "no longer true")
        text = hit.excerpt(self.masked(old["content"]), _EXCERPT_BYTES // 2)
        return f" ({', '.join(filter(None, labels))}: {text})"

    def lore(self, entries: Sequence[Lore]) -> Part:
        """The lorebook has kept to its own budget."""
        lines = {lore.id: neutralised(lore.content) for lore in entries}
        text = self.render("lore", lines=list(lines.values()), constant=False) if lines else ""
        return Part("lore", text, shown=lines)

    def render(self, template: str, **values: object) -> str:
        return self._templates.render(template, language=self._config.current.language, **values)

    def _fitted(self, name: str, lines: dict[str, str], budget: int) -> Part:
        if not lines:
            return Part(name, budget=budget)
        policy = self._config.current.secrets
        lines = {key: masked_for_model(line, policy) for key, line in lines.items()}
        frame = byte_size(self.render(name, lines=["-"])) - len("-\n")
        kept, _ = fit(lines, budget - frame, lambda key: byte_size(lines[key]) + len("\n"))
        shown = {key: lines[key] for key in kept}
        left_out = {key: line for key, line in lines.items() if key not in shown}
        text = self.render(name, lines=list(shown.values())) if shown else ""
        return Part(name, text, budget, shown, left_out)

    def masked(self, text: str) -> str:
        """A file that was edited by hand may hold a secret. The file is left as it is."""
        return masked_for_model(text, self._config.current.secrets)

    def _pins_newest_first(self) -> tuple[list[Entry], bool]:
        """And whether that order is settled, which it may not be while a writer is at work.

        A pin that was written by hand counts as newer than those added above it.
        """
        pins = list(self._store.entries("pinned"))
        if len(pins) < 2:
            return pins, True
        changes, is_settled = {}, True
        with suppress(StorageError):  # With no record to read, the file's order will do.
            changes = self._changes.last_changes("pinned", after_a_moment())
            is_settled = self._changes.record.is_caught_up()
        order = {key: number for number, key in enumerate(changes, 1)}
        ranks, last_added = {}, 0
        for position, pin in enumerate(pins):
            ranks[pin.id] = order.get(pin.id, last_added), position
            if pin.id in changes and changes[pin.id].position is None:
                last_added = max(last_added, order[pin.id])
        return sorted(pins, key=lambda pin: ranks[pin.id], reverse=True), is_settled
