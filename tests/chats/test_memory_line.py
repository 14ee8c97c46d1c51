"""What stands under each reply. The bench numbers its turns from 1, as a host would name them."""

import pytest

from lan_memory import Caller
from lan_memory.chats import receipts
from lan_memory.edges.memory_line import chat_view
from lan_memory.memory.fields import Fields
from tests.support.entries import erase_chat, pin, purge, remember

USER = Caller("settings")
OBOE = ("lan_remember", {"content": "The user plays the oboe"})


def lines(bench, chat="a"):
    return {line["turn"]: line for line in chat_view(bench.lan, chat)["turns"]}


def shown(bench, part, chat="a"):
    by_turn = {
        turn: [i["content"] for i in line[part]] for turn, line in lines(bench, chat).items()
    }
    return {turn: texts for turn, texts in by_turn.items() if texts}


def learn(bench, quote, content, **more):
    fact = {"message": 1, "quote": quote, "content": content, "kind": "profile", "scope": "global"}
    bench.use_model({"facts": [fact | more]})
    bench.turn(f"By the way, {quote}. Can you fix my css?")
    assert chat_view(bench.lan, "a")["waiting"]
    bench.lan.learn()
    assert not chat_view(bench.lan, "a")["waiting"]


def undo(bench, item):
    assert item["undo"]
    for request in item["undo"]:
        bench.changes.undo(request["operation"], USER, request["ids"])


def test_a_learned_fact_outlasts_a_restart_and_its_correction_moves_it_to_the_later_turn(bench):
    learn(bench, "I live in Leeds", "Lives in Leeds")
    bench.restart()
    [item] = lines(bench)["1"]["remembered"]
    assert (item["how"], item["content"]) == ("learned", "Lives in Leeds")

    learn(bench, "I moved to York", "Lives in York", replaces=item["id"])
    assert shown(bench, "remembered") == {"2": ["Lives in York"]}
    [item] = lines(bench)["2"]["remembered"]
    assert (item["how"], item["before"]) == ("corrected", "Lives in Leeds")
    undo(bench, item)
    assert shown(bench, "remembered") == {"1": ["Lives in Leeds"]}


def test_the_route_gives_the_same_view(lan, api):
    remember(lan, "Lives in Leeds", kind="profile")
    chat = Caller("dsh", "a")
    lan.begin_turn(chat, "Remember that I play the oboe")
    lan.call(*OBOE, chat)
    lan.end_turn(chat, 1, "Remember that I play the oboe", ["I will."])
    view = api.get("/chats/turns", params={"session": "a"}).json()
    assert view == chat_view(lan, "a")
    assert [len(view["turns"][0][part]) for part in ("remembered", "profile")] == [1, 1]


def test_an_earlier_wording_that_was_forgotten_is_not_shown(bench):
    old = remember(bench.lan, "Lives in Leeds")
    bench.turn("I moved", "Noted.", ("lan_update", {"id": old, "content": "Lives in York"}))
    bench.lan.call("lan_forget", {"keyword": "Leeds"})
    assert shown(bench, "remembered") == {"1": ["Lives in York"]}
    assert "Leeds" not in str(lines(bench))


def test_undo_takes_back_both_the_tools_fact_and_what_learning_added_to_it(bench):
    fact = {"message": 1, "quote": "I play the oboe", "content": OBOE[1]["content"]}
    bench.use_model({"facts": [fact | {"kind": "profile", "scope": "global", "cues": ["music"]}]})
    bench.turn("Remember that I play the oboe", "I will.", OBOE)
    bench.lan.learn()
    [item] = lines(bench)["1"]["remembered"]
    assert (item["how"], len(item["undo"])) == ("saved", 2)
    undo(bench, item)
    assert bench.contents("memory") == []


def test_undo_of_one_fact_leaves_another_of_the_same_operation(bench):
    bench.set(inbox_auto_accept=True)
    bench.turn("I live in Porto. I am allergic to walnuts.")
    first, second = lines(bench)["1"]["remembered"]
    undo(bench, first)
    assert bench.contents("memory") == [second["content"]]


def test_what_is_edited_stays_shown_and_can_no_longer_be_undone(bench):
    bench.turn("Note these", "Done.", OBOE, ("lan_pin", {"tag": "name", "content": "Call me Rob"}))
    for item in lines(bench)["1"]["remembered"]:
        bench.lan.memories.edit(item["layer"], item["id"], Fields(f"{item['content']}!"), USER)
    after = [(item["content"], item["undo"]) for item in lines(bench)["1"]["remembered"]]
    assert after == [("The user plays the oboe!", []), ("Call me Rob!", [])]


def test_a_store_that_is_told_whole_is_named_once_and_later_only_its_news(bench):
    pin(bench.lan, "name", "Call me Rob")
    remember(bench.lan, "The user's bicycle is green")
    bench.turn("Hello")
    bench.turn("What colour is my bicycle?", "Green.", OBOE)
    bench.turn("Go on")
    remember(bench.lan, "The user's piano is a Bechstein")
    bench.turn("And then?")
    assert shown(bench, "recalled") == {}
    assert shown(bench, "profile") == {
        "1": ["Call me Rob", "The user's bicycle is green"],
        "4": ["The user's piano is a Bechstein"],
    }


def test_recall_the_agenda_and_a_search_each_count_as_given(bench):
    bench.set(profile_bytes=0)
    bicycle, piano, dentist = "The bicycle is green", "The piano is a Bechstein", "Dentist visit"
    for content in (bicycle, piano):
        remember(bench.lan, content)
    remember(bench.lan, dentist, kind="plan", on="2026-03-15")
    bench.turn("Good morning")
    bench.turn("What colour is my bicycle?")
    bench.turn("Look it up", "Found.", ("lan_recall", {"query": "piano"}))
    assert shown(bench, "recalled") == {"1": [dentist], "2": [bicycle], "3": [piano]}


@pytest.mark.parametrize("goes", ["forgotten", "purged"])
def test_no_text_is_kept_so_what_goes_is_gone_from_every_line(bench, goes):
    entry = remember(bench.lan, "The user keeps quokkas", kind="profile")
    bench.turn("Hello")
    assert shown(bench, "profile") == {"1": ["The user keeps quokkas"]}
    assert not [name for name in bench.holding("quokkas") if "receipts" in name]
    if goes == "purged":
        purge(bench.lan, entry)
    else:
        bench.lan.forgetting.remove("memory", entry, USER)
    assert lines(bench) == {}


def test_an_erased_chat_takes_its_file_and_a_late_report_does_not_bring_it_back(bench):
    bench.say("Plan my week, please", turn="first")
    bench.say("Plan my month, please", chat="b")
    erase_chat(bench.lan, "a")
    bench.say("Plan my week, please", turn="first")
    assert len(list((bench.root / "chats" / "receipts").iterdir())) == 1
    assert bench.lan.chats.receipts.of("b")


def test_of_a_private_turn_not_even_the_ids_are_kept(bench):
    bench.set(profile_bytes=0)
    entry = remember(bench.lan, "The bicycle is green")
    bench.turn("What colour is my bicycle?", "Green.", ("lan_off_record", {}))
    assert lines(bench)["1"]["private"]
    assert not [name for name in bench.holding(entry) if "receipts" in name]


def test_with_the_switch_off_only_standing_instructions_show(bench):
    bench.set(memory_line=False)
    remember(bench.lan, "The bicycle is green")
    learn(bench, "I live in Leeds", "Lives in Leeds")
    learn(bench, "never use emoji", "Never use emoji", kind="instruction")
    assert list(lines(bench)) == ["2"]
    assert shown(bench, "remembered") == {"2": ["Never use emoji"]}


def test_a_chats_file_is_bounded(bench, monkeypatch):
    monkeypatch.setattr(receipts, "MOST_TURNS", 3)
    monkeypatch.setattr(receipts, "MOST_IDS", 2)
    for number in range(5):
        remember(bench.lan, f"Locker {number} is rusty")
        bench.turn(f"Tell me joke number {number}")
    kept = [(each.host, len(each.profile)) for each in bench.lan.chats.receipts.of("a")]
    assert kept == [("3", 0), ("4", 1), ("5", 1)]


def test_a_damaged_file_fails_no_turn(bench):
    bench.turn("Plan my week, please")
    [path] = (bench.root / "chats" / "receipts").iterdir()
    path.write_text("{torn")
    assert lines(bench) == {}
    bench.turn("Remember that I play the oboe", "I will.", OBOE)
    assert list(shown(bench, "remembered")) == ["2"]
