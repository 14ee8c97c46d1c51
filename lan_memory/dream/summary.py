"""A report in a few sentences, for a person or for the assistant to pass on."""

from typing import Any

from pydantic import ValidationError

from lan_memory.dream.records import Report, Stats


def summarise(report: Report) -> str:
    if report.outcome == "cancelled":
        return "The dream was cancelled, and changed nothing."
    if report.outcome == "failed":
        return " ".join(["The dream failed, and changed nothing.", *report.problems[:3]])
    sentences = [_result(report)]
    if held := report.count("held"):
        sentences.append(f"{_changes(held)} waiting for review.")
    if refused := report.count("refused"):
        sentences.append(f"{_changes(refused)} refused.")
    if dropped := report.count("dropped"):
        sentences.append(f"{_changes(dropped)} dropped, as entries changed meanwhile.")
    if report.batches.failed:
        sentences.append(
            f"{report.batches.failed} of {report.batches.total} batches got no answer."
        )
        sentences += report.problems[:3]
    if not report.model:
        sentences.append(
            "With no model, collapsing exact duplicates is all that a dream does. "
            "For more, dream inside DSH or run `lan-memory config model NAME`."
        )
    return " ".join(sentences)


def one_line(state: dict[str, Any] | None, waiting: int) -> str | None:
    """What status says of `dream-state.json`."""
    try:
        before, after = _totals(Stats.model_validate((state or {}).get("stats")))
    except ValidationError:
        return None
    line = f"{(state or {}).get('lastRunAt')}: {before} entries became {after}."
    return f"{line} {_changes(waiting)} waiting for review." if waiting else line


def _totals(stats: Stats) -> tuple[int, int]:
    return sum(stats.before.model_dump().values()), sum(stats.after.model_dump().values())


def _result(report: Report) -> str:
    before, after = _totals(report.stats)
    if report.dry_run:
        planned = _changes(report.count("planned"))
        return f"Preview only: {planned} would be applied, leaving {after} of {before} entries."
    if not report.count("applied"):
        return "Nothing was merged."
    return f"{_changes(report.count('applied'))} applied, leaving {after} of {before} entries."


def _changes(count: int) -> str:
    return f"{count} change{'' if count == 1 else 's'}"
