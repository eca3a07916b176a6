import json
import os

import pytest

from memlore.hosts.transcripts import Tally
from memlore.importers.formats import format_of, read_events

HEADER = {"sessionId": "s", "projectHash": "h"}


def shell(output, status="success"):
    result = [{"functionResponse": {"id": "c", "response": {"output": output}}}]
    call = {"id": "c", "name": "run_shell_command", "args": {"command": "make"}, "status": status, "result": result}
    return {"id": "m2", "type": "gemini", "content": "Building.", "thoughts": [], "toolCalls": [call]}


@pytest.mark.parametrize("indent", [None, 2])
def test_a_whole_document(indent, tmp_path):
    parts = [{"text": "See "}, {"text": "@a.py"}, {"text": "\n--- Content from referenced files ---"}, {"text": "x"}]
    messages = [{"id": "m1", "type": "user", "content": parts}, {"type": "info", "content": "Update!"}, shell("")]
    path = tmp_path / "session.json"
    path.write_text(json.dumps(HEADER | {"messages": messages}, indent=indent))
    assert [event.text for event in read_events(path, format_of(path), Tally())] == ["See @a.py", "Building.", "make"]


@pytest.mark.parametrize(
    ("shown", "output", "code", "failed"),
    [
        ("Output: (empty)\nProcess Group PGID: 4", "", 0, False),
        ("Output: a\nError: mine\nExit Code: 2\nProcess Group PGID: 4", "a\nError: mine", 2, True),
        ("Output: Exit Code: 9\nProcess Group PGID: 4", "Exit Code: 9", 0, False),
        ("Output: a\nSignal: 9\nProcess Group PGID: 4", "a", None, True),
        ("Command: make\nDirectory: (root)\nOutput: a\nError: (none)\nExit Code: 1\nSignal: (none)", "a", 1, True),
    ],
)
def test_a_commands_outcome_follows_its_output(shown, output, code, failed, read):
    command = read(HEADER, shell(shown))[1]
    assert (command.output, command.exit_code, command.failed) == (output, code, failed)


def test_a_message_written_again_adds_only_what_is_new(read):
    events = read(HEADER, shell("", "scheduled"), shell("Output: a"), {"$set": {"summary": "x"}}, shell("Output: a"))
    assert [event.type for event in events] == ["reply", "command"]


def test_a_cancelled_call_and_removed_ids_are_no_events(read):
    assert [event.type for event in read(HEADER, shell("", "cancelled"), {"$patch": {"removeIds": ["m2"]}})] == [
        "reply"
    ]


def test_a_compression_that_sets_the_whole_history(read):
    history = [
        {"id": "n1", "type": "user", "content": "We built it."},
        {"id": "n2", "type": "gemini", "content": "Got it. Thanks for the additional context!"},
        shell("") | {"id": "n3"},
    ]
    events = read(HEADER, shell(""), {"$set": {"messages": history}})
    assert [event.type for event in events] == ["reply", "command", "compaction"]


def test_a_pipe_in_the_place_of_the_projects_note_is_not_opened(read, tmp_path):
    os.mkfifo(tmp_path / ".project_root")
    assert [event.text for event in read({"type": "gemini", "content": "Done"}, name="chats/a.jsonl")] == ["Done"]
