"""JSON that a person may have saved or pasted: one document, or one value a line."""

import json
import re
from collections.abc import Iterator

from lan_memory.errors import InvalidInputError
from lan_memory.transfer.items import Place
from lan_memory.transfer.json_stream import DECODER, parse_line
from lan_memory.transfer.records import MAX_VALUES

_FENCED = re.compile(
    r"(?is)\A(\s*)```(?:jsonl?|ndjson|[ct]sv|md|markdown|te?xt|plaintext)?[ \t]*(\n.*\n)```\s*\Z"
)


def unfenced(text: str) -> str:
    """A list copied from a chat comes in a code fence."""
    fenced = _FENCED.match(text)
    return fenced[1] + fenced[2] if fenced and "\n```" not in fenced[2] else text


def saved_values(name: str, text: str) -> Iterator[tuple[Place, object]]:
    """An array gives its elements. A damaged line gives `None`; a damaged document is refused."""
    if sum(map(text.count, ",[{\n")) > MAX_VALUES:
        raise InvalidInputError(f"{name} has over {MAX_VALUES:,} values. Split it up.")
    try:
        whole = DECODER.decode(text)
    except (ValueError, RecursionError) as error:
        lines = list(enumerate(text.split("\n"), 1))
        if not any(line.strip()[:1] == "{" and parse_line(line) for _, line in lines):
            _refuse_unless_strings(name, text, error)
        for number, line in lines:
            if line.strip(" \t[]"):
                yield Place(name, number), parse_line(line)
        return
    for number, value in enumerate(whole if isinstance(whole, list) else [whole], 1):
        yield Place(name, number, "item"), value


def _refuse_unless_strings(name: str, text: str, error: Exception) -> None:
    if not text.lstrip().startswith('"'):
        place = f" at line {error.lineno}" if isinstance(error, json.JSONDecodeError) else ""
        raise InvalidInputError(
            f"{name} is not valid JSON{place}. Expected an array, or one object a line, such as "
            '{"content": "…", "tags": ["…"]}.'
        ) from error
