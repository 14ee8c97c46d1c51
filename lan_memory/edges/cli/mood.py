"""The `mood` command."""

from dataclasses import replace
from typing import Annotated

from cyclopts import Parameter, validators

from lan_memory.edges.cli.common import (
    AsJson,
    caller,
    column,
    open_core,
    print_json,
    say,
    show,
    warn,
)
from lan_memory.mood import Carried, MoodRecord
from lan_memory.mood.days import Day
from lan_memory.text.encoding import one_line


def mood(
    persona: str | None = None,
    /,
    *,
    days: Annotated[int, Parameter(validator=validators.Number(gte=1, lte=366))] = 7,
    as_json: AsJson = False,
) -> None:
    """Show the latest mood, how much of it a new chat here is told, and the days before.

    Parameters
    ----------
    persona
        An id or a name. Default: the one that speaks in this project.
    days
        How many days with a mood to show.
    """
    with open_core() as core:
        chosen = core.personas.get(persona).id if persona else None
        here = core.casting.placed(replace(caller(), persona=chosen))
        speaker = core.personas.get(here.persona)
        latest, carried = core.moods.latest(speaker.id), core.moods.to_send(speaker.id, here)
        past, status = core.moods.days(days, persona=speaker.id), core.moods.status()
        at = latest and core.moods.moment(latest)
    if as_json:
        shown = {"latest": latest and latest.as_json(), "carried": _share(carried)}
        print_json({"persona": speaker.id, **shown, "days": [day.as_json() for day in past]})
    elif latest:
        show(f"{speaker.name}{f', {at:%Y-%m-%d %H:%M}' if at else ''}", *_pools(latest))
        say(f"A new chat in this project is told {_TOLD[_share(carried)]}.", "")
        show(*map(_line, past))
    else:
        say(f"{speaker.name} has no mood yet. Each reply in a chat adds one.")
    if not status["enabled"]:
        warn("Moods are off. `lan-memory config mood true` turns them on.")
    warn(*status["faults"])


_TOLD = {"whole": "all of it", "vibe": "only its Vibe", "none": "none of it"}


def _share(carried: Carried | None) -> str:
    return "none" if not carried else "whole" if carried.is_whole else "vibe"


def _pools(record: MoodRecord) -> list[str]:
    pools = record.mood.as_json() | {"vibe": [record.mood.vibe]}
    return [
        f"  {column('' if number else name.title(), 13)}{item}"
        for name, items in pools.items()
        for number, item in enumerate(filter(None, items))
    ]


def _line(day: Day) -> str:
    return f"{day.day}  {sum(day.hours):>4}  {one_line(day.last.mood.vibe)}"
