"""Where each app keeps its MCP servers, hooks and skills, on each platform."""

import os
import sys
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from lan_memory.edges.connect.documents import Document, JsonDocument, TomlDocument
from lan_memory.store.entry import Row


@dataclass(frozen=True)
class App:
    """`folder` exists once the app has run. `arguments` and `fields` go into its entry."""

    id: str
    title: str
    folder: Path
    config: Path
    document: Document
    skills: Path | None = None
    old_skills: Path | None = None
    hooks: Path | None = None
    arguments: tuple[str, ...] = ()
    fields: Row = field(default_factory=dict)

    @property
    def is_installed(self) -> bool:
        return self.folder.is_dir() or self.config.is_file()


def known_apps(
    home: Path | None = None,
    platform: str = sys.platform,
    variables: Mapping[str, str] = os.environ,
) -> list[App]:
    home = home or Path.home()
    desktop = _claude_desktop_folder(home, platform, variables)
    claude = _folder(variables, "CLAUDE_CONFIG_DIR", home / ".claude")
    codex, cursor = _folder(variables, "CODEX_HOME", home / ".codex"), home / ".cursor"
    return [
        App(
            "claude-desktop",
            "Claude Desktop",
            desktop,
            desktop / "claude_desktop_config.json",
            JsonDocument(),
            arguments=("--no-project",),  # Its working directory means nothing.
        ),
        App(
            "claude-code",
            "Claude Code",
            claude,
            _folder(variables, "CLAUDE_CONFIG_DIR", home) / ".claude.json",
            JsonDocument(),
            skills=claude / "skills",
            hooks=claude / "settings.json",
            fields={"type": "stdio", "alwaysLoad": True},  # The first request waits for the tools.
        ),
        App(
            "cursor",
            "Cursor",
            cursor,
            cursor / "mcp.json",
            JsonDocument(allows_comments=True),
            skills=cursor / "skills",
            arguments=("--workspace", "${workspaceFolder}"),
            fields={"type": "stdio"},
        ),
        App(
            "codex",
            "Codex",
            codex,
            codex / "config.toml",
            TomlDocument(),
            skills=home / ".agents" / "skills",
            old_skills=codex / "skills",
            hooks=codex / "hooks.json",
            fields={"required": True, "startup_timeout_sec": 60},  # Likewise.
        ),
    ]


def _claude_desktop_folder(home: Path, platform: str, variables: Mapping[str, str]) -> Path:
    if platform == "darwin":
        return home / "Library" / "Application Support" / "Claude"
    if platform != "win32":
        return _folder(variables, "XDG_CONFIG_HOME", home / ".config") / "Claude"
    # The packaged app reads its own copy of the roaming folder first.
    packages = _folder(variables, "LOCALAPPDATA", home / "AppData" / "Local") / "Packages"
    packaged = sorted(packages.glob("*Claude*/LocalCache/Roaming/Claude"))
    folders = [*packaged, _folder(variables, "APPDATA", home / "AppData" / "Roaming") / "Claude"]
    in_use = [folder for folder in folders if (folder / "claude_desktop_config.json").is_file()]
    return (in_use or folders)[0]


def _folder(variables: Mapping[str, str], name: str, default: Path) -> Path:
    return Path(variables.get(name) or default).expanduser().absolute()
