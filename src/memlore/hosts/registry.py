"""The hosts that memlore knows. Adding one takes a folder beside this file, and a line in `HOSTS`.

A host's modules load only when they are asked for, so a hook pays for its own host alone.
"""

from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple, cast

if TYPE_CHECKING:
    from collections.abc import Iterator, Mapping, Sequence
    from pathlib import Path
    from typing import Protocol

    from memlore.feature_settings import LearnSettings
    from memlore.hosts.headless import Agent
    from memlore.hosts.hook_call import HookCall
    from memlore.hosts.memory_folder import MemoryFolder
    from memlore.hosts.past_sessions import PastSession
    from memlore.hosts.settings import HostSettings
    from memlore.hosts.transcripts import LineReader

    class Hooks(Protocol):
        """A host's `hooks.py`."""

        def parse(self, payload: object, environ: Mapping[str, str]) -> HookCall | None: ...

        def reply(self, call: HookCall, context: str) -> str: ...

    class Transcript(Protocol):
        """A host's `transcript.py`."""

        Reader: type[LineReader]

        def past_sessions(self, roots: list[Path]) -> Iterator[PastSession]: ...


class Host(NamedTuple):
    """One host, and the way to its modules. `name` is what commands take, and with `_` for `-` its folder."""

    name: str
    instruction_files: tuple[str, ...] = ()
    """The project's files that it gives its model by itself. None loads a workspace's SOUL.md or USER.md."""
    rule_places: tuple[str, ...] = ()
    """Further files and folders of rules that it loads, and that sessions in other hosts can be reminded of."""
    program: str = ""
    """The name of its process, where that does not begin as `name` does."""
    announces_compaction: bool = True
    """A hook follows a compaction. If none does, the next one that reaches the model restores."""
    announces_end: bool = True
    """A hook tells when the user leaves a session. If none does, the start of another in the same process does."""
    session_variables: tuple[str, ...] = ()
    """The environment variables, best first, in which it names the session to a command that it runs."""
    runs_both_scopes: bool = False
    """It may run more than one of the project's hook, the user's and the plugin's."""
    keeps_memory: bool = False
    """It has a `memory.py`, which says where it keeps a memory of its own."""
    answers_headless: bool = False
    """It has a `headless.py`, through which `learn` can ask it."""

    def hooks(self) -> "Hooks":
        return cast("Hooks", self._module("hooks"))

    def transcript(self) -> "Transcript":
        return cast("Transcript", self._module("transcript"))

    def settings(self) -> "HostSettings":
        return cast("HostSettings", vars(self._module("settings"))["SETTINGS"])

    def headless(self, settings: "LearnSettings") -> "Agent":
        return cast("Agent", vars(self._module("headless"))["Headless"](settings))

    def memory_folders(self, roots: "Sequence[Path]") -> "list[MemoryFolder]":
        """The folders in which its own memory of the projects at `roots` would be."""
        return vars(self._module("memory"))["memory_folders"](roots) if self.keeps_memory else []

    def _module(self, part: str) -> object:
        return import_module(f"memlore.hosts.{self.name.replace('-', '_')}.{part}")


_CLAUDE_FILES = ("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md")
HOSTS = {
    host.name: host
    for host in (
        Host(
            "claude-code",
            _CLAUDE_FILES,
            session_variables=("CLAUDE_CODE_SESSION_ID",),
            runs_both_scopes=True,
            keeps_memory=True,
            answers_headless=True,
        ),
        Host(
            "codex",
            ("AGENTS.md",),
            session_variables=("CODEX_SESSION_ID", "CODEX_THREAD_ID"),
            runs_both_scopes=True,
            keeps_memory=True,
            answers_headless=True,
        ),
        Host(
            "gemini",
            ("GEMINI.md",),
            announces_compaction=False,
            session_variables=("GEMINI_SESSION_ID",),
            runs_both_scopes=True,
        ),
        Host("opencode", ("AGENTS.md",), announces_end=False, session_variables=("OPENCODE_SESSION_ID",)),
        Host("cursor", ("AGENTS.md",), announces_compaction=False, announces_end=False, runs_both_scopes=True),
        Host(
            "copilot",
            ("AGENTS.md", "CLAUDE.md", "GEMINI.md"),
            rule_places=(".github/copilot-instructions.md", ".github/instructions"),
            announces_compaction=False,
            session_variables=("COPILOT_AGENT_SESSION_ID",),
            runs_both_scopes=True,
        ),
        Host(
            "antigravity",
            ("AGENTS.md", "GEMINI.md"),
            rule_places=(".agents/rules",),
            program="agy",
            announces_compaction=False,
            announces_end=False,
            runs_both_scopes=True,
        ),
    )
}
INSTRUCTION_FILES = tuple(dict.fromkeys(name for host in HOSTS.values() for name in host.instruction_files))
SKILLS = ("memory-search", "memory-compact", "memory-learn")
"""The skills that every host is given. Their texts are in `skills/`."""


def host_settings() -> "dict[str, HostSettings]":
    """What the installer knows of each host, by its name."""
    return {name: host.settings() for name, host in HOSTS.items()}


def is_agents_shell(environ: "Mapping[str, str]") -> bool:
    """Whether a host has marked this environment as that of a command which its agent runs."""
    marks = ("CLAUDECODE", "CODEX_THREAD_ID", "CODEX_SANDBOX", "GEMINI_CLI", "OPENCODE", "CURSOR_AGENT")
    sessions = (name for host in HOSTS.values() for name in host.session_variables)
    return any(map(environ.get, (*marks, "COPILOT_CLI", "ANTIGRAVITY_AGENT", *sessions)))
