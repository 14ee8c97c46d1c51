"""Turns each event into a step of the one turn pipeline."""

import json
from dataclasses import replace

from lan_memory.caller import Caller
from lan_memory.edges.hook.calls import announce
from lan_memory.edges.hook.event import Event, read_event
from lan_memory.edges.hook.status import note_heard
from lan_memory.mood import parse_reply
from lan_memory.prompt.guests import CONTEXT_LIMIT, Room
from lan_memory.text.budget import byte_size, utf16_size
from lan_memory.text.encoding import well_formed
from lan_memory.wiring import Core

READING = "Reading a hook's event"

# The apps send these as if the user had typed them.
_NOTIFICATIONS = ("<task-notification", "<subagent_notification", "<teammate-message")


def answer_raw(core: Core, app: str, workspace: str, raw: bytes) -> bytes:
    """What the hook prints. A failure goes to the status, and then it prints nothing."""
    with core.faults.catching(READING):
        if read := read_event(app, workspace, raw):
            return printed(read[0], answer(core, *read))
    return b""


def printed(event: Event, context: str) -> bytes:
    output = {"hookEventName": event.hook_event_name, "additionalContext": context}
    return json.dumps({"hookSpecificOutput": output}).encode() + b"\n" if context else b""


def answer(core: Core, event: Event, caller: Caller) -> str:
    """The text for the app's model."""
    name = event.hook_event_name
    with core.faults.catching(f"The {name} hook of {event.app}"):
        if name == "PreToolUse":
            if event.call:
                announce(core, event.call, event.session_id, subagent=bool(event.agent_id))
        elif event.agent_id:
            return ""
        elif name == "SessionStart":
            return _start(core, event, caller)
        elif name == "UserPromptSubmit":
            return _begin(core, event, caller)
        else:
            _end(core, event, caller)
    return ""


def _start(core: Core, event: Event, caller: Caller) -> str:
    if event.source == "fork" and _may_come_from_a_private_chat(core, caller):
        core.turns.set_off_record(event.session_id, True)
    opening = replace(core.turns.picture(caller, ""), privacy=core.turns.privacy(caller))
    # A resumed chat still has what it was told.
    return well_formed(core.guests.tell(opening, _room(event), anew=event.source != "resume"))


def _begin(core: Core, event: Event, caller: Caller) -> str:
    if event.prompt.lstrip().startswith(_NOTIFICATIONS):
        return ""
    held = core.turns.held(caller)
    continues = bool(held and event.turn and held.host_id == event.turn)
    if not continues:  # An interrupted turn has had no `Stop`.
        _end(core, event, caller)
    opening = core.turns.begin(caller, event.prompt, continues=continues, hold_as=event.turn)
    note_heard(core, event.app)
    return well_formed(core.guests.tell(opening, _room(event)))


def _end(core: Core, event: Event, caller: Caller) -> None:
    """With no turn under way, the reply answers a notification, and is not kept."""
    if not (held := core.turns.held(caller)):
        return
    is_its_reply = event.hook_event_name == "Stop" and (
        held.host_id == event.turn or not (held.host_id and event.turn)
    )
    replies = [parse_reply(event.last_assistant_message).text] if is_its_reply else []
    core.turns.end(caller, held.id, held.message, replies, stopped=not replies)


def _may_come_from_a_private_chat(core: Core, caller: Caller) -> bool:
    """The apps do not say which chat was forked, so any recent one of the project may be it."""
    return any(
        core.chats.is_off_record(course.session)
        and any(t.host_id is not None and t.project == caller.project for t in course.turns)
        for _, course in core.chats.courses.all()
        if course
    )


def _room(event: Event) -> Room:
    return Room(CONTEXT_LIMIT, utf16_size if event.counts_characters else byte_size)
