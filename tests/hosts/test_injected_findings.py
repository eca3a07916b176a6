"""Every finding is stored and searched, and only some kinds are injected."""

import pytest
from hooks import FAILURE, Session
from shell import texts, write

from memlore.capture.condensing import error_key
from memlore.capture.keeping import text_key
from memlore.files.finding_shapes import INJECTED
from memlore.files.store import find_store
from memlore.recall.reminders import captured_fix

WHAT = "The billing webhook handler in hooks.py drops retries after a restart"
KEY = text_key(WHAT)
SHAPES = [("fix", True), ("correction", True), ("note", True), ("", True)]
SHAPES += [("task", False), ("cause", False), ("decision", False)]


def store(memory, shape):
    """Writes a finding as any version of memlore has, or without a shape as a person would."""
    noted = f" <!-- memlore session=old time=2026-03-02T10:00:00+00:00 origin=agent shape={shape} key={KEY} -->"
    record = f"## Retries{noted * bool(shape)}\n\n- **Category**: gotcha\n- **What**: {WHAT}\n- **Date**: 2026-03-02"
    write(memory.data_dir / "findings/2026-03.md", f"# Findings of 2026-03\n\n{record}\n")
    [finding] = memory.list(role="findings")
    return finding


@pytest.mark.parametrize(("shape", "injected"), SHAPES)
def test_a_prompt_and_a_first_edit_get_only_the_injected_kinds(memory, project, shape, injected):
    store(memory, shape)
    assert (WHAT in Session(project, "edits").edit("hooks.py")) is injected
    assert (WHAT in Session(project, "asks").prompt("Add retries to the billing webhook handler")) is injected


def test_a_summary_does_not_come_along_with_a_written_gotcha(memory, project):
    store(memory, "task")
    memory.remember("hooks.py is generated, so edit its template", to="gotchas")
    context = Session(project).edit("hooks.py")
    assert "edit its template" in context and WHAT not in context


@pytest.mark.parametrize("known", [False, True])
def test_what_an_agent_hands_in_is_injected_even_if_a_summary_said_it_first(memory, project, known):
    if known:
        store(memory, "task")
    memory.capture(WHAT, category="gotcha")
    session = Session(project)
    assert WHAT not in session.start()
    assert WHAT in session.edit("hooks.py")
    assert memory.capture_stats()["totalRecords"] == 1


def test_the_table_also_decides_for_a_failed_command(memory, project, monkeypatch):
    session = Session(project, hooks=False)
    session.mend_a_failure()
    memory.import_files(session.transcript)
    key = error_key(FAILURE)
    assert "pip install" in captured_fix(find_store(project), key)[0].text
    monkeypatch.setitem(INJECTED, "fix", False)
    assert captured_fix(find_store(project), key) == []


@pytest.mark.parametrize("shape", ["task", "cause", "decision"])
def test_the_other_kinds_are_searched_shown_promoted_and_forgotten(memory, shape):
    finding = store(memory, shape)
    assert texts(memory.search("webhook retries", mode="keyword", kind="gotcha")) == [WHAT]
    assert memory.show(finding.id).fields["Category"] == "gotcha"
    assert memory.promote(finding.id).status == "added"
    memory.forget(finding.id)
    assert memory.list(role="findings") == []
