"""What was said once reaches the model in real DSH. One host serves every test."""

import json

import pytest

from lan_memory import project_id
from tests.support.dsh import DshHome, assert_the_cache_holds, wait_until
from tests.support.lans import OpenLan
from tests.support.scripted_model import Reply, ScriptedModel

TOO_LONG = Reply("This model's maximum context length is exceeded.", status=400)
# At about 40,000 tokens.
EARLY_COMPACTION = {"id": "compaction-basic", "config": {"thresholdRatio": 0.04, "retainTokens": 0}}
NOTES = [
    "The user's bicycle is a green Brompton",
    "The user's dentist is Dr Okafor",
    "The user's piano is a Bechstein",
]


@pytest.fixture(scope="module")
def dsh(tmp_path_factory):
    home = DshHome(tmp_path_factory.mktemp("dsh"))
    home.run("git", "init")
    home.workspace /= "src"
    home.workspace.mkdir()
    home.add_buttons(EARLY_COMPACTION)
    home.env["DSH_LAN_FOCUS"] = "false"  # The digest would quote the other tests' chats.
    home.install()
    with OpenLan(home.data_dir) as lan:
        # Too long to be in the profile, and so notes are recalled as in a large store.
        for content in (*NOTES, "Lorem ipsum. " * 600):
            lan.call("lan_remember", {"content": content})
    with ScriptedModel() as model, home.sdk(model) as running:
        yield running
        assert "[lan-memory]" not in running.stderr


def learning(quote, content, replacing=None):
    """A model that finds this one fact."""

    def answer(question):
        known = [each["id"] for each in question["known"] if each["content"] == replacing]
        fact = {"quote": quote, "content": content, "kind": "profile", "scope": "global"}
        said = [each["id"] for each in question["messages"] if quote in each["text"]]
        return {"facts": [fact | {"message": n, "replaces": next(iter(known), None)} for n in said]}

    return answer


def learn(dsh, content):
    """A message in another chat ends the batch."""
    dsh.say(f"after {content}", "Please sort this list by its dates.", "Sorted.")
    wait_until(lambda: content in dsh.home.stored("memory.jsonl"))


def test_a_fact_said_in_passing_is_in_the_next_chat_and_a_correction_follows_it(dsh):
    leeds, york = "The user lives in Leeds", "The user lives in York"
    dsh.scripted.learn = learning("here in Leeds", leeds)
    assert dsh.say("a", "ugh, rain again here in Leeds. fix my css?", "Sure.").tool_results == []
    learn(dsh, leeds)
    assert leeds in dsh.say("b", "Hello", "Hi.").system

    dsh.scripted.learn = learning("we moved to York", york, replacing=leeds)
    dsh.say("a", "oh and we moved to York last month, so update the footer", "Done.")
    learn(dsh, york)
    assert york in dsh.say("b", "Any plans?", "A walk.").user_texts[-1]
    assert dsh.say("b", "Go on.", "Later.").text.count(york) == 1
    assert_the_cache_holds(dsh.requests("b"))
    fresh = dsh.say("c", "Hello", "Hi.").system
    assert york in fresh and leeds not in fresh


def test_a_subagent_gets_the_projects_instructions_and_nothing_personal(dsh):
    rule = "Run make check before each commit"
    dsh.call("lead", "lan_remember", content=rule, kind="instruction", scope="project")
    row = json.loads(dsh.home.stored("memory.jsonl").splitlines()[-1])
    assert row["scope"] == project_id(dsh.home.workspace.parent), "the repository, not src/"
    dsh.call("lead", "lan_remember", content="The user has asthma", kind="profile")
    dsh.call("lead", "lan_remember", content="Call the user Captain", kind="instruction")
    dsh.call("lead", "lan_remember", content="Ines is my reviewer", kind="person", scope="project")

    brief = "Count the files that mention a bicycle."
    before = len(dsh.requests("lead"))
    dsh.say("lead", "Delegate it.", Reply.call("subagent", description="Count", prompt=brief))
    child = wait_until(lambda: [r for r in dsh.scripted.requests if brief in r.user_texts[0]])[0]
    wait_until(lambda: len(dsh.requests("lead")) >= before + 3)  # The host has told of its end.
    assert rule in child.system
    personal = ("asthma", "Captain", "Ines is", "Brompton", "<mood>", "<lan-note>")
    assert [word for word in personal if word in child.text] == []


@pytest.mark.parametrize("chat", ["question last", "question first"])
def test_both_ends_of_a_long_paste_are_read(dsh, chat):
    paste = "".join(f"2026-03-14 09:15:{n % 60:02} INFO worker {n} ok\n" for n in range(1100))
    assert len(paste) > 40_000
    parts = [paste, "What colour is my bicycle?"]
    message = "\n".join(parts if chat == "question last" else reversed(parts))
    assert "green Brompton" in dsh.say(chat, message, "Green.").user_texts[-1]


@pytest.mark.parametrize("cause", ["pressure", "overflow", "overflow after a tool"])
def test_a_turn_in_which_the_host_compacts_has_its_recall_and_stays_one_turn(dsh, cause):
    paste = "waves " * (30_000 if cause == "pressure" else 3_000)
    pin = f"Mind the {cause} valve"
    first = dsh.say(cause, "Hello", "Hi.")
    dsh.call("elsewhere", "lan_pin", tag="sea", content=pin)
    assert (
        "Okafor" in dsh.say(cause, f"Who is my dentist?\n```\n{paste}\n```", "Dr O.").user_texts[-1]
    )

    question = f"Remind me of my dentist and my piano, under {cause}."
    script = {
        "pressure": [],
        "overflow": [TOO_LONG],
        "overflow after a tool": [Reply.call("lan_status"), TOO_LONG],
    }[cause]
    save = Reply.call("lan_remember", content=f"The user asked about {cause}")
    dsh.say(cause, question, *script, "A summary.", save, "Dr Okafor, and a Bechstein.")
    for request in dsh.requests(cause)[-2:]:
        assert "waves waves" not in str(request.blocks)
        assert [request.text.count(text) for text in ("Okafor", "Bechstein", pin)] == [1, 1, 1]
        assert request.system == first.system

    wait_until(lambda: question in dsh.home.stored("journal/*.md"))
    with OpenLan(dsh.home.data_dir) as lan:
        [turn, _] = lan.history.search(session=cause, limit=9).items
        [entry] = lan.store.page("memory", query=f"asked about {cause}", newest_first=True).entries
    assert (turn["user"], turn["reply"]) == (question, "Dr Okafor, and a Bechstein.")
    assert entry.origins == [(cause, turn["turn"])]
    assert pin in dsh.say(cause, "Thanks", "Welcome.").system, "the next turn rebuilds the prompt"


def test_a_branch_keeps_its_parents_prompt_and_is_told_each_thing_once(dsh):
    dsh.say("trunk", "What colour is my bicycle?", "Green.")
    dsh.call("elsewhere", "lan_pin", tag="sea", content="The boat is named Petrel")
    dsh.call("elsewhere", "lan_remember", content="The user is left-handed", kind="profile")
    before = dsh.say("trunk", "Go on.", "Yes.")
    dsh.call("elsewhere", "lan_remember", content="The user is a vegan", kind="profile")
    assert "Bechstein" in dsh.say("trunk", "What is my piano?", "Old.").user_texts[-1]

    dsh.branch("trunk", "twig", turn=2)
    after = dsh.say("twig", "Tell me of my bicycle and my piano.", "Green, and old.")
    assert_the_cache_holds([before, after])
    things = ("Brompton", "Petrel", "left-handed", "a vegan", "Bechstein")
    assert {thing: after.text.count(thing) for thing in things} == dict.fromkeys(things, 1)
