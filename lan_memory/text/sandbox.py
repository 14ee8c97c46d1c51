"""Jinja's sandbox, with bounds that keep a mistake in a user's template from stalling a turn."""

from typing import Any

from jinja2 import Template
from jinja2.exceptions import SecurityError
from jinja2.sandbox import ImmutableSandboxedEnvironment

MAX_RENDERED_CHARACTERS = 1_000_000


class BoundedSandbox(ImmutableSandboxedEnvironment):
    """No prompt needs `*`, `**` or `range`, and each can exhaust memory or time."""

    intercepted_binops = frozenset({"*", "**"})

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self.globals.clear()

    def call_binop(self, context: object, operator: str, left: Any, right: Any) -> Any:
        raise SecurityError(f"`{operator}` is not allowed in a template")


def render_bounded(template: Template, values: dict[str, object]) -> str:
    pieces, length = [], 0
    for piece in template.generate(values):
        length += len(piece)
        if length > MAX_RENDERED_CHARACTERS:
            raise SecurityError(f"it renders over {MAX_RENDERED_CHARACTERS:,} characters")
        pieces.append(piece)
    return "".join(pieces)
