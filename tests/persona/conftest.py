import pytest

from lan_memory.persona import Personas
from lan_memory.persona.editor import PersonaEditor
from lan_memory.settings import Config
from lan_memory.store import Store
from lan_memory.store.record import Record


@pytest.fixture
def config(tmp_path, monkeypatch):
    monkeypatch.delenv("DSH_LAN_LANGUAGE", raising=False)
    config = Config(tmp_path)
    config.save({"language": "en"})
    return config


@pytest.fixture
def store(tmp_path):
    store = Store(tmp_path)
    yield store
    store.close()


@pytest.fixture
def personas(store, config):
    return Personas(store, config)


@pytest.fixture
def editor(store, config, personas):
    record = Record(store)
    yield PersonaEditor(store, config, personas, record)
    record.database.close()
