"""Finds the mood block in a reply. `client_ui/mood.js` is its twin.

Models break the format in many ways. Wherever a line could be mood or answer, it is answer:
showing a little mood costs less than hiding a little of the reply.
"""

import re
from dataclasses import dataclass
from itertools import islice

from lan_memory.mood.pool import BLANK, Line, Mood, parse_mood, read_lines

_MAX_TAGS = 64
"""Each opening tag may scan the rest of the reply, so later ones are left as text."""
_MAX_BLOCK_LINES = 500
_UNDECIDED_CHARS = 24
"""A line that is still arriving may yet become a label or a tag while it is this short."""

_FLAGS = re.ASCII | re.IGNORECASE
_FENCE = (
    r"(?<![^\n])[ \t>*+\d.)-]{0,12}(?P<fence>`{3,}(?!`)|~{3,}(?!~))[^`\n]*\n"
    r"[\s\S]*?(?:(?<![^\n])[ \t>]*(?P=fence)[`~]*[ \t\r]*(?![^\n])|\Z)"
)
_INLINE_CODE = r"(?<!`)(?P<ticks>`+)(?!`)[^\n]*?(?<!`)(?P=ticks)(?!`)"
_OPENER = r"<mood(?: [^<>/\n]{0,80})?>"
_CLOSER = r"< ?[/\\] ?mood ?>|<mood ?/>|\[/mood\]|</mood(?=\r?\n)"
_CODE_OR_OPENER = re.compile(rf"{_FENCE}|{_INLINE_CODE}|(?P<opener>{_OPENER})", _FLAGS)
_FENCE_OR_TAG = re.compile(rf"{_FENCE}|(?P<opener>{_OPENER})|(?P<closer>{_CLOSER})", _FLAGS)
_ANY_TAG = re.compile(r"<(/?)([^\s<>/]{0,20})[^<>\n]{0,80}>", re.ASCII)
_MID_SENTENCE = re.compile(r"[a-z0-9\u4e00-\u9fff`'\"“‘「(（,，:：\\]\Z", _FLAGS)
_HALF_TAG = re.compile(r"</?(?:m(?:o(?:od?)?)?)?\Z", _FLAGS)
_BLOCK_BARELY_BEGUN = re.compile(
    rf"<(?:m(?:o(?:od?)?)?)?|<mood>(?:[ \r]*\n[^<\n]*|[^<\n]{{0,{_UNDECIDED_CHARS}}})", _FLAGS
)


@dataclass(frozen=True)
class Observed:
    """A reply without its mood block, trimmed, and the mood if there was one."""

    text: str
    mood: Mood | None


def parse_reply(reply: str, *, streaming: bool = False) -> Observed:
    """With `streaming`, the reply is unfinished: what may yet become a block is held back."""
    text, mood = "", None
    position = tags = 0
    while tags < _MAX_TAGS and (token := _CODE_OR_OPENER.search(reply, position)):
        position = token.end()
        if not token["opener"]:
            continue
        tags += 1
        before, rest = _join(text, reply[: token.start()]), reply[position:]
        if _is_mention(before, rest) or not (block := _take_block(rest, not before, streaming)):
            continue
        body, after = block
        text, mood = before.rstrip(BLANK), parse_mood(body) or mood
        reply, position = after, 0
    text = _join(text, reply)
    return Observed((_HALF_TAG.sub("", text) if streaming else text).strip(BLANK), mood)


def is_cut_in_mood(reply: str, *, stopped: bool = False) -> bool:
    """Whether the reply broke off inside its block. Where nobody says so, only its start tells."""
    reply = reply.strip(BLANK)
    if stopped and reply and not re.search(_CLOSER, reply, _FLAGS):
        return not parse_reply(reply, streaming=True).text
    return bool(_BLOCK_BARELY_BEGUN.fullmatch(reply))


def _join(text: str, more: str) -> str:
    more = more.lstrip(BLANK)
    return f"{text}\n\n{more}" if text and more else text or more


def _is_mention(before: str, rest: str) -> bool:
    """Whether the tag is being talked about: quoted, indented as code, or inside a sentence."""
    lead = before.rpartition("\n")[2]
    words = lead.strip(BLANK)
    if not words:
        return lead.startswith(("    ", "\t"))
    if words.startswith(">"):
        return True
    ends_line = "\n" in rest and not rest.partition("\n")[0].strip(BLANK)
    ends_reply = rest.rstrip(BLANK).lower().endswith("</mood>")
    return bool(_MID_SENTENCE.search(words[-1])) and not ends_line and not ends_reply


def _take_block(rest: str, opens_reply: bool, streaming: bool) -> tuple[str, str] | None:
    """Split what follows an opening tag into (mood, answer), or `None` if no block begins."""
    rest = rest.lstrip(BLANK)
    labelled = _starts_with_label(rest)
    closer = _find_closer(rest)
    if not closer and labelled and (stray := _find_stray_closer(rest)):
        # A tag among the words of a value may still be followed by the real one.
        closer = None if streaming and rest[: stray[0]].endswith(" ") else stray
    if closer:
        inside, after = rest[: closer[0]], rest[closer[1] :]
        answered = streaming or not opens_reply or bool(after.strip(BLANK))
        if not (labelled or not inside or (opens_reply and answered)):
            return None
        body, spilled = _split(inside, closed=answered)
        return body, _join(spilled.rstrip(BLANK), after)
    if streaming and (labelled or opens_reply or _is_undecided(rest)):
        body, after = _split(rest, closed=True)
        return (body if labelled else ""), ("" if _is_undecided(after) else after)
    if not labelled or (opens_reply and "\n" not in rest.rstrip(BLANK)):
        return None  # On a single line, nothing shows where the mood ends and the answer begins.
    return _split(rest, closed=False)


def _starts_with_label(text: str) -> bool:
    return read_lines([text.lstrip(BLANK).partition("\n")[0]])[0].pool is not None


def _is_undecided(text: str) -> bool:
    return len(text) < _UNDECIDED_CHARS and "\n" not in text


def _find_closer(rest: str) -> tuple[int, int] | None:
    """The block's own closing tag, as opposed to one in the answer or in a later block."""
    sure_end = len(_split(rest, closed=False)[0])
    for tag in islice(_FENCE_OR_TAG.finditer(rest), _MAX_TAGS):
        start, end = tag.span()
        previous, following = rest[max(start - 1, 0) : start], rest[end : end + 40]
        if tag["opener"] and _starts_with_label(following):
            return None
        if not tag["closer"] or (previous == "`" and following.startswith("`")):
            continue
        starts_line = rest[max(start - 8, 0) : start].rstrip(" \t").endswith("\n")
        if start <= sure_end or starts_line or previous not in " `'\"“‘「(（":
            stray = _find_stray_closer(rest[:start])
            return stray if stray and rest[: stray[0]].endswith("\n") else (start, end)
    return None


def _find_stray_closer(rest: str) -> tuple[int, int] | None:
    """A misnamed closing tag, or `<mood>` used as one, in the mood or straight after it."""
    reach = len(rest) - len(_split(rest, closed=False)[1])
    opened = set()
    for tag in islice(_ANY_TAG.finditer(rest), _MAX_TAGS):
        name, start = tag[2].lower(), tag.start()
        if start > reach:
            break
        repeated = name == "mood" and rest[start - 1 : start] == "\n"
        if repeated and _starts_with_label(rest[tag.end() : tag.end() + 40]):
            return start, start
        if repeated or (tag[1] and name not in opened and rest[start - 1 : start] != "`"):
            return tag.span()
        opened.add(name)
    return None


def _split(text: str, *, closed: bool) -> tuple[str, str]:
    texts = text.split("\n", _MAX_BLOCK_LINES)
    lines = read_lines(texts[:_MAX_BLOCK_LINES])
    count = _closed_length(lines) if closed else _unclosed_length(lines)
    return "\n".join(texts[:count]), "\n".join(texts[count:]).lstrip(BLANK)


def _closed_length(lines: list[Line]) -> int:
    """All of it, but for paragraphs of prose after the last pool: an answer that slipped in."""
    last = max((n for n, line in enumerate(lines) if line.pool), default=0)
    filled = bool(lines[last].value)
    for n in range(last + 1, len(lines)):
        if filled and _opens_prose(lines, n):
            return n
        filled = filled or bool(lines[n].value)
    return len(lines)


def _unclosed_length(lines: list[Line]) -> int:
    """Up to the last new label that follows on without a break in the pattern, and its items."""
    last, seen = 0, set()
    for n, line in enumerate(lines):
        if line.pool and line.pool not in seen:
            last = n
            seen.add(line.pool)
        elif line.pool or line.value.startswith("```") or _opens_prose(lines, n):
            break
    end = last + 1
    if lines[last].value:
        return end
    while end < len(lines) and _is_blank(lines[end]):
        end += 1
    if end == last + 1 and any(line.value for line in lines[end + 1 :]) and not lines[end].bulleted:
        return end + 1  # A bare value under its label, with an answer still to come.
    while end < len(lines) and lines[end].bulleted:
        end += 1
    return end


def _opens_prose(lines: list[Line], n: int) -> bool:
    return bool(n and lines[n].value) and not lines[n].bulleted and _is_blank(lines[n - 1])


def _is_blank(line: Line) -> bool:
    return not (line.pool or line.value or line.bulleted)
