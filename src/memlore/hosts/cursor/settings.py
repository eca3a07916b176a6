"""Cursor's settings files, as its documentation describes them."""

from __future__ import annotations

from pathlib import Path

from memlore.hosts.settings import (
    HOOK_SECONDS,
    SERVER_SCRIPT,
    HostSettings,
    JsonHooks,
    JsonServer,
    Part,
    Scope,
    hook_command,
    skills_in,
)

_EVENTS = (
    "sessionStart",
    "beforeSubmitPrompt",
    "postToolUse",
    "postToolUseFailure",
    "afterFileEdit",
    "afterAgentResponse",
    "stop",
    "subagentStop",
    "preCompact",
    "sessionEnd",
)
# An editor need not start a server in the project. Where Cursor leaves the variable as it is, `cd` does nothing.
_SERVER = {"command": "sh", "args": ["-c", f'cd "$1" 2>/dev/null; {SERVER_SCRIPT}', "sh", "${workspaceFolder}"]}


def _user_folder() -> Path:
    return Path.home() / ".cursor"


def _parts(scope: Scope) -> list[Part]:
    folder = scope.top / ".cursor"
    # Cursor runs the hooks of both scopes, so the hook has to know which one it is.
    handler = {"command": hook_command("cursor --user" if scope.user else "cursor"), "timeout": HOOK_SECONDS}
    return [
        JsonHooks(folder / "hooks.json", dict.fromkeys(_EVENTS, handler), grouped=False, required={"version": 1}),
        JsonServer(folder / "mcp.json", _SERVER),
        *skills_in(scope.top / ".agents"),
    ]


def _next_steps(scope: Scope) -> list[str]:
    return ["Restart Cursor, trust the workspace, and check in its settings that the MCP server memlore is on."]


SETTINGS = HostSettings("cursor", "Cursor", ("cursor", "cursor-agent"), _user_folder, _parts, _next_steps, lambda _: ())
