"""Tells a chat what has changed in its pins and profile since it was last told."""

from lan_memory.caller import Caller
from lan_memory.chats.state import Told
from lan_memory.ids import short_hash, short_id
from lan_memory.prompt.parts import Part, Parts
from lan_memory.runtime.erasure import Reach
from lan_memory.text.budget import byte_size, fit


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


def profile_changes(
    chat: Told, profile: Part, parts: Parts, caller: Caller, budget: int | None = None
) -> str:
    """An entry that has only lost its room is still true, and is still followed.

    What does not fit the `budget` stays untold. Endings and corrections go before additions.
    """
    others = parts.profile_now(caller, [key for key in chat.profile if key not in profile.shown])
    now, lines = as_told(profile) | as_told(others), profile.shown | others.shown
    news = [key for key in now | chat.profile if chat.profile.get(key) != now.get(key)]

    def rendered(keys: list[str]) -> str:
        changed = [lines[key] for key in keys if key in now]
        ended = [short_id(key) for key in keys if key not in now]
        return parts.render("profile_changes", lines=changed, ended=ended)

    if news and budget is not None and byte_size(rendered(news)) > budget:
        news.sort(key=lambda key: (key in now, key not in chat.profile))
        frame = byte_size(rendered([]))
        news, untold = fit(news, budget - frame, lambda key: byte_size(rendered([key])) - frame)
        as_before = {key: chat.profile[key] for key in untold if key in chat.profile}
        chat.profile = {key: told for key, told in now.items() if key not in untold} | as_before
    else:
        chat.profile = now
    return rendered(news) if news else ""


def as_told(profile: Part) -> dict[str, tuple[str, str]]:
    return {
        key: (short_hash(line, 8), profile.fingerprints[key]) for key, line in profile.shown.items()
    }
