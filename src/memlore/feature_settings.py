"""The sections of the user's `config.toml` that belong to one feature each, and that most hooks do not read."""

from pathlib import Path
from typing import NamedTuple

from memlore.errors import ConfigError
from memlore.settings import parse_toml

_LONGEST_TIMEOUT = 600
_LONGEST_CALL = 3600


class TeamSettings(NamedTuple):
    """`[team]` in the user's `config.toml`. Without a `url`, libpq's variables name the server."""

    url: str = ""
    timeout: float = 3.0
    """The seconds that a search waits for the server."""
    findings: bool = False

    def __repr__(self) -> str:
        # The address may hold a password.
        return f"TeamSettings(timeout={self.timeout}, findings={self.findings})"


class LearnSettings(NamedTuple):
    """`[learn]` in the user's `config.toml`."""

    command: str = ""
    model: str = ""
    """The model that Claude Code or Codex is to use, in place of its small one."""
    timeout: float = 300
    """The seconds that one call may take."""
    daily_tokens: int = 100_000
    """Past this, in all projects together, the background makes no further call that day."""
    api_key: bool = False
    """Calls may be billed to an API key."""


class AgentSettings(NamedTuple):
    """`[agents]` in the user's `config.toml`."""

    all_projects: bool = False
    """An agent may search and read this user's other projects."""


def parse_team_settings(text: str, path: Path) -> TeamSettings:
    """Read `[team]` by itself, so that a mistake there stops nothing else. No error quotes a value."""
    table = parse_toml(text, path).get("team", {})
    if not isinstance(table, dict) or not set(table) <= set(TeamSettings._fields):
        raise ConfigError(f"{path}: [team] takes the keys {', '.join(TeamSettings._fields)}.")
    url, timeout, findings = TeamSettings(**table)
    if not isinstance(url, str):
        raise ConfigError(f'{path}: team.url must be in quotes, such as "postgresql://me@db.example.com/memory".')
    if type(timeout) not in (int, float) or not 0 < timeout <= _LONGEST_TIMEOUT:
        raise ConfigError(f"{path}: team.timeout must be a number of seconds, above 0 and up to {_LONGEST_TIMEOUT}.")
    if not isinstance(findings, bool):
        raise ConfigError(f"{path}: team.findings must be true or false.")
    return TeamSettings(url, timeout, findings)


def parse_learn_settings(text: str, path: Path) -> LearnSettings:
    """Read `[learn]` by itself, so that a mistake there stops nothing else."""
    table = parse_toml(text, path).get("learn", {})
    if not isinstance(table, dict) or not set(table) <= set(LearnSettings._fields):
        raise ConfigError(f"{path}: [learn] takes the keys {', '.join(LearnSettings._fields)}.")
    settings = LearnSettings(**table)
    if not (isinstance(settings.command, str) and isinstance(settings.model, str)):
        raise ConfigError(f"{path}: learn.command and learn.model must be in quotes.")
    if type(settings.timeout) not in (int, float) or not 0 < settings.timeout <= _LONGEST_CALL:
        raise ConfigError(f"{path}: learn.timeout must be a number of seconds, above 0 and up to {_LONGEST_CALL}.")
    if type(settings.daily_tokens) is not int or settings.daily_tokens < 0:
        raise ConfigError(f"{path}: learn.daily_tokens must be a whole number from 0.")
    if not isinstance(settings.api_key, bool):
        raise ConfigError(f"{path}: learn.api_key must be true or false.")
    return settings


def parse_agent_settings(text: str, path: Path) -> AgentSettings:
    """Read `[agents]` by itself, so that a mistake there stops nothing else."""
    table = parse_toml(text, path).get("agents", {})
    if (
        not isinstance(table, dict)
        or set(table) - {"all_projects"}
        or type(table.get("all_projects", False)) is not bool
    ):
        raise ConfigError(f"{path}: [agents] takes one key, all_projects, which is true or false.")
    return AgentSettings(**table)
