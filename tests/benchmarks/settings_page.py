"""Times the Recallable tab in Chromium, on a small store and on a large one in the same run.

python -m tests.benchmarks.settings_page
"""

import json
import statistics
import tempfile
import threading
from pathlib import Path

from playwright.sync_api import sync_playwright

from lan_memory.edges.web.server import Server
from tests.client_ui.conftest import CHROMIUM
from tests.support.lans import OpenLan

SIZES = 1_000, 100_000
ROUNDS = 9

# Runs in the page, so that the time is from the action until the list shows its result.
TIME_ONE_ROUND = """async (round) => {
  const named = (css, text) =>
    [...document.querySelectorAll(css)].find((e) => e.textContent === text);
  const first = () => document.querySelector('.list .prose')?.textContent;
  const until = async (holds) => { while (!holds()) await new Promise(requestAnimationFrame); };
  const timed = async (action) => {
    const [before, start] = [first(), performance.now()];
    action();
    await until(() => first() !== before);
    return performance.now() - start;
  };
  const type = (css, value, event) => () => {
    const control = document.querySelector(css);
    control.value = value;
    control.dispatchEvent(new Event(event));
  };
  await until(() => first() && named('option', 'All tags'));
  return {
    'next page': await timed(() => named('button', 'Next').click()),
    'filter by tag': await timed(type('select', 'tag7', 'change')),
    'search': await timed(type('[type=search]', '407', 'input')),
    'add': await timed(() => {
      document.querySelector('textarea').value = `new in round ${round}`;
      named('button', 'Add').click();
    }),
  };
}"""


def write_store(folder, size):
    with Path(folder, "memory.jsonl").open("w", encoding="utf-8") as file:
        for n in range(size):
            content = f"The user's note {n} about the quarterly budget, 周五要提交季度预算"
            row = {"id": f"m{n}", "content": content, "tags": [f"tag{n % 50}"]}
            file.write(json.dumps(row, ensure_ascii=False) + "\n")


def measure(browser, size):
    with tempfile.TemporaryDirectory() as folder:
        write_store(folder, size)
        with OpenLan(folder) as lan:
            lan.status()  # Builds the index.
            server = Server(lan, "token")
            thread = threading.Thread(target=server.run)
            thread.start()
            try:
                rounds = [one_round(browser, server.url, n) for n in range(ROUNDS)]
            finally:
                server.stop()
                thread.join()
    return {name: statistics.median(times[name] for times in rounds) for name in rounds[0]}


def one_round(browser, url, number):
    with browser.new_page(locale="en-US") as page:
        page.goto(f"{url}/#token=token")
        page.get_by_role("tab", name="Recallable").click()
        page.wait_for_load_state("networkidle")
        return page.evaluate(TIME_ONE_ROUND, number)


def main():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM)
        small, large = (measure(browser, size) for size in SIZES)
    print(f"{'median ms':16}{SIZES[0]:>9,}{SIZES[1]:>9,}    ratio")
    for name in small:
        print(f"{name:16}{small[name]:9.0f}{large[name]:9.0f}{large[name] / small[name]:9.1f}")


if __name__ == "__main__":
    main()
