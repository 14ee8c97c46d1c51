"""The built-in personas, from the folder `personas/`."""

import tomllib
from functools import cache

from lan_memory.persona.persona import Persona
from lan_memory.resources import PERSONAS
from lan_memory.settings.core import Language
from lan_memory.settings.persona import DEFAULT_PERSONA

_PLAIN = "plain"
PACKS = (DEFAULT_PERSONA, _PLAIN)


@cache
def pack(pack_id: str, language: Language) -> Persona:
    def read(name: str) -> str:
        return (PERSONAS / name).read_text("utf-8").strip()

    labels = tomllib.loads(read(f"{pack_id}/pack.toml"))[language]
    return Persona(
        id=pack_id,
        kind="builtin",
        name=labels["name"],
        description=labels["description"],
        soul=read(f"{pack_id}/soul.{language}.md"),
        mood_contract=f"{read(f'{pack_id}/mood.{language}.md')}\n\n{read(f'memory.{language}.md')}",
    )


def neutral_contract(language: Language) -> str:
    """The contract of a persona that brings none: it suits any character."""
    return pack(_PLAIN, language).mood_contract
