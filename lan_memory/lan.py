"""The public API. `docs/python.md` lists all of it."""

import os
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Self

from lan_memory.caller import Caller, project_id
from lan_memory.errors import InvalidInputError
from lan_memory.ids import MAX_ID_CHARACTERS
from lan_memory.settings import Config
from lan_memory.wiring import Core

if TYPE_CHECKING:
    from lan_memory.chats.turn import Turn
    from lan_memory.mood import Observed
    from lan_memory.prompt import TurnPrompt

Folder = str | os.PathLike[str]


class Lan:
    """One data directory. Any thread may use it, and any number of processes may share it.

    Keyword arguments are settings, and win over variables and `config.toml`. Inside a `with`
    block Lan also does its background work, unless `background` is false.
    """

    def __init__(
        self, data_dir: Folder | None = None, *, background: bool = True, **settings: object
    ) -> None:
        self._core = Core(Config(data_dir, **settings), background=background)
        self.data_dir = self._core.data_dir

    def __enter__(self) -> Self:
        self._core.__enter__()
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def call(
        self,
        name: str,
        arguments: Mapping[str, object] | None = None,
        caller: Caller | None = None,
        *,
        session: str | None = None,
        workspace: Folder | None = None,
    ) -> dict[str, Any]:
        """Run a `lan_*` tool. A failure raises a `LanError`."""
        from lan_memory.edges.tools import find_tool

        arguments = {} if arguments is None else arguments
        return find_tool(name).run(self._core, arguments, caller or _caller(session, workspace))

    def prompt(
        self, message: str = "", *, session: str | None = None, workspace: Folder | None = None
    ) -> str:
        """The whole system prompt. With a `session`, its start stays the same from turn to turn."""
        opening = self._core.turns.begin(_caller(session, workspace), message)
        if session is None:
            return self._core.prompts.preview(opening).text
        return "\n\n".join(filter(None, self._core.prompts.for_turn(opening, repeat=True)))

    def observe(self, reply: str, *, session: str | None = None) -> "Observed":
        """Store the reply's mood, unless it is off the record, and return the reply without it."""
        return self._core.turns.observe(_caller(session, None), reply)

    def begin_turn(self, caller: Caller, message: str, compacted: bool = False) -> "TurnPrompt":
        """For a host that keeps the chat's history, and appends the note to it."""
        opening = self._core.turns.begin(caller, message)
        return self._core.prompts.for_turn(opening, compacted=compacted)

    def end_turn(
        self,
        caller: Caller,
        turn_id: str | int | None,
        user_text: str,
        replies: str | Sequence[str],
        seq: int | None = None,
        tool_calls: Sequence[Mapping[str, Any]] = (),
    ) -> "Turn | None":
        """Keep a finished turn's mood and words. A failure shows in `status`.

        Returns the turn as it was kept, with the kinds of secret found in it, or `None`.
        """
        replies = [replies] if isinstance(replies, str) else replies
        return self._core.turns.end(caller, turn_id, user_text, replies, seq, tool_calls)

    def learn(self) -> dict[str, Any]:
        """Do at once all the learning that is waiting. A failure is among the result's `faults`."""
        return self._core.learner.learn()

    def status(self) -> dict[str, Any]:
        from lan_memory.edges.status import report

        return report(self._core)

    def close(self) -> None:
        self._core.close()


def _caller(session: str | None, workspace: Folder | None) -> Caller:
    if len(session or "") > MAX_ID_CHARACTERS:
        raise InvalidInputError(f"A session's id has at most {MAX_ID_CHARACTERS:,} characters.")
    return Caller(session=session, project=project_id(workspace) if workspace else None)
