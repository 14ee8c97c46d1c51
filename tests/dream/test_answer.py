import json
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lan_memory.dream.answer import Answer, parse_answer
from lan_memory.llm.answers import CutOffError, UnusableAnswerError

OBJECT = {"merges": [{"ids": ["a", "b"], "content": 'Say "{}" after </think>'}]}
TEXT = json.dumps(OBJECT)
DRAFT = '{"merges": [{"ids": ["x", "y"], "content": "draft"}]}'


@pytest.mark.parametrize(
    "text",
    [
        TEXT,
        f"\ufeff{TEXT}\r\n",
        f"```json\n{json.dumps(OBJECT, indent=2)}\n```",
        f"<think>Perhaps {DRAFT}, or {{}}</think>\n{TEXT}",
        f"Perhaps {DRAFT}</think>{TEXT}",
        f'My {{draft}} was {{"note": 1}}. Here it is: {TEXT} Otherwise {{}}.',
        f'The form is {{"merges": [...]}}, so:\n{TEXT}',
    ],
)
def test_the_object_that_fits_is_used(text):
    assert parse_answer(text) == Answer(**OBJECT)


@pytest.mark.parametrize(
    "text", ["{}", "Nothing: { }", '{"merges": null}', f"<think>{DRAFT}</think>{{}}"]
)
def test_an_empty_answer_proposes_nothing(text):
    assert parse_answer(text) == Answer()


@pytest.mark.parametrize("text", [f"<think>{DRAFT}", f"{DRAFT} No, rather: {TEXT[:-3]}"])
def test_a_draft_does_not_stand_in_for_an_answer_that_was_cut_off(text):
    with pytest.raises(CutOffError):
        parse_answer(text)


def test_no_beginning_of_an_answer_is_an_answer():
    for end in range(len(TEXT)):
        with pytest.raises(UnusableAnswerError):
            parse_answer(TEXT[:end])


@pytest.mark.parametrize(
    "text",
    [
        "[]",
        '{"lines": []}',
        '{"merges": {}}',
        '{"merges": [{"ids": ["a", "b"], "content": {"text": "x"}}]}',
        pytest.param('{"merges":' * 50_000, id="deep"),
        pytest.param("{}" * 400_000, id="many"),
        pytest.param(" " * 2_000_000 + "{}", id="long"),
    ],
)
def test_anything_else_is_unusable(text):
    with pytest.raises(UnusableAnswerError):
        parse_answer(text)


PIECES = [*'{}[]:,"\\', '"merges"', '"ids"', '"old"', "null", "1e999", "<think>", "</think>", TEXT]


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=25).map("".join))
def test_any_text_gives_an_answer_or_a_reason(text):
    with suppress(UnusableAnswerError):
        assert parse_answer(text) in (Answer(), Answer(**OBJECT))
