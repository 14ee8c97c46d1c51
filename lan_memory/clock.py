"""The clock that every part is given, and how times are written and read."""

from collections.abc import Callable
from datetime import UTC, datetime, timezone, tzinfo
from functools import lru_cache

Clock = Callable[[], datetime]
"""Gives the present moment in the user's time zone."""
Zone = tzinfo | None
"""`None` is the machine's, as it is for `datetime`."""


def system_clock() -> datetime:
    return datetime.now().astimezone()


@lru_cache(maxsize=32)
def named_zone(name: str) -> Zone:
    """By its IANA name, such as `Asia/Shanghai`. `None` if there is no such zone."""
    if not name:
        return None
    from zoneinfo import ZoneInfo

    try:
        return ZoneInfo(name)
    except (KeyError, ValueError, OSError, TypeError):
        return None


def zone_of(clock: Clock) -> Zone:
    """The machine's clock has a bare offset, which would be wrong for another season."""
    zone = clock().tzinfo
    return None if isinstance(zone, timezone) else zone


def timestamp(moment: datetime) -> str:
    return moment.astimezone(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def epoch_seconds(stamp: str) -> float | None:
    """`None` for a missing or garbled time. One typed without a zone is local."""
    try:
        return datetime.fromisoformat(stamp.strip()).timestamp()
    except (ValueError, OverflowError, OSError):
        return None


def local_moment(stamp: str, zone: Zone = None) -> datetime | None:
    """What a wall clock showed then. Give it `store.zone`.

    `None` too for a time that this system cannot show: on Windows, any before 1970.
    """
    try:
        moment = datetime.fromisoformat(stamp.strip())
        return moment.astimezone(zone if moment.tzinfo else None).replace(tzinfo=None)
    except (ValueError, OverflowError, OSError):
        return None
