"""Which session an event belongs to, and which of its turns count."""

import json
import os
import subprocess
import sys
import time
import uuid
from datetime import UTC, datetime, timedelta

import pytest
from scripted_session import FAILURE, Session, conversation, run_hook
from shell import MEMLORE, files_holding, git, run_memlore, write

from memlore import Memory
from memlore.errors import InputError
from memlore.store.lessons import Lesson, Quote, edit_lessons, lessons_path, read_history, read_lessons
from memlore.store.project import find_store

LONG_AGO = datetime(2026, 3, 2, 12, tzinfo=UTC)
DECIDED = "We decided to store sessions in Memcached because the database was the bottleneck. All 14 tests pass."
MOVE = "Move the sessions to Memcached, and keep the old table until the next release is out"


class Tree(Session):
    """A session whose lines name their parents. With `clock`, they are stamped from that time on."""

    def __init__(self, project, name="one", clock=None, **options):
        super().__init__(project, name, hooks=clock is None, **options)
        self.leaf, self.clock = None, clock

    def write(self, role, content, **more):
        if self.clock:
            self.clock += timedelta(seconds=7)
            more["timestamp"] = self.clock.isoformat()
        super().write(role, content, parentUuid=self.leaf, **more)
        self.leaf = f"{self.name}-{self.lines}"

    def fork(self, name, style, clock):
        fork = Tree(self.project, name, clock)
        rows = [json.loads(line) | {"sessionId": name} for line in self.transcript.read_text().splitlines()]
        for row in rows:
            if style == "branch":
                row["forkedFrom"] = {"sessionId": self.name, "messageUuid": row["uuid"]}
            elif style == "flag" and row["type"] == "assistant":
                row["requestSessionId"] = self.name
        lines(fork.transcript, *rows)
        fork.leaf = self.leaf
        return fork


def lines(path, *rows):
    return write(path, "".join(json.dumps(row) + "\n" for row in rows))


def holding(memory, text):
    return [path for path in files_holding(text, memory.data_dir) if "index" not in str(path)]


def standing(memory):
    return sorted(item.text for item in memory.list(role="conversations") if not item.stale)


def taken_back(memory):
    return sorted(item.text for item in memory.list(role="conversations") if item.stale == "its turn was taken back")


def resting_on(memory, text):
    """The files that hold `text`, other than conversations."""
    return [path for path in holding(memory, text) if "conversations" not in str(path)]


def findings(memory):
    return "".join(path.read_text() for path in memory.data_dir.glob("findings/*.md"))


@pytest.mark.parametrize(
    ("host", "fields", "env", "captured"),
    [
        ("codex", {"transcript_path": None}, {}, False),
        ("codex", {}, {}, True),
        ("codex", {"transcript_path": "/not/written/yet.jsonl"}, {}, True),
        ("claude-code", {}, {"CLAUDE_CODE_STARTER_SAVES_NOTHING": "1"}, False),
        ("claude-code", {}, {"CLAUDE_CODE_SKIP_PROMPT_HISTORY": "true"}, False),
        ("claude-code", {"transcript_path": "/not/yet.jsonl"}, {"CLAUDE_CODE_SKIP_PROMPT_HISTORY": "0"}, True),
    ],
)
def test_a_session_without_a_record_gets_memory_and_leaves_none(memory, project, host, fields, env, captured):
    memory.remember("The harbour API listens on port 9471")
    payload = {"session_id": "s", "cwd": str(project), **fields}
    assert "9471" in run_hook({**payload, "hook_event_name": "SessionStart"}, host, env=env)
    run_hook({**payload, "hook_event_name": "UserPromptSubmit", "prompt": "Draft the layoff list"}, host, env=env)
    assert bool(holding(memory, "layoff")) == captured


@pytest.mark.parametrize("variable", ["CLAUDE_CODE_SESSION_ID", "CODEX_THREAD_ID"])
def test_state_is_the_callers_own_or_asks(memory, project, monkeypatch, variable):
    Session(project, "a").prompt("Clean up the staging database")
    Session(project, "b").prompt("Migrate the production database")
    with pytest.raises(InputError, match=r"b \(Migrate the production.*a \(Clean up"):
        memory.state(fact="Safe to drop the table")
    monkeypatch.setenv(variable, "a")
    assert memory.state(fact="Safe to drop the table").session == "a"
    assert memory.state("b").facts == []
    Session(project, "a").end()
    assert memory.state().session == "b"


def test_only_a_session_that_is_over_is_where_we_left_off(memory, project):
    Session(project, "a").prompt("Clean up the staging database")
    assert "staging" not in Session(project, "b").start()
    for path in memory.data_dir.glob("state/a-*/SESSION-STATE.md"):
        os.utime(path, (time.time() - 7200,) * 2)
    assert "Task: Clean up the staging" in Session(project, "c").start()


def test_a_session_whose_host_has_died_is_over_at_once(memory, project):
    host = write(project.parent / "claude.py", "import subprocess, sys; subprocess.run(sys.argv[1:])")
    session = Session(project, "a")
    start = json.dumps(session.payload("SessionStart")).encode()
    subprocess.run([sys.executable, host, *MEMLORE, "hook", "claude-code"], input=start, check=True)
    session.prompt("Clean up the staging database")
    assert "Task: Clean up the staging" in Session(project, "b").start()


@pytest.mark.parametrize("clock", [None, LONG_AGO], ids=["live", "imported"])
@pytest.mark.parametrize("first", [False, True], ids=["second turn", "first turn"])
def test_a_rewound_turn_counts_no_more(memory, project, clock, first):
    session = Tree(project, clock=clock)
    if not first:
        session.mend_a_failure()
    before = session.leaf
    session.prompt(MOVE)
    session.run("pytest -q", FAILURE, fails=True)
    session.edit("memcached_store.py")
    session.stop(DECIDED)
    assert clock or holding(memory, "bottleneck")
    session.leaf = before
    session.prompt("Add an index on the token column")
    session.edit("schema.sql")
    session.stop("Added the index on the token column.")
    for _ in range(2):
        assert resting_on(memory, "emcached") == []
        os.utime(session.transcript)
        memory.import_files([session.transcript])
    assert resting_on(memory, "emcached") == []
    assert conversation(memory).count("Add an index on the token column") == 1
    assert memory.state("one").task == "Add an index on the token column"
    assert first or "**Occurrences**: 1" in findings(memory)
    assert [text[:10] for text in taken_back(memory)] == [
        "Edited mem", "Move the s", "Ran `pytes", "We decided"
    ]  # fmt: skip


def decide(session):
    session.prompt(MOVE)
    session.edit("memcached_store.py")
    session.run("pytest -q", "14 passed")
    session.stop(DECIDED)


def rewound(session, between=lambda: None):
    """Play a turn that is rewound, and return its last line."""
    session.prompt("Look at how sessions are stored")
    session.stop("In the database.")
    before = session.leaf
    decide(session)
    between()
    last, session.leaf = session.leaf, before
    session.prompt("Add an index on the token column")
    session.stop("Added the index on the token column.")
    return last


def test_a_rewound_turn_is_found_marked_and_never_given_or_learned(memory, project):
    question = "Why did we store sessions in Memcached, was the database the bottleneck?"
    session = Tree(project)
    session.prompt("Look at how sessions are stored")
    session.stop("In the database.")
    before = session.leaf
    decide(session)
    assert "Memcached" in Session(project, "two", env={"MEMLORE_CAPTURE": "0"}).prompt(question)
    session.leaf = before
    session.prompt("Add an index on the token column")
    session.edit("schema.sql")
    assert "emcached" not in Session(project, "three", env={"MEMLORE_CAPTURE": "0"}).prompt(question)
    session.stop("Added the index on the token column.")
    session.end()
    assert "emcached" not in Session(project, "four").start()
    assert [hit.stale for hit in memory.search("bottleneck", mode="keyword") if hit.text == DECIDED] == [
        "its turn was taken back"
    ]
    request = run_memlore("learn", "--prompt", cwd=project).stdout
    assert "token column" in request and "emcached" not in request
    memory.forget(text="Memcached")
    assert files_holding("emcached", memory.data_dir) == []


@pytest.mark.parametrize("clock", [None, LONG_AGO], ids=["live", "imported"])
@pytest.mark.parametrize("by_prompt", [True, False], ids=["a further prompt", "the same turn"])
def test_one_session_in_two_terminals_keeps_the_turns_of_both(memory, project, clock, by_prompt):
    session = Tree(project, clock=clock)
    session.leaf = rewound(session)
    # The host puts lines that are no messages between those that are.
    row = {"parentUuid": session.leaf, "attachment": {"type": "hook_success"}, "type": "attachment", "uuid": "hook"}
    lines(session.transcript, *map(json.loads, session.transcript.read_text().splitlines()), row)
    session.leaf = "hook"
    if by_prompt:
        session.prompt("Now expire them after a day")
    session.stop("They expire after a day.")
    for _ in range(2):
        if not clock:
            assert taken_back(memory) == [] and findings(memory).count("**What**: We decided") == 1
        os.utime(session.transcript)
        memory.import_files([session.transcript])
    assert taken_back(memory) == []
    assert len(standing(memory)) == len(set(standing(memory))) == 9 + by_prompt
    assert findings(memory).count("**What**: We decided") == 1
    assert "memcached_store.py" in "".join(path.read_text() for path in memory.data_dir.glob("daily/*.md"))

    session.leaf = "one-2"
    session.prompt("Leave the sessions where they are")
    session.stop("They stay.")
    memory.import_files([session.transcript])
    assert DECIDED in taken_back(memory) and resting_on(memory, "emcached") == []


@pytest.mark.parametrize("style", ["branch", "flag", "unmarked"])
@pytest.mark.parametrize("order", ["fork, parent", "parent, fork", "parent, hooks"])
def test_a_turn_counts_until_both_parent_and_fork_have_rewound_it(memory, project, style, order):
    parent, forks = Tree(project, "parent", LONG_AGO), []

    def branch_off():
        forks.append(parent.fork("fork", style, None if "hooks" in order else LONG_AGO + timedelta(days=1)))
        if style == "unmarked":
            memory.import_files([parent.transcript])

    rewound(parent, branch_off)
    (fork,) = forks
    if order.startswith("parent"):
        memory.import_files([parent.transcript])
        assert DECIDED in taken_back(memory)
    fork.prompt("Now expire them after a day")
    fork.stop("They expire after a day.")
    if "hooks" not in order:
        memory.import_files([fork.transcript, parent.transcript])
    assert taken_back(memory) == [] and standing(memory).count(DECIDED) == 1
    assert findings(memory).count("**What**: We decided") == 1
    assert "emcached" not in str(memory.state("parent"))

    fork.leaf = "parent-2"
    fork.prompt("Leave the sessions where they are")
    fork.stop("They stay.")
    memory.import_files([fork.transcript])
    assert DECIDED in taken_back(memory) and "bottleneck" not in findings(memory)


@pytest.mark.parametrize("order", [1, -1], ids=["subagent last", "subagent first"])
def test_a_subagents_work_is_taken_back_and_stands_again_with_its_turn(memory, project, order):
    session, helper = Tree(project, clock=LONG_AGO), Tree(project, "agent-1", LONG_AGO + timedelta(seconds=22))
    last = rewound(session)
    helper.run("make cache", "built")
    rows = map(json.loads, helper.transcript.read_text().splitlines())
    own = {"sessionId": "one", "isSidechain": True, "agentId": "1", "parentUuid": "task"}
    for path in [session.transcript, lines(helper.transcript, *(row | own for row in rows))][::order]:
        memory.import_files([path])
    assert "Ran `make cache` → ok" in taken_back(memory)
    session.leaf = last
    session.prompt("Now expire them after a day")
    os.utime(helper.transcript)
    memory.import_files([session.transcript, helper.transcript])
    assert standing(memory).count("Ran `make cache` → ok") == 1 and taken_back(memory) == []


def test_a_rewind_retires_a_lesson_that_quotes_only_that_turn_until_it_stands_again(memory, project):
    store, session = find_store(project), Tree(project, clock=LONG_AGO)
    undone, kept = (
        Quote("user", text, "one", "2026-03-02T12:00:00Z", "one") for text in (MOVE, "how sessions are stored")
    )
    only = Lesson("Sessions live in Memcached.", "decision", quotes=(undone,))
    both = Lesson("Ask before sessions move.", "rule", quotes=(undone, kept))

    def learn():
        memory.import_files([session.transcript])
        edit_lessons(lessons_path(store), lambda _: [only, both])

    last = rewound(session, learn)
    memory.import_files([session.transcript])
    assert [(lesson.text, lesson.quotes) for lesson in read_lessons(store)] == [(both.text, (kept,))]
    assert [lesson.text for lesson in read_history(store)] == [only.text]
    assert "Memcached" not in Session(project, "two").start()

    session.leaf = last
    session.prompt("Now expire them after a day")
    memory.import_files([session.transcript])
    assert [lesson.text for lesson in read_lessons(store)] == [both.text, only.text]
    assert read_history(store) == []


def test_a_rewind_reaches_the_projects_note_of_an_earlier_day(project):
    git(project, "init")
    with Memory.init(project, layout="reme") as memory:
        session = Tree(project, clock=LONG_AGO)

        def move_note():
            memory.import_files([session.transcript])
            (note,) = memory.data_dir.glob("daily/*.md")
            note.rename(project / find_store(project).extras.days / note.name)

        rewound(session, move_note)
        assert files_holding("emcached", project)
        memory.import_files([session.transcript])
        assert files_holding("emcached", project) == []


def test_a_prompt_that_is_sent_again_after_a_rewind_stands(memory, project):
    session = Tree(project)
    session.prompt("Look at how sessions are stored")
    session.stop("In the database.")
    before = session.leaf
    for answer in (DECIDED, "They are moved."):
        session.leaf = before
        session.prompt(MOVE)
        session.stop(answer)
    memory.import_files([session.transcript])
    assert standing(memory) == [
        "In the database.",
        "Look at how sessions are stored",
        MOVE,
        "They are moved.",
    ]
    assert memory.state().task == MOVE


def test_a_branch_of_parallel_calls_is_no_rewind(memory, project):
    session = Tree(project, clock=LONG_AGO)
    session.prompt("Run both checks")
    session.say("Running them.")
    fork = session.leaf
    session.run("make lint", "clean")
    session.leaf = fork
    session.run("make test", "4 passed")
    session.prompt("Now tag the release")
    memory.import_files([session.transcript])
    assert len(conversation(memory)) == 5


def codex_turn(text, minute, ordinal=0):
    stamp = (LONG_AGO + timedelta(minutes=minute)).isoformat()
    payloads = [
        {"type": "task_started", "turn_id": codex_id(minute)},
        {"type": "user_message", "message": text},
        {"type": "agent_message", "message": f"Done: {text}"},
        {"type": "task_complete"},
    ]
    return [{"timestamp": stamp, "ordinal": ordinal, "type": "event_msg", "payload": each} for each in payloads]


def codex_id(minute):
    return str(uuid.UUID(int=int((LONG_AGO.timestamp() + 60 * minute) * 1000) << 80 | 7 << 76))


def codex_header(minute, ordinal=0):
    stamp = (LONG_AGO + timedelta(minutes=minute)).isoformat()
    meta = {"id": codex_id(minute), "timestamp": stamp}
    return {"timestamp": stamp, "ordinal": ordinal, "type": "session_meta", "payload": meta}


@pytest.mark.parametrize("live", [False, True])
@pytest.mark.parametrize("new_file", [False, True], ids=["rollback", "revert"])
def test_a_turn_that_codex_rolls_back_counts_no_more(memory, project, live, new_file):
    def read(path):
        payload = {"session_id": codex_id(0), "cwd": str(project), "transcript_path": str(path)}
        return run_hook({**payload, "hook_event_name": "Stop"}, "codex") if live else memory.import_files([path])

    old = [codex_header(0), *codex_turn("Profile the cart", 1, 1), *codex_turn(MOVE, 2, 5)]
    read(path := lines(project.parent / f"rollout-1-{codex_id(0)}.jsonl", *old))
    if new_file:
        path, old = path.with_name(f"rollout-2-{codex_id(0)}_{codex_id(3)}.jsonl"), [codex_header(0, 5)]
    else:
        old.append({"type": "event_msg", "payload": {"type": "thread_rolled_back", "num_turns": 1}})
    read(lines(path, *old, *codex_turn("Add an index", 4, 6)))
    assert standing(memory) == [
        "Add an index",
        "Done: Add an index",
        "Done: Profile the cart",
        "Profile the cart",
    ]
    assert resting_on(memory, "emcached") == []


@pytest.mark.parametrize("by_fork", [False, True], ids=["in the parent", "in the fork"])
def test_a_turn_that_codex_rolls_back_on_one_side_of_a_fork_stands(memory, project, by_fork):
    old, header = [codex_header(0), *codex_turn(MOVE, 1)], codex_header(9000)
    copy = [row | {"timestamp": header["timestamp"]} for row in old]
    rollback = {"type": "event_msg", "payload": {"type": "thread_rolled_back", "num_turns": 1}}
    rollback["timestamp"] = codex_header(9001)["timestamp"]
    parent = lines(project.parent / "parent.jsonl", *old, *[rollback] * (not by_fork))
    fork = lines(project.parent / "fork.jsonl", header, *copy, *[rollback] * by_fork, *codex_turn("Add an index", 9002))
    memory.import_files([parent, fork])
    assert standing(memory) == ["Add an index", "Done: Add an index", f"Done: {MOVE}", MOVE]


def test_a_turn_that_gemini_rewinds_counts_no_more(memory, project):
    said = enumerate(["Profile the cart", "It is slow.", MOVE, DECIDED, "Add an index", "Added."])
    rows = [{"id": f"m{n}", "type": "gemini" if n % 2 else "user", "content": text} for n, text in said]
    header = {"sessionId": "g", "projectHash": "p"}
    memory.import_files([lines(project.parent / "g.jsonl", header, *rows[:4], {"$rewindTo": "m2"}, *rows[4:])])
    assert standing(memory) == ["Add an index", "Added.", "It is slow.", "Profile the cart"]


def test_a_turn_that_opencode_undoes_counts_no_more(memory, project):
    for message, text, removed in (("m1", "Profile the cart", []), ("m2", MOVE, []), ("m3", "Add an index", ["m2"])):
        output = {"message": {"id": message}, "parts": [{"type": "text", "text": text}]}
        payload = {"hook": "chat.message", "input": {"sessionID": "s"}, "output": output, "removed": removed}
        run_hook({**payload, "directory": str(project)}, "opencode")
    assert standing(memory) == ["Add an index", "Profile the cart"]
    assert resting_on(memory, "emcached") == []


@pytest.mark.parametrize("style", ["branch", "flag", "unmarked"])
@pytest.mark.parametrize("order", [1, -1], ids=["parent first", "forks first"])
def test_forks_count_their_history_once_and_lose_it_with_the_parent(memory, project, style, order):
    parent = Tree(project, "parent", LONG_AGO)
    parent.mend_a_failure()
    forks = [parent.fork(name, style, LONG_AGO + timedelta(days=9)) for name in ("left", "right")]
    for fork in forks:
        fork.prompt(f"Draft the {fork.name} receipt")
    for session in [parent, *forks][::order]:
        memory.import_files([session.transcript])
    assert conversation(memory).count("Make the forecast tests pass again") == 1
    assert "**Occurrences**: 1" in findings(memory) and "sessions=" not in findings(memory)
    assert [path.name for path in memory.data_dir.glob("daily/**/*.md") if "forecast" in path.read_text()] == [
        f"{LONG_AGO.astimezone().date()}.md"
    ]
    memory.forget(session="parent")
    late = parent.fork("late", style, LONG_AGO + timedelta(days=10))
    late.prompt("Draft the late receipt")
    memory.import_files([late.transcript])
    assert holding(memory, "forecast") == holding(memory, "tides") == []
    assert sorted(conversation(memory)) == [f"Draft the {name} receipt" for name in ("late", "left", "right")]


@pytest.mark.parametrize("source", ["fork", "resume"])
def test_hooks_leave_a_forks_history_to_its_parent(memory, project, source):
    parent = Tree(project, "parent", LONG_AGO)
    parent.mend_a_failure()
    fork = parent.fork("fork", "unmarked", None)
    fork.start(source)
    fork.prompt("Draft the receipt")
    fork.stop("It is drafted.")
    memory.import_files([fork.transcript, parent.transcript])
    assert conversation(memory).count("Make the forecast tests pass again") == 1
    memory.forget(session="parent")
    assert sorted(conversation(memory)) == ["Draft the receipt", "It is drafted."]


def test_a_codex_fork_leaves_its_copy_to_the_parent_on_its_own_day(memory, project):
    old, header = [codex_header(0), *codex_turn("Profile the cart", 1)], codex_header(9000)
    copy = [row | {"timestamp": header["timestamp"]} for row in old]
    memory.import_files([lines(project.parent / "fork.jsonl", header, *copy, *codex_turn("Add an index", 9001))])
    memory.import_files([lines(project.parent / "parent.jsonl", *old)])
    (item,) = (item for item in memory.list(role="conversations") if item.text == "Profile the cart")
    assert item.date in ("2026-03-02", str(LONG_AGO.astimezone().date()))
    memory.forget(session=codex_id(0))
    assert sorted(conversation(memory)) == ["Add an index", "Done: Add an index"]


@pytest.mark.parametrize("prompt", ["Ship the invoice export today", "continue"])
def test_a_huge_backlog_is_stored_and_never_sets_the_task(memory, project, prompt):
    session = Tree(project, clock=LONG_AGO)
    for number in range(1200):
        session.prompt(f"Rework module number {number} of the billing code")
        session.tool("Read", {"file_path": f"m{number}.py"}, "x" * 20_000)
        session.say(f"Module {number} is reworked.")
    session.hooks, session.clock = True, None
    task = "Rework module number 1199 of the billing code" if prompt == "continue" else prompt
    session.start("resume")
    session.prompt(prompt)
    assert f"## Task\n- {task}" in session.compact()
    session.end()
    while list(memory.data_dir.glob("inbox/*.json")):
        assert memory.state("one").task == task
    assert memory.state("one").task == task
    stored = "".join(path.read_text() for path in memory.data_dir.glob("conversations/*/*/*.md"))
    assert stored.count("> Rework module number") == stored.count("is reworked.") == 1200
