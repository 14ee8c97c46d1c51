"""What a chat still knows when it has only a part of a history: after a branch or a compaction.

`notes` is the text of Lan's notes in that part. Whatever is in neither them nor the system prompt
will be told again.
"""

import re

from lan_memory.chats.state import Told
from lan_memory.ids import short_hash, short_id

_ITEM = re.compile(r"(?ms)^- .*?(?=\n- |\n</lan-)")


def branched(parent: Told, notes: str | None) -> Told:
    """With no `notes`, the branch is taken to have all that its parent recalled."""
    known = _known_from(parent, notes or "")
    recalled = parent.recalled if notes is None else known.recalled
    return known.model_copy(update={"agenda": "", "lore": parent.lore, "recalled": recalled})


def shortened(chat: Told, notes: str) -> Told:
    lost: dict[str, object] = {"briefed": "<lan-digest>" in notes, "outdated": False}
    lost |= {} if "<lan-agenda>" in notes else {"agenda": ""}
    return _known_from(chat, notes).model_copy(update=lost | {"lore": []})


def _known_from(chat: Told, notes: str) -> Told:
    text = f"{chat.tail}\n{notes}"
    lines = {*text.splitlines(), *_ITEM.findall(text)}
    hashes = {short_hash(line, length) for line in lines for length in (8, 16)}
    profile = {key: told for key, told in chat.profile.items() if told[0] in hashes}
    for key in chat.profile_in_tail:  # Its line there is out of date, and no note says so.
        if key not in profile and (key in chat.profile or f"[{short_id(key)}]" not in notes):
            profile[key] = "", ""
    return chat.model_copy(
        update={
            "pins": {key: line for key, line in chat.pins.items() if line and line in text},
            "profile": profile,
            "recalled": [key for key in chat.recalled if key in hashes],
            "reminded_as": "",
        }
    )
