"""Adds our row to a DSH patch file, and takes it out again.

The file is the user's. It is parsed only to find where to splice, so every other row, comment and
`!!js` expression keeps its exact text.
"""

import json
from collections.abc import Iterator

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError
from ruamel.yaml.nodes import MappingNode, Node, ScalarNode, SequenceNode

ENTRY = "./lan-memory/index.js"
_BLOCK_ROW = ["- insert:", "    - id: lan-memory", f"      name: {ENTRY}"]
_FLOW_ROW = json.dumps({"insert": [{"id": "lan-memory", "name": ENTRY}]})


class PatchError(ValueError):
    """The text is not a patch list that DSH would accept."""


def plugin_names(text: str) -> list[str]:
    """The module that each inserted row loads."""
    return [name for _, _, name in _plugins(_parse(text))]


def with_row(text: str) -> str:
    rows = _parse(text)
    if ENTRY in (names := plugin_names(text)):
        return text
    if rows is None:
        edited = _add_block(text, len(text), 0)
    elif not rows.flow_style:
        edited = _add_block(text, rows.end_mark.index, rows.start_mark.column)
    elif text[rows.start_mark.index : rows.end_mark.index] == "[]":
        edited = _cut_lines(text, rows.start_mark.index, rows.end_mark.index)
        edited = _add_block(edited, len(edited), 0)
    elif rows.value:
        end = rows.value[-1].end_mark.index
        edited = f"{text[:end]}, {_FLOW_ROW}{text[end:]}"
    else:
        start = rows.start_mark.index + 1
        edited = f"{text[:start]}{_FLOW_ROW}{text[start:]}"
    return _checked(edited, [*names, ENTRY])


def without_row(text: str) -> str:
    rows = _parse(text)
    ours = [(row, plugin) for row, plugin, name in _plugins(rows) if name == ENTRY]
    if rows is None or not ours:
        return text
    row, plugin = ours[0]
    inserted = _field(row, "insert")
    assert isinstance(inserted, SequenceNode)
    edited = _cut(text, inserted, plugin) if len(inserted.value) > 1 else _cut(text, rows, row)
    if _parse(edited) is None:
        edited += "[]" + _newline(text)  # DSH refuses to start on a file with no list.
    names = plugin_names(text)
    names.remove(ENTRY)
    return without_row(_checked(edited, names))


def _parse(text: str) -> SequenceNode | None:
    try:
        rows = YAML(typ="safe", pure=True).compose(text)
    except (YAMLError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        place = f" at line {mark.line + 1}" if mark else ""
        raise PatchError(f"it is not valid YAML{place}") from error
    if rows is not None and not isinstance(rows, SequenceNode):
        raise PatchError("it must be a YAML list of rows")
    return rows


def _checked(edited: str, names: list[str]) -> str:
    if plugin_names(edited) != names:
        raise PatchError("its layout cannot be edited safely")
    return edited


def _field(node: Node, key: str) -> Node | None:
    pairs = node.value if isinstance(node, MappingNode) else []
    return next((value for name, value in pairs if name.value == key), None)


def _plugins(rows: SequenceNode | None) -> Iterator[tuple[Node, Node, str]]:
    for row in rows.value if rows else []:
        inserted = _field(row, "insert")
        for plugin in inserted.value if isinstance(inserted, SequenceNode) else []:
            if isinstance(name := _field(plugin, "name"), ScalarNode):
                yield row, plugin, name.value


def _newline(text: str) -> str:
    return "\r\n" if "\r\n" in text else "\n"


def _add_block(text: str, at: int, indent: int) -> str:
    before, newline = text[:at], _newline(text)
    if before and not before.endswith("\n"):
        before += newline
    return before + "".join(" " * indent + line + newline for line in _BLOCK_ROW) + text[at:]


def _cut(text: str, items: SequenceNode, item: Node) -> str:
    start, end = item.start_mark.index, _end(item)
    if not items.flow_style:
        return _cut_lines(text, text.rindex("-", 0, start), end)
    position = items.value.index(item)
    if position > 0:
        start = items.value[position - 1].end_mark.index
    elif len(items.value) > 1:
        end = items.value[1].start_mark.index
    return text[:start] + text[end:]


def _cut_lines(text: str, start: int, end: int) -> str:
    """Remove a span with the rest of its first and last lines, unless a comment stands there."""
    line_start = text.rfind("\n", 0, start) + 1
    rest, _, after = text[end:].partition("\n")
    if not text[line_start:start].strip():
        start = line_start
    return text[:start] + (text[end:].lstrip(" \t") if rest.strip() else after)


def _end(node: Node) -> int:
    """Where its own text ends. A block's end mark lies after the comments that follow it."""
    while isinstance(node, MappingNode | SequenceNode) and not node.flow_style:
        node = node.value[-1][1] if isinstance(node, MappingNode) else node.value[-1]
    return int(node.end_mark.index)
