"""Lists that people type, in Markdown or plain text: an entry for each line or list item."""

import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, groupby, pairwise, repeat
from typing import Literal

from lan_memory.transfer.items import Item, Skip
from lan_memory.transfer.records import Record, check_count, field_of, to_entries

_BULLET = re.compile(
    r"(?:[-*+–—](?:\s+|$)|-(?=[\u4e00-\u9fff])|[•·●○▪◦‣・]\s*|\d{1,3}[.)](?:\s+|$)"
    r"|\d{1,3}[、）．](?!\d)\s*|\d{1,3}\.(?=[\u4e00-\u9fff])|[(（]\d{1,3}[)）]\s*)(?:\[[ xX]\]\s+)?"
)
_HEADING = re.compile(r"#{1,6}(?:\s|$)")
_RULE = re.compile(r"[-*_=| :]{3,}")
_FENCE = ("```", "~~~")
_HIDDEN = re.compile(
    r"\A\s*---\n[\w-]+:.*\n(?:.+\n){0,100}?---$|^[ \t]*<!--(?:(?!<!--|-->)[\s\S])*+-->",
    re.MULTILINE,
)
_LIST_NAME = (
    r"(?:memories|memory|notes|list|facts|export|about me|记忆|笔记|清单|列表|备忘录?|导出)"
)
_PLAIN_TITLE = re.compile(rf"(?i)(?:my |saved |lan |我的)*(?:{_LIST_NAME} ?){{1,2}}[\s\d(),./-]*")
_SENTENCE_ENDS = tuple(".!?。！？")
_WRAPPED_AT = 60
_LONGEST_LABEL = 100
_LONGEST_PARAGRAPH = 10_000


@dataclass
class _Block:
    """An item has a bullet or a number, and a line has none. A row is a Markdown table's."""

    kind: Literal["item", "line", "row", "heading", "title"]
    number: int
    lines: list[str]
    indent: int = 0

    @property
    def text(self) -> str:
        return "\n".join(self.lines).strip()


def has_markup(text: str) -> bool:
    return bool(re.search(r"^(?:#{1,6}|[-*+]) |^\|.*\|$", text[:100_000], re.MULTILINE))


def read_outline(name: str, text: str, *, is_markdown: bool) -> Iterator[Item]:
    """A heading below the title becomes the tag of the entries under it."""
    blocks = _blocks(_lines(text), is_markdown)
    _mark_headings(blocks)
    records: list[Record] = []
    tags: list[str] = []
    for is_table, run in groupby(blocks, lambda block: block.kind == "row"):
        if is_table:
            records += _table(name, list(run), tags)
            continue
        for block in run:
            if block.kind in ("heading", "title"):
                label = block.text.strip("#*:： \t")[:_LONGEST_LABEL]
                tags = [label] if block.kind == "heading" and label else []
                yield Skip("heading", label)
            else:
                cells = {"content": block.text, "tags": tags}
                records.append(Record(f"{name}, line {block.number}", cells))
    yield from to_entries(records)


def _lines(text: str) -> list[str]:
    """With front matter and comments blanked, so that the lines keep their numbers."""
    check_count(text.count("\n") // 10)
    text = _HIDDEN.sub(lambda hidden: "\n" * hidden[0].count("\n"), text.replace("\ufeff", ""))
    return textwrap.dedent(text).split("\n")


def _blocks(lines: list[str], is_markdown: bool) -> list[_Block]:
    blocks: list[_Block] = []
    in_fence = False
    for number, line in enumerate(lines, 1):
        line = line.rstrip()
        text, last = line.lstrip(), blocks[-1] if blocks else None
        indent = len(line[: len(line) - len(text)].expandtabs(4))
        is_adjacent = bool(last and lines[number - 2].strip())
        if last and last.kind == "item" and indent > last.indent + 1 and text:
            last.lines += [*([] if is_adjacent else [""]), " " * (indent - last.indent - 2) + text]
        elif last and last.kind != "heading" and (in_fence or text.startswith(_FENCE)):
            last.lines.append(line)
            in_fence ^= text.startswith(_FENCE)
        elif _RULE.fullmatch(text):
            if last and is_adjacent and last.kind == "line" and _underlines(text, is_markdown):
                last.kind = "heading" if len(blocks) > 1 else "title"
        elif last and is_adjacent and is_markdown and _is_wrapped(last, lines[number - 2], text):
            last.lines[-1] += f" {text}"
        elif text:
            blocks.append(_block(number, text, indent))
            check_count(len(blocks))
    return blocks


def _block(number: int, text: str, indent: int) -> _Block:
    if _HEADING.match(text):
        return _Block("heading", number, [text])
    if bullet := _BULLET.match(text):
        return _Block("item", number, [text[bullet.end() :]], indent)
    if len(text) > 2 and text[0] == text[-1] == "|":
        return _Block("row", number, [text[1:-1]])
    return _Block("line", number, [text.removeprefix("> ")])


def _underlines(rule: str, is_markdown: bool) -> bool:
    """In plain text, a row of hyphens is as likely to part two entries."""
    return set(rule) == {"="} or (is_markdown and set(rule) == {"-"})


def _is_wrapped(last: _Block, above: str, text: str) -> bool:
    is_open = last.kind in ("item", "line") and not above.rstrip().endswith(_SENTENCE_ENDS)
    has_room = len(last.lines[-1]) < _LONGEST_PARAGRAPH
    return is_open and has_room and len(above) >= _WRAPPED_AT and text[:1].islower()


def _mark_headings(blocks: list[_Block]) -> None:
    """When in doubt a line stays an entry: a stray title costs less than a lost fact."""
    for block, below in pairwise(blocks):
        is_label = block.text.endswith((":", "：")) or re.fullmatch(r"\*\*[^*]+\*\*", block.text)
        is_short = block.kind == "line" and len(block.text) <= _LONGEST_LABEL
        if is_short and is_label and below.kind != "line":
            block.kind = "heading"
    if len(blocks) < 2 or blocks[0].kind not in ("line", "heading"):
        return
    first = blocks[0]
    tops = [block for block in blocks if block.text.startswith("# ")]
    is_named_so = _PLAIN_TITLE.fullmatch(first.text[:200].strip("#*:： "))
    if tops == [first] or is_named_so or _stands_apart(first, blocks[1:]):
        first.kind = "title"


def _stands_apart(first: _Block, rest: list[_Block]) -> bool:
    """Whether a short first line lacks the others' bullets, or is set off and names a list."""
    text = first.text
    if first.kind != "line" or len(text) > _LONGEST_LABEL or text.endswith(_SENTENCE_ENDS):
        return False
    is_set_off = rest[0].number > first.number + 1 and rest[-1].number < rest[0].number + len(rest)
    names_list = re.search(
        rf"(?i)(?<![a-z])(?:{_LIST_NAME}|to remember|记住的)(?![a-z])|[:：]$", text
    )
    is_title_row = is_set_off and len(rest) > 1 and bool(names_list)
    return is_title_row or all(block.kind != "line" for block in rest)


def _table(name: str, rows: list[_Block], tags: list[str]) -> Iterator[Record]:
    """A table with no column for the content gives `column: cell; …` for each row."""
    columns, *cells = (
        [cell.strip().replace("\\|", "|") for cell in re.split(r"(?<!\\)\|", row.text)]
        for row in rows
    )
    has_content = any(field_of(column) == "content" for column in columns)
    for row, values in zip(rows[1:], cells, strict=True):
        named = dict(zip(columns, values, strict=False))
        if len(values) > len(columns) or not has_content:
            pairs = zip(chain(columns, repeat("")), values, strict=False)
            named = {"content": "; ".join(f"{c}: {v}".lstrip(": ") for c, v in pairs if v)}
        yield Record(f"{name}, line {row.number}", named | {"topic": named.get("topic") or tags})
