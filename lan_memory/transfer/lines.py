"""What a paragraph's lines are: one wrapped sentence, or a list typed with no Markdown."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from lan_memory.text.budget import byte_size
from lan_memory.text.tokens import is_unspaced

LONGEST_LABEL = 100

_BULLET = re.compile(
    r"(?:[-*+–—]\s+|-(?=[\u4e00-\u9fff])|[•·●○▪◦‣・]\s*|(?P<number>\d{1,3}[.)]\s+"
    r"|\d{1,3}[、）．](?!\d)\s*|\d{1,3}\.(?=[\u4e00-\u9fff])|[(（]\d{1,3}[)）]\s*))"
)
_SENTENCE_END = re.compile(r"""[.!?。！？…]["'”’)）」*_`]*\Z""")
_LABEL = re.compile(r"[:：][*_]*\Z|\A(?:\*\*[^*]+\*\*|__[^_]+__|【[^】]+】)\Z")
_FIELD = re.compile(r"(?:\*\*)?[^\s:：]{1,30}(?:[:：]\*\*|\*\*[:：]|: |：)")
_LOWER_CASE_WORD = re.compile(r"[(`]?[a-zß-ÿ]+(?![^\W_])")
_WRAPPED_BYTES = 24
_WRAPPED_COLUMN = 60


class Line(NamedTuple):
    """`offset` counts from the paragraph's start. `marker` is its bullet or number, if any."""

    offset: int
    text: str
    marker: str | None = None


def ends_sentence(text: str) -> bool:
    return bool(_SENTENCE_END.search(text.rstrip()[-20:]))


def is_label(text: str) -> bool:
    """Whether it announces what follows, with a colon or in bold."""
    return bool(_LABEL.search(text.strip()[-2 * LONGEST_LABEL :]))


def continues(above: str, line: str) -> bool:
    """Whether `line` plainly goes on with the sentence that is open `above`."""
    above, line = above.strip(), line.strip()
    if ends_sentence(above) or is_label(above) or _BULLET.match(line) or _FIELD.match(line):
        return False
    has_capitals = not _LOWER_CASE_WORD.match(above) or len(above) >= _WRAPPED_COLUMN
    is_cased = not is_unspaced(above[-1:] or " ")
    is_lower = is_cased and has_capitals and bool(_LOWER_CASE_WORD.match(line))
    return is_lower or above.endswith(tuple(",，、"))


def unwrapped(lines: list[str]) -> str:
    """Chinese has no space where a line was broken."""
    parts: list[str] = []
    for line in filter(None, map(str.strip, lines)):
        is_tight = not parts or all(ord(edge) >= 0x2E80 for edge in (parts[-1][-1], line[0]))
        parts.append(line if is_tight else f" {line}")
    return "".join(parts)


def split_paragraph(lines: list[str], *, is_markdown: bool) -> Iterator[Line]:
    """When in doubt lines stay together: half a sentence can say the opposite of the whole."""
    if _is_prose([line.strip() for line in lines], is_markdown):
        yield Line(0, unwrapped(lines))
        return
    starts, margin = [0], _indent(lines[0])
    for offset, line in enumerate(lines[1:], 1):
        first = lines[starts[-1]]
        is_nested = _indent(line) > max(margin, _indent(first)) + 1 and not is_label(first)
        above = lines[offset - 1] if offset - 1 == starts[-1] else f"…{lines[offset - 1]}"
        if not (is_nested or continues(above, line)):
            starts.append(offset)
    for start, end in zip(starts, [*starts[1:], len(lines)], strict=True):
        text = unwrapped(lines[start:end])
        if bullet := _BULLET.match(text):
            yield Line(start, text[bullet.end() :], bullet["number"] or "")
        else:
            yield Line(start, text)


def _is_prose(lines: list[str], is_markdown: bool) -> bool:
    *above, last = lines
    if any(map(_BULLET.match, lines)) or is_label(lines[0]) or not ends_sentence(last):
        return False
    if is_markdown:
        return len(lines) < 3 or not all(map(ends_sentence, above))
    is_open = (byte_size(line) >= _WRAPPED_BYTES and not ends_sentence(line) for line in above)
    return all(is_open)


def _indent(line: str) -> int:
    return len(line[: len(line) - len(line.lstrip())].expandtabs(4))
