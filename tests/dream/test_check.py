import pytest
from hypothesis import given
from hypothesis import strategies as st

from lan_memory.dream.check import check_merge
from lan_memory.dream.check.numerals import han_value
from tests.dream.merge_cases import CASES, load, passed


@pytest.mark.parametrize(
    ("name", "share"),
    [
        ("merges.json", 0.75),
        ("development.txt", 0.9),
        ("free-wording.txt", 0.7),
        ("held-out.txt", 0.65),
    ],
)
def test_no_unsound_merge_passes_and_most_sound_ones_do(name, share):
    cases = load(CASES / name)
    sound = [case for case in cases if case.sound]
    assert passed(case for case in cases if not case.sound) == []
    assert len(passed(sound)) >= share * len(sound)


@pytest.mark.slow
def test_a_passing_merge_stops_passing_when_a_word_is_added():
    for entries, proposed, _ in passed(load(CASES / "development.txt")):
        for spoiled in (
            f"{proposed} 77",
            f"Not {proposed}",
            f"可能{proposed}",
            f"Zed's {proposed}",
        ):
            assert check_merge(entries, spoiled), spoiled


@pytest.mark.parametrize(
    ("entries", "proposed", "code", "quoted"),
    [
        (["对花生过敏", "对虾过敏"], "对花生过敏", "lost", "“虾”"),
        (["Is a nurse", "Is a night nurse"], "Is a night nurse in Leeds", "added", "“Leeds”"),
        (["Lives in Porto", "Lived in Porto"], "Lives in Porto", "tense", "“Lived”"),
        (["Eats no meat", "Eats no red meat"], "Eats no red meat", "narrowed", "“red”"),
        (["Is 34", "Is 35"], "Is 34 and 35", "conflict", "“35”"),
        (["Likes tea " * 200, "Likes tea"], "Likes tea", "unchecked", "too much"),
        (["哈" * 70, "哈" * 60], "哈" * 70, "unchecked", "too much"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 10 else "",
)
def test_a_doubt_names_the_words_at_fault(entries, proposed, code, quoted):
    doubt = check_merge(entries, proposed)
    assert doubt.code == code
    assert quoted in doubt.reason


@pytest.mark.parametrize(
    ("numeral", "value"),
    [
        ("十三", "13"),
        ("两百零五", "205"),
        ("三万二千", "32000"),
        ("二〇二一", "2021"),
        ("三四", "三四"),
    ],
)
def test_chinese_numerals(numeral, value):
    assert han_value(numeral) == value


WORDS = """the user not and or is was of to 's , . ; if who 5 mg Ann likes tea named
    的 和 不 在 是 三 个 猫"""
TEXTS = st.lists(st.sampled_from(WORDS.split()) | st.text(max_size=2), max_size=9).map(" ".join)


@given(TEXTS, TEXTS, st.sampled_from([" ", " and ", "，"]))
def test_any_text_gets_a_verdict_and_an_invention_a_doubt(one, other, joiner):
    check_merge([one, other], one + joiner + other)
    assert check_merge([one, other], f"{one}{joiner}{other} zeppelin")
