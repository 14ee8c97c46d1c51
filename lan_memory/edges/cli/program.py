"""Reads the command line, runs the command, and words its failure."""

import io
import os
import pkgutil
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from cyclopts import App, CycloptsError, Group, Parameter, UnknownOptionError, UnusedCliTokensError

from lan_memory.edges.cli import ALIASES, COMMANDS
from lan_memory.errors import LanError
from lan_memory.resources import version

if TYPE_CHECKING:
    from rich.text import Text


def build_app(only: str | None = None) -> App:
    """Every command, or just the one that will run: importing them all would slow its start."""
    app = App(
        name="lan-memory",
        help="A lasting character, a visible mood and a memory you can trust.",
        version=version,
        default_parameter=Parameter(negative=()),
        result_action="return_value",
        error_formatter=_usage_error,
    )
    only = next((name for name, alias in ALIASES.items() if alias == only), only)
    is_known = any(only in commands for commands in COMMANDS.values())
    for order, (title, commands) in enumerate(COMMANDS.items()):
        group = Group(title, sort_key=order)
        for name, target in commands.items():
            if name == only or not is_known:
                command = pkgutil.resolve_name(f"lan_memory.edges.cli.{target}")
                app.command(command, name=name, alias=ALIASES.get(name))
                app[name].group = group
    app.meta.default(_read_flags)
    return app


def _usage_error(error: CycloptsError) -> "Text":
    from rich.text import Text

    cause = str(error)
    if isinstance(error, UnusedCliTokensError):
        extra = " ".join(error.unused_tokens or [])
        cause = f'"{extra}" is more than the command takes. Put quotes around text with spaces.'
    elif isinstance(error, UnknownOptionError) and " " in (
        error.token.keyword or error.token.value
    ):
        cause = "That is not an option. Put -- before text that starts with a hyphen."
    command = " ".join(["lan-memory", *(error.command_chain or ()), "--help"])
    return Text(_failure(cause, f"See `{command}`."))


def _failure(*messages: str) -> str:
    from lan_memory.edges.cli.common import translated

    return "lan-memory: " + " ".join(map(translated, messages))


def _read_flags(
    *tokens: Annotated[str, Parameter(show=False, allow_leading_hyphen=True)],
    data_dir: Path | None = None,
    language: Literal["zh", "en"] | None = None,
    model: str | None = None,
    api_base: str | None = None,
) -> tuple[str, ...]:
    """A lasting character, a visible mood and a memory you can trust.

    Parameters
    ----------
    data_dir
        The data directory. Default: DSH_LAN_DATA_DIR, or ~/.dsh/hanako.
    language
        The language of messages, and of the built-in personas and prompts.
    model
        A litellm model name, for chat and dream.
    api_base
        That model's URL.
    """
    flags = {"DATA_DIR": data_dir, "LANGUAGE": language, "MODEL": model, "API_BASE": api_base}
    os.environ.update({f"DSH_LAN_{name}": str(value) for name, value in flags.items() if value})
    return tokens


def run() -> None:
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        # A pipe gets UTF-8 whatever the locale. A terminal keeps its own encoding.
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="replace")
    try:
        app = build_app(sys.argv[1] if sys.argv[1:] else None)
        tokens = app.meta()  # None when it has shown the help or the version.
        sys.exit(None if tokens is None else app(tokens))
    except LanError as error:
        sys.exit(_failure(str(error)))
    except BrokenPipeError:  # The reader, such as `head`, has had enough.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except OSError as error:  # Such as a name too long, or a working directory that is gone.
        sys.exit(_failure(str(error)[:500]))
