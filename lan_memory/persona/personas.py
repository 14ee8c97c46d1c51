"""Choosing and reading personas, and making one ready for a prompt."""

from contextlib import suppress
from dataclasses import replace

from lan_memory.caller import GLOBAL_SCOPE, story_scope
from lan_memory.errors import NotFoundError, StorageError
from lan_memory.persona.containers import packed_in_png
from lan_memory.persona.conversion import card_from_persona
from lan_memory.persona.library import Library, with_edits
from lan_memory.persona.lore import Choice, Scene, standing_lore, turn_lore
from lan_memory.persona.lorebook import Lorebook
from lan_memory.persona.macros import Macros
from lan_memory.persona.packs import PACKS, pack
from lan_memory.persona.persona import Persona
from lan_memory.persona.pictures import blank_picture
from lan_memory.persona.user_name import UserNames
from lan_memory.settings import Config
from lan_memory.settings.persona import DEFAULT_PERSONA
from lan_memory.store import Store
from lan_memory.store.entry import Row
from lan_memory.text.fences import neutralised
from lan_memory.text.templates import Templates

_DEFAULT_USER = {"zh": "用户", "en": "User"}


class Personas:
    """A `reference` is a persona's id or name. `None` means the one in use."""

    def __init__(self, store: Store, config: Config, templates: Templates) -> None:
        self._config, self._user_names = config, UserNames(store)
        self._templates = templates
        self.library = Library(store.files, config, self._templates)

    def active(self, session: str = "", reference: str | None = None) -> Persona:
        """The persona in use, ready for the prompt. A broken file never fails the turn."""
        return self.prepared(self.get(reference), session)

    def prepared(self, persona: Persona, session: str = "") -> Persona:
        """With its constant lore, a card's macros resolved, and no mood while moods are off."""
        if not self._config.current.mood:
            persona = replace(persona, mood_contract=persona.contract_without_mood)
        if persona.card:  # Only cards have macros. Any other text arrives as it was written.
            expand = self.macros(persona, session).expand
            persona = replace(
                persona,
                soul=expand(persona.soul),
                mood_contract=expand(persona.mood_contract),
                greeting=expand(persona.greeting),
            )
        book = self._lorebook(persona)
        if book.entries and (lore := standing_lore(book, self.macros(persona, session)).lore):
            lines, language = [neutralised(e.content) for e in lore], self._config.current.language
            text = self._templates.render("lore", language=language, lines=lines, constant=True)
            persona = replace(persona, soul=f"{persona.soul}\n\n{text}")
        return persona

    def lore(self, persona: Persona, scene: Scene, session: str = "") -> Choice:
        """What a turn wakes. Before the first reply, the greeting is what was said last."""
        if not (book := self._lorebook(persona)).all:
            return Choice()
        if not (scene.earlier or scene.turns_before or scene.reply):
            scene = replace(scene, reply=persona.greeting)
        return turn_lore(book, scene, self.macros(persona, session))

    def get(self, reference: str | None = None) -> Persona:
        """As the user edits it: macros unresolved, contract whole."""
        return self._read(self.resolve(reference)) if reference else self._in_use()[0]

    def all(self) -> tuple[list[Persona], list[str]]:
        """Every persona that can be read, and the faults of the rest."""
        personas, faults = [], self._in_use()[1]
        for persona_id in self.library.ids():
            try:
                personas.append(self.library.read(persona_id))
            except StorageError as error:
                faults.append(str(error))
                personas += [self._read(persona_id)] if persona_id in PACKS else []
        return personas, list(dict.fromkeys(faults))

    def use(self, reference: str) -> Persona:
        persona = self.get(reference)
        self._config.save({"persona": persona.id})
        return persona

    def export_card(self, reference: str | None = None) -> Row:
        persona = self.get(reference)
        original = self.library.original(persona.id)
        return card_from_persona(persona, original, self.library.lorebook(persona.id))

    def export_png(self, reference: str | None = None) -> bytes:
        """The card inside its picture, or inside a blank one."""
        picture = self.library.pictures.read(self.get(reference).picture) or blank_picture()
        return packed_in_png(self.export_card(reference), picture)

    def status(self) -> dict[str, object]:
        persona, faults = self._in_use()
        others = [fault for fault in self.library.faults() if fault not in "".join(faults)]
        return {"id": persona.id, "name": persona.name, "faults": [*faults, *others]}

    def resolve(self, reference: str | None) -> str:
        """The id that a reference stands for."""
        if not reference:
            return self.get().id
        if reference in PACKS or reference in (ids := self.library.ids()):
            return reference
        wanted = reference.strip().casefold()
        for persona_id in ids:
            if wanted == persona_id.casefold():
                return persona_id
        for persona_id in ids:
            if wanted in map(str.casefold, self._names(persona_id)):
                return persona_id
        raise NotFoundError(
            f"There is no persona {reference[:100]!r}. `lan-memory persona list` shows them."
        )

    def macros(self, persona: Persona, session: str = "") -> Macros:
        nickname = persona.card.text("nickname") if persona.card else ""
        return Macros(nickname or persona.name, self.user_name(persona), session)

    def user_name(self, persona: Persona) -> str:
        """The setting, else a name in the profile that this persona is allowed to see."""
        settings = self._config.current
        if settings.user_name:
            return settings.user_name
        with suppress(StorageError):  # The profile reports it.
            scope = story_scope(persona.id) if persona.own_memory else GLOBAL_SCOPE
            if name := self._user_names.in_scope(scope):
                return name
        return _DEFAULT_USER[settings.language]

    def _lorebook(self, persona: Persona) -> Lorebook:
        with suppress(StorageError):  # `status` reports it.
            return self.library.lorebook(persona.id)
        return Lorebook({})

    def _names(self, persona_id: str) -> list[str]:
        names = []
        if persona_id in PACKS:
            names += [pack(persona_id, "zh").name, pack(persona_id, "en").name]
        with suppress(StorageError):
            names.append(self.library.read(persona_id).name)
        return names

    def _read(self, persona_id: str) -> Persona:
        """A built-in persona outlives its broken files, and a reset then clears its edits."""
        try:
            return self.library.read(persona_id)
        except StorageError:
            if persona_id not in PACKS:
                raise
        original = self.library.original(persona_id)
        with suppress(StorageError):
            return with_edits(original, self.library.edits(persona_id))
        return replace(original, edited=True)

    def _in_use(self) -> tuple[Persona, list[str]]:
        chosen = self._config.current.persona or DEFAULT_PERSONA
        try:
            chosen = self.resolve(chosen)
            return self.library.read(chosen), []
        except (NotFoundError, StorageError) as error:
            stand_in = self._read(chosen if chosen in PACKS else DEFAULT_PERSONA)
            return stand_in, [f"{error} Meanwhile the built-in {stand_in.name} speaks."]
