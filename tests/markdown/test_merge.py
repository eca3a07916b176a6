import json
import re
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from shell import git, texts, write

from memlore import Memory
from memlore.layouts.roles import found_source
from memlore.markdown.edits import add_bullet, add_record, bullet_lines, record_lines, without_entries
from memlore.markdown.entries import parse_markdown
from memlore.markdown.merge import merge_lines
from memlore.store.merge_driver import merge_files
from memlore.text.document import Document

BASE = "# Project\n\n## Ports\n\n- The API port is 8080\n- Redis is local\n\n## Build\n\n- We build with make\n"


def merged(base, ours, theirs, *, clean=True):
    result = merge_lines(*(text.splitlines() for text in (base, ours, theirs)))
    assert result.is_clean == clean
    return "\n".join(result.lines) + "\n"


def adr(number, title, status="Accepted", date="2026-03-02"):
    fields = f"- **Date**: {date}\n- **Status**: {status}\n- **Decision**: {title}\n"
    return f"\n## [ADR-{number:03}] {title}\n\n{fields}"


def test_additions_stay_under_their_headings_and_a_removal_stays():
    ours = BASE.replace("- Redis is local\n", "") + "\n## Deploy\n\n- Fridays are frozen\n"
    theirs = BASE.replace("local\n", "local\n- Mail goes to 1025\n") + "- Docs need pandoc\n"
    assert merged(BASE, ours, theirs) == (
        "# Project\n\n## Ports\n\n- The API port is 8080\n- Mail goes to 1025\n\n"
        "## Build\n\n- We build with make\n- Docs need pandoc\n\n## Deploy\n\n- Fridays are frozen\n"
    )


def test_equal_additions_appear_once_whatever_their_day():
    ours, theirs = (f"{BASE}\n## Deploy\n\n- [2026-03-0{day}] Fridays are frozen\n" for day in (2, 3))
    assert merged(BASE, ours, theirs) == ours
    assert merged("# D\n", "# D\n" + adr(1, "Use Go"), "# D\n" + adr(1, "Use Go", date="2026-04-01")).count("ADR") == 1


def test_a_removal_holds_against_a_move_and_a_renamed_heading():
    ours = BASE.replace("- Redis is local\n", "")
    assert "Redis" not in merged(BASE, ours, ours + "- Redis is local\n")
    assert merged(BASE, ours, BASE.replace("Ports", "Network")) == ours.replace("Ports", "Network")


def test_a_removed_section_stays_only_for_what_the_other_side_added():
    ours = BASE.partition("\n## Build")[0]
    assert merged(BASE, ours, BASE.replace("8080", "9090")) == ours.replace("8080", "9090")
    assert merged(BASE, ours, BASE + "- Docs need pandoc\n") == ours + "\n## Build\n\n- Docs need pandoc\n"


def test_an_order_that_one_side_chose_is_kept():
    assert merged("- a1\n- b2\n", "- a1\n- b2\n- c3\n", "- b2\n- a1\n") == "- b2\n- c3\n- a1\n"


def test_one_entry_changed_in_two_ways_is_a_conflict_of_that_entry_alone():
    result = merged(BASE, BASE.replace("8080", "9090"), BASE.replace("8080", "7070"), clean=False)
    marked = "<<<<<<< ours\n- The API port is 9090\n=======\n- The API port is 7070\n>>>>>>> theirs\n"
    assert result == BASE.replace("- The API port is 8080\n", marked)


def test_a_record_that_is_removed_and_changed_is_a_conflict():
    result = merged("# D\n" + adr(1, "Use Go"), "# D\n", "# D\n" + adr(1, "Use Go", "Rejected"), clean=False)
    assert result == f"# D\n\n<<<<<<< ours\n======={adr(1, 'Use Go', 'Rejected')}>>>>>>> theirs\n"


def test_changes_to_different_fields_of_a_record_both_stay():
    base, ours, theirs = adr(1, "Use Go"), adr(1, "Use Go", "Rejected"), adr(1, "Use Go", date="2026-04-01")
    assert merged(base, ours, theirs) == adr(1, "Use Go", "Rejected", "2026-04-01").lstrip()


def test_their_record_gives_way_and_so_do_their_mentions_of_it():
    base = "# D\n" + adr(1, "Use Go")
    theirs = "# D\n" + adr(1, "Use Go", "Superseded by ADR-002") + adr(2, "Write it in Rust")
    assert merged(base, base + adr(2, "Deploy on Fly"), theirs) == (
        "# D\n" + adr(1, "Use Go", "Superseded by ADR-003") + adr(2, "Deploy on Fly") + adr(3, "Write it in Rust")
    )


@pytest.mark.parametrize("title", ["## [ISSUE-00{}] Trouble", "### Pattern {}"])
def test_issues_and_patterns_are_renumbered_too(title):
    def record(number, what):
        return f"\n{title.format(number)}\n\n- **Pattern**: {what}\n"

    result = merged("# L\n", "# L\n" + record(1, "Disk full"), "# L\n" + record(1, "Clock skew"))
    assert result == "# L\n" + record(1, "Disk full") + record(2, "Clock skew")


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


def entries_of(document):
    return parse_markdown(document.lines, found_source(Path("a.md"), "project"))


STEPS = st.lists(st.tuples(st.sampled_from(["bullet", "record", "remove"]), st.integers(0, 20)), max_size=8)


def after(document, steps, side):
    for step, (action, choice) in enumerate(steps):
        entries, text, heading = entries_of(document), f"{side}{step}x {side}{step}y", f"Part {'ABC'[choice % 3]}"
        if action == "bullet":
            document = add_bullet(document, heading, bullet_lines(text + f"\n{side}{step}z" * (choice % 2), None))[0]
        elif action == "record":
            number = 1 + max(map(int, re.findall(r"ADR-(\d+)", document.raw)), default=0)
            fields = (("Status", "Accepted"), ("Decision", text))
            document = add_record(document, heading, record_lines(f"[ADR-{number:03}] {text}", fields, 3))[0]
        elif entries:
            document = without_entries(document, [entries[choice % len(entries)]])
    return document


@given(STEPS, STEPS, STEPS)
def test_a_merge_has_all_that_was_added_and_nothing_that_was_removed(first, second, third):
    def said(document):
        return [(entry.headings[1], entry.statement, entry.fields) for entry in entries_of(document)]

    base = after(Document("# Title\n"), first, "base")
    ours, theirs = after(base, second, "our"), after(base, third, "their")
    result = Document(merged(base.raw, ours.raw, theirs.raw))
    old, our, their = (set(said(document)) for document in (base, ours, theirs))
    assert sorted(said(result)) == sorted((our & their) | ((our | their) - old))
    numbers = re.findall(r"ADR-(\d+)", result.raw)
    assert len(numbers) == len(set(numbers))
    assert merged(base.raw, ours.raw, base.raw) == merged(base.raw, base.raw, ours.raw) == ours.raw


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


def test_each_of_many_reworded_entries_is_known_again():
    base = [f"- The service s{number} listens on p{number}" for number in range(100)]
    ours = [f"{line} now" for line in reversed(base)]
    result = merge_lines(base, ours, [*base[:70], f"{base[70]} no more", *base[71:]])
    start = result.lines.index("<<<<<<< ours")
    assert result.lines[start + 1 : start + 4] == [f"{base[70]} now", "=======", f"{base[70]} no more"]
    assert result.lines.count("=======") == 1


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
