"""Turn a tool call into an event. The hosts give the same few tools different names, so one table serves them all.

Here and in the hosts' folders, `base` is an event that has only its session, time, agent and folder filled in. A
`result` has a call's output as well.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable

from memlore.events import COMMAND, EDIT, PLAN, QUESTION, REPORT, SKILL, TOOL, Event
from memlore.hosts.json_values import Record, first, items, record, records, string
from memlore.system import with_slashes

_FILE_KEYS = ("file_path", "filePath", "notebook_path", "absolute_path", "target_file", "target_notebook")
_WRITTEN_KEYS = ("new_string", "newString", "content", "contents", "new_source", "code_edit", "new_str", "file_text")
_REPLACED_KEYS = ("old_string", "oldString", "old_str")
_MAIN_KEYS = (
    "query",
    "search_term",
    "pattern",
    "glob_pattern",
    "url",
    *_FILE_KEYS,
    "subject",
    "description",
    "path",
    "dir_path",
)
_PLACE_WORDS = ("path", "file", "dir", "cwd", "glob", "include")
_WRITERS = frozenset({"write", "writefile", "create", "writetofile"})
_DELETERS = frozenset({"delete", "deletefile"})
_READERS = frozenset({"read", "readfile", "viewimage", "view", "viewfile"})
_PATCH_HEADINGS = {"*** Add File: ": "create", "*** Update File: ": "edit", "*** Delete File: ": "delete"}
_PATCH_MOVE = "*** Move to: "
_TODO_MARKS = {"completed": "- [x] {}", "in_progress": "- [ ] {} (in progress)", "cancelled": "- [x] {} (cancelled)"}


def tool_event(result: Event, tool: str, arguments: Record) -> Event:
    """The call as an event. `result` carries its session, its output and whether it failed."""
    places = [value for key, value in arguments.items() if any(word in key.lower() for word in _PLACE_WORDS)]
    scope = tuple(filter(None, (string(each) for value in places for each in items(value) or [value])))
    called = result._replace(type=TOOL, name=tool, scope=scope)
    convert = _CONVERTERS.get(_plain(tool))
    event = convert(called, arguments) if convert else None
    if event and (not result.failed or event.type in (COMMAND, EDIT)):
        return event
    file = first(arguments, *_FILE_KEYS, "path") if _plain(tool) in _READERS else ""
    text = first(arguments, *_MAIN_KEYS) or first(arguments, *arguments)
    return called._replace(text=text, files=_paths([file], result.cwd))


def subagent_report(base: Event, agent: str, text: str, task: str = "") -> list[Event]:
    """Return a subagent's report as an event. Hosts send one up to three times, so its `call` is made from its text."""
    text = text.strip()
    from binascii import crc32

    call = f"report-{crc32(text.encode('utf-8', 'replace')):08x}"
    event = Event(REPORT, base.session, text, base.time, base.ref, call, agent, base.speaker, task, cwd=base.cwd)
    return [event] if text else []


def edit_event(result: Event, kinds: dict[str, str], diff: Iterable[str]) -> Event:
    """An edit of the files in `kinds`, each to be created, edited or deleted, by the lines of `diff`."""
    lines = list(diff)
    distinct = set(kinds.values())
    return result._replace(
        type=EDIT,
        exit_code=None,
        name=distinct.pop() if len(distinct) == 1 else "edit",
        files=tuple(sorted(_paths(kinds, result.cwd))),
        text="\n".join(line[1:] for line in lines if line.startswith("+")),
        output=result.output if result.failed else "\n".join(line[1:] for line in lines if line.startswith("-")),
    )


def command_line(command: object) -> str:
    """A command given as text or as words, without the shell that was told to run it."""
    words = [string(word) for word in items(command)]
    if len(words) >= 3 and words[-2].lower() in ("-c", "-lc", "-command", "/c"):
        return words[-1]
    return " ".join(words) or string(command)


def answers_of(answers: object) -> str:
    """The user's answers to a question tool, one line for each question."""
    lines = []
    for answer in record(answers).values() or items(answers):
        chosen = record(answer).get("answers", answer)
        lines.append(string(chosen) or ", ".join(map(string, items(chosen))))
    return "\n".join(lines)


def _paths(names: Iterable[str], cwd: str) -> tuple[str, ...]:
    """Return `names` as absolute paths, since a hook and a transcript may name one file in different ways."""
    known = os.path.isabs(cwd := with_slashes(cwd))
    return tuple(
        with_slashes(os.path.normpath(os.path.join(cwd, name)) if known and not os.path.isabs(name) else name)
        for name in map(with_slashes, names)
        if name
    )


def _plain(tool: str) -> str:
    return tool.lower().replace("_", "")


def _command(result: Event, arguments: Record) -> Event | None:
    command = command_line(arguments.get("command") or arguments.get("cmd")).strip()
    if command.startswith(("apply_patch", "applypatch")) and (patch := _patch(result, {"input": command})):
        return patch
    background = result.background or any(arguments.get(key) is True for key in ("run_in_background", "is_background"))
    name = first(arguments, "description", "explanation")
    event = result._replace(type=COMMAND, text=command, name=name, background=background and not result.failed)
    return event if command else None


def _edit(result: Event, arguments: Record) -> Event | None:
    files = _paths([first(arguments, *_FILE_KEYS, "path")], result.cwd)
    edits = records(arguments.get("edits")) or [arguments]
    tool = _plain(result.name)
    replaced = "\n".join(first(edit, *_REPLACED_KEYS) for edit in edits)
    event = result._replace(
        type=EDIT,
        name="create" if tool in _WRITERS else "delete" if tool in _DELETERS else "edit",
        files=files,
        text="\n".join(first(edit, *_WRITTEN_KEYS) for edit in edits),
        output=result.output if result.failed else replaced,
    )
    return event if files else None


def _patch(result: Event, arguments: Record) -> Event | None:
    lines = first(arguments, "input", "command", "patchText", "patch").split("\n")
    kinds: dict[str, str] = {}
    for line in lines:
        if line.startswith("*** "):
            for heading, kind in (*_PATCH_HEADINGS.items(), (_PATCH_MOVE, "edit")):
                if line.startswith(heading):
                    kinds[line.removeprefix(heading).strip()] = kind
    return edit_event(result, kinds, lines) if kinds else None


def _plan(result: Event, arguments: Record) -> Event | None:
    steps = [
        _TODO_MARKS.get(string(step.get("status")), "- [ ] {}").format(text)
        for step in records(arguments.get("todos") or arguments.get("plan"))
        if (text := first(step, "content", "step", "description"))
    ]
    text = "\n".join(steps) or string(arguments.get("plan")).strip()
    return result._replace(type=PLAN, text=text, output="") if text else None


def _question(result: Event, arguments: Record) -> Event | None:
    asked = (first(question, "question", "prompt") for question in records(arguments.get("questions")) or [arguments])
    text = "\n".join(filter(None, asked))
    return result._replace(type=QUESTION, text=text) if text else None


def _skill(result: Event, arguments: Record) -> Event | None:
    # What comes back is the skill's own instructions, and no result.
    name = first(arguments, "skill", "name", "command")
    return result._replace(type=SKILL, name=name, output="") if name else None


_CONVERTERS: dict[str, Callable[[Event, Record], Event | None]] = {
    name: convert
    for convert, names in (
        (_command, "bash powershell shell runshellcommand execcommand shellcommand container.exec runterminalcmd"),
        (_command, "runcommand"),
        (_edit, "edit multiedit write notebookedit replace writefile strreplace searchreplace editfile editnotebook"),
        (_edit, "delete deletefile create writetofile replacefilecontent multireplacefilecontent"),
        (_patch, "applypatch patch"),
        (_plan, "todowrite writetodos updateplan exitplanmode createplan"),
        (_question, "askuserquestion askuser question requestuserinput askquestion"),
        (_skill, "skill activateskill"),
    )
    for name in names.split()
}
