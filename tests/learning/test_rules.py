import pytest

from lan_memory.learning.rules import extract
from tests.benchmarks.fact_rules import labelled


@pytest.mark.parametrize(
    ("message", "facts"),
    [
        ("I'm allergic to peanuts, so what can I cook?", [("I'm allergic to peanuts", "profile")]),
        ("Find me a recipe. I'm vegan.", [("I'm vegan", "profile")]),
        ("I like apples, pears and plums.", [("I like apples, pears and plums", "preference")]),
        ("We use pnpm here. We use Node 20, not 18.", [("We use Node 20, not 18", "project")]),
        ("Remember that the bins go out on Tuesday.", [("the bins go out on Tuesday", "note")]),
        ("From now on, be brief.", [("From now on, be brief", "instruction")]),
        ("我对花生过敏，这个菜能吃吗？", [("我对花生过敏", "profile")]),
        (
            "對了，我住在台中，我喜歡爬山。",
            [("我住在台中", "profile"), ("我喜歡爬山", "preference")],
        ),
    ],
)
def test_a_fact_is_the_clause_that_states_it(message, facts):
    assert extract(message) == facts


def test_no_question_quotation_hypothetical_or_passing_remark_is_a_fact():
    messages = [message for label, message in labelled("tuning.txt") if label != "fact"]
    assert [message for message in messages if extract(message)] == []


def test_most_facts_are_found_and_each_is_in_the_users_words():
    found = {text: extract(text) for label, text in labelled("tuning.txt") if label == "fact"}
    assert sum(map(bool, found.values())) / len(found) > 0.8
    assert all(fact.text in message for message, facts in found.items() for fact in facts)


@pytest.mark.parametrize(
    "unit", ["I ", "我", "我们每", ", ", "'", "“", "also ", "a:", "\n", "我们项目"]
)
def test_repetitive_text_holds_no_fact(unit):
    assert extract(unit * (3900 // len(unit))) == []


@pytest.mark.parametrize(
    "fact",
    [
        "我喜欢看科幻小说",
        "我喜欢看说唱节目",
        "我喜欢历史类的话题",
        "我们项目主要是用 Go",
        "我们的工作文档放在飞书",
        "我们团队每周一会开站会",
        "这个项目目前用的是 pnpm",
    ],
)
def test_a_cue_is_not_read_into_other_words(fact):
    assert [found.text for found in extract(fact)] == [fact]
