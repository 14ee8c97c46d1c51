"""Budgets, counted in UTF-8 bytes."""

from collections.abc import Callable, Iterable
from typing import TypeVar

Item = TypeVar("Item")


def byte_size(text: str) -> int:
    return len(text.encode("utf-8", "replace"))


def utf16_size(text: str) -> int:
    """The length as a JavaScript program counts it."""
    return len(text.encode("utf-16-le", "replace")) // 2


def fit(
    items: Iterable[Item], budget: int, size: Callable[[Item], int]
) -> tuple[list[Item], list[Item]]:
    """Split into what fits and what is left out. One large item does not block the rest."""
    kept: list[Item] = []
    left_out: list[Item] = []
    for item in items:
        cost = size(item)
        if cost <= budget:
            kept.append(item)
            budget -= cost
        else:
            left_out.append(item)
    return kept, left_out


def both_ends(text: str, characters: int) -> str:
    """A question often follows a long paste, so the middle is what goes."""
    half = characters // 2
    return text if len(text) <= characters else f"{text[:half]}\n{text[-half:]}"


def clip(text: str, budget: int) -> str:
    """Cut at a character's edge, and mark the cut with an ellipsis."""
    encoded = text.encode("utf-8", "replace")
    if len(encoded) <= budget:
        return text
    return encoded[: max(budget - byte_size("…"), 0)].decode("utf-8", "ignore") + "…"
