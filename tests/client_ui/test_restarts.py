"""The page while Lan goes away and comes back. The browser is told so; Lan itself stays up."""

from playwright.sync_api import expect


def test_an_import_s_progress_outlasts_silence_and_says_when_it_was_lost(visit):
    screen = visit("Data")
    working = {"id": "lost", "name": "big.txt", "state": "importing", "done": 1, "total": 9}
    screen.page.route("**/import/upload*", lambda route: route.fulfill(json=working))
    screen.page.route("**/import/progress*", lambda route: route.abort())
    screen.upload("Choose a file", "big.txt", b"a fact")
    expect(screen.role("progressbar", "Waiting for Lan to answer…")).to_be_visible()
    screen.page.unroute("**/import/progress*")
    screen.says("Lan restarted and lost track of this import")
    expect(screen.role("button", "Choose a file")).to_be_visible()


def test_a_dream_s_progress_outlasts_silence_and_says_when_it_was_lost(visit):
    screen = visit("Consolidate")
    screen.says("None yet")
    screen.page.route("**/dream/start", lambda route: route.fulfill(json={"id": "lost"}))
    screen.page.route("**/dream/progress", lambda route: route.abort())
    screen.press("Consolidate now")
    expect(screen.role("progressbar", "Waiting for Lan to answer…")).to_be_visible()
    screen.page.unroute("**/dream/progress")
    screen.says("Lan stopped before this run finished")
    expect(screen.role("button", "Consolidate now")).to_be_visible()
