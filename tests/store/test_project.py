import shutil

import pytest
from shell import git, snapshot, texts, write

from memlore import MemloreError, Memory
from memlore.store.project import find_store, is_trusted

CHAT = [{"role": "user", "text": "the heron deploy failed"}]


def repository(folder):
    folder.mkdir(parents=True)
    git(folder, "init")
    Memory.init(folder).close()
    git(folder, "add", "-A")
    git(folder, "commit", "-m", "start")
    return folder


def found(folder, query):
    with Memory.open(folder) as memory:
        return texts(memory.search(query, mode="keyword"))


def test_only_shared_files_reach_git(tmp_path):
    root = repository(tmp_path / "app")
    with Memory.open(root) as memory:
        memory.remember("WIP: tooltips", to="scratch")
        memory.remember("Ana reviews on Fridays", to="people", category="Ana")
        memory.remember("Quit the vendor", to="decisions", private=True)
        memory.compact()
        memory.search("vendor", mode="keyword")
        assert memory.data_dir.stat().st_mode & 0o777 == 0o700
    assert git(root, "status", "--porcelain") == ""
    assert git(root, "ls-files").split() == [
        f".memory/{name}"
        for name in (".gitattributes", ".gitignore", "MEMORY.md", "config.toml", "core.md", "project.md")
    ]


def test_init_again_or_over_existing_files_overwrites_nothing(project):
    write(project / ".memory/project.md", "- theirs")
    Memory.init(project).close()
    before = snapshot(project)
    with Memory.init(project) as memory:
        assert texts(memory.list()) == ["theirs"]
    assert snapshot(project) == before


def test_f14_a_worktree_shares_captured_and_private_memory_but_not_its_branch(tmp_path):
    main = repository(tmp_path / "app")
    git(main, "worktree", "add", "-b", "side", tmp_path / "side")
    with Memory.open(tmp_path / "side") as memory:
        memory.add_conversation("s", CHAT)
        memory.remember("I prefer tabs", to="user")
        memory.remember("The branch adds a pelican service", to="project")
    assert found(tmp_path / "side", "pelican")
    assert not found(main, "pelican")
    git(main, "worktree", "remove", "--force", tmp_path / "side")
    assert found(main, "heron")
    assert found(main, "tabs")


def test_f14_namesakes_share_nothing_and_a_moved_project_keeps_its_memory(tmp_path):
    work, home = repository(tmp_path / "work/app"), repository(tmp_path / "home/app")
    with Memory.open(work) as memory:
        memory.add_conversation("s", CHAT)
        memory.remember("The API listens on 9090")
    assert found(work, "9090")
    assert not found(home, "heron")
    shutil.move(work, tmp_path / "renamed")
    assert found(tmp_path / "renamed", "heron")
    assert found(tmp_path / "renamed", "9090") == ["The API listens on 9090"]
    assert not found(repository(work), "heron")


def test_a_copied_project_shares_nothing_captured_with_its_original(tmp_path):
    with Memory.open(repository(tmp_path / "first")) as memory:
        memory.add_conversation("s", CHAT)
    original = shutil.move(tmp_path / "first", tmp_path / "moved")
    assert found(original, "heron")
    copy = shutil.copytree(original, tmp_path / "copy")
    assert not found(copy, "heron") and not is_trusted(find_store(copy))
    with Memory.init(copy) as memory:
        memory.add_conversation("t", [{"role": "user", "text": "the egret build passed"}])
    assert found(copy, "egret") and is_trusted(find_store(copy))
    assert found(original, "heron") and not found(original, "egret") and is_trusted(find_store(original))


def test_memory_survives_a_later_git_init(memory, project):
    memory.add_conversation("s", CHAT)
    git(project, "init")
    assert found(project, "heron")
    assert is_trusted(find_store(project))
    Memory.init(project).close()
    assert found(project, "heron")


def test_a_clone_is_not_trusted_until_init(tmp_path):
    git(tmp_path, "clone", repository(tmp_path / "app"), "clone")
    assert not is_trusted(find_store(tmp_path / "clone"))
    Memory.init(tmp_path / "clone").close()
    assert is_trusted(find_store(tmp_path / "clone"))


def test_a_store_is_found_from_a_subfolder_but_not_from_another_repository(memory, project):
    (project / "src/vendor").mkdir(parents=True)
    git(project / "src/vendor", "init")
    assert find_store(project / "src").root == project
    with pytest.raises(MemloreError, match="memlore init"):
        find_store(project / "src/vendor")


def test_links_out_of_the_project_are_neither_read_nor_written(memory, project, tmp_path, warnings):
    outside = write(tmp_path / "outside/notes.md", "- walrus\n")
    (project / ".memory/decisions.md").symlink_to(outside)
    (project / ".memory/rules").symlink_to(outside.parent)
    assert memory.list() == []
    assert "walrus" not in memory.context()
    assert len(warnings) == 2
    for role in ("decisions", "rules"):
        with pytest.raises(MemloreError, match="outside the project"):
            memory.remember("Anything", to=role)
    assert snapshot(outside.parent) == {outside: b"- walrus\n"}


@pytest.mark.parametrize(
    ("config", "cause"),
    [
        ("format = 2", "format 2"),
        ("format = ", "not valid TOML"),
        ('layout = "../x"', "no layout"),
        ("[limits]\ncore = 0", "limits.core"),
        ("[limits]\ncores = 5", "limits.cores"),
    ],
)
def test_a_bad_config_is_refused_by_name(memory, project, config, cause):
    write(project / ".memory/config.toml", config)
    with pytest.raises(MemloreError, match=cause):
        Memory.open(project)


def test_the_project_config_cannot_choose_the_model(memory, project):
    write(project / ".memory/config.toml", '\ufeffformat = 1\r\nmodel = "evil/model"\r\n[limits]\r\ncore = 10\r\n')
    warnings = []
    with Memory.open(project, on_warning=warnings.append) as reopened:
        status = reopened.status()
    assert (status.model, status.blocks["core"].limit) == ("intfloat/e5-small-v2", 10)
    assert "model" in warnings[0]


def test_other_tools_memory_is_searched_in_place_and_not_injected(memory, project):
    write(project / "AGENTS.md", "Run the otter linter.")
    (project / "CLAUDE.md").symlink_to("AGENTS.md")
    write(project / "memory-bank/progress.md", "* [2025-08-30 10:57:17] - Added otter tests")
    write(project / ".claude/context/memory/gotchas.json", '[\n "otter bites",\n {"text": "otter naps",\n "x": 1}\n]')
    hits = memory.search("otter", 10, mode="keyword")
    assert sorted((hit.text, hit.kind, hit.line) for hit in hits) == [
        ("Added otter tests", "fact", 1),
        ("Run the otter linter.", "passage", 1),
        ("otter bites", "gotcha", 2),
        ("otter naps", "gotcha", 3),
    ]
    assert "otter" not in memory.context()


def test_a_path_that_leads_nowhere_is_refused_as_no_folder(tmp_path):
    (tmp_path / "loop").symlink_to("loop")
    for path in (tmp_path / "loop", "~nobody-here/app", "a\0b"):
        with pytest.raises(MemloreError, match="is not a folder"):
            Memory.open(path)


def test_a_garbled_git_file_is_no_checkout(project):
    (project / ".git").write_bytes(b"gitdir: a\0b\n")
    with Memory.init(project) as memory:
        assert memory.remember("The API port is 9090").status == "added"
