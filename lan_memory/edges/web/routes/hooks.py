"""What `lan-memory hook` calls from another machine."""

from lan_memory.edges.hook.answering import answer
from lan_memory.edges.hook.event import Event
from lan_memory.edges.web.endpoint import Json, Router
from lan_memory.wiring import Core

router = Router()


@router.route("POST", "/host/hook", max_body=8 * 2**20)
def hook(core: Core, body: Event) -> Json:
    """One event of Claude Code or Codex. `context` is for the app's model."""
    return {"context": answer(core, body, body.caller)}
