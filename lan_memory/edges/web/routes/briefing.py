"""What an MCP bridge on another machine needs beside the tools."""

from lan_memory.edges.web.endpoint import Json, Router
from lan_memory.wiring import Core

router = Router()


@router.route("GET", "/briefing")
def briefing(core: Core) -> Json:
    """The persona, the pins and the agenda, as text for an app that shows no mood."""
    return core.prompts.briefing()
