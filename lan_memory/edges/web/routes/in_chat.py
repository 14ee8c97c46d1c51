"""What a chat shows under its replies, and its slash commands."""

from pydantic import Field

from lan_memory.caller import Caller
from lan_memory.edges.memory_line import chat_view
from lan_memory.edges.slash import find_command
from lan_memory.edges.web.endpoint import Input, Json, Router
from lan_memory.edges.web.routes.host import Routed
from lan_memory.edges.web.routes.tools import Label
from lan_memory.llm import ANY_ROUTE
from lan_memory.settings.core import Language
from lan_memory.wiring import Core

router = Router()


class OneChat(Input):
    session: Label


class TypedCommand(Routed):
    session: Label = Field(min_length=1)
    name: Label
    text: str = Field("", max_length=200_000, description="What was typed after the name.")
    language: Language | None = Field(None, description="Of the answer. Default: the setting.")


@router.route("GET", "/chats/turns")
def list_turns(core: Core, query: OneChat) -> Json:
    """What each turn was given, and what was remembered from it. While `waiting`, more may come."""
    return chat_view(core, query.session)


@router.route("POST", "/host/commands")
def run_command(core: Core, caller: Caller, body: TypedCommand) -> Json:
    """Run a slash command. `text` is for the user, whether or not it is `ok`."""
    if body.route not in ("", ANY_ROUTE):  # A dream uses the model of the chat that asks for it.
        core.models.habits.note_use(body.route)
    return find_command(body.name).run(core, body.calling(caller), body.text, body.language)
