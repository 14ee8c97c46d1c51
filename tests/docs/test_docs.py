import re
import shlex
from pathlib import Path

import pytest

from lan_memory.edges.cli.program import build_app
from tests.docs.references import FOLDER, generate

ROOT = Path(__file__).parents[2]
PAGES = sorted([*ROOT.glob("README*.md"), *ROOT.glob("docs/**/*.md"), *ROOT.glob("backups/*.md")])
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def test_the_references_match_the_code():
    stale = [
        name for name, text in generate().items() if (FOLDER / name).read_text("utf-8") != text
    ]
    assert stale == [], "Run: uv run python -m tests.docs.references"


def prose(page):
    return re.sub(r"```.*?```", "", page.read_text("utf-8"), flags=re.DOTALL)


def links(page):
    return re.findall(r"\]\((?!https?:)([^)]+)", re.sub(r"`[^`\n]*`", "", prose(page)))


def anchors(page):
    """As GitHub makes them from the headings."""
    headings = re.findall(r"(?m)^#+ (.+)$", prose(page))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@each_page
def test_links_lead_somewhere(page):
    def is_sound(link):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        return target.exists() and (not anchor or anchor in anchors(target))

    assert [link for link in links(page) if not is_sound(link)] == []


def test_both_readmes_lead_to_every_page_and_to_the_same_places():
    english, chinese = (
        sorted(link for link in links(ROOT / name) if not link.startswith("README"))
        for name in ("README.md", "README.zh.md")
    )
    assert english == chinese
    assert {page.relative_to(ROOT).as_posix() for page in ROOT.glob("docs/**/*.md")} <= {*english}


def test_every_command_shown_is_one_that_lan_accepts():
    app = build_app()
    shown = [
        re.split(r"\s+[#>|]", line)[0]
        for page in PAGES
        for line in re.findall(
            r"(?m)^(?:\$ )?(?:uv run )?lan-memory (.*)$", page.read_text("utf-8")
        )
    ]
    assert len(shown) > 20
    for line in shown:
        *_, bound, _ = app.meta.parse_args(shlex.split(line), exit_on_error=False)
        app.parse_args(bound.args, exit_on_error=False)
