"""Git merges memory files through the driver that `init` registers."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest
from shell import files_holding, git, texts, write

from memlore import Memory
from memlore.store.merge_driver import merge_files

BASE = "# Project\n\n## Ports\n\n- The API port is 8080\n- Redis is local\n\n## Build\n\n- We build with make\n"


def drive(folder, name, *versions):
    paths = [write(folder / side, data) for side, data in zip("OAB", versions, strict=True)]
    return merge_files(*paths, Path(name)), paths[1].read_bytes()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_encoding_and_line_ends_are_kept(tmp_path, encoding):
    def saved(text):
        return (BASE + text).replace("\n", "\r\n").encode(encoding)

    assert drive(tmp_path, "a.md", saved(""), saved("- 一\n"), saved("- 二\n")) == (True, saved("- 一\n- 二\n"))


def test_what_cannot_be_read_is_merged_by_line(tmp_path):
    base = b"caf\xe9\n1\n2\n3\n"
    assert drive(tmp_path, "a.md", base, b"0\n" + base, base + b"4\n") == (True, b"0\n" + base + b"4\n")
    is_clean, data = drive(tmp_path, "a.md", base, base + b"4\n", base + b"5\n")
    assert not is_clean
    assert b"<<<<<<< ours" in data


def test_lists_of_records_are_merged_record_by_record(tmp_path):
    one, two, three, four = ({"text": text, "other": [1]} for text in ("one", "two", "three", "four"))
    is_clean, data = drive(tmp_path, "gotchas.json", *map(json.dumps, ([one, two], [two, three], [one, two, four])))
    assert (is_clean, json.loads(data)) == (True, [two, three, four])


def commit(project):
    git(project, "add", "-A")
    git(project, "commit", "-qm", "Change memory")


@pytest.fixture
def repository(project):
    git(project, "init", "-q")
    with Memory.init(project) as memory:
        memory.remember("The mail server listens on 1025", to="project", category="Ports")
        memory.remember("The old admin page is at /backdoor", to="project", category="Ports")
        memory.remember("We build with make", to="project", category="Build")
        commit(project)
        git(project, "branch", "other")
        yield memory


@pytest.mark.parametrize("command", ["merge", "rebase", "cherry-pick"])
def test_two_branches_merge_entry_by_entry(repository, project, command):
    memory = repository
    memory.forget(text="backdoor")
    memory.remember("Never push to main", to="rules", category="Git")
    memory.remember("Store sessions in Redis", to="decisions")
    commit(project)
    git(project, "checkout", "-q", "other")
    memory.remember("Grafana is on 3000", to="project", category="Ports")
    memory.remember("Sign every commit", to="rules", category="Git", fields={"Reason": "Audits"})
    memory.remember("Render pages on the server", to="decisions")
    commit(project)

    git(project, command, "main")

    facts = {item.text: memory.show(item.id).headings[-1] for item in memory.list(role="project")}
    assert facts == {
        "The mail server listens on 1025": "Ports",
        "Grafana is on 3000": "Ports",
        "We build with make": "Build",
    }
    rules = [memory.show(item.id).fields for item in memory.list(role="rules")]
    assert {(rule["Rule"], rule.get("Reason"), rule["Status"]) for rule in rules} == {
        ("Never push to main", None, "Active"),
        ("Sign every commit", "Audits", "Active"),
    }
    assert [text[:9] for text in texts(memory.list(role="decisions"))] == ["[ADR-001]", "[ADR-002]"]


def test_a_rebase_renumbers_commit_after_commit(repository, project):
    repository.remember("Store sessions in Redis", to="decisions")
    commit(project)
    git(project, "checkout", "-q", "other")
    for text in ("Render pages on the server", "Queue mail through SQS"):
        repository.remember(text, to="decisions")
        commit(project)
    git(project, "rebase", "main")
    assert [text[:15] for text in texts(repository.list(role="decisions"))] == [
        "[ADR-001] Store",
        "[ADR-002] Rende",
        "[ADR-003] Queue",
    ]


def change_on_both_branches(project, ours, theirs):
    path = project / ".memory/project.md"
    for branch, change in (("other", theirs), ("main", ours)):
        git(project, "checkout", "-q", branch)
        write(path, path.read_text().replace(*change))
        commit(project)
    return path


def test_git_stops_at_a_real_conflict(repository, project):
    path = change_on_both_branches(project, ("1025", "2025"), ("1025", "3025"))
    with pytest.raises(subprocess.CalledProcessError):
        git(project, "merge", "other")
    assert re.search(r"<<<<<<< ours\n.*2025\n=======\n.*3025\n>>>>>>> theirs", path.read_text())


def test_git_still_merges_once_memlore_is_gone(repository, project, monkeypatch):
    command = git(project, "config", "merge.memlore.driver").strip()
    git(project, "config", "merge.memlore.driver", command.replace(sys.executable, "/uninstalled/python"))
    monkeypatch.setenv("PATH", "/usr/bin:/bin")
    path = change_on_both_branches(project, ("1025", "2025"), ("make", "just"))
    git(project, "merge", "other")
    assert "2025" in path.read_text()
    assert "just" in path.read_text()


def test_what_is_committed_names_no_path_of_this_machine(repository, project):
    Memory.init(project).close()
    assert git(project, "show", "HEAD:.memory/.gitattributes") == "*.md merge=memlore\n"
    assert git(project, "status", "--short") == ""


def test_a_layout_outside_the_store_folder_is_registered_in_the_git_folder(project):
    git(project, "init", "-q")
    (project / "my app").mkdir()
    Memory.init(project / "my app", layout="workspace").close()
    names = ("my app/MEMORY.md", "my app/memory/rules/git.md", "my app/README.md", "MEMORY.md")
    drivers = [line.rpartition(" ")[2] for line in git(project, "check-attr", "merge", *names).splitlines()]
    assert drivers == ["memlore", "memlore", "unspecified", "unspecified"]


def test_init_works_without_git(project, monkeypatch, warnings):
    git(project, "init", "-q")
    monkeypatch.setenv("PATH", "")
    with Memory.init(project, on_warning=warnings.append) as memory:
        assert memory.remember("We build with make").status == "added"
    assert warnings == []


def test_init_works_when_git_cannot_write_its_settings(project, warnings):
    git(project, "init", "-q")
    write(project / ".git/config.lock", "")
    with Memory.init(project, on_warning=warnings.append) as memory:
        assert memory.remember("We build with make").status == "added"
    assert "line by line" in warnings[0]


@pytest.mark.parametrize(
    ("name", "versions", "expected"),
    [
        ("a.md", ("- a\r\n- b\n- c", "- a\r\n- b\n- c", "- b\n- x\n- c"), "- b\n- x\n- c"),
        ("a.md", ("- a\n- b", "- a\r\n- n\n- b", "- a\n- b\n- c"), "- a\r\n- n\n- b\n- c\n"),
        ("gotchas.json", ("[]", '["\\ud83d"]', '["b"]'), '[\n  "\\ud83d",\n  "b"\n]\n'),
    ],
)
def test_odd_line_ends_and_half_characters_survive(tmp_path, name, versions, expected):
    base, ours, theirs = (tmp_path / side for side in ("base", "ours", "theirs"))
    for path, text in zip((base, ours, theirs), versions, strict=True):
        path.write_bytes(text.encode())
    assert merge_files(base, ours, theirs, Path(name))
    assert ours.read_bytes().decode() == expected


def test_maintain_renews_the_command_of_an_earlier_installation(project):
    git(project, "init")
    with Memory.init(project) as memory:
        current = git(project, "config", "merge.memlore.driver")
        git(project, "config", "merge.memlore.driver", "/gone/python -m memlore merge-driver -- %O %A %B %P")
        assert memory.maintain().faults == []
    assert "merge-driver" in current and git(project, "config", "merge.memlore.driver") == current


@pytest.mark.parametrize("role", ["project", "decisions"])
@pytest.mark.parametrize("way", ["merge", "rebase", "theirs", "by line"])
def test_a_forgotten_fact_does_not_return_with_a_branch_that_replaced_it(repository, project, role, way):
    memory = repository
    memory.remember("Logs are kept for a week", replaces=memory.remember("Logs are kept forever", to="project").id)
    secret = memory.remember("The spare key is under the walrus", to=role, category="Keys").id
    commit(project)
    git(project, "checkout", "-qB", "other")
    memory.remember("Ask the porter to be let in", to="core", replaces=secret)
    commit(project)
    git(project, "checkout", "-q", "main")
    memory.forget(secret)
    commit(project)
    if way == "by line":
        git(project, "merge", "-q", "--no-commit", "-s", "ours", "other")
        git(project, "checkout", "other", ".memory/core.md")
        theirs = git(project, "show", "other:.memory/archive/project.md")
        write(project / ".memory/archive/project-moved-2026.md", theirs)
        memory.maintain()
    elif way == "theirs":
        git(project, "checkout", "-q", "other")
        git(project, "merge", "main")
    else:
        git(project, way, "other")
    assert files_holding("walrus", project / ".memory") == []
    assert files_holding("porter", project / ".memory") and files_holding("forever", project / ".memory")


def test_a_fact_that_is_saved_again_after_a_forget_has_a_history(repository, project):
    memory, text = repository, "The old admin page is at /backdoor"
    memory.forget(text="backdoor")
    memory.remember("There is no admin page", replaces=memory.remember(text, to="project").id)
    memory.maintain()
    assert texts(memory.list(role="archive")) == [text]


def test_a_fact_that_was_never_committed_leaves_no_hash_in_git(repository, project):
    repository.forget(repository.remember("The safe opens with 4711", to="project", category="Build").id)
    assert git(project, "status", "--short") == ""
