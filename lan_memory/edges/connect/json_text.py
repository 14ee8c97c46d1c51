"""Changes one member of a JSON text in place, so that its layout, numbers and comments stay."""

import json
import re
from collections.abc import Sequence
from typing import NamedTuple

from lan_memory.store.entry import Row

_STRING = r'"(?:[^"\\]|\\.)*+"'
_COMMENT = re.compile(rf"({_STRING})|//[^\n]*|/\*.*?(?:\*/|\Z)", re.DOTALL)
_LAST_COMMA = re.compile(rf"({_STRING})|,(?=\s*+[}}\]])")
_BETWEEN = re.compile(r"[\s,:]*")
_DECODER = json.JSONDecoder()


class _Member(NamedTuple):
    name: str | int
    start: int
    value: int
    end: int


def read(text: str) -> Row:
    value = json.loads(text) if text.strip() else {}
    if not isinstance(value, dict):
        raise ValueError("it must hold one JSON object")
    return value


def without_comments(text: str) -> str:
    """Comments and trailing commas become spaces, so that every position holds."""
    return _blanked(_LAST_COMMA, _blanked(_COMMENT, text))


def put(text: str, path: Sequence[str | int], value: object) -> str:
    """Set a member or a list's item, or remove it for `None`. Its parents must exist."""
    plain = without_comments(text)
    brace = plain.index("{")
    members, close = _members(plain, brace)
    for parent in path[:-1]:
        brace = {member.name: member for member in members}[parent].value
        members, close = _members(plain, brace)
    member = {member.name: member for member in members}.get(path[-1])
    if value is None:
        return _removed(text, member, members, brace) if member else text
    step = indented[1] if (indented := re.search(r'\n([ \t]+)"', plain)) else "  "
    margin = "\n" + step * len(path)
    written = json.dumps(value, ensure_ascii=False, indent=step).replace("\n", margin)
    if member:
        return text[: member.value] + written + text[member.end :]
    if isinstance(path[-1], int):
        end = members[-1].end if members else brace + 1
        return f"{text[:end]}{',' * bool(members)}{margin}{written}{text[end:]}"
    added = f"{margin}{json.dumps(path[-1])}: {written}"
    if members:  # As the first member, where no comma or comment of the user's is in the way.
        return f"{text[: brace + 1]}{added},{text[brace + 1 :]}"
    ending = "" if "\n" in text[brace:close] else margin.removesuffix(step)
    return text[: brace + 1] + added + ending + text[brace + 1 :]


def _removed(text: str, member: _Member, members: list[_Member], brace: int) -> str:
    commas = _blanked(_COMMENT, text)
    start = member.start
    while text[start - 1].isspace():
        start -= 1
    if commas[start - 1] == " " and text[start - 1] != " ":  # A comment needs its line's end.
        start = member.start
    before, after = text[:start], text[member.end :]
    if following := re.match(r"\s*,", commas[member.end :]):
        return before + after[: following.end() - 1] + after[following.end() :]
    if len(members) > 1:
        comma = commas.rindex(",", brace, member.start)
        return before[:comma] + before[comma + 1 :] + after
    return before + after


def _members(plain: str, brace: int) -> tuple[list[_Member], int]:
    """The members of the object or list that opens at `brace`, and where it closes."""
    members: list[_Member] = []
    position, is_list = _skip(plain, brace + 1), plain[brace] == "["
    while plain[position] not in "}]":
        name, name_end = (
            (len(members), position) if is_list else _DECODER.raw_decode(plain, position)
        )
        value = _skip(plain, name_end)
        end = _DECODER.raw_decode(plain, value)[1]
        members.append(_Member(name, position, value, end))
        position = _skip(plain, end)
    return members, position


def _skip(plain: str, position: int) -> int:
    match = _BETWEEN.match(plain, position)
    return match.end() if match else position


def _blanked(pattern: re.Pattern[str], text: str) -> str:
    return pattern.sub(lambda match: match[1] or re.sub(r"[^\n]", " ", match[0]), text)
