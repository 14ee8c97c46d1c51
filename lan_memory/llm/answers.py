"""Finds the JSON object in a model's answer, among fences, reasoning and prose."""

import json
import re
from collections.abc import Collection
from typing import Any

from lan_memory.errors import ModelError

MAX_ANSWER_CHARACTERS = 1_000_000
_MAX_OBJECTS = 300
_REASONING_START = re.compile(r"\s*<think(?:ing)?>")
_REASONING_END = r"</think(?:ing)?>"


class UnusableAnswerError(ModelError):
    """The answer holds no object that fits the schema."""


class CutOffError(UnusableAnswerError):
    """The answer stops short. A smaller question may fit."""

    def __init__(self, truncated_text: str | None = None) -> None:
        """Give the text when the token limit is known to have ended it."""
        if truncated_text is None:
            cause = ", or its JSON is broken"
        elif not truncated_text.strip() or _is_all_reasoning(truncated_text):
            cause = ": its reasoning used up the token limit"
        else:
            cause = " at the token limit"
        super().__init__(f"The model's answer was cut off{cause}.")


def answer_object(text: str, keys: Collection[str]) -> dict[str, Any]:
    """The last object with one of the keys, or else an empty one. A draft never stands in."""
    if len(text) > MAX_ANSWER_CHARACTERS:
        raise UnusableAnswerError("The model's answer is too long to read.")
    found = _objects(_after_reasoning(text), keys)
    named = [value for value in found if value is None or any(key in value for key in keys)]
    if not named and {} in found:
        return {}
    if not named:
        wanted = " or ".join(f'"{key}"' for key in keys)
        raise UnusableAnswerError(f"The model did not answer with {wanted} in JSON.")
    if named[-1] is None:
        raise CutOffError
    return named[-1]


def _after_reasoning(text: str) -> str:
    if not _REASONING_START.match(text):
        return text
    if end := re.search(_REASONING_END, text):
        return text[end.end() :]
    raise CutOffError(text)


def _is_all_reasoning(text: str) -> bool:
    return bool(_REASONING_START.match(text)) and not re.search(_REASONING_END, text)


def _objects(text: str, keys: Collection[str]) -> list[dict[str, Any] | None]:
    """Each outermost JSON object, and None for an answer that begins but does not parse."""
    landmark = re.compile(rf'\{{\s*(?:\}}|"({"|".join(keys)})?)|{_REASONING_END}')
    decoder, position = json.JSONDecoder(strict=False), 0
    found: list[dict[str, Any] | None] = []
    for _ in range(_MAX_OBJECTS):
        if not (start := landmark.search(text, position)):
            return found
        position = start.end()
        if start[0].startswith("<"):  # Some servers leave the opening tag out.
            found = [None] if None in found else []
            continue
        try:
            value, position = decoder.raw_decode(text, start.start())
        except (ValueError, RecursionError):
            found += [None] if start[1] else []
        else:
            found.append(value)
    raise UnusableAnswerError("The model's answer holds too many JSON objects.")
