"""The host's part of a chat: keep the history, call the model, run the tools."""

import json
from dataclasses import replace
from typing import Protocol

from lan_memory.caller import Caller
from lan_memory.edges.terminal import MAX_MESSAGE_CHARS
from lan_memory.edges.tools import TOOLS, find_tool
from lan_memory.errors import InvalidInputError, LanError, ModelError
from lan_memory.ids import new_id
from lan_memory.llm import DirectModel
from lan_memory.llm.direct import Answer, Message, ToolCall
from lan_memory.store.entry import Row
from lan_memory.text.budget import byte_size
from lan_memory.text.encoding import dump_json
from lan_memory.wiring import Core

MAX_STEPS = 16
MAX_HISTORY_BYTES = 200_000

_STEP_SECONDS = 600


class Listener(Protocol):
    def text(self, so_far: str) -> None:
        """More of an assistant message has arrived."""

    def message(self, whole: str) -> None:
        """An assistant message is over, whether or not it was finished."""

    def tool(self, name: str, result: Row) -> None: ...

    def notice(self, text: str) -> None: ...


def tool_table() -> list[Message]:
    return [
        {
            "type": "function",
            "function": {
                "name": tool.name,
                "description": tool.description,
                "parameters": tool.parameters,
            },
        }
        for tool in TOOLS
    ]


class Conversation:
    def __init__(self, core: Core, model: DirectModel, caller: Caller, listener: Listener) -> None:
        self._core, self._model, self._listener = core, model, listener
        self.caller = replace(caller, session=f"chat-{new_id()}")
        self._turns: list[list[Message]] = []
        self._tools = tool_table()

    def send(self, text: str) -> None:
        """Run one turn. If it fails or is interrupted, what was said so far is kept."""
        if len(text) > MAX_MESSAGE_CHARS:
            raise InvalidInputError(f"A message may have {MAX_MESSAGE_CHARS:,} characters.")
        opening = self._core.turns.begin(self.caller, text)
        prompt = self._core.prompts.for_turn(opening, compacted=self._shorten_history())
        system = "\n\n".join(filter(None, [prompt.head, prompt.tail]))
        turn: list[Message] = [
            {"role": "user", "content": content} for content in (text, prompt.note) if content
        ]
        self._turns.append(turn)
        calls: list[Row] = []
        is_whole = False
        try:
            is_whole = self._run_steps(system, turn, calls)
        finally:
            replies = [message["content"] for message in turn if message["role"] == "assistant"]
            if replies:
                self._core.turns.end(
                    self.caller, new_id(), text, replies, None, calls, stopped=not is_whole
                )
            else:
                del turn[0]  # It may be what the model refused. The note is not sent twice.

    def _run_steps(self, system: str, turn: list[Message], calls: list[Row]) -> bool:
        """Returns whether the model got to the end of its answer."""
        for _ in range(MAX_STEPS):
            answer = self._ask(system, turn)
            if answer.cut_off:
                self._listener.notice(f"The reply was {answer.cut_off}.")
            if not answer.text and not answer.tool_calls:
                raise ModelError(f"{self._model.name} sent an empty reply. Try again.")
            results = [self._run_tool(call, calls) for call in answer.tool_calls]
            turn += [answer.as_message(), *results]  # Together: no call may go unanswered.
            if not results:
                return not answer.cut_off
        raise ModelError(f"The model called tools {MAX_STEPS} times over, and gave no answer.")

    def _ask(self, system: str, turn: list[Message]) -> Answer:
        history = [message for earlier in self._turns for message in earlier]
        heard = ""

        def hear(more: str) -> None:
            nonlocal heard
            heard += more
            self._listener.text(heard)

        try:
            return self._model.converse(
                [{"role": "system", "content": system}, *history],
                self._tools,
                timeout=_STEP_SECONDS,
                on_text=hear,
            )
        except (KeyboardInterrupt, ModelError):
            turn += [{"role": "assistant", "content": heard}] if heard else []
            raise
        finally:
            self._listener.message(heard)

    def _run_tool(self, call: ToolCall, calls: list[Row]) -> Message:
        """A failure goes back to the model, which can mend its call or tell the user."""
        try:
            arguments = json.loads(call.arguments or "{}")
            result = find_tool(call.name).run(self._core, arguments, self.caller)
            calls.append({"name": call.name, "arguments": arguments})
        except (json.JSONDecodeError, RecursionError) as error:
            call.arguments = "{}"  # Some providers refuse a history that holds malformed JSON.
            result = {"ok": False, "error": f"The arguments are not valid JSON: {error}"}
        except LanError as error:
            result = {"ok": False, "error": str(error)}
        self._listener.tool(call.name, result)
        return {"role": "tool", "tool_call_id": call.id, "content": dump_json(result)}

    def _shorten_history(self) -> bool:
        """Halve it when too long: dropping one turn at a time would miss the cache each turn."""
        sizes = [byte_size(dump_json(turn)) for turn in self._turns]
        if sum(sizes) <= MAX_HISTORY_BYTES:
            return False
        while sum(sizes) > MAX_HISTORY_BYTES // 2:
            del sizes[0], self._turns[0]
        self._listener.notice("This chat is long, so the model no longer sees its oldest turns.")
        return True
