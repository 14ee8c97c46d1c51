"""A store's identity, by which it knows its own backups in a folder that others share."""

import json
import secrets
from contextlib import suppress
from pathlib import Path

from pydantic import BaseModel, Field

from lan_memory.errors import StorageError
from lan_memory.store.files import Files
from lan_memory.text.encoding import dump_json

IDENTITY_FILE = "store.json"


class _Identity(BaseModel, defer_build=True):
    id: str = Field(pattern="^[0-9a-f]{8}$")
    path: str


def identity(files: Files) -> str:
    """Empty until the first backup. A moved store keeps its identity, and a copy does not."""
    own = _read(files)
    if not own:
        return ""
    original = Files(Path(own.path))
    with suppress(OSError):
        if not original.root.samefile(files.root) and _read(original) == own:
            return ""
    return own.id


def claim_identity(files: Files) -> str:
    """A store that cannot be written to can still be backed up, if only with no identity."""
    with suppress(StorageError), files.lock():
        claimed = _Identity(id=identity(files) or secrets.token_hex(4), path=str(files.root))
        if claimed != _read(files):
            files.write_text(IDENTITY_FILE, dump_json(claimed.model_dump()) + "\n")
    return identity(files)


def _read(files: Files) -> _Identity | None:
    with suppress(ValueError, StorageError):
        return _Identity.model_validate(json.loads(files.read_text(IDENTITY_FILE) or ""))
    return None
