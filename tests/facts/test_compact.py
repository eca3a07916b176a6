import os
from datetime import date

import pytest
from scripted_model import RULE, SAID, answer, lesson, told
from shell import files_holding, snapshot, texts, write

from memlore import MemloreError

TODAY = date.today().isoformat()
ARCHIVE = f"history/memory-archive/scratch-{TODAY}.md"
DECISION = "Decided to store uploads in S3 because the disks are small"
WIP = "WIP: halfway through the login form"
SCRATCH = f"# Scratch\n\n## Notes\n\n- [2026-03-02] {DECISION}\n- {WIP}\n"


@pytest.fixture
def scratch(memory, project):
    return write(project / ".memory/scratch.md", SCRATCH)


def test_a_decision_moves_and_a_wip_note_is_only_archived(memory, project, scratch):
    result = memory.compact(session="s-1")
    assert (result.archive, result.migrated) == (ARCHIVE, 1)
    assert [(item.text, item.date) for item in memory.list(role="project")] == [(DECISION, "2026-03-02")]
    assert (project / ARCHIVE).read_text() == f"# Scratch Archive - {TODAY}\nSession thread: s-1\n\n{SCRATCH[11:]}"
    assert memory.list(role="scratch") == []
    assert texts(memory.search("login form", mode="keyword")) == [WIP]
    assert [hit.path for hit in memory.search("uploads", mode="keyword")] == [".memory/project.md"]


def test_twice_in_a_day_loses_nothing(memory, project, scratch):
    memory.compact(session="s-1")
    memory.remember("TODO: check the footer", to="scratch")
    memory.compact(session="s-2")
    archive = (project / ARCHIVE).read_text()
    assert all(part in archive for part in (WIP, "check the footer", "thread: s-1", "thread: s-2"))


def test_a_dry_run_shows_the_plan_and_changes_nothing(memory, project, scratch):
    before = snapshot(project)
    plan = memory.compact(dry_run=True)
    assert [(note.line, note.block) for note in plan.notes] == [(5, "project"), (6, None)]
    assert snapshot(project) == before


def test_the_caller_can_say_which_lines_to_keep(memory, scratch):
    assert memory.compact(dry_run=True, keep=[]).migrated == 0
    memory.compact(keep=[6])
    assert [item.text for item in memory.list() if item.role != "archive"] == [WIP]


def test_an_unknown_line_is_an_error_and_changes_nothing(memory, project, scratch):
    before = snapshot(project)
    with pytest.raises(MemloreError, match="no note at '3'"):
        memory.compact(keep=[5, 3])
    assert snapshot(project) == before


def test_empty_scratch_leaves_no_archive(memory, project):
    assert memory.compact().archive is None
    assert not (project / "history").exists()


@pytest.mark.parametrize("failing", [f"scratch-{TODAY}.md", "project.md", "scratch.md"])
def test_a_run_that_was_cut_short_is_finished_by_the_next(memory, project, scratch, monkeypatch, failing):
    replace = os.replace

    def full_disk(draft, path):
        if path.name == failing:
            raise OSError(28, "No space left on device")
        replace(draft, path)

    with monkeypatch.context() as patch:
        patch.setattr(os, "replace", full_disk)
        with pytest.raises(MemloreError, match="No space left"):
            memory.compact()
    assert scratch.read_text() == SCRATCH
    memory.compact()
    assert texts(memory.list(role="project")) == [DECISION]
    assert (project / ARCHIVE).read_text().count(WIP) == 1


def test_a_secret_typed_into_scratch_is_not_archived(memory, project, scratch):
    write(scratch, "- try postgres://app:s3cr3tPw@db/app\n")
    memory.compact(keep=[1])
    assert files_holding("s3cr3tPw", project) == []


def test_the_archive_names_the_session_of_its_notes(memory, project):
    write(project / ".memory/scratch.md", f"# Scratch\n\n- {WIP} <!-- memlore session=s-7 -->\n")
    memory.compact()
    assert "Session thread: s-7\n" in (project / ARCHIVE).read_text()


def test_a_new_lesson_is_offered_once_and_copied_only_when_it_is_named(memory):
    told(memory, "one", SAID)
    learned = answer(memory, lesson()).added[0].id
    for dry_run in (True, False):
        assert [(offer.id, offer.kept) for offer in memory.compact(dry_run=dry_run).lessons] == [(learned, False)]
    assert (memory.compact().lessons, memory.list(role="project")) == ([], [])
    memory.compact(keep=[learned])
    assert [item.text for item in memory.list(role="project")] == [RULE]


def facts(memory):
    return texts(memory.list(role="project") + memory.list(role="user"))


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
