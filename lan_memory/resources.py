"""Where the folders that ship with Lan are: inside the wheel, or beside a checkout's package."""

from functools import cache
from pathlib import Path

_PACKAGE = Path(__file__).parent
_ASSETS = _PACKAGE / "_assets" if (_PACKAGE / "_assets").is_dir() else _PACKAGE.parent

CLIENT_UI = _ASSETS / "client_ui"
PERSONAS = _ASSETS / "personas"
PROMPTS = _ASSETS / "prompts"


@cache
def version() -> str:
    from importlib import metadata

    return metadata.version("lan-memory")
