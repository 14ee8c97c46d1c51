"""The folder that `install` gives DSH: the adapter, the tool table and the settings page."""

import json
from contextlib import suppress
from pathlib import Path

from pydantic import BaseModel, Field, ValidationError

from lan_memory import resources
from lan_memory.edges.slash import command_table
from lan_memory.edges.tools import TOOLS
from lan_memory.store.files import Files, explained

PACKAGE = "lan-memory"
ADAPTER = Path(__file__).with_name("adapter")
_COPIED = (".js", ".json", ".yml")
_LAUNCH_FILE = "launch.json"


class Launch(BaseModel, populate_by_name=True):
    """How the adapter finds Lan."""

    python: Path
    data_dir: Path | None = Field(None, alias="dataDir")
    url: str | None = None
    token: str | None = None


def read_launch(folder: Path) -> Launch | None:
    with suppress(OSError, ValidationError):
        return Launch.model_validate_json((folder / _LAUNCH_FILE).read_bytes())
    return None


def write_launch(folder: Path, launch: Launch) -> None:
    text = launch.model_dump_json(by_alias=True, exclude_none=True, indent=2)
    Files(folder).write_text(_LAUNCH_FILE, text + "\n")


def refresh(folder: Path) -> None:
    """Bring the folder up to this version of Lan. A file that is already right is not touched."""
    files, wanted = Files(folder), _contents()
    with explained("update", folder):
        for name, data in wanted.items():
            path = folder / name
            if not path.is_file() or path.read_bytes() != data:
                files.write(name, [data])
        for path in _replaceable(folder):
            if path.relative_to(folder) not in wanted:
                files.remove(path)


def remove(folder: Path) -> None:
    """Delete our own files. Anything else stays, in case the folder was given a second use."""
    with explained("delete", folder):
        names = [*_contents(), Path(_LAUNCH_FILE)]
        for path in [*(folder / name for name in names), *_replaceable(folder)]:
            path.unlink(missing_ok=True)
        for path in [*sorted(folder.rglob("*"), reverse=True), folder]:
            if path.is_dir() and not any(path.iterdir()):
                path.rmdir()


def is_foreign(folder: Path) -> bool:
    """Whether something other than a bundle of ours, whole or damaged, is in the way."""
    ours = any((folder / name).exists() for name in (_LAUNCH_FILE, "tools.json"))
    return not ours and folder.exists() and (not folder.is_dir() or any(folder.iterdir()))


def missing_files(folder: Path) -> list[Path]:
    return [name for name in _contents() if not (folder / name).is_file()]


def tool_table() -> str:
    return json.dumps([tool.as_dict() for tool in TOOLS], ensure_ascii=False, indent=1) + "\n"


def slash_table() -> str:
    return json.dumps(command_table(), ensure_ascii=False, indent=1) + "\n"


def _contents() -> dict[Path, bytes]:
    manifest = {
        "name": PACKAGE,
        "version": resources.version(),
        "description": "Lan's adapter for DeepSeek Harness. Written by `lan-memory install`.",
        "license": "MIT",
        "type": "module",
        "exports": {
            ".": "./index.js",
            "./client": "./client_ui/dsh-client.js",
            "./package.json": "./package.json",
        },
        "dsh": {"bundle": {"patch": "./cordis.patch.yml"}, "client": {"platform": "web"}},
    }
    page = resources.CLIENT_UI
    return (
        {Path(path.name): path.read_bytes() for path in ADAPTER.iterdir() if path.suffix in _COPIED}
        | {"client_ui" / path.relative_to(page): path.read_bytes() for path in _files_in(page)}
        | {Path("package.json"): json.dumps(manifest, indent=2).encode()}
        | {Path("tools.json"): tool_table().encode(), Path("commands.json"): slash_table().encode()}
    )


def _replaceable(folder: Path) -> list[Path]:
    """The files whose names may differ from one version to the next."""
    return [*folder.glob("*.js"), *_files_in(folder / "client_ui")]


def _files_in(folder: Path) -> list[Path]:
    return [path for path in folder.rglob("*") if path.is_file() and not path.name.startswith(".")]
