"""A report in a few sentences, for a person or for the assistant to pass on."""

from typing import Any

from pydantic import ValidationError

from lan_memory.dream.records import ChangeStatus, Report, Stats

_STATUSES: dict[ChangeStatus, str] = {
    "held": "waiting for review",
    "undone": "undone since",
    "rejected": "rejected",
    "refused": "refused",
    "dropped": "dropped, as entries changed meanwhile",
}
_UNTRUSTED = (
    "The model passed a merge that is known to be bad, so it was not trusted to merge unasked. "
    "Review what waits, or dream with a stronger model."
)


def summarise(report: Report) -> str:
    if report.outcome == "cancelled":
        return "The dream was cancelled, and changed nothing."
    if report.outcome == "failed":
        return " ".join(["The dream failed, and changed nothing.", *report.problems[:3]])
    sentences = [_result(report)]
    sentences += [
        f"{_changes(count)} {words}."
        for status, words in _STATUSES.items()
        if (count := report.count(status))
    ]
    if report.batches.failed:
        sentences.append(
            f"{report.batches.failed} of {report.batches.total} batches got no answer."
        )
    if report.audit.controls_passed:
        sentences.append(_UNTRUSTED)
    if report.outcome == "partial":
        sentences += report.problems[:3]
    if not report.model:
        sentences.append(
            "With no model, a dream only collapses exact duplicates and finds what has ended. "
            "For more, dream inside DSH or run `lan-memory config model NAME`."
        )
    return " ".join(sentences)


def status_line(state: dict[str, Any] | None, waiting: int) -> str | None:
    """What status says of `dream-state.json`."""
    try:
        before, after = _totals(Stats.model_validate((state or {}).get("stats")))
    except ValidationError:
        return None
    line = f"{(state or {}).get('lastRunAt')}: {_entries(before)} became {after}."
    return f"{line} {_changes(waiting)} waiting for review." if waiting else line


def _totals(stats: Stats) -> tuple[int, int]:
    return sum(stats.before.model_dump().values()), sum(stats.after.model_dump().values())


def _result(report: Report) -> str:
    before, after = _totals(report.stats)
    total = _entries(before)
    if report.dry_run:
        planned = _changes(report.count("planned"))
        since = f", and {report.count('applied')} accepted since" * bool(report.count("applied"))
        return f"Preview: {planned} would be applied{since}, leaving {after} of {total}."
    if not report.count("applied"):
        return "Nothing is merged." if report.count("undone") else "Nothing was merged."
    return f"{_changes(report.count('applied'))} applied, leaving {after} of {total}."


def _changes(count: int) -> str:
    return f"{count} change{'' if count == 1 else 's'}"


def _entries(count: int) -> str:
    return "1 entry" if count == 1 else f"{count} entries"
