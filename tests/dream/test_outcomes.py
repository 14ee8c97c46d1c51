"""A report says how things stand now, whatever was undone or restored since."""

import pytest

from tests.dream.world import USER, merge

TEA = ["Likes tea", "Likes green tea"]


@pytest.fixture
def dreamt(world):
    world.add("Twice", "Twice")
    return world.dream(merge(world.add(*TEA), TEA[1]))


def state(world):
    report = world.dreams.reports()[-1]
    return [change.status for change in report.changes], report.stats.after.memory


def restore(api, name):
    api.post("/backups/restore", json={"name": name}).raise_for_status()


def test_undo_in_part_in_whole_and_its_own_undo(world, dreamt):
    assert state(world) == (["applied", "applied"], 2)
    part = world.changes.undo(dreamt.operation, only=[s.id for s in dreamt.changes[1].sources])
    assert state(world) == (["applied", "undone"], 3)
    assert "4 entries became 3" in world.dreams.status()["summary"]
    world.changes.undo(part.operation)
    assert state(world) == (["applied", "applied"], 2)
    world.changes.undo(dreamt.operation)
    report = world.dreams.report()
    assert (state(world), report.operation) == ((["undone", "undone"], 4), None)
    assert "applied" not in report.summary


def test_a_later_edit_or_deletion_does_not_change_what_was_applied(world, dreamt):
    world.edit(dreamt.changes[1].result, "Likes jasmine tea")
    world.lan.call("lan_forget", {"keyword": "Twice"})
    assert state(world)[0] == ["applied", "applied"]


def test_a_restore_shows_and_the_merge_then_waits(make_world, data_dir, api):
    world = make_world(data_dir)
    empty = world.backups.create("manual").name
    dreamt = world.dream(merge(world.add(*TEA), TEA[1]))
    after = world.backups.create("manual").name
    for backup, status in [(empty, "undone"), (after, "applied"), (dreamt.backup, "undone")]:
        restore(api, backup)
        assert state(world)[0] == [status]
    assert [(c.status, c.code) for c in world.dream().changes] == [("held", "undone")]


def test_a_preview_leaves_the_run_and_its_undo_in_place(world, dreamt):
    world.dream({}, dry_run=True)
    preview, run = world.dreams.reports()
    assert (preview.dry_run, run.id, run.operation) == (True, dreamt.id, dreamt.operation)
    world.dream()
    assert [report.dry_run for report in world.dreams.reports()] == [False]


def test_accepted_and_rejected_changes_no_longer_count_as_waiting(world):
    pins = world.add(*TEA, layer="pinned", tag="drink")
    world.add("The shop is shut", until="2020-01-01")
    pinned, ended = world.dream(merge(pins, "Likes tea, green above all")).changes
    world.dreams.reviews.reject(ended.id)
    world.dreams.reviews.accept(USER, pinned.id)
    assert state(world)[0] == ["applied", "rejected"]
    change = world.dreams.report().changes[0]
    world.changes.undo(change.operation, only=[*pins, change.result])
    assert (state(world)[0], world.contents("pinned")) == (["undone", "rejected"], TEA)
