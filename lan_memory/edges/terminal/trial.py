"""Shows what a message would send to the model, and what comes back. Nothing is stored."""

from lan_memory.caller import Caller
from lan_memory.errors import ModelError
from lan_memory.mood import parse_reply
from lan_memory.persona import Persona
from lan_memory.store.entry import Row
from lan_memory.text.budget import byte_size
from lan_memory.wiring import Core

_REPLY_TOKENS = 8192
_REPLY_SECONDS = 120


def try_message(core: Core, persona: Persona, message: str, caller: Caller, *, reply: bool) -> Row:
    """The model is offered no tools. If it fails, the prompt is still shown, beside the error."""
    preview = core.prompts.preview(
        core.turns.picture(caller, message), core.personas.prepared(persona)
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
