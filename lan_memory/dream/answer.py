"""What the model answers in a dream."""

from collections import defaultdict
from typing import Annotated, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError

from lan_memory.errors import describe
from lan_memory.llm.answers import UnusableAnswerError, answer_object

_NullIsEmpty = BeforeValidator(lambda value: [] if value is None else value)

Shape = TypeVar("Shape", bound=BaseModel)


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


class Verdict(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    id: str
    same: bool | None = None


class Verdicts(BaseModel):
    verdicts: Annotated[list[Verdict], _NullIsEmpty] = []


def parse_answer(text: str) -> Answer:
    return _parsed(text, Answer)


def parse_verdicts(text: str) -> dict[str, list[bool]]:
    """Every verdict on each id, since a model may give two."""
    given = defaultdict(list)
    for verdict in _parsed(text, Verdicts).verdicts:
        if verdict.same is not None:
            given[verdict.id.strip()].append(verdict.same)
    return dict(given)


def _parsed(text: str, shape: type[Shape]) -> Shape:
    try:
        return shape.model_validate(answer_object(text, shape.model_fields))
    except ValidationError as error:
        message = f"The model's answer has the wrong shape ({describe(error)})."
        raise UnusableAnswerError(message) from error
