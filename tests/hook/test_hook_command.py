"""The real command, in a process of its own."""

import json
import os
import socket
import stat
import subprocess
import sys
import threading

import pytest

from lan_memory.caller import project_id
from lan_memory.edges.hook import client
from lan_memory.edges.hook.answering import answer_raw
from lan_memory.edges.hook.listener import Listener
from lan_memory.edges.mcp.sources import RemoteLan
from tests.conftest import TOKEN
from tests.support.everos import free_port
from tests.support.hooked import HookedChat, context_in
from tests.support.mcp_client import over_stdio

START = json.dumps({"hook_event_name": "SessionStart", "session_id": "a"}).encode()
WORK = "把计费模块迁到新的发票表, please"


def hook(raw, *arguments, python=(), **variables):
    command = [sys.executable, *python, "-m", "lan_memory", "hook", *map(str, arguments)]
    done = subprocess.run(command, input=raw, capture_output=True, env=os.environ | variables)
    assert done.returncode == 0, done.stderr
    return done


def imported(done):
    return {line.split("|")[-1].strip() for line in done.stderr.decode().splitlines()}


@pytest.fixture(autouse=True)
def pinned(lan):
    lan.call("lan_pin", {"tag": "tools", "content": "Use pnpm → 好"})


def test_with_no_lan_running_it_does_the_work_in_any_locale(lan, tmp_path):
    locale = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    chat = HookedChat(lan, tmp_path, app="codex", send=lambda raw: hook(raw, **locale).stdout)
    assert "Use pnpm → 好" in chat.turn(WORK)
    (turn,) = lan.history.search(limit=9).items
    assert (turn["user"], turn["app"], turn["project"]) == (WORK, "codex", project_id(tmp_path))


def test_with_a_lan_running_it_loads_next_to_nothing(server):
    done = hook(START, python=["-X", "importtime"])
    bare = [sys.executable, "-X", "importtime", "-c", "import runpy"]
    extra = imported(done) - imported(subprocess.run(bare, capture_output=True))
    assert "Use pnpm" in context_in(done.stdout)
    assert {name.partition(".")[0] for name in extra} <= {"lan_memory", "_socket"}


def test_the_apps_own_mcp_process_answers_and_leaves_no_file(data_dir):
    with over_stdio("--app", "claude-code"):
        assert b"Use pnpm" in client.ask(str(data_dir), "", "", START)
    assert list((data_dir / client.LISTENERS_FOLDER).iterdir()) == []


def test_claude_codes_project_is_where_it_started(lan, server, tmp_path):
    def send(raw):
        return hook(raw, "--app=claude-code", CLAUDE_PROJECT_DIR=str(tmp_path)).stdout

    HookedChat(lan, tmp_path / "build", send=send).turn(WORK)
    assert lan.history.search(limit=9).items[0]["project"] == project_id(tmp_path)


def test_a_stranger_on_a_dead_lans_port_gets_no_token_and_no_words(lan, data_dir):
    with Listener(lan, is_lasting=True):
        (path,) = (data_dir / client.LISTENERS_FOLDER).iterdir()
        _, knock, *secrets = path.read_bytes().split()
        assert os.name == "nt" or stat.S_IMODE(path.stat().st_mode) == 0o600
    heard = []

    def listen():
        with stranger.accept()[0] as connection:
            connection.sendall(b"x" * client.SECRET_BYTES)
            heard.extend(iter(lambda: connection.recv(1000), b""))

    with socket.create_server(("127.0.0.1", 0)) as stranger:
        path.write_bytes(b" ".join([b"%d" % stranger.getsockname()[1], knock, *secrets]))
        path.with_name("a-damaged").write_text("?")
        (thread := threading.Thread(target=listen)).start()
        assert "Use pnpm" in context_in(hook(START).stdout)
        thread.join()
    assert (b"".join(heard), list(path.parent.iterdir())) == (knock, [])


def test_a_killed_lans_file_goes_even_if_no_hook_ever_runs(lan, data_dir):
    (old := data_dir / client.LISTENERS_FOLDER / "a-killed").parent.mkdir(parents=True)
    old.touch()
    os.utime(old, (0, 0))
    with Listener(lan, is_lasting=True):
        pass
    assert not old.exists()


@pytest.mark.parametrize("wrong", [1, 3])
def test_a_listener_answers_only_one_who_has_read_its_file(lan, data_dir, wrong):
    with Listener(lan, is_lasting=True):
        (path,) = (data_dir / client.LISTENERS_FOLDER).iterdir()
        words = path.read_bytes().split()
        words[wrong] = b"0" * client.SECRET_BYTES
        path.write_bytes(b" ".join(words))
        assert client.ask(str(data_dir), "", "", START) is None


@pytest.mark.parametrize(
    "raw",
    [
        b"",
        b"\xff\x00secret words",
        b"[]",
        b"[" * 100_000,
        b'{"prompt": "secret words"}',
        b'{"hook_event_name": "Stop"}',
        b'{"hook_event_name": "UserPromptSubmit", "session_id": "a", "prompt": ["secret words"]}',
        b'{"hook_event_name": "SessionStart", "session_id": "a", "cwd": "a\\u0000"}',
    ],
    ids=range(8),
)
def test_a_bad_event_prints_nothing_and_shows_in_the_status(lan, raw):
    assert answer_raw(lan, "", "", raw) == b""
    (fault,) = lan.status()["faults"]
    assert "hook" in fault and "secret words" not in fault
    assert answer_raw(lan, "", "", b"\xef\xbb\xbf" + START) and lan.status()["faults"] == []


def test_other_events_half_an_emoji_and_a_huge_message_are_no_fault(lan, tmp_path):
    chat = HookedChat(lan, tmp_path)
    assert chat.event("Notification") == ""
    chat.turn("Read this log \ud83d " + "line\n" * 1_000_000, None)
    assert lan.status()["faults"] == [] and len(lan.history.search(limit=9).items) == 1


def test_wrong_usage_and_a_broken_data_directory_exit_with_0(lan, tmp_path):
    assert hook(START, "--nonsense").stdout == b""
    assert "--app" in lan.status()["faults"][0]
    (tmp_path / "a file").write_text("")
    assert b"a file" in hook(START, "--data-dir", tmp_path / "a file").stderr


def test_a_lan_elsewhere_gets_the_turn_its_project_and_its_time_zone(lan, server, tmp_path):
    here = tmp_path / "this machine"
    variables = {"DSH_LAN_DATA_DIR": str(here), "DSH_LAN_API_TOKEN": TOKEN, "TZ": "Asia/Kathmandu"}
    variables |= {"HOME": str(tmp_path / "home")}
    chat = HookedChat(lan, tmp_path, send=lambda raw: hook(raw, "--url", url, **variables).stdout)
    chat.source, url = RemoteLan(server.url, TOKEN), server.url
    assert "Use pnpm" in chat.ask(WORK)
    assert lan.time_zone.name == "Asia/Kathmandu"
    saved = chat.call("lan_remember", {"content": "Likes tea"})
    chat.reply()
    assert lan.store.get("memory", saved["id"]).row["session"] == "chat"
    assert lan.history.search(limit=9).items[0]["project"] == project_id(tmp_path)
    assert not here.exists()
    url = f"http://127.0.0.1:{free_port()}"
    assert chat.ask(WORK) == ""
    assert "does not answer" in next(here.glob("run/faults/*")).read_text("utf-8")
