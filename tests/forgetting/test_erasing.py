"""A purge and a chat's erasure take all that they should, and nothing else."""

import json
from datetime import datetime

import pytest

from lan_memory import Caller
from lan_memory.chats.journal_format import JournalEntry, render
from lan_memory.memory import rows
from lan_memory.memory.fields import Fields
from tests.support.entries import erase_chat, purge, remember, restore

GLASGOW, PENICILLIN = "Sister lives in Glasgow", "Sister is allergic to penicillin"


def saved_in(bench, chat, content):
    return bench.turn(
        "Here is some news", "Saved.", ("lan_remember", {"content": content}), chat=chat
    )[1][0]["id"]


def typed(bench, content):
    bench.clock.advance(minutes=2)
    return remember(bench.lan, content)


def merge(bench, ids, content):
    entries = [bench.store.get("memory", each) for each in ids]
    bench.clock.advance(minutes=2)
    with bench.store.change(Caller(), "dream") as draft:
        survivor = draft.replace(entries[0], rows.merged(entries, content, draft.at))
        for entry in entries[1:]:
            draft.remove(entry, into=survivor)
    return survivor.id


def as_format_1(bench):
    """Take out what format 1 did not record."""

    def old(value):
        if isinstance(value, dict):
            return {
                k: old(v) for k, v in value.items() if k not in ("origins", "merged", "turn_id")
            }
        return list(map(old, value)) if isinstance(value, list) else value

    for name in ("memory.jsonl", "history.jsonl", "mood.jsonl"):
        if (path := bench.root / name).exists():
            lines = [old(json.loads(line)) for line in path.read_text("utf-8").splitlines()]
            for line in lines:
                line.get("by", {}).pop("turn", None)
                for past in line.get("history", []):
                    past.pop("session", None)
            path.write_text("".join(json.dumps(line) + "\n" for line in lines), "utf-8")


def import_chat(bench, text, session="old"):
    entry = JournalEntry(
        datetime(2025, 1, 2, 3, 4), text, "Sure.", session=session, title="A title"
    )
    (bench.root / "imported" / "chatgpt").mkdir(parents=True, exist_ok=True)
    (bench.root / "imported" / "chatgpt" / f"{session}.md").write_text(render(entry), "utf-8")


@pytest.mark.parametrize("is_old", [False, True])
def test_a_purge_takes_the_turn_and_mood_behind_an_entry_and_not_their_neighbours(bench, is_old):
    bench.turn("Migrate the billing service to Postgres", mood="steady")
    save = ("lan_remember", {"content": "The user is allergic to walnuts"})
    _, [saved] = bench.turn("Plan dinners, given my walnut thing", "Done.", save, mood="walnut")
    bench.turn("Now rename the invoices table please", mood="brisk")
    as_format_1(bench) if is_old else None
    result = purge(bench.lan, saved["id"])
    assert (result["turns"], result["moods"], bench.holding("walnut")) == (1, 1, [])
    assert [mood.text for mood in bench.lan.moods.page(9)[0]] == ["Vibe: brisk", "Vibe: steady"]
    assert len(bench.search()) == 2


def test_an_erased_chats_mood_leaves_an_open_chat(bench):
    bench.turn("My scan is on Friday", mood="anxious about the scan")
    assert "scan" in bench.turn("Fix the build", chat="b")[0].tail
    erase_chat(bench.lan, "a")
    assert bench.holding("scan") == []
    assert "scan" not in "".join(bench.turn("And the tests", chat="b")[0])


@pytest.mark.parametrize("is_old", [False, True])
@pytest.mark.parametrize("chat_first", [True, False])
def test_a_merged_entry_falls_back_to_its_other_source(bench, chat_first, is_old):
    steps = [lambda: saved_in(bench, "a", GLASGOW), lambda: typed(bench, PENICILLIN)]
    ids = [step() for step in (steps if chat_first else steps[::-1])]
    merge(bench, ids, f"{GLASGOW} and is allergic to penicillin")
    as_format_1(bench) if is_old else None
    [cut] = bench.lan.purging.preview(bench.lan.purging.plan.chat("a", memories=True))["fallBack"]
    assert cut["becomes"] == [PENICILLIN]
    erase_chat(bench.lan, "a", memories=True)
    assert (bench.contents("memory"), bench.holding("Glasgow")) == ([PENICILLIN], [])
    assert bench.lan.trash.items() == []


def test_a_merge_of_merges_falls_apart_into_the_sources_that_are_left(bench):
    ids = [
        typed(bench, PENICILLIN),
        saved_in(bench, "a", GLASGOW),
        saved_in(bench, "b", "Sister plays oboe"),
    ]
    merge(bench, [merge(bench, ids[:2], "Glasgow sister, no penicillin"), ids[2]], "Glasgow oboist")
    erase_chat(bench.lan, "a", memories=True)
    assert sorted(bench.contents("memory")) == [PENICILLIN, "Sister plays oboe"]
    assert bench.holding("Glasgow") == []


@pytest.mark.parametrize("is_old", [False, True])
def test_what_a_chat_added_by_an_update_goes_and_the_rest_stays(bench, is_old):
    entry = typed(bench, PENICILLIN)
    update = ("lan_update", {"id": entry, "content": f"{PENICILLIN} and lives in Glasgow"})
    bench.turn("More news", "Saved.", update)
    as_format_1(bench) if is_old else None
    erase_chat(bench.lan, "a", memories=True)
    assert (bench.store.get("memory", entry).wordings, bench.holding("Glasgow")) == (
        [PENICILLIN],
        [],
    )


def test_a_fact_that_two_chats_said_outlasts_one_of_them(bench):
    assert saved_in(bench, "a", GLASGOW) == saved_in(bench, "b", GLASGOW)
    erase_chat(bench.lan, "a", memories=True)
    assert bench.contents("memory") == [GLASGOW]


@pytest.mark.parametrize(
    ("word", "said"),
    [
        ("Go", "Go is a good choice"),
        ("cat", "education on the cat command"),
        ("上海", "晚上海鲜吃什么好"),
    ],
)
def test_a_word_or_two_is_erased_nowhere_else_and_the_preview_names_where_it_stands(
    bench, word, said
):
    bench.turn(said, mood=said)
    typed(bench, word)
    [entry] = bench.lan.call("lan_forget", {"keyword": word})["trashIds"]
    preview = bench.lan.purging.preview(bench.lan.purging.plan.entries([entry]))
    assert (preview["traces"], preview["repeats"], preview["mentions"][0]["text"]) == ([], [], said)
    assert "journal/2026-03-14.md" in purge(bench.lan, entry)["files"]
    assert (bench.search()[0]["user"], bench.lan.moods.latest().mood.vibe) == (said, said)


def test_a_text_that_a_pin_once_displaced_is_another_fact(bench):
    import_chat(bench, "I write Python all day, and Python all night")
    with bench.store.change(Caller(), "pin") as draft:
        old = draft.add("pinned", {"tag": "language", "content": "I write Python all day"})
    with bench.store.change(Caller(), "pin") as draft:
        new = draft.replace(old, {"tag": "language", "content": "Rust"})
    purge(bench.lan, new.id)
    assert "[erased]" not in bench.search()[0]["user"]


def test_purging_a_copy_leaves_the_versions_of_a_live_entry(bench):
    live = typed(bench, "Meets the team on Monday")
    bench.lan.memories.edit(
        "memory", live, Fields("Meets the team on Friday"), Caller(), correction=True
    )
    copy = typed(bench, "Meets the team on Monday")
    bench.lan.forgetting.remove("memory", copy, Caller())
    assert purge(bench.lan, copy)["files"] == ["history.jsonl", "memory.jsonl"]
    assert len(bench.store.get("memory", live).wordings) == 2
    assert len(bench.changes.revisions("memory", live)) == 2


@pytest.mark.parametrize(
    ("stored", "said", "left"),
    [
        ("My PIN hint is blue heron.", "so my pin hint is Blue  Heron, ok", "so [erased], ok"),
        ("我对花生过敏", "對了，我對花生過敏！", "對了，[erased]！"),
    ],
)
def test_a_phrase_goes_in_any_case_script_or_ending(bench, stored, said, left):
    import_chat(bench, said)
    bench.turn("Tell me a joke about databases", mood=said)
    entry = typed(bench, stored)
    preview = bench.lan.purging.preview(bench.lan.purging.plan.entries([entry]))
    assert [repeat["kind"] for repeat in preview["repeats"]] == ["turn", "mood"]
    assert purge(bench.lan, entry)["files"] == []
    assert (bench.search(session="old")[0]["user"], bench.lan.moods.latest()) == (left, None)


def test_a_forgotten_wording_can_be_purged_from_the_revisions_too(bench):
    entry = typed(bench, "Is dating Marcus")
    bench.lan.call("lan_update", {"id": entry, "content": "Is single"})
    bench.lan.call("lan_forget", {"keyword": "Marcus"})
    purge(bench.lan, trash=True)
    assert (bench.contents("memory"), bench.holding("Marcus")) == (["Is single"], [])


def test_a_fact_from_an_erased_chat_is_learned_when_it_is_said_again(bench):
    bench.turn("I live in Porto.")
    assert erase_chat(bench.lan, "a")["proposals"] == 1
    bench.turn("I live in Porto.", chat="b")
    assert bench.contents() == ["I live in Porto"]


def test_an_imported_chat_is_listed_with_its_title_and_can_be_erased(bench):
    import_chat(bench, "Plan a trip to Zanzibar")
    import_chat(bench, "Plan a trip to Oslo", session="other")
    assert {(c["title"], c["imported"]) for c in bench.lan.chat_list.page(9)[0]} == {
        ("A title", True)
    }
    assert erase_chat(bench.lan, "old")["turns"] == 1
    assert (bench.holding("Zanzibar"), len(bench.search("Oslo"))) == ([], 1)


def test_a_preview_changes_nothing_and_the_command_shows_it_before_asking(lan, api, cli):
    chat = Caller("dsh", "a")
    lan.begin_turn(chat, "Plan dinners without walnuts")
    entry = lan.call("lan_remember", {"content": "Is allergic to walnuts"}, chat)["id"]
    lan.end_turn(chat, 1, "Plan dinners without walnuts", "Done.")
    backup = lan.backups.create().name
    preview = api.post("/purge", json={"ids": [entry], "preview": True}).json()
    assert (preview["entries"][0]["id"], preview["backups"]) == (entry, [backup])
    assert (
        api.delete("/chats", params={"session": "a", "preview": True}).json()["kept"][0]["id"]
        == entry
    )
    assert "turn of chat a: Plan dinners" in cli("purge", entry, code=1).stderr
    assert (lan.store.count("memory"), api.get("/history").json()["count"]) == (1, 1)


@pytest.mark.parametrize(
    ("first", "second", "merged"),
    [
        ("Keeps bees in Leeds", "keeps bees in Leeds.", "Keeps bees in Leeds"),
        ("我在利兹养蜜蜂", "我在利兹养蜜蜂。", "我在利兹养蜜蜂"),
        (GLASGOW, PENICILLIN, f"{GLASGOW} and is allergic to penicillin"),
    ],
)
def test_erasing_a_chat_spares_the_turn_of_the_one_it_was_merged_with(bench, first, second, merged):
    ids = [
        bench.turn(text, "Saved.", ("lan_remember", {"content": text}), chat=chat, mood=chat)[1][0]
        for chat, text in (("a", first), ("b", second))
    ]
    merge(bench, [each["id"] for each in ids], merged)
    erase_chat(bench.lan, "a", memories=True)
    assert [turn["user"] for turn in bench.search()] == [second] == bench.contents("memory")
    assert [record.session for record in bench.lan.moods.page(9)[0]] == ["b"]
    assert second in bench.told(second)


def test_a_restore_with_what_was_forgotten_shows_a_purged_entrys_turn_again(bench):
    entry, backup = saved_in(bench, "a", GLASGOW), bench.lan.backups.create().path
    purge(bench.lan, entry)
    restore(bench.lan, backup, with_forgotten=True)
    assert (bench.contents("memory"), len(bench.search("news"))) == ([GLASGOW], 1)
