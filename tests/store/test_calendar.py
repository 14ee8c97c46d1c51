from datetime import date, timedelta

from hypothesis import given
from hypothesis import strategies as st

from lan_memory import Caller
from lan_memory.store.calendar import HAPPENS, between
from lan_memory.text.dates import next_day
from tests.support.lans import OpenLan

YEARLY = [f"--{date(2028, 1, 1) + timedelta(n):%m-%d}" for n in (0, 58, 59, 60, 200, 365)]
ONCE = ["2027-02-28", "2027-12-31", "2028-02-29"]


def test_all_that_happens_in_some_days_is_found_and_at_most_a_day_more(data_dir):
    with OpenLan(data_dir) as lan:
        with lan.store.change(Caller(), "import") as draft:
            for day in [*YEARLY, *ONCE]:
                draft.add("memory", {"content": day, "on": day})

        @given(st.dates(date(2026, 12, 1), date(2028, 3, 5)), st.integers(0, 400))
        def check(first, days):
            last = first + timedelta(days)

            def until(end):
                return {day for day in [*YEARLY, *ONCE] if first <= next_day(day, first) <= end}

            found = {e.content for e in lan.store.select(f"WHERE {HAPPENS}", between(first, last))}
            assert until(last) <= found <= until(last + timedelta(1))

        check()
