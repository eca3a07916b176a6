"""What a search gives after a fact was replaced or updated: today, and as of an earlier day."""

import re
from datetime import date, timedelta

import pytest
from clock import Clock
from shell import texts, write

TODAY = date.today().isoformat()
ISSUE = "The chart clips spring tides"
REPLACED = [
    ("The API port is 8080", "The API port is 9090"),
    ("We use npm", "We use pnpm"),
    ("Sessions are stored in Redis", "Sessions are no longer stored in Redis"),
    ("网关端口是 8000", "网关端口改为 9443"),
    ("The importer runs on the old cluster", "Nothing is imported any more"),
]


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


@pytest.fixture
def replaced(memory, project):
    """Memory in which each of `REPLACED` was replaced today. The last one's successor was then deleted by hand."""
    for old, new in REPLACED:
        memory.remember(new, to="project", replaces=memory.remember(old, to="project", replaces="none").id)
    lines = (path := project / ".memory/project.md").read_text("utf-8").splitlines(keepends=True)
    write(path, "".join(line for line in lines if REPLACED[-1][1] not in line))
    return memory


def stale_mark(memory, text, day):
    memory.add_conversation(str(day), [{"role": "user", "text": text, "time": day}])
    (message,) = memory.list(kind="message", since=day, until=day)
    return memory.show(message.id).stale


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
def test_an_earlier_text_that_states_a_replaced_fact_is_outdated(replaced, text):
    assert stale_mark(replaced, text, "2026-01-10").startswith(f"replaced on {TODAY}")
    assert stale_mark(replaced, text, date.today() + timedelta(1)) is None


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
def test_a_text_that_only_shares_words_is_not(replaced, text):
    assert stale_mark(replaced, text, "2026-01-10") is None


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


def test_a_replaced_fact_shows_only_as_of_its_time(memory, project):
    """F16."""
    write(project / ".memory/project.md", "# Project\n\n## API\n\n- [2026-01-05] The API port is 8080\n")
    memory.add_conversation("old", [{"role": "user", "text": "The API port is 8080", "time": "2026-01-05"}])
    new = memory.remember("The API port is 9090")
    current, said = memory.search("The API port is", mode="keyword")
    assert (current.text, said.role) == ("The API port is 9090", "conversations") and "9090" in said.stale
    assert set(texts(memory.search("API port", mode="keyword", as_of="2026-02-01"))) == {"The API port is 8080"}
    assert [version.text[-4:] for version in memory.show(new.id).history] == ["8080", "9090"]


def test_forgetting_a_replacement_names_the_fact_that_it_replaced(memory):
    memory.remember("The cache size is 5 GB")
    memory.remember("The cache size is 9 GB")
    (orphan,) = memory.forget(text="is 9 GB").unreached
    memory.bring_back(orphan.advice.split("--bring-back ")[1][:12])
    assert texts(memory.search("cache", mode="keyword")) == ["The cache size is 5 GB"]


def test_a_note_in_scratch_does_not_replace_a_fact_of_the_same_day(memory):
    memory.remember("The retry limit is 3", to="scratch")
    memory.remember("The retry limit is 4")
    memory.compact(keep=[memory.list(role="scratch")[0].id])
    assert "The retry limit is 4" in texts(memory.list(role="project"))


def test_numbered_subjects_do_not_replace_each_other(memory):
    memory.remember("Service 1 owns queue 7")
    assert memory.remember("Service 7 owns queue 49").status == "added"
