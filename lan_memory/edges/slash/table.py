"""How a slash command is declared and run."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from lan_memory.caller import Caller
from lan_memory.edges.chinese import in_chinese
from lan_memory.errors import LanError
from lan_memory.ids import new_id, short_hash
from lan_memory.settings.core import Language
from lan_memory.store.entry import Row
from lan_memory.text.encoding import well_formed
from lan_memory.wiring import Core


class RefusedError(Exception):
    """Nothing was done, and the message tells the user what to type instead."""


@dataclass(frozen=True)
class Request:
    """`caller` is `asker` with its persona and its story. `text` follows the command's name."""

    core: Core
    asker: Caller
    caller: Caller
    text: str
    language: Language

    @property
    def session(self) -> str:
        return self.caller.origin.chat

    def say(self, message: str) -> str:
        """One of Lan's own messages, in the chat's language."""
        return in_chinese(message) if self.language == "zh" else message


Handler = Callable[[Request], list[str]]
"""Gives the lines of the answer. Empty ones are left out."""


@dataclass(frozen=True)
class Command:
    """Only a command with a `hint` takes text."""

    name: str
    description: str
    hint: str | None
    handler: Handler
    timeout_ms: int

    def run(self, core: Core, caller: Caller, text: str, language: Language | None = None) -> Row:
        # An origin with no turn would have forgetting guess one, and take an unrelated message.
        placed = replace(core.turns.placed(caller), turn=short_hash(new_id(), 10))
        language = language or core.config.current.language
        request = Request(core, caller, placed, well_formed(text).strip(), language)
        try:
            return {"ok": True, "text": "\n".join(filter(None, self.handler(request)))}
        except RefusedError as refusal:
            return {"ok": False, "text": str(refusal)}
        except LanError as error:
            return {"ok": False, "text": request.say(f"That failed. {error}")}

    def as_dict(self) -> Row:
        return {
            "name": self.name,
            "description": in_both(self.description),
            "hint": in_both(self.hint) if self.hint else None,
            "timeoutMs": self.timeout_ms,
        }


def in_both(message: str) -> Row:
    return {"en": message, "zh": in_chinese(message)}


def command(
    description: str, hint: str | None = None, timeout_ms: int = 90_000
) -> Callable[[Handler], Command]:
    """The function's name is the command's."""

    def declare(handler: Handler) -> Command:
        return Command(handler.__name__.replace("_", "-"), description, hint, handler, timeout_ms)

    return declare
