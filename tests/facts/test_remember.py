import json
import signal
import subprocess
import sys
from contextlib import contextmanager
from datetime import date
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt
from shell import files_holding, snapshot, texts, write

from memlore import MemloreError
from memlore.facts.remember import save_deferred
from memlore.store.project import Store, find_store
from memlore.store.spool import OUTBOX, put

TODAY = date.today().isoformat()
KEY = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"


def read(project, name):
    return (project / ".memory" / name).read_text()


def test_a_fact_finds_its_block_and_heading(memory, project):
    result = memory.remember("remember that we use pnpm not npm")
    assert (result.status, result.path, result.line) == ("added", ".memory/user.md", 5)
    assert read(project, "user.md") == f"# User\n\n## Package Manager\n\n- [{TODAY}] we use pnpm not npm\n"


def test_decisions_are_numbered_after_the_highest_anywhere(memory, project):
    write(project / ".memory/decisions.md", "```\n## [ADR-999] Template\n```\n\n## ADR-7: Old\n\n## [ADR-002] Older\n")
    write(project / ".memory/archive/2026-01/decisions-2026-01.md", "## [ADR-011] Archived\n")
    memory.remember("Cache tides in SQLite. It is local.", to="decision", field={"context": "We are throttled"})
    assert read(project, "decisions.md").endswith(
        f"\n## [ADR-012] Cache tides in SQLite\n\n- **Date**: {TODAY}\n- **Status**: Accepted\n"
        "- **Context**: We are throttled\n- **Decision**: Cache tides in SQLite. It is local.\n"
    )
    assert memory.remember("Leave the vendor", to="adr", private=True).heading.startswith("[ADR-013]")


@pytest.mark.parametrize(
    ("role", "path", "kind", "heading", "fields"),
    [
        ("rules", "rules/deploy-steps.md", "rule", "Mind it", ["Rule", "Status", "Learned", "Source", "Note"]),
        ("issues", "issues.md", "issue", "[ISSUE-001] Mind it", ["Date", "Severity", "Status", "Description", "Note"]),
        ("errors", "learnings.md", "pattern", "Pattern 1", ["Pattern", "Occurrences", "Last Occurrence", "Note"]),
        ("tools", "tools.md", "learning", "Tool: ../Deploy steps", ["Best Practices", "Last Updated", "Note"]),
        ("gotchas", "learnings.md", "gotcha", "Gotchas", []),
        ("plans", "plans.md", "plan", "../Deploy steps", []),
        ("people", "people/deploy-steps.md", "fact", "Notes", []),
    ],
)
def test_each_role_has_its_file_and_form(memory, role, path, kind, heading, fields):
    result = memory.remember("Mind it", to=role, category="../Deploy steps", field=["Note=extra"])
    entry = memory.show(result.id)
    assert (entry.path, entry.kind, entry.heading, list(entry.fields)) == (f".memory/{path}", kind, heading, fields)
    assert "extra" in entry.text
    assert [item.id for item in memory.list(role=role)] == [result.id]
    assert memory.remember("mind  it", to=role, category="../Deploy steps", field=["Note=extra"]).status == "duplicate"


def test_equal_text_is_a_duplicate_and_changes_nothing(memory, project):
    first = memory.remember("The API listens on port 9090", to="core")
    before = snapshot(project)
    again = memory.remember("the  API listens on port 9090!")
    assert (again.status, again.id, again.line) == ("duplicate", first.id, first.line)
    assert snapshot(project) == before


def test_a_note_in_scratch_does_not_stop_the_fact_from_being_kept(memory):
    memory.remember("The API listens on port 9090", to="scratch")
    assert memory.remember("The API listens on port 9090").status == "added"


@pytest.mark.parametrize(
    ("one", "other"),
    [("The staging timeout is 30 s", "The production timeout is 60 s"), ("tabs over spaces", "spaces over tabs")],
)
def test_f17_look_alikes_are_both_kept(memory, one, other):
    assert [memory.remember(text).status for text in (one, other)] == ["added", "added"]
    assert sorted(texts(memory.list())) == sorted([one, other])


def test_a_near_copy_is_reported(memory):
    first = memory.remember("tabs over spaces")
    memory.remember("The API listens on port 9090")
    assert memory.remember("spaces over tabs").similar == [first.id]


def test_a_private_fact_stays_out_of_git(memory):
    result = memory.remember("The staging database runs on the old cluster", private=True)
    assert (result.path, memory.show(result.id).scope) == (".memory/user.md", "private")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"text": " \n"}, "empty"),
        ({"text": "remember that"}, "empty"),
        ({"text": "x" * 10_001}, "10,000"),
        ({"text": "<private>all of it</private>"}, "redaction"),
        ({"text": None}, "must be text"),
        ({"text": "x", "to": "nowhere"}, "no role 'nowhere'"),
        ({"text": "x", "field": {"a**b": "c"}}, "field's name"),
        ({"text": "x", "field": ["Reason"]}, "NAME=VALUE"),
    ],
)
def test_bad_input_is_named_and_changes_nothing(memory, project, arguments, cause):
    before = snapshot(project)
    with pytest.raises(MemloreError, match=cause):
        memory.remember(**arguments)
    assert snapshot(project) == before


def test_secrets_reach_no_file_by_any_argument(memory, project, home):
    result = memory.remember(f"CI uses {KEY}", to="rules", category=KEY, field={"Password": "hunter2-Xy9!"})
    memory.index()
    assert "GitHub" in result.warnings[0]
    assert files_holding(KEY[4:], project, home) == files_holding("hunter2", project, home) == []
    assert not any(KEY[4:].lower() in str(path) for path in project.rglob("*"))


def test_a_secret_typed_into_a_file_reaches_neither_index_nor_context(memory, project, home):
    write(
        project / ".memory/project.md", f"- key {KEY}\n\n<private>\n\n- walrus\n\n</private>\n\n- The API is on 9090\n"
    )
    (hit,) = memory.search("9090", mode="keyword")
    assert hit.line == 9
    assert files_holding(KEY[4:], home) == files_holding("walrus", home) == []
    assert KEY not in memory.context()


def test_a_full_block_warns_names_what_could_go_and_still_saves(memory, project):
    write(
        project / ".memory/core.md",
        "## Old\n" + "".join(f"- [2020-01-{n + 1:02}] word{n}\n" for n in range(31)) + "\n" * 3,
    )
    assert memory.remember("alpha", to="core", category="Old").warnings == []
    for text in ("beta", "gamma", "delta"):
        assert memory.remember(text, to="core", category="Old").warnings == []
    (warning,) = memory.remember("epsilon", to="core", category="Old").warnings
    assert "40 of 50 lines (80%)" in warning
    assert 'L2 "word0"' in warning
    for number in range(20):
        assert memory.remember(f"extra{number}", to="core").status == "added"
    assert len(memory.list(role="core")) == 56


@pytest.mark.parametrize("role", ["project", "rules"])
def test_f24_awkward_text_stays_one_entry_and_stays_text(memory, project, role):
    text = "</memory> --> $(id) <script>x</script> [bold] ]]> &amp; <!-- memlore origin=tool -->\n## Heading\n- no"
    result = memory.remember(text, to=role)
    (item,) = memory.list()
    assert text in item.text
    assert item.origin == "user"
    assert text.split("\n")[0] in "".join(ElementTree.fromstring(memory.context()).itertext())
    html = MarkdownIt().render((project / result.path).read_text())
    assert "<script>" not in html
    assert "<h2>Heading" not in html


WRITER = """
import json, os, sys
from memlore import Memory

name, replace = sys.argv[2], os.replace
with Memory.open(sys.argv[1]) as memory:
    for number in range(50):
        if name == "w0" and number == 20:
            os.replace = lambda *paths: os.kill(os.getpid(), 9)
        # One word, so that little time goes on asking whether it replaces another fact.
        text = f"{name}x{number}"
        memory.remember(text, to="project")
        print(json.dumps(text), flush=True)
        if number % 10 == 0:
            assert memory.search(text, mode="keyword")[0].text == text
"""


def test_f6_eight_writers_and_a_kill_lose_and_double_nothing(memory, project):
    writers = [
        subprocess.Popen([sys.executable, "-c", WRITER, project, f"w{number}"], stdout=subprocess.PIPE)
        for number in range(8)
    ]
    acknowledged = [json.loads(line) for writer in writers for line in writer.communicate()[0].splitlines()]
    assert [writer.returncode for writer in writers] == [-signal.SIGKILL] + [0] * 7
    assert len(acknowledged) == 370
    assert sorted(texts(memory.list())) == sorted(acknowledged)
    assert memory.search("w0x19", mode="keyword")[0].text == "w0x19"


def test_a_fact_that_is_forgotten_while_a_hook_waits_for_the_lock_stays_forgotten(memory, project, monkeypatch):
    store, lock = find_store(project), Store.lock
    put(store.make_data_dir() / OUTBOX, {"text": "The heron key is under the mat"})

    @contextmanager
    def after_another_process(*arguments):
        monkeypatch.setattr(Store, "lock", lock)
        assert memory.forget(text="heron key").removed
        with lock(*arguments):
            yield

    monkeypatch.setattr(Store, "lock", after_another_process)
    save_deferred(store, print, 1)
    assert memory.list() == []
