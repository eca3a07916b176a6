"""Search while texts still await their vectors."""

import pytest
from shell import texts, write

from memlore import Memory
from memlore.embeddings.client import stop_worker
from memlore.system import data_home


def write_facts(project, number):
    write(project / ".memory/learnings.md", "".join(f"- Buoy {each} is red\n" for each in range(number)))


def test_a_search_embeds_a_few_new_texts_and_says_nothing(memory, project, warnings):
    write_facts(project, 10)
    memory.remember("Customer records are stored in PostgreSQL")
    assert "PostgreSQL" in memory.search("which database?", mode="vector")[0].text
    assert warnings == []


def test_without_a_worker_each_search_gets_further_and_says_how_far(memory, project, warnings):
    write_facts(project, 160)
    labels = []
    with Memory.open(project, on_warning=warnings.append, on_progress=lambda label, *_: labels.append(label)) as opened:
        for _ in range(2):
            assert opened.search("which database?", mode="vector") == []
        assert "Embedding" not in labels
        opened.search("which database?", mode="vector")
    assert [warning[:8] for warning in warnings] == ["Only 40%", "Only 80%"]
    assert "memlore index" in warnings[0]


@pytest.fixture
def worker(monkeypatch):
    monkeypatch.delenv("MEMLORE_WORKER")
    yield
    stop_worker(data_home())


def test_a_search_leaves_a_backlog_to_the_worker_and_answers_by_keyword(worker, memory, project, warnings):
    write_facts(project, 160)
    assert texts(memory.search("buoy 77", 1)) == ["Buoy 77 is red"]
    assert [warning[:7] for warning in warnings] == ["Only 0%"]
