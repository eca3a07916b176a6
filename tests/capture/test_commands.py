import random

import pytest

from memlore.capture.commands import (
    error_signature,
    has_failed,
    is_check,
    is_trivial,
    outcome_line,
    programs,
    written_texts,
)
from memlore.events import COMMAND, Event

TRACEBACK = "Traceback (most recent call last):\n  File \"t.py\", line 2, in <module>\n    go()\nKeyError: 'tide'\n"
PYTEST = """\
tests/test_tide.py::test_error_is_shown PASSED
=========== FAILURES ===========
>       assert height("Brest") == 4
E       KeyError: 'Brest'
FAILED tests/test_tide.py::test_height - KeyError: 'Brest'
====== 1 failed, 12 passed in 0.31s ======
"""


def ran(command, output="", code=None):
    return Event(COMMAND, "s", command, output=output, failed=bool(code), exit_code=code)


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("cd api && FOO=1 uv run --extra dev pytest -q 2>&1 | tail -5", ("pytest", "tail")),
        ("sudo -u pg env -i A=b timeout 30s /usr/bin/psql -c 'a; b'", ("psql",)),
        ("npx -y eslint@9 . ; python3.12 -B -m mypy src", ("eslint", "mypy")),
        ("bash -lc 'make lint && cargo test'", ("make", "cargo")),
        ("python - <<'PY'\nimport os; os.system('rm x')\nPY\nls", ("python", "ls")),
        ('for f in *.py; do ruff check "$f"; done', ("ruff",)),
        ("TAG=$(git describe) docker build \\\n  . # then; deploy", ("git", "docker")),
        ("(source .venv/bin/activate && pytest)", ("pytest",)),
        ("echo $((1 << 4))", ("echo",)),
        ('git commit -m "cut short', ("git",)),
        ("", ()),
    ],
)
def test_programs_are_those_that_really_run(command, expected):
    assert programs(command) == expected


@pytest.mark.parametrize(
    "command",
    [
        "ls -la",
        "cd src && grep -rn 'a > b' . 2>/dev/null | head",
        "git -C api --no-pager log -3; git status",
        "git branch -a",
        "sed -n 1,9p a.py",
        "find . -name '*.py' | xargs wc -l",
        "gh pr view 3",
        "node --version",
        "command -v uv",
    ],
)
def test_looking_around_is_trivial(command):
    assert is_trivial(command)


@pytest.mark.parametrize(
    "command",
    [
        "cat > a.py <<EOF\nx\nEOF",
        "sed -i s/a/b/ a.py",
        "find . -name '*.pyc' -delete",
        "find . -exec rm {} +",
        "git branch -D old",
        "ls && make",
        "gh api -X POST repos/a/b/issues",
        "echo $(./deploy.sh)",
    ],
)
def test_changing_something_is_not_trivial(command):
    assert not is_trivial(command)


def test_checks_are_tests_lint_types_and_builds():
    checks = ["uv run pytest | tail", "npm run test:unit", "make", "make check-web", "go vet ./...", "npx tsc"]
    checks += ["python3 -B test_calc.py", "./gradlew build", "./scripts/run-tests.sh", "python manage.py test"]
    others = ["npm install jest", "cat test_calc.py", "make deploy", "git commit -m test", "python latest.py"]
    others += ["pre-commit install", "pytest --version", "test -f a"]
    assert [command for command in checks + others if is_check(command)] == checks


@pytest.mark.parametrize(
    ("event", "failed"),
    [
        (ran("make", code=2), True),
        (ran("pytest | tail", PYTEST, 0), True),
        (ran("npx tsc || true", "a.ts(3,1): error TS2304: Cannot find name 'x'.", 0), True),
        (ran("pytest | tail; echo done", "2 failed in 1s\n9 passed in 2s", 0), True),
        (ran("python3 t.py", TRACEBACK), True),
        (ran("python3 t.py", TRACEBACK, 0), False),
        (ran("pytest -s | tail", TRACEBACK + "3 passed in 0.1s", 0), False),
        (ran("cargo test | tail", "test result: ok. 4 passed; 0 failed", 0), False),
        (ran("cat ci.log | tail", PYTEST, 0), False),
        (ran("grep -r tide .", code=1), False),
        (ran("diff a b", "< error: x", 1), False),
        (ran("git diff --exit-code", code=1), False),
        (ran("pytest | grep FAILED", code=1), False),
        (ran("pytest && grep x y", PYTEST, 1), True),
        (ran("grep tide gone.py", "grep: gone.py: No such file or directory", 2), True),
    ],
)
def test_failure_is_judged_by_status_and_by_output_where_the_status_is_hidden(event, failed):
    assert has_failed(event) is failed


@pytest.mark.parametrize(
    ("event", "line"),
    [
        (ran("pytest", PYTEST, 1), "KeyError: 'Brest'\n1 failed, 12 passed in 0.31s"),
        (ran("pytest", "E   assert 2 == 1\nFAILED t.py::test_ebb\n1 failed", 1), "FAILED t.py::test_ebb\n1 failed"),
        (ran("python t.py", "Exit code 1\n" + TRACEBACK + TRACEBACK.replace("Key", "Value"), 1), "ValueError: 'tide'"),
        (
            ran("cargo build", "warning: unused\n\x1b[31merror[E0425]\x1b[0m: no value `x`\nerror: aborting", 101),
            "error[E0425]: no value `x`",
        ),
        (ran("go build", "# tide\n./a.go:4:2: undefined: ebb", 1), "./a.go:4:2: undefined: ebb"),
        (
            ran("go test", "--- FAIL: TestEbb (0.00s)\n    a_test.go:9: got 1, want 2\nFAIL\nFAIL\ttide\t0.1s", 1),
            "--- FAIL: TestEbb (0.00s) a_test.go:9: got 1, want 2",
        ),
        (ran("make", "ld: cannot find -lssl\nmake: *** [all] Error 1", 2), "ld: cannot find -lssl"),
        (ran("./up", "Exit code 3\nthe vault is sealed", 3), "the vault is sealed"),
        (ran("./up", "Exit code 1", 1), ""),
        (ran("./up", "Opening the vault\nReading the keys", 1), ""),
        (ran("go test ./... | tail -2", "ok  \tex/b\t3.2s\nFAIL", 0), ""),
        (ran("go test ./... | tail -2", "?   ex/c [no test files]\nFAIL", 0), ""),
        (ran("go test -v | tail -3", "=== RUN   TestA/invalid\n--- PASS: TestA/invalid (0.00s)\nFAIL", 0), ""),
        (ran("npm test", "✓ rejects an invalid port\nTests: 1 failed, 3 passed", 1), "Tests: 1 failed, 3 passed"),
        (ran("pytest && ./lint", "12 passed in 0.3s", 1), ""),
        (ran("mypy; ruff check", "Found 2 errors in 1 file\nAll checks passed!", 1), "Found 2 errors in 1 file"),
        (ran("pytest", "...\n=== 3 passed in 0.1s ===", 0), "3 passed in 0.1s"),
        (ran("git commit -m x", "[main 1a2b3c4] Add tides\n 1 file changed", 0), "[main 1a2b3c4] Add tides"),
        (ran("cat log", "3 passed", 0), ""),
        (ran("./up", "starting\nlistening", 0), ""),
    ],
)
def test_the_outcome_is_the_line_that_matters(event, line):
    assert outcome_line(event) == line


def test_the_outcome_of_a_huge_output_is_short():
    output = "copying a file\n" * 70_000 + "OSError: " + "no room " * 900
    line = outcome_line(ran("./copy", output, 1))
    assert line.startswith("OSError: no room")
    assert len(line) <= 300


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("KeyError: 'Brest'\n1 failed in 0.3s", "KeyError: 'Brest'\n7 failed, 2 passed in 12.0s"),
        ("src/a.ts(3,1): error TS2304: no 'x'", "src/a.ts(41,7): error TS2304: no 'x'"),
        ("/home/a/p/a.py:3: error: Bad return", "/Users/b/work/p/a.py:98: error: Bad return"),
        ("OSError: /tmp/pytest-1/db locked at 0x7f3a", "OSError: /tmp/pytest-22/db locked at 0x55e1"),
        ("2026-01-02T10:00:00Z no route after 75056 ms", "2026-03-04T11:30:09Z no route after 12 ms"),
        ("zsh: command not found: pnpm", "/bin/bash: line 1: pnpm: command not found"),
    ],
)
def test_one_error_has_one_signature(first, second):
    assert error_signature(first) == error_signature(second) != ""


def test_different_errors_have_different_signatures():
    errors = ["No module named 'a'", "No module named 'b'", "HTTP 401", "HTTP 404", "error TS2304", "error TS2352"]
    errors += ["ECONNREFUSED 127.0.0.1:5432", "ECONNREFUSED 127.0.0.1:6379"]
    assert len({error_signature(error) for error in errors} - {""}) == len(errors)


@pytest.mark.parametrize(
    "outcome",
    [
        "",
        "Exit code 1",
        "1 failed, 3 passed in 0.2s",
        "Found 2 errors.",
        "assert 1 == 2",
        "ok ex/b 3.2s",
        "test result: FAILED. 3 passed; 1 failed; 0 measured",
    ],
)
def test_a_line_that_could_be_any_error_has_no_signature(outcome):
    assert error_signature(outcome) == ""


@pytest.mark.parametrize(
    ("command", "texts"),
    [
        ('git add . && git commit -am \'Add tides\' -m "For \\"Brest\\""', [("commit", 'Add tides\n\nFor "Brest"')]),
        (
            'git commit -m "$(cat <<\'EOF\'\nDon\'t "round"\n\n1) a && b\nEOF\n)" && git push',
            [("commit", 'Don\'t "round"\n\n1) a && b')],
        ),
        ("git -C api commit -F - <<EOF\nAdd tides\nEOF", [("commit", "Add tides")]),
        ("git commit --message=Tides", [("commit", "Tides")]),
        ("gh pr create --body 'Why.' --title Tides", [("pr", "Tides\n\nWhy.")]),
        ("cat > b.md <<'EOF'\nWhy.\nEOF\ngh pr create -t Tides --body-file b.md", [("pr", "Tides\n\nWhy.")]),
        ("gh issue comment 4 -b 'Seen again.'", [("comment", "Seen again.")]),
        ("git commit -m \"$(cat <<'EOF'\nCut short", [("commit", "Cut short")]),
        ('git commit -m "$MESSAGE"', []),
        ("git commit --amend --no-edit", []),
        ("echo 'git commit -m no'", []),
    ],
)
def test_published_prose_is_taken_from_the_command(command, texts):
    assert written_texts(command) == texts


def test_any_jumble_of_shell_syntax_is_read():
    parts = [
        *"'\"\\|&;<>()$`#\n \0",
        "<<EOF",
        "EOF",
        "$(",
        "git commit",
        " -m",
        "sh -c",
        "python -m",
        "sudo ",
        "find -exec",
    ]
    chance = random.Random(1)
    for _ in range(3000):
        command = "".join(chance.choices(parts, k=chance.randrange(14)))
        assert all(programs(command))
        assert not (is_trivial(command) and (is_check(command) or written_texts(command)))
        assert len(outcome_line(ran(command, command, 1))) <= 300


@pytest.mark.parametrize(
    ("output", "error"),
    [
        ("Error: can't load config: gofumpt is a formatter", "Error: can't load config: gofumpt is a formatter"),
        ("pkg/fs.go:98:15: f.Close is not checked (errcheck)", "pkg/fs.go:98:15: f.Close is not checked (errcheck)"),
        ("❌ MENU (invalid)\n  ✓ no menu\n✗ the index has 13 rows\n  Failed: 1", "✗ the index has 13 rows"),
        ("Error: no such tide\n  Failed: 0", ""),
        ("fs.c:98:15: warning: unused variable", ""),
    ],
)
def test_a_failure_behind_a_pipe_shows_in_the_output(output, error):
    event = Event(COMMAND, "s", "make check 2>&1 | head -50", output=output, exit_code=0)
    assert (has_failed(event), outcome_line(event)) == (bool(error), error)


def test_a_complaint_may_name_its_object_on_a_second_line():
    event = Event(COMMAND, "s", "git add a", output="These paths are ignored:\na\nhint: Use -f", failed=True)
    assert outcome_line(event) == "These paths are ignored: a"
