import json
import os
import re
import sqlite3
import subprocess
import zipfile
from contextlib import closing
from datetime import datetime, timedelta

import pytest
from scripted_session import Session, conversation
from shell import MEMLORE, git, snapshot, texts, write

from memlore import Memory
from memlore.capture.delivery import Delivery, deliver, filter_payload
from memlore.capture.event_filter import EventFilter
from memlore.embeddings.client import stop_worker
from memlore.errors import InputError, NotFoundError, StorageError
from memlore.events import PROMPT, Event
from memlore.maintenance.backup import take_backup, take_snapshot
from memlore.mcp.server import Tools
from memlore.mcp.tools import forget_tool
from memlore.personal.personal_memory import PersonalMemory
from memlore.store.logs import log_fault
from memlore.store.project import find_store
from memlore.store.spool import OUTBOX, put

WORD = "Quokkalizing"
STEM = "quokkal"
FACT = f"The billing cluster is run by the {WORD} team from their office in Tromsø, who bill us quarterly"
FILLER = "Nothing of note is on this line.\n" * 40


class Later(datetime):
    @classmethod
    def now(cls, tz=None):
        return datetime.now(tz) + timedelta(hours=1)


def holders(needle, *folders):
    """The files and zip members that hold the bytes of `needle`, in any case."""
    found = {str(path): data for path, data in snapshot(*folders).items() if ".git" not in path.parts}
    for name in [name for name in found if name.endswith(".zip")]:
        with zipfile.ZipFile(name) as archive:
            found |= {f"{name}/{member}": archive.read(member) for member in archive.namelist()}
    return [name for name, data in found.items() if needle.encode().lower() in (name.encode() + data).lower()]


def keep_copies(memory):
    store = find_store(memory.root)
    take_snapshot(store, print, dry_run=False)
    take_backup(store, print)
    memory.list()


def places(result):
    return [copy.place for copy in result.unreached]


def message(text, **more):
    return {"role": "user", "text": text, **more}


@pytest.fixture
def session(memory, project):
    """A session that has left the word in every kind of file."""
    session = Session(project)
    session.prompt(f"Remember that {FACT}")
    session.run("cat owners.txt", f"{FILLER}owner: {FACT}\n{FILLER}")
    session.stop(f"We decided to keep the invoices in Postgres because it is cheaper. {FACT}.")
    memory.remember(FACT, to="scratch")
    memory.capture(f"Ask before any restart. {FACT}.")
    memory.compact(keep=[])
    memory.remember("The API listens on port 9090")
    keep_copies(memory)
    return session


def id_of(memory, word):
    return next(item.id for item in memory.list() if word in item.text and "archive" not in item.path)


@pytest.mark.parametrize("way", ["phrase", "id"])
def test_no_byte_is_left_and_an_import_brings_none_back(session, memory, project, home, way):
    log_fault(memory.data_dir.parent.parent, "app", f"Could not save: {FACT}")
    write(project / ".memory/.project.md.tmp", FACT)
    before = " ".join(holders(STEM, project, home))
    for place in (
        "conversations",
        "findings",
        "STATE",
        "ledger",
        "tool_result",
        "snapshots",
        ".zip/",
        "catalog",
    ):
        assert place in before

    memory.forget(text=WORD.upper()) if way == "phrase" else memory.forget(id_of(memory, WORD))

    assert holders(STEM, project, home) == []
    assert holders("billing cluster is run", project, home) == [] or way == "phrase"
    assert texts(memory.list(role="project")) == ["The API listens on port 9090"]
    for ledger in memory.data_dir.glob("state/*/ledger.json"):
        ledger.unlink()
    memory.import_files(session.transcript)
    session.prompt(f"As I said: {FACT}")
    session.run("cat owners.txt", f"{FILLER}{FACT}\n")
    assert holders(STEM, project, home) == []
    assert memory.remember(FACT).status == "added"
    assert texts(memory.search(WORD, mode="keyword")) == [FACT]


def test_a_session_goes_with_all_that_came_from_it(session, memory, project, home):
    other = Session(project, "two", hooks=False)
    other.prompt("Please rename the forecast module")
    other.stop("I renamed it.")
    memory.import_files(other.transcript)
    memory.forget(session="one")
    memory.import_files(session.transcript)
    for word in ("invoices", "of note", "session=one"):
        assert holders(word, project, home) == []
    assert texts(memory.list(role="project")) == ["The API listens on port 9090"]
    assert conversation(memory) == ["Please rename the forecast module", "I renamed it."]
    assert len(memory.list(role="daily")) == 1


def test_what_was_saved_during_a_session_and_names_none_is_named(memory, project, monkeypatch):
    write(project / ".memory/project.md", "- [2020-01-02] An older fact\n")
    session = Session(project)
    session.prompt("Remember that the harbour feed lags by an hour")
    fact = memory.remember(FACT, origin="agent").id
    finding = memory.capture("Restarts of the billing cluster take an hour")["id"]
    session.stop()
    with monkeypatch.context() as patch:
        patch.setattr("memlore.capture.findings.notes.datetime", Later)
        memory.capture("The tide tables come from another office")
    for dry_run in (True, False):
        advice = " ".join(copy.advice for copy in memory.forget(session="one", dry_run=dry_run).unreached)
        assert re.findall(r"`memlore forget (\w+)`", advice) == [fact, finding]
    memory.forget([fact, finding])
    assert texts(memory.list()) == ["An older fact"]
    assert texts(memory.list(role="findings")) == ["The tide tables come from another office"]


def test_json_gives_paths_that_open_and_the_text_short_names(memory, project, cli):
    memory.remember(FACT, to="project")
    memory.add_conversation("chat", [message(FACT)])
    memory.backup()
    paths = [removal["path"] for removal in cli("forget", "--text", WORD, "--dry-run", "--json").json["removed"]]
    assert paths[0] == ".memory/project.md" and len(paths) == 4
    assert all((project / path).is_file() for path in paths)
    assert "  [project.md:L" in cli("forget", "--text", WORD, "--dry-run").stdout


@pytest.mark.parametrize(
    "said",
    [
        {"text": "The **blue**\n  Heron flies"},
        {"text": "潮位 and the blue heron"},
        {"text": '{"bird": "blue\\u0020heron"}'},
        {"text": "## Birds\n\n<!-- the blue heron -->"},
        {"text": "Hello", "speaker": "Blue Heron"},
    ],
)
def test_the_quick_look_at_a_conversation_misses_no_spelling(memory, said):
    memory.add_conversation("chat", [message("Plain"), message(**said), message("潮位"), message("A heron")])
    memory.forget(text="blue heron")
    assert conversation(memory) == ["Plain", "潮位", "A heron"]


def test_a_dry_run_changes_nothing_and_lists_what_the_real_one_removes(session, memory, project, home):
    def files():
        return {path: data for path, data in snapshot(project, home).items() if "index" not in path.parts}

    before = files()
    preview = memory.forget(text=WORD, dry_run=True)
    assert files() == before
    assert memory.forget(text=WORD).removed == preview.removed


@pytest.mark.parametrize(
    ("arguments", "error"),
    [
        ({"session": "nobody"}, NotFoundError),
        ({"text": " ** "}, InputError),
        ({"text": "is"}, InputError),
        ({"text": "port", "session": "one"}, InputError),
        ({}, InputError),
    ],
)
def test_a_bad_request_changes_nothing(memory, arguments, error):
    memory.remember("The API port is 9090")
    with pytest.raises(error):
        memory.forget(**arguments)
    assert len(memory.list()) == 1
    assert not (memory.data_dir / "withheld.jsonl").exists()


def test_one_unknown_id_spares_the_others(memory):
    saved = memory.remember("The API port is 9090")
    with pytest.raises(NotFoundError):
        memory.forget([saved.id, "0123456789ab"])
    memory.forget(saved.id[:6])
    with pytest.raises(NotFoundError):
        memory.forget(saved.id)


def test_only_the_entry_changes_in_its_file(memory, project):
    lines = ["# Project", "", "## Ports", "", "* Mail is on 1025  ", "* The **blue**", "  heron is on 80", "* Last"]
    path = write(project / ".memory/project.md", "\r\n".join(lines).encode("utf-16"))
    memory.forget(text="Blue Heron")
    assert path.read_bytes() == "\r\n".join(lines[:5] + lines[7:]).encode("utf-16")


def test_a_record_and_a_page_go_whole(memory, project, home):
    memory.remember("Use Stripe", to="decisions", fields={"Context": f"{WORD} asked for it"})
    memory.remember("Prefers e-mail", to="people", category=WORD)
    keep_copies(memory)
    memory.forget(text=WORD)
    assert memory.list() == []
    assert holders(STEM, project, home) == []


def test_by_id_an_entry_that_says_more_stays_and_is_named(memory, project):
    write(project / ".memory/project.md", "- We deploy on Fridays\n- We deploy on Fridays only in summer\n")
    result = memory.forget(memory.list()[0].id)
    assert texts(memory.list()) == ["We deploy on Fridays only in summer"]
    assert places(result) == [".memory/project.md:L1"]


def test_a_short_fact_takes_its_request_but_not_every_mention(memory):
    memory.add_conversation("chat", [message("Remember: use pnpm"), message("Can we use pnpm in CI?")])
    memory.forget(memory.remember("Use pnpm").id)
    assert conversation(memory) == ["Can we use pnpm in CI?"]


def test_a_long_message_loses_only_the_line_and_is_not_stored_twice(memory):
    messages = [message(f"{FILLER}我们的蓝鹭计划下周开始\n{FILLER}"), message("蓝鹭计划？"), message("Fine")]
    memory.add_conversation("chat", messages)
    assert [removal.what for removal in memory.forget(text="蓝鹭").removed] == ["lines", "message"]
    assert memory.add_conversation("chat", messages) == 0
    assert [memory.show(item.id).text for item in memory.list(role="conversations")] == [
        f"{FILLER}[forgotten]\n{FILLER}".strip(),
        "Fine",
    ]
    assert holders("蓝鹭", memory.data_dir) == []


def test_a_short_message_goes_alone_and_stays_out(memory):
    messages = [message("yes", ref="1"), message("yes", ref="2")]
    memory.add_conversation("chat", messages)
    memory.forget(memory.list(role="conversations")[0].id)
    memory.add_conversation("chat", messages)
    assert [item.ref for item in memory.list(role="conversations")] == ["2"]


def test_names_of_speakers_mails_and_documents_count(memory, tmp_path, home):
    def bring():
        memory.add_conversation("chat", [message("Hello", speaker=f"Ana {WORD}"), message("Hi", speaker="Ben")])
        write(tmp_path / "in/a.eml", f"From: Ben <ben@example.com>\nSubject: {WORD} offer\n\nIt is too low.\n")
        write(tmp_path / f"in/{WORD}.md", "They pay late.\n")
        write(tmp_path / "in/notes.md", f"First point.\n\n{WORD} pays late.\n")
        memory.import_files(tmp_path / "in")

    bring()
    assert "The originals of imported documents" in places(memory.forget(text=WORD))
    bring()
    assert holders(STEM, home) == []
    assert conversation(memory) == ["Hi"]
    assert "First point." in texts(memory.list(role="documents"))


def test_what_waits_for_a_lock_is_reached(memory, project, home, monkeypatch):
    store = find_store(project)
    events = filter_payload(
        EventFilter(store, live=True), [Event(PROMPT, "s", text) for text in (FACT, "Fix the tests")]
    )
    deliver(store, Delivery("s", "claude-code", "", "", events))
    for text in (FACT, "The API listens on port 9090"):
        put(store.data_dir / OUTBOX, {"text": text})
    with monkeypatch.context() as patch:
        patch.setattr(Memory, "_record_waiting", lambda _: None)
        memory.forget(text=WORD)
    assert holders(STEM, project, home) == []
    assert conversation(memory) == ["Fix the tests"]
    assert texts(memory.list()) == ["The API listens on port 9090"]


@pytest.mark.parametrize("layout", ["reme", "agent-studio", "workspace"])
@pytest.mark.parametrize("way", [{"text": WORD}, {"session": "one"}])
def test_other_layouts_are_reached(project, home, layout, way):
    with Memory.init(project, layout=layout) as memory:
        session = Session(project)
        session.prompt(f"Find out why {WORD} fails")
        session.run("cat log.txt", f"{FILLER}{WORD}\n")
        session.stop()
        if "text" in way:
            memory.remember(FACT, to="gotchas")
        keep_copies(memory)
        memory.forget(**way)
        assert holders(STEM, project, home) == []


def test_a_run_that_was_cut_short_is_finished_by_the_same_id(session, memory, project, home, monkeypatch):
    def killed(*_):
        raise KeyboardInterrupt

    identity = id_of(memory, WORD)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(zipfile.ZipFile, "writestr", killed)
        memory.forget(identity)
    assert holders(STEM, project) == []
    assert holders(STEM, memory.data_dir / "forgetting") == []
    memory.forget(identity)
    assert holders(STEM, project, home) == []


def test_a_file_that_cannot_be_edited_is_named_and_the_rest_is_done(memory, project):
    memory.remember(FACT, to="project")
    write(project / ".memory/tools.md", FACT.encode("latin-1"))
    with pytest.raises(StorageError, match=r"tools\.md.*again"):
        memory.forget(text=WORD)
    assert holders(STEM, project) == [str(project / ".memory/tools.md")]


def test_only_the_copies_that_exist_are_named(project, home, tmp_path):
    git(project, "init", "-q")
    with Memory.init(project) as memory:
        memory.remember(FACT, to="project")
        git(project, "add", "-A")
        git(project, "commit", "-qm", "Add memory")
        git(project, "worktree", "add", "-q", tmp_path / "other")
        with Memory.open(tmp_path / "other") as other:
            other.list()
        memory.remember("Backups are kept in Oslo", to="project")
        assert places(memory.forget(text="Oslo")) == []
        assert holders(STEM, memory.data_dir)

        instructions = write(project / "CLAUDE.md", f"- Ask {WORD} first\n")
        with pytest.raises(InputError, match="only reads"):
            memory.forget(id_of(memory, "first"))
        preference = PersonalMemory().add_preference(f"Call me {WORD} in replies")
        with Memory.open(tmp_path / "other") as other:
            other.list()
        result = memory.forget(text=WORD)
        assert places(result) == ["CLAUDE.md", f"The worktree {tmp_path / 'other'}", "Git history", "Personal memory"]
        assert f"memlore profile delete --id {preference.id}" in result.unreached[-1].advice
        assert instructions.read_text() == f"- Ask {WORD} first\n"
        assert holders("Tromsø", memory.data_dir) == []


def test_an_open_server_and_a_worker_keep_no_trace(memory, project, home, cli, monkeypatch):
    monkeypatch.delenv("MEMLORE_WORKER")
    memory.remember(FACT)
    memory.remember("The API listens on port 9090")
    tools = Tools(project)
    try:
        memory.index()
        assert WORD in tools.search("who runs billing?").content[0].text
        with closing(sqlite3.connect(memory.data_dir / "index/catalog.db")) as catalog:
            keys = {
                text: key.to_bytes(8, "little", signed=True)
                for key, text in catalog.execute("SELECT key, text FROM entries")
            }
        assert keys[FACT] in b"".join(snapshot(memory.data_dir / "index/memory.lance").values())

        cli("forget", "--text", WORD, "--yes")

        # In another process: closing a file drops all of this one's locks on it, SQLite's too.
        assert subprocess.run(["grep", "-rli", STEM, project, home], capture_output=True).stdout == b""
        vectors = b"".join(snapshot(memory.data_dir / "index/memory.lance").values())
        assert [text for text, key in keys.items() if key in vectors] == ["The API listens on port 9090"]
        hits = tools.search("who runs billing? which port?", mode="vector").structured_content["hits"]
        assert [hit["text"] for hit in hits] == ["The API listens on port 9090"]
    finally:
        tools.close()
        stop_worker(home / "memlore")


def test_without_a_terminal_only_ids_need_no_yes(memory, cli):
    first, _ = (memory.remember(text).id for text in ("The API listens on port 9090", FACT))
    refused = cli("forget", "--text", WORD, expect=1)
    assert refused.stdout.startswith("WOULD FORGET 1 place in 1 file:")
    assert "--yes" in refused.stderr
    assert cli("forget", first, "--json").json["removed"][0]["text"] == "The API listens on port 9090"
    assert texts(memory.list()) == [FACT]
    assert "No entry" in cli("forget", first, "--json", expect=1).json["error"]
    cli("forget", expect=2)


@pytest.mark.parametrize(("answer", "left"), [(b"y\n", 0), (b"\n", 1)])
def test_a_terminal_is_asked(memory, project, answer, left):
    identity = memory.remember(FACT).id
    keyboard, terminal = os.openpty()
    os.write(keyboard, answer)
    done = subprocess.run([*MEMLORE, "forget", identity], cwd=project, stdin=terminal, stderr=terminal, timeout=60)
    assert b"WOULD FORGET" in os.read(keyboard, 4096)
    os.close(keyboard)
    os.close(terminal)
    assert done.returncode == len(memory.list()) == left


def test_the_tool_previews_a_phrase_until_it_is_confirmed(memory, project):
    first, _ = (memory.remember(text).id for text in ("The API listens on port 9090", FACT))
    with closing(Tools(project)) as tools:
        forget = forget_tool(tools._call)
        assert "Nothing was removed" in forget(text=WORD).content[0].text
        assert json.dumps(forget(ids=[first]).structured_content).count("9090") == 1
        assert texts(memory.list()) == [FACT]
        forget(text=WORD, confirm=True)
    assert memory.list() == []


def test_a_session_is_forgotten_by_the_short_id_that_is_printed_and_by_no_other_beginning(memory):
    for session in ("d7b38bc2-0ec7-4466-8bc9-b6b52eb8bbfb", "harbour-notes"):
        memory.add_conversation(session, [{"role": "user", "text": f"The walrus sleeps in {session[:3]}"}])
    for beginning in ("d7b3", "harbour-"):
        with pytest.raises(NotFoundError):
            memory.forget(session=beginning)
    memory.forget(session="d7b38bc2")
    assert texts(memory.search("walrus", mode="keyword")) == ["The walrus sleeps in har"]
