"""Finds the times that a message names, such as "last week", "上个月" or "May 2023"."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from functools import cache

from lan_memory.clock import Zone

Span = tuple[date, date]
"""Local days, from the first up to but not including the second."""

_MOST_PERIODS = 4
_YEARS_BACK = 10  # A month named without its year may be in any of these.
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_WEEKDAYS = ("mon", "tues", "wednes", "thurs", "fri", "satur", "sun")
_ENGLISH_NUMBERS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_NUMBERS = (
    {word: value for value, word in enumerate(_ENGLISH_NUMBERS, 1)}
    | {word: value for value, word in enumerate("一二三四五六七八九", 1)}
    | {"a": 1, "两": 2, "couple of": 2, "a couple of": 2, "few": 3, "a few": 3, "几": 3}
)
_UNITS = {"天": "day", "周": "week", "星期": "week", "礼拜": "week", "月": "month", "年": "year"}
_STEPS_BACK = {
    "this": 0,
    "这": 0,
    "本": 0,
    "今": 0,
    "last": 1,
    "上": 1,
    "去": 1,
    "上上": 2,
    "前": 2,
}
_DAYS_BACK = {
    **dict.fromkeys(("today", "tonight", "this morning", "今天", "今早", "今晚", "今日"), 0),
    **dict.fromkeys(("yesterday", "last night", "昨天", "昨晚", "昨日"), 1),
    **dict.fromkeys(("day before yesterday", "前天"), 2),
    "大前天": 3,
}

_MONTH = (
    r"(?P<month>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\b\.?"
)
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?\b"
_YEAR = r"(?P<year>(?:19|20)\d\d)(?!\d)"
_COUNT = rf"(?P<count>\d{{1,3}}|(?:a )?(?:couple of|few)|a|{'|'.join(_ENGLISH_NUMBERS)})"
_UNIT = r"(?P<unit>day|week|month|year)s?\b"
_HAN_NUMBER = r"(?:\d{1,3}|[二三]?十[一二三四五六七八九]?|[一二两三四五六七八九几])"
_HAN_UNIT = r"个?(?P<unit>天|周|星期|礼拜|月|年)"
# Most messages name no time, and compiling the patterns below would slow a cold start.
_HINT = re.compile(
    rf"\d|day|night|morning|week|month|year|\b(?:{'|'.join(_MONTHS)})|[天周月年今昨]|星期|礼拜"
)


@dataclass(frozen=True)
class Period:
    words: str
    spans: tuple[Span, ...]

    @property
    def days(self) -> int:
        start, end = self.spans[0]
        return (end - start).days


def find_periods(text: str, today: date) -> list[Period]:
    """The past or present periods in a text that `normalize` has folded."""
    periods: list[Period] = []
    for pattern, read in _patterns() if _HINT.search(text) else ():
        for match in pattern.finditer(text):
            text = text.replace(match[0], " ")  # So that "May 2023" is not also read as "2023".
            fields = {name: value for name, value in match.groupdict().items() if value}
            if spans := read(fields, today):
                periods.append(Period(match[0].strip(" ,."), tuple(spans)))
    return periods[:_MOST_PERIODS]


def midnight(day: date, zone: Zone = None) -> float:
    """When the local day starts, in epoch seconds."""
    return datetime(day.year, day.month, day.day, tzinfo=zone).timestamp()


@cache
def _patterns() -> list[tuple[re.Pattern[str], Callable[[dict[str, str], date], list[Span]]]]:
    """Longer forms come first."""
    table = [
        (rf"(?<![\d.]){_YEAR}[-/.](?P<month>\d\d?)(?:[-/.](?P<day>\d\d?))?(?!\d)", _calendar),
        (rf"\b{_DAY} (?:of )?{_MONTH}(?:,? ?{_YEAR})?", _calendar),
        (rf"\b{_MONTH} {_DAY}(?:,? ?{_YEAR})?", _calendar),
        (rf"\b{_MONTH},? (?:of )?{_YEAR}", _calendar),
        (rf"\b{_MONTH},? (?:of )?(?P<step>last|this) year\b", _calendar),
        # Alone, "may", "march" and "april" are as likely to be verbs or names.
        (rf"\b(?:in|during|last|this|early|late|mid|(?:end|start|week) of)[ -]{_MONTH}", _calendar),
        (
            rf"(?:(?:{_YEAR}|(?P<step>[今去前])) ?年 ?)?(?<!\d)(?P<month>{_HAN_NUMBER}) ?月份?"
            rf"(?: ?(?P<day>{_HAN_NUMBER}) ?[日号])?",
            _calendar,
        ),
        (rf"\b(?:in|during|of) {_YEAR}", _calendar),
        (rf"(?<!\d){_YEAR} ?年", _calendar),
        (rf"(?<![a-z])(?P<name>{'|'.join(_DAYS_BACK)})(?![a-z])", _named_day),
        (rf"\b{_COUNT} {_UNIT} ago\b", _ago),
        (rf"(?P<count>{_HAN_NUMBER}) ?{_HAN_UNIT}[以之]?前", _ago),
        (rf"\b(?:past|last) {_COUNT} {_UNIT}", _recent),
        (rf"\b(?:past|the last) {_UNIT}(?! of)", _recent),
        (rf"(?:最近|过去|[近前这]) ?(?P<count>{_HAN_NUMBER}) ?{_HAN_UNIT}", _recent),
        (rf"\blast (?P<weekday>{'|'.join(_WEEKDAYS)})day\b", _weekday),
        (r"(?P<step>上上|[上这本])个?(?:周|星期|礼拜)(?P<weekday>[一二三四五六日天])", _weekday),
        (r"\b(?P<step>last|this) (?P<unit>weekend|week|month|year)\b(?! of)", _stepped),
        (r"(?<![晚早马线网])(?P<step>上上|[上这本])个?(?P<unit>周末|周|星期|礼拜|月)", _stepped),
        (r"(?<![过失以之])(?P<step>[今去前])(?P<unit>年)", _stepped),
    ]
    return [(re.compile(pattern), read) for pattern, read in table]


def _calendar(fields: dict[str, str], today: date) -> list[Span]:
    if "year" in fields:
        years = [int(fields["year"])]
    elif "step" in fields:
        years = [today.year - _STEPS_BACK[fields["step"]]]
    else:
        years = [today.year - back for back in range(_YEARS_BACK)]
    name = fields.get("month", "1")
    month = _MONTHS.index(name[:3]) + 1 if name[:3] in _MONTHS else _number(name)
    unit = "day" if "day" in fields else "month" if "month" in fields else "year"
    spans = []
    for year in years:
        try:
            day = date(year, month, _number(fields.get("day", "1")))
        except ValueError:  # No such day, at least in that year.
            continue
        if year > 1970:  # Windows has no local time before the epoch.
            spans.append(_whole(unit, day, 0))
    return spans


def _named_day(fields: dict[str, str], today: date) -> list[Span]:
    return [_whole("day", today, _DAYS_BACK[fields["name"]])]


def _ago(fields: dict[str, str], today: date) -> list[Span]:
    unit, count = _UNITS.get(fields["unit"], fields["unit"]), _number(fields["count"])
    if fields["count"].endswith(("few", "几", "couple of")):
        return [(_whole(unit, today, count * 2)[0], _whole(unit, today, 1)[1])]
    return [_whole(unit, today, count)]


def _recent(fields: dict[str, str], today: date) -> list[Span]:
    unit = _UNITS.get(fields["unit"], fields["unit"])
    days = {"day": 1, "week": 7, "month": 31, "year": 366}[unit] * _number(fields.get("count", "1"))
    return [(max(today - timedelta(days), date(1971, 1, 1)), today + timedelta(1))]


def _weekday(fields: dict[str, str], today: date) -> list[Span]:
    name = fields["weekday"]
    if name in _WEEKDAYS:
        return [_whole("day", today, (today.weekday() - _WEEKDAYS.index(name)) % 7 or 7)]
    monday = _whole("week", today, _STEPS_BACK[fields["step"]])[0]
    return [_whole("day", monday + timedelta(_NUMBERS.get(name, 7) - 1), 0)]


def _stepped(fields: dict[str, str], today: date) -> list[Span]:
    unit, back = _UNITS.get(fields["unit"], fields["unit"]), _STEPS_BACK[fields["step"]]
    if unit in ("weekend", "周末"):
        monday = _whole("week", today, back)[1]
        return [(monday - timedelta(2), monday)]
    return [_whole(unit, today, back)]


def _whole(unit: str, day: date, back: int) -> Span:
    """The calendar day, week, month or year that lies `back` of them before the day's own."""
    if unit == "day":
        return day - timedelta(back), day - timedelta(back - 1)
    if unit == "week":
        monday = day - timedelta(day.weekday() + 7 * back)
        return monday, monday + timedelta(7)
    length, month = (12, 0) if unit == "year" else (1, day.month - 1)
    first = max(day.year * 12 + month - back * length, 1971 * 12)
    start, end = (date(months // 12, months % 12 + 1, 1) for months in (first, first + length))
    return start, end


def _number(word: str) -> int:
    if word.isdecimal():
        return int(word)
    if "十" in word:
        tens, ones = word.split("十")
        return _NUMBERS.get(tens, 1) * 10 + _NUMBERS.get(ones, 0)
    return _NUMBERS[word]
