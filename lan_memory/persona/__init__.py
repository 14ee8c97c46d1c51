"""Who speaks: built-in packs, the user's own personas, and character cards with their lore."""

from lan_memory.persona.lore import Lore, Scene
from lan_memory.persona.persona import Persona
from lan_memory.persona.personas import Personas

__all__ = ["Lore", "Persona", "Personas", "Scene"]
