"""What the DSH adapter calls: the two ends of a turn, tools, and jobs for the host's model."""

from collections.abc import Callable
from dataclasses import replace
from typing import Annotated

from pydantic import Field
from starlette.concurrency import run_in_threadpool
from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from lan_memory.caller import Caller
from lan_memory.edges.dsh.hook_times import record_hook
from lan_memory.edges.tools import find_tool
from lan_memory.edges.web.endpoint import Input, Json, Router
from lan_memory.edges.web.routes.tools import Label, ToolCall, Who
from lan_memory.llm import ANY_ROUTE, Completion
from lan_memory.llm.host import LONGEST_POLL_SECONDS, Offer
from lan_memory.wiring import Core

router = Router()
Count = Annotated[int, Field(ge=0, le=2**53)]

_TURN_BYTES = 16 * 2**20


class Routed(Who):
    route: str = Field(
        ANY_ROUTE,
        max_length=1000,
        pattern=r"^[^\r\n]*$",
        description="The host's name for the model that the chat uses. Empty if it has used none.",
    )

    def calling(self, caller: Caller) -> Caller:
        return replace(super().calling(caller), route=self.route or None)


class InChat(Routed):
    session: Label
    time_zone: Label | None = Field(None, description="The user's, such as Asia/Shanghai.")


class HostToolCall(Routed, ToolCall):
    pass


class WithNotes(InChat):
    notes: str = Field("", description="The text of Lan's notes that the chat's history holds.")


class TurnStart(WithNotes):
    continues: bool = Field(False, description="The turn has begun already, and goes on.")
    message: str = ""
    compacted: bool = Field(False, description="The host has shortened the chat's history.")


class CalledTool(Input):
    name: Label
    arguments: str = ""


class TurnEnd(InChat):
    turn: Label = Field(description="A turn that comes again with the same id is ignored.")
    message: str = ""
    replies: list[str] = Field([], max_length=100)
    seq: Count | None = Field(None, description="The position of the last reply in the chat.")
    tool_calls: list[CalledTool] = Field([], max_length=1000)
    stopped: bool = Field(False, description="The last reply was cut short.")


class Poll(Input):
    adapter: Label
    running: list[Label] = Field([], max_length=1000)
    wait: float = Field(0, ge=0, le=LONGEST_POLL_SECONDS, description="In seconds.")
    place: Label = Field("", description="Names this host in routes. Without it, any job comes.")
    providers: list[Label] = Field([], max_length=1000)
    lends_key: bool = Field(False, description="Whether it takes a job that `wantsKey`.")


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


@router.route("POST", "/host/turns/begin", max_body=_TURN_BYTES)
def begin_turn(core: Core, caller: Caller, body: TurnStart) -> Json:
    """The chat's system prompt as `head` and `tail`, and a `note` with what is new to it.

    With `forAnyChat`, the head may also serve a chat that begins while Lan is down.
    """
    record_hook(core.data_dir, "prompt")
    core.hear_time_zone(body.app or caller.app, body.time_zone)
    opening = core.turns.begin(body.calling(caller), body.message, continues=body.continues)
    if body.compacted and body.continues:
        prompt = core.prompts.after_compaction(opening, body.notes)
    else:
        prompt = core.prompts.for_turn(opening, compacted=body.compacted)
    return prompt._asdict() | {"forAnyChat": core.casting.suits_any_chat(opening.caller)}


@router.route("POST", "/host/turns/end", max_body=_TURN_BYTES)
def end_turn(core: Core, caller: Caller, body: TurnEnd) -> Response:
    """Keep a finished turn's mood and words. A failure to save them shows in the status."""

    def keep() -> None:
        record_hook(core.data_dir, "turn-end")
        with core.faults.catching("Saving a turn"):  # Sending it again would fail again.
            who, calls = body.calling(caller), [call.model_dump() for call in body.tool_calls]
            core.turns.end(
                who, body.turn, body.message, body.replies, body.seq, calls, stopped=body.stopped
            )
            if who.route:
                core.models.habits.note_turn(who.route)

    return _Receipt(keep)


@router.route("POST", "/host/branches", max_body=_TURN_BYTES)
def branch_chat(core: Core, caller: Caller, body: WithNotes) -> Json:
    """A new branch takes its `parent`'s prompt, and its mark if it is off the record."""
    branch = body.calling(caller)
    if branch.parent and not branch.subagent:
        core.turns.branch(branch, lambda: core.prompts.branch(branch, body.notes))
    return {"ok": True}


@router.route("POST", "/host/tools")
def call_host_tool(core: Core, caller: Caller, body: HostToolCall) -> Json:
    """Run a tool that the host's model called."""
    record_hook(core.data_dir, "tool")
    if body.route not in ("", ANY_ROUTE):  # A dream uses the model of the chat that asks for it.
        core.models.habits.note_use(body.route)
    return find_tool(body.name).run(core, body.arguments, body.calling(caller))


@router.route("POST", "/host/jobs/next")
def next_job(core: Core, body: Poll) -> Json:
    """Wait for a `job` for the host's model, or for running jobs to be `cancelled`."""
    if not body.wait:  # An adapter's first poll.
        record_hook(core.data_dir, "start")
    offer = Offer(body.place, body.providers, body.lends_key)
    job, cancelled = core.host_model.poll(body.adapter, body.running, body.wait, offer)
    request = job and {
        "id": job.id,
        "system": job.system,
        "user": job.user,
        "maxTokens": job.max_tokens,
        "temperature": job.temperature,
        "route": None if job.route == ANY_ROUTE else job.route,
        "mayReason": job.may_reason,
        "wantsKey": job.wants_key,
    }
    return {"job": request, "cancelled": cancelled}


@router.route("POST", "/host/jobs/result", max_body=8 * 2**20)
def job_result(core: Core, body: JobResult) -> Json:
    """The host model's answer to a job, or its `error`."""
    record_hook(core.data_dir, "model")
    if body.error is None:
        reason = "length" if body.truncated else "stop"
        completion = Completion(body.text, reason, body.input_tokens, body.output_tokens)
        core.host_model.succeed(body.id, completion)
    else:
        core.host_model.fail(body.id, body.error[:1000], body.code)
    return {"ok": True}
