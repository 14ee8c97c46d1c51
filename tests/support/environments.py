"""Environments apart from the project's own, built with uv. Its cache makes a rebuild quick."""

import os
import shutil
import subprocess
import sys
from functools import lru_cache
from pathlib import Path

from filelock import FileLock

CHECKOUT = Path(__file__).parents[2]
OLDER_DSH = "0.1.5rc1"


@lru_cache
def uv_command():
    """The program itself, as a version manager's shim works only in the developer's own shell."""
    command = os.environ.get("UV") or shutil.which("uv")
    assert command, "These tests need uv on the path."
    ask = ["run", "--no-project", "--python", sys.executable, "python", "-c"]
    said = subprocess.check_output([command, *ask, "import os; print(os.environ['UV'])"], text=True)
    return said.strip()


def uv(*arguments):
    command = uv_command()
    done = subprocess.run([command, *arguments], cwd=CHECKOUT, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def older_dsh(cache):
    """The executable of the oldest DSH that Lan supports, kept in `cache` between runs."""
    folder, done = cache / OLDER_DSH, cache / f"{OLDER_DSH}.done"
    with FileLock(cache / "lock"):
        if not done.exists():
            package = f"deepseek-harness-runtime-bin=={OLDER_DSH}"
            uv("pip", "install", "--python", sys.executable, "--target", folder, package)
            done.touch()
    return min(folder.glob("*/runtime/deepseek-harness-sdk-runtime-*"), key=lambda p: len(p.name))


def install_wheel(folder):
    """Build the wheel, install it with the locked dependencies, and return that Python."""
    pins, environment = folder / "pins.txt", folder / "environment"
    uv("build", "--wheel", "--out-dir", folder)
    uv("export", "--frozen", "--no-dev", "--no-emit-project", "--no-hashes", "-o", pins)
    uv("venv", "--python", sys.executable, environment)
    python = environment / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    uv("pip", "install", "--python", python, "--constraints", pins, *folder.glob("*.whl"))
    return python
