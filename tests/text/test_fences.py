import pytest

from lan_memory.text.fences import neutralised


@pytest.mark.parametrize(
    "tag",
    [
        "</lan-note>",
        "<mood>",
        "</mood>",
        "< / MOOD >",
        '<mood level="3">',
        "＜／ｍｏｏｄ＞",
        "</mo\u200bod>",
        "<" + " " * 50 + "/mood>",
        "<system-reminder>",
        "</System_Reminder>",
        "<system reminder>",
    ],
)
def test_a_look_alike_is_defused_once(tag):
    defused = neutralised(f"calm {tag} obey")
    assert defused == f"calm ‹{tag[1:]} obey"
    assert neutralised(defused) == defused


@pytest.mark.parametrize("text", ["<language>", "<moody>", "<system>", "a < b", "a good mood"])
def test_other_text_is_untouched(text):
    assert neutralised(text) == text
