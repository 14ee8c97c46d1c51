"""Shows what a message would send to the model, and what comes back. Nothing is stored."""

from typing import get_args

from lan_memory.caller import Caller
from lan_memory.chats.focus import DIGEST_BYTES
from lan_memory.errors import ModelError
from lan_memory.memory.memories import visible_scopes
from lan_memory.mood import parse_reply
from lan_memory.persona import Persona, Scene
from lan_memory.persona.lore import Outcome
from lan_memory.prompt.parts import Part
from lan_memory.prompt.prompts import Preview
from lan_memory.recall.recall import MOST_QUERY_CHARACTERS, UNASKED_LAYERS
from lan_memory.store.entry import Entry, Row
from lan_memory.text.budget import byte_size, clip
from lan_memory.text.encoding import one_line
from lan_memory.wiring import Core

_REPLY_TOKENS = 8192
_REPLY_SECONDS = 120
_MOST_MATCHES = 20
_MOST_LORE = 200
_TITLE_BYTES = 120


def try_message(core: Core, persona: Persona, message: str, caller: Caller, *, reply: bool) -> Row:
    """The model is offered no tools. If it fails, the prompt is still shown, beside the error."""
    opening, persona = core.turns.picture(caller, message), core.personas.prepared(persona)
    preview = _with_digest(
        core.prompts.preview(opening, persona), core.focus.digest(opening.caller)
    )
    model = core.models.current()
    result: Row = {
        "prompt": preview.text,
        "bytes": byte_size(preview.text),
        "parts": [
            {"name": part.name, "text": part.text, "bytes": part.size, "budget": part.budget}
            for part in preview.parts
        ],
        "leftOut": [line for part in preview.parts for line in part.left_out.values()],
        "memories": [hit.as_dict() for hit in preview.hits],
        "notRecalled": _not_recalled(core, preview, message, opening.caller),
        "lore": _lore(core, persona, message),
        "ownMemory": persona.own_memory,
        "model": model.name if model else None,
        "reply": None,
        "error": None,
    }
    if not (reply and model and message.strip()):
        return result
    try:
        answer = model.complete(
            preview.text, message, max_tokens=_REPLY_TOKENS, timeout=_REPLY_SECONDS
        )
    except ModelError as error:
        return result | {"error": str(error)}
    seen = parse_reply(answer.text)
    return result | {
        "reply": {"text": seen.text, "mood": seen.mood.as_json() if seen.mood else None},
        "error": "The reply was cut off at the token limit." if answer.truncated else None,
    }


def _with_digest(preview: Preview, digest: str) -> Preview:
    """A new chat is told of the project's other chats, just before its lore."""
    parts = list(preview.parts)
    if digest:
        parts.insert(
            [part.name for part in parts].index("lore"), Part("digest", digest, DIGEST_BYTES)
        )
    return Preview(parts, preview.hits)


def _not_recalled(core: Core, preview: Preview, message: str, caller: Caller) -> list[Row]:
    """What a search for the message finds and the turn does not recall, each with the reason."""
    parts = {part.name: part for part in preview.parts}

    def reason(entry: Entry) -> str:
        reasons = {
            "profile": entry.id in parts["profile"].shown,
            "project": entry.scope not in visible_scopes(caller),
            "ended": "" < entry.until < core.prompts.parts.today.isoformat(),
            "no_room": entry.id in parts["recalled"].left_out,
            "off": not core.config.current.auto_recall,
        }
        return next((name for name, applies in reasons.items() if applies), "weak")

    query = message[-MOST_QUERY_CHARACTERS:]
    hits = core.recall.search(
        query, caller, layers=UNASKED_LAYERS, limit=_MOST_MATCHES, all_projects=True
    )
    entries = (hit.entry for hit in hits if hit.entry.id not in parts["recalled"].shown)
    return [
        {"id": e.id, "content": e.content, "scope": e.scope, "reason": reason(e)} for e in entries
    ]


def _lore(core: Core, persona: Persona, message: str) -> Row:
    """What became of each entry: those that are sent first, and those that nothing woke last."""
    choice, order = core.personas.lore(persona, Scene(message)), get_args(Outcome)
    outcomes = sorted(choice.outcomes.items(), key=lambda pair: order.index(pair[1]))
    items = [
        {
            "title": clip(one_line(entry.title or entry.content), _TITLE_BYTES),
            "outcome": outcome,
            "keys": [choice.keys[entry]] if entry in choice.keys else entry.keys,
            "probability": entry.chance,
        }
        for entry, outcome in outcomes[:_MOST_LORE]
    ]
    return {"items": items, "count": len(outcomes)}
