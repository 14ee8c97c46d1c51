"""Real processes under faults that the system itself imposes."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.entries import contents, layer_bytes, remember
from tests.support.lans import FakeClock

pytestmark = pytest.mark.skipif(os.name == "nt", reason="needs fork, limits and mode bits")


def test_random_kills_lose_no_acknowledged_write():
    command = [sys.executable, "-m", "tests.benchmarks.kills", "--kills", "8"]
    done = subprocess.run(command, cwd=Path(__file__).parents[2], stdout=subprocess.PIPE)
    report = json.loads(done.stdout)
    assert report["acknowledged"]
    assert {name: found for name, found in report["wrong"].items() if found} == {}


@pytest.mark.parametrize("has_index", [True, False])
def test_a_read_only_directory_is_read_and_refuses_writes_clearly(legacy_dir, lan, has_index):
    if has_index:
        lan.status()
        lan.close()
    for path in [legacy_dir, *legacy_dir.rglob("*")]:
        path.chmod(0o500 if path.is_dir() else 0o400)
    # Root ignores mode bits unless it gives up that power.
    plain_user = ["setpriv", "--bounding-set=-dac_override"] if os.getuid() == 0 else []

    def run(*arguments):
        command = [*plain_user, sys.executable, "-m", "lan_memory", *arguments]
        return subprocess.run(command, capture_output=True, encoding="utf-8")

    read, write = run("prompt", "豆包的疫苗"), run("remember", "new")
    for path in [legacy_dir, *legacy_dir.rglob("*")]:
        path.chmod(0o700)
    assert "12 月" in read.stdout
    assert write.returncode == 1
    assert "Permission denied" in write.stderr
    assert len(write.stderr.splitlines()) == 1


def test_a_write_that_the_system_cuts_short_is_taken_back(lan, data_dir):
    remember(lan, "first")
    before = layer_bytes(data_dir)
    script = (
        "import resource; from lan_memory import Lan, LanError\n"
        "resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))\n"
        "try: Lan().call('lan_remember', {'content': 'long ' * 2000})\n"
        "except LanError as error: print(error)"
    )
    assert "File too large" in subprocess.check_output(
        [sys.executable, "-B", "-c", script], text=True
    )
    assert layer_bytes(data_dir) == before
    assert contents(lan) == ["first"]


def test_a_clock_that_jumps_back_changes_no_order(lan):
    remember(lan, "first")
    lan.store.clock = FakeClock("2001-01-01T00:00")
    remember(lan, "second")
    assert contents(lan) == ["first", "second"]
    lan.changes.undo()
    assert contents(lan) == ["first"]
