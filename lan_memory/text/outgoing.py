"""Masks stored text on its way to a model, since a file edited by hand may hold a secret."""

from functools import lru_cache
from typing import Any

from lan_memory.text.secrets import SecretPolicy, screen

_LONGEST_CACHED = 2000


def masked_for_model(text: str, policy: SecretPolicy) -> str:
    return (_cached if len(text) <= _LONGEST_CACHED else _masked)(text, policy)


def masked_result(value: Any, policy: SecretPolicy) -> Any:
    """Every text in a tool's result."""
    if isinstance(value, dict):
        return {name: masked_result(each, policy) for name, each in value.items()}
    if isinstance(value, list):
        return [masked_result(each, policy) for each in value]
    return masked_for_model(value, policy) if isinstance(value, str) else value


def _masked(text: str, policy: SecretPolicy) -> str:
    return screen(text, policy).text if policy == "redact" else text


_cached = lru_cache(maxsize=2048)(_masked)  # The same pins go out at every turn.
