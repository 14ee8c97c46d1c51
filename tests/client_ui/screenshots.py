"""Takes the pictures in docs/images, in real DSH: `python -m tests.client_ui.screenshots`.

The entries are invented, and the reply is scripted.
"""

import tempfile
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

from lan_memory import Lan
from lan_memory.caller import Caller
from tests.client_ui.conftest import CHROMIUM
from tests.client_ui.dsh_web import open_host
from tests.support.dsh import DshHome
from tests.support.scripted_model import Reply

IMAGES = Path(__file__).parents[2] / "docs" / "images"

MEMORIES = [
    ("pets", "Robin's cat, Miso, takes a thyroid pill every morning."),
    ("family", "Robin's sister Ada has her birthday on 14 March."),
    ("work", "Tidepool, the tide-table app, is released on Thursdays."),
    ("food", "Robin drinks oolong tea, without sugar."),
    ("running", "Robin is training for a half marathon in October."),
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


def take_pictures(host):
    host.say("Can I just push the Tidepool release tonight?", Reply(REPLY))
    host.cards.locator("summary").click()
    host.page.mouse.move(0, 0)
    chat = {"x": 281, "y": 0, "width": 919, "height": 460}
    host.page.screenshot(path=IMAGES / "mood-card.png", clip=chat)

    screen = host.settings()
    screen.open("Recallable")
    expect(screen.items()).to_have_count(len(MEMORIES))
    host.page.screenshot(path=IMAGES / "settings.png", animations="disabled")


def main():
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        home = DshHome(folder)
        with Lan(home.data_dir, background=False) as lan:
            lan.call("lan_pin", {"tag": "name", "content": "Call me Robin."})
            lesson = "Run the migration on a copy of the database before a release."
            lan.call("lan_exp_record", {"category": "releases", "content": lesson})
            for tag, content in MEMORIES:
                lan.call("lan_remember", {"tags": [tag], "content": content}, Caller("dsh"))
        browser = playwright.chromium.launch(executable_path=CHROMIUM)
        with open_host(browser, home, "Tidepool release", device_scale_factor=1.5) as host:
            take_pictures(host)


if __name__ == "__main__":
    main()
