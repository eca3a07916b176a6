"""Dates as people spell them, turned into ISO dates."""

from __future__ import annotations

import re
from datetime import UTC, date, datetime, timedelta
from functools import cache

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
    r"(?P<d5>\d\d?)[.-](?P<m5>\d\d?)[.-](?P<y5>\d{4})",
    r"(?P<m6>\d\d?)/(?P<d6>\d\d?)/(?P<y6>\d{4})",
)
_ISO_PREFIX = r"\[(\d{4})-(\d\d)-(\d\d)\] (?![-–—:：]\s)"
_YEAR = re.compile(r"\d{4}")
_TIME_OF_DAY = r"(?:(?:T|,? )\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[ap]m)?(?: ?(?:Z|UTC|[+-]\d\d:?\d\d))?)?"
_DAYS_AGO = {"today": "0d", "yesterday": "1d"}
_SPAN = r"(\d{1,4}) ?([dw])"
_CLOSING_MARKS = {"[": "]", "(": ")", "**": "**", "【": "】", "（": "）"}


def today() -> str:
    """The local date."""
    return date.today().isoformat()


def now() -> str:
    """The local time in ISO 8601, with its offset."""
    return datetime.now().astimezone().isoformat(timespec="milliseconds")


def local_time(time: str) -> datetime | None:
    """An ISO 8601 time in the local zone. One without an offset is local already."""
    try:
        return datetime.fromisoformat(time).astimezone()
    except (ValueError, OverflowError, OSError):
        return None


def day_of(time: str) -> str:
    """The local date of an ISO 8601 time, or nothing."""
    return when.date().isoformat() if (when := local_time(time)) else ""


def month_number(name: str) -> int:
    """The number of the month with this English name or abbreviation."""
    return [month[:3] for month in MONTHS].index(name[:3].casefold()) + 1


def find_dates(text: str) -> list[str]:
    """Every full date in `text`."""
    if not _YEAR.search(text):
        return []
    return [found for match in _any_date().finditer(text) if (found := _to_iso(match))]


def find_date(text: str) -> str | None:
    """The first full date in `text`."""
    return next(iter(find_dates(text)), None)


def day_named(text: str) -> str | None:
    """The day that all of `text` names: a date without a time, `today`, `yesterday`, `7d` or `2w`."""
    plain = text.strip().casefold()
    if span := re.fullmatch(_SPAN, _DAYS_AGO.get(plain, plain)):
        return (date.today() - timedelta(days=int(span[1]) * (7 if span[2] == "w" else 1))).isoformat()
    match = _any_date().fullmatch(plain)
    return _to_iso(match) if match and ":" not in plain else None


def split_leading_date(text: str) -> tuple[str | None, str]:
    """Take off a date that labels `text`: one in brackets, or one before a dash or colon.

    A date that only begins a sentence ("2026-03-31 is the deadline") stays in the text.
    """
    if (usual := re.match(_ISO_PREFIX, text)) and (found := _iso_date(*map(int, usual.groups()))):
        return found, text[usual.end() :]
    if not _YEAR.search(text, 0, 30):
        return None, text
    opener = next((mark for mark in _CLOSING_MARKS if text.startswith(mark)), "")
    match = _any_date().match(text, len(opener))
    if not match or not (found := _to_iso(match)):
        return None, text
    closer = f":?{re.escape(_CLOSING_MARKS[opener])}" if opener else ""
    separator = r"\s*(?:[-–—:]\s|：)"
    label_end = re.compile(rf"{closer}(?:{separator}){'?' if opener else ''}\s*").match(text, match.end())
    return (found, text[label_end.end() :]) if label_end else (None, text)


@cache
def _any_date() -> re.Pattern[str]:
    return re.compile(rf"(?<![0-9a-z])(?:{'|'.join(_SPELLINGS)})(?!\d){_TIME_OF_DAY}", re.IGNORECASE)


def _to_iso(match: re.Match[str]) -> str | None:
    parts = {name[0]: value for name, value in match.groupdict().items() if value}
    month = int(parts["m"]) if parts["m"].isdigit() else month_number(parts["m"])
    year, day = int(parts["y"]), int(parts["d"])
    # With slashes the month comes first and with dots the day, unless only the other order is a date.
    year_is_last = match["y5"] or match["y6"]
    return _iso_date(year, month, day) or (_iso_date(year, day, month) if year_is_last else None)


def _iso_date(year: int, month: int, day: int) -> str | None:
    try:
        return date(year, month, day).isoformat()
    except ValueError:
        return None


def utc_text(moment: datetime | None) -> str:
    """A time as JavaScript writes it, which also sorts: UTC, with milliseconds and Z. Empty for None."""
    return moment.astimezone(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z") if moment else ""
