"""The dream, its progress, and the changes that wait for review."""

from pydantic import Field

from lan_memory.caller import Caller
from lan_memory.dream import Report
from lan_memory.edges.web.endpoint import Input, Json, Router
from lan_memory.errors import LanError
from lan_memory.wiring import Core

router = Router()


class Start(Input):
    dry_run: bool = False


class Review(Input):
    id: str = Field(max_length=200)


class Acceptance(Input):
    id: str | None = Field(default=None, max_length=200)
    ids: list[str] = Field(default=[], description="Several changes, applied as one operation.")
    content: str | None = Field(default=None, description="Your own wording of a single merge.")


@router.route("POST", "/dream")
def dream(core: Core, caller: Caller) -> Json:
    """Dream, and wait for the result. 409 while another dream runs, and 500 if it fails."""
    report = _unless_failed(core.dreams.run(caller))
    is_ok = report.outcome != "cancelled"
    return {"ok": is_ok, "stats": report.stats.model_dump(), "report": report.model_dump()}


@router.route("POST", "/dream/preview")
def preview_dream(core: Core, caller: Caller) -> Json:
    """Wait for the plan, and change nothing. Each change can then be accepted or rejected."""
    report = _unless_failed(core.dreams.run(caller, dry_run=True))
    return {"ok": report.outcome != "cancelled", "report": report.model_dump()}


@router.route("POST", "/dream/start")
def start_dream(core: Core, caller: Caller, body: Start) -> Json:
    """Dream or preview in the background. 409 while another dream runs."""
    return {"ok": True, "id": core.dreams.start(caller, dry_run=body.dry_run)}


@router.route("GET", "/dream/progress")
def dream_progress(core: Core) -> Json:
    """The running dream's stage, and how many of its batches are done."""
    return core.dreams.progress().model_dump()


@router.route("POST", "/dream/cancel")
def cancel_dream(core: Core) -> Json:
    """Stop the running dream, which then changes nothing."""
    return {"ok": True, "cancelled": core.dreams.cancel()}


@router.route("GET", "/dream/report")
def dream_report(core: Core) -> Json:
    """The latest dream or preview, each change as it stands now. `run` is the last dream."""
    reports = [report.model_dump() for report in core.dreams.reports()]
    runs = (report for report in reports if not report["dry_run"])
    return {"report": next(iter(reports), None), "run": next(runs, None)}


@router.route("GET", "/dream/reviews")
def list_reviews(core: Core) -> Json:
    """The changes that wait for the user."""
    return {"items": [change.model_dump() for change in core.dreams.reviews.waiting()]}


@router.route("POST", "/dream/reviews/accept")
def accept_review(core: Core, caller: Caller, body: Acceptance) -> Json:
    """Apply waiting changes. One whose entry has changed is `skipped`; 409 if all are."""
    ids = [*filter(None, [body.id]), *body.ids]
    return core.dreams.reviews.accept(caller, *ids, content=body.content).model_dump()


@router.route("POST", "/dream/reviews/reject")
def reject_review(core: Core, body: Review) -> Json:
    """Reject a waiting change. It is not offered again."""
    core.dreams.reviews.reject(body.id)
    return {"ok": True}


def _unless_failed(report: Report) -> Report:
    if report.outcome == "failed":
        raise LanError(report.summary)
    return report
