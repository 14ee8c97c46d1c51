"""Joins a file as it was before a restore with what has been written to it since."""

import json
import re
from collections import Counter
from typing import Any

from lan_memory.runtime.data_dir import place_of
from lan_memory.store.files import encode
from lan_memory.text.encoding import dump_json

_GROWING = ("chats", "mood", "learning")
"""The owners of files that turns add to. Any other file was changed on purpose."""
_BEFORE_A_HEADING = re.compile(rb"^(?=#{1,3} )", re.MULTILINE)
_ANCHOR = re.compile(rb"^<!-- .* -->", re.MULTILINE)


def rejoined(name: str, before: bytes, now: bytes, added: bytes | None) -> bytes | None:
    """`added` is the new end of a file that has only grown. `None` means that it cannot be done."""
    if place_of(name).owner not in _GROWING:
        return None
    if name.endswith(".json"):
        return _joined_json(before, now) if before and now else before or now
    if before and not before.endswith(b"\n"):
        before += b"\n"
    if added is not None:
        return before + added
    if name.endswith(".jsonl"):
        known = set(before.splitlines())
        return before + b"".join(line + b"\n" for line in now.splitlines() if line not in known)
    return b"".join((_turns(before) | _turns(now)).values())


def _turns(text: bytes) -> dict[tuple[bytes, int], bytes]:
    """By anchor, so that a turn from which something was erased takes the place of its old self."""
    turns: dict[tuple[bytes, int], bytes] = {}
    seen = Counter[bytes]()
    for block in _BEFORE_A_HEADING.split(text):
        name = anchor[0] if (anchor := _ANCHOR.search(block)) else block
        seen[name] += 1
        turns[name, seen[name]] = block
    return turns


def _joined_json(before: bytes, now: bytes) -> bytes | None:
    try:
        return encode(dump_json(_joined(json.loads(before), json.loads(now))) + "\n")
    except (ValueError, RecursionError):
        return None


def _joined(before: Any, now: Any) -> Any:
    """A note stays whole, and the later of two counts. Lists and maps keep what either has."""
    if isinstance(before, dict) and isinstance(now, dict):
        if "text" in now:
            return max(now, before, key=lambda note: str(note.get("updated_at") or note.get("at")))
        return before | {key: _joined(before.get(key), value) for key, value in now.items()}
    if isinstance(before, list) and isinstance(now, list):
        return list({_name(item): item for item in [*before, *now]}.values())
    return before if now is None else now


def _name(item: Any) -> str:
    return dump_json(item.get("id", item) if isinstance(item, dict) else item)
