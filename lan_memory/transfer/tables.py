"""CSV as spreadsheets save it: any delimiter, a title above the header, empty rows."""

import csv
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from lan_memory.errors import InvalidInputError
from lan_memory.transfer.items import Place, Skip, unreadable
from lan_memory.transfer.records import (
    MAX_ENTRIES,
    MAX_VALUES,
    Record,
    field_of,
)
from lan_memory.transfer.sources import MAX_WHOLE_BYTES

_DELIMITERS = ",;\t|，"
_ONE_COLUMN = "\x1f"
_ROWS_SEARCHED = 20
_EXCEL_HINT = re.compile(r'\A"?sep=.?"?[,;\t]*$', re.IGNORECASE | re.MULTILINE)

Rows = Iterator[tuple[int, list[str]]]


class Header(NamedTuple):
    delimiter: str
    line: int
    columns: list[str]


def find_header(text: str, is_table: bool) -> Header | None:
    """The first row that names the content's column. `is_table`: the file's name says CSV."""
    found: list[tuple[int, Header]] = []
    for delimiter in _DELIMITERS + _ONE_COLUMN:
        rows: list[tuple[int, list[str]]] = []
        with suppress(csv.Error):
            rows.extend(islice(_rows(text[: 2**18], delimiter, strict=False), _ROWS_SEARCHED))
        for position, (line, cells) in enumerate(rows):
            fields = {field for cell in cells if (field := field_of(cell))}
            is_split = len(cells) > 1 or delimiter == _ONE_COLUMN
            below = [row for _, row in rows[position + 1 :]]
            if "content" in fields and is_split and (is_table or _is_sure(cells, below, position)):
                found.append((len(fields), Header(delimiter, line, cells)))
    # A title such as "Notes" names a column too, but the real header names more.
    ranked = ((-known, len(header.columns) == 1, header.line, header) for known, header in found)
    return best[-1] if (best := min(ranked, default=None)) else None


def read_table(name: str, text: str, header: Header | None) -> Iterator[Record | Skip]:
    """With no header, there must be just one column."""
    header = header or _one_column(name, text)
    if sum(map(text.count, header.delimiter + "\n")) > MAX_VALUES:
        raise InvalidInputError(f"{name} has over {MAX_VALUES:,} cells. Split it up.")
    columns = header.columns
    try:
        for line, cells in _rows(text, header.delimiter):
            place = Place(name, line)
            if line < header.line or (line > header.line > 0 and cells == columns):
                yield Skip("heading", " ".join(cells))
            elif any(cells[len(columns) :]):
                yield unreadable(place, "extra_cells")
            elif line > header.line:
                yield Record(place, _named(columns, cells))
    except csv.Error as error:
        raise InvalidInputError(
            f"{name}, {error}: a quotation mark is out of place or is never closed. Put the whole "
            'cell in quotes, and write a quote inside it as "".'
        ) from error


def _named(columns: list[str], cells: list[str]) -> dict[str, str]:
    named: dict[str, str] = {}
    for number, (column, cell) in enumerate(zip(columns, cells, strict=False), 1):
        named[column if column and column not in named else f"column {number}"] = cell
    return named


def _is_sure(cells: list[str], below: list[list[str]], position: int) -> bool:
    """In a text list, "Tea, notes and books" is an entry, and so is a lone "Notes"."""
    if len(cells) == 1:
        return position == 0 and cells[0].casefold() in ("content", "内容")
    known = sum(field_of(cell) is not None for cell in cells)
    fitting = sum(len(row) == len(cells) for row in below)
    return fitting > len(below) / 2 or (known == len(cells) and position == 0)


def _one_column(name: str, text: str) -> Header:
    for delimiter in ",;\t":
        with suppress(csv.Error):
            for line, cells in islice(_rows(text, delimiter, strict=False), MAX_ENTRIES):
                if sum(map(bool, cells)) > 1:
                    raise InvalidInputError(
                        f"{name} has several columns (see line {line}), and none is called "
                        "`content`. Expected a header row such as `content,tags`: add one, or "
                        "save a plain list as .txt."
                    )
    return Header(_ONE_COLUMN, 0, ["content"])


def _rows(text: str, delimiter: str, *, strict: bool = True) -> Rows:
    """The rows that are not blank, each with the line on which it starts."""
    csv.field_size_limit(MAX_WHOLE_BYTES)
    text = _EXCEL_HINT.sub("", text)
    # Strict reading finds an unclosed quote, but would refuse a space after a closing one.
    text = re.sub(rf'(?<![" ])" +(?={re.escape(delimiter)}|$)', '"', text, flags=re.MULTILINE)
    reader = csv.reader(
        io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=strict
    )
    line = 1
    try:
        for row in reader:
            if "".join(row).strip(" \t\xa0\u3000,;"):
                yield line, [cell.strip() for cell in row]
            line = reader.line_num + 1
    except csv.Error as error:
        raise csv.Error(f"line {line}") from error
