"""What a dream does with the model's answer."""

import json

import pytest

from lan_memory.caller import Caller
from lan_memory.errors import ModelError, StorageError
from lan_memory.llm import Completion, ModelSetupError
from tests.dream.world import USER, merge, trusted
from tests.support.lans import files_holding

CAT, ORANGE = "Has a cat named Miso", "Has an orange cat named Miso, adopted in 2021"


def distinct(count):
    return [f"Locker {number} holds item{number}x" for number in range(count)]


def test_a_merge_keeps_the_oldest_row_and_carries_the_others(world):
    [newer] = world.add(ORANGE, tags=["home", "pets"], source="lan", extra={"a": 1})
    [older] = world.add(CAT, tags=["pets"], source="user", created_at="2024-01-01T08:00:00+08:00")
    report = world.dream(merge([newer, older], ORANGE))

    [row] = world.rows()["memory"]
    assert (row["id"], row["content"], row["source"]) == (older, ORANGE, "user")
    assert (row["tags"], row["created_at"]) == (["pets", "home"], "2024-01-01T08:00:00+08:00")
    assert [(old["id"], old["content"]) for old in row["merged_from"]] == [
        (older, CAT),
        (newer, ORANGE),
    ]
    assert row["merged_from"][1]["extra"] == {"a": 1}
    assert [change.status for change in report.changes] == ["applied"]
    assert (report.tokens.input, report.tokens.output) == (200, 14)
    state = json.loads((world.root / "dream-state.json").read_text())
    assert (state["stats"]["before"]["memory"], state["stats"]["after"]["memory"]) == (2, 1)
    assert world.trash.items() == []


def test_without_a_model_only_exact_duplicates_collapse(world):
    world.add(
        "Likes tea", "likes  tea", "Likes tea", "Likes green tea", "git push -f", "git push -F"
    )
    world.add("Likes tea", scope="atlas-12345678")
    world.add("Ask first", "Ask first", layer="experience", category="git")
    world.add("Ask first", layer="experience", category="email")
    report = world.dream()
    assert world.contents() == [
        "Likes tea",
        "Likes green tea",
        "git push -f",
        "git push -F",
        "Likes tea",
    ]
    assert [row["category"] for row in world.rows()["experience"]] == ["git", "email"]
    assert "only collapses exact duplicates" in report.summary


def test_a_duplicate_and_a_merge_of_its_survivor_are_one_undoable_operation(world):
    first, _, third = world.add(CAT, CAT, ORANGE)
    before = (world.root / "memory.jsonl").read_bytes()
    world.dream(merge([first, third], ORANGE))
    assert len(world.model.sent[0]) == 2
    assert len(world.rows()["memory"][0]["merged_from"]) == 3
    world.dream({})  # A dream that changes nothing does not get in the way of undo.
    world.changes.undo()
    assert (world.root / "memory.jsonl").read_bytes() == before


def test_a_duplicate_whose_survivor_is_merged_away_comes_back_too(world):
    older, copy, _ = world.add(ORANGE, CAT, CAT)
    before = world.rows()
    assert world.dream(merge([older, copy], ORANGE)).count("applied") == 2
    world.changes.undo()
    assert world.rows() == before


def test_pins_merge_only_when_accepted_and_copies_of_one_collapse(world):
    world.root.mkdir()
    pins = (
        "# Mine\n[pet] {}\n[pet] {}\n[mum] Born in May\n[dad] Born in May\n[x] Twice\n[x] Twice\n"
    )
    (world.root / "pinned.md").write_text(pins.format(CAT, ORANGE))
    ids = [entry.id for entry in world.store.entries("pinned")]
    merges = [{"ids": ids[:2], "content": ORANGE}, {"ids": ids[2:4], "content": "Born in May"}]
    report = world.dream({"merges": merges})
    assert [change.code for change in report.changes] == ["duplicate", "protected", "labels"]
    assert (report.count("held"), report.stats.after.pinned, world.model.audited) == (2, 5, [])
    world.dreams.reviews.accept(USER, report.changes[1].id)
    assert (world.root / "pinned.md").read_text() == (
        f"# Mine\n[pet] {ORANGE}\n[mum] Born in May\n[dad] Born in May\n[x] Twice\n"
    )
    world.changes.undo()
    world.changes.undo()
    assert (world.root / "pinned.md").read_text() == pins.format(CAT, ORANGE)


def test_each_request_holds_one_layer_and_one_scope(world):
    here = world.add("Deploy with rsync", "Deploy with rsync at night", scope="a-1")
    there = world.add("Deploy with Docker", "Deploy on Fridays", scope="b-2")
    report = world.dream(merge([here[0], there[1]], "Deploy with rsync on Fridays"))
    assert [[entry["id"] for entry in sent] for sent in world.model.sent] == [here, there]
    assert set(world.model.sent[0][0]) == {"id", "content", "created_at"}
    assert {change.status for change in report.changes} == {"refused"}
    assert len(world.contents()) == 4


def test_the_same_text_in_two_projects_is_no_duplicate(world):
    ids = [world.add("Deploy on Fridays", **scope)[0] for scope in ({}, {"scope": "a-1"})]
    ids += world.add("Deploy on Fridays", "Deploy with Docker", scope="b-2")
    before = world.rows()
    retire = {"supersedes": [{"old": ids[1], "new": ids[3]}]}
    world.dream(merge(ids[:3], "Deploy on Fridays") | retire)
    assert world.rows() == before
    assert world.dreams.reviews.waiting() == []


@pytest.mark.parametrize("named", [0, 7])
def test_entries_that_the_answer_does_not_merge_soundly_are_untouched(world, named):
    ids = world.add(*distinct(30))
    before = world.rows()
    world.dream(merge(ids[:named], "Locker 1 holds item1x") if named else "{}")
    assert world.rows() == before


@pytest.mark.parametrize(
    "answer",
    [
        lambda a, b, c: merge([a, b, "nobody"], ORANGE),
        lambda a, b, c: merge([a, b, b], ORANGE),
        lambda a, b, c: merge([b], ORANGE),
        lambda a, b, c: merge([], "Owns a yacht"),
        lambda a, b, c: merge([a, b], " "),
        lambda a, b, c: merge([a, b], ORANGE * 100),
        lambda a, b, c: merge([a, b], "Sails yachts around Greece"),
        lambda a, b, c: {"merges": [{"ids": ids, "content": ORANGE} for ids in ([a, b], [b, c])]},
        lambda a, b, c: merge([a, b], ORANGE) | {"supersedes": [{"old": a, "new": c}]},
        lambda a, b, c: {"supersedes": [{"old": a, "new": a}, {"old": b, "new": "nobody"}]},
    ],
)
def test_malformed_proposals_are_refused(world, answer):
    ids = world.add(CAT, ORANGE, "Has a cat")
    before = world.rows()
    report = world.dream(answer(*ids))
    assert {change.status for change in report.changes} == {"refused"}
    assert (world.rows(), world.dreams.reviews.waiting()) == (before, [])


@pytest.mark.parametrize("cut", [Completion("", "length"), Completion('{"merges": [{"ids": ["')])
def test_a_cut_off_answer_leads_to_smaller_batches(world, cut):
    pair = [*world.add(CAT), *world.add(*(f"note{n}x" for n in range(20)), ORANGE)[-1:]]

    def answer(entries):
        is_whole = set(pair) <= {entry["id"] for entry in entries}
        return cut if len(entries) > 12 else merge(pair, ORANGE) if is_whole else {}

    report = world.dream(answer)
    assert [len(sent) for sent in world.model.sent] == [22, 12, 11]
    assert (report.outcome, report.count("applied")) == ("done", 1)
    assert "cut off" in report.problems[0]


def test_a_model_that_is_always_cut_off_is_not_asked_for_ever(world):
    world.add(*distinct(60))
    report = world.dream(Completion("", "length"))
    assert (report.outcome, len(world.model.sent)) == ("failed", 8)
    assert "lan-memory config dream_max_tokens" in report.summary


def test_a_failure_is_reported_and_tried_again_next_time(make_world):
    world = make_world(debug=True)
    ids = world.add(CAT, ORANGE)
    report = world.dream('{"lines": []}')
    assert (report.outcome, len(world.model.sent), world.dreams.last()) == ("failed", 3, None)
    assert world.dreams.status()["faults"] == [report.summary]
    assert (world.root / "dream-debug.txt").read_text() == '{"lines": []}'
    assert world.dream(merge(ids, ORANGE)).count("applied") == 1
    assert world.dreams.status()["faults"] == []


@pytest.mark.parametrize(("error", "calls"), [(ModelError, 3), (ModelSetupError, 1)])
def test_only_a_passing_fault_is_retried(world, error, calls):
    def fail(entries):
        raise error("Check the key.")

    world.add(CAT, CAT, ORANGE)
    report = world.dream(fail)
    assert (len(world.model.sent), report.outcome) == (calls, "partial")
    assert "Check the key." in report.summary
    assert world.contents() == [CAT, ORANGE]


def test_a_failed_backup_stops_the_dream(world):
    ids = world.add(CAT, ORANGE)
    (world.root / "backups").write_text("a file is in the way")
    with pytest.raises(StorageError):
        world.dream(merge(ids, ORANGE))
    assert (world.model.sent, world.contents()) == ([], [CAT, ORANGE])
    assert world.dreams.report().outcome == "failed"
    assert not world.dreams.is_running()


def test_a_write_during_the_dream_stands_and_drops_the_proposal(world):
    ids = world.add(CAT, ORANGE)

    def answer(entries):
        world.edit(ids[0], "Has a cat named Tofu")
        world.add("Likes tea")
        return merge(ids, ORANGE)

    report = world.dream(answer)
    assert [change.status for change in report.changes] == ["dropped"]
    assert world.contents() == ["Has a cat named Tofu", ORANGE, "Likes tea"]


def test_a_large_layer_costs_only_its_new_look_alikes(world):
    world.add(*(f"note{number}a about{number}b" for number in range(300)))
    pair = world.add(CAT, ORANGE)
    model = world.answer({})
    world.dream()
    assert [[entry["id"] for entry in sent] for sent in model.sent] == [pair]
    assert world.dream().batches.remembered == 1
    later = world.add("用户对花生过敏", "用户对花生和虾过敏")
    world.dream()
    assert [[entry["id"] for entry in sent] for sent in model.sent] == [pair, later]


def test_a_preview_changes_nothing_and_is_not_paid_for_twice(world):
    ids = world.add(CAT, ORANGE)
    preview = world.dream(merge(ids, ORANGE), dry_run=True)
    assert ([change.status for change in preview.changes], preview.stats.after.memory) == (
        ["planned"],
        1,
    )
    assert (world.contents(), world.backups.all(), world.dreams.last()) == ([CAT, ORANGE], [], None)
    world.dream()
    assert (world.contents(), len(world.model.sent)) == ([ORANGE], 1)


def test_neither_a_secret_typed_into_a_file_nor_a_cue_is_sent(world):
    key = "sk-" + "9f8e7d6c5b4a3928" * 2
    keys = world.add(f"The DeepSeek key is {key}", f"{key} is the key of DeepSeek")
    cats = world.add(CAT, ORANGE, cues=["whiskers"], kind="person")

    def answer(entries):
        masked = {"ids": keys, "content": entries[0]["content"]}
        return {"merges": [masked, {"ids": cats, "content": ORANGE}]}

    assert [change.code for change in world.dream(answer).changes] == ["secret", "checked"]
    sent = json.dumps([world.model.sent, world.model.audited, world.lan.call("lan_dream")])
    assert key not in sent and "whiskers" not in sent


def test_a_merge_keeps_every_field_and_falls_back_when_a_chat_is_erased(world):
    def remember(chat, content, **fields):
        return world.lan.call("lan_remember", {"content": content} | fields, Caller("test", chat))

    glasgow = remember("a", "Sister lives in Glasgow", cues=["Scotland"], tags=["home"])
    fields = {"kind": "person", "cues": ["antibiotic"], "on": "--05-02", "tags": ["health"]}
    allergy = remember("b", "Sister is allergic to penicillin", **fields)
    before = world.rows()["memory"]
    text = "Sister lives in Glasgow and is allergic to penicillin"
    world.dream(merge([glasgow["id"], allergy["id"]], text))

    [entry] = world.store.entries("memory")
    assert (entry.content, entry.kind, entry.on) == (text, "person", "--05-02")
    assert (entry.cues, entry.tags) == (["Scotland", "antibiotic"], ["home", "health"])
    assert [origin.chat for origin in entry.origins] == ["a", "b"]
    world.lan.purging.apply(world.lan.purging.plan.chat("a", memories=True), USER)
    assert world.rows()["memory"] == before[1:]
    assert [name for name in files_holding(world.root, "Glasgow") if ".zip" not in name] == []


@pytest.mark.parametrize(
    ("first", "second", "code"),
    [
        ({"kind": "person"}, {"kind": "preference"}, "kinds"),
        ({"on": "2999-03-01"}, {"on": "2999-03-02"}, "dates"),
        ({"until": "2999-03-01"}, {"until": "2999-03-02"}, "dates"),
        ({"until": "2999-03-01"}, {}, "would_end"),
        ({}, {"kind": "instruction"}, "protected"),
        ({}, {"until": "2999-03-01", "kind": "person"}, "checked"),
    ],
)
def test_fields_that_disagree_and_instructions_wait(world, first, second, code):
    ids = [*world.add(CAT, **first), *world.add(ORANGE, **second)]
    assert [change.code for change in world.dream(merge(ids, ORANGE)).changes] == [code]
    assert len(world.contents()) == (1 if code == "checked" else 2)


def test_the_same_text_on_two_days_is_not_collapsed_unasked(world):
    for day in ("2999-03-01", "2999-09-01"):
        world.add("Sees the dentist", kind="plan", on=day)
    assert [(c.status, c.code) for c in world.dream().changes] == [("held", "dates")]


def test_an_entry_that_becomes_an_instruction_during_the_audit_waits(world):
    ids = world.add(CAT, ORANGE)

    def audit(pairs):
        world.edit(ids[0], CAT, kind="instruction")
        return trusted(pairs)

    assert [c.code for c in world.dream(merge(ids, ORANGE), audit).changes] == ["protected"]


def test_an_overlong_entry_is_left_out_and_named(world):
    world.add("word " * 1000, CAT, ORANGE)
    report = world.dream({})
    assert len(world.model.sent[0]) == 2
    assert "(1 here)" in report.problems[0]
