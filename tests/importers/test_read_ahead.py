"""Transcripts that are read ahead of their turn are stored as if they were read in it."""

from pathlib import Path

import pytest
from scripted_session import Session, conversation
from shell import files_holding

from memlore import Memory

RECORDED = sorted(Path(__file__).parent.parent.glob("fixtures/payloads/*/transcript*"))


@pytest.fixture
def meanwhile(monkeypatch):
    """A list of things to do after all transcripts are read, and before the first is recorded."""
    work = []

    def read_all_first(function, jobs):
        results = list(map(function, jobs))
        for each in work:
            each()
        yield from results

    monkeypatch.setattr("memlore.importers.importer._SHARED_FROM", 0)
    monkeypatch.setattr("memlore.importers.importer.shared_map", read_all_first)
    return work


def test_a_second_process_changes_no_file_and_no_row(tmp_path, monkeypatch):
    def imported(name):
        (tmp_path / name / ".git").mkdir(parents=True)
        with Memory.init(tmp_path / name) as memory:
            result = memory.import_files(RECORDED)
            files = {path.relative_to(memory.data_dir): path.read_bytes() for path in memory.data_dir.rglob("*.md")}
            hits = memory.search("the test file", mode="keyword", limit=50)
            return result, files, [(hit.id, hit.line, hit.score) for hit in hits]

    alone = imported("alone")
    monkeypatch.setattr("memlore.importers.importer._SHARED_FROM", 0)
    monkeypatch.setattr("memlore.importers.importer._GROUP_FILES", 1)
    monkeypatch.setattr("memlore.index.sync._SHARED_FROM", 1)
    assert all(alone)
    assert imported("shared") == alone


def test_what_is_forgotten_meanwhile_is_not_stored(memory, project, meanwhile):
    sessions = [Session(project, name, hooks=False) for name in ("one", "two")]
    for session in sessions:
        session.prompt(f"Call the harbour master Quillfeather about pier {session.name}")
        session.prompt(f"Paint pier {session.name}")
    memory.remember("The harbour master is Quillfeather")
    meanwhile.append(lambda: memory.forget(text="Quillfeather"))
    memory.import_files([session.transcript for session in sessions])
    assert sorted(conversation(memory)) == ["Paint pier one", "Paint pier two"]
    assert not files_holding("Quillfeather", memory.data_dir)


def test_what_a_transcript_gains_meanwhile_is_stored(memory, project, meanwhile):
    session = Session(project, hooks=False)
    session.prompt("Paint the pier")
    meanwhile.append(lambda: session.prompt("Tune the lighthouse"))
    memory.import_files(session.transcript)
    assert conversation(memory) == ["Paint the pier", "Tune the lighthouse"]


def test_a_sessions_paths_start_from_its_first_folder_in_all_of_its_files(memory, project, meanwhile):
    first, later = Session(project, hooks=False), Session(project, hooks=False)
    first.project, later.project = Path("/elsewhere/app"), Path("/elsewhere/app/web")
    later.transcript, later.lines = project.parent / "two.jsonl", 10
    first.edit("app.py")
    later.edit("page.js")
    memory.import_files([first.transcript, later.transcript])
    assert conversation(memory) == ["Edited app.py", "Edited web/page.js"]
