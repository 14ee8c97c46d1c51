"""Reads Markdown or plain text as entries, each with the headings that give it its meaning.

The library finds the blocks. Their text is cut from the file, so inline markup stays as written.
"""

import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from itertools import chain, repeat
from pathlib import PurePosixPath
from typing import TYPE_CHECKING, Literal

from lan_memory.transfer.items import Place, Skip
from lan_memory.transfer.lines import (
    LONGEST_LABEL,
    continues,
    ends_sentence,
    is_label,
    split_paragraph,
    unwrapped,
)
from lan_memory.transfer.records import Record, check_count, field_of

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.rules_block import StateBlock
    from markdown_it.token import Token

FRONT_MATTER = re.compile(r"\A\s*---[ \t]*\n(\s*[\w-]+:.*\n(?:.*\n){0,200}?)---[ \t]*$", re.M)
SEPARATOR = re.compile(r"^[ \t]*§[ \t]*$", re.MULTILINE)
"""Hermes puts it between entries, which may have several lines."""

_COMMENT = re.compile(r"\s*<!--(.*?)-->", re.DOTALL)
_LIST_NAME = (
    r"(?:memories|memory|notes|list|facts|export|about me|记忆|笔记|清单|列表|备忘录?|导出)"
)
_PLAIN_TITLE = re.compile(rf"(?i)(?:my |saved |lan |我的)*(?:{_LIST_NAME} ?){{1,2}}[\s\d(),./-]*")
_NAMES_A_LIST = re.compile(rf"(?i)(?<![a-z])(?:{_LIST_NAME}|to remember|记住的)(?![a-z])")
_POINTS_AHEAD = re.compile(r"(?i)\b(?:following|follows|below|these)\b|以下|如下|下列|下面")
_BELOW_ANY_HEADING = 7
_BLANK_FIELD = re.compile(r"\*\*[^*]+[:：]\*\*(?:\s*[_*]\([^()]*\)[_*])?")


@dataclass
class _Block:
    """`group` is the same for the items of one list, or the lines of one paragraph.

    `code` is any text that is kept as it stands, and introduces nothing.
    """

    kind: Literal["heading", "line", "item", "row", "code", "rule", "markup", "header"]
    number: int
    text: str
    group: int = 0
    level: int = 0
    marker: str = ""
    cells: dict[str, str] = field(default_factory=dict)


def has_markup(text: str) -> bool:
    return bool(re.search(r"^(?:#{1,6}|[-*+]) |^\|.*\|$", text[:100_000], re.MULTILINE))


def read_markdown(
    name: str, text: str, *, is_markdown: bool = True, is_titled: bool = False
) -> Iterator[Record | Skip]:
    """`is_titled`: a lone top heading says what the file is, and not what its sections mean."""
    check_count(text.count("\n") // 10)
    text = text.replace("\ufeff", "")
    if SEPARATOR.search(text):
        yield from _separated(name, text)
        return
    if front := FRONT_MATTER.match(text):
        yield Skip("markup", front[1])
        text = "\n" * front[0].count("\n") + text[front.end() :]
    blocks = []
    for block in _blocks(textwrap.dedent(text), is_markdown):
        if block.kind in ("markup", "header"):
            yield Skip("markup" if block.kind == "markup" else "heading", block.text)
        elif block.kind == "item" and (not block.text or _BLANK_FIELD.fullmatch(block.text)):
            yield Skip("empty", block.text or Place(name, block.number))
        else:
            blocks.append(block)
    if _is_title(name, blocks, is_titled):
        yield Skip("heading", blocks.pop(0).text)
    yield from _entries(name, _joined(blocks))


def _separated(name: str, text: str) -> Iterator[Record]:
    number = 1
    for part in SEPARATOR.split(text):
        if part.strip():
            yield Record(Place(name, number), {"content": part})
        number += part.count("\n")


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    parser = MarkdownIt("commonmark").enable("table").disable(["inline", "reference"])
    parser.block.ruler.before("paragraph", "margin", _leaves_item, {"alt": ["paragraph"]})
    return parser


def _leaves_item(state: "StateBlock", line: int, _end: int, is_asking: bool) -> bool:
    """CommonMark adds a line at the margin to the item above, even one such as `Never do:`."""
    if not is_asking or state.sCount[line] >= state.blkIndent:
        return False
    above, text = (state.src[state.bMarks[n] : state.eMarks[n]] for n in (line - 1, line))
    is_wrapped = ends_sentence(text) and not ends_sentence(above)
    return is_label(text) or not (is_wrapped or continues(above, text))


def _blocks(text: str, is_markdown: bool) -> Iterator[_Block]:
    lines, tokens = text.split("\n"), _parser().parse(text)
    group = 0
    for position, token in enumerate(tokens):
        is_item = token.type == "list_item_open" and token.level == 1
        if not token.map or (token.level and not is_item):
            continue
        start, own = token.map[0] + 1, lines[token.map[0] : token.map[1]]
        group = group if is_item else start
        if is_item:
            first = tokens[position + 1]
            yield _item(token, own, first, group)
        elif token.type == "heading_open" and _is_heading(token, own, is_markdown):
            yield _Block("heading", start, tokens[position + 1].content, level=int(token.tag[1]))
        elif token.type in ("paragraph_open", "heading_open"):
            own = own if token.type == "paragraph_open" else own[:-1]
            for line in split_paragraph(own, is_markdown=is_markdown):
                kind: Literal["line", "item"] = "line" if line.marker is None else "item"
                yield _Block(kind, start + line.offset, line.text, group, marker=line.marker or "")
        elif not token.type.endswith("list_open"):
            yield from _other(token, start, own)


def _is_heading(token: "Token", lines: list[str], is_markdown: bool) -> bool:
    """In plain text, a row of hyphens is as likely to part two entries."""
    if token.markup.startswith("#"):
        return True
    return len(lines) == 2 and (is_markdown or token.markup == "=")


def _item(token: "Token", lines: list[str], first: "Token", group: int) -> _Block:
    """Its first paragraph on one line, and whatever is nested in it as it stands."""
    assert token.map
    marker = f"{token.info}{token.markup}"
    opening = lines[0].partition(marker)[2].strip()
    is_paragraph = first.type == "paragraph_open" and first.map
    length = first.map[1] - token.map[0] if is_paragraph and first.map else 1
    nested = textwrap.dedent("\n".join(lines[length:])).rstrip()
    text = f"{unwrapped([opening, *lines[1:length]])}\n{nested}".strip()
    return _Block("item", token.map[0] + 1, text, group, marker=f"{marker} " if token.info else "")


def _other(token: "Token", start: int, lines: list[str]) -> Iterator[_Block]:
    text = "\n".join(lines).rstrip()
    if token.type == "table_open":
        yield from _rows(start, lines)
    elif token.type == "hr":
        yield _Block("rule", start, "")
    elif token.type in ("fence", "code_block"):
        yield _Block("code", start, text)
    elif token.type == "blockquote_open":
        yield _Block("line", start, re.sub(r"(?m)^ {0,3}> ?", "", text).strip(), start)
    else:
        if comment := _COMMENT.match(text):
            yield _Block("markup", start, comment[1])
        if rest := text[comment.end() if comment else 0 :].strip():
            yield _Block("line", start, rest, start)


def _rows(start: int, lines: list[str]) -> Iterator[_Block]:
    """Split here, since the library drops a cell that has no column."""
    columns, _, *rows = (
        [cell.strip().replace("\\|", "|") for cell in re.split(r"(?<!\\)\|", inner)]
        for inner in (line.strip().removeprefix("|").removesuffix("|") for line in lines)
    )
    yield _Block("header", start, lines[0])
    content = next((column for column in columns if column and field_of(column) == "content"), "")
    is_list = content and all(field_of(column) for column in columns)
    for number, values in enumerate(rows, start + 2):
        named = dict(zip(columns, values, strict=False))
        if is_list and len(values) <= len(columns) == len(set(map(field_of, columns))):
            yield _Block("row", number, named.pop(content, ""), start, cells=named)
        else:
            pairs = zip(chain(columns, repeat("")), values, strict=False)
            text = "; ".join(f"{column}: {v}" if column else v for column, v in pairs if v)
            yield _Block("row", number, text, start)


def _is_title(name: str, blocks: list[_Block], is_titled: bool) -> bool:
    """Only a title that adds nothing is left out: `# Kim` says whom the entries are about."""
    if len(blocks) < 2 or blocks[0].kind not in ("line", "heading"):
        return False
    first, second = blocks[:2]
    label = _label(first.text[:200])
    if _PLAIN_TITLE.fullmatch(label) or label.lower().startswith(
        PurePosixPath(name).stem.lower() + ".md"
    ):
        return True
    is_set_off = second.number > first.number + 1 and blocks[-1].group == second.group
    if first.kind == "line" and is_set_off and _is_short(first) and _NAMES_A_LIST.search(label):
        first.kind = "heading"
    if is_titled and first.level == 1 and all(block.level != 1 for block in blocks[1:]):
        first.level = _BELOW_ANY_HEADING
    return False


def _joined(blocks: list[_Block]) -> list[_Block]:
    """Code stays with the text above it, and a list with a lead-in that is too long to repeat."""
    joined, absorbed = blocks[:1], None
    for block in blocks[1:]:
        above = joined[-1]
        is_led = len(above.text) > LONGEST_LABEL and _leads_in(above, block)
        if block.kind == "item" and (is_led or block.group == absorbed):
            item = block.text.replace("\n", "\n  ")
            above.text += f"\n{block.marker or '- '}{item}"
            above.kind, absorbed = "code", block.group
        elif block.kind == "code" and above.kind in ("line", "item", "code"):
            above.text += f"\n{block.text}"
            above.kind = "item" if above.kind == "item" else "code"
        else:
            joined.append(block)
    return joined


def _entries(name: str, blocks: list[_Block]) -> Iterator[Record | Skip]:
    headings: list[_Block] = []
    lead_ins: list[str] = []
    led: int | None = None
    unused: dict[int, str] = {}
    for block, below in zip(blocks, [*blocks[1:], None], strict=False):
        if block.kind in ("heading", "rule") or led not in (None, block.group):
            lead_ins, led = [], None
        if block.kind == "heading":
            headings = [*(above for above in headings if above.level < block.level), block]
            unused[block.number] = block.text
        elif below and _leads_in(block, below):
            lead_ins, led = [*(lead_ins if led is None else []), block.text], None
        elif block.kind != "rule":
            led = block.group
            for heading in headings:
                unused.pop(heading.number, None)
            labels = [*(heading.text for heading in headings), *lead_ins]
            yield _record(name, block, list(filter(None, map(_label, labels))))
    yield from (Skip("heading", text) for text in unused.values())


def _leads_in(block: _Block, below: _Block) -> bool:
    if block.kind != "line" or below.kind in ("heading", "rule"):
        return False
    is_open = not ends_sentence(block.text) or bool(_POINTS_AHEAD.search(block.text[-200:]))
    return is_label(block.text) or (is_open and below.kind in ("item", "row"))


def _is_short(block: _Block) -> bool:
    return len(block.text) <= LONGEST_LABEL and not ends_sentence(block.text)


def _label(text: str) -> str:
    text = text.strip().rstrip(":：.。")
    bold = re.fullmatch(r"\*\*([^*]+)\*\*|__([^_]+)__", text)
    return (bold[1] or bold[2] if bold else text).rstrip(":： ")


def _record(name: str, block: _Block, labels: list[str]) -> Record:
    """Under a heading a step keeps its number, since entries are recalled one at a time."""
    content = block.text
    if labels and content:
        colon = "：" if ord(labels[-1][-1]) >= 0x2E80 else ": "
        colon = colon.strip() + "\n" if content.startswith(("```", "~~~", " ", "\t")) else colon
        content = f"{' > '.join(labels)}{colon}{block.marker}{content}"
    tags = [label for label in labels[-1:] if len(label) <= LONGEST_LABEL]
    has_category = any(field_of(column) == "category" and v for column, v in block.cells.items())
    cells = block.cells | ({} if has_category else {"category": tags}) | {"content": content}
    return Record(Place(name, block.number), cells)
