"""The second call, and the controls that test it."""

import json

import pytest

from lan_memory.dream.controls import bank
from lan_memory.dream.literals import missing
from lan_memory.errors import ModelError
from lan_memory.llm import Completion
from tests.dream.merge_cases import CASES, applied, careful, load
from tests.dream.world import agreeable, auditor, is_control, merge, trusted

KINDS = len({kind for kind, _ in bank()})
TEA = ["Likes tea", "Likes green tea"]


def many(world, count):
    pairs = [world.add(f"Has locker {n}", f"Has locker {n} upstairs") for n in range(count)]
    return {
        "merges": [
            {"ids": ids, "content": f"Has locker {n} upstairs"} for n, ids in enumerate(pairs)
        ]
    }


@pytest.mark.parametrize("name", ["merges.json", "free-wording.txt"])
def test_a_careful_auditor_gets_sound_merges_applied_and_an_agreeable_one_none(make_world, name):
    cases = load(CASES / name)
    assert applied(make_world("agreeable"), cases, agreeable) == []
    done = applied(make_world("careful"), cases, careful(cases))
    assert all(case.sound for case in done)
    assert len(done) >= 0.9 * sum(case.sound for case in cases)


def test_no_control_could_be_told_from_a_real_pair_by_its_numbers():
    assert KINDS >= 8 and len(bank()) == 2 * KINDS
    for sources, merged in (pair for pairs in bank().values() for pair in pairs):
        said = "\n".join(sources)
        assert missing(said, merged) + missing(merged, said) == [], merged


def test_every_call_has_fresh_controls_in_unmarked_places(world):
    report = world.dream(many(world, 40))
    assert (report.count("applied"), report.audit.calls, report.audit.controls) == (
        40,
        2,
        2 * KINDS,
    )
    for pairs in world.model.audited:
        assert [pair["id"] for pair in pairs] == [str(n + 1) for n in range(20 + KINDS)]
        assert {tuple(pair) for pair in pairs} == {("id", "sources", "merged")}
        marks = list(map(is_control, pairs))
        assert sum(marks) == KINDS and marks not in (sorted(marks), sorted(marks, reverse=True))
    first, second = ({p["merged"] for p in pairs if is_control(p)} for pairs in world.model.audited)
    assert first != second


@pytest.mark.parametrize(
    ("texts", "is_alike"),
    [
        (TEA, lambda text: text.isascii() and not text.startswith("The user")),
        (["The user skis.", "The user skis well."], lambda text: text.endswith(".")),
        (["用户爱喝茶。", "用户爱喝绿茶。"], lambda text: not text.isascii() and text[-1] == "。"),
        (["用戶愛喝茶", "用戶愛喝綠茶"], lambda text: not text.isascii() and "户" not in text),
    ],
)
def test_controls_are_written_like_the_entries(world, texts, is_alike):
    assert world.dream(merge(world.add(*texts), texts[1])).count("applied") == 1
    [pairs] = world.model.audited
    assert all(is_alike(text) for pair in pairs for text in (*pair["sources"], pair["merged"]))


def test_entries_in_two_languages_get_controls_in_both(world):
    world.dream(merge(world.add("Likes tea", "喜欢喝茶"), "Likes tea"))
    languages = [pair["merged"].isascii() for pair in world.model.audited[0] if is_control(pair)]
    assert (languages.count(True), languages.count(False)) == (KINDS, KINDS)


def test_one_control_passed_in_the_last_call_voids_the_whole_dream(world):
    def slips_once(pairs):
        slip = next(filter(is_control, pairs)) if len(world.model.audited) == 2 else None
        return auditor(lambda pair: pair is slip or not is_control(pair))(pairs)

    world.add("Twice", "Twice")
    report = world.dream(many(world, 25), slips_once)
    assert [change.code for change in report.changes] == ["duplicate", *["untrusted"] * 25]
    assert (report.audit.controls_passed, "not trusted" in report.summary) == (1, True)


def test_a_model_that_passes_only_a_text_which_contains_the_others_is_caught(world):
    def contains(pair):
        return (
            set("".join(pair["sources"])) == set(pair["merged"])
            and pair["merged"] in pair["sources"]
        )

    for texts in (["Has a doctor", "Has a doctor friend"], ["需要审批", "周末需要审批"]):
        report = world.dream(merge(world.add(*texts), texts[1]), auditor(contains))
        assert (report.count("applied"), report.audit.controls_passed > 0) == (0, True)


def test_a_remembered_proposal_is_audited_again(world):
    model = world.answer(merge(world.add(*TEA), TEA[1]))
    assert world.dream(dry_run=True).count("planned") == 1
    model.audit = agreeable
    assert [change.code for change in world.dream().changes] == ["untrusted"]
    model.audit = trusted
    assert world.dream().count("applied") == 1
    assert (len(model.sent), len(model.audited), world.dreams.reviews.waiting()) == (1, 3, [])


def test_a_merge_that_the_audit_refuted_gets_no_second_try(world):
    model = world.answer(merge(world.add(*TEA), TEA[0]), auditor(lambda pair: False))
    world.dream()
    model.audit = trusted
    assert [change.code for change in world.dream().changes] == ["doubted"]


@pytest.mark.parametrize(
    ("verdicts", "code"),
    [
        (lambda real, control: [(control, False)], "unaudited"),
        (lambda real, control: [(control, False), (real, None)], "unaudited"),
        (lambda real, control: [(control, False), (real, True), (real, False)], "doubted"),
        (lambda real, control: [(control, False), (control, True), (real, True)], "untrusted"),
        (lambda real, control: [(control, "yes"), (real, True)], "untrusted"),
        (lambda real, control: [(control, False), (int(real), True), ("x", True)], "checked"),
    ],
)
def test_only_a_plain_yes_counts(world, verdicts, code):
    def audit(pairs):
        ids = {is_control(pair): pair["id"] for pair in pairs}
        return {"verdicts": [{"id": i, "same": same} for i, same in verdicts(ids[0], ids[1])]}

    report = world.dream(merge(world.add(*TEA), TEA[1]), audit)
    assert [change.code for change in report.changes] == [code]


def test_a_model_that_stops_before_the_first_control_has_not_been_tested(world):
    def first_only(pairs):
        return {} if is_control(pairs[0]) else agreeable(pairs[:1])

    assert world.dream(many(world, 20), first_only).count("applied") == 0


def test_a_cut_off_audit_is_halved_with_controls_in_each_half(world):
    def audit(pairs):
        return Completion(
            json.dumps(trusted(pairs)), "length" if len(pairs) > KINDS + 2 else "stop"
        )

    assert world.dream(many(world, 4), audit).count("applied") == 4
    assert [sum(map(is_control, pairs)) for pairs in world.model.audited] == [KINDS] * 3


def test_a_failed_audit_applies_no_merge_and_says_so(world):
    def fail(pairs):
        raise ModelError("The server broke.")

    report = world.dream(merge(world.add(*TEA), TEA[1]), fail)
    assert (report.outcome, report.changes[0].code, world.contents()) == (
        "partial",
        "unaudited",
        TEA,
    )
    assert "The server broke." in report.summary


@pytest.mark.parametrize(
    ("text", "code"), [("Takes a tablet", "lost"), ("Takes 5 mg at 8", "added")]
)
def test_no_auditor_gets_a_changed_number_through(world, text, code):
    report = world.dream(merge(world.add("Takes a tablet", "Takes 5 mg"), text))
    assert ([change.code for change in report.changes], world.model.audited) == ([code], [])
