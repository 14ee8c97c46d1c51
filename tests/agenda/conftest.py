import pytest

from tests.support.lans import FakeClock, OpenLan


@pytest.fixture
def clock():
    return FakeClock("2027-03-01T09:15")


@pytest.fixture
def lan(data_dir, clock):
    with OpenLan(data_dir, clock=clock) as lan:
        yield lan
