"""Forgetting, erasing and going off the record in real DSH. One host serves every test."""

import json

import pytest

from tests.support.dsh import DshHome, mood, wait_until
from tests.support.lans import files_holding
from tests.support.scripted_model import Reply, ScriptedModel

CHAT_IS_OFF = "This chat is off the record"


@pytest.fixture(scope="module")
def dsh(tmp_path_factory):
    home = DshHome(tmp_path_factory.mktemp("dsh"))
    home.add_buttons()
    home.install()
    with ScriptedModel() as model, home.sdk(model) as running:
        yield running
        assert "[lan-memory]" not in running.stderr


def sent(request):
    return "\n".join([request.text, *request.tool_results])


def settle(dsh, chat):
    """Turns are kept in order, so all the earlier ones are on the disk when this one is."""
    marker = f"Please check the harbour chart number {len(dsh.scripted.requests)}."
    dsh.say(chat, marker, "Checked.")
    wait_until(lambda: marker in dsh.home.stored("journal/*.md"))


def plant(dsh, chat, place):
    """By the message, a tool, the mood and the reply."""
    save = Reply.call(
        "lan_remember", content=f"The user is interviewing at {place}", kind="profile"
    )
    dsh.say(
        chat, f"I have an interview at {place} next week.", save, mood(f"hope for {place}") + place
    )
    wait_until(lambda: place in dsh.home.stored("journal/*.md"))


def look_up(dsh, chat, query):
    """All that a chat is sent while its model searches in every way."""
    calls = [Reply.call(tool, query=query) for tool in ("lan_recall", "lan_search_history")]
    calls += map(Reply.call, ("lan_list", "lan_focus", "lan_status"))
    return sent(dsh.say(chat, f"What do you know about my {query}?", *calls, "That is all."))


def test_what_is_forgotten_reaches_no_chat_again(dsh):
    plant(dsh, "kept", "Larkspur")
    plant(dsh, "a", "Quillfeather")
    assert dsh.say("b", "Hello", "Hi.").system.count("Quillfeather") == 2, "the entry and the mood"

    forget = Reply.call("lan_forget", keyword="Quillfeather")
    dsh.say("a", "Forget Quillfeather, please.", forget, mood("letting Quillfeather go"))
    settle(dsh, "kept")
    history = dsh.requests("b")[-1].user_texts  # The host's, which Lan cannot rewrite.
    for chat in ("b", "new"):
        found = look_up(dsh, chat, "interview")
        if chat == "b":
            found = found.replace("\n".join(history), "", 1)
        assert "Quillfeather" not in found
        assert "I have an interview at Larkspur" in found


def test_an_erased_chat_is_in_no_file(dsh):
    plant(dsh, "spared", "Marigold")
    plant(dsh, "erased", "Thistledown")
    assert "Thistledown" in dsh.say("open", "Hello", "Hi.").system
    wait_until(lambda: "Thistledown" in dsh.home.stored("chats/host/*.json"))

    erased = dsh.home.lan_memory("chats", "erase", "erased", "--memories", "--yes", "--json")
    backups = json.dumps(json.loads(erased.stdout))

    def holding():
        found = files_holding(dsh.home.data_dir, "Thistledown")
        return [name for name in found if name.removeprefix("backups/") not in backups]

    assert holding() == []
    assert "Thistledown" not in dsh.say("open", "Still there?", "Yes.").system
    assert "I have an interview at Marigold" in look_up(dsh, "after erasing", "interview")
    settle(dsh, "open")
    assert holding() == []
    for pattern in ("memory.jsonl", "mood.jsonl", "journal/*.md", "chats/host/*.json"):
        assert "Marigold" in dsh.home.stored(pattern)


def assert_nowhere(dsh, chat, word):
    settle(dsh, chat)
    assert files_holding(dsh.home.data_dir, word) == []
    assert [r for r in dsh.scripted.learning_requests if word in r.text] == []


@pytest.mark.parametrize(
    "message", ["Don't record this: I owe Pemberton money.", "这个别记：我欠 Pemberton 钱。"]
)
def test_a_turn_is_kept_out_when_the_user_asks(dsh, message):
    told = dsh.say("aside", message, mood("uneasy about Pemberton"))
    assert "This turn is off the record" in told.user_texts[-1]
    assert_nowhere(dsh, "aside", "Pemberton")


def test_the_model_keeps_a_turn_or_a_chat_out_with_its_tool(dsh):
    for chat, scope in (("one turn", "turn"), ("whole chat", "chat")):
        keep_out = Reply.call("lan_off_record", scope=scope)
        told = dsh.say(chat, "My lips are sealed about Wexcombe.", keep_out, mood("Wexcombe"))
        assert json.loads(told.tool_results[-1])["offRecord"] == scope
    assert CHAT_IS_OFF in dsh.say("whole chat", "More on Wexcombe.", "Go on.").user_texts[-1]
    assert_nowhere(dsh, "one turn", "Wexcombe")


@pytest.mark.parametrize("order", ["early", "late"])
def test_a_branch_stays_off_the_record_when_its_parent_goes_back_on(dsh, order):
    parent, child = f"parent_{order}", f"child_{order}"
    dsh.say(parent, "Off the record: I am leaving Ashgrove.", "I see.")
    steps = [
        lambda: dsh.branch(parent, child, turn=1),
        lambda: dsh.say(parent, "Back on the record.", "Fine."),
    ]
    for step in steps if order == "early" else reversed(steps):
        step()
    told = dsh.say(child, "Ashgrove does not know yet.", mood("Ashgrove"))
    assert CHAT_IS_OFF in told.user_texts[-1]
    assert_nowhere(dsh, parent, "Ashgrove")

    dsh.say(child, "Back on the record.", "Fine.")
    settle(dsh, child)


def test_a_branch_of_a_chat_that_its_tool_took_off_the_record_is_off_it(dsh):
    dsh.say("hushed", "Hush now.", Reply.call("lan_off_record", scope="chat"), "Hushed.")
    dsh.branch("hushed", "hushed_too", turn=1)
    dsh.say("hushed", "Back on the record.", "Fine.")
    assert CHAT_IS_OFF in dsh.say("hushed_too", "About Fennimore.", "Yes?").user_texts[-1]
    assert_nowhere(dsh, "hushed", "Fennimore")
