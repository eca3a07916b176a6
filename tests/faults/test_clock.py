"""The clock jumps, forwards and backwards."""

import time
from datetime import UTC

import pytest
from faults.scenes import entries, furnish, quiet
from shell import texts

from memlore import Memory
from memlore.capture.event_filter import EventFilter
from memlore.events import PROMPT, Event
from memlore.store.project import find_store
from memlore.store.spool import OUTBOX, put

pytestmark = pytest.mark.parametrize("days", [-3650, -1, 3650])


def test_the_last_word_holds_and_upkeep_loses_nothing(project, clock, days):
    furnish(project, None)
    with Memory.open(project, on_warning=quiet) as memory:
        known = set(entries(memory))
        for jump, port in ((days, 9090), (-days, 7070)):
            clock.move(days=jump)
            assert memory.remember(f"The API port is {port}").status == "replaced"
            assert memory.maintain().faults == []
            assert memory.search("API port", mode="keyword")[0].text == f"The API port is {port}"
            assert known <= set(entries(memory))
        assert memory.restore().overwritten == []


def test_what_hooks_left_is_saved_in_the_order_it_came(memory, monkeypatch, days):
    put(memory.data_dir / OUTBOX, {"text": "The API port is 8080"})
    moved = time.time_ns() + days * 86_400 * 10**9
    monkeypatch.setattr(time, "time_ns", lambda: moved)
    put(memory.data_dir / OUTBOX, {"text": "The API port is 9090"})
    assert texts(memory.list(role="project")) == ["The API port is 9090"]


def test_capture_is_off_while_it_is_paused_and_only_then(memory, clock, days):
    def is_captured():
        event = Event(PROMPT, "one", text="Tune the lighthouse", time=clock.now().astimezone(UTC).isoformat())
        admitted = EventFilter(find_store(memory.root), live=True).filter(event)
        return bool(admitted and admitted.event.text)

    memory.pause()
    clock.move(days=days)
    assert not is_captured()
    memory.pause(False)
    assert is_captured()
    clock.move(days=-days)
    assert is_captured()
