"""The exchange with the model: what it is sent, and how its answer is found."""

import json
import re
from collections.abc import Iterator
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError

from lan_memory.errors import ModelError, describe

MAX_ANSWER_CHARACTERS = 1_000_000
_MAX_OBJECTS = 300
_KEYS = {"merges", "supersedes"}
_OBJECT_START = re.compile(r'\{\s*(?:\}|"(merges|supersedes)?)')
_REASONING_END = re.compile(r"</think(?:ing)?>", re.IGNORECASE)
_REASONING_START = re.compile(r"\s*<think(?:ing)?>", re.IGNORECASE)
_NullIsEmpty = BeforeValidator(lambda value: [] if value is None else value)


class UnusableAnswerError(ModelError):
    """The answer holds no object that fits the schema."""


class CutOffError(UnusableAnswerError):
    """The answer stops short. A smaller batch may fit."""

    def __init__(self) -> None:
        super().__init__(
            "The model's answer was cut off, or its reasoning used the whole token budget. "
            "If this repeats, raise DSH_LAN_DREAM_MAX_TOKENS."
        )


class Merge(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    ids: list[str]
    content: str = ""


class Supersession(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    old: str
    new: str


class Answer(BaseModel):
    merges: Annotated[list[Merge], _NullIsEmpty] = []
    supersedes: Annotated[list[Supersession], _NullIsEmpty] = []


def parse_answer(text: str) -> Answer:
    """The last object that fits, among fences, reasoning and prose. A draft never stands in."""
    if len(text) > MAX_ANSWER_CHARACTERS:
        raise UnusableAnswerError("The model's answer is too long to read.")
    found = list(_objects(_after_reasoning(text)))
    named = [value for value in found if value is None or value.keys() & _KEYS]
    if not named and {} in found:
        return Answer()
    if not named:
        raise UnusableAnswerError('The model did not answer with "merges" or "supersedes" in JSON.')
    if named[-1] is None:
        raise CutOffError
    try:
        return Answer.model_validate(named[-1])
    except ValidationError as error:
        message = f"The model's answer has the wrong shape ({describe(error)})."
        raise UnusableAnswerError(message) from error


def _after_reasoning(text: str) -> str:
    if text.lstrip().startswith(("{", "```")):  # A tag in here is part of an entry.
        return text
    if end := _REASONING_END.search(text):
        return text[end.end() :]
    if _REASONING_START.match(text):
        raise CutOffError
    return text


def _objects(text: str) -> Iterator[dict[str, Any] | None]:
    """Each outermost JSON object, and None for an answer that begins but does not parse."""
    decoder, position = json.JSONDecoder(strict=False), 0
    for _ in range(_MAX_OBJECTS):
        if not (start := _OBJECT_START.search(text, position)):
            return
        try:
            value, position = decoder.raw_decode(text, start.start())
        except (ValueError, RecursionError):
            position = start.start() + 1
            if start[1]:
                yield None
        else:
            yield value
    if _OBJECT_START.search(text, position):
        raise UnusableAnswerError("The model's answer holds too many JSON objects.")
