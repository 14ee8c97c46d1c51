"""One whole prompt, or a running chat's fixed system prompt and its turn note."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

from lan_memory.caller import Caller, is_story
from lan_memory.chats.bond import Bond, Bonds
from lan_memory.chats.chats import Chats
from lan_memory.chats.focus import Focus
from lan_memory.chats.state import Told
from lan_memory.chats.turns import Opening, Privacy
from lan_memory.ids import fingerprint
from lan_memory.mood import Carried
from lan_memory.persona import Persona, Personas, Scene
from lan_memory.prompt.agenda import AgendaNotes
from lan_memory.prompt.bond import bond_part
from lan_memory.prompt.changes import as_told, pin_changes, profile_changes
from lan_memory.prompt.history import branched, shortened
from lan_memory.prompt.mood import MoodTeller
from lan_memory.prompt.parts import Part, Parts, joined
from lan_memory.prompt.recalling import Recaller, readable
from lan_memory.prompt.reminders import mood_reminder
from lan_memory.recall import Hit
from lan_memory.runtime.erasure import Reach
from lan_memory.runtime.faults import Faults
from lan_memory.runtime.forgotten import Forgotten
from lan_memory.settings import Config
from lan_memory.settings.persona import DEFAULT_PERSONA

_MOST_REMEMBERED = 500


class TurnPrompt(NamedTuple):
    """`head` goes early in the system prompt, `tail` last, and `note` after the user's message."""

    head: str
    tail: str
    note: str


class Loaded(NamedTuple):
    """A chat's saved prompt, and what was forgotten when it was read."""

    session: str
    told: Told | None
    forgotten: Reach


@dataclass(frozen=True)
class Preview:
    parts: list[Part]
    hits: list[Hit]

    @property
    def text(self) -> str:
        return joined(*(part.text for part in self.parts))


@dataclass
class Prompts:
    config: Config
    faults: Faults
    forgotten: Forgotten
    chats: Chats
    parts: Parts
    personas: Personas
    bonds: Bonds
    mood: MoodTeller
    recaller: Recaller
    focus: Focus
    agenda: AgendaNotes
    is_learning_news: Callable[[Caller], bool]

    def preview(self, opening: Opening, persona: Persona | None = None) -> Preview:
        """Every part as it stands now. Nothing is stored. `persona` must be `prepared`."""
        caller = opening.caller
        if caller.subagent:
            return Preview([self._pins_for(caller), self.profile_for(caller)], [])
        persona, message = (
            persona or self.personas.active("", caller.persona),
            readable(opening.message),
        )
        profile = self.profile_for(caller)
        hits = self.recaller.hits(opening, (), profile.shown)
        parts = [
            self.parts.soul(persona),
            self._pins_for(caller),
            profile,
            bond_part(self._bond(persona, caller), self.parts),
            self.parts.mood(self.mood.latest(persona, caller)),
            self.parts.lore(self.personas.lore(persona, Scene(message)).lore),
            recalled := self.recaller.part(hits),
        ]
        further = [
            self.agenda.preview(caller),
            self.recaller.found_outside(opening, recalled),
            Part("privacy", self.privacy(Told(), opening.privacy)),
        ]
        shown = [hit for hit in hits if hit.entry.id in recalled.shown]
        return Preview([*parts, *(part for part in further if part.text)], shown)

    def briefing(self) -> dict[str, str]:
        """For other apps. No mood is asked for: they would show the block, and never report it."""
        persona = self.personas.get()
        if persona.own_memory:  # These apps have the user's memory, so no story is told in them.
            persona = self.personas.get(DEFAULT_PERSONA)
        persona = replace(persona, mood_contract=persona.contract_without_mood)
        soul = self.parts.soul(self.personas.prepared(persona))
        agenda = self.agenda.preview(Caller(), is_followed=False)
        return {"persona": soul.text, "pins": self.parts.pins().text, "agenda": agenda.text}

    def for_turn(
        self, opening: Opening, *, compacted: bool = False, repeat: bool = False
    ) -> TurnPrompt:
        """The note holds only what is new to this chat.

        With `repeat`, for a caller that keeps no notes, it holds all that is newer than the
        system prompt, at every turn.
        """
        caller, session = opening.caller, opening.caller.session or ""
        loaded = self.load(session)
        saved = loaded.told
        chat = Told() if compacted else (saved or self._inherited(caller)).model_copy(deep=True)
        if chat.outdated:
            chat.persona, chat.outdated = "", False
        story = (caller.project or "") if is_story(caller.project) else ""
        if chat.story != story:  # Not even to take it back is one world's text told to the other.
            chat = Told(story=story)
        persona = None if caller.subagent else self.personas.active(session, caller.persona)
        pins, mood = self._pins_for(caller), self.mood.latest(persona, caller)
        profile = self.profile_for(caller)
        news = [key for key in pins.shown if key not in chat.pins]
        news += [key for key, line in as_told(profile).items() if chat.profile.get(key) != line]
        self.chats.receipts.give(caller.origin, profile=news)
        self._keep_system_prompt(chat, caller, persona, pins, profile, mood)
        told = chat.model_copy(deep=True) if repeat else chat
        sections = [
            pin_changes(told, pins, self.parts, self.forgotten.reach),
            profile_changes(told, profile, self.parts, caller),
            self.mood.for_note(told, mood, session, repeat),
        ]
        if persona:
            sections.append(self.agenda.for_turn(told, opening))
            sections += [*self._about_message(told, opening, persona), self._news(caller)]
        sections.append(self.privacy(told, opening.privacy))
        reminder = ""
        if persona:
            reminder = mood_reminder(told, persona, opening.lapses, self.parts, repeat=repeat)
        if chat != saved:
            self.save(loaded, chat)
        if not saved or chat.tail != saved.tail:
            self._erase_late(chat, caller, persona, mood)
        sections = list(filter(None, sections))
        note = self.parts.render("note", sections=sections) if sections else ""
        return TurnPrompt(chat.head, chat.tail, "\n".join(filter(None, [note, reminder])))

    def after_compaction(self, opening: Opening, notes: str) -> TurnPrompt:
        """In mid-turn the host has its system prompt already, so the next turn rebuilds that."""
        session = opening.caller.session or ""
        if (before := self.load(session)).told:
            self.save(before, shortened(before.told, notes))
        prompt = self.for_turn(opening)
        if (after := self.load(session)).told:
            self.save(after, after.told.model_copy(update={"outdated": True}))
        return prompt

    def branch(self, caller: Caller, notes: str) -> bool:
        """Returns whether the last word of the branch's history is that it is off the record."""
        off, on = (notes.rfind(self.parts.render("privacy", privacy=p)) for p in ("chat", ""))
        if not (loaded := self.load(caller.session or "")).told:
            told = self._inherited(caller, notes)
            self.save(loaded, told.model_copy(update={"off_record": off > on}))
        return off > on

    def _erase_late(
        self, chat: Told, caller: Caller, persona: Persona | None, mood: Carried | None
    ) -> None:
        """For a new system prompt: a chat's erasure leaves no mark that `save` could go by."""
        gone = set(chat.bond.values())
        if persona and gone:
            gone -= {note.origin for note in self._bond(persona, caller).notes}
        if mood and mood.record.origin == chat.mood_origin and not self.mood.is_kept(mood):
            gone.add(mood.record.origin)
        if gone and (loaded := self.load(caller.session or "")).told:
            self.save(loaded, loaded.told.without(Reach(frozenset(gone))))

    def _inherited(self, caller: Caller, notes: str | None = None) -> Told:
        """A branch has its parent's history, and so its prompt."""
        parent = self.chats.told.get(caller.parent) if caller.parent else None
        return branched(parent, notes) if parent and not caller.subagent else Told()

    def _keep_system_prompt(
        self,
        chat: Told,
        caller: Caller,
        persona: Persona | None,
        pins: Part,
        profile: Part,
        mood: Carried | None,
    ) -> None:
        """It stays as it began, unless the persona changed or something in it was forgotten."""
        revision = persona.revision if persona else "subagent"
        still_true = {*pins.fingerprints.values(), *profile.fingerprints.values()}
        is_same = chat.persona == revision and not chat.rests_on(self.forgotten.reach, still_true)
        bond = self._bond(persona, caller) if persona and (chat.bond or not is_same) else Bond()
        if is_same and chat.bond.keys() <= {fingerprint(note.text) for note in bond.notes}:
            return
        past = bond_part(bond, self.parts)
        chat.bond = {past.fingerprints[n.id]: n.origin for n in bond.notes if n.id in past.shown}
        chat.persona = revision
        chat.head = self.parts.soul(persona).text if persona else ""
        chat.tail = joined(
            pins.text, profile.text, past.text, self.mood.for_system_prompt(chat, mood)
        )
        chat.holds = [pins.fingerprints[key] for key in pins.shown]
        chat.holds += profile.fingerprints.values()
        # A host may keep the old prompt in its history, so what has ended is still told of.
        chat.pins |= pins.shown
        chat.fingerprints |= pins.fingerprints
        chat.profile, chat.profile_in_tail = chat.profile | as_told(profile), list(profile.shown)

    def _pins_for(self, caller: Caller) -> Part:
        is_allowed = not caller.subagent or self.config.current.subagent_pins
        return self.parts.pins() if is_allowed and not is_story(caller.project) else Part("pins")

    def _bond(self, persona: Persona, caller: Caller) -> Bond:
        with self.faults.catching("Reading the bond"):
            bond = self.bonds.get(persona.id, own_memory=is_story(caller.project))
            return bond.within(caller.project)
        return Bond()

    def profile_for(self, caller: Caller) -> Part:
        with self.faults.catching("Reading the profile"):
            return self.parts.profile(caller)
        return Part("profile")

    def _news(self, caller: Caller) -> str:
        with self.faults.catching("Announcing that Lan learns"):
            return self.parts.render("learning_news") if self.is_learning_news(caller) else ""
        return ""

    def _about_message(self, chat: Told, opening: Opening, persona: Persona) -> list[str]:
        caller, message, earlier = opening.caller, readable(opening.message), opening.earlier
        session = caller.session or ""
        turns = self.chats.get(session).turns if persona.lore_count else 0
        scene = Scene(message, earlier, opening.last_reply, caller.turn or "", turns, chat.lore)
        lore = self.parts.lore(self.personas.lore(persona, scene, session).lore)
        chat.lore += lore.shown
        return [self.digest_for(chat, caller), lore.text, *self.recaller.for_turn(chat, opening)]

    def digest_for(self, chat: Told, caller: Caller) -> str:
        digest = ""
        if not chat.briefed:
            with self.faults.catching("The digest of other chats"):
                digest, chat.briefed = self.focus.digest(caller), True
        return digest

    def privacy(self, chat: Told, privacy: Privacy) -> str:
        was_off, chat.off_record = chat.off_record, privacy == "chat"
        return self.parts.render("privacy", privacy=privacy) if privacy or was_off else ""

    def load(self, session: str) -> Loaded:
        forgotten = self.forgotten.reach  # First, so that nothing falls between the two.
        return Loaded(session, self.chats.told.get(session), forgotten)

    def save(self, loaded: Loaded, chat: Told) -> None:
        """No turn waits for an erasure, so one may have passed the file since it was `loaded`."""
        session, before, known = loaded
        chat.recalled, chat.lore = chat.recalled[-_MOST_REMEMBERED:], chat.lore[-_MOST_REMEMBERED:]
        if before and chat.tail and chat.tail == before.tail:
            now = self.chats.told.get(session)
            chat = chat if now and now.tail else chat.without_system_prompt()
        self._write(session, chat)
        if (forgotten := self.forgotten.reach) is not known:
            since = Reach(forgotten.turns, fingerprints=forgotten.fingerprints - known.fingerprints)
            if (rest := chat.without(since)) != chat:
                self._write(session, rest)

    def _write(self, session: str, chat: Told) -> None:
        with self.faults.catching("Saving a chat's prompt"):
            # A turn is waiting, and a power cut would cost only the provider's cache.
            self.chats.told.save(self.chats.told.path(session), chat, sync=False)
