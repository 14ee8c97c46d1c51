"""Personas: choosing, editing, trying, and cards in and out."""

import base64
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field
from starlette.responses import Response

from lan_memory.caller import Caller
from lan_memory.edges.terminal import MAX_MESSAGE_CHARS
from lan_memory.edges.terminal.trial import try_message
from lan_memory.edges.web.endpoint import DATA_HEADERS, Input, Json, Router
from lan_memory.errors import InvalidInputError, NotFoundError
from lan_memory.network import MAX_BODY_BYTES
from lan_memory.persona import Persona
from lan_memory.persona.cards import MAX_CARD_BYTES, read_card
from lan_memory.persona.cautions import cautions
from lan_memory.persona.editor import KEEPS_APART, already_here, checked_edits
from lan_memory.persona.library import with_edits
from lan_memory.wiring import Core

_PNG_HEADERS = DATA_HEADERS | {"Content-Security-Policy": "default-src 'none'; sandbox"}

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
    file_name: str = Field("", max_length=1000, description="Names a card that has no name.")
    id: Reference | None = Field(
        None, description="Whom a lorebook joins. Default: the one in use."
    )


class Export(Which):
    format: Literal["json", "png"] = "json"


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
    editor = core.persona_editor
    with core.store.lock():
        before = editor.last_operation()
        persona = editor.reset(caller, body.id, body.revision)
        operation = editor.last_operation()
    return _done(persona) | {"operation": None if operation == before else operation}


@router.route("GET", "/persona/versions")
def persona_versions(core: Core, query: Which) -> Json:
    """Earlier texts, newest first. To restore one, save it."""
    return {"items": [version.as_json() for version in core.persona_editor.versions(query.id)]}


@router.route("POST", "/persona/import", max_body=MAX_CARD_BYTES * 4 // 3 + MAX_BODY_BYTES)
def import_card(core: Core, caller: Caller, body: CardFile) -> Json:
    """Make a persona from a character card, or add a lorebook to one. `known`: it was there."""
    try:
        data = base64.b64decode(body.data)
    except ValueError as error:
        raise InvalidInputError("data: send the card's file in base64.") from error
    card, editor = read_card(data, body.file_name), core.persona_editor
    with core.store.lock():
        holder, before = editor.holder_of(card, body.id), editor.last_operation()
        persona = editor.import_card(card, caller, body.id)
        operation = editor.last_operation()
    notes = [KEEPS_APART] * (not holder) + [already_here(persona)] * persona.edited
    found = cautions(card)
    return _done(persona) | {
        "operation": None if operation == before else operation,
        "lorebook": card.is_lorebook,
        "known": holder is not None,
        "warnings": list(map(str, found)),
        "cautions": [caution.as_json() for caution in found],
        "note": "" if card.is_lorebook else " ".join(notes),
    }


@router.route("GET", "/persona/export")
def export_card(core: Core, query: Export) -> Json | Response:
    """The persona as a V3 character card, in JSON or inside its picture."""
    if query.format == "png":
        return Response(core.personas.export_png(query.id), 200, _PNG_HEADERS, "image/png")
    return core.personas.export_card(query.id)


@router.route("GET", "/persona/picture")
def read_picture(core: Core, query: Which) -> Response:
    """The picture of a persona's card, as a PNG."""
    if not (picture := core.personas.library.pictures.read(core.personas.get(query.id).picture)):
        raise NotFoundError("This persona has no picture. Import its card as PNG or CHARX.")
    return Response(picture, 200, _PNG_HEADERS, "image/png")


@router.route("POST", "/persona/try")
def try_persona(core: Core, caller: Caller, body: Trial) -> Json:
    """A message's prompt, what it holds or leaves out and why, and a reply. Nothing is stored."""
    draft = checked_edits(soul=body.soul, contract=body.mood_contract)
    persona = with_edits(core.personas.get(body.id), draft)
    asker = Caller(caller.app, project=body.project, persona=persona.id)
    return try_message(core, persona, body.message, asker, reply=body.reply)
