"""Settings of the store, the prompt and the server."""

import locale
import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, BeforeValidator, Field

from lan_memory.clock import named_zone

Language = Literal["zh", "en"]


def _locale_language() -> Language:
    named = (os.environ.get(name) for name in ("LC_ALL", "LC_MESSAGES", "LANG"))
    name = next(filter(None, named), None) or _mac_language() or locale.setlocale(locale.LC_CTYPE)
    return "zh" if name.lower().startswith(("zh", "chinese")) else "en"  # Windows spells it out.


def _mac_language() -> str:
    """A program that the Finder or the Dock starts has no locale in its environment."""
    if sys.platform == "darwin":
        import plistlib

        with suppress(Exception):  # Whatever is wrong with Apple's file, English will do.
            preferences = Path.home() / "Library" / "Preferences" / ".GlobalPreferences.plist"
            return str(plistlib.loads(preferences.read_bytes())["AppleLanguages"][0])
    return ""


def _primary_tag(value: object) -> object:
    return value.lower().replace("_", "-").split("-")[0] if isinstance(value, str) else value


def _lower(value: object) -> object:
    return value.lower() if isinstance(value, str) else value


def _comma_separated(value: object) -> object:
    return value.replace(",", " ").split() if isinstance(value, str) else value


def _known_zone(name: str) -> str:
    if (name := name.strip()) and not named_zone(name):
        raise ValueError("write a zone's name, such as Asia/Shanghai or Europe/London")
    return name


class CoreSettings(BaseModel, frozen=True, defer_build=True):
    language: Annotated[Language, BeforeValidator(_primary_tag)] = Field(
        default_factory=_locale_language,
        description="Language of commands, personas and prompts. Default: from the locale.",
    )
    time_zone: Annotated[str, AfterValidator(_known_zone)] = Field(
        "",
        max_length=100,
        description="Your time zone, such as `Asia/Shanghai`. Default: the one your apps report.",
    )
    secrets: Annotated[Literal["redact", "warn", "off"], BeforeValidator(_lower)] = Field(
        "redact", description="What to do with a key, password or ID number before it is stored."
    )
    profile_bytes: int = Field(
        6144, ge=0, le=65_536, description="Room for the profile in every chat. 0 turns it off."
    )
    agenda_bytes: int = Field(
        2048, ge=0, le=65_536, description="Room for the day's agenda in a chat. 0 turns it off."
    )
    welcome: bool = Field(True, description="Show the page's introduction for a first visit.")
    subagent_pins: bool = Field(False, description="Give subagents the pins.")
    trash_days: int = Field(
        30, ge=0, le=36_500, description="Days that the trash keeps an entry. 0 keeps all."
    )
    backup_dir: Path | None = Field(
        None, description="Where backups go. Default: `backups` in the data directory."
    )
    api_token: str | None = Field(
        None, description="Bearer token for REST. Default: generated, in the file `token`."
    )
    allowed_hosts: Annotated[list[str], BeforeValidator(_comma_separated)] = Field(
        [], description="Host names by which other machines may reach `serve`."
    )
