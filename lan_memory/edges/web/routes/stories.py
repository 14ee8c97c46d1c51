"""Which persona speaks where, whose memory it keeps, and its bond with the user."""

from pydantic import Field

from lan_memory.caller import Caller, check_project
from lan_memory.edges.web.endpoint import Id, Input, Json, Router
from lan_memory.errors import InvalidInputError
from lan_memory.wiring import Core

router = Router()


class Whose(Input):
    id: Id | None = Field(None, description="A persona's id or name. Default: the one in use.")


class Choice(Input):
    id: Id | None = Field(None, description="A persona's id or name. Null takes the choice back.")
    session: Id = Field("", description="A chat's id.")
    project: Id = Field("", description="A project's id, in place of `session`.")


class Memory(Whose):
    own_memory: bool


class OneNote(Whose):
    note: Id


class BondEdit(Whose):
    met: str | None = Field(None, description="The day of the first meeting.")
    note: Id | None = Field(None, description="A note's id, with its new `text`.")
    text: str | None = None


@router.route("GET", "/casting")
def read_casting(core: Core) -> Json:
    """The persona that each chat and project has chosen, and the `default` for the rest."""
    return core.casting.choices.model_dump() | {"default": core.personas.get().id}


@router.route("PUT", "/casting")
def choose_persona(core: Core, caller: Caller, body: Choice) -> Json:
    """Choose the persona of one chat, or a project's default. Other chats keep their prompts."""
    if bool(body.session) == bool(body.project):
        raise InvalidInputError("Give either a session or a project.")
    if body.project and body.project not in core.casting.choices.projects:
        check_project(body.project, caller, core.chats.projects)
    core.casting.use(body.id, caller, chat=body.session, project=body.project)
    return {"ok": True} | read_casting(core)


@router.route("PUT", "/persona/memory")
def set_own_memory(core: Core, caller: Caller, body: Memory) -> Json:
    """Let a persona know the user, or keep a memory of its own. Nothing is moved or deleted."""
    persona = core.persona_editor.set_own_memory(caller, body.id, own=body.own_memory)
    return {"ok": True, "persona": persona.as_json()}


@router.route("GET", "/persona/bond")
def read_bond(core: Core, query: Whose) -> Json:
    """The day of the first meeting, and the notes, oldest first, each with its quote."""
    persona = core.personas.get(query.id)
    return core.bonds.get(persona.id, own_memory=persona.own_memory).model_dump()


@router.route("PATCH", "/persona/bond")
def edit_bond(core: Core, body: BondEdit) -> Json:
    """Change the day of the first meeting, or a note's text."""
    persona = core.personas.get(body.id).id
    if (body.note is None) != (body.text is None) or (body.met is None) == (body.note is None):
        raise InvalidInputError("Give `met`, or else a `note` and its `text`.")
    if body.met is not None:
        core.bonds.set_met(persona, body.met)
    if body.note is not None:
        core.bonds.edit(persona, body.note, body.text)
    return {"ok": True} | read_bond(core, body)


@router.route("DELETE", "/persona/bond")
def delete_bond_note(core: Core, query: OneNote) -> Json:
    """Delete a note for good."""
    core.bonds.edit(core.personas.get(query.id).id, query.note, None)
    return {"ok": True} | read_bond(core, query)
