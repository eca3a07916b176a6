import json

import pytest

from memlore.hosts.transcripts import read_tail
from memlore.importers.formats import read_events

META = {"type": "session_meta", "payload": {"id": "0190", "cwd": "/app"}}
PATCH = "*** Begin Patch\n*** Add File: a.py\n+x = 1\n*** End Patch"


def item(kind, **fields):
    return {"type": "response_item", "payload": {"type": kind, **fields}}


def logged(kind, **fields):
    return {"type": "event_msg", "payload": {"type": kind, **fields}}


def message(role, text):
    return item("message", role=role, content=[{"type": "input_text", "text": text}])


def used(tool, arguments, output, call="c"):
    return (
        item("function_call", name=tool, arguments=json.dumps(arguments), call_id=call),
        item("function_call_output", call_id=call, output=output),
    )


def test_the_oldest_rollouts_have_no_wrapper(read):
    output = json.dumps({"output": "boom", "metadata": {"exit_code": 2}})
    lines = (
        message("user", "<environment_context>\n<cwd>/app</cwd>\n</environment_context>"),
        message("user", "Build it"),
        *used("shell", {"command": ["bash", "-lc", "make"]}, output),
        *used("shell", {"command": ["apply_patch", PATCH]}, "Done!", "d"),
        message("assistant", "Built."),
    )
    header = {"id": "old", "timestamp": "2025-08-01T10:00:00Z", "instructions": None}
    events = read(header, {"record_type": "state"}, *(line["payload"] for line in lines))
    assert [event.text for event in events] == ["Build it", "make", "x = 1", "Built."]
    assert (events[1].exit_code, events[1].failed, events[1].output) == (2, True, "boom")
    assert (events[2].name, events[2].files, events[2].session) == ("create", ("/app/a.py",), "old")


def test_what_is_written_twice_is_one_event(read):
    call, answer = used("exec_command", {"cmd": "ls"}, "Chunk ID: 1\nProcess exited with code 0\nOutput:\na")
    ended = logged("exec_command_end", call_id="c", command=["zsh", "-lc", "ls"], exit_code=0)
    typed = "# Context from my IDE setup:\n\n## Open tabs:\n- a.py\n\n## My request for Codex:\nLook"
    events = read(
        META,
        message("user", "# AGENTS.md instructions for /app"),
        message("user", typed),
        logged("user_message", message=typed),
        *(call, answer, ended),
        logged("agent_message", message="One file."),
        message("assistant", "One file."),
    )
    assert [event.text for event in events] == ["Look", "ls", "One file."]


def test_a_long_command_gets_the_exit_code_of_its_last_poll(read):
    test, server, _ = read(
        META,
        *used("exec_command", {"cmd": "test"}, "Chunk ID: 1\nProcess running with session ID 7\nOutput:\na"),
        *used("exec_command", {"cmd": "serve"}, "Chunk ID: 2\nProcess running with session ID 8\nOutput:\n", "d"),
        *used("write_stdin", {"session_id": 7}, "Chunk ID: 3\nProcess exited with code 1\nOutput:\nb", "e"),
        logged("task_complete"),
    )
    assert (test.text, test.call, test.output, test.exit_code, test.failed) == ("test", "c", "ab", 1, True)
    assert (server.text, server.background, server.exit_code) == ("serve", True, None)


@pytest.mark.parametrize("output", ["aborted by user after 2s", "exec command rejected by user"])
def test_a_refused_command_is_no_event(output, read):
    assert read(META, *used("exec_command", {"cmd": "rm -r a"}, output)) == []


@pytest.mark.parametrize(("tool", "given"), [("apply_patch", PATCH), ("exec", f"tools.apply_patch({PATCH!r})")])
def test_a_patch_that_does_not_apply_is_a_failed_edit(tool, given, read):
    (edit,) = read(
        META,
        item("custom_tool_call", name=tool, input=given, call_id="c"),
        item("custom_tool_call_output", call_id="c", output="apply_patch verification failed: no such line"),
    )
    assert (edit.type, edit.failed, edit.files) == ("edit", True, ("/app/a.py",))


def test_a_report_has_one_id_however_it_arrives(read):
    notice = json.dumps({"agent_path": "a1", "status": {"completed": "Two bugs"}})
    waited, notified = read(
        META,
        *used("wait_agent", {}, json.dumps({"status": {"a1": {"completed": "Two bugs"}}})),
        message("user", f"<subagent_notification>\n{notice}\n</subagent_notification>"),
    )
    assert (waited.type, waited.agent, waited.text, waited.call) == ("report", "a1", "Two bugs", notified.call)


def subagent(origin):
    return {
        "type": "session_meta",
        "payload": {"id": "0191", "parent_thread_id": "0190", "source": {"subagent": origin}},
    }


def test_a_forked_subagent_does_not_repeat_its_parents_history(read):
    events = read(
        subagent({"thread_spawn": {"parent_thread_id": "0190"}}),
        META,
        logged("task_complete", turn_id="0190-1", last_agent_message="The parent's answer"),
        logged("task_started", turn_id="0192"),
        logged("user_message", message="Review this"),
        logged("task_complete", turn_id="0192", last_agent_message="Fine"),
    )
    assert [(event.type, event.text, event.session, event.agent) for event in events] == [
        ("report", "Fine", "0190", "0191")
    ]


def test_a_review_is_put_into_prose_and_the_hosts_chores_are_left_out(read):
    review = json.dumps({"findings": [{"title": "Leak", "body": "Close it."}], "overall_explanation": "One fault."})
    done = logged("task_complete", last_agent_message=review)
    assert read(subagent("review"), done)[0].text == "One fault.\n\n- Leak: Close it."
    assert read(subagent({"other": "guardian"}), done) == []


def test_a_process_that_is_polled_many_times_is_one_command(read):
    running = "Chunk ID: 1\nProcess running with session ID 7\nOutput:\n."
    polls = (line for n in range(500) for line in used("write_stdin", {"session_id": 7}, running, f"p{n}"))
    last = used("write_stdin", {"session_id": 7}, "Chunk ID: 1\nProcess exited with code 2\nOutput:\n!", "last")
    (event,) = read(META, *used("exec_command", {"cmd": "make"}, running), *polls, *last)
    assert (event.text, event.call, event.exit_code, event.output) == ("make", "c", 2, "." * 501 + "!")


def test_a_report_is_signed_with_its_thread_however_much_follows_it(write):
    spawned = logged("item_completed", item={"type": "Spawn", "agent_path": "/root/a", "agent_thread_id": "t1"})
    report = item("agent_message", author="/root/a", content="Message Type: FINAL_ANSWER\nPayload:\nIt works")
    offset = write(META, spawned).stat().st_size
    path = write(META, spawned, report, item("reasoning", text="x" * 5_000_000))
    assert [event.agent for event in read_events(path, "codex")] == ["t1"]
    assert [event.agent for event in read_tail(path, "codex", offset, 1)[0]] == ["t1"]
