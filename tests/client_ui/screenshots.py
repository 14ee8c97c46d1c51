"""Takes the pictures in docs/images, in real DSH: `python -m tests.client_ui.screenshots`.

The entries are invented, and the reply and the learning are scripted.
"""

import tempfile
from datetime import timedelta
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

from lan_memory.caller import Caller
from lan_memory.clock import system_clock
from tests.client_ui.conftest import CHROMIUM
from tests.client_ui.dsh_web import open_host
from tests.support.dsh import DshHome
from tests.support.lans import FakeModel, OpenLan
from tests.support.scripted_model import Reply

IMAGES = Path(__file__).parents[2] / "docs" / "images"

# What was said, the words that the fact rests on, and the scripted model's reading of them.
FACTS = [
    (
        "Any quiet cafés nearby? I live in Bristol",
        "I live in Bristol",
        "Lives in Bristol",
        "profile",
    ),
    (
        "Gift ideas, please. My sister Ada loves sea swimming",
        "My sister Ada loves sea swimming",
        "Sister Ada loves sea swimming",
        "person",
    ),
    (
        "Plan this week. Tidepool ships on Thursdays",
        "Tidepool ships on Thursdays",
        "Tidepool ships on Thursdays",
        "project",
    ),
]
REPLY = """<mood>
Vibe: A light chop, with one eye on the calendar
Sparks:
- Even whales wait for the tide before crossing a sandbar
Reflections:
- They sound tired. One clear answer will help more than a checklist
Will:
- Get this release out, and them to bed on time
</mood>

Not tonight. **Tidepool ships on Thursdays**, and you have not rehearsed the migration on a copy \
of the database yet. Run that now, and tomorrow is ten quiet minutes."""


QUESTION = "Any idea for a birthday present for Ada? She's just moved to Falmouth."
ANSWER = """<mood>
Vibe: Pleased, like finding a shell that I put away weeks ago
</mood>

Your sister loves sea swimming, and now she has the sea at her door. Get her a **fleece-lined \
changing robe**. She will thank you on every cold walk back up the beach."""


def weeks_ago():
    return system_clock() - timedelta(weeks=3)


def picture_the_line(host):
    moved = {"quote": "She's just moved to Falmouth", "content": "Ada has moved to Falmouth"}
    fact = moved | {"message": 1, "kind": "person", "scope": "global"}
    host.model.learn = lambda asked: {"facts": [fact] * ("Falmouth" in str(asked["messages"]))}
    chatting = host.model.fallback
    host.model.fallback = lambda asked: chatting(asked) if asked.tool_names else Reply("A present")
    host.new_chat()
    host.say(QUESTION, Reply(ANSWER))
    host.learn_now(moved["quote"])
    expect(host.lines).to_contain_text(moved["content"])
    host.lines.locator("summary").click()
    host.lines.get_by_text("sea swimming").hover()
    chat = {"x": 281, "y": 0, "width": 919, "height": 545}
    host.page.screenshot(path=IMAGES / "in-chat.png", clip=chat)


def take_pictures(host):
    host.say("Can I just push the Tidepool release tonight?", Reply(REPLY))
    host.cards.locator("summary").click()
    host.page.mouse.move(0, 0)
    chat = {"x": 281, "y": 0, "width": 919, "height": 460}
    host.page.screenshot(path=IMAGES / "mood-card.png", clip=chat)

    screen = host.settings()
    host.page.set_viewport_size({"width": 1200, "height": 900})
    expect(screen.root.locator("blockquote")).to_have_count(len(FACTS))
    screen.says("Any quiet cafés")
    host.page.screenshot(path=IMAGES / "settings.png", animations="disabled")


def main():
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        home = DshHome(folder)
        reader = FakeModel()
        with OpenLan(home.data_dir, clock=weeks_ago, chat_model=reader) as lan:
            lan.config.save({"welcome": False})
            lan.call("lan_pin", {"tag": "name", "content": "Call me Robin."})
            lesson = "Run the migration on a copy of the database before a release."
            lan.call("lan_exp_record", {"category": "releases", "content": lesson})
            for number, (message, quote, content, kind) in enumerate(FACTS):
                lan.end_turn(Caller("dsh", f"chat-{number}"), 0, message, ["Of course."])
                fact = {"message": 1, "quote": quote, "content": content, "kind": kind}
                reader.answers = [{"facts": [fact | {"scope": "global", "cues": [kind]}]}]
                lan.learn()
        browser = playwright.chromium.launch(executable_path=CHROMIUM)
        with open_host(browser, home, "Tidepool release", device_scale_factor=1.5) as host:
            take_pictures(host)
            host.close_settings()
            picture_the_line(host)


if __name__ == "__main__":
    main()
