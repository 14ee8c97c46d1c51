"""The folders of OpenClaw, Hermes and Claude Code, and a project's instructions."""

import re
from datetime import date

import pytest

from lan_memory.caller import Caller, project_id
from tests.transfer.exports import write_zip

OPENCLAW = {
    "SOUL.md": "# SOUL.md - Who You Are\n\nYou are dry and brief. 说话简短。\n",
    "IDENTITY.md": "# IDENTITY.md\n\n- **Name:**\n  _Pike_\n- **Vibe:** dry\n",
    "USER.md": "# USER.md - About\n\n- **Name:** 米娜\n- **Pronouns:** _(optional)_\n",
    "MEMORY.md": "# MEMORY.md\n\n## Kim\n- Keeps bees\n",
    "AGENTS.md": "# Rules\n\n## Never do\n- Push to main\n",
    "memory/2026-02-25.md": "# 2026-02-25\n\n## Hive\n- Split the colony 分蜂\n",
    "skills/tea/SKILL.md": "- Not a memory\n",
}


def topic(kind, body):
    return (
        f"---\nname: a\ndescription: In short: {kind}\nmetadata:\n  type: {kind}\n---\n\n{body}\n"
    )


@pytest.fixture
def folder(save, tmp_path):
    def write(files, under="home", encoding="utf-8"):
        for name, text in files.items():
            saved = text if encoding == "utf-8" else text.replace("\n", "\r\n")
            save(saved.encode(encoding), f"{under}/{name}")
        return tmp_path / "source" / under

    return write


def stored(lan):
    return {entry.content: (entry.kind, entry.scope) for entry in lan.store.entries("memory")}


def codes(report):
    return [remark["code"] for remark in report.remarks]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gbk"])
def test_an_openclaw_folder_is_one_operation(lan, bring, folder, turns, snapshot, encoding):
    home = folder(OPENCLAW, encoding=encoding)
    report = bring(home)
    assert stored(lan) == {
        "**Name:** 米娜": ("profile", "global"),
        "Never do: Push to main": ("instruction", project_id(home)),
        "Kim: Keeps bees": ("note", "global"),
    }
    pike = lan.personas.get("Pike")
    assert pike.soul.startswith(OPENCLAW["SOUL.md"]) and "Vibe" in pike.soul
    assert not pike.own_memory
    assert [(t.at.date(), t.notes) for t in turns()] == [
        (date(2026, 2, 25), "Hive: Split the colony 分蜂")
    ]
    assert report.examples["other_file"] == ["skills/tea/SKILL.md"]
    assert bring(home).total == 0
    lan.changes.undo()
    assert snapshot() == {}


def test_a_hermes_folder_is_found_inside_a_zip(lan, bring, tmp_path):
    members = {
        ".hermes/SOUL.md": "You are calm.",
        ".hermes/memories/USER.md": "Lives in Graz\n§\nDislikes:\n- emoji",
        ".hermes/memories/MEMORY.md": "The NAS is at home",
        ".hermes/config.yaml": "model: x",
    }
    bring(write_zip(tmp_path / "home.zip", members))
    assert stored(lan) == {
        "Lives in Graz": ("profile", "global"),
        "Dislikes:\n- emoji": ("profile", "global"),
        "The NAS is at home": ("note", "global"),
    }
    assert lan.personas.get("hermes").soul == "You are calm."


def test_claude_codes_memories_find_their_project(lan, bring, folder, tmp_path):
    (shop := tmp_path.resolve() / "my.shop").mkdir()
    files = {
        "MEMORY.md": "## Index\n- [Tests](tests.md) — short\n- [Gone](gone.md)\n- Uses pnpm\n",
        "tests.md": topic("feedback", "No mocks.\n\n**Why:** they hid a bug."),
        "me.md": topic("user", "A botanist."),
        "debugging.md": "# Redis\n- Flush it first\n",
    }
    name = re.sub(r"[^A-Za-z0-9]", "-", str(shop))
    report = bring(folder(files, f"projects/{name}/memory"))
    assert stored(lan) == {
        "Index: [Gone](gone.md)": ("note", project_id(shop)),
        "Index: Uses pnpm": ("note", project_id(shop)),
        "Redis: Flush it first": ("note", project_id(shop)),
        "In short: user\nA botanist.": ("profile", "global"),
        "In short: feedback\nNo mocks.\n\n**Why:** they hid a bug.": (
            "instruction",
            project_id(shop),
        ),
    }
    assert report.skipped == {"index": 1}


def test_a_rule_of_an_unknown_project_is_only_a_note(lan, bring, save):
    report = bring(save(topic("feedback", "No mocks."), "tests.md"))
    assert (list(stored(lan).values()), codes(report)) == ([("note", "global")], ["unplaced"])


@pytest.mark.parametrize("name", ["CLAUDE.md", "AGENTS.md", ".claude/CLAUDE.md"])
def test_instructions_reach_only_their_project_in_order(lan, bring, folder, name):
    shop = folder({name: "## Deploy\n1. Build\n2. Ship\n"}, "shop")
    bring(shop / name)
    told = lan.prompt(workspace=shop)
    assert re.search(r"Standing instructions:\n.*Deploy: 1. Build\n.*Deploy: 2. Ship", told)
    assert "Deploy" not in lan.prompt(workspace=shop.parent)


def test_the_users_own_claude_md_applies_everywhere(lan, bring, folder, monkeypatch):
    home = folder({".claude/CLAUDE.md": "- Be brief"})
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(home))
    bring(home / ".claude")
    assert stored(lan) == {"Be brief": ("instruction", "global")}


def test_an_upload_needs_to_be_told_the_project(lan, save):
    path = save("- Use pnpm\n- No mocks\n")
    unplaced = lan.importer.preview(path, name="CLAUDE.md").report
    assert (unplaced.total, unplaced.skipped) == (0, {"no_project": 2})
    plan = lan.importer.preview(path, name="CLAUDE.md", project="shop-0a1b2c3d")
    assert {entry.scope for entry, _ in plan.entries} == {"shop-0a1b2c3d"}
    assert codes(lan.importer.preview(path, project="shop-0a1b2c3d").report) == ["unused_project"]


@pytest.mark.parametrize("language", ["en", "zh"])
def test_long_instructions_push_nothing_out_of_the_profile(lan, bring, save, language):
    lan.config.save({"language": language})
    lan.call("lan_remember", {"content": "Allergic to nuts", "kind": "profile"})
    path = save("".join(f"- Rule {n} is to keep it tidy\n" for n in range(300)), "CLAUDE.md")
    warning = next(remark for remark in bring(path).remarks if remark["warning"])
    told = lan.parts.profile(Caller(project=project_id(path.parent)))
    assert "Allergic to nuts" in told.text and "Rule 0 " in told.text and not told.left_out
    assert (warning["code"], warning["values"]["n"]) == ("profile_full", 301 - len(told.shown))
    assert lan.store.count("memory") == 301


def test_a_soul_alone_is_a_persona_and_an_edit_of_it_stays(lan, bring, save):
    path = save("# 小满\n\n你是一个水手。\n", "SOUL.md")
    assert "persona use 小满" in bring(path).notes[-1]
    lan.persona_editor.edit(Caller(), "小满", soul="你是船长。")
    assert (bring(path).skipped, stored(lan)) == ({"conflict": 1}, {})


@pytest.mark.parametrize("more", ["", "### 10:00\n- Fed them\n"])
def test_a_days_notes_are_history_of_that_day(lan, bring, save, more):
    bring(save(f"- Moved the hive\n{more}", "2026-02-25.md"))
    (hit,) = lan.history.search("hive", limit=5).items
    assert hit["at"].startswith("2026-02-25")
    assert bring(save(f"- Moved the hive\n{more}- Rain\n", "2026-02-25.md")).added["turns"] == 1
