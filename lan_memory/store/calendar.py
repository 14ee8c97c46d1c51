"""Finds the entries that happen in some days, without reading those of all other days."""

from datetime import date, timedelta

HAPPENS = """rowid IN (
    SELECT rowid FROM entries INDEXED BY entries_by_last_day
    WHERE on_day > '0' AND max(on_day, until) >= ? AND on_day <= ?
    UNION ALL SELECT rowid FROM entries INDEXED BY entries_of_every_year
    WHERE on_day LIKE '--%' AND (on_day >= ?) + (on_day <= ?) >= ?
)"""
"""A condition, whose values `between` gives. It may let a few too many through."""


def between(first: date, last: date) -> list[object]:
    after = last + timedelta(1)  # The 28th may stand in for 29 February.
    start, end = f"--{first:%m-%d}", f"--{after:%m-%d}"
    # Across a new year, a day is after the start or before the end. Otherwise it is both.
    needed = 0 if (after - first).days >= 365 else 2 if start <= end else 1
    return [first.isoformat(), last.isoformat(), start, end, needed]
