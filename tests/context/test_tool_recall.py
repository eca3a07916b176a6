"""What comes with a command: the lesson that names it, and the fix of its error."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from scripted_session import Session
from shell import write

from memlore.context.tool_cues import lines_for_calls, lines_for_error
from memlore.events import COMMAND, EDIT, Event
from memlore.text.document import Document

ERROR = "AssertionError: add(2, 3) should be 5"


def lessons(cue):
    return f"# Lessons\n\n- Mind the tide.\n  - Kind: gotcha\n  - When: unrelated | {cue}\n"


@pytest.mark.parametrize(
    ("cue", "named", "other"),
    [
        ("gh pr diff", "gh pr diff 12 --stat", "gh pr view 12 && git diff"),
        ("git commit", "cd a && git -C b commit -m x", "echo 'git commit'"),
        ("sed -i", "sed -i s/a/b/ f", "sed -n 1p f"),
        ("mix", "MIX_ENV=test mix test", "./paint.sh --colour mix"),
        ("pytest", "uv run pytest -q", "git add pytest"),
        ("test:unit", "npm run test:unit", "git commit -m test:unit"),
        ("check-links", "node tools/check-links.js", "cat tools/check-links.js"),
        ("./deploy.sh", "./deploy.sh prod", "chmod +x ./deploy.sh"),
    ],
)
def test_a_cue_names_what_is_run_and_not_an_argument(cue, named, other):
    found = [lines_for_calls(Document(lessons(cue)), [Event(COMMAND, "", line)], Path("/")) for line in (named, other)]
    assert found == [{4: 1}, {}]


@pytest.mark.parametrize(
    ("cue", "is_named"),
    [("SeaMap.tsx", True), ("SeaMap", True), ("web/review/", True), (".tsx", True), ("review", False),
     ("Map.tsx", False), ("tide-app", False)],
)  # fmt: skip
def test_a_cue_names_whole_parts_of_a_path_in_the_project(cue, is_named):
    edit = Event(EDIT, "", files=("/home/tide-app/web/review/SeaMap.tsx",))
    assert bool(lines_for_calls(Document(lessons(cue)), [edit], Path("/home/tide-app"))) == is_named


@pytest.mark.parametrize(
    ("cue", "is_named"),
    [("database is locked", True), ("SQLITE_BUSY", True), ("database", False), ("jobs.go", False), ("job-db", False)],
)
def test_a_cue_names_an_error_by_a_phrase_or_an_identifier(cue, is_named):
    error = "job-db/jobs.go: database is locked (SQLITE_BUSY)"
    assert bool(lines_for_error(Document(lessons(cue)), error, error)) == is_named


def test_a_lesson_comes_before_its_command_and_once_more_with_its_error(memory, project):
    write(memory.data_dir / "lessons.md", lessons("gh pr diff | unknown flag"))
    session, call = Session(project), {"tool_name": "Bash", "tool_input": {"command": "gh pr diff 7"}}
    assert "Mind the tide" in session.hook("PreToolUse", **call)
    assert session.run("gh pr diff 7") == ""
    failures = [session.run("gh pr diff --stat", "unknown flag: --stat", fails=True) for _ in range(2)]
    assert ["Mind the tide" in context for context in failures] == [True, False]


def test_a_command_without_a_lesson_loads_no_capture_before_it_runs(memory, project):
    write(memory.data_dir / "lessons.md", lessons("gh pr diff"))
    payload = Session(project).payload("PreToolUse", tool_name="Bash", tool_input={"command": "pytest"})
    command = [sys.executable, "-X", "importtime", "-m", "memlore", "hook", "claude-code"]
    done = subprocess.run(command, input=json.dumps(payload), capture_output=True, text=True)
    assert done.stdout == "" and "memlore.context.tool_cues" in done.stderr
    assert "memlore.capture" not in done.stderr and "tomllib" not in done.stderr


def given(memory, past, command, error):
    past.stop()
    memory.import_files(past.transcript)
    return Session(memory.root, "next").run(command, error, fails=True)


@pytest.mark.parametrize(
    ("turns", "fixed"),
    [
        ([("Why is that?", ""), ("And the tides?", ""), ("Go on", "calc.py")], "calc.py"),
        ([("Restyle the page", "page.css"), ("Thanks", ""), ("Now fix the test", "sums.py")], "sums.py"),
        ([("Correct the sum", "calc.py"), ("Thanks", ""), ("Restyle the page", "page.css")], "calc.py"),
        ([("Rework the sums", "sums.py"), ("Thanks", ""), ("Restyle the page", "page.css")], ""),
    ],
)
def test_the_fix_may_come_several_turns_later_unless_it_is_unclear_which(memory, project, turns, fixed):
    past = Session(project, hooks=False)
    past.prompt("Run the checks")
    past.run("pytest test_calc.py | tail", f"{ERROR}\n1 failed")
    for prompt, file in turns:
        past.stop()
        past.prompt(prompt)
        if file:
            past.edit(file)
    past.run("pytest test_calc.py", "1 passed")
    context = given(memory, past, "pytest", ERROR)
    assert f"What fixed it: In {fixed}, changed" in context if fixed else context == ""
    assert "page.css" not in context


@pytest.mark.parametrize(
    ("fix", "command", "error", "is_given"),
    [
        ("./gen.sh", "npm test", "Error: the schema api/user.json is out of date by 3 fields", True),
        ("./gen.sh", "npm test", "Error: the schema api/boat.json is out of date by 2 fields", True),
        ("./gen.sh user.json", "npm test", "Error: the schema api/boat.json is out of date by 2 fields", False),
        ("./gen.sh", "make docs", "Error: the schema api/boat.json is out of date by 2 fields", False),
        ("./gen.sh", "npm test", "Error: the schema api/user.json is invalid in 2 fields", False),
    ],
)
def test_a_fix_carries_over_to_another_count_or_path_unless_it_names_that(memory, fix, command, error, is_given):
    past = Session(memory.root, hooks=False)
    past.prompt("Run the checks")
    past.run("npm test", "Error: the schema api/user.json is out of date by 2 fields", fails=True)
    past.run(fix)
    past.run("npm test", "4 passed")
    context = given(memory, past, command, error)
    assert "A similar error was seen" in context and f"Ran `{fix}`" in context if is_given else context == ""
