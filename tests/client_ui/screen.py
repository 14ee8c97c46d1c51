"""Finds things on the settings page as a screen reader would: by role and name."""

from playwright.sync_api import expect

from lan_memory.caller import Caller

PATIENCE_MS = 60_000
MARKUP = "<img src=x onerror=alert(1)><b>bold</b> &amp; {{name}}"


class Screen:
    def __init__(self, page):
        self.page = page
        self.root = page.locator(".lan")
        self.notice = self.root.locator(".notice")

    def role(self, role, name=None, within=None):
        return (within or self.root).get_by_role(role, name=name, exact=True)

    def open(self, tab):
        self.root.get_by_role("tab", name=tab).click()

    def press(self, name, within=None):
        self.role("button", name, within).click()

    def field(self, name):
        return self.root.get_by_label(name, exact=True)

    def items(self, name="Entries"):
        return self.role("list", name).locator("> li")

    def item(self, text, name="Entries"):
        return self.items(name).filter(has_text=text)

    def texts(self, name="Entries"):
        return self.items(name).locator("> .prose")

    def says(self, text):
        expect(self.root).to_contain_text(text, use_inner_text=True)

    def undo(self, after):
        expect(self.notice).to_contain_text(after)
        self.press("Undo", self.notice)

    def confirm(self, answer):
        self.press(answer, self.role("alertdialog"))

    def report(self, title):
        """The dialog that says how an erasure or a forgetting went."""
        return self.role("dialog", title)

    def unfold(self, summary):
        self.root.locator("summary", has_text=summary).click()

    def come_back(self):
        self.page.evaluate("dispatchEvent(new Event('focus'))")

    def sending(self, method):
        """For a control that saves with no notice: its block ends when Lan has answered."""
        return self.page.expect_response(lambda response: response.request.method == method)

    def upload(self, button, name, data):
        with self.page.expect_file_chooser() as chooser:
            self.press(button)
        chooser.value.set_files({"name": name, "mimeType": "text/plain", "buffer": data})

    def download(self, button):
        with self.page.expect_download() as started:
            self.press(button)
        return started.value

    def shows_as_text(self, text=MARKUP):
        self.says(text)
        expect(self.root.locator("img:not(.portrait img), b")).to_have_count(0)


def chat(lan, session, *messages, reply="Noted.", project="shop-0123abcd"):
    for number, message in enumerate(messages):
        lan.end_turn(Caller("dsh", session, project), number, message, [reply])


def contents(lan, layer="memory"):
    return [entry.content for entry in lan.store.entries(layer)]


def mood_block(vibe, spark="a spark"):
    pools = f"Sparks:\n- {spark}\nReflections:\n- a doubt\nWill:\n- a wish"
    return f"<mood>\nVibe: {vibe}\n{pools}\n</mood>\n\n"
