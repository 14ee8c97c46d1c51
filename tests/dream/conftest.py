import pytest

from lan_memory.dream import asking
from tests.dream.world import World


@pytest.fixture(autouse=True)
def no_backoff(monkeypatch):
    monkeypatch.setattr(asking, "BACKOFF_SECONDS", (0, 0))


@pytest.fixture
def make_world(tmp_path):
    worlds = []

    def make(name="data", **settings):
        worlds.append(World(tmp_path / name, **settings))
        return worlds[-1]

    yield make
    for world in worlds:
        world.close()


@pytest.fixture
def world(make_world):
    return make_world()
