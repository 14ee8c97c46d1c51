import json
import os
import re
import subprocess
import sys
from pathlib import Path

import httpx2
import pytest

from lan_memory import Caller
from lan_memory.edges.cli.dsh import install
from lan_memory.edges.cli.memory import forget
from lan_memory.edges.cli.program import build_app
from lan_memory.errors import NotFoundError
from lan_memory.memory.fields import Fields
from lan_memory.network import PREFIX
from tests.support.entries import add_many, contents, remember


def test_an_everyday_round(cli, lan):
    cli("pin", "No peanuts", "--tag", "diet")
    cli("remember", "我的猫叫豆包", "--tag", "pets")
    prompt = cli("prompt", "我的猫叫什么？").stdout
    assert "[diet] No peanuts" in prompt
    assert "豆包" in prompt
    assert "豆包" in cli("forget", "猫").stdout
    cli("restore", json.loads(cli("trash", "--json").stdout)["items"][0]["id"])
    assert "[pets] 我的猫叫豆包" in cli("list").stdout
    assert 'Undid "restore"' in cli("undo").stdout
    assert contents(lan) == []


def test_backup_and_restore(cli, lan):
    remember(lan, "one")
    path = cli("backup").stdout.strip()
    remember(lan, "two")
    cli("restore", path)
    assert contents(lan) == ["one"]


def test_a_short_id_names_an_entry_in_every_command(cli, lan):
    cli("remember", "Dentist", "--kind", "plan")
    [short] = re.findall(r"^  (\w{6})  ", cli("agenda").stdout, re.MULTILINE)
    assert "Dentist" in cli("changes", short).stdout
    cli("forget", short)
    assert "Dentist" in cli("purge", short, "--preview").stdout
    cli("restore", short)
    assert contents(lan) == ["Dentist"]
    cli("purge", short, "--yes")
    assert contents(lan) == []


def test_a_short_id_that_fits_two_entries_erases_neither(cli, lan):
    rows = [{"id": f"{text}-abc123", "content": text} for text in ("one", "two")]
    lan.data_dir.mkdir(exist_ok=True)
    (lan.data_dir / "memory.jsonl").write_text("".join(f"{json.dumps(row)}\n" for row in rows))
    cli("forget", "one-abc123")
    assert "Two ids end in" in cli("purge", "abc123", "--yes", code=1).stderr
    assert contents(lan) == ["two"]


def test_backups_are_listed_under_the_folder_that_has_them(cli, lan, tmp_path):
    earlier = Path(cli("backup").stdout.strip())
    cli("config", "backup_dir", str(tmp_path / "elsewhere"))
    later = Path(cli("backup").stdout.strip())
    lines = cli("backups").stdout.splitlines()
    assert lines[::2] == [f"In {later.parent}:", f"In {earlier.parent}:"]
    assert [line.split()[-1] for line in lines[1::2]] == [later.name, earlier.name]
    doctor = cli("doctor").stdout
    assert f"1 in {later.parent}" in doctor and f"1 in {earlier.parent}" in doctor


def test_what_cannot_be_taken_back_or_is_wide_needs_a_yes(cli, lan):
    entries = add_many(lan, [f"tea {number}" for number in range(6)])
    assert "--yes" in cli("forget", "tea", code=1).stderr
    assert "--yes" in cli("purge", entries[0].id, code=1).stderr
    assert "Erased 1 entry" in cli("purge", entries[0].id, "--yes").stdout
    assert len(contents(lan)) == 5


def test_text_round_trips_in_the_c_locale(cli, lan):
    plain = {"LC_ALL": "C", "PYTHONIOENCODING": "ascii"}
    cli("tool", "lan_remember", '{"content": "café → 上海"}', **plain)
    assert (
        json.loads(cli("tool", "lan_list", **plain).stdout)["items"][0]["content"] == "café → 上海"
    )


def test_stored_text_cannot_drive_the_terminal(cli, lan):
    remember(lan, "a\x1b[2Jb")
    assert "\x1b" not in cli("list").stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [(["tool", "lan_list", "{"], "not JSON"), (["config", "secrets", "maybe"], "'redact'")],
)
def test_an_error_is_one_line_that_says_what_to_do(cli, arguments, message):
    (line,) = cli(*arguments, code=1).stderr.splitlines()
    assert message in line


def test_serve_prints_its_url_and_stops_cleanly(tmp_path):
    command = [sys.executable, "-m", "lan_memory", "--data-dir", tmp_path / "数 据", "serve"]
    with subprocess.Popen([*command, "--port", "0"], stdout=subprocess.PIPE, text=True) as process:
        try:
            url, token = process.stdout.readline().strip().split("/#token=")
            headers = {"Authorization": f"Bearer {token}"}
            status = httpx2.get(f"{url}{PREFIX}/status", headers=headers, timeout=60).json()
        finally:
            process.terminate()
    assert status["dataDir"] == str(tmp_path / "数 据")
    assert process.returncode == 0 or os.name == "nt"


@pytest.mark.skipif(os.name != "posix", reason="Windows passes arguments as Unicode.")
def test_bytes_that_the_locale_cannot_read_are_never_stored_as_question_marks(cli, lan):
    cli("remember", "café → 上海", LC_ALL="C", PYTHONUTF8="0", PYTHONCOERCECLOCALE="0")
    assert "UTF-8" in cli("remember", os.fsdecode("上海".encode("gbk")), code=1).stderr
    assert contents(lan) == ["café → 上海"]


def test_what_would_be_ignored_or_is_too_large_is_refused(cli, lan):
    key = lan.memories.add("pinned", Fields("long " * 1000), Caller()).entry.id
    assert "--tag" in cli("remember", "x", "--category", "a", "--tag", "b", code=1).stderr
    assert "one tag" in cli("edit", key, "x", "--tag", "a", "--tag", "b", code=1).stderr
    assert "MiB" in cli("tool", "lan_list", "stdin", stdin=" " * 2**22, code=1).stderr
    assert cli("restore", "x" * 5000, code=1).stderr.startswith("lan-memory: ")
    assert "Left out of pins" in cli("prompt").stderr


def test_a_slip_is_answered_with_what_to_type(cli, tmp_path):
    assert "Put quotes around" in cli("edit", "ID", "two", "words", code=2, COLUMNS="200").stderr
    assert "Put -- before" in cli("remember", "- tea", code=2, COLUMNS="200").stderr
    assert "Name a .jsonl or .md" in cli("export", "all.csv", code=1).stderr
    assert not (tmp_path / "all.csv").exists()


def test_forget_names_the_layer_that_has_the_words(lan):
    lan.call("lan_pin", {"content": "No peanuts", "tag": "diet"})
    with pytest.raises(NotFoundError, match="--layer pinned"):
        forget("peanuts")


def test_install_warns_of_a_server_that_refuses_the_token(server, capsys):
    install(url=server.url, token="wrong")
    assert "refused the token" in capsys.readouterr().err


@pytest.mark.parametrize("command", [["install"], ["mcp"], ["connect", "codex"]])
@pytest.mark.parametrize("token", ["-yQ3_k", "--Q3_k"])
def test_a_token_may_begin_with_a_hyphen(command, token):
    app = build_app()
    *_, outer, _ = app.meta.parse_args([*command, "--token", token], exit_on_error=False)
    *_, bound, _ = app.parse_args(outer.args, exit_on_error=False)
    assert bound.arguments["token"] == token
