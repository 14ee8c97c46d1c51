"""Times as programs write them, and dates as people and spreadsheets do."""

import re
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime, timedelta

from lan_memory.clock import Zone
from lan_memory.errors import InvalidInputError

_LAST_SECOND = 32_503_680_000  # The year 3000, where Windows stops.
_EXCEL_DAY_ZERO = datetime(1899, 12, 30)
_YEAR_LAST = re.compile(r"(?<![\d/.-])(\d\d?)([/.-])(\d\d?)\2(?:\d{4}|\d\d)(?!\d)")


def moment(value: object, zone: Zone = None) -> datetime | None:
    """From ISO 8601, or from Unix seconds or milliseconds. A time with no offset is in `zone`."""
    if isinstance(value, str):
        is_number = re.fullmatch(r"\s*\d{9,13}(?:\.\d+)?\s*", value)
        value = float(value) if is_number else _iso_seconds(value, zone)
    if isinstance(value, bool) or not isinstance(value, int | float):
        return None
    if not 0 < value < 1000 * _LAST_SECOND:
        return None
    return datetime.fromtimestamp(value if value < _LAST_SECOND else value / 1000, UTC)


def _iso_seconds(text: str, zone: Zone) -> float | None:
    with suppress(ValueError, OverflowError, OSError):
        at = datetime.fromisoformat(text.strip())
        return at.replace(tzinfo=at.tzinfo or zone).timestamp()
    return None


class DateColumn:
    """The dates of one list. 25/01/2024 among them settles how to read 01/02/2024."""

    def __init__(self, values: Iterable[object], zone: Zone) -> None:
        self._zone = zone
        dates = [found for value in values if (found := _YEAR_LAST.search(_plain(value)))]
        self._day_first = any(int(found[1]) > 12 or found[2] == "." for found in dates)
        self._month_first = any(int(found[3]) > 12 for found in dates)

    def read(self, value: object, place: object) -> datetime | None:
        from dateutil import parser

        text = _plain(value)
        if re.fullmatch(r"[2-7]\d{4}(?:[.,]\d+)?", text):  # A date cell in the General format.
            text = (_EXCEL_DAY_ZERO + timedelta(float(text.replace(",", ".")))).isoformat()
        if exact := moment(text, self._zone):
            return exact
        year_last = _YEAR_LAST.search(text)
        if year_last and self._day_first == self._month_first:
            first, second = int(year_last[1]), int(year_last[3])
            if first != second and max(first, second) <= 12:
                raise InvalidInputError(
                    f"In {place}, the date {text} could have its day or its month first. "
                    "Write the dates as YYYY-MM-DD, or delete that column."
                )
        if year_last or re.search(r"\d{4}|\d-[A-Za-z]{3}-\d\d", text):
            with suppress(ValueError, OverflowError, OSError):
                day_first = bool(year_last) and self._day_first
                parsed = parser.parse(text, default=datetime(2000, 1, 1), dayfirst=day_first)
                return moment(parsed.isoformat(), self._zone)
        return None


def _plain(value: object) -> str:
    text = unicodedata.normalize("NFKC", str(value)[:100]).strip().lstrip("'")
    text = re.sub(r"(\d{4}) ?年 ?(\d\d?) ?月 ?(\d\d?) ?[日号]", r"\1-\2-\3 ", text)
    return re.sub(r"(上午|下午) ?([\d:]+)", _with_half_of_day, text).strip()


def _with_half_of_day(found: re.Match[str]) -> str:
    return f"{found[2]} {'AM' if found[1] == '上午' else 'PM'}"
