import json

import pytest
from scripted_session import Session
from shell import files_holding, git, snapshot, write

from memlore import Memory
from memlore.text.dates import today

STATE = "# Where I am\n\n- Waiting for the harbour master's reply\n"
NOTES = "# Today\n\n- The north buoy is offline\n"


@pytest.fixture
def workspace(project):
    git(project, "init")
    write(project / "MEMORY.md", "# Project Memory\n\n## Shorthand\n\n- HW means high water\n")
    write(project / "SESSION-STATE.md", STATE)
    write(project / "memory/2026-03-05.md", "- Drew the lunar calendar\n")
    return project


def untracked(project):
    return git(project, "ls-files", "--others", "--exclude-standard").split()


def test_a_day_in_a_workspace(workspace):
    write(workspace / "SOUL.md", "You are a calm harbour pilot.\n")
    write(workspace / "USER.md", "- Timezone: Lisbon\n")
    write(workspace / "memory/rules/units.md", "- Give heights in centimetres\n")
    write(workspace / "memory/plans.md", "- [ ] Replace the gauge\n")
    write(workspace / "memory/archive/MEMORY-2025.md", "- HW meant hardware\n")
    notes = write(workspace / f"memory/{today()}.md", NOTES)
    with Memory.init(workspace) as memory:
        session = Session(workspace)
        start = session.start()
        given = (
            "calm harbour pilot",
            "Lisbon",
            "high water",
            "centimetres",
            "the gauge",
            "master's reply",
            "north buoy",
        )
        assert [start.count(text) for text in given] == [1] * len(given)
        assert "lunar" not in start and "hardware" not in start

        session.mend_a_failure()
        memory.state(fact="The feed answers on port 9090", done="gauge")
        assert memory.remember("Ana: prefers e-mail", to="people").path == "memory/people/ana.md"
        assert memory.remember("Tidewatch: ships in May", to="projects").path == "memory/projects/tidewatch.md"
        assert memory.remember("The API listens on port 8080").path == "MEMORY.md"
        assert (workspace / "memory/plans.md").read_text() == "- [x] Replace the gauge\n"
        assert notes.read_text().startswith(f"{NOTES}\n## Session 1 - Make the forecast tests pass again")
        state = (workspace / "SESSION-STATE.md").read_text()
        assert state.startswith(STATE) and "\n- The feed answers on port 9090\n" in state

        restored = session.compact()
        assert [restored.count(text) for text in ("port 9090", "master's reply", "calm harbour pilot")] == [1, 1, 1]
        assert [hit.text for hit in memory.search("buoy", mode="keyword")] == ["The north buoy is offline"]
        assert memory.search("9090", mode="keyword") == []
        assert [item.text for item in memory.list(role="archive")] == ["HW meant hardware"]
    assert {workspace / name for name in untracked(workspace)}.isdisjoint(files_holding("forecast tests", workspace))


def test_what_someone_adds_to_the_state_is_kept_wherever_they_put_it(workspace):
    path = workspace / "SESSION-STATE.md"
    with Memory.init(workspace) as memory:
        memory.state(task="Mend the chart")
        path.write_text(path.read_text().replace("- Mend the chart\n", "- Mend the chart\n- Ask Ana\n") + "The end\n")
        memory.state(task="Write the manual")
        memory.state(task="Ship it")
    state = path.read_text()
    assert state.startswith(f"{STATE}\n- Ask Ana\n\n<!--") and state.endswith("-->\nThe end\n")
    assert "## Task\n\n- Ship it\n" in state and state.count("## Task") == 1


def test_daily_notes_that_the_user_tracks_are_not_hidden_from_git(workspace):
    git(workspace, "add", "-A")
    Memory.init(workspace).close()
    write(workspace / "memory/2031-01-02.md", NOTES)
    assert "memory/2031-01-02.md" in untracked(workspace)


def test_captured_text_stays_out_of_the_project_until_init_has_arranged_for_it(memory, project):
    write(project / ".memory/config.toml", 'layout = "workspace"\n')
    (project / "memory").mkdir()
    Session(project).mend_a_failure()
    assert list((project / "memory").iterdir()) == [] and not (project / "SESSION-STATE.md").exists()
    assert (memory.data_dir / f"daily/{today()}.md").exists()


def test_notes_in_an_unknown_encoding_are_left_alone(workspace):
    notes = write(workspace / f"memory/{today()}.md", "- 北浮标离线\n".encode("gbk"))
    with Memory.init(workspace) as memory:
        Session(workspace).mend_a_failure()
        assert "forecast tests" in (memory.data_dir / f"daily/{today()}.md").read_text()
    assert notes.read_bytes() == "- 北浮标离线\n".encode("gbk")


def test_an_import_of_past_sessions_changes_nothing_in_the_project(workspace):
    session = Session(workspace, hooks=False)
    session.mend_a_failure()
    lines = [
        json.loads(line) | {"timestamp": "2026-03-05T12:00:00Z"} for line in session.transcript.read_text().splitlines()
    ]
    session.transcript.write_text("".join(json.dumps(line) + "\n" for line in lines))
    with Memory.init(workspace) as memory:
        before = snapshot(workspace)
        assert memory.import_files(session.transcript).sessions == 1
    assert snapshot(workspace) == before


@pytest.mark.parametrize("aim", [{"text": "forecast tests"}, {"session": "one"}])
def test_forget_reaches_the_copies_in_the_project_and_keeps_what_someone_wrote(aim, workspace):
    notes = write(workspace / f"memory/{today()}.md", NOTES)
    with Memory.init(workspace) as memory:
        Session(workspace).mend_a_failure()
        memory.forget(**aim)
    assert files_holding("forecast tests", workspace) == []
    assert (workspace / "SESSION-STATE.md").read_text().startswith(STATE) and notes.read_text().startswith(NOTES)
