"""Who speaks, and whether the mood shows."""

from pydantic import BaseModel, Field

DEFAULT_PERSONA = "lan"


class PersonaSettings(BaseModel, frozen=True, defer_build=True):
    persona: str = Field(
        default=DEFAULT_PERSONA,
        max_length=100,
        description="The id of the persona in use. `lan-memory persona use` sets it.",
    )
    persona_in_apps: bool = Field(
        default=False, description="Also speak as the persona in Claude Code and Codex."
    )
    user_name: str = Field(
        default="",
        max_length=100,
        description="What a character card calls you. Default: the name in the profile, if any.",
    )
    mood: bool = Field(
        default=True, description="Ask for a mood block with each reply, and store it."
    )
    mood_days: int = Field(
        default=365, ge=0, le=36_500, description="Days that a mood is kept. 0 keeps all."
    )
    mood_card: bool = Field(default=True, description="Show the mood as a card with each reply.")
