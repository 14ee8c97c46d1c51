"""Status and settings."""

from typing import Any

from pydantic import RootModel

from lan_memory.errors import InvalidInputError
from lan_memory.lan import Lan
from lan_memory.settings.listing import describe_settings, is_local_only
from lan_memory.web.endpoint import Json, Router

router = Router()


class Changes(RootModel[dict[str, Any]]):
    """Each setting's new value. Null goes back to the default."""


@router.route("GET", "/status")
def status(lan: Lan) -> Json:
    """Counts, the latest mood and dream, the pins' budget, and every fault."""
    return lan.status()


@router.route("GET", "/settings")
def list_settings(lan: Lan) -> Json:
    """Every setting but the credentials. A `locked` one cannot be changed by this API."""
    items = describe_settings(lan.config)
    return {
        "items": [
            item | {"locked": item["locked"] or is_local_only(item["name"])} for item in items
        ]
    }


@router.route("PATCH", "/settings")
def change_settings(lan: Lan, body: Changes) -> Json:
    """Save settings to `config.toml`."""
    for name in filter(is_local_only, body.root):
        raise InvalidInputError(f"Set {name} on Lan's own machine, with `lan-memory config`.")
    lan.config.save(body.root)
    return {"ok": True}
