import json
import sys
from pathlib import Path

import pytest

from lan_memory.edges.dsh import bundle, environment
from lan_memory.edges.dsh.home import Home
from lan_memory.edges.dsh.hook_times import record_hook
from lan_memory.edges.dsh.inspection import inspect_dsh
from lan_memory.edges.dsh.installer import install, uninstall
from lan_memory.edges.tools import TOOLS
from lan_memory.errors import ConflictError, InvalidInputError, StorageError

USER_ROWS = "\ufeff# 我的设置\r\n- id: tools\r\n  disabled: !!js process.env.X\r\n".encode()


@pytest.fixture
def home():
    home = Home.configured()
    home.root.mkdir()
    return home


def snapshot(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def add_profile(home, name, *bundles):
    folder = home.root / "profiles" / name
    folder.mkdir(parents=True)
    (folder / "package.json").write_text(json.dumps({"dsh": {"profile": {"bundles": bundles}}}))
    return folder


def test_install_can_be_repeated_and_uninstall_leaves_all_as_it_was(home, cli, legacy_dir):
    home.patch_file.write_bytes(USER_ROWS)
    before = snapshot(home.root) | snapshot(legacy_dir)
    assert str(legacy_dir) in cli("install").stdout
    installed = snapshot(home.root)
    assert installed[home.patch_file].startswith(USER_ROWS)
    install(home)
    assert snapshot(home.root) == installed

    assert f"data stays in {legacy_dir}" in cli("uninstall").stdout
    assert snapshot(home.root) | snapshot(legacy_dir) == before
    assert not home.bundle.exists()
    assert not uninstall(home).was_installed


def test_the_bundle_has_every_tool_and_no_dependency(home):
    install(home)
    manifest = json.loads((home.bundle / "package.json").read_bytes())
    assert "dependencies" not in manifest
    assert all((home.bundle / path).is_file() for path in manifest["exports"].values())
    tools = json.loads((home.bundle / "tools.json").read_bytes())
    assert [tool["name"] for tool in tools] == [tool.name for tool in TOOLS]


def test_a_refresh_replaces_what_an_older_version_wrote(home):
    install(home)
    fresh = snapshot(home.bundle)
    for name in ("tools.json", "gone.js", "client_ui/gone.js"):
        (home.bundle / name).write_text("[]")
    bundle.refresh(home.bundle)
    assert snapshot(home.bundle) == fresh


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"- [a\n", "line 2"), ("[]".encode("utf-16"), "UTF-8"), (b"#" * (2 << 20), "1 MiB")],
    ids=["broken", "utf-16", "huge"],
)
def test_a_patch_file_that_dsh_cannot_read_is_left_alone(home, content, cause, data_dir):
    home.patch_file.write_bytes(content)
    with pytest.raises(InvalidInputError, match=cause):
        install(home)
    assert snapshot(home.root) == {home.patch_file: content}
    assert cause in inspect_dsh(data_dir).faults[0]


def test_a_folder_of_the_users_is_never_overwritten_or_deleted(home):
    home.bundle.mkdir()
    (home.bundle / "index.js").write_text("mine")
    with pytest.raises(ConflictError, match="other files"):
        install(home)
    uninstall(home)
    assert snapshot(home.root) == {home.bundle / "index.js": b"mine"}


def test_the_old_plugin_is_named_wherever_it_is_loaded(home):
    add_profile(home, "web", "dsh-lan-memory")
    patch_file = add_profile(home, "tui") / "cordis.patch.yml"
    patch_file.write_text("- insert: [{id: old, name: /opt/dsh-lan-memory/src/index.js}]")
    by_bundle, by_row = install(home).warnings[-2:]
    assert "dsh plugin --profile web remove dsh-lan-memory" in by_bundle
    assert str(patch_file) in by_row


def test_a_temporary_checkout_says_that_it_cannot_survive(home, monkeypatch):
    checkout = Path(environment.__file__).parents[2]
    monkeypatch.setattr("tempfile.tempdir", str(checkout))
    assert "cannot survive its deletion" in install(home).warnings[0]


def test_a_cache_is_temporary_but_a_projects_environment_is_not(tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path / "tmp"))
    for name in ("cache/CACHEDIR.TAG", "project/.venv/CACHEDIR.TAG", "project/.venv/pyvenv.cfg"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    assert environment.is_temporary(tmp_path / "cache" / "archive" / "abc")
    assert not environment.is_temporary(tmp_path / "project" / ".venv" / "lib")


@pytest.mark.parametrize(
    ("url", "token", "cause"),
    [
        ("localhost:7465", "t", "whole address"),
        ("http://localhost:port", "t", "whole address"),
        ("http://localhost/#token=t", None, "--token"),
        ("http://localhost", None, "--token"),
        ("http://localhost", "two\nlines", "--token"),
    ],
)
def test_a_wrong_remote_address_is_refused(home, url, token, cause):
    with pytest.raises(InvalidInputError, match=cause):
        install(home, url=url, token=token)
    assert snapshot(home.root) == {}


@pytest.mark.parametrize("ending", ["/", "/mcp", "/#token=t"])
def test_a_remote_address_is_read_as_connect_reads_it(home, ending):
    assert (
        install(home, url=f"https://lan.test{ending}", token="t").launch.url == "https://lan.test"
    )


def test_inspection_finds_a_sound_installation_sound(home, data_dir):
    assert not inspect_dsh(data_dir).installed
    install(home)
    record_hook(data_dir, "prompt")
    report = inspect_dsh(data_dir)
    assert (report.installed, report.faults) == (True, [])
    assert [hook for hook, time in report.hooks.items() if time] == ["prompt"]


def test_inspection_names_a_missing_python_or_file(home, data_dir):
    install(home)
    bundle.write_launch(home.bundle, bundle.Launch(python=Path(sys.executable + "-gone")))
    assert "-gone" in inspect_dsh(data_dir).faults[0]
    (home.bundle / "index.js").unlink()
    assert "missing" in inspect_dsh(data_dir).faults[0]


def test_a_python_that_is_in_use_does_not_stop_an_uninstall(home, monkeypatch):
    def refuse(folder):
        raise StorageError(f"Cannot delete {folder}")

    install(home)
    monkeypatch.setattr(environment, "remove_copy", refuse)
    assert "Close DSH" in uninstall(home).warnings[0]
    assert not home.bundle.exists()


def add_plugin(home, profile="web"):
    sources = add_profile(home, profile, "lan-memory") / "node_modules/lan-memory/lan_memory"
    sources.mkdir(parents=True)


def test_inspection_follows_the_plugins_environment(home, data_dir):
    add_plugin(home)
    report = inspect_dsh(data_dir)
    assert report.installed and "has not finished setting itself up" in report.faults[0]

    home.plugin_environment.mkdir()
    (home.plugin_environment / "ready.json").write_text('{"lock": "a", "edition": "b"}')
    assert "Restart DSH, which makes it anew" in inspect_dsh(data_dir).faults[0]


def test_the_plugin_beside_an_installation_is_no_fault(home, data_dir):
    add_plugin(home)
    install(home, data_dir)
    report = inspect_dsh(data_dir)
    assert report.faults == [] and "Only one of the two runs" in report.facts[-1]
    assert f"DSH_LAN_DATA_DIR to {data_dir}" in uninstall(home).warnings[-1]
