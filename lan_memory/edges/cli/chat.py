"""The terminal chat. Replies go to stdout, and all else to stderr."""

import os
import sys
from contextlib import suppress

from lan_memory.edges.cli.common import caller, open_core, printable, translated, warn
from lan_memory.edges.status import report
from lan_memory.errors import LanError
from lan_memory.mood import Mood, parse_reply
from lan_memory.store.entry import Row
from lan_memory.wiring import Core

_HELP = "/new starts another chat; /exit leaves."


class Terminal:
    """Prints a reply as it streams, with its mood as a card in place of the raw block."""

    def __init__(self, core: Core) -> None:
        from rich.console import Console

        self._config = core.config
        self._console = Console(stderr=True, markup=False, emoji=False, highlight=False)
        self._printed = ""
        self._mood: Mood | None = None

    def text(self, so_far: str) -> None:
        seen = parse_reply(so_far, streaming=True)
        if seen.text and not self._printed:
            self._card(seen.mood)
        self._print(seen.text)

    def message(self, whole: str) -> None:
        seen = parse_reply(whole)
        if not self._printed:
            self._card(seen.mood)
        self._print(seen.text)
        if self._printed:
            print(flush=True)
        self._card(seen.mood)
        self._printed, self._mood = "", None

    def tool(self, name: str, result: Row) -> None:
        failed = result.get("ok") is False
        cause = result.get("error") or result.get("reason") or "nothing was done"
        self.notice(f"[{name} failed: {cause}]" if failed else f"[{name}]")

    def notice(self, text: str) -> None:
        self._console.print(printable(translated(text)), style="dim", soft_wrap=True)

    def _print(self, text: str) -> None:
        """Printed text cannot be taken back, so go on from where the two last agreed."""
        if not self._printed.startswith(text):
            agreed = len(os.path.commonprefix([self._printed, text]))  # noqa: RUF071 - not paths
            print(printable(text[agreed:]), end="", flush=True)
            self._printed = text

    def _card(self, mood: Mood | None) -> None:
        from rich.panel import Panel
        from rich.table import Table

        settings = self._config.current
        if mood is None or mood == self._mood or not (settings.mood and settings.mood_card):
            return
        self._mood = mood
        pools = Table.grid(padding=(0, 2))
        for name, items in mood.as_json().items():
            if items:
                lines = items if isinstance(items, str) else "\n".join(items)
                pools.add_row(translated(name.title()), printable(lines))
        self._console.print(Panel(pools, expand=False, style="dim", border_style="cyan"))


def chat(message: str | None = None, /) -> None:
    """Talk to Lan in the terminal, with its memory tools. Needs the setting `model`.

    Parameters
    ----------
    message
        Answer this one message, and leave.
    """
    from lan_memory.edges.terminal.conversation import Conversation
    from lan_memory.llm import NO_MODEL, ModelSetupError

    with open_core(background=True) as core:
        if (model := core.models.direct()) is None:
            raise ModelSetupError(NO_MODEL)
        model.check()
        terminal = Terminal(core)
        conversation = Conversation(core, model, caller(), terminal)
        if message and message.strip():
            conversation.send(message)
            return
        _introduce(core, model.name, conversation.caller.session or "", terminal)
        while (line := _next_line()) not in ("/exit", "/quit"):
            try:
                if line == "/new":
                    conversation = Conversation(core, model, caller(), terminal)
                    terminal.notice("A new chat begins.")
                elif line == "/help":
                    terminal.notice(_HELP)
                elif line:
                    conversation.send(line)
            except KeyboardInterrupt:
                terminal.notice("Stopped.")
            except LanError as error:
                if not sys.stdin.isatty():
                    raise
                warn(str(error))


def _introduce(core: Core, model_name: str, session: str, terminal: Terminal) -> None:
    warn(*report(core)["faults"])
    if sys.stdin.isatty():
        with suppress(ImportError):  # Windows has none, and its console edits lines by itself.
            import readline  # noqa: F401 - importing it gives `input` line editing
        persona = core.personas.active(session)
        terminal.notice(f"{persona.name}, on {model_name}. {_HELP}")
        terminal.message(persona.greeting)


def _next_line() -> str:
    try:
        return input("\n> " if sys.stdin.isatty() else "").strip()
    except (EOFError, KeyboardInterrupt):
        return "/exit"
