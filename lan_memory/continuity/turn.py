"""A finished turn, reduced to what may be kept: the user's own message and the final reply."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

from lan_memory.continuity.journal_format import MAX_SIDE_CHARACTERS, capped
from lan_memory.models import GLOBAL_SCOPE, Caller, dump_json, short_hash, well_formed
from lan_memory.mood import parse_reply
from lan_memory.text.budget import clip
from lan_memory.text.secrets import SecretPolicy, screen_all

MAX_TOOL_CALLS = 20
_TOOL_CALL_BYTES = 300
# Masking reads well past the cap, so that the cap cannot leave half a secret behind.
_READ_CHARACTERS = 3 * MAX_SIDE_CHARACTERS
_INJECTED = r"(?is)<(lan[-_:][\w-]{1,30}|system-reminder)\b[^>\n]{0,200}>.*?</\1>"
_REASONING = r"(?is)\A\s*<(think(?:ing)?)>.*?(?:</\1>|\Z)"

ToolCalls = Sequence[Mapping[str, object]]


@dataclass(frozen=True)
class Turn:
    """Masked and capped. `id` is the same whenever the host reports this turn again."""

    session: str
    id: str
    app: str
    project: str
    at: datetime
    user: str
    reply: str
    tools: str = ""
    secrets: tuple[str, ...] = ()


def own_words(text: str) -> str:
    """The text without what Lan or the host put into it."""
    return re.sub(_INJECTED, "", well_formed(text[:_READ_CHARACTERS])).strip()


def prepare(
    caller: Caller,
    turn_id: str | int | None,
    message: str,
    reply: str,
    tool_calls: ToolCalls,
    policy: SecretPolicy,
    at: datetime,
) -> Turn:
    reply = own_words(parse_reply(re.sub(_REASONING, "", reply)).text)
    calls = [
        f"{call.get('name')} {_arguments(call.get('arguments'))}"[:MAX_SIDE_CHARACTERS]
        for call in tool_calls[:MAX_TOOL_CALLS]
    ]
    (message, reply, *calls), secrets = screen_all([message, reply, *calls], policy)
    identity = message + reply if turn_id is None else f"{turn_id}\n{message}"
    return Turn(
        session=well_formed(caller.session or ""),
        id=short_hash(identity, 10),
        app=caller.app,
        project=caller.project or GLOBAL_SCOPE,
        at=at,
        user=capped(message),
        reply=capped(reply),
        tools="\n".join(f"Tool: {clip(one_line(call), _TOOL_CALL_BYTES)}" for call in calls),
        secrets=secrets,
    )


def one_line(text: str) -> str:
    return " ".join(text.split())


def _arguments(arguments: object) -> str:
    """Plain `name: value` pairs, since JSON's escapes would hide a secret from the mask."""
    if not isinstance(arguments, Mapping):
        return well_formed(str(arguments or ""))
    values = ((name, v if isinstance(v, str) else dump_json(v)) for name, v in arguments.items())
    return well_formed(", ".join(f"{name}: {value}" for name, value in values))
