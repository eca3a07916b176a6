"""The geometry of the page's charts. They are SVG, since the content security policy allows no inline style."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from datetime import date, timedelta
from typing import NamedTuple

from memlore.memory.browsing_reports import Budget, Day
from memlore.web import labels

_FEWEST_BARS, _MOST_BARS = 30, 60
_BAR_DAYS = {1: "day", 7: "week", 30: "30 days"}
# In percent of the chart's height, so that one entry still shows beside a thousand.
_LEAST_HEIGHT = 3
_FRAME = ("about", "warning", "request", "omitted")


class Segment(NamedTuple):
    """A section of the context. `start` and `width` are percent of the budget."""

    name: str
    bytes: int
    start: float
    width: float


class Bar(NamedTuple):
    """Heights are percent of the chart's."""

    label: str
    saved: float
    captured: float


class Activity(NamedTuple):
    bars: list[Bar]
    first: str
    step: str
    highest: int


def segments(budget: Budget) -> list[Segment]:
    sizes = {labels.role(name): size for name, size in budget.sections.items() if name not in _FRAME}
    sizes["Framing"] = budget.bytes - sum(sizes.values())
    found, start = [], 0.0
    for name, size in sizes.items():
        found.append(Segment(name, size, round(start, 2), round(100 * size / budget.limit, 2)))
        start += 100 * size / budget.limit
    return found


def activity(days: Sequence[Day], today: date) -> Activity:
    """Bars up to today, each for as many days as it takes to reach back to the first entry."""
    ages = []
    for day in days:
        with suppress(ValueError):
            ages.append((max((today - date.fromisoformat(day.date)).days, 0), day))
    oldest = max((age for age, _ in ages), default=0)
    step = next((step for step in _BAR_DAYS if oldest < step * _MOST_BARS), max(_BAR_DAYS))
    count = min(max(oldest // step + 1, _FEWEST_BARS), _MOST_BARS)
    saved, captured = [0] * count, [0] * count
    for age, day in ages:
        if age // step < count:
            saved[age // step] += day.saved
            captured[age // step] += day.captured
    highest = max(map(sum, zip(saved, captured, strict=True)))

    def height(entries: int) -> float:
        return entries and max(round((100 - _LEAST_HEIGHT) * entries / highest, 1), _LEAST_HEIGHT)

    starts = [labels.day((today - timedelta(days=step * (back + 1) - 1)).isoformat()) for back in range(count)]
    bars = [
        Bar(f"{'From ' * (step > 1)}{start}: {kept:,} saved, {caught:,} captured", height(kept), height(caught))
        for start, kept, caught in zip(starts, saved, captured, strict=True)
    ]
    return Activity(bars[::-1], starts[-1], _BAR_DAYS[step], highest)
