"""The agenda as the command and the route give it."""

from typing import Any

from lan_memory.caller import Caller
from lan_memory.errors import InvalidInputError
from lan_memory.memory.memories import visible_scopes
from lan_memory.wiring import Core

DEFAULT_DAYS = 30
MOST_DAYS = 3660


def agenda_report(core: Core, caller: Caller | None, days: int) -> dict[str, Any]:
    """With no caller, that of every project."""
    if not 0 <= days <= MOST_DAYS:
        raise InvalidInputError(f"Look 0 to {MOST_DAYS:,} days ahead.")
    scopes = visible_scopes(core.projects.placed(caller)) if caller else None
    now, items = core.store.clock(), core.agenda.items(scopes, days)
    return {
        "today": now.date().isoformat(),
        "timeZone": core.time_zone.name or None,
        "utcOffset": now.isoformat()[-len("+00:00") :],
        "items": [item.as_dict() for item in items],
    }
