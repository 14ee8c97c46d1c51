"""The line under a reply and the slash commands, inside real `dsh web`. The model is scripted."""

import re
import socket

import pytest
from playwright.sync_api import expect

from lan_memory import Caller
from tests.client_ui.dsh_web import open_host, open_page
from tests.client_ui.screen import MARKUP, contents
from tests.support.dsh import DshHome, wait_until
from tests.support.entries import add_many
from tests.support.lans import OpenLan, files_holding
from tests.support.scripted_model import Reply, ScriptedModel

# Too long for the profile, and so notes are recalled as in a large store.
FILLER = "Lorem ipsum. " * 600
RIVAL = """
export const inject = ["commands"];
export function apply(ctx) {
  const handler = () => ({ kind: "success" });
  ctx.commands.register({ name: "dream", description: "Mine", handler });
}
"""


@pytest.fixture(scope="module")
def running_host(browser, tmp_path_factory):
    with open_host(browser, DshHome(tmp_path_factory.mktemp("web"))) as host:
        yield host


@pytest.fixture
def host(running_host):
    running_host.new_chat()
    return running_host


@pytest.fixture
def lan(running_host):
    with OpenLan(running_host.home.data_dir) as lan:
        yield lan


def finding(quote, content, kind="profile", **more):
    def answer(question):
        fact = {"quote": quote, "content": content, "kind": kind, "scope": "global"} | more
        said = [each["id"] for each in question["messages"] if quote in each["text"]]
        return {"facts": [fact | {"message": number} for number in said]}

    return answer


def learn(host, quote, *fact, **more):
    host.model.learn = finding(quote, *fact, **more)
    host.learn_now(quote)


def press(place, name):
    place.get_by_role("button", name=name, exact=True).click()


def test_a_fact_said_in_passing_shows_under_its_reply_and_undo_removes_it(host, lan):
    page, fact = host.page, "The user lives in Leeds"
    host.model.learn = finding("here in Leeds", fact)
    host.say("Sort this list by date, please.", Reply("Sorted."))
    host.say("ugh, rain again here in Leeds. fix my css?", Reply("Fixed."))
    wait_until(lambda: len(lan.learner.backlog.turns()) == 2)
    expect(host.lines).to_have_count(0)
    # Another chat speaks, which ends the batch.
    elsewhere = Caller("dsh", "elsewhere", route=lan.learner.backlog.turns()[0].route)
    lan.end_turn(elsewhere, 1, "Please rename these files for me.", ["Done."])

    line = page.locator("[data-turn-tail]").last.locator(".lan-line")
    expect(line).to_contain_text(f"Remembered{fact}")
    page.reload()
    expect(line).to_contain_text(fact)
    expect(host.lines).to_have_count(1)

    asked = []
    page.on("request", lambda request: "chats/turns" in request.url and asked.append(request))
    page.clock.install()
    page.get_by_role("button", name="Branch into a new conversation").last.click()
    expect(page.get_by_role("treeitem", selected=True)).to_contain_text("(1)")
    press(line, "Undo")
    expect(line).to_have_text("Undone.")
    assert contents(lan, "memory") == []
    asked.clear()
    page.clock.run_for(120_000)
    page.evaluate("fetch('api/dsh-lan-memory/chats/turns?session=last').then(() => null)")
    assert len(asked) == 1, "nothing waits, so nothing is polled"


def test_a_recalled_memory_is_corrected_and_forgotten_in_place(host, lan):
    for content in (FILLER, f"The user's bicycle is a green Brompton {MARKUP}"):
        lan.call("lan_remember", {"content": content})
    host.say("What colour is my bicycle?", Reply("Green."))
    host.lines.get_by_text("Recalled 1 memory").click()
    expect(host.lines).to_contain_text(MARKUP)
    expect(host.lines.locator("img")).to_have_count(0)

    press(host.lines, "Wrong")
    host.lines.get_by_role("textbox").fill(" ")
    press(host.lines, "Save")
    expect(host.lines.get_by_role("alert")).to_contain_text("blank")
    host.lines.get_by_role("textbox").fill("The user's bicycle is a red Moulton")
    host.page.keyboard.press("Enter")
    expect(host.lines.get_by_role("status")).to_have_text("Saved.Undo")
    expect(host.lines.get_by_role("listitem")).to_contain_text("red Moulton")
    assert "The user's bicycle is a red Moulton" in contents(lan, "memory")

    press(host.lines, "Forget")
    expect(host.lines).to_have_text("Forgotten.Undo")
    assert contents(lan, "memory") == [FILLER.strip()]
    press(host.lines, "Undo")
    expect(host.lines).to_contain_text("Recalled 1 memory")


def test_a_doubtful_fact_is_accepted_under_its_reply(host, lan):
    host.say("I might be lactose intolerant. Any dinner ideas?", Reply("A stir-fry."))
    learn(host, "I might be lactose intolerant", "Might be lactose intolerant", unsure=True)
    expect(host.lines).to_contain_text("Remember this?Might be lactose intolerant")
    press(host.lines, "Accept")
    expect(host.lines).to_contain_text("RememberedMight be lactose intolerant")
    assert "Might be lactose intolerant" in contents(lan, "memory")


def test_the_switch_hides_all_but_a_new_standing_instruction(host):
    saving = Reply.call("lan_remember", content="The user plays the oboe")
    host.say("Remember that I play the oboe.", saving, Reply("I will."))
    expect(host.lines).to_contain_text("RememberedThe user plays the oboe")

    def switch(is_on):
        screen = host.settings()
        screen.open("About you")
        control = screen.role("switch", "Show memory in the chat")
        if not control.is_visible():
            screen.root.get_by_text("Learning settings", exact=True).click()
        expect(control).to_be_enabled()
        control.set_checked(is_on)
        host.close_settings()

    switch(False)
    expect(host.lines).to_have_count(0)
    host.say("Shorter. And never use emoji with me.", Reply("Right."))
    learn(host, "never use emoji with me", "Never use emoji with the user", "instruction")
    expect(host.lines).to_contain_text(["From now onNever use emoji with the user"])
    switch(True)
    expect(host.lines).to_have_count(2)


def test_remember_about_me_forget_and_dream_answer_in_an_empty_chat(host, lan, monkeypatch):
    requests = len(host.model.requests)
    host.command("/remember I am allergic to walnuts", "Remembered: I am allergic to walnuts")
    host.command("/about-me", "• I am allergic to walnuts")
    host.command("/forget walnuts", "Forgot 1 memory")
    assert "walnuts" not in str(contents(lan, "memory"))

    for number in range(6):
        lan.call("lan_remember", {"content": f"Kayak locker {number} is rusty"})
    host.command("/forget kayak", "6 memories match")
    assert "Kayak" in str(contents(lan, "memory"))
    host.command("/forget kayak --yes", "Forgot 6 memories")
    assert len(host.model.requests) == requests

    add_many(lan, ["The canoe is yellow"] * 2)
    with monkeypatch.context() as patch:
        patch.setattr(host.model, "fallback", lambda _: Reply('{"merges": [], "supersedes": []}'))
        host.command("/dream", "The dream applied 1 change,")
    assert contents(lan, "memory").count("The canoe is yellow") == 1


def test_a_story_persona_chosen_before_the_first_message_knows_nothing_of_the_user(host, lan):
    lan.call("lan_remember", {"content": "The user has asthma", "kind": "profile"})
    lan.persona_editor.set_own_memory(Caller(), "plain", own=True)
    host.command("/about-me", "asthma")
    host.command("/persona nobody", "No persona has that name")
    host.command("/persona plain", "a memory of its own")
    host.say("Once upon a time?", Reply("There was a tower."))
    assert "asthma" not in host.last_request().text
    host.command("/remember The tower has a brass door", "Only this persona knows it")
    assert "asthma" not in host.command("/about-me", "brass door")


def test_the_chat_shows_that_it_is_off_the_record_however_it_got_there(host, lan):
    page, mark = host.page, host.page.locator(".lan-off-record")
    host.command("/off-the-record", "off the record")
    expect(mark).to_contain_text("Off the record")
    host.say("My neighbour keeps quokkas.", Reply("Charming."))
    expect(host.lines).to_have_text("Not recorded")
    assert files_holding(host.home.data_dir, "quokkas") == []
    page.reload()
    expect(mark).to_be_visible()
    host.composer.press_sequentially("/on-the")
    page.get_by_text("Lan records this chat again").click()
    expect(page.locator(".lan-answer").last).to_contain_text("back on the record")
    expect(mark).to_have_count(0)

    host.say("Off the record: I am job hunting.", Reply("Understood."))
    press(mark, "Record again")
    expect(mark).to_have_count(0)
    host.say("Stop listening, Lan.", Reply.call("lan_off_record", scope="chat"), Reply("Done."))
    expect(mark).to_be_visible()
    lan.turns.set_off_record(host.last_request().session_id, False)
    page.evaluate("window.dispatchEvent(new Event('focus'))")
    expect(mark).to_have_count(0)


def test_the_line_the_menu_and_the_answers_follow_the_hosts_language(host):
    page, dialog = host.page, host.page.get_by_role("dialog")
    host.say("我住在杭州，周末去哪儿玩好？", Reply("西湖。"))
    host.open_settings()
    dialog.get_by_role("button", name="General", exact=True).click()
    dialog.get_by_role("button", name="English").click()
    page.get_by_role("menuitem", name="中文").click()
    press(dialog, "关闭")
    learn(host, "我住在杭州", "用户住在杭州")
    expect(host.lines).to_contain_text("记住了用户住在杭州不对撤销")

    host.composer.fill("/rem")
    expect(page.get_by_text("让澜记住一件事")).to_be_visible()
    host.command("/remember 我对花生过敏", "记住了：我对花生过敏")
    host.command("/forget 花生", re.compile("已忘掉 1 条记忆"))


def test_the_line_survives_a_restart_of_dsh(browser, tmp_path):
    home = DshHome(tmp_path)
    with open_host(browser, home, "The oboe") as host:
        saving = Reply.call("lan_remember", content="The user plays the oboe")
        host.say("Remember that I play the oboe.", saving, Reply("I will."))
        expect(host.lines).to_contain_text("The user plays the oboe")
        host.say("Thank you for that.", Reply("Gladly."))  # DSH saves a chat a moment later.
    with open_page(browser, home, first=False) as host:
        host.page.get_by_role("treeitem", name=re.compile("oboe")).last.click()
        press(host.lines, "Undo")
        expect(host.lines).to_have_text("Undone.")


def test_the_commands_are_there_while_lan_is_down_and_yield_a_name_that_is_taken(browser, tmp_path):
    home = DshHome(tmp_path)
    home.add_buttons({"insert": [{"id": "rival", "name": "./rival.mjs"}]})
    (home.path / "rival.mjs").write_text(RIVAL)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        home.env["DSH_LAN_URL"] = f"http://127.0.0.1:{closed.getsockname()[1]}"
        home.install()
        with open_page(browser, home) as host:
            host.new_chat()
            host.command("/off-the-record", "Lan is down, so nothing was done")
            host.command("/lan-dream", "Lan is down, so nothing was done")
            expect(host.page.locator(".lan-off-record")).to_have_count(0)


@pytest.mark.slow
def test_a_host_with_no_commands_still_has_the_rest(tmp_path):
    home = DshHome(tmp_path)
    home.add_buttons({"id": "commands", "disabled": True})
    home.install()
    with ScriptedModel() as model, home.sdk(model) as dsh:
        assert dsh.call("a", "lan_remember", content="The user plays the oboe")["ok"]
        assert "commands" in dsh.stderr, "DSH's own plugins say that they miss it"
        assert "[lan-memory]" not in dsh.stderr
