import json
from datetime import datetime

import pytest

from lan_memory.clock import epoch_seconds
from lan_memory.errors import InvalidInputError
from tests.transfer.exports import as_lines

TAGGED = [("我喜欢乌龙茶——不加糖", ["饮食"]), ("Lives in Graz, Austria", ["home", "personality"])]
UNTAGGED = [(content, []) for content, _ in TAGGED]
TEA, GRAZ = (content for content, _ in TAGGED)
ROWS = [{"content": content, "tags": tags} for content, tags in TAGGED]
CSV = f'content,tags\n{TEA},饮食\n"{GRAZ}","home,personality"\n'
CLEAN = {
    "list.csv": (CSV, TAGGED),
    "list.jsonl": (as_lines(*ROWS), TAGGED),
    "list.json": (json.dumps({"memories": ROWS}, ensure_ascii=False, indent=2), TAGGED),
    "list.md": (f"- {TEA}\n- {GRAZ}\n", UNTAGGED),
    "list.txt": (f"{TEA}\n{GRAZ}\n", UNTAGGED),
}


@pytest.mark.parametrize("name", CLEAN)
def test_a_list_reads_the_same_however_it_is_saved_or_named(found, name):
    text, expected = CLEAN[name]
    for encoding in ("utf-8", "utf-8-sig", "utf-16", "gbk"):
        for ending in ("\n", "\r\n", "\r", "\r\n\r\n"):
            saved = text.replace("\n", ending).encode(encoding)
            assert found(saved, name) == found(saved, "upload") == expected, (encoding, ending)
    assert found(f"\ufeff{text}".encode("utf-16-be"), name) == expected
    assert found(f"```\n{text.strip()}\n```\n", name) == expected


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("a → b", "utf-8"),
        ("My cat is called 豆包, and I use Python at work", "gbk"),
        ("Zoë’s café is in Zürich", "cp1252"),
    ],
)
def test_a_few_letters_settle_the_encoding(found, text, encoding):
    assert found(text.encode(encoding), "list.txt") == [(text, [])]


@pytest.mark.parametrize(
    "text",
    [
        f"content;tags\n{TEA};饮食\n{GRAZ};home, personality\n",
        f'sep=;\r\n"Content";"Tags"\r\n{TEA};饮食\r\n{GRAZ};"home;personality"\r\n',
        f"内容\t标签\n{TEA}\t饮食\n{GRAZ}\thome、personality\n",
        f"My memories,\n,\n{CSV},\n,\n",
        f"Notes\nExported 2026-01-05\n\n{CSV}",
        f"Notes;;\n;Tags;Text\n;饮食;{TEA}\n;#home #personality;{GRAZ}\n",
        f'id, CONTENT , tags\n1, {TEA} , 饮食\n2, "{GRAZ}" , home|personality\n',
        CSV + "content,tags\n",
    ],
)
@pytest.mark.parametrize("name", ["list.csv", "list.txt"])
def test_a_spreadsheet_reads_as_the_clean_table(found, text, name):
    assert found(text, name) == TAGGED


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("list.csv", f'{TEA}\n"{GRAZ}"\n'),
        ("list.csv", f"Title\n\ncontent\n{TEA}\n{GRAZ}\n"),
        ("list.txt", f"我的记忆\n\n{TEA}\n{GRAZ}"),
        ("list.txt", f"My notes\n======\n{TEA}\n{GRAZ}"),
        ("list.txt", f"Saved facts\n1、{TEA}\n2) {GRAZ}"),
        ("list.txt", f"  • {TEA}\n  • {GRAZ}  "),
        ("list.md", f"---\ntitle: x\n---\n# Memory\n<!-- a\nb -->\n* {TEA}\n\n---\n+ {GRAZ}"),
        ("list.md", f"# list.md\n\n| Memory |\n|---|\n| {TEA} |\n| {GRAZ} |"),
        ("list.json", json.dumps([TEA, GRAZ])),
        ("list.jsonl", as_lines({"Text": TEA}, {"memory": GRAZ, "scope": "user"})),
    ],
)
def test_titles_and_markup_are_not_entries(found, name, text):
    assert found(text, name) == UNTAGGED


@pytest.mark.parametrize(
    "lines",
    [
        ["Likes tea, notes, and books", "Has a cat", "Runs"],
        ["Prefers short notes", "Has a cat"],
        ["Likes tea", "", "Has a cat", "Runs"],
        ["Prefers short notes", "", "Has a cat", "", "Runs"],
        ["[[Mina]] is my sister", "-5 °C is too cold", "1.5 m is the desk's width", "#1 fan"],
        ["{{guest}} is a template", "<b>bold</b> is HTML"],
    ],
)
def test_a_fact_is_not_taken_for_markup(found, lines):
    assert found("\n".join(lines), "list.txt") == [(line, []) for line in lines if line]


def test_a_layer_column_makes_pins_and_experience(lan, bring, save):
    text = "layer,content,category\npin,Use metric,[units]\nexperience,Test first,code\n,Tea,food\n"
    bring(save(text, "list.csv"))
    stored = [(e.layer, e.content, e.tags) for e in lan.store.select("ORDER BY layer")]
    assert stored == [
        ("experience", "Test first", ["code"]),
        ("memory", "Tea", ["food"]),
        ("pinned", "Use metric", ["units"]),
    ]


@pytest.mark.parametrize(
    ("written", "other"),
    [
        ("2025-03-04", ""),
        ("2025/3/4 0:00", ""),
        ("2025年3月4日", ""),
        ("4.3.2025", ""),
        ("4 March 2025", ""),
        ("45720", ""),
        ("04/03/2025", "25/03/2025"),
        ("3/4/25", "3/25/25"),
    ],
)
def test_dates_keep_their_day(lan, save, written, other):
    plan = lan.importer.preview(save(f"content,date\nTea,{written}\nCat,{other}\n", "list.csv"))
    assert epoch_seconds(plan.entries[0][0].created_at) == datetime(2025, 3, 4).timestamp()


def test_each_bad_row_is_counted_with_its_line(bring, save):
    text = "Title\ncontent,tags,mood\nTea,a,\n,b,\nOne, two, three, four\ntea,c,glad\n"
    report = bring(save(f"{text}{'x' * 100_001},d,\n", "list.csv"))
    assert report.added == {"memory": 1}
    assert report.skipped == dict.fromkeys(
        ["heading", "empty", "unreadable", "repeated", "too_long"], 1
    )
    assert report.examples["unreadable"][0].startswith("list.csv, line 5")
    assert report.notes == ["These columns are not imported: mood."]


def test_a_torn_json_line_costs_only_itself(bring, save):
    report = bring(save(as_lines(*ROWS) + 'null\n{"content": "to', "list.jsonl"))
    assert (report.added, report.skipped) == ({"memory": 2}, {"unreadable": 2})


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("list.csv", "content,date\nTea,03/04/2025\n", "line 2, the date 03/04/2025 .*YYYY-MM-DD"),
        ("list.csv", 'content\nTea\n"Never closed\nCat\n', "line 3: a quotation mark"),
        ("list.csv", "name,age\nMina,31\n", "Expected a header row"),
        ("list.txt", "name\tage\nMina\t31\n", "Expected a header row"),
        ("list.json", '[\n{"content": "Tea",\n', "not valid JSON at line 3"),
        ("list.csv", "content,tags\n", "Expected a ChatGPT"),
        ("list.txt", " \n\n", "it is empty"),
        ("list.md", "# Only a title\n", "Expected a ChatGPT"),
        ("conversations.json", "[]", "Expected a ChatGPT"),
        ("conversations.json", '[{"title": "x"}, 3]', "Expected a ChatGPT"),
        ("package.json", '{"name": "x", "description": "y", "version": "1"}', "Expected a ChatGPT"),
        ("deep.json", "[" * 100_000, "not valid JSON"),
        ("chat.html", "<!DOCTYPE html>\n<p>Hello</p>", "it is a document"),
        ("photo.txt", bytes(range(256)), "it is binary"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_what_cannot_be_read_is_refused_with_the_cause(bring, save, name, content, message):
    with pytest.raises(InvalidInputError, match=message):
        bring(save(content, name))
