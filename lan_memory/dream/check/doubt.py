"""Why a merge is not applied unasked."""

from dataclasses import dataclass

from lan_memory.dream.check.words import Word, quote


@dataclass(frozen=True)
class Doubt:
    code: str
    reason: str


def misattached(words: list[Word]) -> Doubt:
    return Doubt("binding", f"{quote(words)} may now belong to something else.")


def narrowed(words: list[Word], extra: list[Word]) -> Doubt:
    return Doubt("narrowed", f"{quote(extra)} may change what {quote(words)} is about.")


def qualified(words: list[Word], operators: set[str] | frozenset[str]) -> Doubt:
    if "not" in operators:
        return Doubt("negation", f"The negation of {quote(words)} differs.")
    names = ", ".join(f"“{operator}”" for operator in sorted(operators))
    return Doubt("qualifier", f"{names} applies to {quote(words)} in one wording only.")
