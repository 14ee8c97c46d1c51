import plistlib
import sys

import pytest

from lan_memory.errors import ConflictError, InvalidInputError, StorageError
from lan_memory.settings import Config
from lan_memory.store.files import Files


@pytest.fixture
def file(data_dir):
    data_dir.mkdir()
    return data_dir / "config.toml"


def test_a_flag_beats_a_variable_which_beats_the_file(file, monkeypatch):
    file.write_text("trash_days = 1")
    assert Config().current.trash_days == 1
    monkeypatch.setenv("DSH_LAN_TRASH_DAYS", "2")
    assert Config().current.trash_days == 2
    assert Config(trash_days=3).current.trash_days == 3
    with pytest.raises(ConflictError, match="DSH_LAN_TRASH_DAYS"):
        Config().save({"trash_days": 4})


@pytest.mark.parametrize(("locale", "language"), [("zh_CN.UTF-8", "zh"), ("de_DE", "en")])
def test_the_language_follows_the_locale(monkeypatch, locale, language):
    monkeypatch.setenv("LC_ALL", locale)
    assert Config().current.language == language


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_as_people_save_it(file, encoding):
    file.write_text('# 设置\n\nTrash-Days = "7"\nlanguage = "zh-CN"\n', encoding, newline="\r\n")
    config = Config()
    assert (config.current.trash_days, config.current.language, config.faults()) == (7, "zh", [])


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("trash_days = -1", "trash_days in config.toml is not applied"),
        ("trash_dyas = 1", "unknown setting, trash_dyas"),
        ("trash_days = ", "Mend it"),
        ('backup_dir = "C:\\Users\\me"', "single quotes"),
        ('backup_dir = "D:\\backups"', "single quotes"),
        pytest.param("a = " + "[" * 5000, "nested too deeply", id="deep"),
        pytest.param("trash_days = " + "9" * 5000, "Mend it", id="digits"),
        pytest.param("trash_days = 1\n" + "#" * 2**20, "over 1 MiB", id="large"),
    ],
)
def test_a_mistake_is_named_and_does_not_stop_lan(file, text, fault):
    config = Config()
    assert config.faults() == []
    file.write_text(text)
    assert config.current.trash_days == 30
    assert fault in config.faults()[0]


def test_saving_keeps_comments_and_refuses_bad_values(file):
    file.write_text("# mine\ntrash_days = 1 # short\n")
    config = Config()
    config.save({"secrets": "warn"})
    for bad in ({"secrets": "maybe"}, {"nope": 1}):
        with pytest.raises(InvalidInputError):
            config.save(bad)
    assert file.read_text() == '# mine\ntrash_days = 1 # short\nsecrets = "warn"\n'
    config.save({"secrets": None})
    assert config.current.secrets == "redact"


@pytest.mark.parametrize(
    "change", [{"backup_dir": "x" * 4097}, {"journal_dir": "a\nb"}, {"api_token": "x" * 2**20}]
)
def test_what_could_not_be_read_back_is_not_saved(file, change):
    with pytest.raises(InvalidInputError):
        Config().save(change)
    assert not file.exists()


def test_a_file_that_another_program_held_is_read_again(file, monkeypatch):
    def refuse(*_):
        raise StorageError("Cannot read it.") from PermissionError()

    file.write_text("trash_days = 7")
    config = Config()
    monkeypatch.setattr("lan_memory.settings.config._RETRY_SECONDS", -1)
    with monkeypatch.context() as held:
        held.setattr(Files, "read_text", refuse)
        assert config.is_in_doubt("trash_days")
    assert (config.current.trash_days, config.faults()) == (7, [])


def test_spaces_around_the_data_directory_are_dropped(data_dir, monkeypatch):
    monkeypatch.setenv("DSH_LAN_DATA_DIR", f"{data_dir} ")
    assert Config().data_dir == data_dir


def test_a_mac_app_without_a_locale_follows_the_systems_language(home, monkeypatch):
    for name in ("LC_ALL", "LC_MESSAGES", "LANG"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr(sys, "platform", "darwin")
    folder = home / "Library" / "Preferences"
    folder.mkdir(parents=True)
    saved = plistlib.dumps({"AppleLanguages": ["zh-Hans-CN", "en"]}, fmt=plistlib.FMT_BINARY)
    (folder / ".GlobalPreferences.plist").write_bytes(saved)
    assert Config().current.language == "zh"
