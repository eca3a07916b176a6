import os
import re
from datetime import date

import pytest
from shell import git, run_memlore, write

from memlore.cli.console import read_stdin
from memlore.errors import InputError

HIT_KEYS = {"id", "text", "path", "line", "score", "kind", "origin", "scope", "date", "session", "ref", "stale"}


def test_a_day_at_the_command_line(cli):
    cli("init")
    assert cli("remember", "remember that we use pnpm not npm").stdout == "ADDED to user: we use pnpm not npm\n"
    assert cli("remember", "-", "--to", "scratch", stdin="Decided to keep uploads in S3\n").stdout.startswith(
        "ADDED to"
    )
    assert "L5 move to project" in cli("compact", "--dry-run").stdout
    assert cli("compact").stdout == (
        f"ARCHIVED: scratch.md → history/memory-archive/scratch-{date.today()}.md\n"
        "MIGRATED: 1 facts to core/user/project\nCLEARED: scratch.md\n"
    )
    assert re.fullmatch(
        r'RESULTS for "package manager":\n1\. \[user\.md:L5\] we use pnpm not npm \(score: [01]\.\d\d\)\n'
        r"   id: [0-9a-f]{12}, fact by user, [\d-]{10}\n",
        cli("search", "package manager", "--limit", "1").stdout,
    )
    (hit,) = cli("search", "--query", "pnpm", "--mode", "keyword", "--json").json["hits"]
    assert hit.keys() >= HIT_KEYS
    assert ".memory/user.md:5" in cli("show", hit["id"]).stdout
    assert [entry["id"] for entry in cli("list", "--role", "user", "--json").json["entries"]] == [hit["id"]]
    assert "pnpm" in cli("context").stdout
    assert "1 in user" in cli("status").stdout


def test_init_in_a_subfolder_makes_the_store_at_the_top_of_the_repository(project):
    git(project, "init")
    (project / "src").mkdir()
    assert run_memlore("init", "--json", cwd=project / "src").json["project"] == str(project)


def test_failures_exit_1_and_wrong_usage_2_with_json_on_stderr(cli, tmp_path):
    assert "memlore init" in cli("search", "x", expect=1).stderr
    cli("init")
    assert cli("remember", "", "--json", expect=1).json == {
        "ok": False,
        "error": "The text is empty, so there is nothing to remember.",
    }
    assert cli("search", "--json", expect=2).json["ok"] is False
    assert "NAME=VALUE" in cli("remember", "x", "--field", "y", expect=2).stderr
    assert "not a folder" in cli("list", "--project", tmp_path / "missing", expect=1).stderr
    assert cli("search", "walrus", "--mode", "keyword", "--json").json == {"query": "walrus", "hits": []}


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("search x --kind rumour", "no kind 'rumour'"),
        ("search x --as-of someday", "not a date"),
        ("search x --mode psychic", "'hybrid'"),
        ("list --role boss", "no role 'boss'"),
        ("list --until 2026-13-45", "not a date"),
        ("remember x --to attic", "no role 'attic'"),
        ("remember x --to=", "no role ''"),
        ("remember x --replaces=", "is empty"),
        ("init --layout flat", "no layout 'flat'"),
        ("restore --day someday", "not a date"),
        ("capture --category gossip The-ferry-is-late", "no category 'gossip'"),
        ("capture --text The-ferry-is late", "once"),
        ("capture --pause The-ferry-is-late", "alone"),
        ("team grant ana reader --name a+b", "name has up to"),
    ],
)
def test_a_value_that_an_option_cannot_take_is_wrong_usage(cli, memory, line, cause, monkeypatch):
    monkeypatch.setenv("PGHOST", str(memory.root))
    assert cause in cli(*line.split(), "--json", expect=2).json["error"]


def test_the_place_that_search_prints_stands_for_an_id(cli, memory):
    old = memory.remember("Harbour maps are drawn by hand", to="project")
    place = re.search(r"\[(.*?)\]", cli("search", "harbour", "--mode", "keyword").stdout)[1]
    assert cli("show", place, "--json").json["id"] == old.id
    assert cli("remember", "A plotter does all charts", "--replaces", place, "--json").json["replaced"] == [old.id]
    archived = cli("list", "--role", "archive").stdout.partition("[")[2].partition("]")[0]
    assert "Harbour maps" in cli("remember", "--bring-back", archived).stdout


def test_forgetting_by_place_wants_a_yes_since_lines_move(cli, memory):
    first = memory.remember("Harbour maps are drawn by hand", to="project")
    assert "Harbour maps" in cli("forget", f"project.md:L{first.line}", expect=1).stdout
    assert len(memory.list()) == 1
    cli("forget", f"project.md:L{first.line}", "--yes")
    assert memory.list() == []


def test_forget_says_that_the_earlier_wordings_go_too(cli, memory):
    identity = memory.remember("The API port is 7070").id
    for port in (8080, 9090):
        identity = memory.edit(identity, f"The API port is {port}").id
    assert "before an edit would go with it: 2 wordings" in cli("forget", identity, "--dry-run").stdout
    assert cli("forget", identity, "--json").json["earlier_versions"] == 2
    assert "edit" not in cli("forget", memory.remember("Buoys are red").id).stdout


def test_the_user_is_told_of_a_redaction_on_stderr(cli, memory):
    done = cli("remember", "Staging is at postgres://app:s3cr3tPw@db/app", "--json")
    assert "Redacted" in done.stderr
    assert "s3cr3tPw" not in done.stdout + done.stderr


@pytest.mark.parametrize(
    "env", [{"PYTHONIOENCODING": "cp1252"}, {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}]
)
def test_f12_chinese_and_emoji_come_back_unchanged(cli, memory, env):
    cli("remember", "我们用pnpm管理依赖 🎉", env=env)
    cli("remember", "-", stdin="依赖每周更新 🚀", env=env)
    cli("remember", "依赖要锁定", "--to", "rules", "--category", "依赖", env=env)
    printed = cli("search", "依赖", "--mode", "keyword", env=env).stdout
    assert all(text in printed for text in ("我们用pnpm管理依赖 🎉", "依赖每周更新 🚀", "[rules/依赖.md:"))


def test_f24_stored_text_cannot_style_or_drive_the_terminal(cli, memory, project):
    cli("remember", "[bold]x[/bold] \x1b[2J $(touch made) :smile:")
    assert "[bold]x[/bold] \\x1b[2J $(touch made) :smile:" in cli("list").stdout
    assert not (project / "made").exists()


def test_index_takes_another_source_and_place(cli, memory, project, tmp_path):
    write(tmp_path / "notes/a.md", "The walrus server is retired.")
    memory.remember("The API listens on 9090")
    table = ".memory-index/memory.lance"
    assert cli("index", "--rebuild", "--source", ".memory/", "--index", table, "--json").json["vectors"] == 1
    assert (project / table).is_dir()
    cli("index", "--source", tmp_path / "notes", "--index", table)
    assert "walrus" in cli("search", "--query", "walrus", "--index", table, "--mode", "keyword").stdout.split("\n")[1]


def test_the_demo_answers_by_meaning_and_leaves_nothing_behind(cli, project, home):
    done = cli("demo")
    assert re.search(
        r'how are sailors notified\?":\n1\. \[project\.md:L\d+\] Decided to send alerts by SMS', done.stdout
    )
    assert re.search(r"<learned-rules .*\n- Never edit an old migration", done.stdout)
    assert "`pnpm test` worked in 3 sessions" in done.stdout and "scripted" in done.stdout
    assert "warning" not in done.stderr
    assert list(project.iterdir()) == list(home.glob("memlore/projects/*")) == []


def test_text_that_starts_with_a_dash_is_no_option(memory, cli):
    cli("remember", "-5 is the least offset", "--to=project")
    assert [hit["text"] for hit in cli("search", "-5 offset", "--mode", "keyword", "--json").json["hits"]] == [
        "-5 is the least offset"
    ]


def test_standard_input_that_stays_silent_is_an_error(monkeypatch):
    reading, writing = os.pipe()
    with open(reading) as silent, open(writing):
        monkeypatch.setattr("sys.stdin", silent)
        with pytest.raises(InputError, match="Nothing arrived"):
            read_stdin(patience=0.01)


def test_a_hit_on_a_message_says_who_said_it_and_when(memory, cli):
    memory.remember("The ferry leaves at nine")
    said = [
        {"role": "user", "speaker": "Ana", "text": "I took the ferry"},
        {"role": "assistant", "text": "Ferry booked"},
    ]
    memory.add_conversation("chat", [{**message, "time": "2026-03-02T10:00:00"} for message in said])
    printed = cli("search", "ferry", "--mode", "keyword").stdout
    assert sorted(re.findall("id: .*, message (.*)", printed)) == ["by Ana, 2026-03-02", "by agent, 2026-03-02"]
    assert cli("search", "took", "--mode", "keyword", "--json").json["hits"][0]["speaker"] == "Ana"
