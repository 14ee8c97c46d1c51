"""The built-in personas, from the folder `personas/`."""

import tomllib
from functools import cache
from typing import get_args

from lan_memory.persona.persona import Persona
from lan_memory.resources import PERSONAS
from lan_memory.settings.core import Language
from lan_memory.settings.persona import DEFAULT_PERSONA

_PLAIN = "plain"
PACKS = (DEFAULT_PERSONA, _PLAIN)


@cache
def pack(pack_id: str, language: Language) -> Persona:
    sections = f"{pack_id}/mood.{language}.md", f"memory.{language}.md"
    labels = tomllib.loads(_read(f"{pack_id}/pack.toml"))[language]
    return Persona(
        id=pack_id,
        kind="builtin",
        name=labels["name"],
        description=labels["description"],
        soul=_read(f"{pack_id}/soul.{language}.md"),
        mood_contract="\n\n".join(map(_read, sections)),
    )


def neutral_contract(language: Language) -> str:
    """The contract of a persona that brings none: it suits any character."""
    return pack(_PLAIN, language).mood_contract


def without_lans_manner(contract: str) -> str:
    """Lan's section on the mood is written for a whale. Plain's suits any character."""
    for language in get_args(Language):
        hers, neutral = (_read(f"{each}/mood.{language}.md") for each in PACKS)
        contract = contract.replace(hers, neutral)
    return contract


def _read(name: str) -> str:
    return (PERSONAS / name).read_text("utf-8").strip()
