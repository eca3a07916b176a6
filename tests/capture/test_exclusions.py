import random
import subprocess
from pathlib import Path

import pytest
from shell import write

from memlore import Memory
from memlore.capture.event_filter import EventFilter
from memlore.capture.exclusions import Exclusions
from memlore.events import TOOL, Event
from memlore.hosts.tool_events import tool_event
from memlore.store.project import find_store

ROOT = Path("/work/app")
NAMES = ["a", "b", "ab", "a.csv", "B1", "a b", "é", "[a]", "*", "!a", "#a", "a ", "-", "]"]
GLOBS = [
    *NAMES, *NAMES[:4], "*", "**", "**", "***", "?", "??", "a*", "*.csv", "*a*b", "[ab]", "[!a]", "[^a]*",
    "[a-c]b", "[b-a]", "[]a]", "[a-]", "[[:upper:]][[:digit:]]", "[[:nope:]]", "[a",
    "\\[a\\]", "\\*", "\\!a", "\\#a", "a\\ ", "a\\", "[\\]]",
]  # fmt: skip


def test_patterns_match_what_git_ignores(tmp_path):
    rng = random.Random(1)
    subprocess.run(["git", "init", "-q", tmp_path], check=True)
    deep = {"/".join(rng.choices(NAMES[: rng.choice([4, 14])], k=rng.randint(1, 4))) for _ in range(150)}
    files = [path for path in sorted(deep) if not any(other.startswith(f"{path}/") for other in deep)]
    for file in files:
        write(tmp_path / file, "")
    paths = sorted({*files, *(file.rpartition("/")[0] for file in files)} - {""})
    matched = 0
    for _ in range(300):
        patterns = [
            rng.choice(["", "", "", "/", "!", "!/"]) + "/".join(rng.choices(GLOBS, k=rng.choice([1, 1, 2, 3]))) + end
            for end in rng.choices(["", "", "/", " "], k=rng.randint(1, 4))
        ]
        write(tmp_path / ".gitignore", "\n".join(patterns) + "\n")
        command = ["git", "-c", "core.ignoreCase=false", "check-ignore", "-z", "--stdin", "--no-index"]
        listed = subprocess.run(
            command, cwd=tmp_path, input="\0".join(paths), capture_output=True, text=True, check=False
        )
        exclusions = Exclusions(tmp_path, patterns)
        assert {*filter(exclusions.cover_path, paths)} == {*listed.stdout.split("\0")} - {""}, patterns
        matched += bool(listed.stdout)
    assert matched > 100


@pytest.mark.parametrize(
    ("pattern", "covered", "free"),
    [
        ("payroll/**/*.csv", "payroll/march.csv", "payroll/march.py"),
        ("./docs/private", "docs/private/a.md", "old/docs/private/a.md"),
        ("/work/app/hr", "hr/a", "src/hr/a"),
        ("/srv/clients", "../../srv/clients/a", "clients/a"),
        ("/work", "work/a", "a"),
        ("", ".env.staging", ".env.example"),
        ("", "deploy/prod.env", ".env.production.sample"),
        ("", "~/.pgpass", ".env/bin/python"),
        ("", "~/.aws/credentials", "src/credentials"),
        ("", "~/.ssh/id_work", "~/.ssh/id_work.pub"),
        ("!.npmrc", ".npmrc", "process.env"),
    ],
)
def test_full_paths_and_files_of_credentials(pattern, covered, free):
    exclusions = Exclusions(ROOT, [pattern])
    assert exclusions.cover_path(covered)
    assert not exclusions.cover_path(free) and not exclusions.cover_project


def test_a_project_cannot_take_back_what_its_user_excludes():
    assert Exclusions(ROOT, ["!*.csv"], ["*.csv"]).cover_path("a.csv")


@pytest.fixture
def stored(memory, project):
    """Run a tool call through the filter, and return all that it keeps of it, cached output included."""
    write(project / ".memory/config.toml", '[capture]\nexclude = ["payroll/", "/data/hr/*.txt"]\n')
    rows = "".join(f"error: walrus {number} earns a lot\n" for number in range(60))
    for file in ("payroll/march.csv", "payroll/late pay.csv", "data/hr/a.txt", ".env.staging"):
        write(project / file, rows)
    write(project / "src/app.py", rows.replace("walrus", "otter"))
    (project / "link.csv").symlink_to("payroll/march.csv")
    for git in ("init -q", "add payroll src data", "-c user.name=a -c user.email=a@b.c commit -qm start"):
        subprocess.run(["git", *git.split()], cwd=project, check=True)
    write(project / "payroll/march.csv", rows.replace("lot", "bit"))

    def call(tool, arguments, output=None):
        if output is None:
            output = subprocess.run(
                ["bash", "-c", arguments["command"]], cwd=project, capture_output=True, text=True, check=False
            ).stdout
        assert len(output) > 1000 or "walrus" in str(arguments)
        result = Event(TOOL, "s", output=output, cwd=str(project), failed=True)
        kept = EventFilter(find_store(project), live=True).filter(tool_event(result, tool, arguments))
        return repr(kept) + "".join(file.read_text() for file in memory.data_dir.glob("tool_result/*"))

    return call


@pytest.mark.parametrize(
    "command",
    [
        "cat .env.staging",
        "true\ncat payroll/march.csv",
        "cat 'payroll/late pay.csv'",
        "cd data && cat hr/a.txt",
        "cat pay*/m*",
        "cat .env.s*",
        "cat link.csv",
        "cat data/{hr,x}/a.txt",
        "grep -rn earns .",
        "grep -r --color=always earns data",
        "cd data; grep -r earns",
        "grep -rh earns .",
        "grep -r earns . | cut -d: -f2-",
        "git grep earns HEAD",
        "git diff",
        "git diff | tail -n 50",
        "git show",
        "git log -p | grep '^+e'",
        "git show HEAD:payroll/march.csv",
        "git archive HEAD | tar -xO",
        "find . -name '*.csv' -exec cat {} +",
        "git ls-files -z | xargs -0 cat",
        'for f in */*.csv; do cat "$f"; done',
        "cat $(git ls-files)",
        "while read -r l; do\n echo $l\ndone < data/hr/a.txt",
        "python3 - <<'EOF'\nprint(open('payroll/march.csv').read())\nEOF",
        "mkdir -p x\ncat > payroll/april.csv <<EOF\nwalrus,100\nEOF",
        "true\ncat <<EOF | tee -a data/hr/b.txt\nwalrus,100\nEOF",
    ],
)
def test_no_command_brings_an_excluded_files_lines(stored, command):
    assert "walrus" not in stored("Bash", {"command": command})


@pytest.mark.parametrize(
    ("tool", "arguments", "line"),
    [
        ("Read", {"file_path": "payroll/march.csv"}, "1\twalrus"),
        ("Read", {"file_path": "/tmp/saved-output.txt"}, "1\tpayroll/march.csv:1:walrus"),
        ("Grep", {"pattern": "earns", "path": "payroll/march.csv"}, "1:walrus"),
        ("Grep", {"pattern": "earns"}, "payroll/march.csv-1-walrus"),
        ("search_file_content", {"pattern": "earns", "dir_path": "data"}, "File: hr/a.txt\nL1: walrus"),
        ("read_many_files", {"paths": ["src/app.py", "data/hr/a.txt"]}, "walrus"),
        ("exec_command", {"cmd": "cat a.txt", "workdir": "data/hr"}, "walrus"),
        ("BashOutput", {"bash_id": "1"}, "walrus"),
    ],
)
def test_no_tool_brings_them(stored, tool, arguments, line):
    assert "walrus" not in stored(tool, arguments, f"{line}\n" * 200)


@pytest.mark.parametrize(
    "command",
    [
        "cat src/app.py",
        "grep -rn otter .",
        "grep -rh earns src | sort",
        "git show -- src",
        "git commit -m 'Ignore payroll/ and .env'; cat src/app.py",
        "cat > notes.txt <<EOF\nCopy .env first\nEOF\ncat src/app.py",
    ],
)
def test_output_from_other_files_is_still_kept(stored, command):
    assert "otter 59" in stored("Bash", {"command": command})


def test_offloaded_output_from_an_excluded_file_is_not_cached(stored, project):
    assert Memory.open(project).offload("payroll/march.csv:1:walrus\n" * 100).path is None


def test_a_secret_that_is_all_of_an_output_is_known_by_its_command(stored):
    assert "q7Zk2" not in stored("Bash", {"command": "walrus get db-password"}, "q7Zk2Xw9Lm4Rt8Vb3N\n")
