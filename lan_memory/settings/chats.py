"""Settings of the journal, the focus note and the inbox."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, BeforeValidator, Field

_SWITCH_WORDS = {
    "false": "off",
    "no": "off",
    "0": "off",
    "true": "rules",
    "on": "rules",
    "1": "rules",
}


def _extractor_name(value: object) -> str:
    """The other parts are switched with true and false, so people write that here too."""
    name = str(value).lower()
    return _SWITCH_WORDS.get(name, name)


class ChatSettings(BaseModel, frozen=True, defer_build=True):
    journal: bool = Field(
        True, description="Write each message and its final reply to the journal."
    )
    journal_dir: Path | None = Field(
        None, description="Where the journal goes. Default: `journal` in the data directory."
    )
    journal_days: int = Field(
        30, ge=0, le=36_500, description="Days that the journal keeps a turn. 0 keeps all."
    )
    journal_tool_calls: bool = Field(False, description="Also write tool calls to the journal.")
    journal_summaries: bool = Field(
        False, description="Have the model replace each journal entry with a summary."
    )
    memsearch_index: bool = Field(
        False, description="Run `memsearch index` in the background when the journal changes."
    )
    focus: bool = Field(
        True, description="Keep a focus note for each project, and give new chats a digest."
    )
    inbox: Annotated[Literal["auto", "rules", "model", "off"], BeforeValidator(_extractor_name)] = (
        Field(
            "auto",
            description="What learns from the user's words. `auto` is a model where there is one, "
            "and otherwise the rules.",
        )
    )
    inbox_auto_accept: bool | None = Field(
        None,
        description="`true` also saves what the rules find, and `false` makes every fact wait in "
        "the inbox. Unset, a model's verified facts are saved and the rest wait.",
    )
    memory_line: bool = Field(
        True, description="Under each reply in DSH, show what was remembered and recalled."
    )
    learning_daily_tokens: int = Field(
        100_000,
        ge=0,
        le=1_000_000_000,
        description="Tokens a day that the model may spend in the background.",
    )
    learning_timeout_ms: int = Field(
        300_000,
        ge=1000,
        le=86_400_000,
        description="Time for one background call to the model. A slow local model needs more.",
    )
