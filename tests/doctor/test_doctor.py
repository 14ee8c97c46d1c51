import json
import os
import sqlite3
from contextlib import closing

import pytest

from lan_memory.edges.connect import Connection, known_apps, server_entry
from lan_memory.edges.doctor import examine, services
from lan_memory.edges.dsh.hook_times import record_hook
from tests.support.everos import FakeEveros
from tests.support.lans import OpenLan
from tests.support.scripted_model import Reply, ScriptedModel

pytestmark = pytest.mark.usefixtures("home")


def checks(**settings):
    with OpenLan(**settings) as lan:
        return {check.name: check for check in examine(lan)}


def only_fault(name, **settings):
    found = {check.name: check.faults for check in checks(**settings).values() if check.faults}
    assert list(found) == [name] and len(found[name]) == 1, found
    return found[name][0]


def test_the_exit_code_tells(cli, legacy_dir):
    assert "No fault found." in cli("doctor").stdout
    with (legacy_dir / "memory.jsonl").open("a") as file:
        file.write('{"torn\n')
    report = json.loads(cli("doctor", "--json", code=1).stdout)
    (faulty,) = [check for check in report["checks"] if check["state"] == "fault"]
    assert not report["ok"] and faulty["name"] == "data"
    assert "memory.jsonl, line" in faulty["faults"][0] and "Mend it" in faulty["faults"][0]


def test_a_data_directory_that_cannot_be_written(data_dir):
    data_dir.write_text("a file")
    assert str(data_dir) in checks()["data"].faults[0]


def test_a_bad_setting(data_dir):
    data_dir.mkdir()
    (data_dir / "config.toml").write_text("langauge = 'en'")
    assert "langauge" in only_fault("settings")


def test_pins_that_no_chat_sees(data_dir):
    data_dir.mkdir()
    (data_dir / "pinned.md").write_text(f"[long] {'word ' * 1000}\n")
    assert "over the prompt's budget" in only_fault("data")


def test_a_backup_folder_that_cannot_be_written(tmp_path):
    (tmp_path / "file").touch()
    assert "Cannot write" in only_fault("backups", backup_dir=tmp_path / "file" / "backups")


def test_hidden_damage_to_the_index(lan):
    lan.call("lan_remember", {"content": "I drink tea"})
    lan.close()
    with closing(sqlite3.connect(lan.store.database.path)) as db, db:
        db.execute("PRAGMA writable_schema = ON")
        db.execute(
            "UPDATE sqlite_master SET sql = replace(sql, '(fingerprint)', '(content)') "
            "WHERE name = 'entries_by_fingerprint'"
        )
    assert "builds it again" in only_fault("index")
    lan.store.database.path.unlink()
    assert checks()["index"].state == "ok"


def test_a_broken_dsh_installation(cli, tmp_path):
    cli("install")
    assert checks()["dsh"].state == "ok"
    next((tmp_path / "dsh-home").rglob("index.js")).unlink()
    assert "lan-memory install" in only_fault("dsh")


def test_each_hook_has_its_time_and_a_silent_one_is_a_fault(data_dir):
    record_hook(data_dir, "prompt")
    hooks = checks()["hooks"]
    assert hooks.state == "ok" and "turn-end: never" in hooks.facts
    os.utime(data_dir / "run" / "hooks" / "prompt", (1e9, 1e9))
    assert "restart DSH" in only_fault("hooks")


def test_the_model_is_really_asked():
    with ScriptedModel() as model:
        settings = {"model": "openai/scripted", "api_base": model.url}
        assert checks(**settings)["model"].facts == ["openai/scripted answers"]
        model.fallback = lambda _: Reply("bad key", status=401)
        assert "key" in only_fault("model", **settings)


def test_an_embedding_model_that_does_not_load(tmp_path):
    assert str(tmp_path) in only_fault("embeddings", embedding_model=str(tmp_path))


def test_an_app_whose_entry_is_stale(data_dir):
    cursor = Connection(known_apps()[2])
    entry = server_entry({"DSH_LAN_DATA_DIR": str(data_dir)}, cursor.app)
    cursor.connect(entry)
    assert (checks()["apps"].state, checks()["apps"].facts) == ("ok", ["Cursor: connected"])
    cursor.connect(entry | {"command": str(data_dir / "gone")})
    assert "is missing. Run `lan-memory connect cursor`" in only_fault("apps")
    cursor.connect(entry | {"env": {"DSH_LAN_DATA_DIR": "elsewhere"}})
    assert "keeps its memory in elsewhere" in only_fault("apps")


def test_a_lan_elsewhere_that_refuses_the_token(server, monkeypatch):
    monkeypatch.setenv("DSH_LAN_URL", server.url)
    monkeypatch.setenv("DSH_LAN_API_TOKEN", "wrong")
    assert "refused the token" in only_fault("apps")


def test_everos_up_and_down():
    with FakeEveros() as everos:
        assert "EverOS 1.5.1 answers" in checks(everos_url=everos.url)["everos"].facts[-1]
    assert "everos server start" in only_fault("everos", everos_url=everos.url)


def test_a_check_that_breaks_stops_no_other(monkeypatch):
    monkeypatch.setattr(services, "inspect_dsh", lambda _: 1 / 0)
    assert "ZeroDivisionError" in only_fault("dsh")
