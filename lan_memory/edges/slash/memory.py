"""The commands that save, forget, list and consolidate memories. Each stays in its chat's world."""

import json
import re
from collections.abc import Sequence

from lan_memory.caller import is_same_world, is_story
from lan_memory.edges.slash.table import RefusedError, Request, command
from lan_memory.edges.wording import KIND_TITLES, counted, secrets_found
from lan_memory.ids import short_id
from lan_memory.memory.fields import Fields
from lan_memory.memory.forgetting import MOST_UNCONFIRMED, Forgot
from lan_memory.memory.memories import visible_scopes
from lan_memory.settings.dream import MAX_LIMIT
from lan_memory.store.database import LISTED
from lan_memory.store.entry import Entry, MemoryLayer
from lan_memory.text.budget import clip
from lan_memory.text.encoding import one_line
from lan_memory.text.outgoing import masked_for_model

_YES = "--yes"
_LINE_BYTES = 300
_MOST_LISTED = 60
_MOST_PREVIEWED = 10
# Memories first: they alone can turn out too wide by their turns, before anything has gone.
_LAYERS: tuple[MemoryLayer, ...] = ("memory", "pinned", "experience")
_HEADINGS = {"pinned": "Pinned"} | KIND_TITLES


@command("Have Lan remember something", "what to keep")
def remember(request: Request) -> list[str]:
    core, say = request.core, request.say
    if not request.text:
        raise RefusedError(say("Say what to keep, as in: /remember I am allergic to walnuts"))
    saved = core.memories.add("memory", Fields(request.text), request.caller)
    text, policy = _excerpt(request, saved.entry), core.config.current.secrets
    return [
        say(f"Already remembered: {text}" if saved.duplicate else f"Remembered: {text}"),
        say("Only this persona knows it.") if is_story(request.caller.project) else "",
        say("The chat stays off the record.") if core.chats.is_off_record(request.session) else "",
        say(secrets_found(saved.secrets, policy)) if saved.secrets else "",
    ]


@command("Have Lan forget something", "words, or an id")
def forget(request: Request) -> list[str]:
    core, caller = request.core, request.caller
    keyword = request.text.removesuffix(_YES).strip()
    is_confirmed = keyword != request.text
    if listed := re.fullmatch(r"\[(\w+)\]", keyword):  # An id, as /about-me shows it.
        keyword = listed[1]
    if not keyword:
        raise RefusedError(request.say("Say what to forget, as in: /forget walnuts"))
    matches = [e for layer in _LAYERS for e in core.memories.matching(layer, keyword, caller)]
    if len(matches) > MOST_UNCONFIRMED and not is_confirmed:
        return _asking(request, Forgot(matches))
    done: list[Forgot] = []
    for layer in _LAYERS:
        forgot = core.forgetting.forget(layer, keyword, caller, confirmed=is_confirmed)
        if forgot.operation:
            done.append(forgot)
        elif not forgot.is_empty:
            return [*(_forgotten(request, done) if done else ()), *_asking(request, forgot)]
    if not done:
        raise RefusedError(
            request.say(
                "Nothing has those words, so nothing was forgotten. /about-me shows what is kept."
            )
        )
    return _forgotten(request, done)


def _asking(request: Request, wide: Forgot) -> list[str]:
    entries = [*wide.entries, *(lineage.entry for lineage in wide.wordings)]
    count = len(entries) or wide.turns
    return [
        request.say(
            f"{count:,} {'memories' if entries else 'past turns'} match, and none has gone. "
            f"Use narrower words, or send it again with {_YES} at the end."
        ),
        *(_line(request, entry) for entry in entries[:_MOST_PREVIEWED]),
        "…" if len(entries) > _MOST_PREVIEWED else "",
    ]


def _forgotten(request: Request, done: Sequence[Forgot]) -> list[str]:
    """It repeats none of the text, as the host writes the answer into its own log."""
    entries = sum(len(forgot.entries) + len(forgot.wordings) for forgot in done)
    turns = {trace.origin for forgot in done for trace in forgot.traces if trace.kind != "note"}
    left = len({trace.origin for trace in done[-1].left})
    more = request.say(
        f"These words are in {counted(left, 'other turn', 'other turns')}. "
        "Send it again to forget that too."
    )
    related = " ".join(short_id(entry.id) for forgot in done for entry in forgot.related[:5])
    near = request.say(
        f"These memories stay, and may say the same: {related}. /forget takes an id too."
    )
    memories = counted(entries, "memory", "memories")
    past = counted(len(turns), "past turn", "past turns")
    forgot = "Forgot it."
    if entries and turns:
        forgot = f"Forgot {memories} and {past}."
    elif entries or turns:
        forgot = f"Forgot {memories if entries else past}."
    return [
        request.say(f"{forgot} The trash, under Settings → Lan, shows what went and restores it."),
        more if left else "",
        near if related else "",
        request.say("A chat that is open in the host still has its own messages."),
    ]


@command("What Lan knows about you")
def about_me(request: Request) -> list[str]:
    core, caller, say = request.core, request.caller, request.say
    in_story = is_story(caller.project)
    visible = f"WHERE layer = 'memory' AND scope {LISTED}"
    current = f"{visible} AND (until = '' OR until >= ?)"
    place = [json.dumps(visible_scopes(caller)), core.store.clock().date().isoformat()]
    order = f"ORDER BY vital DESC, kind = 'note', stated DESC LIMIT {_MOST_LISTED + 1}"
    memories = core.store.select(f"{current} {order}", place)
    entries = [*(() if in_story else core.store.entries("pinned")), *memories]
    lines = [say("This persona has a memory of its own.") * in_story]
    if not entries:
        return [*lines, say("Nothing is remembered yet.")]
    for group, heading in _HEADINGS.items():
        if own := [entry for entry in entries[:_MOST_LISTED] if _group(entry) == group]:
            lines += [say(heading), *(_line(request, entry) for entry in own)]
    more = say("Settings → Lan has the rest.")
    return [*lines, more if len(entries) > _MOST_LISTED else ""]


@command("Have Lan merge duplicate memories", timeout_ms=MAX_LIMIT + 60_000)
def dream(request: Request) -> list[str]:
    core, say = request.core, request.say
    if core.dreams.is_running():
        raise RefusedError(say("A dream is running already."))
    report = core.dreams.run(request.caller)
    if report.outcome in ("failed", "cancelled"):
        ended = say("The dream did not finish, and changed nothing.")
        raise RefusedError("\n".join([ended, *map(say, report.problems[:3])]))
    # A dream tidies every world, each apart. A chat hears only of its own.
    own = [c for c in report.changes if is_same_world(c.scope, request.caller.project)]
    applied = sum(change.status == "applied" for change in own)
    waiting = sum(
        is_same_world(change.scope, request.caller.project)
        for change in core.dreams.reviews.waiting()
    )
    no_model = say("With no model, only exact duplicates and dates were looked at.")
    return [
        say(
            f"The dream applied {counted(applied, 'change', 'changes')}, and left {waiting} for "
            "your review. Settings → Lan → Consolidate has the report, and Undo."
        ),
        "" if report.model else no_model,
        *map(say, report.problems[:3] if report.outcome == "partial" else ()),
    ]


def _group(entry: Entry) -> str:
    return "pinned" if entry.layer == "pinned" else entry.kind


def _line(request: Request, entry: Entry) -> str:
    on = f" ({entry.on.removeprefix('--').replace('T', ' ')})" if entry.on else ""
    return f"• {_excerpt(request, entry)}{on}  [{short_id(entry.id)}]"


def _excerpt(request: Request, entry: Entry) -> str:
    """Masked, since the host may send its log to the model's provider."""
    masked = masked_for_model(entry.content, request.core.config.current.secrets)
    return clip(one_line(masked), _LINE_BYTES)
