"""The agenda in the terminal."""

from datetime import date
from typing import Any

from lan_memory.caller import GLOBAL_SCOPE
from lan_memory.edges.agenda import DEFAULT_DAYS, agenda_report
from lan_memory.edges.cli.common import (
    AsJson,
    caller,
    open_core,
    print_json,
    say,
    show,
    translated,
    warn,
)
from lan_memory.ids import short_id
from lan_memory.text.dates import WEEKDAYS
from lan_memory.text.encoding import one_line

_HEADINGS = {
    "passed": "Just passed",
    "ongoing": "Under way",
    "today": "Today",
    "ahead": "Coming up",
    "undated": "No date yet",
}


def agenda(
    *, days: int = DEFAULT_DAYS, all_projects: bool = False, as_json: AsJson = False
) -> None:
    """Show what is due, and what has just passed.

    Parameters
    ----------
    days
        How far to look ahead.
    all_projects
        Show every project's, not only that of the working directory.
    """
    with open_core() as core:
        report = agenda_report(core, None if all_projects else caller(), days)
        warn(*core.store.faults())
    if as_json:
        print_json(report)
        return
    show(f"{_day(report['today'])} ({report['timeZone'] or 'UTC' + report['utcOffset']})")
    for stage, heading in _HEADINGS.items():
        if lines := [_line(item) for item in report["items"] if item["stage"] == stage]:
            say("", heading)
            show(*lines)
    if not report["items"]:
        warn("Nothing is due. Mention a plan in a chat, or use `lan-memory remember --on`.")


def _line(item: dict[str, Any]) -> str:
    when = [
        item["day"] and _day(item["day"]),
        item["time"],
        item["lastDay"] != item["day"] and translated(f"to {_day(item['lastDay'])}"),
        item["yearly"] and translated("(every year)"),
    ]
    scope = "" if item["scope"] == GLOBAL_SCOPE else f"[{item['scope']}] "
    columns = short_id(item["id"]), " ".join(filter(None, when)), scope + one_line(item["content"])
    return "  " + "  ".join(filter(None, columns))


def _day(day: str) -> str:
    return f"{translated(WEEKDAYS[date.fromisoformat(day).weekday()])[:3]} {day}"
