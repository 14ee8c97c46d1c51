"""Phrases that the terminal's commands and a chat's share."""

from collections.abc import Sequence

KIND_TITLES = {
    "profile": "Who you are",
    "person": "People",
    "preference": "Preferences",
    "instruction": "Instructions",
    "project": "Project facts",
    "plan": "Plans",
    "note": "Other notes",
}


def counted(count: int, one: str = "entry", many: str = "entries") -> str:
    return f"{count:,} {one if count == 1 else many}"


def secrets_found(kinds: Sequence[str], policy: str) -> str:
    fate = "masked" if policy == "redact" else "stored unmasked"
    return f"A secret ({', '.join(kinds)}) was {fate}."
