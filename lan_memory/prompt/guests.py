"""What a chat in another app is told. Lan has no system prompt there, and only so much room.

Each note has what the chat does not know yet, the most needed first. What finds no room does not
count as told, so it comes with the next note.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

from lan_memory.caller import Caller
from lan_memory.chats.state import Told
from lan_memory.chats.turns import Opening
from lan_memory.ids import short_hash
from lan_memory.persona.casting import Casting
from lan_memory.prompt.changes import as_told, pin_changes, profile_changes
from lan_memory.prompt.parts import RECALL_BYTES, joined
from lan_memory.prompt.prompts import Prompts
from lan_memory.text.budget import byte_size

CONTEXT_LIMIT = 9900
"""Claude Code takes 10,000 characters from a hook, and Codex about as many bytes."""

_GAP = len("\n\n")


class Room(NamedTuple):
    left: int
    size: Callable[[str], int]

    def fits(self, text: str) -> bool:
        return self.size(text) + _GAP <= self.left

    def after(self, text: str) -> "Room":
        return Room(self.left - self.size(text) - _GAP * bool(text), self.size)


@dataclass
class Guests:
    prompts: Prompts
    casting: Casting

    def tell(self, opening: Opening, room: Room, *, anew: bool = False) -> str:
        """`anew` is for a chat that begins, or that has lost its history to a compaction."""
        prompts = self.prompts
        loaded = prompts.load(opening.caller.session or "")
        saved = loaded.told
        chat = saved.model_copy(deep=True) if saved and not anew else Told(holds=[])
        privacy = prompts.privacy(chat, opening.privacy)
        room, sections = room.after(self._note([privacy])), []
        steps = self._pins, self._profile, self._recalled, self._agenda, self._digest, self._voice
        for step in steps:
            trial = chat.model_copy(deep=True)
            if room.fits(text := step(trial, opening, room)):
                chat, room = trial, room.after(text)
                sections.append(text)
        if chat != saved:
            prompts.save(loaded, chat)
        sections = list(filter(None, [*sections, privacy]))
        return self._note(sections) if sections else ""

    def is_voice_too_long(self) -> bool:
        persona = self.casting.placed(Caller(guest=True)).persona
        return bool(persona) and byte_size(self._note([self._soul(persona, "")])) > CONTEXT_LIMIT

    def _note(self, sections: list[str]) -> str:
        return self.prompts.parts.render("note", sections=sections)

    def _pins(self, chat: Told, opening: Opening, room: Room) -> str:
        parts, is_first = self.prompts.parts, not chat.pins
        pins = parts.pins()
        changes = pin_changes(chat, pins, parts, self.prompts.forgotten.reach)
        if is_first:
            return pins.text
        return changes if room.fits(changes) else joined(parts.render("pins_replaced"), pins.text)

    def _profile(self, chat: Told, opening: Opening, room: Room) -> str:
        parts, caller = self.prompts.parts, opening.caller
        room = room._replace(left=room.left - RECALL_BYTES * bool(opening.message))
        profile = self.prompts.profile_for(caller)
        if chat.profile:
            return profile_changes(chat, profile, parts, caller, room.left - _GAP)
        if not room.fits(profile.text):
            profile = parts.profile_within(caller, max(room.left - _GAP, 0))
        chat.profile = as_told(profile)
        return profile.text

    def _recalled(self, chat: Told, opening: Opening, room: Room) -> str:
        return joined(*self.prompts.recaller.for_turn(chat, opening)) if opening.message else ""

    def _agenda(self, chat: Told, opening: Opening, room: Room) -> str:
        """Asking how a thing went is done once, and is left to a chat where the persona lives."""
        text = self.prompts.agenda.preview(opening.caller, is_followed=False).text
        before, chat.agenda = chat.agenda, short_hash(text, 10)
        return text if chat.agenda != before else ""

    def _digest(self, chat: Told, opening: Opening, room: Room) -> str:
        return self.prompts.digest_for(chat, opening.caller)

    def _voice(self, chat: Told, opening: Opening, room: Room) -> str:
        soul = self._soul(opening.caller.persona, opening.caller.session or "")
        before, chat.persona = chat.persona, soul and short_hash(soul)
        if chat.persona == before:
            return ""
        return joined(self.prompts.parts.render("voice_ended") if before else "", soul)

    def _soul(self, persona_id: str | None, session: str) -> str:
        if not persona_id:
            return ""
        personas = self.prompts.personas
        persona = personas.get(persona_id)
        persona = replace(persona, mood_contract=persona.contract_without_mood)
        return self.prompts.parts.soul(personas.prepared(persona, session)).text
