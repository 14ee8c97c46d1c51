import pytest

from lan_memory.errors import ConflictError, InvalidInputError
from lan_memory.settings import Config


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
