"""Rules out most of a long text as holding a phrase, at a small part of the cost of folding it."""

import re
import unicodedata
from functools import lru_cache

from lan_memory.text.tokens import normalize

_ASCII = bytes(range(128))
_SPACES = bytes(code for code in _ASCII if chr(code).isspace())
_LOWER = bytes(range(256)).lower()
_MOST_REPLACED = 30
_JAMO = range(0x1100, 0x1200)


def probes_for(form: str) -> list[bytes]:
    """What `sieved` has of any text that holds this folded phrase: each of its runs of words."""
    runs = (run.replace(" ", "").encode() for run in re.split(r"[^\w ]|_", form))
    return sorted(runs, key=len, reverse=True)


def sieved(text: str) -> bytes:
    """Folded but for its punctuation, and without spaces. Only letters that change are touched."""
    data = text.encode("utf-8", "replace")
    alphabet = set(data.translate(None, _ASCII).decode())
    changing = {char: plain for char in alphabet if (plain := _plain(char)) != char}
    replacements = {char: plain for char, plain in changing.items() if plain is not None}
    is_chained = not changing.keys().isdisjoint("".join(replacements.values()))
    if is_chained or len(changing) > min(len(replacements), _MOST_REPLACED):
        return "".join(normalize(text).split()).encode("utf-8", "replace")
    for char, plain in replacements.items():
        data = data.replace(char.encode(), plain.encode())
    return data.translate(_LOWER, _SPACES)


@lru_cache(maxsize=20_000)
def _plain(char: str) -> str | None:
    """`None` for one that may join the character before it."""
    first = unicodedata.normalize("NFKD", char)[0]
    is_mark = unicodedata.category(first) in ("Mn", "Mc") and first != "\ufe0f"  # That of emoji.
    if is_mark or (ord(first) in _JAMO and not "가" <= char <= "힣"):
        return None
    plain = "".join(normalize(char).split())
    return plain if not plain or char.isalnum() or any(map(str.isalnum, plain)) else char
