"""As of a day, a record that was updated in place has one version."""

import re

import pytest
from clock import Clock

ISSUE = "The chart clips spring tides"


@pytest.mark.parametrize(
    "statuses",
    [
        [["Open"], ["Resolved"]],
        [["Open"], ["In Progress"], ["Resolved"]],
        [["Open"], ["Resolved"], ["Open"]],
        [["Open"], ["Resolved"], ["Open"], ["Resolved"]],
        [["Open"], ["Resolved"], ["Open"], ["Resolved"], ["Open"]],
        [["Open", "In Progress"], ["Resolved", "Open", "Resolved"]],
    ],
    ids=str,
)
def test_each_day_has_the_version_that_it_ended_with(memory, monkeypatch, statuses):
    clock, days = Clock(monkeypatch), []
    for of_a_day in statuses:
        for status in of_a_day:
            memory.remember(ISSUE, to="issues", field={"Status": status})
        days.append(clock.today())
        clock.move(days=3)
    for day, of_a_day in zip(days, statuses, strict=True):
        hits = memory.search("spring tides", mode="keyword", as_of=day)
        assert [re.search("Status: (.*)", hit.text)[1] for hit in hits] == of_a_day[-1:], day


def test_an_update_hides_no_other_record(memory, monkeypatch):
    clock = Clock(monkeypatch)
    day = clock.today()
    ids = {memory.remember(text, to="issues").id for text in (ISSUE, "The table omits neap tides")}
    clock.move(days=3)
    memory.remember(ISSUE, to="issues", field={"Status": "Resolved"})
    hits = memory.search("tides", mode="keyword", as_of=day)
    assert len(hits) == len(ids) and not any("Resolved" in hit.text for hit in hits)


def test_undoing_a_repeated_update_keeps_its_first_time(memory, monkeypatch):
    clock = Clock(monkeypatch)
    first_day = clock.today()
    for status in ("Open", "Resolved", "Open", "Resolved"):
        result = memory.remember(ISSUE, to="issues", field={"Status": status})
        clock.move(days=3)
    memory.bring_back(result.replaced[0])
    for day in (first_day, None):
        (hit,) = memory.search("spring tides", mode="keyword", as_of=day)
        assert "Status: Open" in hit.text
