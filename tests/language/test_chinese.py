"""The catalogue, the two programs that apply it, and the commands under a Chinese locale."""

import json
import re
import subprocess
from pathlib import Path

import pytest

from lan_memory.caller import Caller
from lan_memory.edges.chinese import SLOT, in_chinese
from lan_memory.resources import CLIENT_UI
from tests.language.messages import catalogue

CHINESE = {"LC_ALL": "zh_CN.UTF-8"}
PAIRS = {en: zh for section in catalogue().values() for en, zh in section.items() if zh}
# A user may write what Lan writes, whole or in part.
LOOKALIKES = ["The trash is empty.", "Saving the mood failed: so it goes. Nothing was changed."]


def english_in(text):
    """Two English words in a row, apart from commands."""
    return re.findall(r"\b[A-Za-z]{2,} [a-z]{2,}\b", re.sub(r"`.*?`", "", text))


def example(english, chinese):
    kinds = {int(number): kind for number, kind in SLOT.findall(chinese)}
    values = {"": "«$& {0}»", "n": "1,234", "f": "a_b", "w": "3 chats", "m": "it is empty"}
    pieces = english.split("{}")
    return "".join(f"{piece}{values[kinds[n]]}" for n, piece in enumerate(pieces[:-1])) + pieces[-1]


def test_every_message_keeps_each_of_its_values():
    for english, chinese in PAIRS.items():
        slots = sorted(int(number) for number, _ in SLOT.findall(chinese))
        assert slots == list(range(english.count("{}"))), english
        message = example(english, chinese)
        result = in_chinese(message)
        assert result != message or english == SLOT.sub("{}", chinese), english
        assert result.count("«$& {0}»") == message.count("«$& {0}»"), english


def test_the_page_translates_as_the_commands_do():
    messages = [example(*pair) for pair in PAIRS.items()] + LOOKALIKES + ["", " None of ours. "]
    script = Path(__file__).with_name("translate.mjs")
    run = subprocess.run(
        ["node", script], input=json.dumps(messages).encode(), capture_output=True, check=True
    )
    assert json.loads(run.stdout) == list(map(in_chinese, messages))


def test_a_sentence_that_the_page_also_has_reads_the_same():
    source = "".join(path.read_text("utf-8") for path in (CLIENT_UI / "zh").glob("*.js"))
    page = dict(re.findall(r'"([^"{]+\.)":\s+"([^"]+)"', source))
    shared = page.keys() & PAIRS.keys()
    assert shared
    assert {text: PAIRS[text] for text in shared} == {text: page[text] for text in shared}


@pytest.mark.parametrize(
    ("message", "chinese"),
    [
        (
            "Saving the mood failed: Cannot write to /a b/c: No space left on device. "
            "Free some disk space and try again.",
            "保存心绪失败：无法写入 /a b/c：磁盘空间不足。请腾出一些磁盘空间后重试。",
        ),
        (
            "content: Field required; limit: Input should be less than or equal to 50",
            "内容：必须填写；limit：不能大于 50",
        ),
        (
            "It drops “5”. It adds “six”, “7”, which no entry says.",
            "它丢掉了“5”。它加入了原条目没有的“six”, “7”。",
        ),
        ("Learning from chats failed: KeyError('x')", "从对话中学习失败：KeyError('x')"),
        ("  It replaces: Go. Nothing was changed.", "  它替换了：Go. Nothing was changed."),
        ("The build failed: it is empty", "The build failed: it is empty"),
    ],
)
def test_messages_nest_and_values_stay(message, chinese):
    assert in_chinese(message) == chinese


@pytest.mark.parametrize(
    "command",
    ["list", "recall trash mood", "profile", "agenda", "changes", "trash", "history", "focus"],
)
def test_a_listing_is_chinese_and_the_users_words_are_untouched(cli, lan, command):
    today = lan.store.now()[:10]
    for number, text in enumerate(LOOKALIKES):
        lan.call("lan_exp_record", {"content": text, "category": "x"})
        lan.call("lan_remember", {"content": text, "kind": "preference", "on": today})
        lan.end_turn(Caller("dsh", "a"), number, text, ["好。"])
    lan.focus.set(Caller(), "global", LOOKALIKES[0], LOOKALIKES[1:])
    if command == "trash":
        lan.changes.undo()
        cli("forget", "--layer", "experience", "trash is empty")
    output = cli(*command.split(), **CHINESE).stdout
    for text in LOOKALIKES:
        assert text in output
        output = output.replace(text, "")
    assert re.search("[\u4e00-\u9fff]", output)
    assert english_in(output) == []


@pytest.mark.parametrize(
    ("command", "code", "said"),
    [
        ("edit x 好", 1, "没有 ID 为 x 的条目"),
        ("config trash_days 三", 1, "trash_days：应为整数"),
        ("list --limit x", 2, "--limit 的值“x”不对，应为整数"),
        ("lst", 2, "你是不是想用“list”"),
    ],
)
def test_an_error_is_chinese(cli, command, code, said):
    error = cli("--language", "zh", *command.split(), code=code).stderr
    assert said in error
    assert english_in(error) == []


def test_json_is_the_same_in_both_languages(cli, lan, data_dir, api):
    lan.call("lan_remember", {"content": "茶"})
    (data_dir / "config.toml").write_text("trash_days = -1")
    english, chinese = (json.loads(cli("status", "--json", **v).stdout) for v in ({}, CHINESE))
    assert english["faults"]
    assert chinese["faults"] == english["faults"]
    assert "不能小于 0" in cli("status", **CHINESE).stdout
    lan.config.save({"language": "zh"})
    refusal = api.post("/undo", json={"operation": "x"}, headers={"Accept-Language": "zh"})
    assert refusal.json()["error"].startswith("There is no operation x.")


def test_consolidate_is_the_dream_command(cli):
    assert json.loads(cli("consolidate", "--dry-run", "--json").stdout)["report"]["dry_run"]
