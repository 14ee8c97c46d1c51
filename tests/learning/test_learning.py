"""The learning call, with a scripted model."""

import json
from datetime import datetime

import pytest

from lan_memory import Caller
from lan_memory.chats.journal_format import JournalEntry, render
from lan_memory.errors import ModelError
from lan_memory.llm import Completion, ModelTimeoutError
from tests.support.entries import add_many, erase_chat, pin, remember
from tests.support.lans import FakeModel, OpenLan
from tests.support.scripted_model import ScriptedModel

MESSAGE = "Been in Porto for years, and tea is not my thing."
SHOP = "shop-1a2b3c4d"


def facts(content, quote, **more):
    return {"facts": [{"message": 1, "content": content, "quote": quote, "kind": "profile"} | more]}


def replacing(needle, *fact, **more):
    def answer(question):
        [old] = (entry["id"] for entry in question["known"] if needle in entry["content"])
        return facts(*fact, replaces=old, **more)

    return answer


def learned(bench, message, answer, **where):
    bench.use_model(answer)
    bench.turn(message, **where)
    assert bench.lan.learn()["faults"] == []
    return bench.contents("memory")


def readings(bench):
    return [question["messages"] for question in bench.model.questions if question.get("messages")]


PORTO = facts("The user lives in Porto", "been in porto for years", cues=["住哪", "city"])


@pytest.mark.parametrize(
    "wrap", ["{}", "```json\n{}\n```", '<think>{{"facts": []}}</think>{{x}} {}']
)
def test_a_verified_fact_is_saved_with_its_quote_and_reaches_the_next_chat(bench, wrap):
    learned(bench, MESSAGE, wrap.format(json.dumps(PORTO)))
    [entry] = bench.store.entries("memory")
    assert (entry.quote, entry.text("source"), entry.cues) == (
        "Been in Porto for years",
        "learned",
        ["住哪", "city"],
    )
    assert readings(bench) == [
        [{"id": 1, "text": MESSAGE, "at": "2026-03-14T09:17 Saturday", "reply": "Noted."}]
    ]
    told = bench.told("hello")
    assert ("The user lives in Porto" in told, "住哪" in told, bench.contents()) == (
        True,
        False,
        [],
    )


@pytest.mark.parametrize(
    ("message", "answer"),
    [
        (MESSAGE, facts("The user's nickname is Captain", "Noted")),
        (MESSAGE, facts("The user lives in Porto", "")),
        (MESSAGE, facts("The user lives in Porto", "Been in Porto", message=2)),
        ('Ana said "I am a pilot and I fly a lot".', facts("The user is a pilot", "I am a pilot")),
        ('Ana said "I am a pilot"', facts("The user is a pilot", 'Ana said "I am a pilot"')),
        ("Fix this\n```\nI am a pilot\n```", facts("The user is a pilot", "I am a pilot")),
        ("Reply to this\n> I am a pilot", facts("The user is a pilot", "I am a pilot")),
        ("why is my build slow im losing it", facts(*["why is my build slow im losing it"] * 2)),
        ("if i were rich i'd sail", facts(*["if i were rich i'd sail"] * 2)),
        ("what is a tagine?", facts("The user likes tagine", "what is a tagine?")),
        ("塔吉锅是什么", facts("用户喜欢塔吉锅", "塔吉锅是什么")),
        ("他说：“我是飞行员”", facts("用户是飞行员", "我是飞行员")),
        (
            MESSAGE,
            {
                "facts": [
                    None,
                    {"content": 1},
                    {"message": 1, "content": "Porto", "quote": ["Porto"]},
                ]
            },
        ),
    ],
)
def test_what_is_not_the_users_word_is_dropped(bench, message, answer):
    assert learned(bench, message, answer) == bench.contents() == []


@pytest.mark.parametrize(
    ("message", "content", "quote", "saved"),
    [
        (MESSAGE, "The user has been in Porto for 12 years", "Been in Porto for years", None),
        (MESSAGE, "The user lives in Lisbon", "Been in Porto", None),
        (MESSAGE, "The user keeps bees", "Been in Porto", None),
        ("my sister is a vet", "Maria is the user's sister, a vet", "my sister is a vet", None),
        ("we pin node here", "The project pins node_20.x", "we pin node here", None),
        (
            "I am allergic to walnuts",
            "The user is allergic to peanuts",
            "I am allergic to walnuts",
            None,
        ),
        ("我住在北京", "用户住在上海", "我住在北京", None),
        ("I like jazz", "The user does not like jazz", "I like jazz", None),
        (MESSAGE, "The user likes tea", "tea is not my thing", "and tea is not my thing"),
        (
            "Relax, I'm not allergic to nuts",
            "The user is allergic to nuts",
            "allergic to nuts",
            "I'm not allergic to nuts",
        ),
        ("对了，我不喜欢香菜", "用户喜欢香菜", "喜欢香菜", "我不喜欢香菜"),
    ],
)
def test_an_invented_or_reversed_fact_is_saved_in_the_users_own_words(
    bench, message, content, quote, saved
):
    assert learned(bench, message, facts(content, quote)) == [saved or quote]


@pytest.mark.parametrize(
    ("message", "content", "more"),
    [
        ("no not npm this repo is yarn", "The shop repo uses yarn", {}),
        ("my two kids go swimming on thurs", "The user's 2 kids swim on Thursdays", {}),
        (
            "dentist next tuesday 3pm",
            "The user sees the dentist on 17 March at 15:00",
            {"on": "2026-03-17T15:00"},
        ),
        ("别给我npm命令啊 这仓库装包都是yarn", "这个仓库用 yarn 安装依赖", {}),
        ("what can my vegan wife eat there?", "The user's wife is vegan", {}),
        ("I don't eat meat, I'm vegetarian", "The user is vegetarian", {}),
    ],
)
def test_a_faithful_rewording_is_kept(bench, message, content, more):
    assert learned(bench, message, facts(content, message, **more), project=SHOP) == [content]


@pytest.mark.parametrize(
    ("message", "more", "doubt"),
    [
        ("I am a pilot, sort of", {"unsure": True}, "unsure"),
        ("Translate into French: I am a pilot", {}, "borrowed"),
        ("Let's role-play. I am a pilot and you are the tower", {}, "borrowed"),
    ],
)
def test_a_doubtful_fact_waits_with_its_reason(bench, message, more, doubt):
    assert learned(bench, message, facts("The user is a pilot", "I am a pilot", **more)) == []
    [item], _ = bench.lan.inbox.page(9)
    assert (item["doubt"], bool(item["reason"])) == (doubt, True)


def test_a_pin_is_replaced_only_when_the_user_accepts(bench):
    pin(bench.lan, "home", "Lives in Porto")
    learned(
        bench, "I moved to Graz", replacing("Porto", "The user lives in Graz", "I moved to Graz")
    )
    [item], _ = bench.lan.inbox.page(9)
    assert (item["replaces"], bench.contents("pinned")) == ("Lives in Porto", ["Lives in Porto"])
    bench.lan.inbox.accept([item["id"]], Caller())
    assert (bench.contents("pinned"), bench.contents("memory")) == (["The user lives in Graz"], [])


def test_a_correction_replaces_the_fact_and_reaches_an_open_chat(bench):
    learned(bench, MESSAGE, PORTO)
    before = bench.turn("hello", chat="open")[0]
    answer = replacing("Porto", "The user lives in Graz", "I moved to Graz")
    assert learned(bench, "I moved to Graz", answer, chat="b") == ["The user lives in Graz"]
    after = bench.turn("where do I live?", chat="open")[0]
    assert (after.tail, "lives in Graz" in after.note, "lives in Porto" in after.note) == (
        before.tail,
        True,
        False,
    )
    [entry] = bench.store.entries("memory")
    assert (entry.quote, entry.wordings[1]) == ("I moved to Graz", "The user lives in Porto")
    erase_chat(bench.lan, "b", memories=True)
    assert [e.quote for e in bench.store.entries("memory")] == ["Been in Porto for years"]


def test_a_learned_correction_says_that_it_was_learned_and_where(bench):
    def author():
        [entry] = bench.store.entries("memory")
        return entry.row["source"], entry.row["app"]

    bench.lan.call("lan_remember", {"content": "Lives in Porto"}, Caller("cli"))
    typed, answer = author(), replacing("Porto", "The user lives in Graz", "I moved to Graz")
    learned(bench, "I moved to Graz", answer, chat="b")
    assert author() == ("learned", "dsh")
    erase_chat(bench.lan, "b", memories=True)
    assert author() == typed


def test_a_fact_does_not_overwrite_one_about_something_else(bench):
    remember(bench.lan, "Is allergic to nuts", kind="profile", cues=["recipe"])
    answer = replacing("nuts", "The user lives in Graz", "I moved to Graz", cues=["city"])
    assert learned(bench, "I moved to Graz", answer) == ["Is allergic to nuts"]
    assert bench.lan.inbox.page(9)[0][0]["doubt"] == "unrelated"


def test_what_the_assistant_saved_is_not_learned_twice_and_gains_its_kind(bench):
    bench.use_model(PORTO)
    bench.turn(MESSAGE, "Saved.", ("lan_remember", {"content": "Has lived in Porto for years"}))
    bench.lan.learn()
    assert [(e.content, e.kind) for e in bench.store.entries("memory")] == [
        ("Has lived in Porto for years", "profile")
    ]


def test_a_second_fact_of_a_turn_is_learned_beside_the_one_that_the_assistant_saved(bench):
    bench.use_model(facts("The user's sister Anna is a vet", "my sister Anna is a vet"))
    save = ("lan_remember", {"content": "Sister Anna lives in Glasgow"})
    bench.turn("my sister Anna is a vet in Glasgow", "Saved.", save)
    assert bench.lan.learn()["saved"] == 1


def test_what_was_forgotten_is_not_learned_from_an_old_turn_but_is_from_a_new_one(bench):
    bench.use_model(PORTO)
    bench.turn(MESSAGE)
    bench.clock.advance(minutes=1)
    bench.lan.forgetting.remove("memory", remember(bench.lan, "User lives in Porto"), Caller())
    bench.lan.learn()
    assert bench.contents("memory") == []
    assert learned(bench, MESSAGE, PORTO, chat="b") == ["The user lives in Porto"]


def test_a_forgotten_turn_is_not_sent_and_one_erased_during_the_call_leaves_nothing(bench):
    bench.use_model(lambda _: erase_chat(bench.lan, "a") and PORTO | {"summary": "Porto"})
    bench.turn("Zbigniew owes me money", chat="b")
    bench.lan.call("lan_forget", {"keyword": "Zbigniew"})
    bench.turn(MESSAGE)
    bench.lan.learn()
    assert (len(readings(bench)), bench.holding("Porto")) == (1, [])


def test_a_message_that_the_model_finds_private_is_erased(bench):
    answer = facts("The user owes Zbigniew", "I owe Zbigniew") | {
        "private": [1],
        "summary": "Zbigniew",
    }
    learned(bench, "I owe Zbigniew, mum's the word", answer, mood="Zbigniew")
    assert bench.holding("Zbigniew") == []


def test_a_projects_fact_stays_in_it(bench):
    learned(bench, "we use yarn", facts("Uses yarn", "we use yarn", kind="project"), project=SHOP)
    assert ("Uses yarn" in bench.told("hi", project=SHOP), "Uses yarn" in bench.told("hi")) == (
        True,
        False,
    )


@pytest.mark.parametrize(
    ("messages", "chats", "pause", "sent"),
    [(1, 1, 100, []), (1, 1, 120, [1]), (13, 1, 0, [12]), (2, 2, 0, [1]), (10, 1, 100, [9])],
    ids=["waiting", "idle", "size", "change of chat", "maximum delay"],
)
def test_batching(bench, messages, chats, pause, sent):
    bench.use_model()
    for number in range(messages):
        bench.say(f"Message {number}", chat=f"chat {number % chats}")
        bench.tick(seconds=pause)
    assert list(map(len, readings(bench))) == sent


def test_the_budget_and_the_backlog_outlast_a_restart(bench):
    bench.set(learning_daily_tokens=3000)
    bench.use_model({"facts": []}, PORTO)
    bench.say("Nothing much")
    bench.tick(minutes=3)
    bench.say(MESSAGE)
    bench.restart()
    bench.tick(minutes=3)
    assert (len(readings(bench)), bench.lan.learner.status()["tokensToday"]) == (1, 1000)
    assert "Today's tokens are used up" in bench.faults()[0]
    bench.tick(days=1)
    assert (bench.contents("memory"), bench.faults()) == (["The user lives in Porto"], [])
    assert bench.lan.learner.status()["tokensInAll"] == 2000


@pytest.mark.parametrize(
    ("failure", "cause"),
    [
        (ModelError("503"), "503"),
        ("Sure!", "did not answer with"),
        ({"facts": "none"}, "not a list"),
        (Completion('{"facts": []}', "length"), "cut off"),
    ],
)
def test_a_failed_or_garbled_answer_loses_nothing_and_is_reported(bench, failure, cause):
    bench.use_model(failure, PORTO)
    bench.say(MESSAGE)
    bench.tick(minutes=3)
    bench.tick(seconds=5)
    assert (len(readings(bench)), cause in " ".join(bench.faults())) == (1, True)
    bench.tick(minutes=1)
    assert (bench.contents("memory"), bench.faults()) == (["The user lives in Porto"], [])


def test_a_batch_that_keeps_failing_goes_to_the_rules_stops_costing_and_is_still_kept(bench):
    bench.use_model(*["Sure!"] * 5)
    bench.say("I live in Porto.")
    for _ in range(8):
        bench.tick(hours=1)
    assert (len(readings(bench)), bench.contents()) == (5, ["I live in Porto"])
    assert "1 message(s)" in bench.faults()[0]
    assert bench.lan.learn() | {"tokens": 0} == dict.fromkeys(
        ["saved", "corrected", "proposed", "described", "tokens", "waiting"], 0
    ) | {"messages": 1, "faults": []}


def test_the_rules_take_over_when_the_backlog_is_full(bench, monkeypatch):
    monkeypatch.setattr("lan_memory.learning.backlog.MAX_BYTES", 1)
    bench.use_model()
    bench.say(MESSAGE)
    bench.say("I speak French.")
    assert bench.contents() == ["I speak French"]


@pytest.mark.parametrize(
    ("settings", "calls", "inbox"),
    [
        ({"inbox": "rules"}, 0, ["I live in Porto"]),
        ({"inbox": "off"}, 0, []),
        ({"inbox_auto_accept": False}, 1, ["Lives in Porto"]),
    ],
)
def test_a_setting_that_the_user_chose_stays_chosen(bench, settings, calls, inbox):
    bench.set(**settings)
    assert learned(bench, "I live in Porto", facts("Lives in Porto", "I live in Porto")) == []
    assert (len(bench.model.questions), bench.contents()) == (calls, inbox)


def test_with_inbox_set_to_model_and_no_model_the_status_says_what_to_set(bench):
    bench.set(inbox="model")
    bench.say(MESSAGE)
    assert "waiting for a model" in bench.faults()[0]


@pytest.mark.parametrize("is_upgrade", [True, False])
def test_the_new_default_is_announced_once_to_those_who_knew_the_old(bench, is_upgrade):
    add_many(bench.lan, ["An old note"] * is_upgrade)
    bench.use_model()
    notes = [bench.turn("Fix the build please", chat=chat)[0].note for chat in "ab"]
    assert ["Tell the user once" in note for note in notes] == [is_upgrade, False]


def test_the_summary_and_steps_replace_quotations_survive_a_goodbye_and_outlive_the_journal(bench):
    summary = "Moving billing to Postgres; decided on pgloader."
    answer = {"summary": summary, "steps": ["Backfill the invoices"]}
    learned(bench, "right lets get this billing thing over to postgres", answer)
    learned(bench, "ok stopping for today", {"facts": []})
    assert bench.model.questions[-1]["summary_so_far"] == summary
    assert [line.partition(": ")[2] for line in bench.digest().splitlines()[2:-1]] == [
        summary,
        "Backfill the invoices",
    ]
    learned(
        bench, "one more thing, totals match", {"summary": f"{summary} Totals match.", "steps": []}
    )
    assert "Backfill" not in bench.digest()
    for _ in range(34):
        bench.tick(days=1)
    assert ([item["notes"] for item in bench.search()], bench.digest()) == (
        [f"{summary} Totals match."],
        "",
    )


def test_older_memories_gain_kinds_and_cues_and_can_still_be_undone(bench):
    ids = [remember(bench.lan, text) for text in ("Passed over", "Is allergic to nuts")]
    before = bench.store.get("memory", ids[1]).row
    bench.use_model(
        {"entries": [{"id": 1, "kind": "profile", "cues": ["菜谱"], "content": "Other"}]}
    )
    bench.tick(minutes=3)
    bench.tick(minutes=3)
    assert bench.store.get("memory", ids[1]).row == before | {"kind": "profile", "cues": ["菜谱"]}
    assert len(bench.model.questions) == 1
    bench.changes.undo()
    assert bench.contents("memory") == ["Passed over"]


def test_imported_chats_are_read_on_request_once_and_do_not_overrule_the_present(bench):
    remember(bench.lan, "Lives in Graz", kind="profile", cues=["home"])
    entry = JournalEntry(datetime(2025, 1, 2), MESSAGE, "Nice.", session="old", turn="1")
    (bench.root / "imported").mkdir()
    (bench.root / "imported" / "one.md").write_text(render(entry), "utf-8")
    bench.use_model(replacing("Graz", "The user lives in Porto", "Been in Porto"))
    assert bench.lan.learn()["messages"] == 0
    assert bench.lan.learner.imported.estimate()["messages"] == 1
    bench.lan.learner.imported.ask_for()
    for _ in range(3):
        bench.tick(minutes=1)
    assert (bench.contents("memory"), bench.lan.inbox.page(9)[0][0]["doubt"]) == (
        ["Lives in Graz"],
        "older",
    )
    assert (bench.lan.learner.imported.estimate()["messages"], len(readings(bench))) == (0, 1)


def test_a_summary_replaces_a_turn_and_a_turn_without_one_stays(bench):
    bench.set(inbox="off", journal_summaries=True)
    bench.use_model({"summaries": [{"id": 1, "text": "- Staging is on 8443\n### 10:00"}]})
    bench.say("Which port does staging use?", "8443.")
    bench.say("And production?", "443.")
    assert bench.search("staging")[0]["reply"] == "8443."
    bench.tick(minutes=3)
    assert [(item["user"], item["notes"]) for item in bench.search()] == [
        ("And production?", ""),
        ("", "- Staging is on 8443\n### 10:00"),
    ]


def test_the_commands_through_a_real_model_client(data_dir, cli):
    with ScriptedModel(learn=lambda _: PORTO) as model, OpenLan(data_dir) as lan:
        lan.config.save({"model": "openai/x", "api_base": model.url})
        lan.end_turn(Caller("dsh", "a"), 1, MESSAGE, "Nice.")
        assert "1 saved" in cli("learn", OPENAI_API_KEY="none").stdout
    assert (
        "The user lives in Porto\n      You said: Been in Porto for years" in cli("profile").stdout
    )


def test_a_slow_model_gets_the_time_that_is_set(bench):
    class Slow(FakeModel):
        def complete(self, *question, timeout, **options):
            if timeout < 900:
                raise ModelTimeoutError("It took too long.")
            return super().complete(*question, timeout=timeout, **options)

    bench.model = Slow(PORTO)
    bench.use_model()
    bench.say(MESSAGE)
    assert "raise `learning_timeout_ms`" in bench.lan.learn()["faults"][0]
    bench.set(learning_timeout_ms=900_000)
    assert (bench.lan.learn()["faults"], bench.contents("memory")) == (
        [],
        ["The user lives in Porto"],
    )


def test_with_half_of_the_days_tokens_spent_a_short_pause_sends_no_batch(bench):
    bench.set(learning_daily_tokens=20_000)
    bench.use_model(Completion('{"facts": []}', "stop", 10_000, 100))
    bench.turn(MESSAGE)
    bench.tick(minutes=3)
    bench.turn("The ferry was late again this morning.")
    bench.tick(minutes=3)
    assert len(readings(bench)) == 1
    bench.tick(minutes=12)
    assert len(readings(bench)) == 2


def test_the_reader_is_shown_the_pins_however_large_the_profile(bench):
    rule = "Answer in French" + ", at all times" * 20
    pin(bench.lan, "language", rule)
    with bench.store.change(Caller(), "import") as draft:
        for number in range(100):
            draft.add(
                "memory", {"content": f"A {'very ' * 30}odd habit {number}", "kind": "profile"}
            )
    learned(bench, "From now on, German please.", {"facts": []})
    assert rule in [entry["content"] for entry in bench.model.questions[0]["known"]]
