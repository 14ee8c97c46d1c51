"""How a tool is declared. DSH, MCP, the chat loop, the CLI and the reference all read this."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, Field, StringConstraints

from lan_memory.caller import Caller
from lan_memory.errors import checking_input
from lan_memory.ids import MAX_ID_CHARACTERS
from lan_memory.memory.fields import labels_in
from lan_memory.text.budget import clip
from lan_memory.text.outgoing import masked_for_model, masked_result
from lan_memory.wiring import Core

Result = dict[str, Any]
Handler = Callable[[Core, Any, Caller], Result]
Effect = Literal["reads", "adds", "overwrites", "destroys"]

Text = Annotated[str, StringConstraints(strip_whitespace=True)]
Keyword = Annotated[Text, Field(max_length=100_000)]
Id = Annotated[Text, Field(max_length=MAX_ID_CHARACTERS)]
Labels = Annotated[list[str], BeforeValidator(labels_in)]

_UNCONFIRMED = (
    "This is off the record, so nothing was saved. Ask the user whether to keep exactly this, "
    "and if they agree, call again with confirm: true."
)


class Arguments(BaseModel, extra="allow", defer_build=True):
    """An unknown argument does not fail the call. The result names it as ignored."""


class Saving(Arguments):
    """Off the record, such a call needs the user's word."""

    confirm: bool = False


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    arguments: type[Arguments]
    handler: Handler
    effect: Effect
    timeout_ms: int

    @property
    def read_only(self) -> bool:
        return self.effect == "reads"

    @property
    def destructive(self) -> bool:
        return self.effect in ("overwrites", "destroys")

    @property
    def parameters(self) -> dict[str, Any]:
        """JSON Schema without titles, defaults or nulls: it is paid for on every request."""
        schema = self.arguments.model_json_schema()
        properties = {name: _plain(field) for name, field in schema["properties"].items()}
        required = {"required": schema["required"]} if "required" in schema else {}
        return {"type": "object", "properties": properties, **required}

    def run(self, core: Core, arguments: Mapping[str, object], caller: Caller) -> Result:
        if isinstance(arguments, Mapping):  # Models often send null for what they leave out.
            arguments = {name: value for name, value in arguments.items() if value is not None}
        with checking_input():
            checked = self.arguments.model_validate(arguments)
        caller = core.turns.placed(caller) if self.read_only else core.turns.during(caller)
        if isinstance(checked, Saving) and not checked.confirm and core.turns.privacy(caller):
            return {"ok": False, "needsConfirmation": True, "reason": _UNCONFIRMED}
        result = self.handler(core, checked, caller)
        if ignored := [name[:100] for name in checked.model_extra or ()]:
            result["ignored"] = f"This tool has no argument {', '.join(ignored[:10])}."
        masked: Result = masked_result(result, core.config.current.secrets)
        return masked

    def as_dict(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "description": self.description,
            "parameters": self.parameters,
            "readOnly": self.read_only,
            "destructive": self.destructive,
            "timeoutMs": self.timeout_ms,
        }


def tool(
    arguments: type[Arguments], effect: Effect, timeout_ms: int = 90_000
) -> Callable[[Handler], Tool]:
    """The function's name is the tool's, and its docstring is what the model reads."""

    def declare(handler: Handler) -> Tool:
        description = " ".join((inspect.getdoc(handler) or "").split())
        return Tool(handler.__name__, description, arguments, handler, effect, timeout_ms)

    return declare


def masked(core: Core, text: str) -> str:
    """For a text that will be cut: half of a secret would no longer look like one."""
    return masked_for_model(text, core.config.current.secrets)


def start_of(core: Core, text: str, budget: int = 300) -> str:
    return clip(masked(core, text), budget)


def _plain(field: dict[str, Any]) -> dict[str, Any]:
    options = [option for option in field.get("anyOf", []) if option.get("type") != "null"]
    merged = (options[0] if options else {}) | field
    return {key: merged[key] for key in ("type", "items", "enum", "description") if key in merged}
