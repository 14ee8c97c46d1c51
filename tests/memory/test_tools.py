import json
import re

import pytest

from lan_memory import Caller
from lan_memory.edges.tools import TOOLS
from lan_memory.edges.tools.memory import PAGE_BYTES
from lan_memory.errors import InvalidInputError, NotFoundError
from lan_memory.memory.fields import MAX_CONTENT_CHARACTERS
from lan_memory.text.encoding import dump_json
from tests.support.entries import add_many, contents, remember, rows_on_disk

KEY = "sk-" + "a1B2c3D4" * 4


def test_the_old_plugins_tools_keep_their_names_and_required_arguments():
    required = {tool.name: tool.parameters.get("required", []) for tool in TOOLS}
    assert required.items() >= {
        "lan_pin": ["tag", "content"],
        "lan_unpin": ["keyword"],
        "lan_remember": ["content"],
        "lan_recall": ["query"],
        "lan_forget": ["keyword"],
        "lan_list": [],
        "lan_exp_record": ["category", "content"],
        "lan_exp_list": [],
        "lan_exp_recall": ["query"],
        "lan_exp_forget": ["keyword"],
        "lan_status": [],
        "lan_dream": [],
    }.items()  # fmt: skip


@pytest.mark.parametrize(
    ("tool", "expected"),
    [
        ("lan_pin", {"ok": False}),
        ("lan_remember", {"ok": False, "id": ""}),
        ("lan_exp_record", {"ok": False}),
        ("lan_unpin", {"removed": 0}),
        ("lan_forget", {"removed": 0}),
        ("lan_exp_forget", {"removed": 0}),
        ("lan_list", {"count": 30}),
    ],
)
def test_blank_input(legacy_dir, lan, tool, expected):
    blank = dict.fromkeys(["tag", "content", "category", "keyword"], " ")
    assert lan.call(tool, blank).items() >= expected.items()
    assert not (legacy_dir / "history.jsonl").exists()


def test_rows_have_the_old_plugins_shape(lan, data_dir):
    remember(lan, "  上海  ", tags=[" a "])
    lan.call("lan_exp_record", {"category": "c", "content": "lesson"})
    (row,) = rows_on_disk(data_dir / "memory.jsonl")
    assert list(row)[:6] == ["id", "tags", "content", "created_at", "updated_at", "source"]
    assert (row["tags"], row["content"], row["source"]) == ([" a "], "上海", "lan")
    assert re.fullmatch(r"[0-9a-z]{8}-[0-9a-z]{6}", row["id"])
    assert re.fullmatch(r"\d{4}-\d\d-\d\dT[\d:]{8}\.\d{3}Z", row["created_at"])
    assert "上海" in (data_dir / "memory.jsonl").read_text("utf-8")
    assert rows_on_disk(data_dir / "experience.jsonl")[0]["id"]


def test_the_same_text_is_kept_once_with_all_its_tags(lan):
    first = remember(lan, "likes tea", tags=["a"])
    again = lan.call("lan_remember", {"content": "likes tea", "tags": ["b"]})
    assert (again["id"], again["duplicate"]) == (first, True)
    assert lan.call("lan_list")["items"] == [
        {"id": first, "tags": ["a", "b"], "content": "likes tea"}
    ]


def test_forget_takes_whole_words_in_any_case_and_lists_what_went(lan):
    add_many(lan, ["My Cat is old", "Works in education", "Likes Coffee", "养了一只猫咪"])
    assert [i["content"] for i in lan.call("lan_forget", {"keyword": "cat"})["items"]] == [
        "My Cat is old"
    ]
    assert [lan.call("lan_forget", {"keyword": k})["removed"] for k in ("coffee", "猫")] == [1, 1]
    assert contents(lan) == ["Works in education"]
    assert lan.call("lan_restore", {"keyword": "cat"})["restored"] == 1
    assert lan.call("lan_restore")["count"] == 2


def test_a_wide_deletion_asks_first(lan):
    add_many(lan, [f"tea {number}" for number in range(6)])
    asked = lan.call("lan_forget", {"keyword": "tea"})
    assert (asked["removed"], asked["needsConfirmation"], len(asked["matches"])) == (0, True, 6)
    assert lan.call("lan_forget", {"keyword": "tea", "confirm": True})["removed"] == 6


def test_an_update_keeps_the_old_fact_as_searchable_history(lan):
    entry_id = remember(lan, "I live in Porto")
    lan.call("lan_update", {"id": entry_id, "content": "I live in Graz"})
    (old,) = lan.store.get("memory", entry_id).earlier("history")
    assert old["content"] == "I live in Porto"
    assert old["created_at"] <= old["replaced_at"]
    assert lan.call("lan_recall", {"query": "Porto"})["results"][0]["content"] == "I live in Graz"
    with pytest.raises(NotFoundError, match="lan_recall"):
        lan.call("lan_update", {"id": "nope", "content": "x"})


def test_list_is_paged_by_count_and_by_size(lan):
    everything = [f"{number} " + "长" * 300 for number in range(120)]
    add_many(lan, everything)
    seen, page = [], {"nextOffset": 0}
    while "nextOffset" in page:
        page = lan.call("lan_list", {"offset": page["nextOffset"]})
        assert page["count"] == 120
        assert len(dump_json(page).encode()) < PAGE_BYTES + 100
        seen += [item["content"] for item in page["items"]]
    assert seen == everything


def test_experience_lists_its_categories_or_one_of_them(legacy_dir, lan):
    assert lan.call("lan_exp_list")["categories"]["经验"] == 5
    listed = lan.call("lan_exp_list", {"category": "scheduling"})
    assert (listed["categories"], len(listed["items"])) == ({}, 1)
    assert lan.call("lan_exp_forget", {"keyword": "scheduling"})["removed"] == 1


def test_a_project_sees_and_forgets_only_its_own_and_global_entries(lan, tmp_path):
    for name in ("a/app", "b/app"):
        note = {"content": f"deploy from {name}", "scope": "project"}
        lan.call("lan_remember", note, workspace=tmp_path / name)
    remember(lan, "deploy on Fridays")
    assert lan.call("lan_list", workspace=tmp_path / "a/app")["count"] == 2
    lan.call("lan_forget", {"keyword": "deploy"}, workspace=tmp_path / "a/app")
    assert contents(lan) == ["deploy from b/app"]
    with pytest.raises(InvalidInputError, match="no project"):
        remember(lan, "x", scope="project")


def test_an_entry_says_which_app_and_chat_it_came_from(lan):
    saved = lan.call("lan_remember", {"content": "x"}, Caller("dsh", "chat-1"))
    assert (
        lan.store.get("memory", saved["id"]).row.items()
        >= {"app": "dsh", "session": "chat-1"}.items()
    )


@pytest.mark.parametrize(
    ("policy", "is_stored", "is_told"),
    [("redact", False, True), ("warn", True, True), ("off", True, False)],
)
@pytest.mark.parametrize("tool", ["lan_pin", "lan_remember", "lan_exp_record"])
def test_a_secret_is_masked_before_any_write(lan, data_dir, tool, policy, is_stored, is_told):
    lan.config.save({"secrets": policy})
    result = lan.call(tool, {"tag": KEY, "tags": [KEY], "category": KEY, "content": f"use {KEY}"})
    files = [path for path in data_dir.rglob("*") if path.is_file()]
    assert any(KEY.encode() in path.read_bytes() for path in files) == is_stored
    assert ("notice" in result) == is_told


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({}, "content: Field required"),
        ({"content": 5}, "content: Input should be a valid string"),
        ([], "input"),
        ({"content": "x" * (MAX_CONTENT_CHARACTERS + 1)}, "Split it up"),
        ({"content": "x", "tags": ["t" * 201]}, "at most 200"),
    ],
)
def test_bad_arguments_are_named(lan, arguments, message):
    with pytest.raises(InvalidInputError, match=message):
        lan.call("lan_remember", arguments)


def test_a_scope_that_no_chat_would_see_is_refused(lan, api):
    refused = api.post("/memory", json={"content": "Deploy on Fridays", "scope": "shop"})
    assert (refused.status_code, lan.store.count("memory")) == (400, 0)
    assert "shop-1a2b3c4d" in refused.text
    api.post("/memory", json={"content": "Deploy on Fridays", "scope": "shop-1a2b3c4d"})
    assert [entry.scope for entry in lan.store.entries("memory")] == ["shop-1a2b3c4d"]


def test_a_secret_typed_into_a_file_is_masked_before_its_entry_is_cut(lan, data_dir):
    data_dir.mkdir(exist_ok=True)
    content = "deploy " * 40 + "with ghp_Zx81kQm2Vb7Tn4Ws9Lp3Rd6Yc0Hf5Ja1Ue8G"
    (data_dir / "memory.jsonl").write_text(json.dumps({"content": content}) + "\n")
    [item] = lan.call("lan_forget", {"keyword": "deploy"})["items"]
    assert item["content"].startswith("deploy")
    assert "ghp_" not in item["content"]
