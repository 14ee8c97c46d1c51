"""Gives one spelling to a number, however it is written."""

import re
from decimal import Decimal

_DIGITS = dict(zip("零一二三四五六七八九〇两", (*range(10), 0, 2), strict=True))
_POWERS = {"十": 10, "百": 100, "千": 1000, "万": 10**4, "亿": 10**8}
_SMALL = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
    fifteen sixteen seventeen eighteen nineteen"""
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_ENGLISH = {word: value for value, word in enumerate(_SMALL.split())} | {
    word: 20 + 10 * position for position, word in enumerate(_TENS.split())
}

HAN_NUMERAL = "[零〇一二两三四五六七八九十][零〇一二两三四五六七八九十百千万亿]{0,15}"
ARABIC_NUMERAL = r"(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)?[万亿]?"


def english_value(word: str) -> str | None:
    tens, _, ones = word.partition("-")
    if tens not in _ENGLISH:
        return None
    if not ones:
        return str(_ENGLISH[tens])
    is_compound = _ENGLISH[tens] >= 20 and _ENGLISH.get(ones, 10) < 10
    return str(_ENGLISH[tens] + _ENGLISH[ones]) if is_compound else None


def arabic_value(numeral: str) -> str:
    """Zeros are kept as written: 3.10 is not version 3.1, and 007 is not room 7."""
    numeral = numeral.replace(",", "")
    if numeral[-1] not in _POWERS:
        return numeral
    return f"{(Decimal(numeral[:-1]) * _POWERS[numeral[-1]]).normalize():f}"


def han_value(numeral: str) -> str:
    """A loose form, such as 三四 (three or four) or 一万五, stays as it is written."""
    if len(numeral) > 2 and all(char in _DIGITS for char in numeral):
        return "".join(str(_DIGITS[char]) for char in numeral)
    if re.search("[一二两三四五六七八九]{2}|[百千万亿][一二两三四五六七八九]$", numeral):
        return numeral
    total = section = digit = 0
    for char in numeral:
        if char in _DIGITS:
            digit = _DIGITS[char]
        elif _POWERS[char] < 10**4:
            section, digit = section + (digit or 1) * _POWERS[char], 0
        else:
            total, section, digit = total + (section + digit) * _POWERS[char], 0, 0
    return str(total + section + digit)
