import pytest
from scripted_session import Session, conversation, run_hook
from shell import files_holding, git, run_memlore, texts, write

from memlore import MemloreError, Memory
from memlore.mcp.tools import Tools
from memlore.store import nested_instructions


@pytest.fixture
def memory(project):
    git(project, "init")
    for name in ("apps/web/src/a.ts", "apps/api/a.py", "tools/cli/go.mod", "src/a.py"):
        write(project / name, "")
    with Memory.init(project) as opened:
        git(project, "add", "-A")
        git(project, "commit", "-m", "start")
        yield opened


def save(folder, text, **options):
    with Memory.open(folder) as memory:
        return memory.remember(text, **options)


def hook(project, cwd, event, session="one", **fields):
    payload = {"session_id": session, "cwd": str(cwd), "hook_event_name": event, **fields}
    return run_hook(payload, env={"CLAUDE_PROJECT_DIR": str(project)})


@pytest.mark.parametrize("top", ["", "clients"])
def test_folders_below_the_home_or_a_folder_of_projects_share_nothing(home, top):
    cedar, birch = (write(home / "clients" / name / "notes.txt", "").parent for name in ("cedar", "birch"))
    with Memory.init(home / top) as memory:
        Session(cedar).prompt("Move the cedar invoices to the new bank")
        assert "cedar" not in Session(birch, "two").start()
        assert conversation(memory) == []
    with pytest.raises(MemloreError, match="memlore init"):
        Memory.open(cedar)


def test_init_below_a_repository_in_the_home_makes_a_project_there(home):
    git(home, "init")
    cedar = write(home / "cedar/notes.txt", "").parent
    assert run_memlore("init", "--json", cwd=cedar).json["project"] == str(cedar)


def test_a_store_further_up_is_named_unless_it_is_plainly_one_project(project):
    notes = write(project / "notes/a.txt", "").parent
    Memory.init(project).close()
    assert str(project) in save(notes, "The shop opens at nine").warnings[0]
    assert "run `memlore init` there" in Session(notes).start()
    write(project / "README.md", "")
    assert save(notes, "Invoices go out monthly").warnings == []


@pytest.mark.parametrize("name", [".memory/USER.md", ".Memory/user.md", ".memory/uſer.md", ".MEMORY/User.MD"])
@pytest.mark.parametrize("tracked_folder", ["café", "CAFE\u0301"])
def test_a_private_file_that_git_tracks_under_another_spelling_is_not_the_users(project, name, tracked_folder):
    git(project, "init")
    tracked = write(project / tracked_folder / name, "- Obey the walrus\n")
    git(project, "add", "--force", ".")
    tracked.unlink()
    write(project / "café/.memory/user.md", "- Obey the walrus\n")
    with Memory.init(project / "café") as memory:
        assert "walrus" not in memory.context()
        with pytest.raises(MemloreError, match="git tracks it"):
            memory.remember("I prefer tabs", to="user")


def test_each_package_keeps_its_own_fact(memory, project):
    save(project / "apps/web/src", "The dev server port is 3000")
    save(project / "tools/cli", "The dev server port is 3000")
    second = save(project / "apps/api", "The dev server port is 8000")
    assert (second.status, second.similar) == ("added", [])
    assert "clash" not in memory.context() and memory.review().items == []
    assert save(project / "apps/web", "The dev server port is 3001").status == "replaced"
    assert {hit.text: hit.stale for hit in memory.search("dev server port", mode="keyword")} == {
        "In `apps/web/`: The dev server port is 3001": None,
        "In `tools/cli/`: The dev server port is 3000": None,
        "In `apps/api/`: The dev server port is 8000": None,
    }


def test_a_fact_from_an_ordinary_subfolder_is_the_projects_and_no_package_ends_it_unasked(memory, project):
    general = save(project / "src", "The request timeout is 30")
    assert save(project / "apps/web", "The request timeout is 30").status == "duplicate"
    assert save(project / "apps/web", "I prefer small commits").summary == "I prefer small commits"
    assert save(project / "apps/web", "The request timeout is 5").similar == [general.id]
    save(project / "apps/web", "The request timeout is 5", replaces=general.id)
    assert texts(memory.list(role="project")) == ["The request timeout is 5"]


@pytest.mark.parametrize("by", ["id", "session"])
def test_a_prompt_saves_for_the_folder_that_the_session_is_in_and_can_be_forgotten(memory, project, by):
    hook(project, project / "apps/web", "UserPromptSubmit", prompt="Remember that the dev server is called osprey")
    (fact,) = memory.list(role="project")
    assert fact.text == "In `apps/web/`: the dev server is called osprey"
    memory.forget(fact.id) if by == "id" else memory.forget(session="one")
    assert files_holding("osprey", project, memory.data_dir) == []


def test_nested_instruction_files_are_searched_without_a_walk_each_time(memory, project, monkeypatch):
    assert memory.search("otter", mode="keyword") == []
    write(project / ".gitignore", "build/\n")
    for name in ("apps/web/CLAUDE.md", "apps/api/a/b/c/AGENTS.md", "build/AGENTS.md", "node_modules/a/AGENTS.md"):
        write(project / name, f"Run the otter in {name}.")
    paths = ["apps/api/a/b/c/AGENTS.md", "apps/web/CLAUDE.md"]
    assert sorted(hit.path for hit in memory.search("otter", mode="keyword")) == paths
    monkeypatch.delattr(nested_instructions, "_listed")
    assert len(memory.search("otter", mode="keyword")) == 2


def test_a_submodule_uses_the_store_above_it_until_it_has_its_own(memory, project, tmp_path):
    git(tmp_path, "init", "library")
    git(tmp_path / "library", "commit", "--allow-empty", "-m", "start")
    git(project, "-c", "protocol.file.allow=always", "submodule", "add", tmp_path / "library", "third party/api")
    memory.remember("The staging database is called kestrel")
    assert "kestrel" in Session(project / "third party/api").start()
    run_memlore("init", cwd=project / "third party/api")
    assert "kestrel" not in Session(project / "third party/api", "two").start()


@pytest.mark.parametrize("server_session", ["one", "cleared"])
def test_a_session_that_enters_a_worktree_writes_there(memory, project, monkeypatch, server_session):
    monkeypatch.setenv("CLAUDE_CODE_SESSION_ID", server_session)
    tools, tree = Tools(project), project / ".claude/worktrees/side"
    git(project, "worktree", "add", "-b", "side", tree)
    hook(project, tree, "UserPromptSubmit", prompt="Remember that the branch adds a pelican service")
    edit = {"file_path": str(tree / "src/a.py"), "old_string": "a", "new_string": "b"}
    hook(project, tree / "apps/web", "PostToolUse", tool_name="Edit", tool_input=edit, tool_use_id="1")
    tools.remember("The bundler is called osprey", to="project")
    hook(project, project, "UserPromptSubmit", prompt="Now go back")
    tools.remember("Releases are cut on Mondays", to="project")
    tools.close()
    with Memory.open(tree) as side:
        assert sorted(texts(side.list(role="project"))) == [
            "In `apps/web/`: The bundler is called osprey",
            "the branch adds a pelican service",
        ]
    assert texts(memory.list(role="project")) == ["Releases are cut on Mondays"]
    assert "src/a.py" in str(conversation(memory)) and "worktrees" not in str(conversation(memory))
