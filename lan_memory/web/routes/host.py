"""What the DSH adapter calls: the two ends of a turn, tools, and jobs for the host's model."""

from collections.abc import Callable
from typing import Annotated

from pydantic import Field
from starlette.concurrency import run_in_threadpool
from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from lan_memory.lan import Lan
from lan_memory.llm import Completion
from lan_memory.llm.host import LONGEST_POLL_SECONDS
from lan_memory.models import Caller
from lan_memory.store.hook_times import record_hook
from lan_memory.web.endpoint import Input, Json, Router
from lan_memory.web.routes.tools import Label, ToolCall, Who

router = Router()
Count = Annotated[int, Field(ge=0, le=2**53)]


class TurnStart(Who):
    session: Label
    message: str = ""
    compacted: bool = Field(False, description="The host has shortened the chat's history.")


class CalledTool(Input):
    name: Label
    arguments: str = ""


class TurnEnd(Who):
    session: Label
    turn: Label = Field(description="A turn that comes again with the same id is ignored.")
    message: str = ""
    replies: list[str] = Field([], max_length=100)
    seq: Count | None = Field(None, description="The position of the last reply in the chat.")
    tool_calls: list[CalledTool] = Field([], max_length=1000)


class Poll(Input):
    adapter: Label
    running: list[Label] = Field([], max_length=1000)
    wait: float = Field(0, ge=0, le=LONGEST_POLL_SECONDS, description="In seconds.")


class JobResult(Input):
    id: Label
    text: str = ""
    truncated: bool = False
    input_tokens: Count = 0
    output_tokens: Count = 0
    error: str | None = None
    code: Label | None = None


class _Receipt(Response):
    """The headers go out before the work, and the body after it.

    A turn waits for the headers alone. The adapter sends the turn again if no body comes.
    """

    def __init__(self, work: Callable[[], None]) -> None:
        super().__init__(b'{"ok":true}', media_type="application/json")
        self._work = work

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await send({"type": "http.response.start", "status": 200, "headers": self.raw_headers})
        await run_in_threadpool(self._work)
        await send({"type": "http.response.body", "body": self.body})


@router.route("POST", "/host/turns/begin")
def begin_turn(lan: Lan, caller: Caller, body: TurnStart) -> Json:
    """The chat's system prompt as `head` and `tail`, and a `note` with what is new to it."""
    record_hook(lan.data_dir, "prompt")
    return lan.begin_turn(body.calling(caller), body.message, body.compacted)._asdict()


@router.route("POST", "/host/turns/end")
def end_turn(lan: Lan, caller: Caller, body: TurnEnd) -> Response:
    """Keep a finished turn's mood and words. A failure to save them shows in the status."""

    def keep() -> None:
        record_hook(lan.data_dir, "turn-end")
        with lan.faults.catching("Saving a turn"):  # Sending it again would fail again.
            who, calls = body.calling(caller), [call.model_dump() for call in body.tool_calls]
            lan.end_turn(who, body.turn, body.message, body.replies, body.seq, calls)

    return _Receipt(keep)


@router.route("POST", "/host/tools")
def call_host_tool(lan: Lan, caller: Caller, body: ToolCall) -> Json:
    """Run a tool that the host's model called."""
    record_hook(lan.data_dir, "tool")
    return lan.call(body.name, body.arguments, body.calling(caller))


@router.route("POST", "/host/jobs/next")
def next_job(lan: Lan, body: Poll) -> Json:
    """Wait for a `job` for the host's model, or for running jobs to be `cancelled`."""
    if not body.wait:  # An adapter's first poll.
        record_hook(lan.data_dir, "start")
    job, cancelled = lan.host_model.poll(body.adapter, body.running, body.wait)
    request = job and {
        "id": job.id,
        "system": job.system,
        "user": job.user,
        "maxTokens": job.max_tokens,
        "temperature": job.temperature,
    }
    return {"job": request, "cancelled": cancelled}


@router.route("POST", "/host/jobs/result", max_body=8 * 2**20)
def job_result(lan: Lan, body: JobResult) -> Json:
    """The host model's answer to a job, or its `error`."""
    record_hook(lan.data_dir, "model")
    if body.error is None:
        reason = "length" if body.truncated else "stop"
        completion = Completion(body.text, reason, body.input_tokens, body.output_tokens)
        lan.host_model.succeed(body.id, completion)
    else:
        lan.host_model.fail(body.id, body.error[:1000], body.code)
    return {"ok": True}
