import shutil

import pytest
from scripted_session import Session
from shell import files_holding, git, snapshot, texts, write

from memlore import MemloreError, Memory


@pytest.fixture
def memory(project):
    git(project, "init")
    with Memory.init(project) as opened:
        git(project, "add", "-A")
        git(project, "commit", "-m", "start")
        opened.remember("WIP: tooltips", to="scratch")
        opened.compact()
        opened.remember("WIP: legends", to="scratch")
        opened.remember("Ana reviews on Fridays", to="people", category="Ana")
        opened.remember("Quit the vendor", to="decisions", private=True)
        opened.remember("I prefer tabs", to="user")
        yield opened


def files(project):
    return snapshot(project / ".memory", project / "history")


@pytest.mark.parametrize("through", ["hook", "command", "open memory"])
def test_the_ignored_files_come_back_whole(memory, project, cli, through):
    before = files(project)
    git(project, "clean", "-fdx")
    assert not (project / ".memory/user.md").exists()
    if through == "hook":
        assert "I prefer tabs" in Session(project).start()
    elif through == "command":
        assert "I prefer tabs" in cli("list").stdout
    else:
        assert "I prefer tabs" in texts(memory.list())
    assert files(project) == before
    assert git(project, "status", "--porcelain") == ""


def test_what_is_written_after_a_clean_joins_what_comes_back(memory, project):
    git(project, "clean", "-fdx")
    write(project / ".memory/user.md", "# User\n\n- I work late\n")
    memory.remember("I like short names", to="user")
    assert sorted(texts(memory.list(role="user"))) == ["I like short names", "I prefer tabs", "I work late"]


def test_what_was_deleted_edited_or_forgotten_stays_so(memory, project):
    (project / ".memory/people/ana.md").unlink()
    write(project / ".memory/user.md", "- I prefer spaces\n")
    Session(project).prompt("Go on")
    memory.forget(text="vendor")
    assert files_holding("vendor", memory.data_dir) == []
    git(project, "clean", "-fdx")
    assert sorted(texts(memory.list(kind="fact"))) == ["I prefer spaces", "WIP: legends", "WIP: tooltips"]


def test_a_store_that_was_deleted_by_hand_stays_deleted(memory, project):
    shutil.rmtree(project / ".memory")
    with pytest.raises(MemloreError, match="no memory store"):
        Memory.open(project)


def test_a_store_from_before_git_and_never_committed_comes_back_trusted(project):
    Memory.init(project).close()
    git(project, "init")
    with Memory.open(project) as memory:
        memory.remember("I prefer tabs", to="user")
    git(project, "clean", "-fdx")
    assert "I prefer tabs" in Session(project).start()
    assert "user.md" not in git(project, "status", "--porcelain", "-uall")


def test_a_fact_is_saved_where_the_copy_cannot_be_and_copied_later(memory, project):
    shutil.rmtree(memory.data_dir / "private-copy")
    blocker = write(memory.data_dir / "private-copy", "")
    assert memory.remember("I work late", to="user").status == "added"
    blocker.unlink()
    Session(project).start()
    git(project, "clean", "-fdx")
    assert "I work late" in texts(memory.list())
