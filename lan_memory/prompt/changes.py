"""Tells a chat what has changed in its pins and profile since it was last told."""

from lan_memory.caller import Caller
from lan_memory.chats.state import Told
from lan_memory.ids import short_hash, short_id
from lan_memory.prompt.parts import Part, Parts
from lan_memory.runtime.erasure import Reach


def pin_changes(chat: Told, pins: Part, parts: Parts, reach: Reach) -> str:
    live, forgotten = pins.shown | pins.left_out, reach.fingerprints
    ended = {key: line for key, line in chat.pins.items() if key not in live}
    # A forgotten text is not repeated, even to take it back.
    withdrawn = [
        line for key, line in ended.items() if line and chat.fingerprints.get(key) not in forgotten
    ]
    added = [line for key, line in pins.shown.items() if key not in chat.pins]
    chat.pins = {key: line for key, line in chat.pins.items() if key in live} | pins.shown
    known = chat.fingerprints | pins.fingerprints
    chat.fingerprints = {key: known[key] for key in chat.pins if key in known}
    if not ended and not added:
        return ""
    values = {"withdrawn": withdrawn, "added": added, "forgotten": len(ended) - len(withdrawn)}
    return parts.render("pin_changes", **values, standing=list(pins.shown.values()))


def profile_changes(chat: Told, profile: Part, parts: Parts, caller: Caller) -> str:
    """An entry that has only lost its room is still true, and is still followed."""
    others = parts.profile_now(caller, [key for key in chat.profile if key not in profile.shown])
    now, lines = as_told(profile) | as_told(others), profile.shown | others.shown
    changed = [lines[key] for key, told in now.items() if chat.profile.get(key) != told]
    ended = [short_id(key) for key in chat.profile if key not in now]
    chat.profile = now
    return parts.render("profile_changes", lines=changed, ended=ended) if changed or ended else ""


def as_told(profile: Part) -> dict[str, tuple[str, str]]:
    return {
        key: (short_hash(line, 8), profile.fingerprints[key]) for key, line in profile.shown.items()
    }
