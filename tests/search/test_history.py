from datetime import date

import pytest
from clock import Clock
from shell import write

from memlore.search.history import history_of
from memlore.search.replaced_facts import Outdated
from memlore.store.project import find_store

TODAY = date.today().isoformat()
DAY = "2026-03-02"
REPLACED = [
    ("The API port is 8080", DAY, "The API port is 9090"),
    ("We use npm", DAY, "We use pnpm"),
    ("Sessions are stored in Redis", DAY, "Sessions are no longer stored in Redis"),
    ("The importer runs on the old cluster", DAY, ""),
    ("网关端口是 8000", DAY, "网关端口改为 9443"),
]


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
    assert history(project, old) == [("The API port is 8080", None, True)]
    clock.move(days=days)
    new = memory.remember("The API port is 7070").id
    assert history(project, new) == [
        ("The API port is 8080", clock.today(), False),
        ("The API port is 7070", None, True),
    ]


@pytest.mark.parametrize(
    "text",
    [
        "I checked the config. The API listens on port 8080, behind the proxy.",
        "we use npm for everything",
        "Sessions are stored in Redis with a short lifetime.",
        "Note that the importer runs on the old cluster.",
        "看了一下，网关端口是 8000。",
    ],
)
def test_an_earlier_text_that_states_a_replaced_fact_is_outdated(text):
    assert Outdated(REPLACED).reason(text, "2026-01-10").startswith(f"replaced on {DAY}")
    assert Outdated(REPLACED).reason(text, "2026-03-03") is None


@pytest.mark.parametrize(
    "text",
    [
        "The admin port is 8080.",
        "The API port goes from 8080 to 9090.",
        "The API is slow. Jenkins has port 8080.",
        "Is the API port 8080?",
        "The API port is not 8080.",
        "npm had an outage.",
        "Carts are stored in Redis.",
    ],
)
def test_a_text_that_only_shares_words_is_not(text):
    assert Outdated(REPLACED).reason(text, "2026-01-10") is None


def test_search_marks_an_old_conversation_with_the_current_fact_until_the_old_one_returns(memory, project):
    write(project / ".memory/project.md", "# Project\n\n## Ports\n\n- [2026-01-05] The API port is 8080\n")
    said = "Point the load test at the API on port 8080, with fifty clients."
    memory.add_conversation("chat", [{"role": "user", "text": said, "time": "2026-01-10T10:00:00"}])

    def mark():
        return next(hit.stale for hit in memory.search("API port", mode="keyword") if hit.kind == "message")

    for port in (9090, 7070):
        memory.remember(f"The API port is {port}")
    assert mark() == f"replaced on {TODAY} by: The API port is 7070"
    memory.remember("The API port is 8080")
    assert mark() is None
