"""Masks secrets wherever they stand in a row."""

from collections.abc import Iterator
from typing import Any

from lan_memory.store.entry import Row
from lan_memory.text.encoding import well_formed
from lan_memory.text.secrets import SecretPolicy, screen_all

MAX_DEPTH = 50


class TooDeepError(ValueError):
    """The row is nested too deeply to be stored and read again."""


def masked_row(row: Row, policy: SecretPolicy) -> tuple[Row, tuple[str, ...]]:
    """The row, and the kinds of secret found. A field that Lan does not know may hold one too."""
    texts, kinds = screen_all(list(_texts(row, MAX_DEPTH)), policy)
    return (_with_texts(row, iter(texts)) if kinds else row), kinds


def _texts(value: object, depth: int) -> Iterator[str]:
    if isinstance(value, str):
        yield well_formed(value)
    elif isinstance(value, dict | list):
        if not depth:
            raise TooDeepError
        for part in value.values() if isinstance(value, dict) else value:
            yield from _texts(part, depth - 1)


def _with_texts(value: Any, texts: Iterator[str]) -> Any:
    if isinstance(value, dict):
        return {name: _with_texts(part, texts) for name, part in value.items()}
    if isinstance(value, list):
        return [_with_texts(part, texts) for part in value]
    return next(texts) if isinstance(value, str) else value
