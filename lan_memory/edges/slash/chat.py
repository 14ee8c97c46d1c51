"""The commands that change one chat: whether it is recorded, and who speaks in it."""

from lan_memory.caller import is_same_world, is_story
from lan_memory.edges.slash.table import RefusedError, Request, command
from lan_memory.edges.slash.words import Words
from lan_memory.errors import NotFoundError
from lan_memory.persona import Persona

_DEFAULT = "--default"


@command(Words("Lan keeps nothing more of this chat", "澜不再记录这段对话"))
def off_the_record(request: Request) -> list[str]:
    core, say = request.core, request.say
    core.turns.set_off_record(request.session, True)
    earlier = say(
        "What was said before stays until you erase it, under Settings → Lan → History.",
        "之前说过的话仍然保留，可以到“设置 → 澜 → 历史”里彻底删除。",
    )
    return [
        say(
            "This chat is off the record until /on-the-record. The host's own log still has it.",
            "这段对话不再记录，输入 /on-the-record 即可恢复。宿主自己的日志里仍然会有。",
        ),
        earlier if core.chats.get(request.session).turns else "",
    ]


@command(Words("Lan records this chat again", "澜恢复记录这段对话"))
def on_the_record(request: Request) -> list[str]:
    if not request.core.chats.is_off_record(request.session):
        return [request.say("This chat is on the record already.", "这段对话本来就在记录。")]
    request.core.turns.set_off_record(request.session, False)
    return [
        request.say(
            "This chat is back on the record. What was said off it stays out.",
            "这段对话已恢复记录。不记录期间说的话不会补记。",
        )
    ]


@command(
    Words("Show or choose this chat's persona", "查看或选择这段对话的人格"),
    Words("a name, or nothing to list them", "名字；留空则列出全部"),
)
def persona(request: Request) -> list[str]:
    core, say = request.core, request.say
    if not request.text:
        return _choices(request)
    reference = None if request.text == _DEFAULT else request.text
    try:
        core.casting.use(reference, request.caller, chat=request.session)
    except NotFoundError:
        unknown = say("No persona has that name.", "没有叫这个名字的人格。")
        raise RefusedError("\n".join([unknown, *_choices(request)])) from None
    now = core.turns.placed(request.asker)
    name = core.personas.get(now.persona).name
    own = say(
        "It keeps a memory of its own, and sees none of yours.", "它有自己的记忆，看不到你的记忆。"
    )
    earlier = say(
        "It can read this chat's earlier messages. Start a new chat to keep the two apart.",
        "它能读到这段对话之前的消息。想完全分开，请新开一段对话。",
    )
    has_crossed = not is_same_world(now.project, request.caller.project)
    return [
        say(f"{name} speaks in this chat.", f"这段对话现在由{name}来回答。"),
        own if is_story(now.project) else "",
        earlier if has_crossed and core.chats.told.get(request.session) else "",
    ]


def _choices(request: Request) -> list[str]:
    core, say = request.core, request.say

    def line(each: Persona) -> str:
        own = say(", with a memory of its own", "，有自己的记忆") if each.own_memory else ""
        return f"• {each.id}: {each.name}{own}"

    name = core.personas.get(request.caller.persona).name
    return [
        say(f"{name} speaks in this chat.", f"这段对话现在由{name}来回答。"),
        *map(line, core.personas.all()[0]),
        say(
            f"Choose one with /persona NAME. /persona {_DEFAULT} takes the choice back.",
            f"输入 /persona 名字 来选择，/persona {_DEFAULT} 恢复默认。",
        ),
    ]
