"""Text and JSON that UTF-8 can always hold."""

import json


def well_formed(text: str) -> str:
    """Replace half an emoji, which JavaScript leaves behind when it cuts a string."""
    return text if text.isascii() else text.encode("utf-8", "replace").decode()


def dump_json(value: object, indent: int | None = None) -> str:
    """JSON that UTF-8 can always encode: half an emoji stays an escape. Compact by default."""
    separators = None if indent else (",", ":")
    text = json.dumps(value, ensure_ascii=False, indent=indent, separators=separators)
    return text.encode("utf-8", "backslashreplace").decode()


def json_file(value: object) -> str:
    """The text of a file that a person may read and edit."""
    return dump_json(value, indent=2) + "\n"


def one_line(text: str) -> str:
    return " ".join(text.split())
