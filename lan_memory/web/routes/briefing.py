"""What an MCP bridge on another machine needs beside the tools."""

from lan_memory.lan import Lan
from lan_memory.web.endpoint import Json, Router

router = Router()


@router.route("GET", "/briefing")
def briefing(lan: Lan) -> Json:
    """The persona and the pins, as text for an app that shows no mood."""
    return lan.prompts.briefing()
