from datetime import date

import pytest
from clock import Clock

from memlore.search.history import history_of
from memlore.store.project import find_store

TODAY = date.today().isoformat()


def history(project, identity):
    return [
        (version.text, version.until, version.current) for version in history_of(find_store(project), identity, print)
    ]


def test_the_whole_chain_is_given_from_any_of_its_ids(memory, project):
    ids = [memory.remember(f"The API port is {port}").id for port in (8080, 9090, 7070)]
    expected = [(f"The API port is {port}", TODAY, False) for port in (8080, 9090)] + [
        ("The API port is 7070", None, True)
    ]
    for identity in (*ids, *(item.id for item in memory.list(role="archive"))):
        assert history(project, identity) == expected


def test_a_fact_that_was_never_replaced_has_no_history(memory, project):
    assert history(project, memory.remember("The API port is 8080").id) == []


def test_a_fact_that_returns_is_in_its_history_twice(memory, project):
    ids = [memory.remember(f"The API port is {port}").id for port in (8080, 9090, 8080)]
    assert [text[-4:] for text, _, _ in history(project, ids[-1])] == ["8080", "9090", "8080"]


@pytest.mark.parametrize("days", [0, 1])
def test_a_replacement_that_a_restore_undid_is_not_in_the_history(memory, project, monkeypatch, days):
    clock = Clock(monkeypatch)
    old = memory.remember("The API port is 8080").id
    memory.backup()
    clock.move(days=days)
    memory.remember("The API port is 9090")
    memory.restore()
    assert history(project, old) == []
    clock.move(days=days)
    new = memory.remember("The API port is 7070").id
    assert history(project, new) == [
        ("The API port is 8080", clock.today(), False),
        ("The API port is 7070", None, True),
    ]
