"""Where things are in DSH's home folder."""

import json
import os
from dataclasses import dataclass
from pathlib import Path

from lan_memory.edges.dsh import patch
from lan_memory.errors import InvalidInputError, LanError
from lan_memory.store.files import explained

OLD_PLUGIN = "dsh-lan-memory"
_PATCH_LIMIT_BYTES = 1 << 20


@dataclass(frozen=True)
class Home:
    root: Path

    @classmethod
    def configured(cls) -> "Home":
        return cls(Path(os.environ.get("DSH_HOME", "").strip() or "~/.dsh").expanduser().absolute())

    @property
    def bundle(self) -> Path:
        return (self.root / patch.ENTRY).parent

    @property
    def python_copy(self) -> Path:
        """Beside the bundle, as `dsh plugin add` would copy whatever is inside it."""
        return self.root / "lan-memory-python"

    @property
    def apps_python_copy(self) -> Path:
        """Apart from DSH's, so that `uninstall` does not break the connected apps."""
        return self.root / "lan-memory-apps-python"

    @property
    def plugin_environment(self) -> Path:
        """What Lan makes for itself after `dsh plugin add`. Every profile shares it."""
        return self.root / "lan-memory-env"

    @property
    def patch_file(self) -> Path:
        """Applies to every profile, those made later too."""
        return self.root / "cordis.patch.yml"

    def profiles_with(self, package: str) -> list[str]:
        """The profiles that load the package as a bundle."""
        manifests = sorted(self.root.glob("profiles/*/package.json"))
        return [path.parent.name for path in manifests if package in _bundles(path)]

    def profiles_with_sources(self, package: str) -> list[str]:
        """Those that were given Lan's sources, and not the folder that `install` writes."""
        return [
            profile
            for profile in self.profiles_with(package)
            if (self.root / "profiles" / profile / "node_modules" / package / "lan_memory").is_dir()
        ]

    def old_plugin_warnings(self) -> list[str]:
        remedies = [
            f"run `dsh plugin --profile {profile} remove {OLD_PLUGIN}`"
            for profile in self.profiles_with(OLD_PLUGIN)
        ]
        patch_files = [self.patch_file, *sorted(self.root.glob("profiles/*/cordis.patch.yml"))]
        remedies += [f"delete its row in {path}" for path in patch_files if _loads_old_plugin(path)]
        return [
            f"The old plugin, {OLD_PLUGIN}, is still installed. It takes Lan's tool names and "
            f"overwrites Lan's files. Before you start DSH, {remedy}. Your memories stay."
            for remedy in remedies
        ]


def read_patch(path: Path) -> tuple[str, str]:
    """The file's byte order mark, if any, and the rest of it with its line endings."""
    with explained("read", path):
        if not path.exists():
            return "", ""
        if path.stat().st_size > _PATCH_LIMIT_BYTES:
            raise InvalidInputError(f"{path} is over 1 MiB, too large for a patch file. Check it.")
        data = path.read_bytes()
    try:
        text = data.decode()
    except UnicodeError as error:
        raise InvalidInputError(f"DSH reads {path} as UTF-8. Save it as UTF-8.") from error
    rest = text.removeprefix("\ufeff")
    return text[: len(text) - len(rest)], rest


def _bundles(manifest: Path) -> list[str]:
    try:
        return list(json.loads(manifest.read_bytes())["dsh"]["profile"]["bundles"])
    except (OSError, ValueError, LookupError, TypeError):
        return []  # DSH itself reports a broken profile.


def _loads_old_plugin(path: Path) -> bool:
    try:
        return any(OLD_PLUGIN in name for name in patch.plugin_names(read_patch(path)[1]))
    except (LanError, patch.PatchError):
        return False
