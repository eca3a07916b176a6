"""Working state: saved as work goes, restored after a compaction, and added to by the agent."""

import subprocess
import sys
from xml.etree import ElementTree

import pytest
from scripted_session import Session, conversation
from shell import write

from memlore.errors import InputError, NotFoundError


def test_a_compaction_brings_back_the_state_and_the_last_exchanges(memory, project):
    session = Session(project)
    session.prompt("Move the forecast job to the new scheduler")
    session.edit("jobs/forecast.py")
    session.run("pytest -q 2>&1 | tail -3", "4 passed in 0.12s")
    session.stop("It is moved. Should I delete the old cron entry, or keep it for a week?")
    state = ElementTree.fromstring(session.compact()).find("working-state").text
    for expected in (
        "## Task\n- Move the forecast job to the new scheduler",
        "## Files in play\n- jobs/forecast.py",
        "## Commands that worked\n- `pytest -q`",
        "## Verified facts\n- `pytest -q` → 4 passed",
        "## Waiting for the user\n- Asked: Should I delete the old cron entry",
        "- Agent: It is moved.",
    ):
        assert expected in state
    session.prompt("yes")
    assert (memory.state().pending, memory.state().task) == ([], "Move the forecast job to the new scheduler")


def test_two_compactions_record_each_piece_of_work_once(memory, project):
    """F4."""
    session = Session(project)
    for work in ("Write the alpha importer", "Write the beta exporter"):
        session.prompt(work)
        session.edit(f"{work.split()[-1]}.py")
        session.stop(f"{work}: finished.")
        assert f"## Task\n- {work}" in session.compact()
    assert [text[:15] for text in conversation(memory) if ".py" not in text] == ["Write the alpha"] * 2 + [
        "Write the beta "
    ] * 2
    assert memory.state().topics == ["Write the alpha importer"]


def test_the_state_keeps_its_share_beside_a_full_memory(memory, project):
    write(project / ".memory/project.md", "".join(f"- Fact number {n} about the tide tables\n" for n in range(900)))
    session = Session(project)
    session.prompt("Move the forecast job to the new scheduler")
    context = session.compact()
    assert "new scheduler" in context and "<omitted>" in context and len(context.encode()) <= 9000
    assert memory.status().injections[-1]["omitted"]["project"] > 600


def test_processes_are_checked_for_life(memory, project):
    script = write(project / "tide_server.py", "import time; time.sleep(120)")
    session = Session(project)
    with subprocess.Popen([sys.executable, script]) as server:
        session.run("cd . && python tide_server.py > log 2>&1", run_in_background=True)
        memory.state(process="the same server", pid=server.pid)
        alive = session.compact()
        server.kill()
    assert (alive.count(": alive"), session.compact().count(": ended")) == (2, 2)


def test_a_new_session_hears_where_we_left_off(memory, project):
    Session(project).mend_a_failure()
    Session(project).end()
    Session(project, "greeting").prompt("hi")
    Session(project, "greeting").end()
    root = ElementTree.fromstring(Session(project, "next").start())
    assert "Task: Make the forecast tests pass again" in root.find("where-we-left-off").text
    assert "Session 1 - Make the forecast tests pass again" in root.find("today").text


def test_the_hand_over_tells_of_the_work_and_not_of_the_thanks(memory, project):
    session = Session(project)
    session.mend_a_failure()
    session.prompt("Now cache the tide tables")
    session.edit("cache.py")
    session.stop("The tables are cached for an hour.")
    session.prompt("great, thanks!")
    session.stop("You're welcome!")
    session.end()
    root = ElementTree.fromstring(Session(project, "next").start())
    left_off, today = root.find("where-we-left-off").text, root.find("today").text
    for expected in ("Task: Now cache the tide", "cached for an hour", "4 passed", "Topics: Make the forecast tests"):
        assert expected in left_off
    assert "pass again | Later: Now cache the tide tables → The tables are cached for an hour." in today
    assert "welcome" not in left_off + today


def test_a_hand_edit_of_the_state_stays(memory, project):
    session = Session(project)
    session.prompt("Move the forecast job")
    session.stop()
    path = next(memory.data_dir.glob("state/*/SESSION-STATE.md"))
    path.write_text(path.read_text() + "\n## Mine\n\n* Ask about <b>quotas</b>\n")
    session.edit("job.py")
    assert "## Mine\n- <![CDATA[Ask about <b>quotas" in session.compact()


def test_a_secret_that_is_typed_into_the_state_leaves_it_with_the_next_turn(memory, project):
    session = Session(project)
    session.prompt("Move the forecast job")
    session.stop()
    path = next(memory.data_dir.glob("state/*/SESSION-STATE.md"))
    path.write_text(path.read_text() + "\n## Mine\n\n- password=Tide-4412-harbour!\n")
    session.edit("job.py")
    session.stop()
    assert "password=[REDACTED]" in path.read_text()


def test_an_agent_adds_to_the_state_and_ticks_off_plans(memory, project, cli):
    cli("state", "--task", "Ship 2.0", "--fact", "CI is green", "--pending", "Tag today?", "--plan", "Write the notes")
    memory.state(plan="Write the blog post")
    assert "Write the notes" in memory.context()
    with pytest.raises(InputError, match="several plans"):
        memory.state(done="write the")
    with pytest.raises(NotFoundError, match="moon"):
        memory.state(done="fly to the moon", topic="Launch")
    assert memory.state().topics == ["Launch"]
    state = cli("state", "--done", "the notes", "--done", "tag today", "--json").json
    assert (state["task"], state["facts"], state["pending"]) == ("Ship 2.0", ["CI is green"], [])
    assert [plan["text"] for plan in state["plans"]] == ["Write the blog post"]
    assert "- [x] " in (project / ".memory/plans.md").read_text()
    assert "Write the notes" not in memory.context()
