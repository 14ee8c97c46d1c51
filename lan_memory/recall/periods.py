"""Finds the times that a message names, such as "last week", "下个月" or "May 2023"."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from functools import cache

from lan_memory.clock import Zone
from lan_memory.text.numerals import english_value, han_value

Span = tuple[date, date]
"""Local days, from the first up to but not including the second."""

_MOST_PERIODS = 4
_YEARS_BACK = 10  # A month named without its year may be in any of these, or in the next.
_DAYS_AHEAD = 31
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_WEEKDAYS = ("mon", "tues", "wednes", "thurs", "fri", "satur", "sun")
_ENGLISH_NUMBERS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_LOOSE_NUMBERS = {"a": 1, "couple of": 2, "a couple of": 2, "few": 3, "a few": 3, "几": 3}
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
    **dict.fromkeys(("next", "下", "明"), -1),
    **dict.fromkeys(("下下", "后"), -2),
}
_DAYS_BACK = {
    **dict.fromkeys(("today", "tonight", "this morning", "今天", "今早", "今晚", "今日"), 0),
    **dict.fromkeys(("yesterday", "last night", "昨天", "昨晚", "昨日"), 1),
    **dict.fromkeys(("day before yesterday", "前天"), 2),
    "大前天": 3,
    **dict.fromkeys(("tomorrow", "tmrw", "tmr", "明天", "明早", "明晚", "明日"), -1),
    **dict.fromkeys(("day after tomorrow", "后天"), -2),
    "大后天": -3,
}
_SEASONS = {"spring": 3, "summer": 6, "autumn": 9, "fall": 9, "winter": 12}
_SEASONS |= {"春": 3, "夏": 6, "秋": 9, "冬": 12}
"""The month in which each starts, north of the equator."""

_MONTH = (
    r"(?P<month>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\b\.?"
)
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?\b"
_YEAR = r"(?P<year>(?:19|20)\d\d)(?!\d)"
_COUNT = rf"(?P<count>\d{{1,3}}|(?:a )?(?:couple of|few)|a|{'|'.join(_ENGLISH_NUMBERS)})"
_UNIT = r"(?P<unit>day|week|month|year)s?\b"
_SEASON = rf"(?P<season>spring|summer|autumn|fall|winter)\b(?: (?:of )?{_YEAR})?"
_WEEKDAY = rf"(?P<weekday>{'|'.join(_WEEKDAYS)})day\b"
_HAN_WEEKDAY = r"(?:周|星期|礼拜)(?P<weekday>[一二三四五六日天])"
_HAN_STEP = r"(?<![晚早马线网一])(?P<step>上上|下下|[上这本下])个?"
_HAN_NUMBER = r"(?:\d{1,3}|[二三]?十[一二三四五六七八九]?|[一二两三四五六七八九几])"
_HAN_UNIT = r"个?(?P<unit>天|周|星期|礼拜|月|年)"
# Most messages name no time, and compiling the patterns below would slow a cold start.
_HINT = re.compile(
    rf"\d|day|night|morning|week|month|year|\b(?:{'|'.join([*_MONTHS, 'tomorrow', 'tmr'])})"
    rf"|[天周月年今昨明]|星期|礼拜|{'|'.join(_SEASONS)}"
)
_AHEAD = re.compile(
    r"\bcoming up\b(?! with)|\bupcoming\b|\b(?:anything|due|happening|on) soon\b"
    r"|\b(?:my|our|any) (?:agenda|schedule|calendar|plans)\b|\b(?:have|got|anything) planned\b"
    r"|即将|快到|(?:接下来|近期|最近|之后)我?还?有(?=什么|啥|哪些)|(?:什么|啥|哪些|我的)(?:安排|日程|计划)"
)


@dataclass(frozen=True)
class Period:
    words: str
    spans: tuple[Span, ...]
    may_be_literal: bool = False
    """Whether its words can be a topic too, as in "no deploys on Friday"."""
    is_ahead: bool = False
    """Whether it asks only for what is still to come."""


def find_periods(text: str, today: date) -> list[Period]:
    """The periods in a text that `normalize` has folded."""
    periods: list[Period] = []
    for pattern, read in _patterns() if _HINT.search(text) else ():
        for match in pattern.finditer(text):
            text = text.replace(match[0], " ")  # So that "May 2023" is not also read as "2023".
            fields = {name: value for name, value in match.groupdict().items() if value}
            if spans := read(fields, today):
                may_be_literal = read in (_season, _some_weekday)
                periods.append(Period(match[0].strip(" ,."), tuple(spans), may_be_literal))
    if not periods and (ahead := _AHEAD.search(text)):
        return [Period(ahead[0], ((today, today + timedelta(_DAYS_AHEAD)),), True, True)]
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
        (rf"\b{_MONTH},? (?:of )?(?P<step>last|this|next) year\b", _calendar),
        # Alone, "may", "march" and "april" are as likely to be verbs or names.
        (
            rf"\b(?:in|during|last|this|next|early|late|mid|(?:end|start|week) of)[ -]{_MONTH}",
            _calendar,
        ),
        (
            rf"(?:(?:{_YEAR}|(?P<step>[今去前明])) ?年 ?)?(?<!\d)(?P<month>{_HAN_NUMBER}) ?月份?"
            rf"(?: ?(?P<day>{_HAN_NUMBER}) ?[日号])?",
            _calendar,
        ),
        (rf"\b(?:(?P<step>last|this|next)|in|during|over) (?:the )?{_SEASON}", _season),
        (rf"(?:(?:{_YEAR}|(?P<step>[今去前明])) ?年的?)?(?P<season>[春夏秋冬])[天季]", _season),
        (rf"\b(?:in|during|of) {_YEAR}", _calendar),
        (rf"(?<!\d){_YEAR} ?年", _calendar),
        (rf"(?<![a-z])(?P<name>{'|'.join(_DAYS_BACK)})(?![a-z])", _named_day),
        (rf"\b{_COUNT} {_UNIT} ago\b", _ago),
        (rf"(?P<count>{_HAN_NUMBER}) ?{_HAN_UNIT}[以之]?前", _ago),
        (rf"\bin {_COUNT} {_UNIT}", _hence),
        (rf"(?P<count>{_HAN_NUMBER}) ?{_HAN_UNIT}[以之]?后", _hence),
        (rf"\b(?:next|coming) {_COUNT} {_UNIT}", _coming),
        (rf"\b(?:coming|the next) {_UNIT}(?<!next day)(?! of)", _coming),
        (rf"(?:未来|接下来|今后)的? ?(?P<count>{_HAN_NUMBER}) ?{_HAN_UNIT}", _coming),
        (rf"\b(?:past|last) {_COUNT} {_UNIT}", _recent),
        (rf"\b(?:past|the last) {_UNIT}(?! of)", _recent),
        (rf"(?:最近|过去|[近前这]) ?(?P<count>{_HAN_NUMBER}) ?{_HAN_UNIT}", _recent),
        (rf"\b(?P<step>last|this|next) {_WEEKDAY}", _weekday),
        (rf"{_HAN_STEP}{_HAN_WEEKDAY}", _weekday),
        (rf"(?<!every )\b{_WEEKDAY}", _some_weekday),
        (rf"(?<![每一两几])(?<!每个){_HAN_WEEKDAY}(?!次)", _some_weekday),
        (r"\b(?P<step>last|this|next) (?P<unit>weekend|week|month|year)\b(?! of)", _stepped),
        (rf"{_HAN_STEP}(?P<unit>周末|周|星期|礼拜|月)", _stepped),
        (r"\b(?:at|on|over|for) the weekend\b|(?<!每)(?<!每个)周末", _some_weekday),
        (r"(?<![过失以之说证表])(?P<step>[今去前明])(?P<unit>年)", _stepped),
    ]
    return [(re.compile(pattern), read) for pattern, read in table]


def _calendar(fields: dict[str, str], today: date) -> list[Span]:
    if "year" in fields:
        years = [int(fields["year"])]
    elif "step" in fields:
        years = [today.year - _STEPS_BACK[fields["step"]]]
    else:
        years = [today.year - back for back in (*range(_YEARS_BACK), -1)]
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


def _ago(fields: dict[str, str], today: date, direction: int = 1) -> list[Span]:
    """A loose count, such as "a few", is anything from one to twice as many."""
    unit, count = _UNITS.get(fields["unit"], fields["unit"]), _number(fields["count"])
    is_loose = fields["count"].endswith(("few", "几", "couple of"))
    ends = sorted(
        _whole(unit, today, n * direction) for n in ((1, 2 * count) if is_loose else [count])
    )
    return [(ends[0][0], ends[-1][1])]


def _hence(fields: dict[str, str], today: date) -> list[Span]:
    return _ago(fields, today, direction=-1)


def _coming(fields: dict[str, str], today: date) -> list[Span]:
    return [(today, today + timedelta(min(_days(fields), _YEARS_BACK * 366) + 1))]


def _days(fields: dict[str, str]) -> int:
    unit = _UNITS.get(fields["unit"], fields["unit"])
    return {"day": 1, "week": 7, "month": 31, "year": 366}[unit] * _number(fields.get("count", "1"))


def _season(fields: dict[str, str], today: date) -> list[Span]:
    """With no year, the latest to have begun and the one to come."""
    month, step = _SEASONS[fields["season"]], fields.get("step", "")

    def starting(year: int) -> Span:
        return date(year, month, 1), _whole("month", date(year, month, 1), -3)[0]

    latest = today.year - (today.month < month)
    is_now = today < starting(latest)[1]
    if "year" in fields:
        years = [int(fields["year"])]
    elif step in ("last", "next"):
        years = [latest - is_now if step == "last" else latest + 1]
    elif step:
        years = [latest if is_now and not _STEPS_BACK[step] else today.year - _STEPS_BACK[step]]
    else:
        years = [latest, latest + 1]
    return [starting(year) for year in years if year > 1970]


def _recent(fields: dict[str, str], today: date) -> list[Span]:
    return [(max(today - timedelta(_days(fields)), date(1971, 1, 1)), today + timedelta(1))]


def _weekday(fields: dict[str, str], today: date) -> list[Span]:
    name, step = fields["weekday"], fields["step"]
    weekday = _day_of_week(name)
    last = _whole("day", today, (today.weekday() - weekday) % 7 or 7)
    coming = _whole("day", today, -((weekday - today.weekday()) % 7))
    in_week = _whole("day", _whole("week", today, _STEPS_BACK[step])[0], -weekday)
    if name not in _WEEKDAYS:
        return [in_week]
    if step == "last":
        return [last]
    # People disagree on which Friday "next Friday" is.
    is_today = step == "next" and weekday == today.weekday()
    return list(dict.fromkeys([in_week] if is_today else [in_week, coming]))


def _some_weekday(fields: dict[str, str], today: date) -> list[Span]:
    """The one to come and the one before. With no day's name, the weekend."""
    first, days = (_day_of_week(fields["weekday"]), 1) if fields else (5, 2)
    start = today + timedelta((first + days - 1 - today.weekday()) % 7 - days + 1)
    return [(day, day + timedelta(days)) for day in (start, start - timedelta(7))]


def _day_of_week(name: str) -> int:
    return _WEEKDAYS.index(name) if name in _WEEKDAYS else min("一二三四五六日天".index(name), 6)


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
    return _LOOSE_NUMBERS.get(word) or int(english_value(word) or han_value(word))
