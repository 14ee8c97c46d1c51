"""What has ended is offered for the trash, and is not forgotten by that."""

import pytest

from lan_memory.caller import Caller
from lan_memory.errors import ConflictError
from tests.dream.world import USER
from tests.support.lans import FakeClock

CAST = "Wears a cast on the left arm"


@pytest.fixture
def clock():
    return FakeClock("2026-03-14T09:15")


@pytest.fixture
def world(make_world, clock):
    return make_world(clock=clock)


@pytest.mark.parametrize(
    ("fields", "codes"),
    [
        ({"until": "2026-03-13"}, ["ended"]),
        ({"until": "2026-03-14"}, []),
        ({"until": "1 May"}, []),
        ({"kind": "plan", "on": "2026-02-01T10:00"}, ["past"]),
        ({"kind": "plan", "on": "2026-03-01"}, []),
        ({"kind": "plan", "on": "2026-01-01", "until": "2026-06-01"}, []),
        ({"kind": "plan", "on": "--01-01"}, []),
        ({"kind": "profile", "on": "2019-06-01"}, []),
    ],
)
def test_what_has_ended_waits_with_no_model(world, fields, codes):
    world.add(CAST, **fields)
    world.dream()
    assert [change.code for change in world.dreams.reviews.waiting()] == codes
    assert world.contents() == [CAST]


def test_retiring_is_not_forgetting(world, clock):
    chat = Caller("test", "chat")
    world.lan.begin_turn(chat, "I broke my arm, and have a cast until the 20th")
    saved = world.lan.call("lan_remember", {"content": CAST, "until": "2026-03-20"}, chat)
    world.lan.end_turn(chat, 1, "I broke my arm, and have a cast until the 20th", ["Get well."])
    clock.advance(days=10)
    world.dreams.reviews.accept(USER, world.dream().changes[0].id)

    assert (world.contents(), [gone.id for gone in world.trash.items()]) == ([], [saved["id"]])
    assert "broke my arm" in str(world.lan.call("lan_search_history", {"query": "cast"}))
    assert not world.changes.was_removed(CAST)
    clock.advance(days=400)
    assert world.trash.expire(clock()) == 1
    assert not world.changes.was_removed(CAST)


def test_a_new_date_ends_the_offer_and_outlives_a_rejection(world):
    [entry_id] = world.add(CAST, until="2026-03-01")
    [offer] = world.dream().changes
    world.edit(entry_id, CAST, until="2026-04-01")
    with pytest.raises(ConflictError):
        world.dreams.reviews.accept(USER, offer.id)
    world.dreams.reviews.reject(offer.id)
    world.edit(entry_id, CAST, until="2026-03-10")
    assert world.dream().count("held") == 1


def test_an_ended_entry_does_not_take_a_current_one_with_it(world):
    world.add(CAST, until="2025-01-01")
    world.add(CAST)
    assert [change.kind for change in world.dream().changes] == ["retire"]
