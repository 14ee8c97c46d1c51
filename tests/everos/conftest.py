import pytest

from tests.support.everos import FakeEveros
from tests.support.lans import OpenLan


@pytest.fixture
def everos():
    with FakeEveros() as server:
        yield server


@pytest.fixture
def lan(data_dir, everos):
    with OpenLan(data_dir, everos_url=everos.url, profile_bytes=0) as lan:
        yield lan
