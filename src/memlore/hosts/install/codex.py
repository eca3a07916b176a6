"""Codex's settings files, and the trust that it wants for each hook."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path

from memlore.files.checkout import find_checkout
from memlore.files.document import read_document
from memlore.hosts.install.host import Host, Obstacle, Part, Scope, moved_by
from memlore.hosts.install.json_parts import HOOK_SECONDS, SERVER_ENTRY, SERVER_NAME, JsonHooks, read_json
from memlore.hosts.install.json_tree import dig
from memlore.hosts.install.launcher import hook_command
from memlore.hosts.install.own_files import skills_in
from memlore.hosts.install.toml_parts import TomlServer, read_toml

_EVENTS = (
    "SessionStart",
    "SubagentStart",
    "UserPromptSubmit",
    "PreToolUse",
    "PostToolUse",
    "Stop",
    "SubagentStop",
    "PreCompact",
    "SessionEnd",
)
_MATCHERS = {"PreToolUse": "apply_patch"}
# Codex allows this event no more.
_TIMEOUTS = {"SessionEnd": 3}
# Codex hides all but a few variables from a server, which would then use another data folder than the hooks.
_SERVER = {
    **SERVER_ENTRY,
    "env_vars": [
        *(f"MEMLORE_{name}" for name in ("HOME", "MODEL", "MODELS", "WORKER")),
        "XDG_DATA_HOME",
    ],
}
_REVIEW = "Start `codex` and trust each of memlore's hooks when it asks. Until then it skips them silently."
_WORD_START = re.compile(r"(?<=[a-z])(?=[A-Z])")


def _user_folder() -> Path:
    return moved_by("CODEX_HOME", Path.home() / ".codex")


def _folder(scope: Scope) -> Path:
    return _user_folder() if scope.user else scope.root / ".codex"


def _hooks(scope: Scope) -> JsonHooks:
    # Codex runs the hooks of both scopes, so the hook has to know which one it is.
    command = hook_command("codex --user" if scope.user else "codex")
    handlers = {
        event: {"type": "command", "command": command, "timeout": _TIMEOUTS.get(event, HOOK_SECONDS)}
        for event in _EVENTS
    }
    return JsonHooks(_folder(scope) / "hooks.json", handlers, _MATCHERS)


def _parts(scope: Scope) -> list[Part]:
    return [_hooks(scope), TomlServer(_folder(scope) / "config.toml", _SERVER), *skills_in(scope.top / ".agents")]


def _next_steps(scope: Scope) -> list[str]:
    return [_REVIEW if scope.user else _REVIEW.replace("and trust", "in the project, trust the folder, and trust")]


def _obstacles(scope: Scope) -> Iterator[Obstacle]:
    user_path = _user_folder() / "config.toml"
    user = read_toml(user_path)
    for path in dict.fromkeys((user_path, _folder(scope) / "config.toml")):
        settings = read_toml(path) if scope.may_read(path) else None
        if dig(settings, "features", "hooks") is False:
            yield Obstacle(f"{path} disables all hooks.", "Remove `hooks = false` from its [features].")
        if dig(settings, "mcp_servers", SERVER_NAME, "enabled") is False:
            yield Obstacle(f"{path} disables the MCP server.", "Remove `enabled = false` from [mcp_servers.memlore].")
    if not scope.user and not _is_trusted(scope.root, user):
        yield Obstacle(f"Codex does not trust {scope.root} yet.", "Start `codex` there and trust the folder.", False)
    states = {event: dig(user, "hooks", "state", key) for event, key in _trust_keys(_hooks(scope))}
    if waiting := [event for event, state in states.items() if not dig(state, "trusted_hash")]:
        yield Obstacle(f"Codex does not trust these hooks yet: {', '.join(waiting)}.", _REVIEW, False)
    if disabled := [event for event, state in states.items() if dig(state, "enabled") is False]:
        yield Obstacle(
            f"{user_path} disables these hooks: {', '.join(disabled)}.", "Turn them on with /hooks in Codex."
        )


def _is_trusted(root: Path, settings: object) -> bool:
    checkout = find_checkout(root)
    folders = (root, checkout.root, checkout.main) if checkout else (root,)
    return any(dig(settings, "projects", str(folder), "trust_level") == "trusted" for folder in folders)


def _trust_keys(hooks: JsonHooks) -> Iterator[tuple[str, str]]:
    """Each hook's event, and the name under which Codex records the user's answer."""
    if read_json(hooks.path) is not None:
        for _, event, group, _, index in hooks.routes(read_document(hooks.path).raw):
            yield str(event), f"{hooks.path}:{_WORD_START.sub('_', str(event)).lower()}:{group}:{index}"


HOST = Host("codex", "Codex", ("codex",), _user_folder, _parts, _next_steps, _obstacles)
