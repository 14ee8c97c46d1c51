"""The two forms in which an entry says when: a day, and a day that may have a time or recur."""

import re
from calendar import monthrange
from contextlib import suppress
from datetime import date, datetime

WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")

_LEAP_YEAR = "2000"


def is_day(text: str) -> bool:
    """`YYYY-MM-DD`."""
    return len(text) == len("YYYY-MM-DD") and is_when(text)


def is_when(text: str) -> bool:
    """`YYYY-MM-DD`, perhaps with `THH:MM`, or `--MM-DD` for every year."""
    if re.fullmatch(r"\d{4}-\d\d-\d\d(?:T\d\d:\d\d)?|--\d\d-\d\d", text, re.ASCII):
        with suppress(ValueError):
            return bool(datetime.fromisoformat(text.replace("--", f"{_LEAP_YEAR}-")))
    return False


def is_yearly(when: str) -> bool:
    return when.startswith("--")


def next_day(when: str, first: date) -> date:
    """The day that `when` names. If it recurs, its first return from `first` on.

    In a year without 29 February, the 28th stands in for it.
    """
    if not is_yearly(when):
        return date.fromisoformat(when.partition("T")[0])
    month, day = map(int, when.removeprefix("--").split("-"))
    years = first.year, first.year + 1
    days = (date(year, month, min(day, monthrange(year, month)[1])) for year in years)
    return next(each for each in days if each >= first)
