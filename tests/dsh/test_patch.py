import pytest

from lan_memory.edges.dsh.patch import ENTRY, PatchError, plugin_names, with_row, without_row

OURS = f"- insert:\n    - id: lan-memory\n      name: {ENTRY}\n"
THEIRS = """\
# 我的设置 🐋
- id: tools   # keep
  disabled: !!js >-
    (globalThis.x ??= 1,
    false)

- insert:
  - {id: mine, name: ./mine.js}
# the end
"""
FILES = {
    "block": THEIRS,
    "crlf": THEIRS.replace("\n", "\r\n"),
    "indented": "  - id: a\n    disabled: true\n",
    "markers": "---\n- id: a\n...\n",
    "ends in a text block": "- id: a\n  config:\n    text: |\n      one\n      # two\n",
    "fresh from DSH": "# Your patch layer\n[]\n",
    "json": '[\n  {"insert": [{"id": "mine", "name": "./mine.js"}]}\n]\n',
    "trailing comma": "[{id: a},] # note\n",
    "spaced empty list": "[ ]\n",
}


@pytest.mark.parametrize("text", FILES.values(), ids=FILES)
def test_the_row_is_added_once_and_its_removal_restores_every_byte(text):
    added = with_row(text)
    assert plugin_names(added) == [*plugin_names(text), ENTRY]
    assert with_row(added) == added
    assert without_row(added) == text


@pytest.mark.parametrize(
    ("text", "added"),
    [
        ("", OURS),
        ("# only a comment", "# only a comment\n" + OURS),
        ("- id: a", "- id: a\n" + OURS),
        ("[] # nothing yet\n", "# nothing yet\n" + OURS),
        ("- id: a\r\n", "- id: a\r\n" + OURS.replace("\n", "\r\n")),
    ],
)
def test_the_row_starts_on_a_line_of_its_own(text, added):
    assert with_row(text) == added


def test_a_row_that_the_user_configured_is_kept_by_install_and_removed_whole():
    text = OURS + "      config:\n        url: http://127.0.0.1:1 # mine\n# next\n- id: b\n"
    assert with_row(text) == text
    assert without_row(text) == "# mine\n# next\n- id: b\n"


def test_a_plugin_that_shares_our_list_stays():
    neighbour = "    - id: mine\n      name: ./mine.js\n"
    assert without_row(OURS + neighbour) == "- insert:\n" + neighbour


def test_removal_leaves_a_list_that_dsh_accepts():
    assert without_row(OURS + OURS) == "[]\n"


@pytest.mark.parametrize(
    ("text", "cause"), [("id: a\n", "list"), ("- a\n- [b\n", "line 3"), ("[" * 5000, "YAML")]
)
def test_a_broken_file_is_refused_with_the_cause(text, cause):
    with pytest.raises(PatchError, match=cause):
        with_row(text)
