"""The `persona` commands that say who speaks where, whose memory it keeps, and its bond."""

from typing import Annotated, Literal

from cyclopts import Parameter

from lan_memory.caller import GLOBAL_SCOPE
from lan_memory.edges.cli.common import (
    AsJson,
    caller,
    local_time,
    open_core,
    print_json,
    say,
    show,
    translated,
    typed,
)
from lan_memory.errors import InvalidInputError

Which = Annotated[str | None, Parameter(help="An id or a name. Default: the one in use.")]


def use(
    persona: str | None = None, /, *, chat: str = "", project: bool = False, unset: bool = False
) -> None:
    """Switch to a persona, by its id or name, wherever no other is chosen.

    Parameters
    ----------
    chat
        Only in this chat, as `chats` lists it.
    project
        Only as the default of the working directory's project.
    unset
        Take back the choice for that chat or project.
    """
    if (chat and project) or unset == bool(persona) or (unset and not (chat or project)):
        raise InvalidInputError("Name a persona, or give --unset with either --chat or --project.")
    with open_core() as core:
        if chat and not unset:
            core.chat_list.check(chat)
        if chat or project:
            place = (caller().project or GLOBAL_SCOPE) if project else ""
            chosen = core.casting.use(persona, caller(), chat=chat, project=place)
        else:
            chosen = core.personas.use(persona or "")
    if unset:
        say("The choice is taken back.")
    elif chat or project:
        say(
            f"{chosen.name} speaks in {'that chat' if chat else 'this project'} from the next turn."
        )
    else:
        say(f"{chosen.name} speaks from the next turn.")


def memory(persona: str, whose: Literal["own", "shared"], /) -> None:
    """Let a persona keep a memory of its own, or share yours."""
    with open_core() as core:
        changed = core.persona_editor.set_own_memory(caller(), persona, own=whose == "own")
    if changed.own_memory:
        say(f"{changed.name} keeps its own memory, and sees nothing of yours.")
    else:
        say(f"{changed.name} knows you. What it kept for itself stays stored, and unused.")


def bond(
    persona: Which = None,
    /,
    *,
    met: str | None = None,
    note: str | None = None,
    text: str | None = None,
    delete: bool = False,
    as_json: AsJson = False,
) -> None:
    """Show a persona's shared past with you, or change it.

    Parameters
    ----------
    met
        Set the day of the first meeting.
    note
        A note's id, for --text or --delete.
    text
        The note's new text.
    delete
        Delete the note.
    """
    if (text is not None) + delete != (note is not None):
        raise InvalidInputError("Give --note ID with either --text or --delete.")
    with open_core() as core:
        found = core.personas.get(persona)
        if met is not None:
            core.bonds.set_met(found.id, met)
        if note is not None:
            core.bonds.edit(found.id, note, None if text is None else typed(text))
        shown = core.bonds.get(found.id, own_memory=found.own_memory)
    if as_json:
        return print_json(shown.model_dump())
    say(f"You and {found.name} first met on {shown.met}.")
    for each in shown.notes:
        show(f"{each.id}  {local_time(each.at)}  {translated(each.kind)}: {each.text}")
        show(f"    “{each.quote}”")
    return None
