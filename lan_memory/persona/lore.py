"""Which lore a chat is told, and why the rest is left out. The rules are SillyTavern's.

SillyTavern builds its prompt anew at each turn. Lan only appends, to keep the model's cache: what
every turn would have goes in the system prompt, and any other entry is told once and then stays.
"""

import random
import time
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Literal

from lan_memory.persona.lore_entry import LoreEntry, flag, key_list, number
from lan_memory.persona.lore_keys import ALL_PATTERNS_SECONDS, Scan
from lan_memory.persona.lorebook import Lorebook
from lan_memory.persona.macros import Macros, hidden_keys
from lan_memory.text.budget import byte_size, fit

STANDING_BYTES = 64 * 1024
TURN_BYTES = 16 * 1024

Outcome = Literal[
    "sent", "standing", "told", "no_room", "group", "chance", "delay", "secondary", "no_key", "off"
]

_MAX_SCANNED_CHARS = 20_000
_MAX_ROUNDS = 5


@dataclass(frozen=True)
class Lore:
    """An entry, ready for the prompt."""

    id: str
    content: str


@dataclass(frozen=True)
class Scene:
    """Where a chat stands. `earlier` holds the user's last messages, oldest first."""

    message: str
    earlier: Sequence[str] = ()
    reply: str = ""
    """What the character said last."""
    turn: str = ""
    """Seeds the chances, so that a turn's prompt is the same however often it is asked for."""
    turns_before: int = 0
    told: Collection[str] = ()

    @property
    def length(self) -> int:
        """In messages, with the greeting that SillyTavern opens with."""
        return 2 * max(self.turns_before, len(self.earlier)) + 2

    def lines(self, macros: Macros) -> list[str]:
        """Each begins with its speaker's name, which keys match too."""
        lines = []
        for said in self.earlier:
            lines += [f"{macros.char}:", f"{macros.user}: {said}"]
        return [*lines, f"{macros.char}: {self.reply}", f"{macros.user}: {self.message}"]


@dataclass
class Choice:
    lore: list[Lore] = field(default_factory=list)
    outcomes: dict[LoreEntry, Outcome] = field(default_factory=dict)
    keys: dict[LoreEntry, str] = field(default_factory=dict)
    """The key that woke each."""


def standing_lore(book: Lorebook, macros: Macros) -> Choice:
    """For the system prompt."""
    choice = Choice()
    entries = _ranked(entry for entry in book.entries if entry.is_standing)
    _fill(choice, book, entries, macros, STANDING_BYTES, "standing")
    return choice


def turn_lore(book: Lorebook, scene: Scene, macros: Macros) -> Choice:
    """What the last messages wake. Entries that only other lore wakes get room last.

    Those that were told already take their room too. Otherwise a book whose entries wake each other
    would fill every turn until all of it was in the chat.
    """
    choice = Choice(outcomes=standing_lore(book, macros).outcomes)
    choice.outcomes |= {entry: "off" for entry in book.all if not entry.can_fire}
    woken = _Waking(book, scene, macros, choice).run()
    _fill(choice, book, woken, macros, TURN_BYTES, "sent")
    choice.outcomes |= {entry: "told" for entry in woken if entry.id in scene.told}
    choice.lore = [lore for lore in choice.lore if lore.id not in scene.told]
    return choice


class _Waking:
    def __init__(self, book: Lorebook, scene: Scene, macros: Macros, choice: Choice) -> None:
        self._book, self._scene, self._macros, self._choice = book, scene, macros, choice
        self._lines = scene.lines(macros)
        self._deadline = time.monotonic() + ALL_PATTERNS_SECONDS
        self._lore_scans: list[Scan] = []
        self._scans: dict[int, Scan] = {}
        self._scores: dict[LoreEntry, int] = {}
        self._taken_groups: set[str] = set()

    def run(self) -> list[LoreEntry]:
        outcomes, woken = self._choice.outcomes, list[LoreEntry]()
        waiting = [entry for entry in self._book.entries if not entry.is_standing]
        standing = [entry for entry, outcome in outcomes.items() if outcome == "standing"]
        for is_recursion in [False, *[True] * (_MAX_ROUNDS - 1) * self._book.is_recursive]:
            called = {entry: None for entry in waiting if self._is_called(entry, is_recursion)}
            waiting = [entry for entry in waiting if entry not in called]
            new = _ranked(filter(self._is_lucky, self._one_of_each_group(list(called))))
            self._taken_groups.update(group for entry in new for group in entry.groups)
            woken += new
            sizes = (byte_size(entry.content) for entry in woken)
            has_room = sum(size for size in sizes if size <= TURN_BYTES) < TURN_BYTES
            if not (has_room and self._book.is_recursive and self._read([*new, *standing])):
                break
            standing = []
        return woken

    def _read(self, entries: list[LoreEntry]) -> bool:
        """Add their text to what is scanned. Returns whether there was any."""
        heard = (entry for entry in entries if not flag(entry.option("prevent_recursion")))
        text = "\n".join(entry.content for entry in heard)[:STANDING_BYTES]
        said = "\n".join([self._macros.expand(text), *hidden_keys(text)])
        self._lore_scans.append(Scan(said, self._macros, self._deadline))
        return bool(text)

    def _is_called(self, entry: LoreEntry, is_recursion: bool) -> bool:
        if is_recursion and flag(entry.option("exclude_recursion")):
            return False
        obstacle: Outcome | None = None
        if self._scene.length < entry.delay or (entry.waits_for_recursion and not is_recursion):
            obstacle = "delay"
        elif not entry.constant:
            obstacle = self._obstacle_in_keys(entry)
        if obstacle:
            self._choice.outcomes[entry] = obstacle
        return not obstacle

    def _obstacle_in_keys(self, entry: LoreEntry) -> Outcome | None:
        if not (primary := self._found(entry, entry.keys)):
            return "no_key"
        self._choice.keys[entry] = primary[0]
        also, barred = (
            key_list(entry.decorators.get(f"{n}_keys")) for n in ("additional", "exclude")
        )
        if self._found(entry, barred) or (also and not self._found(entry, also)):
            return "secondary"
        found, logic = len(self._found(entry, entry.secondary)), entry.option("selectiveLogic")
        has_all = found == len(entry.secondary)
        holds = {1: not has_all, 2: not found, 3: has_all}.get(int(number(logic, 0)), found > 0)
        self._scores[entry] = len(primary) + (0 if number(logic, 0) in (1, 2) else found)
        return None if holds or not entry.secondary else "secondary"

    def _found(self, entry: LoreEntry, keys: list[str]) -> list[str]:
        if not keys:
            return []
        depth = min(
            int(number(entry.option("scan_depth"), self._book.scan_depth)), len(self._lines)
        )
        if depth <= 0:
            return []
        if depth not in self._scans:
            text = "\n".join(self._lines[-depth:])[-_MAX_SCANNED_CHARS:]
            self._scans[depth] = Scan(text, self._macros, self._deadline)
        scans = [self._scans[depth], *self._lore_scans]
        how = {"exact_case": entry.exact_case, "whole_words": entry.whole_words}
        return [key for key in keys if any(scan.has(key, **how) for scan in scans)]

    def _one_of_each_group(self, called: list[LoreEntry]) -> list[LoreEntry]:
        best: dict[str, int] = {}
        for entry in called:
            best |= {
                name: max(best.get(name, 0), self._scores.get(entry, 0)) for name in entry.groups
            }

        def claim(entry: LoreEntry) -> tuple[bool, bool, float]:
            is_outscored = flag(entry.option("use_group_scoring")) and any(
                self._scores.get(entry, 0) < best[name] for name in entry.groups
            )
            if flag(entry.option("group_override")):
                return is_outscored, False, -entry.order
            # Drawn for the whole chat: a rival would contradict the entry that was told already.
            weight = max(number(entry.option("group_weight"), 100), 1e-9)
            return is_outscored, True, _dice(self._macros.seed, entry).expovariate(weight)

        taken, winners = set(self._taken_groups), [entry for entry in called if not entry.groups]
        for entry in sorted((entry for entry in called if entry.groups), key=claim):
            if taken.isdisjoint(entry.groups):
                winners.append(entry)
                taken.update(entry.groups)
            else:
                self._choice.outcomes[entry] = "group"
        return winners

    def _is_lucky(self, entry: LoreEntry) -> bool:
        turn = self._scene.turn or self._scene.message[:_MAX_SCANNED_CHARS]
        if entry.chance >= 100 or _dice(turn, entry).random() * 100 < entry.chance:
            return True
        self._choice.outcomes[entry] = "chance"
        return False


def _dice(seed: str, entry: LoreEntry) -> random.Random:
    return random.Random(f"{seed}:{entry.place}".encode("utf-8", "replace"))


def _ranked(entries: Iterable[LoreEntry]) -> list[LoreEntry]:
    return sorted(entries, key=lambda entry: -entry.priority)


def _fill(
    choice: Choice,
    book: Lorebook,
    ranked: list[LoreEntry],
    macros: Macros,
    budget: int,
    outcome: Outcome,
) -> None:
    """Take what fits, each text once, and put it in the book's order of insertion."""
    texts = {entry.id: macros.expand(entry.content).strip() for entry in ranked}
    kept = set(fit(texts, budget, lambda key: byte_size(texts[key]))[0])
    choice.outcomes |= {entry: outcome if entry.id in kept else "no_room" for entry in ranked}
    chosen = set(ranked)
    entries = sorted((entry for entry in book.entries if entry in chosen), key=lambda e: e.order)
    ids = dict.fromkeys(entry.id for entry in entries if entry.id in kept)
    choice.lore = [Lore(key, texts[key]) for key in ids if texts[key]]
