"""The first visit, the settings, the list of changes, and Lan's own messages in Chinese."""

import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

import lan_memory
from lan_memory.caller import Caller
from lan_memory.resources import CLIENT_UI
from lan_memory.settings.listing import is_local_only
from lan_memory.settings.schema import Settings
from tests.client_ui.screen import chat, contents

# A new setting gets a row on the page, or its name here. The API may not change a local-only one.
NOT_EVERYDAY = {
    "debug",
    "dream_max_tokens",
    "dream_timeout_ms",
    "everos_agent_id",
    "everos_app_id",
    "everos_project_id",
    "everos_start",
    "everos_user_id",
    "learning_timeout_ms",
    "memsearch_index",
    "stage_timeout_ms",
}
SET_BY_A_BUTTON = {"persona", "welcome"}


@pytest.fixture
def newcomer(returning_user, monkeypatch):
    monkeypatch.delenv("DSH_LAN_WELCOME")


def test_a_first_visit_offers_four_things_and_does_not_come_back(newcomer, visit, lan):
    screen = visit()
    screen.says("It keeps your messages and the replies for 30 days")
    screen.field("Who speaks").select_option("plain")
    screen.says("is now in use")
    screen.field("Language").select_option("zh")
    screen.field("你叫什么名字？").fill("小林")
    screen.field("你叫什么名字？").press("Enter")
    expect(screen.item("我叫小林。", "你是谁")).to_be_visible()
    assert "我叫小林。" in lan.prompt()
    assert (lan.config.current.language, lan.config.current.persona) == ("zh", "plain")
    screen.press("导入记忆或对话")
    expect(screen.role("tabpanel", "数据")).to_be_visible()
    screen.press("知道了")
    expect(screen.role("region", "欢迎")).to_be_hidden()

    other_browser = visit()
    other_browser.says("我叫小林。")
    expect(other_browser.role("region", "Welcome")).to_be_hidden()


def test_the_introduction_claims_only_what_is_switched_on(newcomer, visit, lan):
    lan.config.save({"inbox": "off", "journal": False})
    welcome = visit().role("region", "Welcome")
    expect(welcome).to_contain_text("Learning is off.")
    expect(welcome).to_contain_text("It keeps no journal")


def test_every_everyday_setting_has_a_row(visit):
    screen, rows = visit("About you"), set()
    for tab in screen.root.locator(".tabs").get_by_role("tab").all():
        tab.click()
        for view in [tab, *screen.root.locator(".segments").get_by_role("tab").all()]:
            view.click()
            expect(screen.root.locator("[role=tabpanel][aria-busy]")).to_have_count(0)
            controls = screen.root.locator(".setting > [name]:enabled")
            rows.update(controls.evaluate_all("all => all.map((control) => control.name)"))
    changeable = {name for name in Settings.model_fields if not is_local_only(name)}
    assert changeable - rows == NOT_EVERYDAY | SET_BY_A_BUTTON


def test_a_setting_is_saved_as_it_is_chosen(visit, lan):
    screen = visit("Settings")
    with screen.sending("PATCH"):
        screen.field("Keep the trash for").select_option("Always")
    screen.open("History")
    screen.open("Recording")
    for label, choice in (("Keep turns for", "Always"), ("Keep moods for", "90 days")):
        with screen.sending("PATCH"):
            screen.role("combobox", label).select_option(label=choice)
    saved = lan.config.current
    assert (saved.trash_days, saved.journal_days, saved.mood_days) == (0, 0, 90)


def test_one_list_has_every_kind_of_change_with_its_undo(visit, lan, api, tmp_path):
    (tmp_path / "list.txt").write_text("Keeps bees\nRows on Sundays\n")
    lan.importer.apply(lan.importer.preview(tmp_path / "list.txt"), Caller("cli"))
    chat(lan, "a", "I live in Porto.")
    lan.learn()
    lan.inbox.reject([entry.id for entry in lan.store.entries("inbox")], Caller("cli"))
    backup = lan.backups.create()
    lan.persona_editor.create(Caller("cli"), "Mira", "You are Mira.", None)
    api.post("/backups/restore", json={"name": backup.name}).raise_for_status()

    screen = visit("Changes")
    items = screen.items("Changes")
    actions = ["Restored a backup", "Created", "Rejected", "Proposed", "Imported"]
    expect(items.locator(".badge")).to_have_text(actions)
    expect(screen.role("button", "Undo", items)).to_have_count(len(actions))
    expect(items.nth(1)).to_contain_text("Persona: Mira")
    screen.press("Undo", screen.item("Rejected", "Changes"))
    expect(items).to_have_count(6)
    assert contents(lan, "inbox")
    screen.field("Changes to show").select_option("Recallable")
    expect(items).to_have_count(1)
    screen.press("Undo", items)
    expect(items).to_have_count(2)
    assert contents(lan) == []


def test_every_action_of_the_record_has_a_name_on_the_page():
    source = "".join(p.read_text("utf-8") for p in Path(lan_memory.__file__).parent.rglob("*.py"))
    actions = set(re.findall(r'store\.change\(.*, "([\w ]+)"\)', source))
    page = (CLIENT_UI / "tabs" / "changes.js").read_text("utf-8")
    assert "reject" in actions
    assert actions <= set(re.findall(r'(?m)^  "?([\w ]+)"?: "', page))


def test_errors_and_faults_are_chinese_on_the_chinese_page(visit, data_dir):
    screen = visit("固定", locale="zh-CN")
    screen.field("需要始终记住的事").fill("The trash is empty.")
    screen.field("标签（可选）").fill("x" * 201)
    screen.press("添加")
    expect(screen.notice).to_contain_text("最多 200 个字")
    screen.field("标签（可选）").fill("")
    screen.press("添加")
    expect(screen.texts("条目")).to_have_text(["The trash is empty."])
    (data_dir / "config.toml").write_text("trash_days = -1")
    screen.come_back()
    screen.says("config.toml 中的 trash_days 没有生效：不能小于 0。")


def test_a_switch_that_is_being_saved_is_not_put_back_by_a_refresh(visit, lan):
    screen, held = visit("Settings"), []
    switch = screen.role("switch", "Recall without being asked")
    expect(switch).to_be_checked()
    screen.page.route(
        "**/settings",
        lambda route: held.append(route) if route.request.method == "PATCH" else route.continue_(),
    )
    switch.uncheck()
    lan.config.save({"trash_days": 7})
    screen.come_back()
    expect(screen.field("Keep the trash for")).to_have_value("7")
    assert not switch.is_checked()
    with screen.sending("PATCH"):
        held[0].continue_()
    assert lan.config.current.auto_recall is False
