"""The sieve saves time, and must never hide a phrase that the matcher would find."""

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from lan_memory.text.phrases import Phrases

AWKWARD = (
    "aAeEiIsS1_ \t\n\x1c,.'\"\\éÉßİıﬁ½™℃Ａ１，。…\u3000\xa0\u2028\u0301\u0306\u0338\ufe0f<"
    "貓猫著着妳你幺么麼ё\u0435иЙΣςｶﾞカ\u3099゛가\u1100\u1161\u11a8ㄱㅏำเ\u0bc6\u0bbe😀"
)
TEXTS = st.text(AWKWARD, max_size=8) | st.text(max_size=6)


@settings(max_examples=600)
@given(before=TEXTS, said=TEXTS, after=TEXTS)
@example(before="", said="e\u0301 ｶﾞ", after="")
def test_it_finds_whatever_the_matcher_finds(before, said, after):
    text = f"{before} {said} {after}"
    for form in Phrases([said]).forms:
        assert not Phrases([form]).stand_in(text) or Phrases([form]).possible_in(text)


@pytest.mark.parametrize(
    ("phrase", "written"),
    [
        ("我的猫叫年糕", "我的貓叫年糕！"),
        ("lives at the cafe", "LIVES\u3000at  the Café"),
        ("flat 12, oak road", "Ｆｌａｔ １２，\noak road"),
        ('says "hi there" a lot', r"says \"hi there\"\na lot"),
        ("flat 12, oak road", r"flat 12,\r\noak road"),
        ("我的猫叫年糕 😀", r"\u6211\u7684\u732b\u53eb\u5e74\u7cd5 \ud83d\ude00"),
        ("works on ci/cd daily", r"works on ci\/cd daily"),
    ],
)
def test_a_phrase_is_found_in_a_long_file_however_it_is_written(phrase, written):
    filler = ['{"content":"今天天气不错，we went out 😀"}\n'] * 8000
    assert Phrases([phrase]).stand_in_file([*filler, f'{{"content":"{written}"}}\n', *filler])
    assert not Phrases([phrase]).possible_in("".join(filler))
