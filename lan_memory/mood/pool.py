"""Reads the four pools from the inside of a mood block. `client_ui/mood.js` is its twin."""

import re
from dataclasses import dataclass, field
from itertools import pairwise

BLANK = " \t\r\n\u00a0\u3000\ufeff"
"""Spelled out, because Python and JavaScript disagree on what white space is."""

_POOL_OF = {
    "vibe": "vibe",
    "氛围": "vibe",
    "spark": "sparks",
    "sparks": "sparks",
    "火花": "sparks",
    "联想": "sparks",
    "reflection": "reflections",
    "reflections": "reflections",
    "反思": "reflections",
    "will": "will",
    "意志": "will",
    "意愿": "will",
}
_FLAGS = re.ASCII | re.IGNORECASE
_NAME = rf"[*_【\[]{{0,3}}({'|'.join(_POOL_OF)})(?: ?[(（][^()（）\n]{{1,20}}[)）])?[*_】\]]{{0,3}}"
_COLON = r" ?[:：](?:[*_]{2,3}(?=\s|$|[^ -~]))?"
_LABEL = re.compile(rf"(?:#{{1,6}} *)?{_NAME}(?:{_COLON}|$)", _FLAGS)
_LATER_LABEL = re.compile(rf"(?<![a-z0-9*_]){_NAME}{_COLON}", _FLAGS)
_BULLET = re.compile(
    r"[-*+–](?: +|$)|[•·・] *|-(?![-\d])|\d{1,2}(?:[.)] +|[、．）] *|\.(?=[^ -~]))", re.ASCII
)


@dataclass(frozen=True)
class Mood:
    vibe: str = ""
    sparks: list[str] = field(default_factory=list)
    reflections: list[str] = field(default_factory=list)
    will: list[str] = field(default_factory=list)
    text: str = field(default="", compare=False)
    """The block as it was written, without its tags."""

    def as_json(self) -> dict[str, str | list[str]]:
        return {
            "vibe": self.vibe,
            "sparks": self.sparks,
            "reflections": self.reflections,
            "will": self.will,
        }

    @property
    def vibe_alone(self) -> "Mood":
        return Mood(self.vibe, text=self.vibe and f"Vibe: {self.vibe}")

    def within(self, max_bytes: int) -> str:
        """The block as written if it fits, else the items that fit, each pool taking turns."""
        if len(self.text.encode()) <= max_bytes:
            return self.text
        pools = {"Will": self.will, "Reflections": self.reflections, "Sparks": self.sparks}
        kept: dict[str, list[str]] = {"Vibe": [], "Sparks": [], "Reflections": [], "Will": []}
        turns = [(n, name, item) for name, pool in pools.items() for n, item in enumerate(pool)]
        for _, name, item in [(0, "Vibe", self.vibe), *sorted(turns, key=lambda turn: turn[0])]:
            kept[name].append(item)
            if not item or len(_render(kept).encode()) > max_bytes:
                kept[name].pop()
        return _render(kept)


@dataclass(frozen=True)
class Line:
    """A line of a block: the pool that it opens, if any, and what it says."""

    pool: str | None
    value: str
    bulleted: bool


def parse_mood(body: str) -> Mood | None:
    """`None` for a block that says nothing. Text before any label stands in for a missing Vibe."""
    body = body.strip(BLANK)
    pools: dict[str, list[str]] = {"": [], "vibe": [], "sparks": [], "reflections": [], "will": []}
    current = ""
    for line in read_lines(body.split("\n") if "\n" in body else _split_at_labels(body)):
        current = line.pool or current
        if line.value:
            pools[current].append(line.value)
    if not any(pools.values()):
        return None
    vibe = (pools["vibe"] or pools[""] or [""])[0]
    return Mood(vibe, pools["sparks"], pools["reflections"], pools["will"], body)


def read_lines(texts: list[str]) -> list[Line]:
    """`- Will: …` is an item of the pool above it, unless all the labels have bullets."""
    lines = []
    labels_bulleted: bool | None = None
    for text in texts:
        bare, bulleted = _without_bullet(text)
        label = _LABEL.match(bare)
        if label and labels_bulleted is None:
            labels_bulleted = bulleted
        if label and (labels_bulleted or not bulleted):
            value, _ = _without_bullet(bare[label.end() :])
            lines.append(Line(_POOL_OF[label[1].lower()], value, bulleted))
        else:
            lines.append(Line(None, bare, bulleted))
    return lines


def _without_bullet(text: str) -> tuple[str, bool]:
    text = text.strip(BLANK)
    bullet = _BULLET.match(text)
    return (text[bullet.end() :].strip(BLANK), True) if bullet else (text, False)


def _split_at_labels(line: str) -> list[str]:
    """Unfold a one-line block. After `Vibe:`, the `will:` of "free will:" is only a word."""
    first = _LABEL.match(line)
    if not first:
        return [line]
    seen, starts = {_POOL_OF[first[1].lower()]}, [0]
    for label in _LATER_LABEL.finditer(line, first.end()):
        pool = _POOL_OF[label[1].lower()]
        if pool not in seen and _initial(label[1]) == _initial(first[1]):
            seen.add(pool)
            starts.append(label.start())
    parts = [line[start:end] for start, end in pairwise(starts)]
    return [*(part.rstrip(BLANK + "|｜/;；,，") for part in parts), line[starts[-1] :]]


def _initial(name: str) -> str:
    return "han" if name[0] > "z" else "lower" if name[0] >= "a" else "upper"


def _render(pools: dict[str, list[str]]) -> str:
    return "\n".join(
        f"Vibe: {items[0]}" if name == "Vibe" else "\n- ".join([f"{name}:", *items])
        for name, items in pools.items()
        if items
    )
