"""Every finding is stored and searched, and only notes come with a prompt or as a gotcha."""

import pytest
from scripted_session import FAILURE, Session
from shell import texts, write

from memlore.capture.findings.storage import text_key

WHAT = "The billing webhook handler in hooks.py drops retries after a restart"
KEY = text_key(WHAT)
NOTES = ["note", ""]
OTHERS = ["fix", "correction", "task", "cause", "decision"]


def store(memory, shape):
    """Writes a finding as any version of memlore has, or without a shape as a person would."""
    noted = f" <!-- memlore session=old time=2026-03-02T10:00:00+00:00 origin=agent shape={shape} key={KEY} -->"
    record = f"## Retries{noted * bool(shape)}\n\n- **Category**: gotcha\n- **What**: {WHAT}\n- **Date**: 2026-03-02"
    write(memory.data_dir / "findings/2026-03.md", f"# Findings of 2026-03\n\n{record}\n")
    [finding] = memory.list(role="findings")
    return finding


@pytest.mark.parametrize("shape", NOTES + OTHERS)
def test_a_prompt_and_a_first_edit_get_only_notes(memory, project, shape):
    store(memory, shape)
    assert (WHAT in Session(project, "edits").edit("hooks.py")) is (shape in NOTES)
    assert (WHAT in Session(project, "asks").prompt("Add retries to the billing webhook handler")) is (shape in NOTES)


def test_a_summary_does_not_come_along_with_a_written_gotcha(memory, project):
    store(memory, "task")
    memory.remember("hooks.py is generated, so edit its template", to="gotchas")
    context = Session(project).edit("hooks.py")
    assert "edit its template" in context and WHAT not in context


@pytest.mark.parametrize("known", [None, "task", "correction"])
def test_what_an_agent_hands_in_is_injected_even_if_another_finding_said_it_first(memory, project, known):
    if known:
        store(memory, known)
    memory.capture(WHAT, category="gotcha")
    session = Session(project)
    assert WHAT not in session.start()
    assert WHAT in session.edit("hooks.py")
    assert memory.capture_stats()["totalRecords"] == 1


def test_a_fix_comes_with_its_own_error_and_not_with_a_prompt(memory, project):
    Session(project).mend_a_failure()
    [fix] = memory.list(role="findings")
    assert fix.text in texts(memory.search("pip install tides", mode="keyword"))
    later = Session(project, "later")
    assert fix.id not in later.prompt("Why does pytest fail with ModuleNotFoundError, no module named tides?")
    assert later.run("pytest -q", "ModuleNotFoundError: No module named 'moon'", fails=True) == ""
    assert "pip install -e ./tides" in later.run("pytest -q", FAILURE, fails=True)


@pytest.mark.parametrize("shape", OTHERS)
def test_the_other_kinds_are_searched_shown_promoted_and_forgotten(memory, shape):
    finding = store(memory, shape)
    assert texts(memory.search("webhook retries", mode="keyword", kind="gotcha")) == [WHAT]
    assert memory.show(finding.id).fields["Category"] == "gotcha"
    assert memory.promote(finding.id).status == "added"
    memory.forget(finding.id)
    assert memory.list(role="findings") == []
