"""A text in both of Lan's languages."""

from typing import NamedTuple


class Words(NamedTuple):
    en: str
    zh: str


def counted(number: int, one: str, many: str) -> str:
    return f"{number:,} {one if number == 1 else many}"
