"""The Pinned, Recallable and Experience tabs."""

import json

import pytest
from playwright.sync_api import expect

from tests.client_ui.screen import MARKUP, contents

LAYERS = [
    ("Pinned", "pinned", "Something to always keep in mind", "Tag (optional)"),
    ("Recallable", "memory", "Something to remember", "Tags, separated by commas"),
    ("Experience", "experience", "A lesson worth keeping", "Category"),
]


def write_memories(data_dir, rows):
    data_dir.mkdir(exist_ok=True)
    lines = (json.dumps({"id": f"m{n}"} | row) + "\n" for n, row in enumerate(rows))
    (data_dir / "memory.jsonl").write_text("".join(lines), "utf-8")


@pytest.mark.parametrize(("tab", "layer", "text_field", "label_field"), LAYERS)
def test_add_edit_forget_and_undo(visit, lan, tab, layer, text_field, label_field):
    screen = visit(tab)
    screen.says("Add one above")
    screen.field(text_field).fill(MARKUP)
    screen.field(label_field).fill("<b>tea</b>")
    screen.press("Add")
    expect(screen.texts()).to_have_text([MARKUP])
    screen.shows_as_text("<b>tea</b>")
    expect(screen.field(text_field)).to_have_value("")

    screen.press("Edit")
    screen.field("Text").fill("Oolong")
    screen.page.keyboard.press("Shift+Enter")
    screen.page.keyboard.type("不加糖\n")
    expect(screen.texts()).to_have_text(["Oolong\n不加糖"])
    [entry] = lan.store.entries(layer)
    assert (entry.content, list(entry.tags)) == ("Oolong\n不加糖", ["<b>tea</b>"])

    screen.press("Forget")
    screen.says("Add one above")
    assert contents(lan, layer) == []
    screen.undo(after="Moved to the trash")
    expect(screen.items()).to_have_count(1)
    assert contents(lan, layer) == ["Oolong\n不加糖"]


def test_a_double_click_forgets_one_entry(visit, lan, data_dir):
    write_memories(data_dir, [{"content": "first"}, {"content": "second"}])
    screen = visit("Recallable")
    screen.press("Forget", screen.item("second"))
    expect(screen.texts()).to_have_text(["first"])
    screen.page.mouse.down(click_count=2)
    screen.page.mouse.up(click_count=2)
    screen.undo(after="Moved to the trash")
    expect(screen.texts()).to_have_text(["second", "first"])


def test_search_filter_and_pages(visit, data_dir):
    sides = ("even", "odd")
    rows = [{"content": f"note {n}", "tags": [sides[n % 2], f"t{n % 286}"]} for n in range(2000)]
    write_memories(data_dir, [{"content": "周五要提交季度预算", "tags": 7}, *rows])
    screen = visit("Recallable")
    screen.says("1–25 of 2,001")
    expect(screen.items()).to_have_count(25)
    expect(screen.field("Filter by tag").locator("option", has_text=" (")).to_have_count(289)
    screen.press("Next")
    expect(screen.texts().first).to_have_text("note 1974")
    expect(screen.texts().first).to_be_in_viewport()
    screen.field("Filter by tag").select_option("even")
    screen.says("1–25 of 1,000")
    screen.field("Search").fill("预算")
    screen.says("Nothing matches")
    screen.field("Filter by tag").select_option("")
    expect(screen.texts()).to_have_text(["周五要提交季度预算"])


def test_enter_that_confirms_a_chinese_word_does_not_submit(visit, lan):
    screen = visit("Recallable")
    field, keys = screen.field("Something to remember"), screen.page.keyboard
    field.fill("我喜欢")
    ime = screen.page.context.new_cdp_session(screen.page)
    enter = {"type": "rawKeyDown", "key": "Enter", "code": "Enter"}
    ime.send("Input.imeSetComposition", {"text": "cha", "selectionStart": 3, "selectionEnd": 3})
    ime.send("Input.dispatchKeyEvent", enter | {"windowsVirtualKeyCode": 13})
    keys.insert_text("茶")
    ime.send("Input.dispatchKeyEvent", enter | {"windowsVirtualKeyCode": 229})  # As Safari does.
    keys.insert_text("。")
    keys.press("Enter")
    expect(screen.texts()).to_have_text(["我喜欢茶。"])
    assert contents(lan) == ["我喜欢茶。"]


def test_the_meter_marks_the_pins_that_do_not_fit(visit, lan):
    lan.call("lan_pin", {"content": "short", "tag": "a"})
    lan.call("lan_pin", {"content": "长" * 2000, "tag": "b"})
    screen = visit("Pinned")
    screen.says("1 pin does not fit")
    expect(screen.item("长")).to_contain_text("Does not fit")
    expect(screen.item("short")).not_to_contain_text("Does not fit")
    used = lan.status()["pinBudget"]["used"]
    expect(screen.role("meter")).to_have_attribute("aria-valuetext", f"{used} of 4,096 bytes")


def test_an_open_edit_outlasts_a_reload_of_the_list_and_is_refused_when_stale(visit, lan, api):
    entry = lan.call("lan_remember", {"content": "first"})["id"]
    screen = visit("Recallable")
    screen.press("Edit")
    screen.field("Text").fill("mine")
    api.patch("/memory", params={"id": entry}, json={"content": "theirs"}).raise_for_status()
    screen.open("Pinned")
    screen.open("Recallable")
    screen.press("Save")
    expect(screen.role("alert").locator(".prose")).to_have_text("theirs")
    expect(screen.field("Text")).to_have_value("mine")
    assert contents(lan) == ["theirs"]
    screen.press("Keep that")
    expect(screen.texts()).to_have_text(["theirs"])


def test_a_stale_edit_overwrites_only_when_asked(visit, lan, api):
    edits = {
        "content": ("Text", "theirs", "mine"),
        "tags": ("Tags, separated by commas", ["theirs"], ["mine"]),
        "cues": ("Cues", ["theirs"], ["mine"]),
    }
    entry = lan.call("lan_remember", {"content": "first"})["id"]
    screen = visit("Recallable")
    for day, (name, (field, theirs, mine)) in enumerate(edits.items(), 1):
        screen.press("Edit")
        screen.items().get_by_label(field, exact=True).fill("mine")
        elsewhere = {name: theirs, "until": f"2099-01-0{day}"}
        api.patch("/memory", params={"id": entry}, json=elsewhere).raise_for_status()
        screen.press("Save")
        expect(screen.role("alert")).to_contain_text("theirs")
        assert lan.store.get("memory", entry).row[name] == theirs
        screen.press("Replace it with mine")
        expect(screen.items().locator("form")).to_have_count(0)
        screen.says(f"Until Jan {day}, 2099")
        expect(screen.notice).to_contain_text("Saved")
        row = lan.store.get("memory", entry).row
        assert (row[name], row["until"]) == (mine, elsewhere["until"])


def test_a_pin_that_was_reworded_elsewhere_is_not_said_to_be_forgotten(visit, lan, api):
    api.post("/memory", params={"layer": "pinned"}, json={"content": "one"}).raise_for_status()
    screen = visit("Pinned")
    expect(screen.texts()).to_have_text(["one"])
    expect(screen.items()).not_to_contain_text("用户")
    first = {"layer": "pinned", "id": "p0"}
    api.patch("/memory", params=first, json={"content": "two"}).raise_for_status()
    screen.press("Forget")
    expect(screen.notice).to_contain_text("Nothing was forgotten")
    expect(screen.texts()).to_have_text(["two"])

    screen.press("Edit")
    screen.field("Text").fill("mine")
    api.patch("/memory", params=first, json={"content": "three"}).raise_for_status()
    screen.press("Save")
    screen.press("Add mine as a new entry")
    expect(screen.texts()).to_have_text(["three", "mine"])


def test_kind_cues_and_dates_are_edited_and_cues_are_no_tags(visit, lan, data_dir):
    write_memories(data_dir, [{"content": "Ada's party"}])
    # West of Greenwich, a day that is read as UTC shows as the day before.
    screen = visit("Recallable", timezone_id="America/Los_Angeles")
    screen.press("Edit")
    screen.field("Kind").select_option(label="Plans")
    screen.field("Cues").fill("sister，生日")
    screen.field("Happens on").fill("2099-03-25")
    screen.field("Time").fill("19:30")
    screen.field("True until").fill("2099-03-26")
    screen.press("Save")
    badges = screen.items().locator(".badge")
    expect(badges).to_have_text(["Plans", "Mar 25, 2099, 7:30 PM", "Until Mar 26, 2099"])
    [entry] = lan.store.entries("memory")
    assert (entry.kind, entry.cues, entry.tags) == ("plan", ["sister", "生日"], [])
    assert (entry.on, entry.until) == ("2099-03-25T19:30", "2099-03-26")

    screen.press("Edit")
    screen.field("Every year").check()
    screen.field("True until").fill("")
    screen.press("Save")
    expect(badges).to_have_text(["Plans", "Every March 25"])
    [entry] = lan.store.entries("memory")
    assert (entry.on, entry.until, entry.cues) == ("--03-25", "", ["sister", "生日"])


def test_fields_that_were_written_by_hand_outlast_an_edit_of_the_text(visit, lan, data_dir):
    odd = {"kind": 7, "on": "next spring", "until": ["x"], "cues": "a, b", "quote": {}}
    write_memories(data_dir, [{"content": "old"} | odd])
    screen = visit("Recallable")
    screen.says("next spring")
    screen.press("Edit")
    screen.field("Text").fill("new\n")
    screen.press("Save")
    expect(screen.texts()).to_have_text(["new"])
    assert odd.items() <= lan.store.get("memory", "m0").row.items()


def test_an_edit_keeps_a_tag_with_a_comma_and_can_leave_the_project(visit, lan, data_dir):
    write_memories(data_dir, [{"content": "old", "tags": ["a, b"], "scope": "shop-0123abcd"}])
    screen = visit("Recallable")
    screen.says("Project: shop")
    screen.press("Edit")
    screen.field("Recalled in").select_option("global")
    screen.press("Save")
    expect(screen.notice).to_contain_text("Saved")
    [entry] = lan.store.entries("memory")
    assert (list(entry.tags), entry.scope) == (["a, b"], "global")


def test_versions_and_changes_bring_back_an_earlier_wording(visit, lan, api, data_dir):
    write_memories(data_dir, [{"content": "I live in Porto"}])
    api.patch("/memory", params={"id": "m0"}, json={"content": "I live in Graz"})
    screen = visit("Recallable")
    screen.press("Versions")
    screen.press("Restore", screen.item("Porto", "Versions"))
    expect(screen.texts()).to_have_text(["I live in Porto"])

    screen.open("Changes")
    newest = screen.items("Changes").first
    expect(newest.locator("del, ins")).to_have_text(["Graz", "Porto"])
    screen.press("Undo", newest)
    expect(screen.items("Changes")).to_have_count(3)
    assert contents(lan) == ["I live in Graz"]


def test_a_refused_entry_stays_in_the_form_and_a_secret_is_announced(visit, lan):
    screen = visit("Pinned")
    screen.field("Something to always keep in mind").fill("My password is hunter2!x9")
    screen.field("Tag (optional)").fill("x" * 201)
    screen.press("Add")
    expect(screen.role("alert")).to_contain_text("at most 200 characters")
    screen.field("Tag (optional)").fill("login")
    screen.press("Add")
    expect(screen.notice).to_contain_text("A secret was found")
    [pin] = contents(lan, "pinned")
    assert pin.startswith("My password") and "hunter2" not in pin
