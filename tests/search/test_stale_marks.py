from datetime import date

import pytest
from shell import git, write

from memlore import Memory
from memlore.search.stale_marks import Staleness
from memlore.store.project import find_store

TODAY = date.today().isoformat()
NOTE = "Tokens are checked in `src/auth.py`."


def code(name):
    return "".join(f"{name}_{number} = {number}\n" for number in range(10))


@pytest.fixture
def repository(project):
    git(project, "init")
    for path in ("src/auth.py", "src/db/pool.py", "tests/pool.py", "Node.js", "Makefile"):
        write(project / path, code(path))
    commit(project)
    Memory.init(project).close()
    return project


def commit(folder):
    git(folder, "add", "-A")
    git(folder, "commit", "-m", "Change")


def reason(folder, text=NOTE, day=TODAY):
    return Staleness(find_store(folder)).reason(text, day)


def test_f18_a_rename_is_followed_from_the_work_tree_to_the_commit(repository):
    assert reason(repository) is None
    (repository / "src/auth.py").unlink()
    write(repository / "src/login.py", code("src/auth.py") + "edited = True\n")
    for step in (("status",), ("add", "src/login.py"), ("add", "-A"), ("commit", "-m", "Rename")):
        git(repository, *step)
        assert reason(repository) == "src/auth.py was renamed to src/login.py", step


def test_a_chain_of_renames_ends_at_the_present_path_or_in_a_deletion(repository):
    for old, new in (("src/auth.py", "src/login.py"), ("src/login.py", "src/db/login.py")):
        git(repository, "mv", old, new)
        commit(repository)
        assert reason(repository) == f"src/auth.py was renamed to {new}"
    git(repository, "mv", "src/db/login.py", "entry.py")
    assert reason(repository) == "src/auth.py was renamed to entry.py"
    (repository / "entry.py").unlink()
    assert reason(repository) == "src/auth.py was deleted"


def test_another_branch_has_its_own_answer(repository):
    git(repository, "switch", "-c", "other")
    git(repository, "rm", "src/auth.py")
    git(repository, "commit", "-m", "Delete")
    assert reason(repository) == "src/auth.py was deleted"
    git(repository, "switch", "main")
    assert reason(repository) is None


@pytest.mark.parametrize(
    "written",
    ["auth.py", "./src/auth.py:12", "**src/auth.py**", "见src/auth.py。", "src\\auth.py", "{root}/src/auth.py"],
)
def test_a_path_is_found_however_it_is_written(repository, written):
    git(repository, "mv", "src/auth.py", "src/login.py")
    assert reason(repository, f"See {written.format(root=repository)}").endswith("was renamed to src/login.py")


@pytest.mark.parametrize(
    "text",
    [
        "See https://example.com/src/auth.py",
        "It runs on Node.js",
        "Name modules by their job, e.g. `src/auth.py`",
        "pool.py opens the connections",
        "src/never.py is the place",
        "/usr/lib/other/src/auth.py is theirs",
        "Each plugin has <name>/auth.py",
        "src/auth.py became src/login.py",
        "We deleted src/db/pool.py",
        "`src/db/pool.py` was removed",
    ],
)
def test_no_false_alarm(repository, text):
    git(repository, "mv", "src/auth.py", "src/login.py")
    git(repository, "rm", "Node.js", "src/db/pool.py")
    commit(repository)
    assert reason(repository, text) is None


def test_a_text_from_long_after_the_change_is_not_marked(repository):
    git(repository, "rm", "Makefile")
    commit(repository)
    days = ("2001-01-01", None, "2999-01-01")
    assert [reason(repository, "Run the Makefile", day) for day in days] == [*["Makefile was deleted"] * 2, None]


def test_a_file_outside_a_sparse_checkout_is_not_deleted(repository):
    git(repository, "sparse-checkout", "set", "tests", ".memory")
    assert not (repository / "src").exists()
    assert reason(repository) is None


def test_a_project_in_a_subfolder_gets_its_own_paths(repository):
    Memory.init(repository / "src").close()
    git(repository, "mv", "src/db/pool.py", "src/db/connections.py")
    assert reason(repository / "src", "See db/pool.py") == "db/pool.py was renamed to db/connections.py"


def test_git_is_not_asked_twice_and_a_damaged_cache_is_rebuilt(repository, monkeypatch):
    git(repository, "mv", "src/auth.py", "src/login.py")
    expected = reason(repository)
    (cache,) = (find_store(repository).data_dir / "index").glob("paths-*")
    cache.write_bytes(b"\xff\0")
    assert reason(repository) == expected
    monkeypatch.setenv("PATH", "")
    assert reason(repository) == expected


def test_outside_git_only_a_path_whose_folder_exists_is_marked(memory, project):
    (project / "src").mkdir()
    assert reason(project) == "src/auth.py no longer exists"
    assert [reason(project, text) for text in ("See lib/auth.py", "See auth.py", "Create src/auth.py")] == [None] * 3


def test_a_hit_on_a_renamed_file_is_stale(memory, project, cli):
    """F18."""
    git(project, "init")
    write(project / "src/auth.py", "def login(): ...\n")
    git(project, "add", "src")
    git(project, "commit", "-m", "Add login")
    cli("remember", "Tokens are checked in src/auth.py")
    git(project, "mv", "src/auth.py", "src/login.py")
    assert "src/login.py" in cli("search", "tokens", "--mode", "keyword").stdout.partition("STALE: ")[2]
    assert "src/login.py" in cli("context").stdout.partition("(stale: ")[2]
