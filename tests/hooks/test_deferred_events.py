"""A prompt and the tool calls that succeed wait in the inbox, and the wait changes nothing of what is recorded."""

import os
import re
import time

import pytest
from scripted_session import FAILURE, Session, conversation

from memlore.hooks.handler import respond
from memlore.hosts.claude_code.hooks import parse

SECRET = "ghp_" + "a1B2c3D4e5" * 4


class LocalSession(Session):
    """Runs its hooks in this process."""

    def hook(self, event, **fields):
        return respond(parse(self.payload(event, **fields), {}), False, pytest.fail)


def waiting(memory):
    return [path.read_text(encoding="utf-8") for path in memory.data_dir.glob("inbox/*")]


def recorded(memory):
    return "".join(path.read_text(encoding="utf-8") for path in memory.data_dir.glob("conversations/**/*.md"))


def test_events_wait_redacted_and_synced_until_memory_is_read(memory, project, monkeypatch):
    session, synced = LocalSession(project), []
    session.prompt("Publish the tide tables")
    monkeypatch.setattr("memlore.store.writes.sync_file", lambda file: synced.append(os.fstat(file).st_ino))
    session.run(f"deploy --token {SECRET}")
    assert max(memory.data_dir.glob("inbox/*")).stat().st_ino in synced
    assert (len(waiting(memory)), recorded(memory)) == (2, "")
    assert SECRET not in "".join(waiting(memory))
    assert not any("wait to be recorded" in str(check) for check in memory.doctor())
    assert memory.state("one").task == "Publish the tide tables"
    assert waiting(memory) == []
    assert "deploy --token [REDACTED]" in recorded(memory)


def test_a_failure_or_a_full_inbox_records_all(memory, project):
    session = LocalSession(project)
    for number in range(11):
        assert len(waiting(memory)) == number
        session.edit(f"harbour{number}.py")
    assert waiting(memory) == []
    session.edit("buoy.py")
    session.run("pytest -q", FAILURE, fails=True)
    assert waiting(memory) == []
    assert all(name in recorded(memory) for name in ("harbour0.py", "harbour10.py", "buoy.py", "pytest -q"))


def test_waiting_changes_neither_the_order_nor_the_cached_output(memory, project):
    def turn(name, after_each_call):
        session, known = LocalSession(project, name), len(conversation(memory))
        session.prompt("Build the tide tables")
        for harbour in ("Dover", "Calais"):
            session.say(f"I build the table of {harbour} now.")
            session.run(f"make {harbour}", f"{harbour}: row written\n" * 200)
            after_each_call()
        session.stop()
        assert len(conversation(memory)) > known
        (path,) = memory.data_dir.glob(f"conversations/**/{name}-*.md")
        return [line for line in path.read_text(encoding="utf-8").splitlines() if line.startswith(">")]

    at_once = turn("one", memory.list)
    assert turn("two", lambda: None) == at_once
    assert [recorded(memory).count(path.stem) for path in memory.data_dir.glob("tool_result/*")] == [2, 2]


def killed_turn(project, prompt, seconds_ago):
    session, clock = LocalSession(project, hidden=True), time.time
    with pytest.MonkeyPatch.context() as earlier:
        earlier.setattr(time, "time", lambda: clock() - seconds_ago)
        session.prompt(prompt)
        session.edit("forecast.py")


@pytest.mark.parametrize(("silence", "is_closed"), [(3600, True), (0, False)])
def test_the_next_start_closes_a_killed_turn_that_was_never_recorded(memory, project, silence, is_closed):
    killed_turn(project, "Make the forecast use the new tide tables", silence)
    assert recorded(memory) == ""
    LocalSession(project, "two").start()
    assert "forecast.py" in recorded(memory)
    assert any("forecast.py" in item.text for item in memory.list(role="daily")) == is_closed


def test_the_order_holds_when_a_hook_has_no_time_to_record(memory, project):
    memory.capture("hooks.py is generated from hooks.tmpl, so edits to it are lost", category="gotcha")
    session = LocalSession(project)
    session.start()
    session.prompt("Build the tide tables")
    for harbour in ("Dover", "Calais"):
        session.say(f"Next is {harbour}.")
        session.run(f"make {harbour}", "row written")
    assert "is generated" in session.edit("hooks.py")
    assert not any("to be recorded" in str(check) for check in memory.doctor())
    session.stop()
    said = re.findall(r"(?:Next is|make) (?:Dover|Calais)", recorded(memory))
    assert said == ["Next is Dover", "make Dover", "Next is Calais", "make Calais"]


@pytest.mark.parametrize(("silence", "is_finished"), [(4000, True), (0, False)])
def test_a_killed_session_is_idle_since_its_last_event(memory, project, silence, is_finished):
    killed_turn(project, "Never round the tide tables to whole metres", silence)
    assert ("whole metres" in (memory.learn(prompt=True).request or "")) == is_finished


def test_a_session_that_is_resumed_without_capture_keeps_what_came_before(memory, project, monkeypatch):
    session = LocalSession(project)
    session.prompt("Build the tide tables")
    session.edit("forecast.py")
    monkeypatch.setenv("MEMLORE_CAPTURE", "0")
    session.prompt("Now the salaries of the pilots")
    session.stop()
    assert "tide tables" in recorded(memory) and "forecast.py" in recorded(memory)
    assert "salaries" not in recorded(memory) + "".join(waiting(memory))
