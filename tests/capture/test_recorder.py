"""From a session's events to its conversation, findings, daily summary and cached output."""

import os
import re
import time
from datetime import date

import pytest
from scripted_session import FAILURE, Session, conversation
from shell import files_holding, texts, write

from memlore.capture import inbox
from memlore.hooks.handler import respond
from memlore.hosts.claude_code import hooks as claude_code

KEY = "ghp_" + "Zx81kQp0Lm3Nv7Rt5Yw2Ab6Cd9Ef4Gh1Jk0S"
SAID = [
    "Make the forecast tests pass again",
    f"Ran `pytest -q` → failed (exit 1): {FAILURE}",
    "Ran `pip install -e ./tides` → Successfully installed tides-1.0",
    "Ran `pytest -q` → 4 passed in 0.12s",
    "Done.",
]


@pytest.mark.parametrize("way", [{}, {"hidden": True}, {"hooks": False}], ids=["both", "payloads", "import"])
def test_a_session_is_stored_once_whichever_way_it_is_seen(memory, project, way):
    session = Session(project, **way)
    session.mend_a_failure()
    for _ in range(2):
        session.prompt("continue")
        session.stop()
    if session.hooks:
        assert conversation(memory) == [*SAID, "continue", "Done.", "continue", "Done."]
    memory.import_files(session.transcript)
    assert conversation(memory) == [*SAID, "continue", "Done.", "continue", "Done."]
    assert memory.capture_stats()["totalRecords"] == 1
    assert files_holding("pondering", memory.data_dir) == []


def test_what_only_the_transcript_has_is_kept_in_its_place(memory, project):
    session = Session(project)
    session.prompt("Rename the harbour table")
    session.say("The table is also used by the importer.")
    session.edit("db/schema.sql")
    session.run('git commit -m "Rename the harbour table" -m "Ports were ambiguous."', "[main 1a2b3c4] Rename")
    said = conversation(memory)
    assert said[1:3] == ["The table is also used by the importer.", "Edited db/schema.sql"]
    assert said[-1] == "Commit: Rename the harbour table\n\nPorts were ambiguous."


def test_a_damaged_cursor_doubles_nothing(memory, project):
    session = Session(project)
    session.mend_a_failure()
    next(memory.data_dir.glob("state/*/ledger.json")).write_text('{"seen": ')
    session.prompt("thanks")
    assert conversation(memory) == [*SAID, "thanks"]
    assert memory.capture_stats()["totalRecords"] == 1


def test_a_repeated_error_counts_occurrences(memory, project):
    for name in ("one", "two", "three"):
        Session(project, name, hooks=False).mend_a_failure()
        memory.import_files(project.parent / f"{name}.jsonl")
    (finding,) = memory.list(role="findings")
    fields = memory.show(finding.id).fields
    assert (fields["Occurrences"], fields["Error"], fields["Agent"]) == ("3", FAILURE, "claude-code")
    assert "pip install -e ./tides" in fields["Fix"]


def test_a_correction_and_a_summary_are_stored_and_not_noted_in_scratch(memory, project):
    session = Session(project)
    session.prompt("Pick a queue for the alert jobs")
    session.stop("I chose Redis streams for the alert queue because the cluster already runs Redis.")
    session.prompt("No, alert jobs go in the outbox table, not in a queue")
    session.stop("Understood.")
    assert [item.kind for item in memory.list(role="findings")] == ["decision", "pattern"]
    found = memory.search("outbox table", mode="keyword", kind="pattern")
    assert texts(found) == ["alert jobs go in the outbox table, not in a queue."]
    assert memory.list(role="scratch") == []


@pytest.mark.parametrize(
    ("reply", "stored"),
    [
        ("Added an hourly cache of tide tables around the harbour client in `tides.py`.", False),
        ("Lisbon reports in local time, so its rows expire sixty minutes early during summer.", True),
    ],
)
def test_a_summary_that_only_repeats_a_commit_is_not_stored_beside_it(memory, project, reply, stored):
    session = Session(project, hooks=False)
    session.prompt("Cache the tide tables")
    session.edit("tides.py")
    session.run(
        'git commit -am "Cache tide tables hourly" -m "The harbour client is rationed."', "[main 1a2b3c4] Cache"
    )
    session.stop(reply)
    memory.import_files(session.transcript)
    assert texts(memory.list(role="findings")) == [reply] * stored
    assert "Commit: Cache tide tables hourly\n\nThe harbour client is rationed." in conversation(memory)


@pytest.mark.parametrize("between", ["go test ./a", "go generate ./..."])
def test_a_passing_line_is_no_error_and_a_test_run_no_fix(memory, project, between):
    """F46."""
    session = Session(project, hooks=False)
    session.prompt("Run the harbour tests")
    session.run("go test ./... | tail -2", "ok  \tex/b\t3.2s\nFAIL")
    session.run(between, "ok  \tex/a\t0.1s" * ("test" in between))
    session.run("go test ./... | tail -2", "ok  \tex/a\t0.1s\nok  \tex/b\t3.1s")
    session.stop()
    memory.import_files(session.transcript)
    mended = ["`go test ./...` failed. Ran `go generate ./...`."] if "generate" in between else []
    assert [memory.show(item.id).fields["What"] for item in memory.list(role="findings")] == mended
    assert files_holding("3.2s", memory.data_dir) == []


def test_the_daily_summary_grows_as_the_session_runs(memory, project):
    session = Session(project)
    session.mend_a_failure()
    path = memory.data_dir / f"daily/{date.today()}.md"
    first = path.read_text()
    session.prompt("Now add a chart of the tide heights")
    session.edit("chart.py")
    session.stop("Added the chart.")
    Session(project, "two").mend_a_failure()
    text = path.read_text()
    assert text.startswith(f"# {date.today()} Session Summary\n\n## Session 1 - Make the forecast tests pass again")
    assert re.search(r"\*\*Time\*\*: \d\d:\d\d - \d\d:\d\d\n\*\*Duration\*\*: \d+ minute", text)
    assert all(line in text.split("\n") for line in first.split("\n") if not line.startswith("**"))
    parts = ["User Request", "Processing", "Output", "Files Generated", "Learning"]
    assert re.findall("^### (.*)", text.partition("\n---\n")[0], re.MULTILINE) == parts
    assert "1. **chart.py**" in text and "\n✓ " in text and "\n## Session 2 - " in text
    assert len(memory.list(kind="summary")) == 2


def test_long_output_is_cached_for_a_week_and_never_indexed(memory, project):
    session = Session(project)
    session.run("make short", "x" * 1000)
    session.run("make long", "zebrafish\n" + "line of the log\n" * 100_000 + "the end")
    (cached,) = memory.data_dir.glob("tool_result/*")
    text = cached.read_text()
    assert text.startswith("zebrafish") and text.endswith("the end") and cached.stat().st_size <= 1_000_000
    assert memory.search("zebrafish", mode="keyword") == []
    os.utime(cached, (0, time.time() - 8 * 24 * 3600))
    session.start()
    assert not cached.exists()


def test_offload_prints_the_start_and_the_path(memory, cli):
    assert cli("offload", stdin="short\n").stdout == "short\n"
    printed = cli("offload", stdin=f"{KEY}\n" + "row\n" * 500).stdout
    (cached,) = memory.data_dir.glob("tool_result/*")
    assert printed.startswith("Tool output (truncated):\n[REDACTED]\nrow") and printed.endswith(f"to: {cached}\n")
    assert cached.read_text() == "[REDACTED]\n" + "row\n" * 500


def test_secrets_and_personal_data_reach_no_file(memory, project, home):
    """F19."""
    private = [KEY, "s3cr3tPassw0rd", "ana.berg@harbour.se", "415-555-2671", "4111 1111 1111 1111"]
    leak = f"{KEY} at postgres://app:s3cr3tPassw0rd@db/x, ana.berg@harbour.se, +1 415-555-2671, 4111 1111 1111 1111"
    session = Session(project)
    session.prompt(f"Deploy with {leak}")
    session.prompt(f"remember that the token is {KEY} for staging")
    session.run(f"deploy --with '{leak}'", f"Error: refused {leak}\n" + "log\n" * 400, fails=True)
    session.edit("notes.md", new=f"{leak} " * 3)
    session.run(f"deploy --with '{leak}'", "deployed")
    session.stop(f"The root cause was that {leak} had expired.")
    memory.import_files(session.transcript)
    assert memory.search("deploy", mode="keyword")
    assert [secret for secret in private if files_holding(secret, home, project)] == []


def test_memlore_does_not_capture_itself(memory, project, cli):
    """F21."""
    memory.remember("The API listens on port 9090")
    live = Session(project)
    live.mend_a_failure()
    context, results = live.start("resume"), cli("search", "port", "--mode", "keyword").stdout
    before = memory.status().entries
    for number in range(20):
        session = Session(project, f"echo-{number}", hooks=number == 0)
        session.prompt(context)
        session.run("memlore search port", results)
        session.tool("mcp__memlore__search", {"query": "port"}, results * 50)
        session.stop(results + context.replace("<", "&lt;").replace(">", "&gt;"))
        memory.import_files(session.transcript)
    assert memory.status().entries == before
    assert not (memory.data_dir / "tool_result").exists()


def test_small_talk_gives_no_finding_and_no_rule(memory, project):
    """F22."""
    session = Session(project)
    for prompt, reply in (("hi", "Hello!"), ("skip the tests this time", "API Error: 429 rate limit exceeded")):
        session.prompt(prompt)
        session.run("ls", "README.md")
        session.stop(reply)
    assert memory.capture_stats()["totalRecords"] == 0
    assert memory.list() == []


def test_what_happens_during_a_pause_is_never_stored(memory, project, cli):
    session = Session(project)
    session.prompt("Work before the pause")
    cli("capture", "--pause")
    session.prompt("Work on the walrus")
    session.stop("The walrus is fed.")
    assert memory.status().paused
    cli("capture", "--resume")
    session.prompt("Work after the pause")
    quiet = Session(project, "quiet", env={"MEMLORE_CAPTURE": "0"})
    quiet.prompt("More on the walrus")
    memory.import_files([session.transcript, quiet.transcript])
    assert conversation(memory) == ["Work before the pause", "Work after the pause"]
    assert files_holding("walrus", memory.data_dir) == []


def test_excluded_paths_leave_no_trace(memory, project):
    write(project / ".memory/config.toml", '[capture]\nexclude = ["payroll/", "*.csv"]\n')
    session = Session(project)
    session.edit("payroll/walrus.py")
    session.run("python load.py data/walrus.csv", "walrus\n" * 400)
    session.run("cat .env", "walrus\n" * 400)
    session.edit("src/payroll.py")
    session.stop()
    assert texts(memory.list(kind="action")) == ["Edited src/payroll.py"]
    assert files_holding("walrus", memory.data_dir) == []


def test_a_user_can_exclude_a_whole_project(memory, project, home):
    write(home / "memlore/config.toml", f'[capture]\nexclude = ["{project.parent}"]\n')
    Session(project).prompt("Work on the walrus")
    assert conversation(memory) == []


def test_forgetting_a_finding_leaves_the_request_that_it_came_from(memory, project):
    session = Session(project, hooks=False)
    session.mend_a_failure()
    memory.import_files(session.transcript)
    memory.forget(memory.list(role="findings")[0].id)
    assert (memory.list(role="findings"), conversation(memory)[0]) == ([], SAID[0])


def test_hooks_that_are_short_of_time_each_record_a_part_of_a_backlog(memory, project, monkeypatch):
    monkeypatch.setattr(inbox, "_BACKLOG_SECONDS", 0)
    session, counts = Session(project), []
    for number in range(4):
        session.write("user", f"Mend part {number}", padding="x" * 150_000)
    for _ in range(3):
        respond(claude_code.parse(session.payload("SessionEnd"), {}), False, pytest.fail)
        counts.append(next(memory.data_dir.glob("conversations/*/*/*.md")).read_text().count("Mend part"))
    assert counts == [2, 4, 4]


@pytest.mark.parametrize("live", [True, False])
def test_commands_to_the_host_are_no_messages(memory, project, live):
    session = Session(project, hooks=live)
    said = ["/compact keep the billing notes", "/deploy staging", "/tmp is full"]
    for prompt in ("/clear", "/compact", "/model opus", *said):
        session.prompt(prompt)
    memory.import_files(session.transcript)
    assert conversation(memory) == said
