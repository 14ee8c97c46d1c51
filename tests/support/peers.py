"""Real EverOS and memsearch, each in an environment of its own, as `tests/peers/` pins them.

A test installs the one that it lacks. `python -m tests.support.peers` installs both beforehand.
"""

import os
import shutil
import subprocess

from filelock import FileLock

from lan_memory.edges.dsh.bootstrap import script_in
from tests.support.environments import CHECKOUT, uv

PINS = CHECKOUT / "tests" / "peers"
_INSTALLED = PINS / ".installed"
_PYTHON = "3.12"  # The oldest that EverOS runs on. With the same one, the two share downloads.


def program(name):
    folder, pins = _INSTALLED / name, PINS / f"{name}.txt"
    done = folder / "pins.txt"
    with FileLock(_INSTALLED / "lock"):
        if not done.exists() or done.read_bytes() != pins.read_bytes():
            shutil.rmtree(folder, ignore_errors=True)
            uv("venv", "--no-project", "--python", _python(), folder)
            uv("pip", "install", "--python", folder, "--no-deps", "--requirements", pins)
            shutil.copy(pins, done)
    return script_in(folder, name)


def confine(monkeypatch, name, home, stub_url):
    """Put it on the path, with a home of its own. A request to another host goes to the stub."""
    monkeypatch.setenv("PATH", str(program(name).parent), prepend=os.pathsep)
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)  # Or each start takes far longer.
    for variable in ("HOME", "USERPROFILE", "TMPDIR"):
        monkeypatch.setenv(variable, str(home))
    proxies = dict.fromkeys(["http_proxy", "https_proxy", "all_proxy"], stub_url)
    for variable, value in (proxies | {"no_proxy": "127.0.0.1,localhost"}).items():
        monkeypatch.setenv(variable, value)
        monkeypatch.setenv(variable.upper(), value)


def _python():
    """From conda-forge where there is micromamba. Otherwise uv finds or downloads one."""
    folder = _INSTALLED / "python"
    if not shutil.which("micromamba"):
        return _PYTHON
    if not script_in(folder, "python").exists():
        create = ["create", "--quiet", "--yes", "--prefix", folder, "-c", "conda-forge"]
        subprocess.run(["micromamba", *create, f"python={_PYTHON}"], check=True)
    return folder


if __name__ == "__main__":
    for path in PINS.glob("*.txt"):
        print(program(path.stem))
