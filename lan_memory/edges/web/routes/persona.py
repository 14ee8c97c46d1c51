"""Personas: choosing, editing, trying, and cards in and out."""

import base64
from typing import Annotated

from pydantic import BeforeValidator, Field

from lan_memory.caller import Caller
from lan_memory.edges.terminal import MAX_MESSAGE_CHARS
from lan_memory.edges.terminal.trial import try_message
from lan_memory.edges.web.endpoint import Input, Json, Router
from lan_memory.errors import InvalidInputError
from lan_memory.network import MAX_BODY_BYTES
from lan_memory.persona import Persona
from lan_memory.persona.cards import MAX_CARD_BYTES, read_card
from lan_memory.persona.editor import KEEPS_APART, checked_edits
from lan_memory.persona.library import with_edits
from lan_memory.wiring import Core

router = Router()
Reference = Annotated[str, Field(min_length=1, max_length=200, description="An id or a name.")]
# The JavaScript plugin ignored a text that was not a string, and its callers may rely on that.
Text = Annotated[str | None, BeforeValidator(lambda text: text if isinstance(text, str) else None)]


class Named(Input):
    id: Reference


class Which(Input):
    id: Reference | None = Field(None, description="Default: the persona in use.")


class Seen(Which):
    revision: str | None = Field(None, description="As last read. A stale one gets 409.")


class Edit(Seen):
    soul: Text = None
    mood_contract: Text = None
    name: Text = None


class NewPersona(Input):
    name: str
    soul: str | None = None
    mood_contract: str | None = None
    copy_of: Reference | None = Field(None, description="A persona to start from, with its lore.")


class CardFile(Input):
    data: str = Field(description="A JSON, PNG or CHARX file of up to 20 MB, in base64.")


class Trial(Which):
    message: str = Field("", max_length=MAX_MESSAGE_CHARS)
    soul: str | None = Field(None, description="Unsaved text to try.")
    mood_contract: str | None = Field(None, description="Unsaved text to try.")
    project: str | None = Field(None, max_length=200, description="Recall as in this project.")
    reply: bool = Field(True, description="Ask the model too, if there is one.")


def _done(persona: Persona) -> Json:
    return {"ok": True, "persona": persona.as_json()}


@router.route("GET", "/personas")
def list_personas(core: Core) -> Json:
    """Every persona, and which one is in use."""
    personas, faults = core.personas.all()
    items = [persona.summary() for persona in personas]
    return {"active": core.personas.get().id, "items": items, "faults": faults}


@router.route("POST", "/personas")
def create_persona(core: Core, caller: Caller, body: NewPersona) -> Json:
    """Make a persona. It is not switched to."""
    editor, contract = core.persona_editor, body.mood_contract
    if body.copy_of:
        return _done(editor.copy(caller, body.copy_of, body.name, body.soul, contract))
    return _done(editor.create(caller, body.name, body.soul or "", contract))


@router.route("DELETE", "/personas")
def delete_persona(core: Core, caller: Caller, query: Named) -> Json:
    """Move a persona that is not built in to the trash. `operation` undoes it."""
    return {"ok": True, "operation": core.persona_editor.delete(caller, query.id)}


@router.route("GET", "/personas/trash")
def deleted_personas(core: Core) -> Json:
    """Deleted personas, newest first. `days` is how long they are listed; 0 is for ever."""
    items = [deleted.as_json() for deleted in core.persona_trash.items()]
    return {"days": core.config.current.trash_days, "items": items}


@router.route("POST", "/personas/restore")
def restore_persona(core: Core, caller: Caller, body: Named) -> Json:
    """Bring a persona back from the trash, with its moods, bond and story."""
    return _done(core.persona_trash.restore(caller, body.id))


@router.route("GET", "/persona")
def read_persona(core: Core, query: Which) -> Json:
    """A persona's `soul` and `moodContract`, and the `revision` to save it with."""
    persona = core.personas.get(query.id)
    return persona.as_json() | {"userName": core.personas.user_name(persona)}


@router.route("PUT", "/persona")
def edit_persona(core: Core, caller: Caller, body: Edit) -> Json:
    """Replace the texts that are given. They apply from the next turn."""
    texts = {"name": body.name, "soul": body.soul, "contract": body.mood_contract}
    return _done(core.persona_editor.edit(caller, body.id, revision=body.revision, **texts))


@router.route("POST", "/persona/use")
def use_persona(core: Core, body: Named) -> Json:
    """Switch to a persona, in every chat that has not chosen another."""
    return _done(core.personas.use(body.id))


@router.route("POST", "/persona/reset")
def reset_persona(core: Core, caller: Caller, body: Seen) -> Json:
    """Go back to the built-in text, or to the imported card."""
    return _done(core.persona_editor.reset(caller, body.id, body.revision))


@router.route("GET", "/persona/versions")
def persona_versions(core: Core, query: Which) -> Json:
    """Earlier texts, newest first. To restore one, save it."""
    return {"items": [version.as_json() for version in core.persona_editor.versions(query.id)]}


@router.route("POST", "/persona/import", max_body=MAX_CARD_BYTES * 4 // 3 + MAX_BODY_BYTES)
def import_card(core: Core, caller: Caller, body: CardFile) -> Json:
    """Make a persona from a character card, or add a lorebook to the one in use."""
    try:
        data = base64.b64decode(body.data)
    except ValueError as error:
        raise InvalidInputError("data: send the card's file in base64.") from error
    card = read_card(data)
    persona = core.persona_editor.import_card(card, caller)
    note = KEEPS_APART if persona.own_memory and not card.is_lorebook else ""
    return _done(persona) | {"warnings": card.warnings, "note": note}


@router.route("GET", "/persona/export")
def export_card(core: Core, query: Which) -> Json:
    """The persona as a V3 character card."""
    return core.personas.export_card(query.id)


@router.route("POST", "/persona/try")
def try_persona(core: Core, caller: Caller, body: Trial) -> Json:
    """A message's prompt, its parts and memories, and a model's reply. Nothing is stored."""
    draft = checked_edits(soul=body.soul, contract=body.mood_contract)
    persona = with_edits(core.personas.get(body.id), draft)
    asker = Caller(caller.app, project=body.project, persona=persona.id)
    return try_message(core, persona, body.message, asker, reply=body.reply)
