"""The profile as the page and the command line show it."""

from lan_memory.caller import Caller
from lan_memory.memory.profile import GROUPS
from lan_memory.store.entry import Entry, Row
from lan_memory.wiring import Core


def profile_view(core: Core, caller: Caller) -> Row:
    """What a chat in the caller's project is told, with what is left out of it, and plans."""
    caller = core.projects.placed(caller)
    part, profile = core.parts.profile(caller), core.profile
    notes = [note for note in profile.notes(caller) if note.id in part.shown]
    entries = [*profile.entries(caller), *profile.plans(caller), *notes]

    def item(entry: Entry) -> Row:
        stated = {"quote": entry.quote, "on": entry.on, "until": entry.until, "kind": entry.kind}
        return entry.as_row() | stated | {"inPrompt": entry.id in part.shown}

    kinds = (*GROUPS[:-1], "plan", GROUPS[-1])
    groups = (
        {"kind": kind, "items": [item(e) for e in entries if e.kind == kind]} for kind in kinds
    )
    return {
        "groups": [group for group in groups if group["items"]],
        "budget": {"limit": part.budget, "used": part.size, "leftOut": len(part.left_out)},
        "learning": core.learner.status() | {"mode": core.config.current.inbox},
    }
