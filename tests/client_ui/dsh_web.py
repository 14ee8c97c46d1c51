"""Real `dsh web` with Lan installed, in a browser. The chat model is scripted."""

import re
from collections import deque
from contextlib import contextmanager, suppress
from urllib.parse import urljoin

from playwright.sync_api import TimeoutError as TimedOut
from playwright.sync_api import expect

from tests.client_ui.screen import PATIENCE_MS, Screen
from tests.support.dsh import wait_until
from tests.support.scripted_model import Reply, ScriptedModel


class Host:
    def __init__(self, home, url, page, replies, model):
        self.home, self.url, self.page, self.replies = home, url, page, replies
        self.cards = page.locator(".lan-mood")
        self.lines = page.locator(".lan-line")
        self.composer = page.locator("[contenteditable=true]").last
        self.model = model

    def new_chat(self):
        open_chat = self.page.get_by_role("treeitem", selected=True)
        if "New Session" not in open_chat.inner_text():
            self.page.get_by_role("button", name="New session").last.click()
        expect(open_chat).to_contain_text("New Session")
        expect(self.page.locator("[data-turn-tail]")).to_have_count(0)

    def learn_now(self, words):
        """Once these words wait. Behind the page's back, so that it has to notice for itself."""
        wait_until(lambda: words in self.home.stored("learning/waiting.jsonl"))
        assert self.page.request.post(urljoin(self.url, "/api/dsh-lan-memory/learn")).ok

    def command(self, line, expected):
        """Run one of Lan's slash commands, and return its answer."""
        self.composer.fill(f"{line} ")
        self.composer.press("Enter")
        answer = self.page.locator(".lan-answer").last
        expect(answer).to_contain_text(expected)
        expect(self.composer).to_have_text("")
        return answer.inner_text()

    def last_request(self):
        return [request for request in self.model.requests if request.tool_names][-1]

    def say(self, message, *replies):
        self.replies.clear()
        self.replies.extend(replies)
        finished = self.page.locator("[data-turn-tail]")
        before = finished.count()
        wait_until(lambda: len(self.replies) < len(replies) or self.send(message), seconds=120)
        expect(finished).to_have_count(before + 1)

    def send(self, message):
        """While a chat is still opening, the host may swap its composer and drop the text."""
        self.page.get_by_role("textbox", name=re.compile("^(?!Search|Choose)")).fill(message)
        with suppress(TimedOut):
            self.page.get_by_role("button", name="Send message").click(timeout=10_000)
            return True
        return False

    def open_settings(self):
        """Once the host has opened its first chat, which closes any dialog."""
        self.page.get_by_role("treeitem", selected=True).wait_for()
        self.page.get_by_role("button", name="Account menu").click()
        self.page.get_by_role("menuitem", name="Settings").click()

    def settings(self):
        self.open_settings()
        self.page.get_by_role("dialog").get_by_role("button", name="Lan", exact=True).click()
        return Screen(self.page)

    def close_settings(self):
        self.page.get_by_role("dialog").get_by_role("button", name="Close", exact=True).click()


def open_host(browser, home, title="A chat", **options):
    home.install()
    return open_page(browser, home, title, **options)


@contextmanager
def open_page(browser, home, title="A chat", *, env=None, first=True, **options):
    """`first`: whether this home has yet to show DSH's welcome notice."""
    replies = deque()

    def answer(request):  # The request for a chat's title has no tools.
        return replies.popleft() if request.tool_names else Reply(title)

    with ScriptedModel(fallback=answer) as model, home.web(model, env=env) as url:
        page = browser.new_page(locale="en-US", viewport={"width": 1200, "height": 800}, **options)
        page.set_default_timeout(PATIENCE_MS)
        page.goto(url)
        if first:
            page.get_by_role("button", name="Continue").click()
        yield Host(home, url, page, replies, model)
        page.close()
