import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lan_memory import Caller
from lan_memory.store.formats import read_blocks, render
from tests.support.entries import contents, pin

PIECES = [
    "\n",
    "\n",
    " ",
    "#",
    "# ",
    "[",
    "]",
    "[a] ",
    "[] ",
    "- ",
    "\\",
    "<!--",
    "-->",
    "---",
    "x",
]
tricky_text = st.lists(st.sampled_from([*PIECES, "【", "】", "鲸", "(", "\u2028", "\ufeff"])).map(
    "".join
)


def blocks(text):
    return list(read_blocks("pinned", io.StringIO(text, newline="")))


def pins(text):
    return [(block.row["tag"], block.row["content"]) for block in blocks(text) if block.row]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("[a] one\ntwo\n[b] three", [("a", "one\ntwo"), ("b", "three")]),
        ("[a] one\n\nloose\n", [("a", "one"), ("", "loose")]),
        ("# Title\nloose\n## More\n[a] one\n", [("", "loose"), ("a", "one")]),
        ("<!-- note\n[a] not a pin\n-->\n[b] one\n", [("b", "one")]),
        ("<!-- never closed\n[a] one\n", [("a", "one")]),
        ("- [a] one\r\n* [b] two\r\n", [("a", "one"), ("b", "two")]),
        ("【过敏】花生\n", [("过敏", "花生")]),
        ("[a] see\n[docs](http://example.org)\n", [("a", "see\n[docs](http://example.org)")]),
        ("[a] steps\n- [ ] one\n- [x] two\n", [("a", "steps\n- [ ] one\n- [x] two")]),
        ("[] [] # Title\n[a] one\n[] [] two\n", [("a", "one\ntwo")]),
        ("#hashtag\n", [("", "#hashtag")]),
        (
            "* one\n  * of it\n* two\n1. three\n",
            [("", "one\n  * of it"), ("", "two"), ("", "three")],
        ),
        ("[a] steps\n- one\n- two\n", [("a", "steps\n- one\n- two")]),
        ("## Never do\n- push\n# More\n- tea\n", [("", "Never do: push"), ("", "tea")]),
    ],
)
def test_pins_as_people_write_them(text, expected):
    assert pins(text) == expected


@given(st.sampled_from(["", "tag", "标 签"]), tricky_text.map(str.strip).filter(bool))
def test_any_pin_reads_back_as_it_was_written(tag, content):
    text = render("pinned", {"tag": tag, "content": content})
    assert pins(f"[before] x\n\n{text}[after] y\n") == [
        ("before", "x"),
        (tag, content),
        ("after", "y"),
    ]


@given(tricky_text | st.text())
def test_any_file_is_kept_whole(text):
    for layer in ("pinned", "memory"):
        closed = text + "\n-->\n"
        lines = io.StringIO(closed, newline="")
        assert "".join(block.raw for block in read_blocks(layer, lines)) == closed


def test_headings_and_comments_survive_rewrites(lan, data_dir):
    data_dir.mkdir()
    (data_dir / "pinned.md").write_text("# Mine\n<!-- keep -->\n[a] one\nmore\n\nloose\n")
    pin(lan, "b", "two")
    lan.call("lan_unpin", {"keyword": "more"})
    assert (data_dir / "pinned.md").read_text() == "# Mine\n<!-- keep -->\n\nloose\n[b] two\n"


def test_an_untagged_pin_never_joins_the_one_above(lan):
    with lan.store.change(Caller(), "import") as draft:
        for content in ("one", "two"):
            draft.add("pinned", {"content": content})
    assert contents(lan, "pinned") == ["one", "two"]
