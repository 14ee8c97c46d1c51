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


@each_page
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text("utf-8"), flags=re.DOTALL)
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []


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
