"""Calls any model that litellm knows."""

import queue
import threading
import time
from collections.abc import Callable, Generator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from typing import Any

from lan_memory.errors import ModelError
from lan_memory.llm.answers import UnusableAnswerError
from lan_memory.llm.base import (
    INTERRUPTIONS,
    Completion,
    ModelCancelledError,
    ModelSetupError,
    ModelTimeoutError,
)
from lan_memory.llm.library import least_reasoning, load_litellm, output_limit
from lan_memory.text.secrets import mask_secrets

Message = Mapping[str, Any]

_POLL_SECONDS = 0.1
_SETUP_ADVICE = {
    401: "Check the provider's key.",
    402: "Check the account's balance.",
    403: "Check that the key may use this model.",
    404: "Check `lan-memory config model` and `lan-memory config api_base`.",
}
_BAD_REQUEST = (400, 422)
_JSON_WISHES: dict[str, Any] = {"response_format": {"type": "json_object"}, "temperature": 0.1}
_accepted_wishes: dict[tuple[object, ...], dict[str, Any]] = {}


@dataclass
class ToolCall:
    id: str = ""
    name: str = ""
    arguments: str = ""
    """JSON as the model wrote it, so possibly malformed."""


@dataclass
class Answer:
    """One assistant message, built up from the stream."""

    text: str = ""
    reasoning: str = ""
    finish_reason: str = "stop"
    input_tokens: int = 0
    output_tokens: int = 0
    _calls: dict[int, ToolCall] = field(default_factory=dict)

    @property
    def tool_calls(self) -> list[ToolCall]:
        return list(self._calls.values())

    @property
    def cut_off(self) -> str:
        """How the answer was cut off, if it was."""
        if self.finish_reason in INTERRUPTIONS:
            return f"cut off by its provider ({self.finish_reason})"
        return {
            "length": "cut off by the model's length limit",
            "content_filter": "cut off by its provider's content filter",
        }.get(self.finish_reason, "")

    def add(self, chunk: Any) -> str:
        """Take in one chunk of the stream, and return the text that it adds."""
        if usage := getattr(chunk, "usage", None):
            self.input_tokens = usage.prompt_tokens or 0
            self.output_tokens = usage.completion_tokens or 0
        if not chunk.choices:
            return ""
        choice = chunk.choices[0]
        self.finish_reason = choice.finish_reason or self.finish_reason
        self.reasoning += getattr(choice.delta, "reasoning_content", None) or ""
        for part in choice.delta.tool_calls or ():
            call = self._calls.setdefault(part.index, ToolCall())
            call.id = part.id or call.id
            call.name = part.function.name or call.name
            call.arguments += part.function.arguments or ""
        text: str = choice.delta.content or ""
        self.text += text
        return text

    def as_message(self) -> Message:
        """The form in which the model expects this answer back."""
        message: dict[str, Any] = {"role": "assistant", "content": self.text}
        if self.tool_calls:
            message["tool_calls"] = [
                {
                    "id": call.id,
                    "type": "function",
                    "function": {"name": call.name, "arguments": call.arguments or "{}"},
                }
                for call in self.tool_calls
            ]
        if self.reasoning:  # DeepSeek needs its reasoning back to go on after a tool call.
            message["reasoning_content"] = self.reasoning
        return message


@dataclass(frozen=True)
class DirectModel:
    """`borrow_key` gives the host's DeepSeek key, which the host keeps out of Lan's process."""

    name: str
    api_base: str = ""
    may_reason: bool = True
    borrow_key: Callable[[], str] = field(default=str, compare=False, repr=False)

    def complete(
        self,
        system: str,
        user: str,
        *,
        max_tokens: int,
        timeout: float,
        cancelled: Callable[[], bool] | None = None,
        as_json: bool = False,
    ) -> Completion:
        """See `Model.complete`."""
        request = {
            "messages": [{"role": "system", "content": system}, {"role": "user", "content": user}],
            "max_tokens": min(max_tokens, output_limit(self.name) or max_tokens),
        }
        answer = self._negotiated(request, as_json, timeout, cancelled)
        if answer.finish_reason == "content_filter":
            raise UnusableAnswerError(f"The answer of {self.name} was {answer.cut_off}.")
        if answer.finish_reason in INTERRUPTIONS:
            raise ModelError(f"The answer of {self.name} was {answer.cut_off}. Try again later.")
        return Completion(
            answer.text, answer.finish_reason, answer.input_tokens, answer.output_tokens
        )

    def _negotiated(
        self, request: Message, as_json: bool, timeout: float, cancelled: Callable[[], bool] | None
    ) -> Answer:
        """Servers differ in the wishes that they refuse, and no call depends on one."""
        wishes = _accepted_wishes.get(kind := (self.name, self.api_base, self.may_reason, as_json))
        if wishes is None:
            wishes = (_JSON_WISHES if as_json else {}) | (
                {} if self.may_reason else least_reasoning(self.name)
            )
        began = time.monotonic()
        while True:
            answer = Answer()
            try:
                for chunk in self._stream({**request, **wishes}, timeout, cancelled, began):
                    answer.add(chunk)
            except ModelError as error:
                if not wishes or getattr(error.__cause__, "status_code", 0) not in _BAD_REQUEST:
                    raise
                wishes = _fewer(wishes, str(error.__cause__))
            else:
                _accepted_wishes[kind] = wishes
                return answer

    def converse(
        self,
        messages: Sequence[Message],
        tools: Sequence[Message],
        *,
        timeout: float,
        on_text: Callable[[str], None],
    ) -> Answer:
        """Get the next message of a chat, passing its text to `on_text` as it arrives."""
        answer = Answer()
        request = {"messages": [dict(message) for message in messages], "tools": list(tools)}
        with closing(self._stream(request, timeout, None, time.monotonic())) as chunks:
            for chunk in chunks:
                if text := answer.add(chunk):
                    on_text(text)
        return answer

    def check(self) -> None:
        """Raise `ModelSetupError` for a fault that shows without calling the model."""
        self._connection()

    def _connection(self) -> dict[str, str]:
        litellm = load_litellm()
        try:
            litellm.get_llm_provider(self.name, api_base=self.api_base or None)
        except litellm.BadRequestError as error:
            raise ModelSetupError(
                f"The model name {self.name!r} names no known provider. Run `lan-memory config "
                "model PROVIDER/MODEL`, with a name such as deepseek/deepseek-v4-flash, or "
                "openai/MODEL for any OpenAI-compatible server."
            ) from error
        missing = litellm.validate_environment(self.name)["missing_keys"]
        keys = [name for name in missing if name.endswith("_API_KEY")]
        connection = {"api_base": self.api_base} if self.api_base else {}
        if keys == ["DEEPSEEK_API_KEY"] and (key := self.borrow_key()):
            return connection | {"api_key": key}
        if self.api_base:
            # A local server needs no key, but litellm will not call it without one.
            return connection | ({"api_key": "none"} if keys else {})
        if keys:
            raise ModelSetupError(f"{self.name} needs a key. Set {' or '.join(keys)}.")
        return {}

    def _stream(
        self, request: Message, timeout: float, cancelled: Callable[[], bool] | None, began: float
    ) -> Generator[Any, None, None]:
        """Read on another thread: litellm's timeout limits each read, not the whole call."""
        arguments = {
            **request,
            **self._connection(),
            "model": self.name,
            "stream": True,
            "stream_options": {"include_usage": True},
            "timeout": timeout,
            "max_retries": 0,
            "drop_params": True,
        }
        arrivals: queue.SimpleQueue[Any] = queue.SimpleQueue()
        abandoned = threading.Event()
        deadline = began + timeout
        threading.Thread(target=_read, args=(arguments, arrivals, abandoned), daemon=True).start()
        try:
            while time.monotonic() < deadline:
                if cancelled and cancelled():
                    raise ModelCancelledError(f"The call to {self.name} was cancelled.")
                try:
                    arrival = arrivals.get(timeout=_POLL_SECONDS)
                except queue.Empty:
                    continue
                if arrival is None:
                    return
                if isinstance(arrival, Exception):
                    raise self._explain(arrival, timeout) from arrival
                yield arrival
            raise self._too_slow(timeout)
        finally:
            abandoned.set()

    def _too_slow(self, timeout: float) -> ModelError:
        return ModelTimeoutError(f"{self.name} did not finish within {timeout:g} s. Try again.")

    def _explain(self, error: Exception, timeout: float) -> ModelError:
        if isinstance(error, load_litellm().Timeout):
            return self._too_slow(timeout)
        # Some providers quote the key that they refuse.
        detail = mask_secrets(str(error).partition("\n")[0][:300]).text.removeprefix("litellm.")
        if advice := _SETUP_ADVICE.get(getattr(error, "status_code", 0)):
            return ModelSetupError(f"{self.name} refused the call ({detail}). {advice}")
        advice = (
            "Check `lan-memory config api_base` and its server"
            if self.api_base
            else "Check the network"
        )
        return ModelError(f"The call to {self.name} failed ({detail}). {advice}, then try again.")


def _fewer(wishes: Mapping[str, Any], complaint: str) -> dict[str, Any]:
    """Without those that a refusal names. If it names none, without any."""
    named = {name for name in wishes if name in complaint.lower()}
    if "reasoning_effort" in named and wishes["reasoning_effort"] == "none":
        return {**wishes, "reasoning_effort": "low"}
    return {name: value for name, value in wishes.items() if named and name not in named}


def _read(arguments: Message, arrivals: queue.SimpleQueue[Any], abandoned: threading.Event) -> None:
    """Queue each chunk, then None or the error that ended the stream."""
    try:
        # Left to the garbage collector, it could be closed inside the lock that closing it takes.
        with closing(load_litellm().completion(**arguments)) as chunks:
            for chunk in chunks:
                if abandoned.is_set():
                    return
                arrivals.put(chunk)
        arrivals.put(None)
    except Exception as error:  # noqa: BLE001 - raised again on the caller's thread
        arrivals.put(error)
