import pytest

from lan_memory import Lan
from tests.support.everos import FakeEveros


@pytest.fixture
def everos():
    with FakeEveros() as server:
        yield server


@pytest.fixture
def lan(data_dir, everos):
    with Lan(data_dir, background=False, everos_url=everos.url) as lan:
        yield lan
