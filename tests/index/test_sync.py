"""The files are the truth, and the index follows them."""

import os
import shutil
import sqlite3
import time

import pytest
from shell import texts, write

from memlore import Memory
from memlore.errors import StorageError


def found(memory, query):
    return texts(memory.search(query, mode="keyword"))


def test_a_hand_edit_shows_in_the_next_search_even_with_the_same_size_and_time(memory, project, monkeypatch):
    path = write(project / ".memory/project.md", "- port 8080\n")
    assert found(memory, "port") == ["port 8080"]
    now = time.time_ns
    monkeypatch.setattr(time, "time_ns", lambda: now() + 10**10)
    assert found(memory, "port") == ["port 8080"]
    times = path.stat()
    while path.stat().st_ctime_ns == times.st_ctime_ns:
        write(path, "- port 9090\n")
        os.utime(path, ns=(times.st_atime_ns, times.st_mtime_ns))
    assert found(memory, "port") == ["port 9090"]
    assert found(memory, "8080") == []
    path.unlink()
    assert found(memory, "port") == []


def test_a_moved_entry_keeps_its_id_and_gets_its_new_line(memory, project):
    path = write(project / ".memory/project.md", "- one\n")
    (before,) = memory.list()
    write(path, "- zero\n- one\n")
    assert [(item.id, item.line) for item in memory.list()][1] == (before.id, 2)


def test_deleting_the_index_loses_nothing_even_while_it_is_open(memory):
    memory.remember("Customer records are stored in PostgreSQL")
    memory.add_conversation("s", [{"role": "user", "text": "the heron deploy failed"}])
    before = memory.search("which database?")
    shutil.rmtree(memory.data_dir / "index")
    assert memory.search("which database?") == before
    assert memory.index(rebuild=True).vectors == 2
    assert memory.search("which database?") == before


@pytest.mark.parametrize("damage", [lambda data: data[: len(data) // 2], lambda data: b"junk" * 2000, lambda data: b""])
def test_a_damaged_catalog_is_rebuilt(memory, damage):
    memory.remember("The API listens on 9090")
    memory.list()
    memory.close()
    catalog = memory.data_dir / "index/catalog.db"
    catalog.write_bytes(damage(catalog.read_bytes()))
    assert found(memory, "9090") == ["The API listens on 9090"]


def test_without_a_writable_home_saving_and_keyword_search_work(project, tmp_path, monkeypatch):
    monkeypatch.setenv("MEMLORE_HOME", str(write(tmp_path / "a-file", "") / "home"))
    Memory.init(project, on_warning=[].append).close()
    warnings = []
    with Memory.open(project, on_warning=warnings.append) as memory:
        memory.remember("The API listens on 9090")
        assert texts(memory.search("9090")) == ["The API listens on 9090"]
    assert len(warnings) == 1
    assert "keyword only" in warnings[0]


def test_f7_two_thousand_single_writes_keep_the_index_small(memory):
    def size():
        return sum(path.stat().st_size for path in (memory.data_dir / "index").rglob("*") if path.is_file())

    for number in range(2000):
        # Not `remember`, which weighs each fact against all before it and would take ten minutes.
        memory.add_conversation(f"chat-{number // 40}", [{"role": "user", "text": f"Queue {number} is full"}])
        memory.search(str(number), mode="hybrid" if number % 10 == 9 else "keyword")
    worn = size()
    assert memory.status().index.vectors == memory.index(rebuild=True).vectors == 2000
    memory.close()
    assert worn <= 2 * size()


def test_a_captured_file_that_came_and_went_leaves_no_rows(memory):
    assert memory.search("walrus", mode="keyword") == []
    file = write(memory.data_dir / "documents/notes.md", "The walrus sleeps\n")
    assert texts(memory.search("walrus", mode="keyword")) == ["The walrus sleeps"]
    file.unlink()
    assert memory.search("walrus", mode="keyword") == []


def test_an_unreadable_file_is_named_even_if_its_name_is_no_text(memory, project, warnings):
    (project / ".memory" / os.fsdecode(b"caf\xe9.md")).write_bytes(b"- caf\xe9\n")
    assert memory.search("cafe", mode="keyword") == []
    assert "caf\ufffd.md is not valid UTF-8" in warnings[-1]


def test_the_marks_of_a_merge_conflict_are_no_memory(memory, project, cli):
    write(project / ".memory/project.md", "## API\n\n<<<<<<< ours\n- Port 7070\n=======\n- Port 6060\n>>>>>>> theirs\n")
    assert texts(memory.list(role="project")) == ["Port 7070", "Port 6060"]
    assert "project.md has a merge conflict" in cli("doctor", expect=1, env={"MEMLORE_MODEL": "./none"}).stdout


def test_f52_an_sqlite_without_full_text_search_is_named_as_the_cause(memory, warnings, monkeypatch):
    memory.remember("The API port is 8080")
    memory.search("port", mode="keyword")
    memory.close()
    connect = sqlite3.connect

    def without_fts5(*arguments, **options):
        connection = connect(*arguments, **options)
        connection.set_authorizer(lambda action, *_: int(action == sqlite3.SQLITE_CREATE_VTABLE))
        return connection

    monkeypatch.setattr(sqlite3, "connect", without_fts5)
    with pytest.raises(StorageError, match=r"Search needs SQLite 3\.34 or later with FTS5"):
        memory.index(rebuild=True)
    assert warnings == []


def test_a_file_that_changes_after_it_was_parsed_ahead_is_indexed_as_it_is_now(memory, project, monkeypatch):
    def parse_then_edit(function, sources):
        parsed = list(map(function, sources))
        write(path, "- port 9090\n")
        yield from parsed

    write(project / ".memory/hosts.md", "- host kiel\n")
    monkeypatch.setattr("memlore.index.sync._SHARED_FROM", 1)
    monkeypatch.setattr("memlore.system.second_process.shared_map", parse_then_edit)
    path = write(project / ".memory/ports.md", "- port 8080\n")
    assert found(memory, "port") == ["port 9090"]
