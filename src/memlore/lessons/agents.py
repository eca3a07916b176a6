"""Ask Claude Code, Codex or any command for one answer, within a deadline and with nothing left running."""

from __future__ import annotations

import json
import os
import re
import shutil
import subprocess
import tempfile
import time
import tomllib
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, Protocol

import tomlkit

from memlore.capture.cleaning import safe_start
from memlore.entry import short_hash
from memlore.errors import ConfigError, LearnError
from memlore.files.document import read_document
from memlore.files.host_memory import claude_projects
from memlore.files.spool import read_json
from memlore.lessons.answer import MAX_ANSWER_BYTES, SCHEMA, STILL_WAITING, BadAnswerError
from memlore.lessons.request import Request
from memlore.settings import LearnSettings
from memlore.system import process_group
from memlore.text.excerpts import one_line
from memlore.transcripts.values import Record, first, parsed, record, records

_QUESTION_SECONDS = 30
_POLL_SECONDS = 0.05
# A host wraps the answer in its own report, and Codex lists its models at length.
_MAX_OUTPUT_BYTES = 16 * MAX_ANSWER_BYTES
_NOT_EXECUTABLE = (126, 127)
# How providers say that the allowance is used up, and that a request is too much for the model.
_QUOTA = re.compile(r"quota|(?:usage|rate|spend\w*)[ _-]?limit|hit your \w* ?limit|credit balance|\b429\b", re.I)
_TOO_LONG = re.compile(r"too (?:long|large)|context (?:window|length)|error_max_", re.I)


class QuotaError(LearnError):
    """The account's allowance is used up."""


class Route(NamedTuple):
    """Where a call goes. `account` is a hash, and a `metered` call is billed by use."""

    agent: str
    name: str
    account: str
    metered: bool = False


class Reply(NamedTuple):
    """`tokens` is 0 where the model did not count them."""

    text: str
    tokens: int = 0


class Agent(Protocol):
    def route(self) -> Route:
        """Where a call would go now. It sends nothing."""

    def ask(self, request: Request) -> Reply: ...


class _Done(NamedTuple):
    code: int
    output: str
    errors: str


class Command:
    """A shell command that reads the request and prints the answer. Without a `folder` it runs in an empty one."""

    def __init__(self, command: str, settings: LearnSettings, folder: Path | None = None) -> None:
        self._command = command
        self._settings = settings
        self._folder = folder
        self._name = f"the command `{one_line(safe_start(command, 200), 80)}`"

    def route(self) -> Route:
        return Route("command", self._name, short_hash(self._command))

    def ask(self, request: Request) -> Reply:
        done = _run(self._name, self._command, self._settings.timeout, request.text, folder=self._folder)
        if done.code in _NOT_EXECUTABLE:
            raise LearnError(f"memlore cannot run {self._name}: {_said(done.errors)} {STILL_WAITING}")
        if done.code or "{" not in done.output:
            _check_quota(self._name, f"{done.errors}\n{done.output}")
        if done.code:
            said = _said(done.errors or done.output)
            raise BadAnswerError(f"There is no answer, since {self._name} exited with {done.code}: {said}")
        return Reply(done.output)


class ClaudeCode:
    title = "Claude Code"
    program = "claude"
    _SWITCHES = (
        "--safe-mode", "--tools", "", "--strict-mcp-config", "--disable-slash-commands", "--no-session-persistence",
        "--output-format", "json", "--max-budget-usd", "0.5",
    )  # fmt: skip

    def __init__(self, settings: LearnSettings) -> None:
        self._settings = settings

    def route(self) -> Route:
        status = record(parsed(_question(self.title, [self.program, "auth", "status"]).output.encode()))
        if status.get("loggedIn") is not True:
            raise LearnError("Claude Code is not logged in. Run `claude auth login`.")
        configured = record(record(read_json(claude_projects().with_name("settings.json"))).get("env"))
        variables = {**os.environ, **configured}
        server = first(variables, "ANTHROPIC_BASE_URL")
        key = first(variables, "ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN")
        method, provider = first(status, "authMethod"), first(status, "apiProvider")
        metered = bool(key or status.get("apiKeySource")) or method not in ("claude.ai", "oauth_token")
        account = (method, provider, server, key, first(status, "email"), first(status, "orgId"))
        name = _host_of(server) or (provider if provider not in ("", "firstParty") else "Anthropic")
        return _route("claude-code", f"{self.title}, which sends to {name}", account, metered)

    def ask(self, request: Request) -> Reply:
        _check_switches(self.title, [self.program], [*self._SWITCHES, "--json-schema", "--system-prompt"])
        # Without a model's name it would take the user's own, which may be billed apart.
        command = [self.program, "-p", *self._SWITCHES, "--max-turns", "3", "--model", self._settings.model or "haiku"]
        command += ["--system-prompt", request.instructions, "--json-schema", json.dumps(SCHEMA)]
        variables = {"CLAUDE_CODE_DISABLE_ATTACHMENTS": "1", "CLAUDE_CODE_MAX_RETRIES": "1"}
        done = _run(self.title, command, self._settings.timeout, request.body, variables)
        result = record(parsed(done.output.encode()))
        if done.code or result.get("is_error") or not result:
            raise _failure(self.title, first(result, "result", "subtype") or done.errors or done.output)
        counted = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens", "output_tokens")
        answer = result.get("structured_output")
        return Reply(json.dumps(answer) if answer else first(result, "result"), _sum(result.get("usage"), counted))


class Codex:
    title = "Codex"
    program = "codex"
    _SWITCHES = ("--ephemeral", "--ignore-user-config", "--ignore-rules", "--skip-git-repo-check", "--json")
    _FEATURES_OFF = (
        "hooks", "memories", "plugins", "apps", "shell_tool", "unified_exec", "view_image", "multi_agent",
        "image_generation", "goals", "sleep_tool", "tool_suggest", "browser_use", "computer_use",
        "unbounded_connection_retries",
    )  # fmt: skip
    _SETTINGS: Mapping[str, object] = {
        "agents.enabled": False, "approval_policy": "never", "web_search": "disabled", "project_doc_max_bytes": 0,
        "skills.include_instructions": False, "model_reasoning_effort": "low",
    }  # fmt: skip
    # The user's other settings are ignored, but without these a call would go to another provider or account.
    _KEPT = ("model_provider", "openai_base_url", "chatgpt_base_url", "cli_auth_credentials_store")

    def __init__(self, settings: LearnSettings) -> None:
        self._settings = settings

    def route(self) -> Route:
        config = _codex_config()
        name = first(config, "model_provider") or "openai"
        provider = record(record(config.get("model_providers")).get(name))
        if provider.keys() & {"experimental_bearer_token", "http_headers"}:
            raise LearnError(
                f"Codex's provider {name} has a key or headers in its settings, which memlore would have to pass on a "
                "command line. Use env_key there, or set command under [learn]."
            )
        server = first(provider, "base_url") or first(config, "openai_base_url", "chatgpt_base_url")
        key = os.environ.get(first(provider, "env_key") or "CODEX_API_KEY", "")
        metered = bool(key) or (name not in ("openai", "ollama", "lmstudio") and not _is_local(server))
        if not key and (name == "openai" or provider.get("requires_openai_auth")):
            status = _question(self.title, [self.program, "login", "status"])
            if status.code:
                raise LearnError("Codex is not logged in. Run `codex login`.")
            metered = "ChatGPT" not in status.output + status.errors
        told = f"{self.title}, which sends to {_host_of(server) or ('OpenAI' if name == 'openai' else name)}"
        return _route("codex", told, (name, server, key), metered)

    def ask(self, request: Request) -> Reply:
        _check_switches(self.title, [self.program, "exec"], [*self._SWITCHES, "--output-schema"])
        with tempfile.TemporaryDirectory(prefix="memlore-") as folder:
            instructions, schema = Path(folder, "instructions.md"), Path(folder, "schema.json")
            instructions.write_text(request.instructions, encoding="utf-8")
            schema.write_text(json.dumps(_strict(SCHEMA)), encoding="utf-8")
            command = [self.program, "exec", *self._SWITCHES, "-s", "read-only", "--output-schema", str(schema)]
            for name, value in {**self._overrides(), "model_instructions_file": str(instructions)}.items():
                command += ["-c", f"{name}={_toml(value)}"]
            done = _run(self.title, [*command, "-"], self._settings.timeout, request.body)
        events = records([parsed(line.encode()) for line in done.output.split("\n")])
        ended = next((event for event in events if event.get("type") == "turn.completed"), None)
        if done.code or ended is None:
            said = [first(record(event.get("error")), "message") or first(event, "message") for event in events]
            raise _failure(self.title, next(filter(None, reversed(said)), done.errors))
        items = (record(event.get("item")) for event in reversed(events))
        text = next((first(item, "text") for item in items if item.get("type") == "agent_message"), "")
        return Reply(text, _sum(ended.get("usage"), ("input_tokens", "output_tokens")))

    def _overrides(self) -> dict[str, object]:
        # A feature that this version does not know is an error.
        listed = _question(self.title, [self.program, "features", "list"]).output.split("\n")
        known = {line.partition(" ")[0] for line in listed}
        if "hooks" not in known:
            raise LearnError(f"This version of Codex cannot switch its hooks off. Update it. {STILL_WAITING}")
        config = _codex_config()
        overrides = {**self._SETTINGS, **{f"features.{name}": False for name in self._FEATURES_OFF if name in known}}
        overrides |= {name: config[name] for name in self._KEPT if name in config}
        name = first(config, "model_provider") or "openai"
        if provider := record(config.get("model_providers")).get(name):
            overrides["model_providers"] = {name: provider}
        model = self._settings.model or (self._small_model() if name == "openai" else "") or first(config, "model")
        return overrides | ({"model": model} if model else {})

    def _small_model(self) -> str:
        listing = parsed(_question(self.title, [self.program, "debug", "models", "--bundled"]).output.encode())
        names = (first(model, "slug") for model in records(record(listing).get("models")))
        return next((name for name in names if name.endswith("-luna")), "")


AGENTS: Mapping[str, type[ClaudeCode | Codex]] = {"claude-code": ClaudeCode, "codex": Codex}


def installed_agents() -> list[str]:
    return [name for name, agent in AGENTS.items() if shutil.which(agent.program)]


def _route(agent: str, name: str, account: Sequence[str], metered: bool) -> Route:
    paid = "billed to an API key" if metered else "within your plan's limits"
    return Route(agent, f"{name}, {paid}", short_hash(agent, str(metered), *account), metered)


def _host_of(url: str) -> str:
    return url.partition("://")[2].partition("/")[0].rpartition("@")[2]


def _is_local(url: str) -> bool:
    return re.fullmatch(r"(?:localhost|127\.0\.0\.1|\[::1\])(?::\d+)?", _host_of(url)) is not None


def _codex_config() -> Record:
    path = Path(os.environ.get("CODEX_HOME") or "~/.codex", "config.toml").expanduser()
    try:
        config = tomllib.loads(read_document(path).text)
    except tomllib.TOMLDecodeError as error:
        raise ConfigError(f"{path} is not valid TOML: {error}.") from error
    return {**config, **record(record(config.get("profiles")).get(first(config, "profile")))}


def _toml(value: object) -> str:
    if isinstance(value, dict):
        return "{" + ",".join(f"{json.dumps(name)}={_toml(each)}" for name, each in value.items()) + "}"
    return str(tomlkit.item(value).as_string())


def _strict(schema: object) -> object:
    """OpenAI takes only a schema in which every key is required."""
    if not isinstance(schema, dict):
        return schema
    inner = {name: _strict(value) for name, value in schema.items()}
    closed = {"required": list(schema.get("properties", ())), "additionalProperties": False}
    return inner | closed if schema.get("type") == "object" else inner


def _sum(usage: object, names: Sequence[str]) -> int:
    return sum(count for name in names if isinstance(count := record(usage).get(name), int))


def _check_switches(title: str, program: list[str], switches: Sequence[str]) -> None:
    """They keep hooks, tools and the saved session away, so a call is never made without one."""
    listed = _question(title, [*program, "--help"]).output
    if missing := [switch for switch in switches if switch.startswith("--") and switch not in listed]:
        raise LearnError(f"This version of {title} has no {missing[0]}. Update it. {STILL_WAITING}")


def _check_quota(title: str, said: str) -> None:
    if line := next((line for line in said.split("\n") if _QUOTA.search(line)), None):
        raise QuotaError(f"The quota of {title} is used up: {_said(line)} {STILL_WAITING}")


def _failure(title: str, said: str) -> LearnError:
    _check_quota(title, said)
    message = f"{title} gave no answer: {_said(said)}"
    return BadAnswerError(message) if _TOO_LONG.search(said) else LearnError(f"{message} {STILL_WAITING}")


def _said(text: str) -> str:
    last = safe_start(text, _MAX_OUTPUT_BYTES).strip().rpartition("\n")[2]
    return f"“{one_line(last, 300)}”." if last else "it said nothing."


def _question(title: str, command: list[str]) -> _Done:
    try:
        return _run(title, command, _QUESTION_SECONDS)
    except BadAnswerError as error:
        raise LearnError(f"`{' '.join(command)}` hangs or does not stop printing. {STILL_WAITING}") from error


def _run(
    title: str,
    command: str | list[str],
    seconds: float,
    given: str = "",
    variables: Mapping[str, str] | None = None,
    folder: Path | None = None,
) -> _Done:
    """Files without a name stand in for pipes, which a stray child could hold open."""
    environment = {**os.environ, **(variables or {}), "MEMLORE_LEARNING": "1"}
    # A hook inherits these from its session, and Claude Code would take the call for a part of that.
    for name in ("CLAUDECODE", "CLAUDE_CODE_ENTRYPOINT", "CLAUDE_CODE_SESSION_ID", "CLAUDE_PROJECT_DIR"):
        environment.pop(name, None)
    with (
        tempfile.TemporaryDirectory(prefix="memlore-", ignore_cleanup_errors=True) as empty,
        tempfile.TemporaryFile() as source,
        tempfile.TemporaryFile() as output,
        tempfile.TemporaryFile() as errors,
        process_group() as group,
    ):
        source.write(given.encode())
        source.seek(0)
        try:
            process = subprocess.Popen(
                command, shell=isinstance(command, str), stdin=source, stdout=output, stderr=errors,
                cwd=folder or empty, env=environment, process_group=group,
            )  # fmt: skip
        except OSError as error:
            raise LearnError(f"memlore cannot run {title}: {error.strerror}. {STILL_WAITING}") from error
        try:
            code = _waited(title, process, seconds, (output.fileno(), errors.fileno()))
        finally:
            process.kill()
            process.wait()
        output.seek(0)
        errors.seek(0)
        return _Done(code, *(file.read(_MAX_OUTPUT_BYTES).decode(errors="replace") for file in (output, errors)))


def _waited(title: str, process: subprocess.Popen[bytes], seconds: float, outputs: Sequence[int]) -> int:
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        with suppress(subprocess.TimeoutExpired):
            process.wait(_POLL_SECONDS)
        if any(os.fstat(output).st_size > _MAX_OUTPUT_BYTES for output in outputs):
            raise BadAnswerError(f"The answer is too large: {title} printed more than {_MAX_OUTPUT_BYTES >> 20} MB.")
        if process.returncode is not None:
            return process.returncode
    raise BadAnswerError(f"memlore stopped {title}, which gave no answer in {seconds:g} s (timeout under [learn]).")
