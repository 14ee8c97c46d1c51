"""The commands that change one chat: whether it is recorded, and who speaks in it."""

from lan_memory.caller import is_same_world, is_story
from lan_memory.edges.slash.table import RefusedError, Request, command
from lan_memory.errors import NotFoundError
from lan_memory.persona import Persona

_DEFAULT = "--default"


@command("Lan keeps nothing more of this chat")
def off_the_record(request: Request) -> list[str]:
    core, say = request.core, request.say
    core.turns.set_off_record(request.session, True)
    earlier = say("What was said before stays until you erase it, under Settings → Lan → History.")
    return [
        say("This chat is off the record until /on-the-record. The host's own log still has it."),
        earlier if core.chats.get(request.session).turns else "",
    ]


@command("Lan records this chat again")
def on_the_record(request: Request) -> list[str]:
    if not request.core.chats.is_off_record(request.session):
        return [request.say("This chat is on the record already.")]
    request.core.turns.set_off_record(request.session, False)
    return [request.say("This chat is back on the record. What was said off it stays out.")]


@command("Show or choose this chat's persona", "a name, or nothing to list them")
def persona(request: Request) -> list[str]:
    core, say = request.core, request.say
    if not request.text:
        return _choices(request)
    reference = None if request.text == _DEFAULT else request.text
    try:
        core.casting.use(reference, request.caller, chat=request.session)
    except NotFoundError:
        unknown = say("No persona has that name.")
        raise RefusedError("\n".join([unknown, *_choices(request)])) from None
    now = core.turns.placed(request.asker)
    name = core.personas.get(now.persona).name
    own = say("It keeps a memory of its own, and sees none of yours.")
    earlier = say(
        "It can read this chat's earlier messages. Start a new chat to keep the two apart."
    )
    has_crossed = not is_same_world(now.project, request.caller.project)
    return [
        say(f"{name} speaks in this chat."),
        own if is_story(now.project) else "",
        earlier if has_crossed and core.chats.told.get(request.session) else "",
    ]


def _choices(request: Request) -> list[str]:
    core, say = request.core, request.say

    def line(each: Persona) -> str:
        own = say(", with a memory of its own") if each.own_memory else ""
        return f"• {each.id}: {each.name}{own}"

    name = core.personas.get(request.caller.persona).name
    return [
        say(f"{name} speaks in this chat."),
        *map(line, core.personas.all()[0]),
        say(f"Choose one with /persona NAME. /persona {_DEFAULT} takes the choice back."),
    ]
