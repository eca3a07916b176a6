"""Ask Codex for one answer, with its hooks, tools and saved sessions switched off."""

from __future__ import annotations

import json
import os
import re
import tempfile
import tomllib
from collections.abc import Mapping
from pathlib import Path

import tomlkit

from memlore.errors import ConfigError, LearnError
from memlore.feature_settings import LearnSettings
from memlore.hosts.headless import (
    STILL_WAITING,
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
from memlore.hosts.json_values import Record, first, parsed, record, records
from memlore.text.document import read_document


class Headless:
    """Codex as an agent that `learn` can ask."""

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
            status = query_program(self.title, [self.program, "login", "status"])
            if status.code:
                raise LearnError("Codex is not logged in. Run `codex login`.")
            metered = "ChatGPT" not in status.output + status.errors
        told = f"{self.title}, which sends to {host_of(server) or ('OpenAI' if name == 'openai' else name)}"
        return route_of("codex", told, (name, server, key), metered)

    def ask(self, request: Request) -> Reply:
        check_switches(self.title, [self.program, "exec"], [*self._SWITCHES, "--output-schema"])
        with tempfile.TemporaryDirectory(prefix="memlore-") as folder:
            instructions, schema = Path(folder, "instructions.md"), Path(folder, "schema.json")
            instructions.write_text(request.instructions, encoding="utf-8")
            schema.write_text(json.dumps(_strict(request.schema)), encoding="utf-8")
            command = [self.program, "exec", *self._SWITCHES, "-s", "read-only", "--output-schema", str(schema)]
            for name, value in {**self._overrides(), "model_instructions_file": str(instructions)}.items():
                command += ["-c", f"{name}={_toml(value)}"]
            done = run_program(self.title, [*command, "-"], self._settings.timeout, request.body)
        events = records([parsed(line.encode()) for line in done.output.split("\n")])
        ended = next((event for event in events if event.get("type") == "turn.completed"), None)
        if done.code or ended is None:
            said = [first(record(event.get("error")), "message") or first(event, "message") for event in events]
            raise failure_of(self.title, next(filter(None, reversed(said)), done.errors))
        items = (record(event.get("item")) for event in reversed(events))
        text = next((first(item, "text") for item in items if item.get("type") == "agent_message"), "")
        return Reply(text, tokens_used(ended.get("usage"), ("input_tokens", "output_tokens")))

    def _overrides(self) -> dict[str, object]:
        # A feature that this version does not know is an error.
        listed = query_program(self.title, [self.program, "features", "list"]).output.split("\n")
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
        listing = parsed(query_program(self.title, [self.program, "debug", "models", "--bundled"]).output.encode())
        names = (first(model, "slug") for model in records(record(listing).get("models")))
        return next((name for name in names if name.endswith("-luna")), "")


def _is_local(url: str) -> bool:
    return re.fullmatch(r"(?:localhost|127\.0\.0\.1|\[::1\])(?::\d+)?", host_of(url)) is not None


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
    """Return `schema` with every key required, which is the only kind that OpenAI takes."""
    if not isinstance(schema, dict):
        return schema
    inner = {name: _strict(value) for name, value in schema.items()}
    closed = {"required": list(schema.get("properties", ())), "additionalProperties": False}
    return inner | closed if schema.get("type") == "object" else inner
