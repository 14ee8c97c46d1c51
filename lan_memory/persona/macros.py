"""The `{{macros}}` of character cards. An unknown one stays as it was written."""

import random
import re
from dataclasses import dataclass

_MAX_NESTING = 4
_NAME = re.compile(
    r"\{\{\s*(char|user|charIfNotGroup|group)\s*\}\}|<(bot|char|user)>", re.IGNORECASE | re.ASCII
)
_TRIM = re.compile(r"(?<!\n)\n*\{\{trim\}\}\n*|\{\{trim\}\}\n*", re.IGNORECASE)
_INNERMOST = re.compile(r"\{\{((?:(?!\{\{|\}\}).)*)\}\}", re.DOTALL)
_CALL = re.compile(r"\s*(//|\w+)\s*(::?)?(.*)", re.DOTALL)
_HIDDEN_KEY = re.compile(r"\{\{hidden_key:([^{}]*)\}\}", re.IGNORECASE)
_DICE = re.compile(r"\s*(?:(\d{1,2})?d)?([1-9]\d{0,8})([+-]\d{1,9})?\s*", re.IGNORECASE)
_SILENT = {"//", "comment", "hidden_key", "original", "noop"}
_NAMES = {"char", "user", "charifnotgroup", "group"}
_KNOWN = {*_SILENT, *_NAMES, "random", "pick", "roll", "reverse", "newline", "trim"}


@dataclass(frozen=True)
class Macros:
    """One `seed` always makes the same choices, so a chat's prompt does not change under it."""

    char: str
    user: str
    seed: str = ""

    def expand(self, text: str) -> str:
        text = _NAME.sub(self._name, text)
        for _ in range(_MAX_NESTING):
            text = _INNERMOST.sub(self._value, text)
        return _TRIM.sub("", text) if "{{" in text else text

    def _name(self, match: re.Match[str]) -> str:
        return self.user if (match[1] or match[2]).lower() == "user" else self.char

    def _value(self, match: re.Match[str]) -> str:
        call = _CALL.match(match[1])
        name, argument = (call[1].lower(), call[3]) if call else ("", "")
        if name in _SILENT:
            return ""
        if name == "newline":
            return "\n"
        if name == "reverse":
            return argument[::-1]
        if name in ("random", "pick") and argument:
            items = argument.split("::") if "::" in argument else re.split(r"(?<!\\),", argument)
            return self._chance(match).choice(items).replace("\\,", ",").strip()
        if name == "roll" and (dice := _DICE.fullmatch(argument)):
            chance = self._chance(match)
            rolls = (chance.randint(1, int(dice[2])) for _ in range(int(dice[1] or 1)))
            return str(sum(rolls) + int(dice[3] or 0))
        return match[0]

    def _chance(self, match: re.Match[str]) -> random.Random:
        return random.Random(f"{self.seed}:{match.start()}:{match[0]}".encode("utf-8", "replace"))


def hidden_keys(text: str) -> list[str]:
    """Words that a lore entry keeps from the model, but that can still wake other entries."""
    return _HIDDEN_KEY.findall(text)


def unknown_macros(text: str) -> list[str]:
    calls = (_CALL.match(inside) for inside in _INNERMOST.findall(text))
    return sorted({call[1] for call in calls if call and call[1].lower() not in _KNOWN})
