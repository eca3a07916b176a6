"""Prompts, tool calls and reports in the shapes that Codex gives to its hooks and its rollouts."""

from __future__ import annotations

import re

from memlore.events import COMMAND, PLAN, PROMPT, QUESTION, TOOL, Event
from memlore.hosts.injected_text import inside, without_injected
from memlore.hosts.json_values import Record, first, integer, joined, record, records, string, unpacked
from memlore.hosts.tool_events import answers_of, command_line, edit_event, subagent_report, tool_event
from memlore.hosts.transcripts import last_records

_NOT_TYPED = ("# AGENTS.md instructions", "Another language model started to solve", "Warning: apply_patch was")
_IDE_CONTEXT = ("# Context from my IDE setup", "# Files mentioned by the user")
_REQUEST = "## My request for Codex:"
_NOT_RUN = r"aborted|unsupported call|.{0,80}(?:(?:rejected|cancelled) by user|user (?:rejected|cancelled))"
# These tools only wait for other work, or steer it.
_IGNORED_TOOLS = frozenset({"write_stdin", "wait", "wait_agent", "close_agent", "list_agents", "tool_search"})
_FAILED_PATCH = "apply_patch verification failed"
_NOT_STARTED = (_FAILED_PATCH, "exec_command failed", "execution error", "failed in sandbox")
_CHANGES = {"add": "create", "delete": "delete"}


def prompt_events(base: Event, text: str) -> list[Event]:
    """What a person typed in `text`, or the report that the host delivers in the place of a prompt."""
    text = text.strip()
    if text.startswith("<subagent_notification>"):
        notice = unpacked(inside(text, "subagent_notification"))
        done = first(record(notice.get("status")), "completed")
        return report_events(base, first(notice, "agent_id", "agent_path"), done)
    if text.startswith(_IDE_CONTEXT):
        text = text.partition(_REQUEST)[2] or text
    text = without_injected(text)
    typed = text and not base.agent and not text.startswith(_NOT_TYPED)
    return [base._replace(type=PROMPT, text=text)] if typed else []


def report_events(base: Event, agent: str, text: str) -> list[Event]:
    """A subagent's report. The built-in reviewer answers in JSON, which is put into prose."""
    review = unpacked(text) if text.startswith("{") else {}
    if "overall_explanation" in review:
        found = (f"- {first(item, 'title')}: {first(item, 'body')}" for item in records(review.get("findings")))
        text = "\n".join((first(review, "overall_explanation"), "", *found))
    return subagent_report(base, agent, text)


def with_output(base: Event, given: object) -> tuple[Event, str]:
    """`base` with a call's result as the model was shown it, and the id of the process if that still runs."""
    text = joined(given) or joined(record(given).get("content"))
    wrapped = unpacked(text) if text.startswith('{"output":') else {}
    code, running = integer(record(wrapped.get("metadata")).get("exit_code")), None
    if "output" in wrapped:
        text = string(wrapped["output"])
    elif text.startswith(("Exit code: ", "Chunk ID: ", "Command: ", "Wall time: ")):
        head, _, text = text.partition("\nOutput:")
        text = text.removeprefix("\n")
        exited = re.search(r"^(?:Exit code:|Process exited with code) (-?\d{1,10})$", head, re.MULTILINE)
        running = re.search(r"^Process running with session ID (\d+)$", head, re.MULTILINE)
        code = int(exited[1]) if exited else None
    failed = bool(code) or record(given).get("isError") is True or (code is None and text.startswith(_NOT_STARTED))
    return base._replace(output=text, exit_code=code, failed=failed), running[1] if running else ""


def call_events(result: Event, tool: str, arguments: Record) -> list[Event]:
    """A call whose result is known."""
    if result.exit_code is None and not result.background and re.match(_NOT_RUN, result.output):
        return []
    if tool == "wait_agent":
        states = record(unpacked(result.output).get("status")).items()
        done = ((agent, first(record(state), "completed")) for agent, state in states)
        return [event for agent, text in done for event in report_events(result, agent, text)]
    if tool == "exec":
        return _failed_in_script(result, first(arguments, "input"))
    if tool in _IGNORED_TOOLS:
        return []
    event = tool_event(result._replace(cwd=first(arguments, "workdir") or result.cwd), tool, arguments)
    if event.type == QUESTION:
        event = event._replace(output=answers_of(unpacked(event.output).get("answers")) or event.output)
    return [event]


def item_events(base: Event, kind: str, item: Record) -> list[Event]:
    """A piece of work that the host logged as finished."""
    if item.get("status") == "declined" or item.get("source") == "user_shell":
        return []
    failed = item.get("status") == "failed"
    if kind in ("CommandExecution", "exec_command_end"):
        code = integer(item.get("exit_code"))
        output = first(item, "aggregated_output") or first(item, "stdout") + first(item, "stderr")
        ran = base._replace(output=output, exit_code=code, failed=failed or bool(code), cwd=_folder(item) or base.cwd)
        return [ran._replace(type=COMMAND, text=command_line(item.get("command")).strip())]
    if kind == "FileChange":
        return _changes(base._replace(failed=failed, output=first(item, "stderr", "stdout")), item)
    if kind == "McpToolCall":
        result = with_output(base, item.get("result"))[0]
        output = result.output or first(record(item.get("error")), "message")
        tool = f"mcp__{first(item, 'server')}__{first(item, 'tool')}"
        result = result._replace(output=output, failed=failed or result.failed)
        return [tool_event(result, tool, unpacked(item.get("arguments")))]
    if kind == "Plan":
        return [base._replace(type=PLAN, text=text)] if (text := first(item, "text").strip()) else []
    if kind == "WebSearch" and (query := first(item, "query")):
        return [base._replace(type=TOOL, name="web_search", text=query)]
    return []


def logged_exit_code(transcript: str, call: str) -> int | None:
    """A command's exit code, which hooks are not told."""
    for entry in last_records(transcript, call):
        payload = record(entry.get("payload"))
        item = record(payload.get("item")) or payload
        if first(item, "call_id", "id") == call:
            code = integer(item.get("exit_code"))
            if code is not None or "output" in item:
                return with_output(Event(TOOL, ""), item["output"])[0].exit_code if code is None else code
    return None


def _folder(item: Record) -> str:
    folder = first(item, "cwd")
    if not folder.startswith("file://"):
        return folder
    if "%" in folder:
        from urllib.parse import unquote

        folder = unquote(folder)
    folder = folder.removeprefix("file://")
    return folder[1:] if folder[2:3] == ":" else folder


def _changes(result: Event, item: Record) -> list[Event]:
    kinds: dict[str, str] = {}
    diff: list[str] = []
    for file, given in record(item.get("changes")).items():
        change = record(given)
        kinds[file] = _CHANGES.get(first(change, "type"), "edit")
        if moved := first(change, "move_path"):
            kinds[moved] = "edit"
        if kinds[file] == "create":
            diff += ("+" + line for line in first(change, "content").removesuffix("\n").split("\n"))
        diff += first(change, "unified_diff").split("\n")
    return [edit_event(result, kinds, diff)] if kinds else []


def _failed_in_script(result: Event, script: str) -> list[Event]:
    """Return the event for a script's patch that did not apply. The script's other calls are logged one by one."""
    if _FAILED_PATCH not in result.output or "apply_patch(" not in script:
        return []
    failure = result._replace(failed=True, output=result.output[result.output.index(_FAILED_PATCH) :])
    return [tool_event(failure, "apply_patch", {"input": script.replace("\\n", "\n")})]
