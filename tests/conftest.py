"""Every test gets its own home and data directory, and none of the developer's settings."""

import os
import shutil
import subprocess
import sys
import threading
from pathlib import Path

import httpx2
import pytest
from hypothesis import HealthCheck, settings

from lan_memory.edges.web.app import create_app
from lan_memory.edges.web.server import Server
from lan_memory.network import PREFIX
from tests.support.bench import Bench
from tests.support.conformance import REMEDY, checked
from tests.support.lans import OpenLan

LEGACY_STORE = Path(__file__).parent / "data" / "legacy-store"
TOKEN = "token-of-the-test-server"

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.register_profile("thorough", settings.get_profile("seeded"), max_examples=1500)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def data_dir(tmp_path, monkeypatch):
    for name in [name for name in os.environ if name.startswith("DSH_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("DSH_LAN_DATA_DIR", str(tmp_path / "data"))
    monkeypatch.setenv("DSH_HOME", str(tmp_path / "dsh-home"))
    monkeypatch.setenv("LC_ALL", "C.UTF-8")
    return tmp_path / "data"


@pytest.fixture
def home(tmp_path, monkeypatch):
    """An empty home folder, so that none of the developer's own apps is found."""
    for name in ("APPDATA", "CLAUDE_CONFIG_DIR", "CODEX_HOME", "LOCALAPPDATA", "XDG_CONFIG_HOME"):
        monkeypatch.delenv(name, raising=False)
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path / "home"))
    (tmp_path / "home").mkdir()
    return tmp_path / "home"


@pytest.fixture
def legacy_dir(data_dir):
    """Fills the data directory with what the JavaScript plugin wrote."""
    return Path(shutil.copytree(LEGACY_STORE, data_dir, dirs_exist_ok=True))


@pytest.fixture
def lan(data_dir):
    """No background thread: call `lan.scheduler.tick()`."""
    with OpenLan(data_dir) as lan:
        yield lan


@pytest.fixture
def bench(tmp_path):
    bench = Bench(tmp_path / "数据 dir")
    yield bench
    bench.lan.close()


@pytest.fixture
def mismatches(monkeypatch):
    """An answer of the server that is not as the OpenAPI file says fails the test."""
    found = []
    monkeypatch.setattr(
        "lan_memory.edges.web.server.create_app", lambda *args: checked(create_app(*args), found)
    )
    yield found
    assert found == [], REMEDY


@pytest.fixture
def server(lan, mismatches):
    server = Server(lan, TOKEN)
    thread = threading.Thread(target=server.run)
    thread.start()
    yield server
    server.stop()
    thread.join()


@pytest.fixture
def api(server):
    """A real HTTP client, under the REST prefix and with the token."""
    headers = {"Authorization": f"Bearer {TOKEN}"}
    options = {"headers": headers, "timeout": 60, "trust_env": False, "verify": False}
    with httpx2.Client(base_url=server.url + PREFIX, **options) as client:
        yield client


@pytest.fixture
def cli(tmp_path):
    """Runs the real command in a new process."""

    def run(*arguments, code=0, stdin="", **variables):
        result = subprocess.run(
            [sys.executable, "-m", "lan_memory", *map(str, arguments)],
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            env=os.environ | variables,
            cwd=tmp_path,
        )
        assert result.returncode == code, result.stdout + result.stderr
        return result

    return run
