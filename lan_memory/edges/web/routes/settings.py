"""Status and settings."""

from typing import Any

from pydantic import RootModel

from lan_memory.edges.status import report
from lan_memory.edges.web.endpoint import Json, Router
from lan_memory.errors import InvalidInputError
from lan_memory.settings.listing import describe_settings, is_local_only
from lan_memory.wiring import Core

router = Router()


class Changes(RootModel[dict[str, Any]]):
    """Each setting's new value. Null goes back to the default."""


@router.route("GET", "/status")
def status(core: Core) -> Json:
    """Counts, the latest mood and dream, the pins' budget, and every fault."""
    return report(core)


@router.route("GET", "/settings")
def list_settings(core: Core) -> Json:
    """Every setting but the credentials. A `locked` one cannot be changed by this API."""
    items = describe_settings(core.config)
    return {
        "items": [
            item | {"locked": item["locked"] or is_local_only(item["name"])} for item in items
        ]
    }


@router.route("PATCH", "/settings")
def change_settings(core: Core, body: Changes) -> Json:
    """Save settings to `config.toml`."""
    for name in filter(is_local_only, body.root):
        raise InvalidInputError(f"Set {name} on Lan's own machine, with `lan-memory config`.")
    core.config.save(body.root)
    return {"ok": True}
