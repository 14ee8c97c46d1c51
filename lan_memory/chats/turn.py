"""A finished turn, reduced to what may be kept: the user's own message and the final reply."""

import re
from collections.abc import Mapping, Sequence
from datetime import datetime

from pydantic import AwareDatetime, BaseModel

from lan_memory.caller import GLOBAL_SCOPE, Caller, Origin
from lan_memory.chats.state import Course
from lan_memory.ids import short_hash
from lan_memory.mood import parse_reply
from lan_memory.runtime.erasure import Reach
from lan_memory.text.budget import both_ends, clip
from lan_memory.text.encoding import dump_json, one_line, well_formed
from lan_memory.text.secrets import SecretPolicy, screen_turn

MAX_SIDE_CHARACTERS = 8000
TRUNCATED = "...(truncated)"
MAX_TOOL_CALLS = 20
_TOOL_CALL_BYTES = 300
# Masking reads well past the cap, so that the cap cannot leave half a secret behind.
_READ_CHARACTERS = 3 * MAX_SIDE_CHARACTERS
_INJECTED = r"(?is)<(lan[-_:][\w-]{1,30}|system-reminder)\b[^>\n]{0,200}>.*?</\1>"
_REASONING = r"(?is)\A\s*<(think(?:ing)?)>.*?(?:</\1>|\Z)"

ToolCalls = Sequence[Mapping[str, object]]


class Turn(BaseModel, frozen=True, defer_build=True):
    """The one shape of what was said: masked and capped. `report` is the host's name for it."""

    session: str
    id: str = ""
    report: str = ""
    app: str = ""
    project: str = GLOBAL_SCOPE
    route: str = ""
    persona: str = ""
    at: AwareDatetime
    user: str
    reply: str = ""
    mood: str = ""
    tools: str = ""
    secrets: tuple[str, ...] = ()

    @property
    def origin(self) -> Origin:
        return Origin(self.session, self.id)

    @property
    def caller(self) -> Caller:
        project = None if self.project == GLOBAL_SCOPE else self.project
        return Caller(self.app, self.session or None, project, turn=self.id, persona=self.persona)

    def without(self, reach: Reach) -> "Turn | None":
        if reach.takes(self.session, [self.id]):
            return None
        sides = {name: getattr(self, name) for name in ("user", "reply", "mood", "tools")}
        return self.model_copy(update={n: reach.phrases.erased_from(t) for n, t in sides.items()})


def capped(text: str) -> str:
    return text if len(text) <= MAX_SIDE_CHARACTERS else text[:MAX_SIDE_CHARACTERS] + TRUNCATED


def own_words(text: str) -> str:
    """The text without what Lan or the host put into it."""
    return re.sub(_INJECTED, "", well_formed(both_ends(text, 2 * _READ_CHARACTERS))).strip()


def prepare(
    caller: Caller,
    host_id: str | int | None,
    sides: tuple[str, str, str],
    tool_calls: ToolCalls,
    course: Course,
    policy: SecretPolicy,
    at: datetime,
) -> Turn:
    """`sides` are the message, the final reply and the mood. The course learns of new secrets."""
    message, reply, mood = sides
    texts = [own_words(message), own_words(parse_reply(re.sub(_REASONING, "", reply)).text), mood]
    texts += [
        f"{call.get('name')} {_arguments(call.get('arguments'))}"[:MAX_SIDE_CHARACTERS]
        for call in tool_calls[:MAX_TOOL_CALLS]
    ]
    texts, secrets, course.secret_marks = screen_turn(texts, policy, course.secret_marks)
    message, reply, mood, *calls = texts
    return Turn(
        session=well_formed(caller.session or ""),
        report=short_hash(message + reply if host_id is None else f"{host_id}\n{message}", 10),
        app=well_formed(caller.app),
        project=well_formed(caller.project or GLOBAL_SCOPE),
        route=well_formed(caller.route or ""),
        at=at,
        user=capped(message),
        reply=capped(reply),
        mood=mood,
        tools="\n".join(f"Tool: {clip(one_line(call), _TOOL_CALL_BYTES)}" for call in calls),
        secrets=secrets,
    )


def _arguments(arguments: object) -> str:
    """Plain `name: value` pairs, since JSON's escapes would hide a secret from the mask."""
    if not isinstance(arguments, Mapping):
        return well_formed(str(arguments or ""))
    values = ((name, v if isinstance(v, str) else dump_json(v)) for name, v in arguments.items())
    return well_formed(", ".join(f"{name}: {value}" for name, value in values))
