"""The runbook, which needs no model."""

import re

import pytest
from scripted_model import Past, section
from scripted_session import Session
from shell import files_holding


def ran(memory, day, *commands, **more):
    """Import a session that runs commands. A pair is one that fails, with its output."""
    session = Past(memory.root, f"day-{day}", day, **more)
    session.prompt(f"Do the work of day {day}")
    for command in commands:
        session.run(*command, fails=True) if isinstance(command, tuple) else session.run(command)
    session.stop()
    memory.import_files(session.transcript)
    return session


def commands(memory):
    return sorted(re.findall(r"`(.*)` worked", section(memory.context(), "runbook")))


def test_it_has_what_worked_in_several_sessions_as_it_can_be_typed(memory):
    chores = ["git push", "rm -rf dist", "npm install", "npm publish", "ls", "python -c 'print(1)'", "echo a > b"]
    chores += ["twine upload dist/*", "npm run deploy:prod", "rails db:drop", "X=1; pytest $X", "if true; then tox; fi"]
    ran(
        memory, 1, "cd /far/away/api && uv run pytest -k 'not slow' 2>&1 | tail -5", "make lint && npm run dev",
        "direnv exec . mix compile", "source .venv/bin/activate && ruff check *.py", "cargo bench", *chores,
        cwd="/far/away",
    )  # fmt: skip
    session = Past(memory.root, "second", 2)
    for command in ("make lint", "npm run dev", "direnv exec . mix compile > out.log", *chores):
        session.run(command)
    session.run("source .venv/bin/activate; ruff check *.py")
    session.more = {"cwd": str(memory.root / "api")}
    session.run("uv run pytest -k 'not slow'")
    memory.import_files(session.transcript)
    assert commands(memory) == [
        "cd api && uv run pytest -k 'not slow'",
        "direnv exec . mix compile",
        "make lint",
        "npm run dev",
        "source .venv/bin/activate && ruff check *.py",
    ]
    assert "`make lint` worked in 2 sessions, last on 2026-01-02" in Session(memory.root, "next").start()


def test_live_sessions_count_and_a_fork_does_not(memory):
    fork = ran(memory, 1, "make test").fork("fork")
    fork.run("make test")
    memory.import_files(fork.transcript)
    assert commands(memory) == []
    Session(memory.root, "live").run("make test")
    assert "`make test` worked in 2 sessions" in Session(memory.root, "next").start()


@pytest.mark.parametrize(
    ("command", "error", "stays"),
    [
        ("yarn test", "bash: yarn: command not found", False),
        ("npm run check", 'npm error Missing script: "check"', False),
        ("make check", "make: *** No rule to make target 'check'.  Stop.", False),
        ("./scripts/check.sh", "bash: ./scripts/check.sh: No such file or directory", False),
        ("python -m pytest", "/usr/bin/python: No module named pytest", False),
        ("pytest -q", "FAILED tests/test_a.py::test_b - assert 1 == 2\n1 failed, 3 passed in 0.1s", True),
        ("pytest tests", "E   FileNotFoundError: No such file or directory: 'tests/a.csv'\n1 failed in 0.1s", True),
        ("python -m pytest", "ModuleNotFoundError: No module named 'tides'", True),
        ("pnpm lint", 'ERR_PNPM_RECURSIVE_EXEC_FIRST_FAIL Command "lint" not found', False),
        ("node tools/check.js", "Error: Cannot find module '/far/away/tools/check.js'", False),
        ("uv run pytest", "error: Failed to spawn: `pytest`", False),
        ("npm test", "not ok 1 - test user not found", True),
        ("npm run build", "error during build: ENOENT: no such file or directory, open 'src/a.css'", True),
        ("cargo test", "thread 'a' panicked at a.rs:1:1: No such file or directory in test fixture", True),
        ("make check", "make: *** [Makefile:3: check] Error 1", True),
        ("cargo build", "error[E0425]: cannot find value `tide` in this scope: not found", True),
    ],
)
def test_a_command_leaves_when_it_cannot_be_run_and_comes_back_when_it_can(memory, command, error, stays):
    for day in (1, 2):
        ran(memory, day, command, "go vet ./...")
    ran(memory, 3, (command, error))
    assert commands(memory) == sorted(["go vet ./...", *[command] * stays])
    ran(memory, 4, command)
    assert command in commands(memory)


def test_a_missing_program_takes_all_its_commands(memory):
    for day in (1, 2):
        ran(memory, day, "yarn test", "yarn lint", "nix develop -c yarn build")
    ran(memory, 3, ("yarn why tides", "zsh: command not found: yarn"))
    assert commands(memory) == ["nix develop -c yarn build"]


def test_an_error_that_comes_back_is_given_with_what_ended_it(memory):
    def mend(day):
        session = Past(memory.root, f"day-{day}", day)
        session.mend_a_failure()
        memory.import_files(session.transcript)
        return session

    memory.import_files(mend(1).fork("fork").transcript)
    assert "No module" not in section(memory.context(), "runbook")
    mend(2)
    assert re.search("No module named 'tides'” came up in 2 sessions.*pip install -e ./tides", memory.context())


def test_forgetting_reaches_it(memory):
    for day in (1, 2, 3):
        ran(memory, day, "make heronry", "make test")
    memory.forget(text="heronry")
    assert files_holding("heronry", memory.data_dir) == []
    memory.forget(session="day-3")
    assert section(memory.context(), "runbook") == "\n- `make test` worked in 2 sessions, last on 2026-01-02\n"
