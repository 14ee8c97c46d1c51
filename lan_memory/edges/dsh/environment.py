"""The Python that DSH or an app will start. It must outlive the command that names it."""

import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import venv
from pathlib import Path

from lan_memory import resources
from lan_memory.edges.dsh.bootstrap import script_in
from lan_memory.store.files import explained

_CHECK_SECONDS = 120
_CHECK = "import lan_memory.lan, starlette, uvicorn"
_DOUBT = (
    f"Lan runs from a temporary place, {sys.executable}, and cannot survive its deletion. "
    "Install Lan for good with `uv tool install`, then run this command again."
)


def lasting_python(own_folder: Path) -> tuple[Path, str | None]:
    """An interpreter with Lan in it, and a warning if it may vanish.

    A temporary environment, such as that of `uvx`, is copied to `own_folder`.
    """
    python, doubt = planned_python(own_folder)
    if python != Path(sys.executable) and copy_environment(own_folder) is not None:
        return Path(sys.executable), _DOUBT
    return python, doubt


def planned_python(own_folder: Path) -> tuple[Path, str | None]:
    """As `lasting_python`, but nothing is written: a copy has yet to be made."""
    current, package = Path(sys.executable), Path(resources.__file__).resolve()
    prefix = Path(sys.prefix).resolve()
    if prefix == own_folder.resolve() or not (is_temporary(prefix) or is_temporary(package.parent)):
        return current, None
    if package.is_relative_to(prefix) and not is_temporary(Path(sys.base_prefix)):
        return script_in(own_folder, "python"), None
    return current, _DOUBT


def is_temporary(folder: Path) -> bool:
    """Whether it lies in the system's temporary folder, or in a cache such as uv's or pipx's."""
    folder = folder.resolve()
    # uv tags each environment as a cache too, however long it is meant to last.
    return folder.is_relative_to(Path(tempfile.gettempdir()).resolve()) or any(
        (parent / "CACHEDIR.TAG").exists() and not (parent / "pyvenv.cfg").exists()
        for parent in folder.parents
    )


def start_fault(python: Path) -> str | None:
    """Why this interpreter cannot run Lan, if it cannot."""
    try:
        run = subprocess.run(
            [python, "-P", "-X", "utf8", "-c", _CHECK],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=_CHECK_SECONDS,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        return str(getattr(error, "strerror", None) or error)
    return (run.stderr.strip() or "it failed").splitlines()[-1] if run.returncode else None


def remove_copy(folder: Path) -> None:
    if folder.exists():
        with explained("delete", folder):
            shutil.rmtree(folder)


def copy_environment(folder: Path) -> str | None:
    """Returns why the copy cannot run Lan, if it cannot."""
    remove_copy(folder)
    packages = sysconfig.get_path("purelib", "venv", {"base": str(folder)})
    with explained("write", folder):
        venv.create(folder, symlinks=os.name != "nt")
        shutil.copytree(
            sysconfig.get_path("purelib"), packages, copy_function=_link, dirs_exist_ok=True
        )
    return start_fault(script_in(folder, "python"))


def _link(source: str, target: str) -> None:
    """A hard link is quick, and takes no more space."""
    try:
        os.link(os.path.realpath(source), target)
    except OSError:
        shutil.copy2(source, target)
