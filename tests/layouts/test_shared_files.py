"""Nothing captured enters a file that git shares, unless someone chose that entry."""

import pytest
from scripted_model import answer, lesson, told
from scripted_session import Session
from shell import git, texts, write

from memlore import Memory
from memlore.layouts.registry import LAYOUTS
from memlore.text.dates import today

SAID = "Don't assign anything to Dave, he leaves in March"
NOTE = "- [2026-03-02] We decided that Dave gets no tickets <!-- memlore origin=agent session=s-1 -->\n"


def shared(project, *words):
    """What a commit of everything would hold of these words."""
    git(project, "add", "-A")
    staged = git(project, "diff", "--cached").casefold()
    return [word for word in words if word.casefold() in staged]


def commit(project):
    git(project, "add", "-A", "-f", ":!.memory")
    git(project, "commit", "-qm", "Start", "--allow-empty")


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_day_of_sessions_and_chores_shares_no_captured_word(project, tmp_path, layout):
    git(project, "init", "-q")
    with Memory.init(project, layout=layout) as memory:
        for session in (Session(project, "one"), Session(project, "two", hooks=False)):
            session.mend_a_failure()
            session.prompt(f"No. {SAID}")
            session.run("./roster", "Dave is on call\n" * 200)
            session.stop("We decided to give Dave nothing, because he leaves.")
            memory.import_files(session.transcript)
        memory.import_files(write(tmp_path / "notes.md", f"{SAID}.\n"))
        told(memory, "three", SAID)
        assert answer(memory, lesson("Dave gets no work.", SAID)).added
        write(project / ".memory/scratch.md", f"# Scratch\n\n## Decisions\n\n{NOTE}")
        done = "".join(f"- [x] [2020-01-02] Dave {number}: {'sounded it, ' * 100}\n" for number in range(10))
        write(project / memory.remember("Thank Dave", to="plans", private=True).path, f"# Plans\n\n{done}")
        result = memory.maintain()
        assert result.moved and not result.faults
        assert "Dave" in " ".join(texts(result.promoted)) and "pytest" in " ".join(texts(result.promoted))
        assert memory.compact().migrated == 0
        memory.maintain()
    assert shared(project, "Dave", "pytest", "forecast", "tides") == []


def test_review_shares_a_private_copy_when_someone_chooses_it(project):
    git(project, "init", "-q")
    with Memory.init(project) as memory:
        for name in ("one", "two"):
            (session := Session(project, name, hooks=False)).mend_a_failure()
            memory.import_files(session.transcript)
        assert len(memory.maintain().promoted) == 1
        assert memory.review(apply=[item.id for item in memory.review().items]).items == []
        assert [item.path for item in memory.list(role="errors")] == [".memory/learnings.md"]
        assert memory.maintain().promoted == []
    assert shared(project, "pytest") == ["pytest"]


def test_compact_moves_a_captured_note_when_it_is_named_and_keeps_a_private_one_private(memory, project):
    write(project / ".memory/scratch.md", f"# Scratch\n\n{NOTE}")
    memory.remember("Decided to sell the walrus because it snores", to="scratch", private=True)
    memory.compact(keep=[note.id for note in memory.compact(dry_run=True).notes])
    scopes = {item.scope: "Dave" in item.text for item in memory.list(role="project")}
    assert scopes == {"project": True, "private": False}


@pytest.mark.parametrize("when", ["before init", "after init"])
@pytest.mark.parametrize(("layout", "days"), [("workspace", "memory"), ("reme", ".reme/memory")])
def test_tracked_notes_and_state_get_no_prompt(project, warnings, layout, days, when):
    git(project, "init", "-q")
    for name in (f"{days}/{today()}.md", "SESSION-STATE.md"):
        write(project / name, "- The north buoy is offline\n")
    if when == "before init":
        commit(project)
    with Memory.init(project, layout=layout, on_warning=warnings.append) as memory:
        commit(project)
        Session(project).mend_a_failure()
        assert "forecast" in (memory.data_dir / f"daily/{today()}.md").read_text()
        assert "forecast" in Session(project, "two").start()
    assert (shared(project, "forecast"), warnings) == ([], [])


def test_an_ignore_file_that_takes_every_page_back_gets_no_state(project):
    git(project, "init", "-q")
    write(project / ".gitignore", "*.log\n!*.md\n")
    Memory.init(project, layout="workspace").close()
    Session(project).prompt("Make the forecast tests pass again")
    assert shared(project, "forecast") == []
