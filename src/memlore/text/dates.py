"""Dates as people spell them, turned into ISO dates."""

from __future__ import annotations

import re
import time as clock
from collections.abc import Iterator
from datetime import UTC, date, datetime, timedelta
from functools import cache

from memlore.text.lazy_pattern import lazy_pattern

MONTHS = (
    "january", "february", "march", "april", "may", "june", "july", "august", "september", "october", "november",
    "december",
)  # fmt: skip

MONTH = "(?:" + "|".join(f"{name[:3]}(?:{name[3:]})?" for name in MONTHS) + "|sept)"
_ORDINAL = r"(?:st|nd|rd|th)?"
_SPELLINGS = (
    r"(?P<y1>\d{4})(?P<s1>[-/.])(?P<m1>\d\d?)(?P=s1)(?P<d1>\d\d?)",
    r"(?P<y2>\d{4}) ?年 ?(?P<m2>\d\d?) ?月 ?(?P<d2>\d\d?) ?[日号]?",
    rf"(?P<d3>\d\d?){_ORDINAL}\.?[ -](?:of )?(?P<m3>{MONTH})\.?,?[ -](?P<y3>\d{{4}})",
    rf"(?P<m4>{MONTH})\.? (?P<d4>\d\d?){_ORDINAL},? (?P<y4>\d{{4}})",
    r"(?P<d5>\d\d?)(?P<s5>[-/.])(?P<m5>\d\d?)[-/.](?P<y5>\d{4})",
)
# With slashes or dashes, some countries put the day first and some the month. With dots, the day comes first.
_EITHER_ORDER = r"(?<![\d/.-])(\d\d?)[-/](\d\d?)[-/]\d{4}(?!\d)"
DAY_FIRST, MONTH_FIRST = "day first", "month first"
_ISO_PREFIX = r"\[(\d{4})-(\d\d)-(\d\d)\] (?![-–—:：]\s)"
_YEAR = lazy_pattern(r"\d{4}")
_TIME_OF_DAY = (
    r"(?:(?:T|,? )(?P<hour>\d\d?):(?P<clock>\d\d)(?::\d\d(?:\.\d+)?)?(?: ?(?P<half>[ap]m))?"
    r"(?: ?(?P<zone>Z|UTC|[+-]\d\d:?\d\d))?)?"
)
# Every 45 days from 2020 to 2030, in seconds since 1970.
_ZONE_SAMPLES = range(1_577_836_800, 1_893_456_000, 45 * 86_400)
_DAYS_AGO = {"today": "0d", "yesterday": "1d"}
_SPAN = r"(\d{1,4}) ?([dw])"
_CLOSING_MARKS = {"[": "]", "(": ")", "**": "**", "【": "】", "（": "）"}


def today() -> str:
    """The local date."""
    return date.today().isoformat()


def now() -> str:
    """The local time in ISO 8601, with its offset."""
    return time_at(clock.time())


def time_at(seconds: float) -> str:
    """What `now` gave at a time in seconds since 1970."""
    return datetime.fromtimestamp(seconds, UTC).astimezone().isoformat(timespec="milliseconds")


def local_time(time: str) -> datetime | None:
    """An ISO 8601 time in the local zone. One without an offset is local already."""
    try:
        return datetime.fromisoformat(time).astimezone()
    except (ValueError, OverflowError, OSError):
        return None


def day_of(time: str) -> str:
    """The local date of an ISO 8601 time, or nothing. A date without a time is that day in every zone."""
    return when.date().isoformat() if (when := local_time(time)) else ""


def zone_mark() -> str:
    """A text that changes with the local zone, and not with the season."""
    return str(hash(tuple(clock.localtime(seconds).tm_gmtoff for seconds in _ZONE_SAMPLES)))


def month_number(name: str) -> int:
    """The number of the month with this English name or abbreviation."""
    return [month[:3] for month in MONTHS].index(name[:3].casefold()) + 1


def find_dates(text: str) -> list[str]:
    """Every full date in `text`. One such as 02/03/2026 gives both days that it may mean."""
    return [day for match in _dates_in(text) for day in _readings(match)]


def find_date(text: str, order: str = "") -> str | None:
    """The first full date in `text`. For a time with its zone, that is the local day.

    It is empty for a date such as 02/03/2026, unless `order` says which part comes first.
    """
    return next((day for match in _dates_in(text) if (day := _to_iso(match, order)) is not None), None)


def date_order(text: str) -> str:
    """Which part comes first in the dates of `text`, as one such as 25/03/2026 shows. Empty if none does, or both."""
    pairs = [(int(first), int(second)) for first, second in re.findall(_EITHER_ORDER, text)]
    orders = {DAY_FIRST if pair[0] > 12 else MONTH_FIRST for pair in pairs if 0 < min(pair) <= 12 < max(pair) <= 31}
    return orders.pop() if len(orders) == 1 else ""


def two_readings(text: str) -> str:
    """Say which two days the first date in `text` may mean, or nothing if it means one."""
    match = next(_dates_in(text), None)
    days = _readings(match) if match else []
    return f"{match[0]} may mean {' or '.join(days)}" if match and len(days) > 1 else ""


def day_named(text: str) -> str | None:
    """The day that all of `text` names: a date without a time, `today`, `yesterday`, `7d` or `2w`."""
    plain = text.strip().casefold()
    if span := re.fullmatch(_SPAN, _DAYS_AGO.get(plain, plain)):
        return (date.today() - timedelta(days=int(span[1]) * (7 if span[2] == "w" else 1))).isoformat()
    match = _any_date().fullmatch(plain)
    return _to_iso(match, "") or None if match and ":" not in plain else None


def split_leading_date(text: str, order: str = "") -> tuple[str | None, str]:
    """Take off a date that labels `text`: one in brackets, or one before a dash or colon.

    A date that only begins a sentence ("2026-03-31 is the deadline") stays in the text. `order` and the
    result are as for `find_date`.
    """
    if (usual := re.match(_ISO_PREFIX, text)) and (found := _iso_date(*map(int, usual.groups()))):
        return found, text[usual.end() :]
    if not _YEAR.search(text, 0, 30):
        return None, text
    opener = next((mark for mark in _CLOSING_MARKS if text.startswith(mark)), "")
    match = _any_date().match(text, len(opener))
    if not match or (found := _to_iso(match, order)) is None:
        return None, text
    closer = f":?{re.escape(_CLOSING_MARKS[opener])}" if opener else ""
    separator = r"\s*(?:[-–—:]\s|：)"
    label_end = re.compile(rf"{closer}(?:{separator}){'?' if opener else ''}\s*").match(text, match.end())
    return (found, text[label_end.end() :]) if label_end else (None, text)


@cache
def _any_date() -> re.Pattern[str]:
    return re.compile(rf"(?<![0-9a-z])(?:{'|'.join(_SPELLINGS)})(?!\d){_TIME_OF_DAY}", re.IGNORECASE)


def _dates_in(text: str) -> Iterator[re.Match[str]]:
    return _any_date().finditer(text) if _YEAR.search(text) else iter(())


def _to_iso(match: re.Match[str], order: str) -> str | None:
    days = _readings(match)
    if len(days) > 1:
        return {DAY_FIRST: days[0], MONTH_FIRST: days[1]}.get(order, "")
    return days[0] if days else None


def _readings(match: re.Match[str]) -> list[str]:
    """The days that a date may mean. Of two, the first has the day before the month."""
    parts = {name[0]: value for name, value in match.groupdict().items() if value}
    month = int(parts["m"]) if parts["m"].isdigit() else month_number(parts["m"])
    year, day = int(parts["y"]), int(parts["d"])
    both = (_iso_date(year, month, day), match["y5"] and _iso_date(year, day, month))
    days = list(dict.fromkeys(filter(None, both)))[: 1 if match["s5"] == "." else 2]
    if not match["zone"]:
        return days
    hour = int(match["hour"]) % 12 + 12 * (match["half"].lower() == "pm") if match["half"] else int(match["hour"])
    time = f"T{hour:02}:{match['clock']}{'Z' if match['zone'].isalpha() else match['zone']}"
    return [day_of(each + time) or each for each in days]


def _iso_date(year: int, month: int, day: int) -> str | None:
    try:
        return date(year, month, day).isoformat()
    except ValueError:
        return None


def utc_text(moment: datetime | None) -> str:
    """A time as JavaScript writes it, which also sorts: UTC, with milliseconds and Z. Empty for None."""
    return moment.astimezone(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z") if moment else ""
