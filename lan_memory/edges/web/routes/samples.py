"""Sample data for an empty store."""

from typing import Literal

from pydantic import Field

from lan_memory.caller import Caller
from lan_memory.edges.web.endpoint import Input, Json, Router
from lan_memory.wiring import Core

router = Router()


class InLanguage(Input):
    language: Literal["zh", "en"] | None = Field(None, description="Default: Lan's language.")


@router.route("GET", "/samples")
def count_samples(core: Core) -> Json:
    """How many sample entries are stored."""
    return {"count": core.samples.count()}


@router.route("POST", "/samples")
def add_samples(core: Core, caller: Caller, body: InLanguage) -> Json:
    """Fill an empty store with invented entries. One that is not empty gets 409."""
    language = body.language or core.config.current.language
    return {"ok": True, "added": core.samples.add(language, caller)}


@router.route("DELETE", "/samples")
def remove_samples(core: Core, caller: Caller) -> Json:
    """Move the samples to the trash. One that the user has edited stays."""
    return {"ok": True, "removed": core.samples.remove(caller)}
