"""The one matcher for erasing: finds whole phrases in any case, script, spacing or ending."""

import json
import re
from collections.abc import Iterable, Iterator
from functools import cached_property

from lan_memory.text.keywords import contains_folded, folded, folded_spans
from lan_memory.text.sieve import probes_for, sieved
from lan_memory.text.tokens import normalize, pieces

ERASED = "[erased]"

_ENDINGS = " .。!?;,:、…~"
_FEWEST_WORDS = 3
_WINDOW_CHARACTERS = 1 << 18
_LONGEST_ESCAPE = 12
_ESCAPES = {"n": " ", "r": " ", "t": " ", "f": " ", "b": "\b", '"': '"', "/": "/"}
_NUMBERED_ESCAPES = re.compile(r"(?:\\u[0-9a-fA-F]{4})+")


def bare(text: str) -> str:
    """Folded, and without its final punctuation."""
    return folded(text).rstrip(_ENDINGS)


def is_phrase(text: str) -> bool:
    """A word or two may mean anything elsewhere. Two Chinese characters count as one word."""
    return sum((len(run) + 1) // 2 if run else 1 for run, _ in pieces(text[:200])) >= _FEWEST_WORDS


class Phrases:
    def __init__(self, texts: Iterable[str] = ()) -> None:
        forms = set(map(bare, texts)) - {""}
        self.forms = sorted(forms, key=len, reverse=True)

    def __bool__(self) -> bool:
        return bool(self.forms)

    def stand_in(self, *texts: str) -> bool:
        return bool(self.forms) and any(
            contains_folded(text, form)
            for text in map(folded, texts)
            for form in filter(text.__contains__, self.forms)
        )

    def stand_in_file(self, parts: Iterable[str]) -> bool:
        """For a file's text, in parts of any size. It may be JSON, with its escapes."""
        overlap = _LONGEST_ESCAPE * len(self.forms[0]) if self.forms else 0
        texts = (each for window in _windows(parts, overlap) for each in readings(window))
        return any(self.possible_in(text).stand_in(text) for text in texts)

    def possible_in(self, text: str) -> "Phrases":
        """Less most of those that do not stand in it. For a long text, ask this first."""
        narrowed, sieve = Phrases(), sieved(text) if self.forms else b""
        narrowed.forms = [
            form for form, probes in self._probes.items() if all(map(sieve.__contains__, probes))
        ]
        return narrowed

    @cached_property
    def _probes(self) -> dict[str, list[bytes]]:
        return {form: probes_for(form) for form in self.forms}

    def spans_in(self, text: str) -> list[tuple[int, int]]:
        plain, places = _folded_with_places(text)
        spans = (span for form in self.forms for span in folded_spans(plain, form))
        return sorted((places[start], places[end - 1] + 1) for start, end in spans)

    def erased_from(self, text: str) -> str:
        if not self.stand_in(text):
            return text
        kept, position = [], 0
        for start, end in self.spans_in(text):
            if start >= position:
                kept += [text[position:start], ERASED]
            position = max(position, end)
        rest = "".join(kept) + text[position:]
        return ERASED if self.stand_in(rest) else rest


def _folded_with_places(text: str) -> tuple[str, list[int]]:
    """The folded text, and for each of its characters the place that it came from."""
    plain: list[str] = []
    places: list[int] = []
    for place, original in enumerate(text):
        for char in normalize(original):
            if not char.isspace() or plain[-1:] != [" "]:
                plain.append(" " if char.isspace() else char)
                places.append(place)
    return "".join(plain), places


def readings(text: str) -> set[str]:
    """As it stands, and as JSON would mean it."""
    if "\\" not in text:
        return {text}
    unescaped = text.replace("\\\\", "\0")
    for letter, char in _ESCAPES.items():
        unescaped = unescaped.replace(f"\\{letter}", char)
    if "\\u" in unescaped:
        unescaped = _NUMBERED_ESCAPES.sub(lambda run: json.loads(f'"{run[0]}"'), unescaped)
    return {text, unescaped.replace("\0", "\\")}


def _windows(parts: Iterable[str], overlap: int) -> Iterator[str]:
    held: list[str] = []
    size = 0
    for part in parts:
        held.append(part)
        size += len(part)
        if size >= _WINDOW_CHARACTERS:
            yield (window := "".join(held))
            held, size = [window[max(len(window) - overlap, 0) :]], 0
    yield "".join(held)
