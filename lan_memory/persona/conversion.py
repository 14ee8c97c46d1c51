"""Turns a character card into a persona, and a persona into a card."""

import re

from lan_memory.persona.cards import DEPTH_PROMPT, OWN_EXTENSION, SOUL_FIELDS, Card, card_from_json
from lan_memory.persona.lorebook import Lorebook
from lan_memory.persona.packs import neutral_contract
from lan_memory.persona.persona import Persona
from lan_memory.settings.core import Language
from lan_memory.store.entry import Row
from lan_memory.text.budget import clip
from lan_memory.text.templates import Templates

_EXAMPLE_START = re.compile("<start>", re.IGNORECASE)
_DESCRIPTION_BYTES = 200


def persona_from_card(
    persona_id: str, card: Card, language: Language, templates: Templates
) -> Persona:
    fields = {name: card.text(name) for name in SOUL_FIELDS}
    if card.is_whole_soul:
        soul = fields["description"]
    else:
        examples = map(str.strip, _EXAMPLE_START.split(fields.pop("mes_example")))
        soul = templates.render(
            "card",
            **fields,
            language=language,
            name=card.name,
            greeting=card.text("first_mes"),
            depth_prompt=card.depth_prompt,
            examples=list(filter(None, examples)),
        )
    contract = (card.own or {}).get("moodContract")
    return Persona(
        id=persona_id,
        kind="card",
        name=card.name,
        soul=soul,
        mood_contract=contract if isinstance(contract, str) else neutral_contract(language),
        description=clip(" ".join(card.text("creator_notes").split()), _DESCRIPTION_BYTES),
        greeting=card.text("first_mes"),
        card=card,
    )


def card_from_persona(persona: Persona, original: Persona, lorebook: Lorebook) -> Row:
    """A V3 card. An imported card keeps every field that the user's edits have not replaced."""
    data: Row = dict(persona.card.data) if persona.card else {"creator_notes": persona.description}
    data["name"] = persona.name
    is_whole = not persona.card or persona.card.is_whole_soul or persona.soul != original.soul
    if is_whole:
        data |= dict.fromkeys(SOUL_FIELDS, "") | {"description": persona.soul}
    extensions = dict(data.get("extensions", {}))
    if is_whole:
        extensions.pop(DEPTH_PROMPT, None)
    if not persona.card or persona.edited:
        extensions[OWN_EXTENSION] = {"moodContract": persona.mood_contract, "wholeSoul": is_whole}
    data["extensions"] = extensions
    if lorebook.all or "character_book" in data:
        data["character_book"] = lorebook.book
    return card_from_json({"spec": "chara_card_v3", "data": data}).as_json()
