import pytest

from lan_memory import Caller
from tests.support.entries import remember
from tests.support.lans import FakeClock, OpenLan

ALL, NONE = (1, 1, 1, 1), (0, 0, 0, 0)


@pytest.fixture
def clock():
    return FakeClock()


@pytest.fixture
def lan(data_dir, clock):
    with OpenLan(data_dir, clock=clock, journal_days=5, mood_days=5, trash_days=5) as lan:
        lan.end_turn(Caller(session="s"), 1, "The boiler is leaking", "<mood>Vibe: calm</mood>Oh.")
        lan.forgetting.remove("memory", remember(lan, "binned"), Caller())
        yield lan


def after(lan, clock, **elapsed):
    """How many journal days, moods, chats and entries of the trash a tick leaves."""
    clock.advance(**elapsed)
    lan.scheduler.tick()
    moods = (lan.store.files.read_text("mood.jsonl") or "").splitlines()
    kept = lan.journal.daily_files(), moods, lan.chats.newest_first(), lan.trash.items()
    return tuple(map(len, kept))


@pytest.mark.parametrize("has_run_before", [True, False])
def test_some_hours_with_the_clock_a_year_ahead_delete_nothing(lan, clock, has_run_before):
    for _ in range(2 * has_run_before):
        after(lan, clock, days=1)
    assert after(lan, clock, days=365) == ALL
    assert [after(lan, clock, hours=2) for _ in range(3)] == [ALL] * 3
    assert after(lan, clock, days=-365) == ALL
    assert after(lan, clock, days=366) == ALL
    assert after(lan, clock, days=3650) == ALL


def test_day_by_day_things_expire_on_time(lan, clock):
    assert [after(lan, clock, days=1) for _ in range(5)] == [ALL] * 5
    assert after(lan, clock, days=1) == NONE


@pytest.mark.parametrize("next_visit", [1, 7, 90])
def test_after_a_long_absence_things_expire_at_the_next_visit(lan, clock, next_visit):
    after(lan, clock, days=1)
    assert after(lan, clock, days=400) == ALL
    assert after(lan, clock, days=next_visit) == NONE
