import json
import os
import subprocess
import tomllib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lan_memory.edges.cli.connect import connect
from lan_memory.edges.connect import NAME, Connection, known_apps
from lan_memory.edges.connect.connection import SKILL
from lan_memory.edges.connect.hooks import hook_command
from lan_memory.edges.hook.event import EVENT_NAMES
from tests.conftest import TOKEN

pytestmark = pytest.mark.usefixtures("home")

COMMAND = "python -P -m lan_memory hook --app codex --data-dir /数据"
MINE = """{
\t"env": {"KEY": "s3cret", "N": 1.50},
\t"hooks": {
\t\t"Stop": [ {"hooks": [{"type": "command", "command": "say done"}]} ],
\t\t"Notification": [{"hooks": [{"type": "command", "command": "lan-memory hook"}]}]
\t}
}"""
WINDOWS = "\ufeff" + MINE.replace("\n", "\r\n")


def app(app_id, settings_text=None):
    (found,) = [Connection(each) for each in known_apps() if each.id == app_id]
    found.app.folder.mkdir(exist_ok=True)
    if settings_text is not None:
        found.hooks.path.write_bytes(settings_text.encode())
    return found


def saved(hooks):
    return hooks.path.read_bytes().decode() if hooks.path.exists() else None


@pytest.mark.parametrize(
    "content",
    [None, "", "{}", '{"hooks": {}}', '{"hooks":{"Stop":[]}}', '{"hooks": null}', MINE, WINDOWS],
)
def test_hooks_are_added_once_and_undone_to_the_byte(content):
    hooks = app("codex", content).hooks
    hooks.set(COMMAND.replace("数据", "elsewhere"))
    hooks.set(COMMAND)
    assert hooks.commands() == dict.fromkeys(EVENT_NAMES, COMMAND)
    assert saved(hooks).count(COMMAND) == len(EVENT_NAMES) and "elsewhere" not in saved(hooks)
    assert (hooks.preview(COMMAND), hooks.set(COMMAND)) == ([], None)
    hooks.set(None)
    assert saved(hooks) == content


def test_the_users_hooks_keep_their_positions_and_their_later_changes():
    hooks = app("claude-code", MINE).hooks
    hooks.set(COMMAND)
    assert json.loads(saved(hooks))["hooks"]["Stop"][0]["hooks"][0]["command"] == "say done"
    hooks.path.write_text(saved(hooks).replace("say done", "say ready"), "utf-8")
    hooks.set(None)
    assert saved(hooks) == MINE.replace("say done", "say ready")


handlers = st.sampled_from([{"command": COMMAND + "2"}, {"command": "],}"}, {"prompt": "x"}])
groups = st.lists(st.fixed_dictionaries({"hooks": st.lists(handlers, max_size=3)}), max_size=3)


@settings(max_examples=40)
@given(
    st.dictionaries(st.sampled_from(["Stop", "PreToolUse", "Other"]), groups),
    st.sampled_from([None, 1]),
)
def test_only_lans_handlers_change(events, indent):
    hooks = app("codex", json.dumps({"hooks": events, "model": "x"}, indent=indent)).hooks

    def others(events):
        found = ((e, h) for e in sorted(events) for group in events[e] for h in group["hooks"])
        return [each for each in found if "lan_memory" not in str(each)]

    for command in (COMMAND, None):
        hooks.set(command)
        after = json.loads(saved(hooks))
        assert (others(after.get("hooks", {})), after["model"]) == (others(events), "x")
        assert saved(hooks).count("lan_memory") == len(EVENT_NAMES) * bool(command)


@pytest.mark.parametrize("content", ["{", '{"hooks": []}', '{"hooks": {"Stop": {}}}'])
def test_settings_that_it_cannot_read_stop_that_app_before_any_change(content, capsys):
    claude = app("claude-code", content)
    assert connect("claude-code", yes=True) == 1
    assert str(claude.hooks.path) in capsys.readouterr().err
    assert (saved(claude.hooks), claude.entry()) == (content, None)


def test_the_command_shows_the_hooks_and_can_leave_them_out(capsys):
    claude = app("claude-code", MINE)
    connect(dry_run=True)
    shown = capsys.readouterr().out
    assert "+ On SessionStart, UserPromptSubmit" in shown and "lan_memory hook" in shown
    assert "s3cret" not in shown and saved(claude.hooks) == MINE
    for way_out in ({"no_hooks": True}, {"undo": True}):
        connect(yes=True)
        assert len(claude.hooks.commands()) == len(EVENT_NAMES)
        connect(yes=True, **way_out)
        assert (saved(claude.hooks), claude.entry() is None) == (MINE, "undo" in way_out)


def test_codex_waits_for_the_tools_unless_the_user_says_otherwise():
    codex = app("codex")
    connect(yes=True)
    assert tomllib.loads(codex.app.config.read_text("utf-8"))["mcp_servers"][NAME]["required"]
    codex.app.config.write_text(codex.app.config.read_text("utf-8").replace("= true", "= false"))
    connect(yes=True)
    assert codex.entry()["required"] is False


@pytest.mark.parametrize("is_edited", [False, True])
def test_codexs_skill_moves_and_an_edited_copy_stays(home, is_edited):
    old = home / ".codex/skills/lan-memory/SKILL.md"
    for undo in (False, True):
        old.parent.mkdir(parents=True, exist_ok=True)
        old.write_bytes(SKILL.read_text("utf-8").encode() + b"mine" * is_edited)
        connect("codex", yes=True, undo=undo)
        assert old.exists() == is_edited
        assert (home / ".agents/skills/lan-memory/SKILL.md").exists() != undo


@pytest.mark.skipif(os.name == "nt", reason="A POSIX shell")
@pytest.mark.parametrize("is_elsewhere", [False, True])
def test_the_written_command_runs_in_a_shell(lan, server, home, monkeypatch, is_elsewhere):
    lan.call("lan_pin", {"tag": "tools", "content": "Use pnpm"})
    here = home / "it's $HOME 数据"
    if not is_elsewhere:
        here.symlink_to(lan.data_dir)
    monkeypatch.setenv("DSH_LAN_DATA_DIR", str(here))
    hooks = app("claude-code").hooks
    connect(yes=True, **({"url": server.url, "token": TOKEN} if is_elsewhere else {}))
    event = json.dumps({"hook_event_name": "SessionStart", "session_id": "a"})
    done = subprocess.run(
        hooks.commands()["SessionStart"], shell=True, input=event, capture_output=True, text=True
    )
    assert "Use pnpm" in done.stdout and TOKEN not in saved(hooks)
    assert here.exists() != is_elsewhere


def test_a_windows_command_has_no_backslash_for_git_bash_to_eat():
    entry = {"command": r"C:\py\python.exe", "env": {"DSH_LAN_DATA_DIR": r"C:\Users\小 明\lan"}}
    assert hook_command(entry, "codex", "win32") == (
        'C:/py/python.exe -P -m lan_memory hook --app codex --data-dir "C:/Users/小 明/lan"'
    )
