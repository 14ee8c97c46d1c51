import pytest

from lan_memory.errors import ConflictError, InvalidInputError, NotFoundError, StorageError
from lan_memory.runtime.erasure import Reach
from lan_memory.text.phrases import Phrases
from tests.dream.world import USER, auditor, merge

NUTS = ["Allergic to peanuts", "Allergic to peanuts and shrimp"]


@pytest.fixture
def held(world):
    world.dream(merge(world.add(*NUTS), NUTS[0]), auditor(lambda pair: False))
    [change] = world.dreams.reviews.waiting()
    return change


def test_a_doubtful_merge_waits_with_its_reason_in_any_process(world, held, make_world):
    assert (held.status, held.code, world.contents()) == ("held", "doubted", NUTS)
    assert make_world().dreams.reviews.waiting() == [held]
    world.dream()
    assert world.dreams.reviews.waiting() == [held]


def test_even_a_poor_merge_loses_no_recall_and_can_be_undone(world, held):
    accepted = world.dreams.reviews.accept(USER, held.id)
    assert [entry.content for entry in world.found("shrimp")] == [NUTS[0]]
    assert world.dreams.reviews.waiting() == []
    world.changes.undo(accepted.operation)
    assert (world.contents(), world.dreams.reviews.waiting()) == (NUTS, [held])


def test_an_edit_replaces_the_proposed_text(world, held):
    with pytest.raises(InvalidInputError):
        world.dreams.reviews.accept(USER, held.id, content="  ")
    world.dreams.reviews.accept(USER, held.id, content="No peanuts, no shrimp")
    assert world.contents() == ["No peanuts, no shrimp"]


def test_a_rejected_merge_is_not_offered_again_in_any_wording(world, held):
    world.dreams.reviews.reject(held.id)
    world.add("Likes tea")
    report = world.dream(merge([source.id for source in reversed(held.sources)], NUTS[1]))
    assert (len(world.model.sent), report.changes, world.dreams.reviews.waiting()) == (1, [], [])
    with pytest.raises(NotFoundError):
        world.dreams.reviews.accept(USER, held.id)


def test_a_review_lapses_when_its_entry_changes(world, held):
    world.edit(held.sources[0].id, "Allergic to walnuts")
    assert world.dreams.reviews.waiting() == []
    with pytest.raises(ConflictError):
        world.dreams.reviews.accept(USER, held.id)


def test_a_supersession_waits_and_then_keeps_dated_history(world):
    [old] = world.add("I live in Porto", created_at="2025-03-02T10:00:00.000Z")
    [new] = world.add("I moved to Graz", created_at="2025-06-02T10:00:00.000Z")
    [change] = world.dream({"supersedes": [{"old": old, "new": new}]}).changes
    assert world.contents() == ["I live in Porto", "I moved to Graz"]

    world.dreams.reviews.accept(USER, change.id)
    [entry] = world.found("Porto")
    [past] = entry.row["history"]
    assert world.recall.search("Graz", USER)[0].date.startswith("2025-06")
    assert (entry.id, world.contents()) == (new, ["I moved to Graz"])
    assert (past["content"], past["created_at"]) == ("I live in Porto", "2025-03-02T10:00:00.000Z")


def test_two_entries_cannot_retire_each_other(world):
    a, b = world.add("I live in Porto", "I moved to Graz")
    first, second = world.dream(
        {"supersedes": [{"old": a, "new": b}, {"old": b, "new": a}]}
    ).changes
    assert "older" in second.reason
    world.dreams.reviews.accept(USER, first.id)
    with pytest.raises(ConflictError):
        world.dreams.reviews.accept(USER, second.id)
    assert world.contents() == ["I moved to Graz"]


def test_a_superseded_pin_goes_to_the_trash(world):
    old, new = world.add("Lives in Porto", "Lives in Graz", layer="pinned", tag="home")
    [change] = world.dream({"supersedes": [{"old": old, "new": new}]}).changes
    world.dreams.reviews.accept(USER, change.id)
    assert world.contents("pinned") == ["Lives in Graz"]
    assert [gone.before["content"] for gone in world.trash.items()] == ["Lives in Porto"]


def test_each_change_of_a_preview_can_be_settled(world):
    world.add("Likes tea", "Likes tea", "Likes jam", "Likes jam")
    tea, jam = world.dream(dry_run=True).changes
    world.dreams.reviews.accept(USER, tea.id)
    world.dreams.reviews.reject(jam.id)
    world.dream()
    assert world.contents() == ["Likes tea", "Likes jam", "Likes jam"]


def test_an_undone_merge_is_not_applied_again_unasked(world):
    world.dream(merge(world.add(*NUTS), NUTS[1]))
    world.changes.undo()
    assert [change.code for change in world.dream().changes] == ["undone"]
    assert world.contents() == NUTS


@pytest.mark.parametrize("texts", [NUTS, [NUTS[1], NUTS[1]]])
def test_a_change_that_was_accepted_and_undone_is_not_applied_unasked(world, texts):
    [change] = world.dream(merge(world.add(*texts), NUTS[1]), dry_run=True).changes
    world.dreams.reviews.accept(USER, change.id)
    world.changes.undo()
    assert [waiting.code for waiting in world.dreams.reviews.waiting()] == ["undone"]
    assert [(c.status, c.code) for c in world.dream().changes] == [("held", "undone")]
    assert world.contents() == texts


def test_many_changes_are_one_operation_and_a_stale_one_is_named(world):
    a, b, c, d, e = world.add("In Porto", "In Graz", "In Oslo", "Has a Fiat", "Has a Kia")
    pairs = [(b, c), (a, b), (d, e)]
    report = world.dream({"supersedes": [{"old": old, "new": new} for old, new in pairs]})
    ids = [change.id for change in report.changes]
    world.edit(d, "Has a red Fiat")
    before = world.rows()
    with pytest.raises(NotFoundError):
        world.dreams.reviews.accept(USER, *ids, "unknown")
    with pytest.raises(InvalidInputError):
        world.dreams.reviews.accept(USER, *ids, content="In Oslo")

    result = world.dreams.reviews.accept(USER, *ids)
    assert (result.accepted, result.skipped) == (ids[:2], ids[2:])
    assert world.store.get("memory", c).wordings == ["In Oslo", "In Porto", "In Graz"]
    assert [c.status for c in world.dreams.report().changes] == ["applied", "applied", "dropped"]
    world.changes.undo()
    assert world.rows() == before


def test_erasing_leaves_the_text_in_no_file_of_the_dream(world, held):
    def holders():
        return [path for path in world.root.rglob("dream*.*") if b"shrimp" in path.read_bytes()]

    assert len([path for path in holders() if path.suffix == ".json"]) == 3
    world.dreams.erase(Reach(phrases=Phrases([NUTS[1]])))
    assert [path for path in holders() if path.suffix != ".zip"] == []


def test_a_damaged_ledger_is_named_and_not_overwritten(world, held):
    path = world.root / "dream-reviews.json"
    path.write_text('{"pending": [')
    with pytest.raises(StorageError, match=r"dream-reviews\.json is damaged"):
        world.dream()
    assert path.read_text() == '{"pending": ['
    assert any("damaged" in fault for fault in world.dreams.status()["faults"])
