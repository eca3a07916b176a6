"""Ask a host or any command for one answer, within a deadline and with nothing left running."""

from __future__ import annotations

import json
import os
import re
import subprocess
import tempfile
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, Protocol

from memlore.entry import short_hash
from memlore.errors import LearnError
from memlore.feature_settings import LearnSettings
from memlore.hosts.json_values import Record, record
from memlore.redaction.redact import safe_start
from memlore.system.processes import process_group
from memlore.text.excerpts import one_line

MAX_ANSWER_BYTES = 256 * 1024
_QUESTION_SECONDS = 30
_POLL_SECONDS = 0.05
# A host wraps the answer in its own report, and Codex lists its models at length.
_MAX_OUTPUT_BYTES = 16 * MAX_ANSWER_BYTES
_NOT_EXECUTABLE = (126, 127)
# How providers say that the allowance is used up, and that a request is too much for the model.
_QUOTA = re.compile(r"quota|(?:usage|rate|spend\w*)[ _-]?limit|hit your \w* ?limit|credit balance|\b429\b", re.I)
_TOO_LONG = re.compile(r"too (?:long|large)|context (?:window|length)|error_max_", re.I)
STILL_WAITING = "Nothing was stored, and the sessions still wait."


class BadAnswerError(LearnError):
    """The answer as a whole cannot be used. Another batch of sessions may fare better."""


class QuotaError(LearnError):
    """The account's allowance is used up."""


class Request(NamedTuple):
    """What a model is asked. `body` is the user's data, and `instructions` say what to do with it."""

    instructions: str
    body: str
    schema: Record

    @property
    def text(self) -> str:
        return f"{self.instructions}\nIts schema: {json.dumps(self.schema, separators=(',', ':'))}\n\n{self.body}"


class Route(NamedTuple):
    """Where a call goes. `account` is a hash, and a `metered` call is billed by use."""

    agent: str
    name: str
    account: str
    metered: bool = False


class Reply(NamedTuple):
    """A model's answer. `tokens` is 0 where the model did not count them."""

    text: str
    tokens: int = 0


class _Finished(NamedTuple):
    code: int
    output: str
    errors: str


class Agent(Protocol):
    """Something that `learn` can ask: a host's `Headless`, or a `Command`."""

    def route(self) -> Route:
        """Where a call would go now. It sends nothing."""

    def ask(self, request: Request) -> Reply: ...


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
        done = run_program(self._name, self._command, self._settings.timeout, request.text, folder=self._folder)
        if done.code in _NOT_EXECUTABLE:
            raise LearnError(f"memlore cannot run {self._name}: {_last_line(done.errors)} {STILL_WAITING}")
        if done.code or "{" not in done.output:
            _check_quota(self._name, f"{done.errors}\n{done.output}")
        if done.code:
            said = _last_line(done.errors or done.output)
            raise BadAnswerError(f"There is no answer, since {self._name} exited with {done.code}: {said}")
        return Reply(done.output)


def run_program(
    title: str,
    command: str | list[str],
    seconds: float,
    given: str = "",
    variables: Mapping[str, str] | None = None,
    folder: Path | None = None,
) -> _Finished:
    """Run `command` with `given` as its input for at most `seconds`, and then end all processes that it started."""
    environment = {**os.environ, **(variables or {}), "MEMLORE_LEARNING": "1"}
    # A hook inherits these from its session, and Claude Code would take the call for a part of that.
    for name in ("CLAUDECODE", "CLAUDE_CODE_ENTRYPOINT", "CLAUDE_CODE_SESSION_ID", "CLAUDE_PROJECT_DIR"):
        environment.pop(name, None)
    # Temporary files stand in for pipes, which a stray child could hold open.
    with (
        tempfile.TemporaryDirectory(prefix="memlore-", ignore_cleanup_errors=True) as empty,
        tempfile.TemporaryFile() as source,
        tempfile.TemporaryFile() as output,
        tempfile.TemporaryFile() as errors,
        process_group() as start,
    ):
        source.write(given.encode())
        source.seek(0)
        try:
            process = start(
                command, shell=isinstance(command, str), stdin=source, stdout=output, stderr=errors,
                cwd=folder or empty, env=environment,
            )  # fmt: skip
        except OSError as error:
            raise LearnError(f"memlore cannot run {title}: {error.strerror}. {STILL_WAITING}") from error
        try:
            code = _wait_for_exit(title, process, seconds, (output.fileno(), errors.fileno()))
        finally:
            process.kill()
            process.wait()
        output.seek(0)
        errors.seek(0)
        return _Finished(code, *(file.read(_MAX_OUTPUT_BYTES).decode(errors="replace") for file in (output, errors)))


def query_program(title: str, command: list[str]) -> _Finished:
    """Run a short command of a host, such as `--help`, that asks no model."""
    try:
        return run_program(title, command, _QUESTION_SECONDS)
    except BadAnswerError as error:
        raise LearnError(f"`{' '.join(command)}` hangs or does not stop printing. {STILL_WAITING}") from error


def route_of(agent: str, name: str, account: Sequence[str], metered: bool) -> Route:
    paid = "billed to an API key" if metered else "within your plan's limits"
    return Route(agent, f"{name}, {paid}", short_hash(agent, str(metered), *account), metered)


def host_of(url: str) -> str:
    return url.partition("://")[2].partition("/")[0].rpartition("@")[2]


def tokens_used(usage: object, names: Sequence[str]) -> int:
    return sum(count for name in names if isinstance(count := record(usage).get(name), int))


def check_switches(title: str, program: list[str], switches: Sequence[str]) -> None:
    """Raise unless the program's help lists all `switches`, which turn off its hooks, tools and saved sessions."""
    listed = query_program(title, [*program, "--help"]).output
    if missing := [switch for switch in switches if switch.startswith("--") and switch not in listed]:
        raise LearnError(f"This version of {title} has no {missing[0]}. Update it. {STILL_WAITING}")


def failure_of(title: str, said: str) -> LearnError:
    """Return the error to raise for a call that failed with the message `said`. A quota error is raised at once."""
    _check_quota(title, said)
    message = f"{title} gave no answer: {_last_line(said)}"
    return BadAnswerError(message) if _TOO_LONG.search(said) else LearnError(f"{message} {STILL_WAITING}")


def _check_quota(title: str, said: str) -> None:
    if line := next((line for line in said.split("\n") if _QUOTA.search(line)), None):
        raise QuotaError(f"The quota of {title} is used up: {_last_line(line)} {STILL_WAITING}")


def _last_line(text: str) -> str:
    last = safe_start(text, _MAX_OUTPUT_BYTES).strip().rpartition("\n")[2]
    return f"“{one_line(last, 300)}”." if last else "it said nothing."


def _wait_for_exit(title: str, process: subprocess.Popen[bytes], seconds: float, outputs: Sequence[int]) -> int:
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        with suppress(subprocess.TimeoutExpired):
            process.wait(_POLL_SECONDS)
        if any(os.fstat(output).st_size > _MAX_OUTPUT_BYTES for output in outputs):
            raise BadAnswerError(f"The answer is too large: {title} printed more than {_MAX_OUTPUT_BYTES >> 20} MB.")
        if process.returncode is not None:
            return process.returncode
    raise BadAnswerError(f"memlore stopped {title}, which gave no answer in {seconds:g} s (timeout under [learn]).")
