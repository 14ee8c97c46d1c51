"""How a tool is declared. DSH, MCP, the chat loop, the CLI and the reference all read this."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

from pydantic import BaseModel

from lan_memory.errors import checking_input
from lan_memory.models import Caller

if TYPE_CHECKING:
    from lan_memory.lan import Lan

Result = dict[str, Any]
Handler = Callable[["Lan", Any, Caller], Result]
Effect = Literal["reads", "adds", "destroys"]


class Arguments(BaseModel, defer_build=True):
    """Unknown arguments are ignored, as the hosts ignore them."""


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
        return self.effect == "destroys"

    @property
    def parameters(self) -> dict[str, Any]:
        """JSON Schema without titles, defaults or nulls: it is paid for on every request."""
        schema = self.arguments.model_json_schema()
        properties = {name: _plain(field) for name, field in schema["properties"].items()}
        required = {"required": schema["required"]} if "required" in schema else {}
        return {"type": "object", "properties": properties, **required}

    def run(self, lan: "Lan", arguments: Mapping[str, object], caller: Caller) -> Result:
        if isinstance(arguments, Mapping):  # Models often send null for what they leave out.
            arguments = {name: value for name, value in arguments.items() if value is not None}
        with checking_input():
            checked = self.arguments.model_validate(arguments)
        return self.handler(lan, checked, caller)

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


def _plain(field: dict[str, Any]) -> dict[str, Any]:
    options = [option for option in field.get("anyOf", []) if option.get("type") != "null"]
    merged = (options[0] if options else {}) | field
    return {key: merged[key] for key in ("type", "items", "enum", "description") if key in merged}
