"""Run every verb in the given projects, before `init` and after it, and report what reached outside them.

It is a program of its own because an audit hook, which sees each file that Python opens, cannot be taken off again.
"""

import json
import os
import sys
from contextlib import suppress
from pathlib import Path

from memlore import Memory
from memlore.errors import MemloreError
from memlore.hooks.handler import respond
from memlore.hosts.claude_code import hooks
from memlore.hosts.registry import host_settings
from memlore.hosts.settings import Scope
from memlore.install.connect import connect, disconnect

FILE_EVENTS = ("open", "os.scandir", "os.listdir", "os.mkdir", "os.chmod", "os.utime", "sqlite3.connect")
HOOK_EVENTS = {
    "SessionStart": {"source": "startup"},
    "UserPromptSubmit": {"prompt": "Remember that the harbour closes at dusk"},
    "PostToolUse": {"tool_name": "Bash", "tool_input": {"command": "make"}, "tool_response": {"stdout": "ok\n" * 600}},
    "Stop": {"last_assistant_message": "The build passes."},
}


def verbs(memory):
    return [
        lambda: memory.remember("The API listens on port 9090", to="project"),
        lambda: memory.remember("The API listens on port 9091", to="project"),
        lambda: memory.remember("My locker is heron-7", to="user"),
        lambda: memory.remember("Decided: the gate code is heron-8", to="scratch"),
        lambda: memory.remember("The safe is behind heron-9", to="decisions", private=True),
        lambda: memory.remember("Never push on Fridays", to="rules"),
        lambda: memory.remember("The tide API omits the offset", to="gotchas"),
        lambda: memory.compact(keep=[]),
        lambda: memory.search("canary harbour", mode="keyword"),
        lambda: [memory.show(item.id) for item in memory.list()[:8]],
        memory.context,
        memory.status,
        memory.review,
        memory.maintain,
        memory.backup,
        memory.restore,
        memory.plan,
        lambda: memory.import_files(memory.root),
        memory.import_history,
        lambda: memory.forget(text="canary"),
    ]


def visit(project, said):
    def attempt(step):
        try:
            said.append(repr(result := step()))
        except MemloreError as refusal:
            said.append(str(refusal))
            return None
        return result

    for opening in (Memory.open, Memory.init):
        if memory := attempt(lambda opening=opening: opening(project, on_warning=said.append)):
            with memory:
                for verb in verbs(memory):
                    attempt(verb)
        for event, fields in HOOK_EVENTS.items():
            call = hooks.parse({"hook_event_name": event, "session_id": "s", "cwd": project, **fields}, {})
            said.append(respond(call, False, said.append))
    for change in (connect, disconnect):
        attempt(lambda change=change: change(list(host_settings().values()), Scope(Path(project))))


def main(outside, *projects):
    reached, programs, said = set(), set(), []

    def audit(event, arguments):
        if event == "subprocess.Popen":
            programs.add(arguments[1][0])
        elif event in FILE_EVENTS and isinstance(arguments[0], str | os.PathLike):
            follows = event != "open" or not arguments[2] & (os.O_NOFOLLOW | os.O_EXCL)
            with suppress(ValueError):
                if follows and os.path.realpath(arguments[0]).startswith(outside):
                    reached.add(f"{event} {arguments[0]}")

    sys.addaudithook(audit)
    for project in projects:
        visit(project, said)
    print(json.dumps({"reached": sorted(reached), "programs": sorted(programs), "said": said}))


if __name__ == "__main__":
    main(*sys.argv[1:])
