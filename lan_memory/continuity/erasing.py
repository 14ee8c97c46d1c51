"""Takes purged texts out of the longer texts that repeat them."""

import re
from collections.abc import Callable, Iterable

ERASED = "[erased]"


def eraser(texts: Iterable[str]) -> Callable[[str], str]:
    """Matches in any case and spacing, but never inside a longer word."""
    trimmed = {text.strip().rstrip(".。!！") for text in texts} - {""}
    longest_first = sorted(trimmed, key=len, reverse=True)
    patterns = [re.compile(_pattern(text), re.IGNORECASE) for text in longest_first]

    def erase(text: str) -> str:
        for pattern in patterns:
            text = pattern.sub(ERASED, text)
        return text

    return erase


def _pattern(text: str) -> str:
    edge = "[A-Za-z0-9]"
    before = f"(?<!{edge})" if re.match(edge, text) else ""
    after = f"(?!{edge})" if re.match(edge, text[-1]) else ""
    return before + r"\s+".join(map(re.escape, text.split())) + after
