"""The clock that every part is given, and how times are written and read."""

from collections.abc import Callable
from datetime import UTC, datetime

Clock = Callable[[], datetime]
"""Gives the present moment in the user's time zone."""


def system_clock() -> datetime:
    return datetime.now().astimezone()


def timestamp(moment: datetime) -> str:
    return moment.astimezone(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def epoch_seconds(stamp: str) -> float | None:
    """`None` for a missing or garbled time. One typed without a zone is local."""
    try:
        return datetime.fromisoformat(stamp.strip()).timestamp()
    except (ValueError, OverflowError, OSError):
        return None


def local_moment(stamp: str) -> datetime | None:
    """`None` too for a time that this system cannot show: on Windows, any before 1970."""
    seconds = epoch_seconds(stamp)
    try:
        return None if seconds is None else datetime.fromtimestamp(seconds)
    except (ValueError, OverflowError, OSError):
        return None
