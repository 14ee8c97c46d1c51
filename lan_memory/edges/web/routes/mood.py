"""Moods: the latest, the timeline and the switches."""

from contextlib import suppress

from pydantic import Field

from lan_memory.edges.web.endpoint import Input, Json, Router
from lan_memory.wiring import Core

router = Router()


class Filter(Input):
    persona: str | None = Field(None, max_length=200, description="A persona's id.")
    session: str | None = Field(None, max_length=200, description="A chat's id.")


class OneMood(Filter):
    seq: str = Field("", description="An event's position in its chat. Default: the latest mood.")


class Timeline(Filter):
    limit: int = Field(50, ge=1, le=200)
    before: int | None = Field(None, ge=0, description="The `next` of the page before.")


class Days(Input):
    persona: str | None = Field(None, max_length=200, description="A persona's id.")
    limit: int = Field(14, ge=1, le=366)


class Switches(Input):
    mood: bool | None = None
    card: bool | None = None


@router.route("GET", "/mood")
def read_mood(core: Core, query: OneMood) -> Json | None:
    """The latest mood of the persona in use, or the one asked for. Null if there is none."""
    seq = None
    with suppress(ValueError):
        seq = int(query.seq)
    if (seq, query.session, query.persona) == (None, None, None):
        record = core.moods.latest(core.personas.get().id)
    else:
        record = core.moods.find(seq=seq, session=query.session, persona=query.persona)
    return record.mood.as_json() if record else None


@router.route("GET", "/moods")
def list_moods(core: Core, query: Timeline) -> Json:
    """The timeline, newest first. It goes on until `next` is null."""
    records, cursor = core.moods.page(
        query.limit, query.before, persona=query.persona, session=query.session
    )
    return {"items": [record.as_json() for record in records], "next": cursor}


@router.route("GET", "/moods/days")
def list_days(core: Core, query: Days) -> Json:
    """The latest days with a mood: how many in each hour, and the last Vibe."""
    return {"items": [day.as_json() for day in core.moods.days(query.limit, persona=query.persona)]}


@router.route("GET", "/mood/settings")
def read_switches(core: Core) -> Json:
    """Whether moods are asked for, and whether their cards are shown."""
    settings = core.config.current
    return {"mood": settings.mood, "card": settings.mood_card}


@router.route("PUT", "/mood/settings")
def set_switches(core: Core, body: Switches) -> Json:
    """Set the switches that are given."""
    given = {"mood": body.mood, "mood_card": body.card}
    now = core.config.current.model_dump(include=set(given))
    if changes := {name: on for name, on in given.items() if on not in (None, now[name])}:
        core.config.save(changes)
    return {"ok": True} | read_switches(core)
