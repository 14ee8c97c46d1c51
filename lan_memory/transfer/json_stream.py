"""Reads JSON a value at a time, so that a file's size does not matter.

This uses the standard decoder, since chat exports hold halves of emoji, which ijson rejects.
"""

import json
import math
import re
from collections.abc import Iterator
from functools import partial
from typing import Any

from lan_memory.errors import InvalidInputError
from lan_memory.store.entry import Row
from lan_memory.transfer.items import Place, Skip, unreadable
from lan_memory.transfer.sources import Source

MAX_VALUE_CHARACTERS = 32 * 2**20
"""Of one conversation, or one line."""

_WINDOW = 2**20
_BETWEEN_VALUES = re.compile(r"[\s,\[\]\ufeff]*")
_UNDECODABLE = re.compile("[\udc80-\udcff]")


def _finite(text: str) -> float | None:
    return number if math.isfinite(number := float(text)) else None


DECODER = json.JSONDecoder(strict=False, parse_float=_finite, parse_constant=_finite)


def parse_line(line: str) -> Any:
    """`None` for what is not JSON. A trailing comma is the trace of an array."""
    try:
        return DECODER.decode(line.strip().lstrip("\ufeff").removesuffix(","))
    except (ValueError, RecursionError):
        return None


def json_rows(source: Source) -> Iterator[Row | Skip]:
    """The objects of a JSONL file that a program wrote."""
    with source.stream() as file:
        for number, line in enumerate(iter(partial(file.readline, MAX_VALUE_CHARACTERS), ""), 1):
            if len(line) == MAX_VALUE_CHARACTERS:
                raise _too_large(f"Line {number} of {source.name}")
            if _UNDECODABLE.search(line):
                yield unreadable(Place(source.name, number), "not_utf8")
            elif isinstance(row := parse_line(line), dict):
                yield row
            elif line.strip():
                yield unreadable(Place(source.name, number), "not_json")


def json_values(source: Source, encoding: str = "") -> Iterator[Any]:
    """The elements of a top-level array, or values that follow one another."""
    with source.stream(encoding) as file:
        window, position, depth = "", 0, 0
        while True:
            gap = _BETWEEN_VALUES.match(window, position)
            assert gap  # It can be empty.
            position, depth = gap.end(), depth + gap[0].count("[") - gap[0].count("]")
            try:
                value, position = DECODER.raw_decode(window, position)
            except (ValueError, RecursionError) as error:
                window, position = window[position:], 0
                if len(window) >= MAX_VALUE_CHARACTERS:
                    raise _too_large(f"A conversation in {source.name}") from error
                # Doubling the window keeps the attempts at a long value few.
                more = file.read(min(len(window) + _WINDOW, MAX_VALUE_CHARACTERS - len(window)))
                if not more and (window or depth):
                    raise InvalidInputError(
                        f"{source.name} is cut short or is not valid JSON. Download it again."
                    ) from error
                if not more:
                    return
                if not more.isascii() and _UNDECODABLE.search(more):
                    raise InvalidInputError(
                        f"{source.name} is not readable text. Save it as UTF-8."
                    ) from error
                window += more
            else:
                yield value


def _too_large(what: str) -> InvalidInputError:
    return InvalidInputError(
        f"{what} is damaged, or is over {MAX_VALUE_CHARACTERS >> 20} MB. Remove it and try again."
    )
