from datetime import date

import pytest

from memlore.text.periods import Period, periods_in

WEDNESDAY = date(2026, 3, 11)


@pytest.mark.parametrize(
    ("text", "first", "last"),
    [
        ("on 3 May, 2023", "2023-05-03", "2023-05-03"),
        ("in June 2024", "2024-06-01", "2024-06-30"),
        ("in December", "2025-12-01", "2025-12-31"),
        ("on February 3rd", "2026-02-03", "2026-02-03"),
        ("during 2022", "2022-01-01", "2022-12-31"),
        ("the day before yesterday", "2026-03-09", "2026-03-09"),
        ("last week", "2026-03-02", "2026-03-08"),
        ("last Friday", "2026-03-06", "2026-03-06"),
        ("in the past 3 days", "2026-03-08", "2026-03-11"),
        ("a week ago", "2026-03-01", "2026-03-07"),
        ("上个月的决定", "2026-02-01", "2026-02-28"),
        ("三天前", "2026-03-08", "2026-03-08"),
        ("2025年十一月", "2025-11-01", "2025-11-30"),
        ("3月2号", "2026-03-02", "2026-03-02"),
    ],
)
def test_the_days_that_a_question_names(text, first, last):
    assert [(str(period.first), str(period.last)) for period in periods_in(text, WEDNESDAY)] == [(first, last)]


@pytest.mark.parametrize("text", ["may I march on", "port 2022", "on February 31", "99月", "999 years ago in 0000"])
def test_what_is_no_date_names_no_days(text):
    assert [period for period in periods_in(text, WEDNESDAY) if period.first.year > 1900] == []


def test_a_month_without_a_year_is_that_of_any_year():
    assert periods_in("in May", WEDNESDAY)[0].days_from(date(2019, 5, 20)) == 0


def test_september_has_two_abbreviations():
    september = [Period(date(2025, 9, 1), date(2025, 9, 30))]
    assert periods_in("in Sept 2025", date(2026, 3, 2)) == periods_in("in Sep 2025", date(2026, 3, 2)) == september
