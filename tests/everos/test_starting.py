import os
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from lan_memory.everos.client import EverosError
from lan_memory.everos.launcher import start_command
from tests.support.dsh import is_alive, wait_until
from tests.support.everos import free_port
from tests.support.lans import OpenLan

pytestmark = pytest.mark.skipif(os.name == "nt", reason="the stand-in program is a script")

ROOT = str(Path(__file__).parents[2])
SERVER = f"""
import os, pathlib, sys, time
sys.path.insert(0, {ROOT!r})
from tests.support.everos import FakeEveros
FakeEveros(int(sys.argv[sys.argv.index("--port") + 1])).start()
pathlib.Path(sys.argv[0] + ".new").write_text(str(os.getpid()))
os.rename(sys.argv[0] + ".new", sys.argv[0] + ".pid")
time.sleep(200)
"""


@pytest.fixture
def program(tmp_path, monkeypatch):
    """In a folder whose name a shell would misread."""
    path = tmp_path / "my programs; $HOME" / "everos"
    path.parent.mkdir()
    path.write_text(f"#!{sys.executable}\n{SERVER}")
    path.chmod(0o700)
    monkeypatch.setenv("PATH", str(path.parent))
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("DSH_LAN_EVEROS_START", "true")
    monkeypatch.setenv("DSH_LAN_EVEROS_URL", f"http://127.0.0.1:{free_port()}")
    return path


def started(program):
    wait_until(program.with_suffix(".pid").exists)
    return psutil.Process(int(program.with_suffix(".pid").read_text()))


def test_it_starts_a_server_and_stops_it(program):
    with OpenLan() as lan:
        lan.scheduler.tick()
        server = started(program)
        assert lan.everos.client.health(60)["status"] == "ok"
        assert lan.everos.status()["startedByLan"]
    wait_until(lambda: not is_alive(server))


def test_the_server_ends_even_when_lan_is_killed(program):
    code = "from lan_memory import Lan; Lan().__enter__(); input()"
    with subprocess.Popen([sys.executable, "-c", code], stdin=subprocess.PIPE) as process:
        server = started(program)
        process.kill()
    wait_until(lambda: not is_alive(server))


def test_a_server_that_was_running_is_left_alone(program, everos):
    with OpenLan(everos_url=everos.url) as lan:
        lan.scheduler.tick()
        assert not lan.everos.status()["startedByLan"]
    assert lan.everos.client.health(60)["status"] == "ok"


def test_a_server_that_fails_points_to_its_log(program, data_dir):
    program.write_text(f"#!{sys.executable}\nraise SystemExit('run everos init')")
    with OpenLan() as lan:
        (fault,) = wait_until(lambda: lan.scheduler.tick() or lan.faults.all())
    assert "everos.log" in fault
    assert "run everos init" in (data_dir / "run" / "everos.log").read_text()


def test_a_missing_program_is_a_fault_with_its_remedy(program):
    program.unlink()
    with OpenLan() as lan:
        lan.scheduler.tick()
        assert "uv tool install" in lan.status()["faults"][0]


@pytest.mark.parametrize("url", ["http://everos.invalid:8000", "https://127.0.0.1:8000"])
def test_only_a_plain_loopback_address_is_started(url):
    with pytest.raises(EverosError, match="only at an address"):
        start_command(url)
