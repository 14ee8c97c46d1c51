"""Calls any model that litellm knows."""

import os
import queue
import threading
import time
from collections.abc import Callable, Generator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from lan_memory.errors import ModelError
from lan_memory.llm.base import (
    Completion,
    ModelCancelledError,
    ModelSetupError,
    ModelTimeoutError,
)
from lan_memory.text.secrets import mask_secrets

Message = Mapping[str, Any]

_POLL_SECONDS = 0.1
_SETUP_ADVICE = {
    401: "Check the provider's key.",
    402: "Check the account's balance.",
    403: "Check that the key may use this model.",
    404: "Check `lan-memory config model` and `lan-memory config api_base`.",
}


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
    name: str
    api_base: str = ""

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
        request: dict[str, Any] = {
            "messages": [{"role": "system", "content": system}, {"role": "user", "content": user}],
            "max_tokens": min(max_tokens, self._output_limit() or max_tokens),
        }
        if as_json:
            request |= {"response_format": {"type": "json_object"}, "temperature": 0.1}
        answer = Answer()
        for chunk in self._stream(request, timeout, cancelled):
            answer.add(chunk)
        return Completion(
            answer.text, answer.finish_reason, answer.input_tokens, answer.output_tokens
        )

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
        with closing(self._stream(request, timeout, None)) as chunks:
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
        if self.api_base:
            # A local server needs no key, but litellm will not call it without one.
            return {"api_base": self.api_base} | ({"api_key": "none"} if keys else {})
        if keys:
            raise ModelSetupError(f"{self.name} needs a key. Set {' or '.join(keys)}.")
        return {}

    def _output_limit(self) -> int | None:
        """Providers refuse a request for more tokens than the model can write."""
        known = load_litellm().model_cost
        facts = known.get(self.name) or known.get(self.name.partition("/")[2]) or {}
        limit: int | None = facts.get("max_output_tokens")
        return limit

    def _stream(
        self, request: Message, timeout: float, cancelled: Callable[[], bool] | None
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
        deadline = time.monotonic() + timeout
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


def _read(arguments: Message, arrivals: queue.SimpleQueue[Any], abandoned: threading.Event) -> None:
    """Queue each chunk, then None or the error that ended the stream."""
    try:
        for chunk in load_litellm().completion(**arguments):
            if abandoned.is_set():
                return
            arrivals.put(chunk)
        arrivals.put(None)
    except Exception as error:  # noqa: BLE001 - raised again on the caller's thread
        arrivals.put(error)


@cache
def load_litellm() -> Any:
    """Import litellm, which takes seconds, with its own downloads and `.env` loading off."""
    os.environ.setdefault("LITELLM_LOCAL_MODEL_COST_MAP", "True")
    os.environ.setdefault("LITELLM_OFFLINE_MODE", "true")
    os.environ.setdefault("LITELLM_MODE", "PRODUCTION")
    import litellm

    litellm.suppress_debug_info = True  # Its banners go to stdout, which may be carrying JSON.
    return litellm
