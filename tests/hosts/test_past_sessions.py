import hashlib
import json
import re
import sqlite3
from contextlib import closing

import pytest

from memlore.hosts.past_sessions import PastSession, past_sessions
from memlore.hosts.transcripts import Tally
from memlore.importers.formats import format_of, read_events


def slug(folder):
    return re.sub(r"[^A-Za-z0-9]", "-", str(folder))


def found(project):
    return [session.path for session in past_sessions([project])]


def test_an_empty_home_has_nothing(project):
    assert past_sessions([project]) == []


@pytest.mark.parametrize("moved", [False, True])
def test_claude_code_sessions_come_before_their_subagents(moved, home, project, write, monkeypatch):
    if moved:
        monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(home / "moved"))
    projects = home / ("moved" if moved else ".claude") / "projects"

    def session(folder, name):
        return write({"type": "summary"}, {"type": "user", "cwd": str(folder)}, name=projects / slug(folder) / name)

    old_subagent = session(project, "agent-1.jsonl")
    subagent = session(project, "s/subagents/agent-2.jsonl")
    parent, below = session(project, "s.jsonl"), session(project / "old", "t.jsonl")
    session(f"{project}-old", "namesake.jsonl")
    assert found(project) == [parent, subagent, old_subagent, below]


def test_codex_rollouts_are_chosen_by_their_folder(home, project, write, monkeypatch, tmp_path):
    monkeypatch.setenv("CODEX_HOME", str(home / "c"))
    (tmp_path / "link").symlink_to(project)

    def rollout(name, folder):
        return write({"type": "session_meta", "payload": {"cwd": str(folder)}}, name=home / "c" / name)

    later = rollout("sessions/2026/01/02/rollout-2.jsonl", tmp_path / "link")
    earlier = rollout("archived_sessions/rollout-1.jsonl", project / "src")
    rollout("sessions/2026/01/02/rollout-3.jsonl", tmp_path / "elsewhere" / project.name)
    assert found(project) == [earlier, later]


def test_gemini_folders_by_their_note_or_their_hash(home, project, write):
    folders = home / ".gemini" / "tmp"
    hashed = write(name=folders / hashlib.sha256(bytes(project)).hexdigest() / "chats/session-0.json")
    subagent, parent = write(name=folders / "z/chats/s/a.jsonl"), write(name=folders / "z/chats/session-1.jsonl")
    write(name=folders / project.name / "chats/session-2.jsonl")
    (folders / "z/.project_root").write_text(str(project))
    (folders / project.name / ".project_root").write_text(f"/elsewhere/{project.name}")
    assert found(project) == [hashed, parent, subagent]


def test_cursor_folders_by_their_exact_name(home, project, write):
    folder = home / ".cursor/projects" / slug(project).strip("-")
    own = write(name=folder / "agent-transcripts/c/c.jsonl")
    write(name=f"{folder}-old/agent-transcripts/d/d.jsonl")
    assert found(project) == [own]


def test_opencode_database_gives_only_this_projects_sessions(home, project, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(home / "odd?#name"))
    path = home / "odd?#name/opencode/opencode.db"
    path.parent.mkdir(parents=True)
    sessions = [("child", "own", project, "assistant"), ("own", None, project, "user"), ("other", None, "/b", "user")]
    with closing(sqlite3.connect(path)) as database, database:
        database.executescript(
            "CREATE TABLE session (id, parent_id, directory, time_created);"
            "CREATE TABLE message (id, session_id, time_created, data); CREATE TABLE part (id, message_id, data);"
            "INSERT INTO part VALUES ('bad', 'own', '{cut');"
        )
        for name, parent, folder, role in sessions:
            info, part = json.dumps({"role": role, "finish": "stop"}), json.dumps({"type": "text", "text": name})
            database.execute("INSERT INTO session VALUES (?, ?, ?, 1)", (name, parent, str(folder)))
            database.execute("INSERT INTO message VALUES (?, ?, 1, ?)", (name, name, info))
            database.execute("INSERT INTO part VALUES (?, ?, ?)", (name, name, part))
    before, tally = path.read_bytes(), Tally()
    assert past_sessions([project]) == [PastSession(path, "opencode", ("own", "child"))]
    events = read_events(path, format_of(path), tally, ("own",))
    assert [(event.type, event.session, event.agent) for event in events] == [
        ("prompt", "own", ""),
        ("report", "own", "child"),
    ]
    assert (tally.broken, path.read_bytes()) == (1, before)


def test_a_projects_name_may_hold_a_wide_space(home, tmp_path, write):
    project = tmp_path / "潮汐\u3000预报"
    path = write({"type": "session_meta", "payload": {"cwd": str(project)}}, name=home / ".codex/sessions/a.jsonl")
    write({"type": "session_meta", "payload": {"cwd": f"{project}/\0"}}, name=home / ".codex/sessions/b.jsonl")
    assert found(project) == [path]
