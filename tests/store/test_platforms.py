"""What Windows and macOS do, acted out on any system."""

import builtins
import errno
import mimetypes
import sys

import pytest

from lan_memory import Caller
from lan_memory.caller import project_id
from lan_memory.store import files
from tests.support.entries import contents, remember


def test_a_file_that_is_refused_for_a_moment_is_still_read_and_added_to(lan, monkeypatch):
    remember(lan, "first")
    real_open, attempts = builtins.open, []

    def refuse_every_other(path, *arguments, **options):
        attempts.append(path)
        if len(attempts) % 2:
            raise PermissionError(errno.EACCES, "In use")
        return real_open(path, *arguments, **options)

    monkeypatch.setattr(files, "_OPENING_SECONDS", 5)
    monkeypatch.setattr(files, "open", refuse_every_other, raising=False)
    remember(lan, "second")
    assert "second" in lan.store.files.read_text("memory.jsonl")
    assert contents(lan) == ["first", "second"]


def test_a_restore_keeps_a_file_that_the_disk_spells_otherwise(lan, data_dir):
    lan.persona_editor.create(Caller(), "Yan", "A bookseller.")
    backup = lan.backups.create()
    saved, other = data_dir / "personas" / "yan.json", data_dir / "personas" / "Yan.json"
    if other.exists():
        saved.rename(other)
    else:
        other.hardlink_to(saved)
    lan.restores.restore(backup.path, Caller())
    assert "A bookseller." in other.read_text("utf-8")


def test_on_a_mac_a_folder_is_one_project_however_it_is_spelled(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "platform", "darwin")
    assert project_id(tmp_path / "Cafe\u0301 项目") == project_id(tmp_path / "caf\xe9 项目")


def test_the_side_files_of_macos_are_passed_over(lan):
    for name in ("prompts/._pins.j2", "everos-queue/._1.turn"):
        lan.store.files.write_text(name, "\0\5\26\7")
    assert (lan.templates.faults(), lan.everos.outbox.names()) == ([], [])


@pytest.fixture
def wrong_registry():
    for suffix in (".css", ".js"):
        mimetypes.add_type("text/plain", suffix)


@pytest.mark.parametrize(
    ("name", "kind"), [("styles/page.css", "text/css"), ("dsh/settings.js", "text/javascript")]
)
def test_the_pages_types_do_not_come_from_the_registry(wrong_registry, server, api, name, kind):
    assert api.get(f"{server.url}/ui/{name}").headers["Content-Type"].startswith(kind)
