"""Facts that change more than once, in other words, or in another place."""

import pytest
from shell import texts, write


def facts(memory):
    return texts(memory.list(role="project") + memory.list(role="user"))


def test_saving_the_old_text_again_returns_to_it(memory):
    memory.remember("We use Node 20")
    report = memory.remember("We use Node 22 instead of Node 20")
    assert report.status == "replaced"
    assert memory.remember("We use Node 20").replaced == [report.id]
    assert facts(memory) == ["We use Node 20"]


def test_the_old_text_does_not_replace_a_fuller_wording_of_itself(memory):
    short = memory.remember("Tides come from the harbour feed")
    memory.remember("Our source of tide data is the feed of the harbour, polled hourly", replaces=short.id)
    assert memory.remember("Tides come from the harbour feed").replaced == []


def test_a_fact_is_similar_when_its_earlier_words_are_contradicted(memory):
    first = memory.remember("The rate limit is 100 requests per minute")
    second = memory.remember("Five times as many are let through", replaces=first.id)
    third = memory.remember("Ten times as many are let through", replaces=second.id)
    result = memory.remember("The rate limit is 300 requests per minute")
    assert (result.replaced, result.similar) == ([], [third.id])


@pytest.mark.parametrize("role", ["rules", "decisions"])
def test_a_rule_or_decision_that_a_fact_contradicts_is_similar(memory, role):
    binding = memory.remember("Pull requests need two approvals", to=role)
    result = memory.remember("Pull requests now need one approval")
    assert (result.replaced, result.similar) == ([], [binding.id])
    assert memory.remember("Invoices go out monthly").similar == []


def test_the_same_text_in_another_role_is_not_similar(memory):
    memory.remember("The API port is 8080")
    assert memory.remember("The API port is 8080", to="scratch").similar == []


def test_a_fact_is_found_by_the_words_of_the_one_that_it_replaced(memory):
    first = memory.remember("My editor is VS Code")
    second = memory.remember("I use Helix now", replaces=first.id)
    memory.remember("I use Zed now", replaces=second.id)
    memory.remember("Never push to main")
    assert texts(memory.search("which editor", mode="keyword")) == ["I use Zed now"]
    assert memory.search("which editor", mode="keyword", kind="rule") == []
    memory.forget(text="VS Code")
    assert memory.search("which editor", mode="keyword") == []


def test_a_note_that_a_later_fact_has_changed_is_only_archived(memory, project):
    write(project / ".memory/scratch.md", "# Scratch\n\n- [2026-01-05] The API port is 8080\n")
    fact = "The API port is 9090"
    memory.remember(fact)
    assert [note.block for note in memory.compact(dry_run=True).notes] == [None]
    done = memory.compact()
    assert (done.migrated, facts(memory)) == (0, [fact])
    assert "8080" in (project / done.archive).read_text()


def test_compact_says_so_when_it_cannot_tell_which_is_newer(memory):
    memory.remember("The API port is 8080", to="scratch")
    memory.remember("The API port is 9090")
    (warning,) = memory.compact().warnings
    assert "disagree" in warning and len(facts(memory)) == 2
