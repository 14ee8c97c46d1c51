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
        (
            "tomorrow|tmr|明天|明晚|in 1 day|on Thursday|周四|this Thursday",
            "2025-05-15",
            "2025-05-16",
        ),
        ("the day after tomorrow|后天|两天后|in two days", "2025-05-16", "2025-05-17"),
        ("next week|下周|下個禮拜|in a week", "2025-05-19", "2025-05-26"),
        ("next Friday|下周五", "2025-05-23", "2025-05-24"),
        ("this weekend|at the weekend|周末|这周末", "2025-05-17", "2025-05-19"),
        ("next month|下个月|in June", "2025-06-01", "2025-07-01"),
        ("明年三月|March next year", "2026-03-01", "2026-04-01"),
        ("the next 3 days|未来三天|接下来几天", "2025-05-14", "2025-05-18"),
        ("what's coming up|any plans|最近有什么安排|接下来有啥", "2025-05-14", "2025-06-14"),
        ("in spring|this spring|春天|今年春天|in the spring of 2025", "2025-03-01", "2025-06-01"),
        ("last summer|去年夏天|over the summer", "2024-06-01", "2024-09-01"),
        ("last winter|冬天", "2024-12-01", "2025-03-01"),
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
        "coming up with a name",
        "every friday",
        "每周五",
        "看一下周报",
        "接下来改测试",
        "spring cleaning",
    ],
)
def test_look_alikes_name_no_period(text):
    assert find_periods(text, WEDNESDAY) == []
