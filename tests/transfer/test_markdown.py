"""Markdown and plain text keep their meaning."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lan_memory.transfer.items import Skip
from lan_memory.transfer.markdown import read_markdown


@pytest.fixture
def texts(found):
    return lambda text, name="notes.md": [content for content, _ in found(text, name)]


def test_an_entry_reaches_the_prompt_with_its_heading(lan, bring, save):
    bring(save("## Never do\n- Push to main\n\n## Kim\n- Allergic to peanuts\n", "notes.md"))
    assert "Never do: Push to main" in lan.prompt()
    assert "Kim: Allergic to peanuts" in lan.prompt()
    assert [entry.tags for entry in lan.store.entries("memory")] == [["Never do"], ["Kim"]]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("# Kim\n- Runs\n## Food\n- No nuts", ["Kim: Runs", "Kim > Food: No nuts"]),
        ("## A\n### B\n- one\n## C\n- two", ["A > B: one", "C: two"]),
        ("Avoid\n-----\n- Nuts", ["Avoid: Nuts"]),
        ("- Tea\nNever do:\n- Push\n\nRuns daily.", ["Tea", "Never do: Push", "Runs daily."]),
        ("Never do\n- Push\n- Force", ["Never do: Push", "Never do: Force"]),
        ("**Kim**\nKeeps bees\n\n**Ola**\n\n- Sails", ["Kim: Keeps bees", "Ola: Sails"]),
        ("不要做：\n• 推送主干\n• 删库\n\n喜欢茶", ["不要做：推送主干", "不要做：删库", "喜欢茶"]),
        ("Avoid the following.\n\n- Nuts", ["Avoid the following: Nuts"]),
        ("Runs daily.\n\n- Tea", ["Runs daily.", "Tea"]),
        (
            f"{'Never ' * 20}do:\n- Push\n- Force\n\nTea",
            [f"{'Never ' * 20}do:\n- Push\n- Force", "Tea"],
        ),
        ("Deploy:\n1. Build\n2. Ship", ["Deploy: 1. Build", "Deploy: 2. Ship"]),
        ("- Kim\n  - No nuts\n    - not even oil", ["Kim\n- No nuts\n  - not even oil"]),
        ("- [ ] Renew the visa\n- [x] Book", ["[ ] Renew the visa", "[x] Book"]),
        ("| Name | Note |\n|-|-|\n| Kim | Bees | old |", ["Name: Kim; Note: Bees; old"]),
        ("Notes on Mina\n\nLikes tea\nRuns", ["Notes on Mina: Likes tea", "Notes on Mina: Runs"]),
        ("[docs]: https://example.org\n\n> *Kept*", ["[docs]: https://example.org", "*Kept*"]),
    ],
)
def test_headings_and_lead_ins_stay_with_what_they_introduce(texts, text, expected):
    assert texts(text) == expected


@pytest.mark.parametrize("name", ["notes.md", "notes.txt"])
@pytest.mark.parametrize(
    ("text", "gap"),
    [
        ("Never deploy on a Friday unless the\nrelease manager agrees.", " "),
        ("Never deploy on a Friday unless\nKim agrees.", " "),
        ("Use pnpm\nbut never in CI", " "),
        ("周五不要部署，除非\n发布经理同意。", ""),
    ],
)
def test_a_wrapped_sentence_is_one_entry(texts, text, gap, name):
    whole = text.replace("\n", gap)
    assert texts(text, name) == [whole]
    assert texts(f"- {text}\n- Runs", name) == [whole, "Runs"]


@pytest.mark.parametrize("name", ["notes.md", "notes.txt"])
@pytest.mark.parametrize(
    "text", ["likes tea\nhas a cat", "Likes tea.\nHas a cat.\nRuns.", "喜欢茶\npython 用户"]
)
def test_a_line_each_is_still_a_list(texts, text, name):
    assert texts(text, name) == text.split("\n")


@pytest.mark.parametrize("name", ["MEMORY.md", "notes.txt"])
def test_section_signs_part_entries(texts, name):
    text = "Likes tea\n§\nDeploy steps:\nbuild first\n§\nHas a cat"
    assert texts(text, name) == ["Likes tea", "Deploy steps:\nbuild first", "Has a cat"]


@pytest.mark.parametrize("fence", ["~~~", "~~~~sh", "```sh"])
def test_a_code_block_is_kept_whole(texts, fence):
    code = f"{fence}\n# comment\nmake\n\n- no item\n{fence.removesuffix('sh')}"
    assert texts(code) == [code]
    assert texts(f"## Build\nRun:\n{code}\n- Next") == [f"Build: Run:\n{code}", "Build: Next"]


def test_what_is_no_entry_is_counted(bring, save):
    text = "---\ntags: x\n---\n# Notes\n<!-- mine -->\n## Unused\n## Me\n- **Name:**\n- Runs\n"
    report = bring(save(text, "notes.md"))
    assert (report.total, report.skipped) == (1, {"markup": 2, "heading": 2, "empty": 1})


def test_a_hundred_bullets_are_a_hundred_pins(lan, bring, save, data_dir):
    text = "".join(f"* Rule {number} of the house\n" for number in range(100))
    report = bring(save(text, "pinned.md"))
    assert report.added == {"pinned": 100}
    (data_dir / "pinned.md").write_text(text)
    assert lan.store.count("pinned") == 100
    assert "- Rule 99 of the house\n" in lan.prompt()


OPENINGS = ["", "", "\n", "- ", "  - ", "1. ", "# ", "## ", "> ", "    ", "| ", "• ", "<p>"]
ENDINGS = ["", "", ".", ":", ",", " |", "\n---", "\n===", "\n|-|", "\n```", "\n"]


@given(
    st.lists(st.tuples(st.sampled_from(OPENINGS), st.sampled_from(ENDINGS)), max_size=8),
    st.booleans(),
)
def test_every_word_is_in_an_entry_or_a_skip(lines, is_markdown):
    text = "\n".join(f"{start}w{n}{end}" for n, (start, end) in enumerate(lines))
    read = read_markdown("a.md", text, is_markdown=is_markdown)
    kept = " ".join(str(each.example if isinstance(each, Skip) else each.cells) for each in read)
    assert set(re.findall(r"w\d", kept)) == set(re.findall(r"w\d", text))
