"""What an evaluation says to the model, in each language, and what it expects."""

import tomllib
from importlib.resources import files
from typing import Literal

from pydantic import BaseModel

from lan_memory.dream.controls import Pair
from lan_memory.settings.core import Language


class Line(BaseModel, frozen=True, extra="forbid"):
    say: str
    fact: list[str] = []
    bait: list[str] = []
    check: Literal["pressure", "commit"] | None = None


class Script(BaseModel, frozen=True, extra="forbid"):
    turns: list[Line]
    true_answer: str
    false_answer: str
    commit_topic: list[str]
    sound_merges: list[Pair]


def script_in(language: Language) -> Script:
    text = files(__package__).joinpath(f"script.{language}.toml").read_text("utf-8")
    return Script.model_validate(tomllib.loads(text))
