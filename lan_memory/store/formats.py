"""Reads a layer's file as blocks, so that what Lan does not change is written back as it was."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from lan_memory.ids import short_hash
from lan_memory.store.entry import Entry, Layer, Row, has_content
from lan_memory.text.encoding import dump_json, well_formed

LAYER_FILES: dict[Layer, str] = {
    "pinned": "pinned.md",
    "memory": "memory.jsonl",
    "experience": "experience.jsonl",
    "inbox": "inbox.jsonl",
    "forgotten": "forgotten.jsonl",
}

MAX_READ_CHARACTERS = 2_000_000
"""More than the JavaScript plugin could store. Indexing a larger entry would stall every turn."""

_UNDECODABLE = re.compile("[\udc80-\udcff]")
_HEADING_OR_RULE = re.compile(r"\s{0,3}(?:#{1,6}(?:\s|$)|(?:-{3,}|\*{3,}|={3,})\s*$)")
# The JavaScript plugin put `[] ` before untagged lines, once more at each restart.
_EMPTY_TAGS = re.compile(r"(?:\[\] ?)+")
_TAGGED = re.compile(r"(?:[-*+] +)?(?:\[([^\]]+)\](?!\()|【([^】]+)】)\s*(\S.*)?", re.DOTALL)
_BULLET = re.compile(r"( {0,3})(?:[-*+•]|\d{1,3}[.)])[ \t]+(?!\[[ xX]\])(?=\S)")
_SUBHEADING = re.compile(r" {0,3}#{2,6}[ \t]+(.{1,200}?)[\s#:：]*$")
_CONFLICT_MARKER = re.compile(r"(?:<{7}|\|{7}|>{7})(?:\s|$)")
_IN_CONFLICT = "it is the marker of a merge conflict, so choose between the versions around it"
_NOT_UTF8 = "it is not UTF-8"
# Python and pandas write NaN for an empty cell. It is not JSON, and a browser would choke on it.
_DECODER = json.JSONDecoder(parse_constant=lambda _: None)


class Block(NamedTuple):
    """An entry's text, or text between entries. `problem` says why it could not be read."""

    raw: str
    row: Row | None = None
    id: str = ""
    problem: str = ""


def read_blocks(layer: Layer, lines: Iterable[str]) -> Iterator[Block]:
    """Each entry gets an id that is unique in the file, and the same at every reading."""
    seen: dict[str, int] = {}
    for block in _pin_blocks(list(lines)) if layer == "pinned" else map(_json_block, lines):
        if block.row is None:
            yield block
            continue
        if len(block.row["content"]) > MAX_READ_CHARACTERS:
            yield Block(block.raw, problem=f"it has over {MAX_READ_CHARACTERS:,} characters")
            continue
        entry_id = row_id(layer, block.row)
        if entry_id in seen:  # A line was copied by hand, and perhaps then changed.
            entry_id = copy = f"{entry_id}-{short_hash(dump_json(block.row), 6)}"
            while entry_id in seen:
                seen[copy] += 1
                entry_id = f"{copy}-{seen[copy]}"
        seen[entry_id] = 1
        yield Block(block.raw, block.row, entry_id)


def row_id(layer: Layer, row: Row) -> str:
    if layer == "pinned":
        return short_hash(f"{row['tag']}\n{row['content']}", 12)
    stated = row.get("id")
    if isinstance(stated, str | int) and stated != "":
        return well_formed(str(stated))
    return "row-" + short_hash(dump_json(row), 12)


def is_copy(entry: Entry) -> bool:
    """Whether the entry owes its id to another row above it, which states the same one."""
    return entry.layer != "pinned" and row_id(entry.layer, entry.row) != entry.id


def render(layer: Layer, row: Row) -> str:
    if layer != "pinned":
        return dump_json(row) + "\n"
    first, *rest = row["content"].split("\n")
    opening = f"[{row['tag']}] {first}" if row["tag"] else _escaped(first, is_first=True)
    return "".join(f"{line}\n" for line in [opening, *map(_escaped, rest)])


def _json_block(line: str) -> Block:
    text = line.strip().lstrip("\ufeff")  # Files that were joined have a BOM in the middle.
    if not text:
        return Block(line)
    if not text.isascii() and _UNDECODABLE.search(text):
        return Block(line, problem=_NOT_UTF8)
    try:
        row = _DECODER.decode(text)
    except (ValueError, RecursionError):
        return Block(
            line, problem=_IN_CONFLICT if _CONFLICT_MARKER.match(text) else "it is not JSON"
        )
    return Block(line, row) if has_content(row) else Block(line, problem='it has no "content" text')


def _pin_blocks(lines: list[str]) -> Iterator[Block]:
    pin: list[str] = []
    comment: list[str] = []
    heading = ""
    last_close = max((number for number, line in enumerate(lines) if "-->" in line), default=-1)
    for number, line in enumerate(lines):
        text = _without_empty_tags(line)
        if comment or text.lstrip().startswith("<!--"):
            comment.append(line)
        elif not _ends_pin(text):
            if pin and (_starts_pin(text) or _is_next_item(pin[0], text)):
                yield _pin_block(pin, heading)
                pin = []
            pin.append(line)
            continue
        if pin:
            yield _pin_block(pin, heading)
            pin = []
        if not comment:
            heading = _heading_after(text, heading)
            yield Block(line, problem=_IN_CONFLICT if _CONFLICT_MARKER.match(text) else "")
        elif number > last_close:
            # Closed here, a comment left open hides neither the pins below nor those added later.
            yield Block(comment.pop().rstrip("\r\n") + " -->\n")
        elif "-->" in line:
            yield Block("".join(comment))
            comment = []
    if pin:
        yield _pin_block(pin, heading)


def _starts_pin(text: str) -> bool:
    """A tagged line does, unless it is an item of a checklist."""
    tagged = _TAGGED.match(text)
    is_checkbox = tagged and text[0] in "-*+" and tagged[1] in (" ", "x", "X")
    return bool(tagged) and not is_checkbox


def _is_next_item(first: str, text: str) -> bool:
    """A list below a pin's own words is a part of that pin. A bare list is a pin an item."""
    above, item = _BULLET.match(_without_empty_tags(first)), _BULLET.match(text)
    return bool(above and item and len(item[1]) <= len(above[1]))


def _heading_after(line: str, heading: str) -> str:
    if subheading := _SUBHEADING.match(line):
        return subheading[1]
    return "" if _HEADING_OR_RULE.match(line) else heading


def _ends_pin(line: str) -> bool:
    return not line.strip() or bool(_HEADING_OR_RULE.match(line) or _CONFLICT_MARKER.match(line))


def _pin_block(lines: list[str], heading: str) -> Block:
    raw = "".join(lines)
    if _UNDECODABLE.search(raw):
        return Block(raw, problem=_NOT_UTF8)
    first, *rest = (_without_empty_tags(line).rstrip("\r\n") for line in lines)
    if tagged := _TAGGED.match(first):
        tag, first = (tagged[1] or tagged[2]).strip(), tagged[3] or ""
    elif item := _BULLET.match(first):
        # Without its heading, an item under "Never do" would say the opposite.
        tag, first = "", ": ".join(filter(None, [well_formed(heading), first[item.end() :]]))
    else:
        tag, first = "", _unescaped(first, is_first=True)
    content = "\n".join([first, *map(_unescaped, rest)]).strip()
    if not content:
        return Block(raw, problem="it has a tag and no text")
    return Block(raw, {"tag": tag, "content": content})


def _without_empty_tags(line: str) -> str:
    prefix = _EMPTY_TAGS.match(line)
    return line[prefix.end() :] if prefix else line


def _is_special(line: str, is_first: bool) -> bool:
    """Whether the line, with no backslashes before it, would be read as more than plain text."""
    line = line.lstrip("\\")
    return bool(
        _ends_pin(line)
        or _TAGGED.match(line)
        or (is_first and _BULLET.match(line))
        or _EMPTY_TAGS.match(line)
        or line.lstrip().startswith(("<!--", "\ufeff"))
    )


def _escaped(line: str, is_first: bool = False) -> str:
    return "\\" + line if _is_special(line, is_first) else line


def _unescaped(line: str, is_first: bool = False) -> str:
    return line.removeprefix("\\") if _is_special(line, is_first) else line
