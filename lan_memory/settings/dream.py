"""Settings of the dream."""

from typing import Annotated

from pydantic import BaseModel, BeforeValidator, Field
from pydantic_core import PydanticUseDefault

MAX_LIMIT = 86_400_000


def _default_unless_positive(value: object) -> int:
    try:
        number = int(float(str(value)))
    except (ValueError, OverflowError):
        number = 0
    if number <= 0:
        raise PydanticUseDefault
    return number


Limit = Annotated[int, BeforeValidator(_default_unless_positive), Field(le=MAX_LIMIT)]


class DreamSettings(BaseModel, frozen=True, defer_build=True):
    dream_max_tokens: Limit = Field(
        65_536, description="Output tokens for one model call of a dream, reasoning included."
    )
    stage_timeout_ms: Limit = Field(180_000, description="Time for one model call of a dream.")
    dream_timeout_ms: Limit = Field(
        1_800_000, description="Time for a whole dream. The next one goes on where it stopped."
    )
    debug: bool = Field(
        False, description="Keep a dream's last unusable answer in `dream-debug.txt`."
    )
