"""Turns the rows of any list into entries, whatever their columns are called."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from lan_memory.caller import PROJECT_ID, Origin
from lan_memory.clock import timestamp
from lan_memory.errors import InvalidInputError
from lan_memory.memory.rows import new_row
from lan_memory.store.entry import Layer, Row
from lan_memory.transfer.dates import DateColumn
from lan_memory.transfer.items import FoundEntry, Item, Place, Remark, Skip, unreadable
from lan_memory.transfer.sources import Source

MAX_ENTRIES = 200_000
MAX_VALUES = 5_000_000
"""Cells or JSON values in one list."""
APP = "import"
DEFAULT_CATEGORY = "general"

# Where a row has several columns for one field, the first named here wins.
_COLUMNS = {
    "content": (
        "content contents text memory fact note memories facts notes entry body description value"
        " 内容 內容 记忆 記憶 记忆内容 正文 文本 事实 笔记 备注 描述"
    ),
    "tags": "tags tag labels label keywords 标签 標籤 关键词",
    "category": "category categories kind type topic 分类 分類 类别 类型 主题",
    "created_at": "createdat created createtime date time timestamp datetime 创建时间 日期 时间",
    "updated_at": "updatedat updated updatetime modified 更新时间 修改时间",
    "layer": "layer 层",
    "scope": "scope",
}
_FIELDS = {name: field for field, names in _COLUMNS.items() for name in names.split()}
_RANKS = {name: rank for rank, name in enumerate(_FIELDS)}
_LAYERS: dict[str, Layer] = {
    **dict.fromkeys(["pinned", "pin", "pins", "置顶"], "pinned"),
    **dict.fromkeys(["experience", "经验"], "experience"),
    **dict.fromkeys(["memory", "记忆"], "memory"),
}


class Record(NamedTuple):
    """A row under the list's own column names."""

    place: Place
    cells: Row


def field_of(column: str) -> str | None:
    return _FIELDS.get(_plain(column))


def tags_of(value: object) -> list[str]:
    """From an array, or from a cell such as `a, b`, `a、b`, `#a #b` or `["a", "b"]`."""
    if isinstance(value, str):
        value = value.strip()
        parts = re.split(
            r"[,;|，；、\n]|\s(?=#\w)", value.strip("[]") if value[:1] == "[" else value
        )
        value = [part.strip().strip("\"'").removeprefix("#") for part in parts]
    listed = value if isinstance(value, list) else [value]
    tags = (str(tag).strip() for tag in listed if isinstance(tag, str | int | float))
    return list(dict.fromkeys(filter(None, tags)))


def check_count(count: int) -> None:
    if count > MAX_ENTRIES:
        raise InvalidInputError(f"One import takes {MAX_ENTRIES:,} entries at most. Split it up.")


def memory_row(content: str, tags: list[str], at: str, updated_at: str = "") -> Row:
    stated = {"tags": tags, "content": content.strip(), "updated_at": updated_at or at}
    return new_row("memory", at, APP, Origin()) | stated


def to_entries(
    source: Source, records: Sequence[Record], layer: Layer = "memory", *, keep_others: bool = False
) -> Iterator[Item]:
    """`keep_others` stores the columns that Lan does not know, as it does in its own files."""
    check_count(len(records))
    split = [(record.place, *_split(record.cells)) for record in records]
    stated = (known.get(name, "") for _, known, _ in split for name in ("created_at", "updated_at"))
    dates = DateColumn(stated, source.zone)
    started, unused = timestamp(source.now), dict[str, None]()
    for place, known, others in split:
        content = known.get("content")
        if content is None or isinstance(content, dict | list | bool):
            yield unreadable(place, "no_content")
            continue
        if not str(content).strip():
            yield Skip("empty", place)
            continue
        for field in filter(known.get, ("created_at", "updated_at")):
            at = dates.read(known[field], place)
            known[field] = at and timestamp(at)
            if not at:
                yield Remark("bad_date", {"file": place.file})
        known["created_at"] = known.get("created_at") or started
        yield _entry(known, others if keep_others else {}, layer)
        unused |= dict.fromkeys(() if keep_others else others)
    if unused:
        yield Remark("unused_columns", {"columns": ", ".join(list(unused)[:20])})


def _split(cells: Row) -> tuple[Row, Row]:
    """The cells that Lan knows, under its names for them, and the others."""
    known: Row = {}
    others: Row = {}
    for column in sorted(cells, key=lambda column: _RANKS.get(_plain(column), len(_RANKS))):
        field, value = field_of(column), cells[column]
        if field and known.get(field) in (None, ""):
            known[field] = value
        elif value not in (None, "") and column not in _COLUMNS:
            others[column] = value
    return known, others


def _entry(known: Row, others: Row, layer: Layer) -> FoundEntry:
    layer = _LAYERS.get(_plain(str(known.get("layer"))), layer)
    content, created = str(known["content"]).strip(), known["created_at"]
    tags = list(dict.fromkeys([*tags_of(known.get("tags")), *tags_of(known.get("category"))]))
    row = new_row(layer, created, APP, Origin())
    if layer == "pinned":
        return FoundEntry(layer, row | {"tag": "".join(tags[:1]), "content": content})
    if layer == "experience":
        category = str(known.get("category") or "".join(tags[:1])).strip() or DEFAULT_CATEGORY
        row |= {"category": category, "content": content}
    else:
        row = memory_row(content, tags, created, known.get("updated_at") or "")
    # Another program's "scope" would hide the entry from every chat.
    if PROJECT_ID.fullmatch(scope := str(known.get("scope"))):
        row["scope"] = scope
    return FoundEntry(layer, row | others)


@lru_cache(maxsize=1024)
def _plain(column: str) -> str:
    """`Created At`, `created_at` and `createdAt (UTC)` are one name."""
    name = unicodedata.normalize("NFKC", column[:100]).casefold()
    return "".join(filter(str.isalnum, name.partition("(")[0]))
