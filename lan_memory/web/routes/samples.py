"""Sample data for an empty store."""

from typing import Literal

from pydantic import Field

from lan_memory.lan import Lan
from lan_memory.models import Caller
from lan_memory.web.endpoint import Input, Json, Router

router = Router()


class InLanguage(Input):
    language: Literal["zh", "en"] | None = Field(None, description="Default: Lan's language.")


@router.route("GET", "/samples")
def count_samples(lan: Lan) -> Json:
    """How many sample entries are stored."""
    return {"count": lan.samples.count()}


@router.route("POST", "/samples")
def add_samples(lan: Lan, caller: Caller, body: InLanguage) -> Json:
    """Fill an empty store with invented entries. One that is not empty gets 409."""
    language = body.language or lan.config.current.language
    return {"ok": True, "added": lan.samples.add(language, caller)}


@router.route("DELETE", "/samples")
def remove_samples(lan: Lan, caller: Caller) -> Json:
    """Move the samples to the trash. One that the user has edited stays."""
    return {"ok": True, "removed": lan.samples.remove(caller)}
