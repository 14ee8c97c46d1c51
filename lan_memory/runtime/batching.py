"""When messages that wait for a model or a server are worth sending."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

BATCH_MESSAGES = 12
BATCH_BYTES = 16_000
IDLE_SECONDS = 120
MAX_DELAY_SECONDS = 900


class Waiting(NamedTuple):
    """A queued message: its chat, when it came in epoch seconds, and its bytes."""

    session: str
    at: float
    size: int


def flush_reason(
    queue: Sequence[Waiting], now: float, idle_seconds: float = IDLE_SECONDS
) -> Literal["size", "chat", "idle", "delay"] | None:
    """Why the queue, oldest first, should be sent now, if it should."""
    if not queue:
        return None
    if len(queue) >= BATCH_MESSAGES or sum(waiting.size for waiting in queue) >= BATCH_BYTES:
        return "size"
    if len({waiting.session for waiting in queue}) > 1:
        return "chat"
    # By distance, so that a clock set back does not hold the queue until it catches up.
    if abs(now - queue[-1].at) >= idle_seconds:
        return "idle"
    return "delay" if abs(now - queue[0].at) >= MAX_DELAY_SECONDS else None
