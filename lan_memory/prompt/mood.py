"""What a chat is told of the persona's latest mood."""

from dataclasses import dataclass

from lan_memory.caller import Caller
from lan_memory.chats.state import Told
from lan_memory.mood import Carried, Moods
from lan_memory.persona import Persona
from lan_memory.prompt.parts import Parts
from lan_memory.runtime.faults import Faults


@dataclass(frozen=True)
class MoodTeller:
    faults: Faults
    moods: Moods
    parts: Parts

    def latest(self, persona: Persona | None, caller: Caller) -> Carried | None:
        with self.faults.catching("Reading the latest mood"):
            return self.moods.to_send(persona.id, caller) if persona else None
        return None

    def is_kept(self, mood: Carried) -> bool:
        with self.faults.catching("Reading the latest mood"):
            return self.moods.still_has(mood.record)
        return True

    def for_system_prompt(self, chat: Told, mood: Carried | None) -> str:
        """However little of it is left, it still goes when its turn is forgotten."""
        chat.mood, chat.mood_origin = (mood.record.id, mood.record.origin) if mood else ("", None)
        return self.parts.mood(mood).text

    def for_note(self, chat: Told, mood: Carried | None, session: str, repeat: bool) -> str:
        if mood is None or mood.record.id == chat.mood:
            return ""
        if mood.record.session == session and not repeat:  # It is in the chat's history already.
            return ""
        chat.mood = mood.record.id
        return self.parts.mood(mood).text
