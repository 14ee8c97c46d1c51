"""What `doctor` reports about Lan's place in DSH."""

import os
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from lan_memory.edges.dsh import bootstrap, bundle, environment, patch
from lan_memory.edges.dsh.home import Home, read_patch
from lan_memory.edges.dsh.hook_times import hook_times
from lan_memory.errors import LanError

_REINSTALL = "Run `lan-memory install` again."


@dataclass(frozen=True)
class DshReport:
    home: Path
    installed: bool
    facts: list[str]
    dsh_version: str | None
    """`None` when no `dsh` command is on the path, as with the desktop app."""
    hooks: dict[str, str | None]
    faults: list[str]
    """Each ends in its remedy. Not being installed is no fault."""


def inspect_dsh(data_dir: Path) -> DshReport:
    home, faults = Home.configured(), []
    try:
        has_row = patch.ENTRY in patch.plugin_names(read_patch(home.patch_file)[1])
    except (LanError, patch.PatchError) as error:
        has_row = False
        faults.append(f"DSH cannot use {home.patch_file}: {str(error).rstrip('.')}. Mend it.")
    if has_row:
        faults += _bundle_faults(home, data_dir)
    facts = [f"Lan is installed in {home.root}, for every profile"] if has_row else []
    if profiles := home.profiles_with(bundle.PACKAGE):
        facts.append(f"Lan is a plugin in {home.root}, for these profiles: {', '.join(profiles)}")
    if profiles and has_row:
        facts.append("Only one of the two runs. `lan-memory uninstall` keeps just the plugin")
    launch = bundle.read_launch(home.bundle)
    is_remote = os.environ.get("DSH_LAN_URL", "").strip() or (launch and launch.url)
    if home.profiles_with_sources(bundle.PACKAGE) and not is_remote:
        if fault := _environment_fault(home.plugin_environment):
            # Beside an installed Lan that DSH loads first, the plugin never sets itself up.
            faults += [] if has_row else [fault]
        else:
            command = bootstrap.script_in(home.plugin_environment, "lan-memory")
            facts.append(f"The plugin's command: {command}")
    faults += home.old_plugin_warnings()
    installed = has_row or bool(profiles)
    return DshReport(home.root, installed, facts, _dsh_version(home), hook_times(data_dir), faults)


def _environment_fault(folder: Path) -> str | None:
    if "edition" not in (bootstrap.read_record(folder) or {}):
        log = folder / bootstrap.LOG
        return (
            "The plugin has not finished setting itself up. Start DSH: Settings → Lan shows the "
            "progress, or what is missing."
        ) + (f" The last attempt's output is in {log}." if log.exists() else "")
    if fault := environment.start_fault(bootstrap.script_in(folder, "python")):
        return f"The plugin's Python in {folder} fails: {fault}. Restart DSH, which makes it anew."
    return None


def _bundle_faults(home: Home, data_dir: Path) -> list[str]:
    launch = bundle.read_launch(home.bundle)
    if launch is None or bundle.missing_files(home.bundle):
        return [f"Files are missing from {home.bundle}. {_REINSTALL}"]
    if launch.url:
        return []
    if fault := environment.start_fault(launch.python):
        return [f"DSH cannot start Lan with {launch.python}: {fault}. {_REINSTALL}"]
    if launch.data_dir not in (None, data_dir) and not os.environ.get("DSH_LAN_DATA_DIR"):
        return [
            f"DSH keeps Lan's data in {launch.data_dir}, but this command uses {data_dir}. "
            "Set DSH_LAN_DATA_DIR to the one that you mean."
        ]
    return []


def _dsh_version(home: Home) -> str | None:
    if not (command := shutil.which("dsh")):
        return None
    try:
        run = subprocess.run(
            [command, "--version"],
            env=os.environ | {"DSH_HOME": str(home.root)},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=30,
            check=True,
        )
    except (OSError, subprocess.SubprocessError):
        return None
    return run.stdout.strip() or None
