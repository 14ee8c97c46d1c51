"""Imports on the page: the project of an upload, warnings, and an undo that stays."""

import json

from playwright.sync_api import expect

from lan_memory.caller import project_id
from lan_memory.edges.chinese import in_chinese
from lan_memory.transfer import wording
from tests.transfer.exports import chatgpt


def test_an_import_of_chats_can_be_undone_after_done_and_a_reload(visit, lan):
    screen = visit("Data")
    screen.upload("Choose a file", "a.json", json.dumps([chatgpt("Hives?")]).encode())
    expect(screen.root.locator(".warning")).to_contain_text("side is missing from 1 of the chats")
    screen.press("Import")
    screen.press("Done")
    screen.page.reload()
    screen.press("Undo", screen.item("Chats", "Earlier imports"))
    expect(screen.items("Earlier imports")).to_have_count(0)
    assert lan.history.search("Hives", limit=1).total == 0


def test_uploaded_instructions_ask_for_their_project(visit, lan, tmp_path):
    screen = visit("Data")
    screen.upload("Choose a file", "CLAUDE.md", b"## Never do\n- Push to main\n")
    expect(screen.role("button", "Import")).to_be_disabled()
    screen.field("Which project is this for?").select_option("global")
    screen.says("These apply in every project.")
    expect(screen.field("Which project is this for?")).to_have_value("global")
    screen.field("Or the path of its folder").fill("shop")
    screen.press("Use this folder")
    expect(screen.notice).to_contain_text("whole path")
    screen.field("Or the path of its folder").fill(str(tmp_path))
    screen.press("Use this folder")
    screen.says(f"filed under {project_id(tmp_path)}")
    screen.press("Import")
    screen.says("This was added")
    assert "Never do: Push to main" in lan.prompt(workspace=tmp_path)
    assert "Push to main" not in lan.prompt()


def test_the_chinese_page_words_a_report_and_leaves_the_files_name(visit):
    screen = visit("数据", locale="zh-CN")
    screen.upload(
        "选择文件", "a: b.jsonl", b'{"content": "Keeps bees", "date": "soon"}\n{"x": 1}\n'
    )
    screen.says("识别为：JSON 列表")
    screen.unfold("跳过 1 项")
    screen.says("无法读取。请修复后重新导入。")
    screen.says("a: b.jsonl 第 2 行: 它没有“content”文本")


def test_every_line_of_a_report_has_its_chinese():
    lines = {*wording.FORMATS.values(), *wording.REASONS.values(), *wording.CAUSES.values()}
    assert {line for line in lines if in_chinese(line) == line} == {"SOUL.md", "USER.md"}
