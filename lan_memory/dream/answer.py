"""What the model answers in a dream."""

from typing import Annotated

from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError

from lan_memory.errors import describe
from lan_memory.llm.answers import UnusableAnswerError, answer_object

_NullIsEmpty = BeforeValidator(lambda value: [] if value is None else value)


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
    try:
        return Answer.model_validate(answer_object(text, Answer.model_fields))
    except ValidationError as error:
        message = f"The model's answer has the wrong shape ({describe(error)})."
        raise UnusableAnswerError(message) from error
