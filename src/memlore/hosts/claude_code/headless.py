"""Ask Claude Code for one answer, with its hooks, tools and saved sessions switched off."""

from __future__ import annotations

import json
import os

from memlore.errors import LearnError
from memlore.feature_settings import LearnSettings
from memlore.hosts.claude_code.memory import claude_projects
from memlore.hosts.headless import (
    Reply,
    Request,
    Route,
    check_switches,
    failure_of,
    host_of,
    query_program,
    route_of,
    run_program,
    tokens_used,
)
from memlore.hosts.json_values import first, parsed, record
from memlore.hosts.past_sessions import json_file


class Headless:
    """Claude Code as an agent that `learn` can ask."""

    title = "Claude Code"
    program = "claude"
    _SWITCHES = (
        "--safe-mode", "--tools", "", "--strict-mcp-config", "--disable-slash-commands", "--no-session-persistence",
        "--output-format", "json", "--max-budget-usd", "0.5",
    )  # fmt: skip

    def __init__(self, settings: LearnSettings) -> None:
        self._settings = settings

    def route(self) -> Route:
        status = record(parsed(query_program(self.title, [self.program, "auth", "status"]).output.encode()))
        if status.get("loggedIn") is not True:
            raise LearnError("Claude Code is not logged in. Run `claude auth login`.")
        configured = record(json_file(claude_projects().with_name("settings.json")).get("env"))
        variables = {**os.environ, **configured}
        server = first(variables, "ANTHROPIC_BASE_URL")
        key = first(variables, "ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN")
        method, provider = first(status, "authMethod"), first(status, "apiProvider")
        metered = bool(key or status.get("apiKeySource")) or method not in ("claude.ai", "oauth_token")
        account = (method, provider, server, key, first(status, "email"), first(status, "orgId"))
        name = host_of(server) or (provider if provider not in ("", "firstParty") else "Anthropic")
        return route_of("claude-code", f"{self.title}, which sends to {name}", account, metered)

    def ask(self, request: Request) -> Reply:
        check_switches(self.title, [self.program], [*self._SWITCHES, "--json-schema", "--system-prompt"])
        # Without a model's name it would take the user's own, which may be billed apart.
        command = [self.program, "-p", *self._SWITCHES, "--max-turns", "3", "--model", self._settings.model or "haiku"]
        command += ["--system-prompt", request.instructions, "--json-schema", json.dumps(request.schema)]
        variables = {"CLAUDE_CODE_DISABLE_ATTACHMENTS": "1", "CLAUDE_CODE_MAX_RETRIES": "1"}
        done = run_program(self.title, command, self._settings.timeout, request.body, variables)
        result = record(parsed(done.output.encode()))
        if done.code or result.get("is_error") or not result:
            raise failure_of(self.title, first(result, "result", "subtype") or done.errors or done.output)
        counted = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens", "output_tokens")
        answer = result.get("structured_output")
        return Reply(
            json.dumps(answer) if answer else first(result, "result"), tokens_used(result.get("usage"), counted)
        )
