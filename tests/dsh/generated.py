"""The files that are committed so that `dsh plugin add` needs no build step."""

from lan_memory.edges.dsh import bootstrap, bundle
from tests.support.environments import uv

TOOL_TABLE = bundle.ADAPTER / "tools.json"
SLASH_TABLE = bundle.ADAPTER / "commands.json"
REMEDY = "Run: uv run python -m tests.docs.references"
_NOTICE = "# Generated from uv.lock by `uv run python -m tests.docs.references`. Do not edit.\n"


def requirements():
    """With hashes and no addresses, so that pip can read it and a mirror can serve it."""
    chosen = ["--no-default-groups", "--group", "plugin", "--no-emit-project"]
    return _NOTICE + uv("export", "--frozen", "--no-header", "--no-annotate", *chosen)


def write():
    TOOL_TABLE.write_text(bundle.tool_table(), "utf-8", newline="\n")
    SLASH_TABLE.write_text(bundle.slash_table(), "utf-8", newline="\n")
    bootstrap.REQUIREMENTS.write_text(requirements(), "utf-8", newline="\n")
