import re
from datetime import date, datetime

from hypothesis import given
from hypothesis import strategies as st

from lan_memory.chats.journal_format import JournalEntry, parse, read_blocks, render

DAY = date(2026, 3, 14)
AT = datetime(2026, 3, 14, 9, 15)
BANNER = "=== Final exchange, authoritative for outcome ==="
FRAGMENTS = [
    *("### 09:15", "### 25:61", "## Session 10:00", "# 2026-02-30", "# 2026-01-02", "# Title"),
    *("[User]: ", "[DSH]:", "[Notes]: x", "<!--", "-->", "<!-- session:x by:lan -->", BANNER),
    *("\n", "\n", "\r\n", "\r", "\u2028", "\x85", "\\", " ", "\ufeff", "%41", "中文", "date:9"),
]
texts = st.lists(st.sampled_from(FRAGMENTS) | st.text(max_size=3), max_size=14).map("".join)


def test_an_entry_is_written_as_memsearch_plugins_write_it():
    entry = JournalEntry(AT, "Which port?", "Port 8443.", session="s 1", turn="7", app="dsh")
    assert render(entry).splitlines() == [
        "### 09:15",
        "<!-- session:s%201 turn:7 app:dsh date:2026-03-14 by:lan -->",
        BANNER,
        "[User]: Which port?",
        "[DSH]: Port 8443.",
        "",
    ]


def test_each_side_is_cut_by_itself():
    (entry,) = parse(render(JournalEntry(AT, "长" * 9000, "short")), DAY)
    assert (entry.user, entry.reply) == ("长" * 8000 + "...(truncated)", "short")


def test_the_dialect_of_dsh_memsearch_is_read():
    text = f"\n### 09:15\n{BANNER}\n[User]: a\nb\n[DSH]: c\n## Plan\n[User]: d\n\n### 09:15\nfree"
    assert parse(text, DAY) == [
        JournalEntry(AT, "a\nb", "c\n## Plan\n[User]: d"),
        JournalEntry(AT, notes="free"),
    ]


def test_the_dialect_of_the_official_plugins_is_read():
    text = (
        "\ufeff# 2026-03-14\r\n\r\n## Session 09:00\r\n### 9:15\r\n"
        "<!-- session:abc db:/a b/c.db -->\r\n- chose Redis\r\n## Session 11:00\r\n"
    )
    assert parse(text, None) == [JournalEntry(AT, notes="- chose Redis", session="abc")]


@given(texts, texts, texts)
def test_no_text_can_forge_an_entry_or_a_side(user, reply, name):
    text = render(JournalEntry(AT, f"u{user}u", f"r{reply}r", session=name, title=name))
    (entry,) = parse(text, None)
    assert (entry.at, entry.session, entry.title, entry.notes) == (AT, name, name, "")
    assert entry.user == "\n".join(f"u{user}u".replace("\0", "").splitlines())
    assert entry.reply == "\n".join(f"r{reply}r".replace("\0", "").splitlines())
    assert [line for line in text.splitlines() if re.match(r"#{1,6}\s", line)] == ["### 09:15"]


@given(texts)
def test_any_text_is_read_without_loss(text):
    assert "".join(block.raw for block in read_blocks(text, DAY)) == text
