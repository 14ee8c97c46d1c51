"""Finds the entries that happen in the periods that a query names."""

from collections.abc import Sequence
from datetime import date, timedelta

from lan_memory.recall.periods import Period
from lan_memory.store.search import Search
from lan_memory.text.dates import is_yearly, next_day


def happening(search: Search, periods: Sequence[Period], today: date) -> dict[int, int]:
    """For each such entry, its distance from today in days. A past day counts twice."""
    distances: dict[int, int] = {}
    for start, end in (span for period in periods for span in period.spans):
        for dated in search.dated(start, end - timedelta(1)):
            first = last = next_day(dated.day, start)
            if dated.last_day and not is_yearly(dated.day):
                last = max(first, date.fromisoformat(dated.last_day))
            if first < end and last >= start:
                distance = max((first - today).days, 2 * (today - last).days, 0)
                distances[dated.number] = min(distance, distances.get(dated.number, distance))
    return distances
