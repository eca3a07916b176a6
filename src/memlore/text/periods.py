"""The days that a question is about: "on 3 May 2023", "in June", "last week", "三天前"."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, timedelta
from typing import NamedTuple

from memlore.text.dates import MONTH, MONTHS, find_dates, month_number

_COUNTS = {
    "a": 1, "an": 1, "one": 1, "two": 2, "a couple of": 2, "three": 3, "a few": 3, "four": 4, "five": 5, "six": 6,
    "seven": 7, "eight": 8, "nine": 9, "ten": 10, "一": 1, "两": 2, "二": 2, "三": 3, "几": 3, "四": 4, "五": 5,
    "六": 6, "七": 7, "八": 8, "九": 9, "十": 10, "十一": 11, "十二": 12,
}  # fmt: skip
_DAYS = {"day": 1, "week": 7, "month": 30, "year": 365, "天": 1, "周": 7, "星期": 7, "月": 30, "年": 365}
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
# Each names a unit of the calendar, and how many of them to go back.
_CALENDAR = {
    "day before yesterday": ("day", 2), "yesterday": ("day", 1), "last night": ("day", 1), "today": ("day", 0),
    "this morning": ("day", 0), "this week": ("week", 0), "last week": ("week", 1), "this month": ("month", 0),
    "last month": ("month", 1), "this year": ("year", 0), "last year": ("year", 1), "前天": ("day", 2),
    "昨天": ("day", 1), "昨晚": ("day", 1), "今天": ("day", 0), "本周": ("week", 0), "这周": ("week", 0),
    "上周": ("week", 1), "上星期": ("week", 1), "上个星期": ("week", 1), "本月": ("month", 0), "这个月": ("month", 0),
    "上个月": ("month", 1), "今年": ("year", 0), "去年": ("year", 1),
}  # fmt: skip
_COUNT, _UNIT = rf"(\d{{1,3}}|{'|'.join(sorted(_COUNTS, key=len, reverse=True))})", f"个?({'|'.join(_DAYS)})s?"
_AGO = rf"(?<![a-z\d]){_COUNT} ?{_UNIT}(?: ago|[之以]?前)"
_WITHIN = rf"(?:\b(?:last|past) |过去|最近){_COUNT} ?{_UNIT}"
_DAY = r"(\d\d?)(?:st|nd|rd|th)?"
_ENGLISH_MONTH = rf"(?:\b{_DAY} (?:of )?|(\b(?:in|of|during|since|early|late|mid|last)[ -]))?\b({MONTH})\b\.?"
_ENGLISH_MONTH += rf"(?:,? (\d{{4}})\b| {_DAY}\b)?"
_CHINESE_MONTH = r"(?:(\d{4}) ?年 ?)?(\d\d?|十?[一二三四五六七八九十]) ?月(?: ?(\d\d?) ?[日号])?"
_YEAR = r"(?:\b(?:in|during|of) ((?:19|20)\d\d)\b|((?:19|20)\d\d) ?年|\b((?:19|20)\d\d)-(\d\d)\b(?!-))"


class Period(NamedTuple):
    """The days from `first` to `last`. With `any_year`, the same days of every year."""

    first: date
    last: date
    any_year: bool = False

    def days_from(self, day: date) -> int:
        """How far `day` is before (negative) or after it."""
        if self.any_year:
            day = day.replace(year=self.first.year, day=min(day.day, 28) if day.month == 2 else day.day)
        return min((day - self.first).days, 0) or max((day - self.last).days, 0)


def periods_in(text: str, today: date) -> list[Period]:
    """The periods that `text` names. If it has several kinds, such as a day and a year, only the most exact counts."""
    text = text.casefold()
    if days := [date.fromisoformat(day) for day in find_dates(text)]:
        return [Period(day, day) for day in days]
    for reader in (_relative_periods, _month_periods, _named_periods, _year_periods):
        with suppress(ValueError, OverflowError):
            if found := list(reader(text, today)):
                return found
    return []


def _relative_periods(text: str, today: date) -> Iterator[Period]:
    """As in "three days ago" and "in the last two weeks"."""
    if not any(unit in text for unit in _DAYS):
        return
    for pattern in (_AGO, _WITHIN):
        for count, unit in re.findall(pattern, text):
            day = today - timedelta((int(count) if count.isdecimal() else _COUNTS[count]) * _DAYS[unit])
            # "Two months ago" is no exact day.
            slack = timedelta(_DAYS[unit] // 2)
            yield Period(day - slack, day + slack) if pattern is _AGO else Period(day, today)


def _month_periods(text: str, today: date) -> Iterator[Period]:
    words = set(re.findall("[a-z]+", text))
    if "sept" in words or any(name in words or name[:3] in words for name in MONTHS):
        for before, preposition, name, year, after in re.findall(_ENGLISH_MONTH, text):
            # Alone, "may" and "march" are verbs.
            if before or preposition or year or after:
                yield _in_month(year, month_number(name), before or after, today)
    for year, month, day in re.findall(_CHINESE_MONTH, text) if "月" in text else ():
        yield _in_month(year, int(month) if month.isdecimal() else _COUNTS.get(month, 0), day, today)


def _in_month(year: str, month: int, day: str, today: date) -> Period:
    first = date(int(year or today.year - (month > today.month)), month, int(day or 1))
    return Period(first, first if day else _calendar("month", 0, first).last, any_year=not year)


def _named_periods(text: str, today: date) -> Iterator[Period]:
    """As in "yesterday", "last week" and "on Friday"."""
    if name := next((name for name in _CALENDAR if name in text), None):
        yield _calendar(*_CALENDAR[name], today)
    for number, weekday in enumerate(_WEEKDAYS):
        if f"last {weekday}" in text or f"on {weekday}" in text:
            yield _calendar("day", (today.weekday() - number) % 7 or 7, today)


def _year_periods(text: str, today: date) -> Iterator[Period]:
    for english, chinese, year, month in re.findall(_YEAR, text) if "20" in text or "19" in text else ():
        yield (
            _in_month(year, int(month), "", today)
            if month
            else _calendar("year", 0, date(int(english or chinese), 1, 1))
        )


def _calendar(unit: str, back: int, today: date) -> Period:
    """The day, week, month or year that lies `back` of them before `today`."""
    if unit == "year":
        return Period(date(today.year - back, 1, 1), date(today.year - back, 12, 31))
    if unit == "month":
        first = (today.replace(day=1) - timedelta(back)).replace(day=1)
        return Period(first, (first + timedelta(31)).replace(day=1) - timedelta(1))
    first = today - timedelta(back if unit == "day" else today.weekday() + 7 * back)
    return Period(first, first + timedelta(_DAYS[unit] - 1))
