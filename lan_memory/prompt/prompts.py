"""One whole prompt, or a running chat's fixed system prompt and its turn note."""

import threading
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, NamedTuple

from lan_memory.faults import Faults
from lan_memory.models import Caller, short_hash, well_formed
from lan_memory.mood import Moods
from lan_memory.mood.log import MoodRecord
from lan_memory.persona import Persona, Personas
from lan_memory.prompt.chats import Chat, SavedChats
from lan_memory.prompt.parts import Part, Parts, joined
from lan_memory.recall import Hit, Recall
from lan_memory.settings import Config
from lan_memory.store.files import Files
from lan_memory.text.budget import clip

if TYPE_CHECKING:
    from lan_memory.everos import Finding

MESSAGE_CHARACTERS = 200_000
_EARLIER_MESSAGES = 3
_EARLIER_BYTES = 2000
_CHATS_FOLLOWED = 200


class TurnPrompt(NamedTuple):
    """`head` goes early in the system prompt, `tail` last, and `note` after the user's message."""

    head: str
    tail: str
    note: str


@dataclass(frozen=True)
class Preview:
    parts: list[Part]
    hits: list[Hit]

    @property
    def text(self) -> str:
        return joined(*(part.text for part in self.parts))


class Prompts:
    def __init__(
        self,
        config: Config,
        parts: Parts,
        personas: Personas,
        moods: Moods,
        recall: Recall,
        digest: Callable[[Caller], str],
        findings: Callable[[str, Caller], Sequence["Finding"]],
    ) -> None:
        self._config, self._parts, self._personas = config, parts, personas
        self._moods, self._recall, self._digest = moods, recall, digest
        self._findings = findings
        self._chats = SavedChats(Files(config.data_dir))
        self._faults = Faults()
        self._mutex = threading.Lock()
        # In memory only, so that a chat that is off the record leaves no words on the disk.
        self._earlier: dict[str, list[str]] = {}
        self._unsaved: dict[str, Chat] = {}
        self._not_recalled: list[str] = []

    def preview(self, message: str, caller: Caller, persona: Persona | None = None) -> Preview:
        """Every part as it stands now. Nothing is stored. `persona` must be `prepared`."""
        if caller.subagent:
            return Preview([self._pins_for(caller)], [])
        persona, message = persona or self._personas.active(), _readable(message)
        hits = self._hits(message, caller, ())
        mood = self._latest_mood(persona)
        parts = [
            self._parts.soul(persona),
            self._parts.pins(),
            self._parts.mood(mood.mood if mood else None),
            self._parts.lore(self._personas.lore(message, persona=persona)),
            self._recalled(hits),
        ]
        shown = [hit for hit in hits if hit.entry.id in parts[-1].shown]
        everos = self._everos(message, caller, parts[-1])
        return Preview([*parts, everos] if everos.text else parts, shown)

    def briefing(self) -> dict[str, str]:
        """For other apps. No mood is asked for: they would show the block, and never report it."""
        persona = self._personas.get()
        persona = replace(persona, mood_contract=persona.contract_without_mood)
        soul = self._parts.soul(self._personas.prepared(persona))
        return {"persona": soul.text, "pins": self._parts.pins().text}

    def begin_turn(
        self, caller: Caller, message: str, *, compacted: bool = False, repeat: bool = False
    ) -> TurnPrompt:
        """The note holds only what is new to this chat.

        With `repeat`, for a caller that keeps no notes, it holds all that is newer than the
        system prompt, at every turn.
        """
        session, message = caller.session or "", _readable(message)
        saved = self._unsaved.get(session) or self._chats.load(session)
        chat = Chat() if saved is None or compacted else saved.model_copy(deep=True)
        persona = None if caller.subagent else self._personas.active(session)
        revision = persona.revision if persona else "subagent"
        pins, mood = self._pins_for(caller), self._latest_mood(persona)
        if chat.persona != revision:
            chat.persona, chat.pins, chat.mood = revision, pins.shown, mood.id if mood else ""
            chat.head = self._parts.soul(persona).text if persona else ""
            chat.tail = joined(pins.text, self._parts.mood(mood.mood if mood else None).text)
        told = chat.model_copy(deep=True) if repeat else chat
        sections = [self._pin_changes(told, pins), self._newer_mood(told, mood, session, repeat)]
        if persona:
            sections += self._about_message(told, message, caller, persona)
        if chat != saved or session in self._unsaved:
            self._save(session, chat)
        sections = list(filter(None, sections))
        note = self._parts.render("note", sections=sections) if sections else ""
        return TurnPrompt(chat.head, chat.tail, note)

    def erase(self, texts: Iterable[str]) -> None:
        with self._mutex:
            self._earlier.clear()
            self._unsaved.clear()
        self._chats.erase(texts)

    def erase_chat(self, session: str) -> None:
        with self._mutex:
            self._earlier.pop(session, None)
            self._unsaved.pop(session, None)
        self._chats.remove(session)

    def expire(self) -> None:
        self._chats.expire()

    def status(self) -> dict[str, object]:
        return {"recalledButLeftOut": self._not_recalled, "faults": self._faults.all()}

    def _pins_for(self, caller: Caller) -> Part:
        is_allowed = not caller.subagent or self._config.current.subagent_pins
        return self._parts.pins() if is_allowed else Part("pins")

    def _latest_mood(self, persona: Persona | None) -> MoodRecord | None:
        with self._faults.catching("Reading the latest mood"):
            return self._moods.latest(persona.id) if persona and self._config.current.mood else None
        return None

    def _hits(self, message: str, caller: Caller, earlier: Sequence[str]) -> list[Hit]:
        with self._faults.catching("Automatic recall"):
            return self._recall.for_turn(message, caller, earlier) if message.strip() else []
        return []

    def _recalled(self, hits: Sequence[Hit]) -> Part:
        part = self._parts.recalled(hits)
        self._not_recalled = list(part.left_out)
        return part

    def _everos(
        self, message: str, caller: Caller, recalled: Part, told: Sequence[str] = ()
    ) -> Part:
        found = self._findings(message, caller)
        lines = {each.id: each.line for each in found if short_hash(each.line) not in told}
        return self._parts.everos(lines, recalled)

    def _pin_changes(self, chat: Chat, pins: Part) -> str:
        live = pins.shown | pins.left_out
        withdrawn = [line for key, line in chat.pins.items() if key not in live]
        added = [line for key, line in pins.shown.items() if key not in chat.pins]
        if not withdrawn and not added:
            return ""
        chat.pins = {key: line for key, line in chat.pins.items() if key in live} | pins.shown
        return self._parts.render("pin_changes", withdrawn=withdrawn, added=added)

    def _newer_mood(self, chat: Chat, mood: MoodRecord | None, session: str, repeat: bool) -> str:
        # A mood from this chat's own reply is in its history already.
        if mood is None or mood.id == chat.mood or (mood.session == session and not repeat):
            return ""
        chat.mood = mood.id
        return self._parts.mood(mood.mood).text

    def _about_message(
        self, chat: Chat, message: str, caller: Caller, persona: Persona
    ) -> list[str]:
        session, digest = caller.session or "", ""
        earlier = self._follow(session, message)
        if not chat.briefed:
            with self._faults.catching("The digest of other chats"):
                digest, chat.briefed = self._digest(caller), True
        lore = self._parts.lore(
            self._personas.lore(
                message, session=session, exclude=chat.lore, earlier=earlier, persona=persona
            )
        )
        chat.lore += lore.shown
        hits = self._hits(message, caller, earlier)
        recalled = self._recalled(
            [h for h in hits if short_hash(self._parts.recalled_line(h)) not in chat.recalled]
        )
        everos = self._everos(message, caller, recalled, chat.recalled)
        chat.recalled += map(short_hash, [*recalled.shown.values(), *everos.shown.values()])
        return [digest, lore.text, recalled.text, everos.text]

    def _follow(self, session: str, message: str) -> list[str]:
        """Note the message, and return those before it."""
        with self._mutex:
            earlier = self._earlier.pop(session, [])
            latest = [clip(message, _EARLIER_BYTES)] if message.strip() else []
            self._earlier[session] = [*earlier, *latest][-_EARLIER_MESSAGES:]
            if len(self._earlier) > _CHATS_FOLLOWED:
                del self._earlier[next(iter(self._earlier))]
        return earlier

    def _save(self, session: str, chat: Chat) -> None:
        """On a full or read-only disk, the prompt still holds for as long as this process runs."""
        with self._mutex:
            self._unsaved[session] = chat
            if len(self._unsaved) > _CHATS_FOLLOWED:
                del self._unsaved[next(iter(self._unsaved))]
        with self._faults.catching("Saving a chat's prompt"):
            self._chats.save(session, chat)
            self._unsaved.pop(session, None)


def _readable(message: str) -> str:
    """No message is refused, as that would fail the turn. Of a huge one, the two ends are read."""
    if len(message) > MESSAGE_CHARACTERS:
        half = MESSAGE_CHARACTERS // 2
        message = f"{message[:half]}\n{message[-half:]}"
    return well_formed(message)
