"""What is due, and what has just passed."""

from pydantic import Field

from lan_memory.caller import Caller
from lan_memory.edges.agenda import DEFAULT_DAYS, MOST_DAYS, agenda_report
from lan_memory.edges.web.endpoint import Id, Input, Json, Router
from lan_memory.wiring import Core

router = Router()


class Window(Input):
    days: int = Field(DEFAULT_DAYS, ge=0, le=MOST_DAYS, description="How far to look ahead.")
    project: Id | None = Field(None, description="Only what a chat in this project would see.")


@router.route("GET", "/agenda")
def agenda(core: Core, query: Window) -> Json:
    """The user's date, what has just passed, what is due, and the plans with no date."""
    return agenda_report(core, Caller(project=query.project) if query.project else None, query.days)
