"""What code can compare without understanding: spelling, numbers and identifiers."""

import re
import unicodedata

from lan_memory.text import numerals
from lan_memory.text.tokens import is_unspaced, normalize

_TOKEN = re.compile(r"(?:(?<![A-Za-z\d])--?|[~.$]*/|[._$])?[A-Za-z\d]+(?:[-_./\\@=:]+[A-Za-z\d]+)*")
_PATH_OR_FLAG = re.compile(r"^--?[A-Za-z]|^[~.$/]+[A-Za-z]|[_\\@=]|[A-Za-z][./]\w|\d[./][A-Za-z]")
_CODE_NAME = re.compile(r"[A-Za-z]\d")
_UNIT = re.compile(r"\d ?([kKmMgGtT][A-Za-z]{0,2})(?![A-Za-z])")
_NUMBER = re.compile(
    rf"(?P<arabic>{numerals.ARABIC_NUMERAL})|(?P<han>{numerals.HAN_NUMERAL})|[a-z]+(?:-[a-z]+)?"
)


def spelling(text: str) -> tuple[str, ...]:
    """Equal for texts that differ only in case, spacing, width, script or final punctuation.

    Case is nothing in a sentence, and everything in `git push -f`, a path or `100 Mb`.
    """
    text = " ".join(unicodedata.normalize("NFKC", text).split())
    text = re.sub(r"(?<=[^\s.])[.。!?;,、~]+$", "", text)
    plain = "".join(normalize(char) if is_unspaced(char) else char for char in text).casefold()
    plain = re.sub(r"(?<=[\u3000-\u9fff]) | (?=[\u3000-\u9fff])|(?<=\D[,;]) ", "", plain)
    return plain, *filter(_PATH_OR_FLAG.search, _TOKEN.findall(text)), *_UNIT.findall(text)


def missing(text: str, other: str) -> list[str]:
    """The numbers and identifiers that `text` has and `other` lacks."""
    held = {*_identifiers(other), *(value for value, _ in _numbers(other))}
    # "One" and 一 are also an article and part of many words, so they may come and go.
    numbers = [(value, word) for value, word in _numbers(text) if word not in ("one", "一")]
    found = [*_identifiers(text).items(), *numbers]
    return list(dict.fromkeys(word for value, word in found if value not in held))


def _identifiers(text: str) -> dict[str, str]:
    """Each as it is written, under the form in which it is compared."""
    found = {}
    for token in _TOKEN.findall(unicodedata.normalize("NFKC", text)):
        if _PATH_OR_FLAG.search(token):
            found[token] = token
        elif _CODE_NAME.search(token):
            found[token.casefold()] = token
    return found


def _numbers(text: str) -> list[tuple[str, str]]:
    """Each one's value, and how it is written."""
    values = []
    for found in _NUMBER.finditer(normalize(text)):
        if found["arabic"]:
            values.append((numerals.arabic_value(found[0]), found[0]))
        elif found["han"]:
            values.append((numerals.han_value(found[0]), found[0]))
        elif value := numerals.english_value(found[0]):
            values.append((value, found[0]))
        else:
            parts = ((numerals.english_value(part), part) for part in found[0].split("-"))
            values += [(value, part) for value, part in parts if value]
    return values
