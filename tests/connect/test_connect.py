import json
import os
import re
import stat
import tomllib
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from mcp import StdioServerParameters

from lan_memory.edges.cli import connect as command
from lan_memory.edges.connect import NAME, Connection, known_apps, server_entry
from lan_memory.edges.connect.connection import SKILL
from lan_memory.edges.connect.documents import JsonDocument, put_entry
from lan_memory.edges.dsh.home import Home
from lan_memory.edges.tools import TOOLS
from lan_memory.errors import InvalidInputError, LanError
from tests.conftest import TOKEN
from tests.support.mcp_client import connected

pytestmark = pytest.mark.usefixtures("home")

VARIABLES = {"DSH_LAN_DATA_DIR": "C:\\Users\\小明\\my data"}
OTHER = """{
    "size": 1.50,
    "mcpServers": {
        "git": {"env": {"KEY": "s3cret"}}
    }
}
"""
CODEX = (
    '# mine\nmodel = "x"  # fast\n\n[mcp_servers.git]\ncommand = "git"\n\n[tui]\ntheme = "dark"\n'
)


def connection(app_id, content=None):
    (app,) = [app for app in known_apps() if app.id == app_id]
    app.folder.mkdir(parents=True, exist_ok=True)
    if content is not None:
        app.config.write_bytes(content.encode() if isinstance(content, str) else content)
    return Connection(app)


def connect(each, variables=VARIABLES):
    return each.connect(server_entry(variables, each.app))


@pytest.mark.parametrize(
    ("platform", "variables", "desktop"),
    [
        ("linux", {}, ".config/Claude"),
        ("linux", {"XDG_CONFIG_HOME": "xdg"}, "xdg/Claude"),
        ("darwin", {}, "Library/Application Support/Claude"),
        ("win32", {}, "AppData/Roaming/Claude"),
        ("win32", {"APPDATA": "roam"}, "roam/Claude"),
    ],
)
def test_each_platforms_locations(home, platform, variables, desktop):
    apps = known_apps(home, platform, {name: str(home / v) for name, v in variables.items()})
    assert [app.config.relative_to(home).as_posix() for app in apps] == [
        f"{desktop}/claude_desktop_config.json",
        ".claude.json",
        ".cursor/mcp.json",
        ".codex/config.toml",
    ]


def test_moved_and_packaged_apps_are_found(home):
    packaged = home / "AppData/Local/Packages/Claude_abc/LocalCache/Roaming/Claude"
    packaged.mkdir(parents=True)
    moved = {"CLAUDE_CONFIG_DIR": str(home / "cc"), "CODEX_HOME": str(home / "cx")}
    desktop, code, _, codex = known_apps(home, "win32", moved)
    assert desktop.config.parent == packaged
    assert (code.config, codex.config) == (home / "cc/.claude.json", home / "cx/config.toml")


@pytest.mark.parametrize(
    ("app_id", "content"),
    [
        ("claude-desktop", None),
        ("claude-desktop", ""),
        ("claude-desktop", "{}"),
        ("claude-desktop", '{"mcpServers": null}'),
        ("claude-desktop", "\ufeff" + OTHER.replace("\n", "\r\n")),
        ("claude-code", '{"projects":{"/a":{"mcpServers":{}}},"cut":"\\ud83d","名":1e3}'),
        (
            "cursor",
            '// mine\n{\n\t"mcpServers": { // here\n\t\t"a": {"url": "x://y"}, /* z */\n},}',
        ),
        ("codex", None),
        ("codex", CODEX),
        ("codex", "\ufeff" + CODEX.replace("\n", "\r\n")),
        ("codex", 'mcp_servers = { git = { command = "git" } }'),
        ("codex", 'mcp_servers.git.command = "git"\nmodel = "x"\n'),
        ("codex", CODEX + '[mcp_servers.apart]\ncommand = "b"\n'),
    ],
)
def test_it_merges_backs_up_and_undoes_to_the_byte(app_id, content):
    each = connection(app_id, content)
    backup = connect(each)
    assert each.entry() == server_entry(VARIABLES, each.app)
    assert (backup and backup.read_bytes().decode()) == content
    written = iter(each.app.config.read_bytes().decode())
    assert all(char in written for char in (content or "").replace("null", ""))
    assert connect(each) is None and each.preview(server_entry(VARIABLES, each.app)) == []
    each.undo()
    assert (each.app.config.read_bytes().decode() if each.app.config.exists() else None) == content
    assert not each.skill or not each.skill.parent.exists()


def test_undo_keeps_what_changed_since():
    code, codex = connection("claude-code", OTHER), connection("codex", CODEX)
    for each in (code, codex):
        connect(each)
        connect(each, {"DSH_LAN_DATA_DIR": "moved"})
        text = each.app.config.read_text("utf-8")
        each.app.config.write_text(text.replace("1.50", "2").replace("dark", "light"), "utf-8")
        each.skill.write_text("my own skill")
        each.undo()
        assert each.skill.read_text() == "my own skill"
    assert code.app.config.read_text() == OTHER.replace("1.50", "2")
    assert tomllib.loads(codex.app.config.read_text()) == tomllib.loads(
        CODEX.replace("dark", "light")
    )
    assert "# fast" in codex.app.config.read_text()


def test_an_entry_of_the_users_keeps_its_additions_and_comes_back():
    own = {"command": "uvx", "timeout": 9, "env": {"API_KEY": "s3cret", "DSH_LAN_URL": "old"}}
    each = connection("cursor", json.dumps({"mcpServers": {NAME: own}}))
    assert not each.can_undo()
    assert "s3cret" not in "".join(each.preview(server_entry(VARIABLES, each.app)))
    connect(each)
    assert (each.entry()["timeout"], each.entry()["env"]) == (9, {"API_KEY": "s3cret"} | VARIABLES)
    each.undo()
    assert each.entry() == own


@pytest.mark.parametrize(
    ("app_id", "content", "cause"),
    [
        ("claude-desktop", '{"mcpServers": {},}', "line 1"),
        ("claude-desktop", "[]", "one JSON object"),
        ("claude-code", '{"mcpServers": []}', "mcpServers"),
        ("claude-code", "[" * 100_000, "cannot be used"),
        ("cursor", "{}".encode("utf-16"), "UTF-8"),
        ("codex", "model = ", "cannot be used"),
    ],
    ids=["comma", "array", "servers", "deep", "utf-16", "toml"],
)
def test_a_file_that_it_cannot_read_is_left_alone(app_id, content, cause):
    each = connection(app_id, content)
    before = each.app.config.read_bytes()
    with pytest.raises(InvalidInputError, match=cause):
        connect(each)
    assert each.app.config.read_bytes() == before


@pytest.mark.skipif(os.name == "nt", reason="POSIX modes and links")
def test_a_link_and_a_mode_stay_and_a_token_makes_the_file_private(tmp_path):
    each, real = connection("cursor"), tmp_path / "dotfile.json"
    real.write_text(OTHER)
    real.chmod(0o644)
    each.app.config.symlink_to(real)
    backup = connect(each)
    assert each.app.config.is_symlink() and NAME in real.read_text()
    assert [stat.S_IMODE(path.stat().st_mode) for path in (real, backup)] == [0o644, 0o600]
    connect(each, {"DSH_LAN_API_TOKEN": "t"})
    assert stat.S_IMODE(real.stat().st_mode) == 0o600
    real.chmod(0o400)
    with pytest.raises(InvalidInputError, match="read-only"):
        connect(each)


words = st.sampled_from(["a", NAME, "mcpServers", "// no", "/*", '",}', "\\", "名"])
values = st.recursive(
    words | st.integers(), lambda inner: st.dictionaries(words, inner, max_size=3)
)
tables = st.dictionaries(words, values, max_size=3)


@settings(max_examples=60)
@given(tables, st.dictionaries(words, tables), st.sampled_from(["", "\n", " // c,\n", "/*,*/"]))
def test_json_changes_in_one_entry_only(rest, servers, gap):
    document = JsonDocument(allows_comments=True)
    text = json.dumps(rest | {"mcpServers": servers}, separators=(f"{gap},{gap}", f":{gap}"))
    others = {name: entry for name, entry in servers.items() if name != NAME}
    for entry, expected in [({"x": 1}, others | {NAME: {"x": 1}}), (None, others)]:
        changed = put_entry(document, text, NAME, entry)
        assert document.read(changed) == rest | {"mcpServers": expected}
        assert "/" in gap or json.loads(changed) == document.read(changed)


def test_the_command_previews_asks_connects_and_undoes(cli, lan, home):
    desktop, broken = connection("claude-desktop", OTHER), connection("codex", "[")
    refused = cli("connect", code=1)
    assert '+    "lan-memory": {' in refused.stdout and "--yes" in refused.stderr
    assert "s3cret" not in refused.stdout and desktop.entry() is None
    assert str(broken.app.config) in cli("connect", "--yes", code=1).stderr
    assert not (home / ".cursor").exists()
    # As a desktop app starts it: with no PATH to Lan, and none of the shell's variables.
    with connected(StdioServerParameters(**desktop.entry(), cwd=home)) as client:
        saved = client.call("lan_remember", content="I drink tea")
    assert lan.store.get("memory", saved["id"]).row["app"] == "claude-desktop"
    cli("connect", "claude-desktop", "--undo")
    assert desktop.app.config.read_text() == OTHER


def test_with_no_app_it_prints_the_entry_and_the_skill(cli, data_dir, home):
    printed = cli("connect")
    entry = json.loads(printed.stdout)["mcpServers"][NAME]
    assert Path(entry["env"]["DSH_LAN_DATA_DIR"]) == data_dir
    assert "SKILL.md" in printed.stderr and not list(home.iterdir())


def test_a_lan_elsewhere_is_tried_first_and_its_token_not_shown(cli, server):
    each = connection("cursor")
    wrong = cli("connect", "-y", "--url", server.url, "--token", "wrong", code=1)
    assert "refused the token" in wrong.stderr and each.entry() is None
    right = cli("connect", "-y", "--url", server.url, "--token", TOKEN, SSL_CERT_FILE="")
    assert TOKEN not in right.stdout
    assert each.entry()["env"] == {"DSH_LAN_URL": server.url, "DSH_LAN_API_TOKEN": TOKEN}


def test_the_skill_names_only_real_tools():
    named = set(re.findall(r"lan_[a-z_]+", SKILL.read_text("utf-8")))
    assert named and named <= {tool.name for tool in TOOLS}


@pytest.mark.parametrize("fault", [None, "no such module"])
def test_a_temporary_python_is_copied_once_the_user_agrees(monkeypatch, fault):
    folder, copies = Home.configured().apps_python_copy, []
    monkeypatch.setattr(command, "planned_python", lambda own: (own / "python", None))
    monkeypatch.setattr(command, "copy_environment", lambda own: copies.append(own) or fault)
    each = connection("cursor")
    command.connect("cursor", dry_run=True)
    assert copies == []
    if fault:
        with pytest.raises(LanError, match=fault):
            command.connect("cursor", yes=True)
        assert each.entry() is None
    else:
        assert command.connect("cursor", yes=True) == command.connect("cursor") == 0
        assert (each.entry()["command"], copies) == (str(folder / "python"), [folder] * 2)
