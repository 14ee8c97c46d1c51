"""The two forms in which an entry says when: a day, and a day that may have a time or recur."""

import re
from contextlib import suppress
from datetime import datetime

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
