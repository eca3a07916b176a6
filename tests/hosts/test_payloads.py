"""Each host's recorded hooks, replayed against the transcript of the same session."""

import copy
import json
import os
import random
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest
from mutation import odd_json

from memlore.capture.inbox import record_waiting
from memlore.hooks.handler import respond
from memlore.hosts import hook_call
from memlore.hosts.antigravity import hooks as antigravity
from memlore.hosts.claude_code import hooks
from memlore.hosts.codex import hooks as codex
from memlore.hosts.copilot import hooks as copilot
from memlore.hosts.cursor import hooks as cursor
from memlore.hosts.gemini import hooks as gemini
from memlore.hosts.json_values import parsed
from memlore.hosts.opencode import hooks as opencode
from memlore.hosts.transcripts import Tally
from memlore.importers.formats import format_of, read_events
from memlore.store.project import find_store
from memlore.text.document import read_document

PAYLOADS = Path(__file__).parent.parent / "fixtures" / "payloads"
DEMO = "/home/user/demo"
HOSTS = {"claude-code": hooks, "codex": codex, "gemini": gemini, "opencode": opencode, "cursor": cursor}
HOSTS |= {"copilot": copilot, "antigravity": antigravity}
RECORDED = ["claude-code", "codex", "gemini", "opencode"]
CURSOR = {
    "conversation_id": "c1",
    "cursor_version": "3.20.17",
    "workspace_roots": [DEMO],
    "transcript_path": "/t.jsonl",
}
CURSOR_SESSION = [
    {"hook_event_name": "sessionStart"},
    {"hook_event_name": "beforeSubmitPrompt", "prompt": "Fix add"},
    {
        "hook_event_name": "postToolUse",
        "tool_name": "Shell",
        "tool_input": {"command": "pytest"},
        "tool_output": '{"exitCode": 1, "stdout": "1 failed"}',
        "tool_use_id": "only-in-hooks",
    },
    {
        "hook_event_name": "afterFileEdit",
        "file_path": f"{DEMO}/calc.py",
        "edits": [{"old_string": "a - b", "new_string": "a + b"}],
    },
    {"hook_event_name": "postToolUse", "tool_name": "Write", "tool_input": {"file_path": f"{DEMO}/calc.py"}},
    {"hook_event_name": "afterAgentResponse", "text": "Fixed."},
    {"hook_event_name": "stop", "status": "completed"},
]
ANTIGRAVITY = {"conversationId": "c1", "workspacePaths": [DEMO], "transcriptPath": "/t.jsonl"}
ANTIGRAVITY_SESSION = [
    {"invocationNum": 0, "initialNumSteps": 1, "lastUserInput": "Fix add"},
    {"invocationNum": 1, "hookEventName": "PreInvocation"},
    {"terminationReason": "ERROR"},
]


def payloads(host, name="hooks-session", transcript="transcript"):
    if host == "cursor":
        return [CURSOR | payload for payload in CURSOR_SESSION]
    if host == "antigravity":
        return [ANTIGRAVITY | payload for payload in ANTIGRAVITY_SESSION]
    recorded = [json.loads(line) for line in (PAYLOADS / host / f"{name}.jsonl").read_text("utf-8").splitlines()]
    if host == "opencode":
        return list(as_the_plugin_sends(recorded))
    if host == "copilot":
        return recorded
    return [payload | {"transcript_path": str(PAYLOADS / host / f"{transcript}.jsonl")} for payload in recorded]


def as_the_plugin_sends(recorded):
    """It adds the folder and the parent, and keeps back the text of a compaction's summary."""
    parents, compacting = {}, False
    for payload in recorded:
        kind, about = payload["input"].get("type"), payload["input"].get("properties", payload["input"])
        if kind == "session.created":
            parents[about["sessionID"]] = about["info"].get("parentID")
        if not (compacting and kind == "message.part.updated"):
            yield payload | {"directory": DEMO, "parent": parents[about["sessionID"]]}
        compacting = payload["hook"].endswith("compacting") or (compacting and kind != "session.compacted")


def replayed(host, *names):
    return [call for payload in payloads(host, *names) if (call := HOSTS[host].parse(payload, {}))]


def stored(hook_calls):
    return [event for call in hook_calls if call.moment != hook_call.BEFORE_TOOL for event in call.events]


def transcribed(host, folder):
    """The events of the session's files, laid out as the host keeps them."""
    files = sorted(set((PAYLOADS / host).glob("transcript*")) - set(PAYLOADS.glob("*/*direct*")), reverse=True)
    if host == "gemini":
        (folder / "chats" / payloads(host)[0]["session_id"]).mkdir(parents=True)
        (folder / ".project_root").write_text(DEMO)
        places = (folder / "chats", folder / "chats" / payloads(host)[0]["session_id"])
        files = [Path(shutil.copy(file, place)) for file, place in zip(files, places, strict=True)]
    tally = Tally()
    assert {format_of(file) for file in files} == {host}
    events = [event for file in files for event in read_events(file, host, tally)]
    assert (tally.broken, tally.unknown) == (0, 0)
    return events


def identities(events):
    """What the two sources must agree on. An event with a call id counts once, however often it is told."""
    keys = [(e.type, e.text, e.files, e.agent, e.call, e.session, e.failed, e.exit_code) for e in events]
    return Counter(key for key in keys if not key[4]) + Counter({key for key in keys if key[4]})


def named(host, name, **fields):
    return next(p for p in payloads(host) if p["hook_event_name"] == name) | fields


@pytest.mark.parametrize(
    ("host", "only_in_hooks", "only_in_transcript"),
    [
        ("claude-code", [], [("prompt", "/compact keep the test command")]),
        ("codex", [], []),
        ("gemini", [("turn-end", ""), ("turn-end", "")], [("compaction", "")]),
        ("opencode", [], []),
    ],
)
def test_hooks_and_transcript_tell_the_same_events(host, only_in_hooks, only_in_transcript, tmp_path):
    live, written = identities(stored(replayed(host))), identities(transcribed(host, tmp_path))
    assert [key[:2] for key in (live - written).elements()] == only_in_hooks
    assert [key[:2] for key in (written - live).elements()] == only_in_transcript


@pytest.mark.parametrize("host", RECORDED)
def test_every_host_tells_the_same_story(host, tmp_path):
    for events in (stored(replayed(host)), transcribed(host, tmp_path)):
        assert len({event.session for event in events}) == 1
        assert not any("[[CTX" in event.text + event.output or "<summary>" in event.text for event in events)
        assert (events[0].type, events[0].text) == ("prompt", "Fix the failing test in calc.py")
        failure, success = (event for event in events if event.text == "python3 -B test_calc.py")
        assert (failure.failed, failure.exit_code) == (True, 1)
        assert failure.output.startswith("Traceback")
        assert failure.output.strip().endswith("AssertionError: add(2, 3) should be 5")
        assert (success.failed, success.exit_code, success.output.strip()) == (False, 0, "1 passed")
        edit = next(event for event in events if event.type == "edit")
        assert edit.files == (f"{DEMO}/calc.py",)
        assert edit.text.endswith("a + b")
        assert edit.output.endswith("a - b")
        search = next(event for event in events if event.text == "package manager")
        assert search.name == ("mem_search" if host == "opencode" else "mcp__mem__search")
        assert search.output == "memory: use pnpm"
        reports = {(event.agent, event.text) for event in events if event.type == "report"}
        assert [(bool(agent), text[-18:]) for agent, text in reports] == [(True, "calc.py has add().")]


@pytest.mark.parametrize("host", ["claude-code", "codex", "gemini"])
def test_a_reply_has_only_the_keys_that_every_host_takes(host):
    module = HOSTS[host]
    for call in replayed(host):
        assert module.reply(call, "") == ""
        if call.moment in (hook_call.STOP, hook_call.END, hook_call.OTHER):
            assert module.reply(call, "use pnpm") == ""
        elif call.moment in (hook_call.START, hook_call.RESTORE, hook_call.PROMPT, hook_call.AFTER_TOOL):
            inner = {"hookEventName": call.event_name, "additionalContext": "use pnpm"}
            assert json.loads(module.reply(call, "use pnpm")) == {"hookSpecificOutput": inner}


def damaged(value):
    """`value` with each part of it, at any depth, replaced by things of other types."""
    yield from (None, True, 7, "", "x\0\ud800", [], [[]], {}, {"type": []})
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        for other in damaged(value[key]):
            changed = copy.copy(value)
            changed[key] = other
            yield changed


@pytest.mark.parametrize("host", HOSTS)
def test_no_payload_raises(host):
    for payload in payloads(host):
        for odd in damaged(payload):
            if call := HOSTS[host].parse(odd, {}):
                assert call.session
                assert all(isinstance(event.text + event.output + event.name, str) for event in call.events)


def test_the_hosts_and_readers_import_only_the_standard_library():
    folders = [f"memlore.hosts.{host.replace('-', '_')}" for host in HOSTS]
    modules = [f"{folder}.{part}" for folder in folders for part in ("hooks", "transcript")]
    script = f"import sys; old = set(sys.modules); import {', '.join(modules)}; print(*set(sys.modules) - old)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert {name.partition(".")[0] for name in loaded} - sys.stdlib_module_names == {"memlore"}
    assert "dataclasses" not in loaded


def test_claude_code_keeps_to_the_project_when_the_agent_changes_folder():
    last = payloads("claude-code", "hooks-cd-and-pipe")[-1]
    assert hooks.parse(last, {"CLAUDE_PROJECT_DIR": DEMO}).folder == DEMO
    assert hooks.parse(last, {}).folder == f"{DEMO}/sub"


def test_claude_code_task_notification_is_a_report_and_no_prompt():
    prompts = [call for call in replayed("claude-code") if call.event_name == "UserPromptSubmit"]
    assert [call.moment for call in prompts] == [hook_call.PROMPT, hook_call.OTHER, hook_call.PROMPT]
    assert [(event.type, event.name) for event in prompts[1].events] == [("report", "Look")]


def test_claude_code_compaction_takes_plain_text_and_then_restores():
    hook_calls = replayed("claude-code")
    at = [call.moment for call in hook_calls].index(hook_call.BEFORE_COMPACTION)
    assert hooks.reply(hook_calls[at], "keep this") == "keep this"
    assert hook_calls[at + 1].moment == hook_call.RESTORE


def test_claude_code_finds_a_finished_tasks_subject_in_the_transcript(tmp_path):
    update = [p for p in payloads("claude-code", "hooks-tasks") if p["hook_event_name"] == "PostToolUse"][-1]
    assert [(event.type, event.name) for event in hooks.parse(update, {}).events] == [("task", "Task 1")]
    created = {"type": "tool_result", "content": "Task #1 created successfully: Fix add"}
    (tmp_path / "t.jsonl").write_text(json.dumps({"type": "user", "message": {"content": [created]}}))
    assert hooks.parse(update | {"transcript_path": str(tmp_path / "t.jsonl")}, {}).events[0].name == "Fix add"


def test_claude_code_slash_command_is_a_prompt_as_typed():
    assert stored(replayed("claude-code", "hooks-skill"))[0].text == "/remember we use pnpm"


def test_an_interrupted_call_is_no_event():
    assert hooks.parse(named("claude-code", "PostToolUseFailure", is_interrupt=True), {}).events == ()


def test_codex_finds_the_exit_code_of_a_direct_call():
    command = stored(replayed("codex", "hooks-direct-tools", "transcript-direct-tools"))[1]
    assert (command.exit_code, command.failed, command.output) == (3, True, "boom\n")


def test_codex_without_a_transcript_claims_no_exit_code():
    (command,) = codex.parse(named("codex", "PostToolUse", transcript_path=None), {}).events
    assert (command.type, command.exit_code, command.failed) == ("command", None, False)


def test_gemini_start_after_clear_reaches_nobody():
    assert gemini.reply(gemini.parse(named("gemini", "SessionStart", source="clear"), {}), "use pnpm") == ""


def test_gemini_resume_does_not_trust_its_transcript_path():
    assert gemini.parse(named("gemini", "SessionStart", source="resume"), {}).transcript == ""


def test_gemini_check_before_each_model_call_is_ignored():
    assert gemini.parse(named("gemini", "PreCompress", trigger="auto"), {}) is None
    assert gemini.parse(named("gemini", "PreCompress", trigger="manual"), {}).moment == hook_call.BEFORE_COMPACTION


def test_gemini_reply_is_the_last_message_and_not_the_whole_turn():
    call = gemini.parse(named("gemini", "AfterAgent", prompt_response="I will run it.\nok"), {})
    assert call.events[0].text == "ok"


def test_gemini_failures_of_a_subagent_and_of_a_tool():
    failed = [event.name for event in stored(replayed("gemini", "hooks-subagent-and-error")) if event.failed]
    assert failed == ["invoke_agent", "read_file"]


def test_opencode_system_prompt_starts_and_restores():
    start = {"hook": "experimental.chat.system.transform", "input": {"sessionID": "s"}, "directory": DEMO}
    assert opencode.reply(opencode.parse(start, {}), "use pnpm") == '{"context": "use pnpm"}'
    assert opencode.parse(start, {}).moment == hook_call.START
    assert opencode.parse(start | {"restore": True}, {}).moment == hook_call.RESTORE
    child = opencode.parse(start | {"parent": "p"}, {})
    assert (child.moment, child.session, child.agent) == (hook_call.SUBAGENT_START, "p", "s")


def test_cursor_hooks_and_transcript_tell_the_same_events(tmp_path):
    edit = {"path": f"{DEMO}/calc.py", "old_string": "a - b", "new_string": "a + b"}
    blocks = [
        ("user", {"type": "text", "text": "<user_info>OS: linux</user_info>\n<user_query>\nFix add\n</user_query>"}),
        ("assistant", {"type": "tool_use", "name": "Shell", "input": {"command": "pytest"}}),
        ("assistant", {"type": "tool_use", "name": "StrReplace", "input": edit}),
        ("assistant", {"type": "text", "text": "Fixed.\n\n[REDACTED]"}),
    ]
    path = tmp_path / "c1.jsonl"
    path.write_text("".join(json.dumps({"role": role, "message": {"content": [b]}}) + "\n" for role, b in blocks))
    *live, end = stored(replayed("cursor"))
    written = list(read_events(path, format_of(path), Tally()))
    assert [key[:6] for key in identities(live)] == [key[:6] for key in identities(written)]
    assert (live[1].exit_code, live[1].failed, live[1].output, end.type) == (1, True, "1 failed", "turn-end")


def test_cursor_transcript_is_read_only_after_the_tool_hooks():
    assert [call.moment for call in replayed("cursor") if call.transcript] == [hook_call.STOP]


@pytest.mark.parametrize("scope", ["project", "home"])
def test_cursor_running_claude_codes_hooks_is_answered_once(scope, request, project):
    payload = CURSOR | {"hook_event_name": "sessionStart", "workspace_roots": [str(project)]}
    call = hooks.parse(payload, {})
    assert call.host == "cursor"
    assert HOSTS[call.host].reply(call, "use pnpm") == '{"additional_context": "use pnpm"}'
    settings = request.getfixturevalue(scope) / ".cursor" / "hooks.json"
    settings.parent.mkdir()
    settings.write_text('{"version": 1, "hooks": {"sessionStart": [{"command": "memlore hook cursor"}]}}')
    assert hooks.parse(payload, {}) is None
    assert cursor.parse(payload, {}).moment == hook_call.START


@pytest.mark.parametrize("host", HOSTS)
def test_a_damaged_payload_is_no_fault_and_spoils_no_file(host, memory, project):
    memory.remember("calc.py must not import pytest, or python fails with an AssertionError", to="gotchas")
    rng, faults = random.Random(host), []
    sound = json.loads(json.dumps(payloads(host)).replace(DEMO, str(project)))
    for payload in rng.choices(sound, k=150):
        if call := HOSTS[host].parse(parsed(odd_json(payload, rng)), {}):
            HOSTS[host].reply(call, respond(call, False, faults.append))
    record_waiting(find_store(project), faults.append, 1)
    assert faults == [] and not list(memory.data_dir.glob("inbox/*"))
    assert all(read_document(path).raw for path in memory.data_dir.rglob("*.md"))
    assert list(memory.data_dir.glob("conversations/*/*/*.md"))


def test_a_pipe_in_the_place_of_cursors_settings_is_not_opened(project):
    (project / ".cursor").mkdir()
    os.mkfifo(project / ".cursor" / "hooks.json")
    payload = CURSOR | {"hook_event_name": "sessionStart", "workspace_roots": [str(project)]}
    assert hooks.parse(payload, {}).moment == hook_call.START
