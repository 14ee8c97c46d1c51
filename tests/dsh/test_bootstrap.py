"""The plugin's set-up, with real uv and pip. Lan is a tiny stand-in, from a loopback index."""

import hashlib
import os
import shutil
import subprocess
import sys
import threading
import zipfile
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import psutil
import pytest

from lan_memory.edges.dsh import bootstrap
from tests.support.environments import uv_command

pytestmark = pytest.mark.slow

PYPROJECT = '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n'
BACKEND = """
import os, shutil
def build_wheel(folder, *rest, **named):
    return os.path.basename(shutil.copy("lan_memory-1-py3-none-any.whl", folder))
"""
WHOLE = ["environment", "packages", "lan"]


def write_wheel(folder, name, version, modules):
    folder.mkdir(parents=True, exist_ok=True)
    path, info = folder / f"{name}-{version}-py3-none-any.whl", f"{name}-{version}.dist-info"
    files = modules | {
        f"{info}/METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n",
        f"{info}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
    }
    files[f"{info}/RECORD"] = "".join(f"{each},,\n" for each in [*files, f"{info}/RECORD"])
    with zipfile.ZipFile(path, "w") as wheel:
        for each, text in files.items():
            wheel.writestr(each, text)
    return path


class Index(SimpleHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.set()
        self.server.open.wait()
        if self.server.is_up:
            super().do_GET()

    def do_HEAD(self):
        if self.server.is_up:
            super().do_HEAD()

    def log_message(self, *_):
        pass


class World:
    def __init__(self, root, index, uv):
        self.root, self.index, self.uv = root, index, uv
        self.folder, self.source = root / "环境 env", root / "source"
        self.script = self.source / "lan_memory" / "edges" / "dsh" / "bootstrap.py"
        self.script.parent.mkdir(parents=True)
        shutil.copy(bootstrap.__file__, self.script)
        (self.source / "pyproject.toml").write_text(PYPROJECT)
        (self.source / "backend.py").write_text(BACKEND)
        self.lock("1")
        self.release("a")

    def lock(self, version):
        modules = {"krill.py": f"V = '{version}'"}
        wheel = write_wheel(self.root / "index" / "krill", "krill", version, modules)
        pin = f"krill=={version} --hash=sha256:{hashlib.sha256(wheel.read_bytes()).hexdigest()}"
        self.script.with_name("requirements.txt").write_text(pin)

    def release(self, edition):
        self.edition = edition
        server = f"import krill; V = '{edition}' + krill.V"
        write_wheel(self.source, "lan_memory", "1", {"lan_memory/edges/web/server.py": server})

    def start(self):
        url = f"http://127.0.0.1:{self.index.server_port}"
        inherited = {k: v for k, v in os.environ.items() if not k.startswith(("PIP_", "UV_"))}
        own = {
            "NO_PROXY": "127.0.0.1",
            "PIP_CONFIG_FILE": os.devnull,
            "PIP_INDEX_URL": url,
            "PIP_NO_CACHE_DIR": "1",
            "UV_CACHE_DIR": str(self.root / "cache"),
            "UV_DEFAULT_INDEX": url,
            "UV_HTTP_RETRIES": "0",
            "UV_NO_CONFIG": "1",
        }
        command = [sys.executable, "-I", "-X", "utf8", self.script, self.folder, self.edition]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
        return subprocess.Popen([*command, *self.uv], env=inherited | own, **pipes)

    def steps(self, process=None):
        process = process or self.start()
        printed, fault = process.communicate()
        assert process.returncode == 0, fault
        return printed.split()

    def fault(self):
        process = self.start()
        fault = process.communicate()[1]
        assert process.returncode == 1
        return fault

    def running(self):
        code = "from lan_memory.edges.web.server import V; print(V, end='')"
        python = bootstrap.script_in(self.folder, "python")
        return subprocess.check_output([python, "-I", "-B", "-c", code], text=True)


@pytest.fixture
def world(tmp_path, request):
    handler = partial(Index, directory=tmp_path / "index")
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as index:
        index.asked, index.open, index.is_up = threading.Event(), threading.Event(), True
        index.open.set()
        threading.Thread(target=index.serve_forever).start()
        yield World(
            tmp_path, index, [] if getattr(request, "param", "") == "pip" else [uv_command()]
        )
        index.open.set()
        index.shutdown()


@pytest.mark.parametrize("world", ["uv", "pip"], indirect=True)
def test_only_a_changed_lock_needs_the_network(world):
    assert world.steps() == WHOLE
    assert world.steps() == []

    world.index.is_up = False
    world.release("b")
    assert (world.steps(), world.running()) == (["lan"], "b1")

    world.lock("2")
    world.release("c")
    fault = world.fault()
    assert "Connect to the internet" in fault
    assert ("UV_DEFAULT_INDEX" if world.uv else "PIP_INDEX_URL") in fault
    assert world.running() == "b1"

    world.index.is_up = True
    assert (world.steps(), world.running()) == (["packages", "lan"], "c2")


def test_a_second_setup_waits_and_then_has_nothing_to_do(world):
    world.index.open.clear()
    first = world.start()
    assert world.index.asked.wait(60)
    second = world.start()
    assert second.stdout.readline() == "waiting\n"
    world.index.open.set()
    assert (world.steps(first), world.steps(second), world.running()) == (WHOLE, [], "a1")


def test_a_setup_that_was_killed_is_made_anew(world):
    world.index.open.clear()
    with world.start() as first:
        assert world.index.asked.wait(60)
        for process in [first, *psutil.Process(first.pid).children(recursive=True)]:
            process.kill()
    assert bootstrap.read_record(world.folder) is None
    world.index.open.set()
    assert (world.steps()[-3:], world.running()) == (WHOLE, "a1")


def test_a_setup_finishes_after_dsh_has_closed(world):
    with world.start() as process:
        process.stdout.close()
        assert process.wait() == 0
    assert world.running() == "a1"


@pytest.mark.parametrize("lost", ["**/krill.py", "*/python*", bootstrap.RECORD])
def test_a_damaged_environment_is_made_anew(world, lost):
    world.steps()
    for path in filter(Path.is_file, list(world.folder.glob(lost))):
        path.unlink()
    assert (world.steps(), world.running()) == (WHOLE, "a1")


def test_a_package_that_is_not_the_locked_one_is_refused(world):
    write_wheel(world.root / "index" / "krill", "krill", "1", {"krill.py": "V = 'other'"})
    assert "not the one in its lock file" in world.fault()
    assert list(world.folder.glob("**/krill.py")) == []


def test_a_mirror_that_lags_is_named(world):
    world.lock("2")
    next(world.root.glob("index/krill/krill-2-*")).unlink()
    assert "set UV_DEFAULT_INDEX to a newer one" in world.fault()


def test_a_folder_that_cannot_be_made_is_named(world):
    world.folder.write_text("mine")
    assert f"cannot write {world.folder}" in world.fault()
    assert world.folder.read_text() == "mine"
