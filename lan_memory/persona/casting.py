"""Which persona speaks in a chat: the chat's own choice, else its project's, else the setting."""

from dataclasses import replace

from pydantic import BaseModel, ValidationError

from lan_memory.caller import GLOBAL_SCOPE, Caller, is_story, story_scope
from lan_memory.errors import NotFoundError, StorageError, describe
from lan_memory.persona.persona import Persona
from lan_memory.persona.personas import Personas
from lan_memory.settings import Config
from lan_memory.settings.persona import DEFAULT_PERSONA
from lan_memory.store import Store
from lan_memory.text.encoding import json_file, well_formed

CASTING_FILE = "casting.json"


class Choices(BaseModel, extra="allow", defer_build=True):
    """Personas' ids, by chat and by project."""

    chats: dict[str, str] = {}
    projects: dict[str, str] = {}


class Casting:
    def __init__(self, store: Store, config: Config, personas: Personas) -> None:
        self._store, self._config, self._personas = store, config, personas
        self._read: tuple[str, Choices, str] = "", Choices(), ""

    @property
    def choices(self) -> Choices:
        return self._load()[1]

    def placed(self, caller: Caller) -> Caller:
        """With its persona. One that keeps its own memory has its story in place of a project."""
        if caller.guest:
            return replace(caller, persona=self._guests_voice(caller))
        if caller.persona and is_story(caller.project):
            return caller
        choices = self.choices
        chat = choices.chats.get(caller.session or "") or choices.chats.get(caller.parent or "")
        ids = [caller.project or GLOBAL_SCOPE, *caller.aliases]
        project = next(filter(None, map(choices.projects.get, ids)), None)
        chosen = caller.persona or chat or project
        try:
            persona = self._personas.get(chosen)
            if not caller.persona and chosen and chosen != persona.id:
                raise NotFoundError(chosen)  # A namesake does not inherit a deleted one's chats.
        except (NotFoundError, StorageError):
            # Another speaks meanwhile. The chat may be a story, so it stays apart.
            return replace(
                caller, persona=self._personas.get().id, project=story_scope(chosen or "")
            )
        if persona.own_memory:
            return replace(caller, persona=persona.id, project=story_scope(persona.id))
        return replace(caller, persona=persona.id)

    def suits_any_chat(self, caller: Caller) -> bool:
        """Whether a placed caller's persona may stand in for whoever speaks in another chat.

        A card may not, since its text can hold the user's name.
        """
        if caller.subagent or is_story(caller.project):
            return False
        usual = self._personas.get()
        return caller.persona == usual.id and not usual.card

    def use(
        self, reference: str | None, caller: Caller, *, chat: str = "", project: str = ""
    ) -> Persona:
        """For one chat or one project. With no `reference`, its choice is taken back."""
        persona = self._personas.get(reference)
        with self._store.change(caller, "choose persona") as draft:
            _, choices, fault = self._load()
            if fault:
                raise StorageError(fault)
            choices = choices.model_copy(deep=True)
            chosen = choices.chats if chat else choices.projects
            chosen.pop(key := well_formed(chat or project), None)
            chosen |= {key: persona.id} if reference else {}
            draft.put_file(CASTING_FILE, json_file(choices.model_dump()))
        return persona

    def follow(self, caller: Caller) -> None:
        """A branch keeps its parent's persona, whatever the parent does later."""
        chats = self.choices.chats
        if caller.session and caller.session not in chats and caller.parent in chats:
            self.use(chats[caller.parent], replace(caller, automatic=True), chat=caller.session)

    def faults(self) -> list[str]:
        _, choices, fault = self._load()
        missing = {*choices.projects.values()} - set(self._personas.library.ids())
        gone = (
            f"A project's persona, {name}, is gone, so its chats keep apart from your memory. "
            "Choose another with `lan-memory persona use NAME --project`."
            for name in sorted(missing)
        )
        return [*filter(None, [fault]), *gone]

    def _guests_voice(self, caller: Caller) -> str:
        """Nobody's, unless the user has asked for it. A story's persona has a stand-in."""
        if self._config.current.persona_in_apps:
            for persona in (None, self._personas.get().id, DEFAULT_PERSONA):
                cast = self.placed(replace(caller, guest=False, persona=persona))
                if not is_story(cast.project):
                    return cast.persona or ""
        return ""

    def _load(self) -> tuple[str, Choices, str]:
        """While the file is damaged, the last good choices stand."""
        signature, read = self._store.files.signature(CASTING_FILE), self._read
        if signature != read[0]:
            try:
                text = (self._store.files.read_text(CASTING_FILE) or "").strip()
                read = signature, Choices.model_validate_json(text or "{}"), ""
            except (ValidationError, StorageError) as error:
                cause = describe(error) if isinstance(error, ValidationError) else error
                path = self._store.root / CASTING_FILE
                read = signature, read[1], f"{path} is not used ({cause}). Mend it or delete it."
            self._read = read
        return read
