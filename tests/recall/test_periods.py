from datetime import date

import pytest

from lan_memory.recall.periods import find_periods
from lan_memory.text.tokens import normalize

WEDNESDAY = date(2025, 5, 14)


@pytest.mark.parametrize(
    ("texts", "start", "end"),
    [
        ("yesterday|last night|昨晚|1 day ago|last Tuesday|这周二", "2025-05-13", "2025-05-14"),
        ("the day before yesterday|前天|两天前", "2025-05-12", "2025-05-13"),
        ("last week|a week ago|上周|上個禮拜", "2025-05-05", "2025-05-12"),
        ("上上周|two weeks ago", "2025-04-28", "2025-05-05"),
        ("上周五|last Friday|上星期五", "2025-05-09", "2025-05-10"),
        ("last weekend|上周末", "2025-05-10", "2025-05-12"),
        ("last month|上个月|一个月前|in April|4月份|四月", "2025-04-01", "2025-05-01"),
        ("May 2023|2023年5月|２０２３－０５|前年五月|may of 2023", "2023-05-01", "2023-06-01"),
        ("8 May, 2023|May 8th 2023|2023/5/8|2023年5月8号", "2023-05-08", "2023-05-09"),
        ("去年十二月|December last year|5 months ago", "2024-12-01", "2025-01-01"),
        ("last year|去年|in 2024|2024年", "2024-01-01", "2025-01-01"),
        ("the past 3 days|最近三天|这几天", "2025-05-11", "2025-05-15"),
        ("a few days ago|几天前", "2025-05-08", "2025-05-14"),
    ],
)
def test_ways_to_name_one_period(texts, start, end):
    for text in texts.split("|"):
        (period,) = find_periods(normalize(f"so, {text}?"), WEDNESDAY)
        assert [day.isoformat() for day in period.spans[0]] == [start, end], text


def test_a_month_without_its_year_may_be_in_any_recent_one():
    (period,) = find_periods("in june", WEDNESDAY)
    assert (date(2021, 6, 1), date(2021, 7, 1)) in period.spans


@pytest.mark.parametrize(
    "text",
    [
        "you may march on",
        "ask april",
        "port 2024",
        "version 1.2023.4",
        "2023-13-45",
        "february 30",
        "每个月",
        "晚上月亮很圆",
        "the last step",
    ],
)
def test_look_alikes_name_no_period(text):
    assert find_periods(text, WEDNESDAY) == []
