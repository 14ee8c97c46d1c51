"""Every setting, as one flat model. `foo_bar` is also `DSH_LAN_FOO_BAR`."""

import re
from pathlib import Path

from pydantic import field_validator

from lan_memory.caller import MAX_PATH_CHARACTERS
from lan_memory.settings.chats import ChatSettings
from lan_memory.settings.core import CoreSettings
from lan_memory.settings.dream import DreamSettings
from lan_memory.settings.everos import EverosSettings
from lan_memory.settings.model import ModelSettings
from lan_memory.settings.persona import PersonaSettings
from lan_memory.settings.recall import RecallSettings


class Settings(
    EverosSettings,
    ChatSettings,
    DreamSettings,
    RecallSettings,
    PersonaSettings,
    ModelSettings,
    CoreSettings,
    frozen=True,
):
    @field_validator("backup_dir", "journal_dir", "embedding_model")
    @classmethod
    def _check_path(cls, path: Path | str | None) -> Path | str | None:
        if len(str(path)) > MAX_PATH_CHARACTERS:
            raise ValueError(f"a path has at most {MAX_PATH_CHARACTERS:,} characters")
        # TOML reads "D:\backups" without complaint, as `D:`, a backspace and `ackups`.
        if re.search(r"[\x00-\x1f]", str(path)):
            raise ValueError("it holds a control character. Put Windows paths in 'single quotes'")
        return path
