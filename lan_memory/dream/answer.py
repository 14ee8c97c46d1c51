"""The exchange with the model: what it is sent, and how its answer is found."""

import json
import re
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError

from lan_memory.errors import ModelError, describe

MAX_ANSWER_CHARACTERS = 1_000_000
_MAX_OBJECTS = 300
_KEYS = {"merges", "supersedes"}
_REASONING_START = re.compile(r"\s*<think(?:ing)?>")
_REASONING_END = r"</think(?:ing)?>"
_LANDMARK = re.compile(rf'\{{\s*(?:\}}|"(merges|supersedes)?)|{_REASONING_END}')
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
    found = _objects(_after_reasoning(text))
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
    if not _REASONING_START.match(text):
        return text
    if end := re.search(_REASONING_END, text):
        return text[end.end() :]
    raise CutOffError


def _objects(text: str) -> list[dict[str, Any] | None]:
    """Each outermost JSON object, and None for an answer that begins but does not parse."""
    decoder, position = json.JSONDecoder(strict=False), 0
    found: list[dict[str, Any] | None] = []
    for _ in range(_MAX_OBJECTS):
        if not (start := _LANDMARK.search(text, position)):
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
