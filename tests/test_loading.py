"""What hooks and short commands load. Loading is most of their time, so a new module here is a deliberate choice."""

import json
import subprocess
import sys
from fnmatch import fnmatch

import pytest
from scripted_session import Session

# Runs the command, and then prints its modules, and the named tuples that had a field's type compiled.
PROBE = """
import atexit, json, os, sys, typing
before = set(sys.modules)

def report(*_):
    own = [each for name, module in sys.modules.items() if "memlore" in name for each in vars(module).values()]
    tuples = [each for each in own if isinstance(each, type) and issubclass(each, tuple)]
    compiled = [each.__name__ for each in tuples if typing.ForwardRef in map(type, each.__annotations__.values())]
    print(json.dumps([[*set(sys.modules) - before], compiled]), file=sys.stderr, flush=True)
    leave(0)

leave, os._exit = os._exit, report
atexit.register(report)
from memlore.__main__ import main
main()
"""
BASH = {"tool_name": "Bash", "tool_input": {"command": "pytest -q"}}

BEFORE_A_COMMAND = """
    __main__ entry errors events git settings system.files system.locks system.paths
    hooks.before_command hooks.runner
    hosts.claude_code.hooks hosts.claude_code.tool_calls hosts.hook_call hosts.injected_text hosts.json_values
    hosts.registry hosts.tool_events layouts.default layouts.registry layouts.roles
    store.data_folder store.private_copy store.project store.spool store.tracked_files store.writes
    text.document text.encoding text.lazy_pattern
"""
AFTER_A_COMMAND = f"""{BEFORE_A_COMMAND}
    hooks.handler redaction.* text.excerpts context.already_injected context.prompt_intent context.tool_triggers
    capture.commands capture.delivery capture.event_filter capture.excluded_calls capture.exclusions
    capture.known_programs capture.own_text capture.shell_syntax
    store.blocklist store.session_folder store.state_folder store.tool_cache
"""
FOR_A_PROMPT = f"""{AFTER_A_COMMAND}
    capture.prompts context.budget context.injection context.prefilter store.fired_hooks system.processes
    text.dates text.words
    context.personal context.prompt_recall context.prompt_subject context.tool_recall facts.remember_requests
    embeddings.client embeddings.models embeddings.space embeddings.worker_socket hosts.claude_code.memory
    index.catalog index.hook_access index.postings index.queries index.sync
    layouts.memorax_home search.evidence search.query
    embeddings.libraries hosts.codex.memory hosts.memory_folder store.boundaries store.host_memory
    store.findings store.nested_instructions store.rule_files store.sources
    text.languages text.periods text.stems
"""
SLOW_FOR_A_HOOK = "click dataclasses hashlib inspect logging shutil socket subprocess tempfile threading tomllib"
SLOW_FOR_A_COMMAND = "mcp pydantic rich tomlkit memlore.forget.* memlore.importers.* memlore.install.* memlore.team.*"


def loaded(project, *arguments, payload=None):
    command = [sys.executable, "-c", PROBE, *arguments]
    done = subprocess.run(command, cwd=project, input=json.dumps(payload), capture_output=True, text=True)
    return json.loads(done.stderr.splitlines()[-1])


def matching(names, patterns):
    return {name for name in names if any(fnmatch(name, pattern) for pattern in patterns.split())}


def test_hooks_with_nothing_to_say_load_only_these_modules(memory, project):
    memory.remember("Buoys are red")
    memory.list()
    session = Session(project)
    done = session.payload("PostToolUse", **BASH, tool_response={"stdout": "1 passed"})
    # A program's first use looks for its gotchas.
    loaded(project, "hook", "claude-code", payload=done)
    for payload, expected in (
        (session.payload("PreToolUse", **BASH), BEFORE_A_COMMAND),
        (done, AFTER_A_COMMAND),
        (Session(project, "two").payload("UserPromptSubmit", prompt="Why are the tide tables stale?"), FOR_A_PROMPT),
    ):
        memory.list()  # It empties the inbox.
        names, compiled = loaded(project, "hook", "claude-code", payload=payload)
        packages = {name.rpartition(".")[0] for name in names}
        own = {name.removeprefix("memlore.") for name in set(names) - packages if name.startswith("memlore.")}
        assert "store.project" in own
        assert own - matching(own, expected) == set()
        assert matching(names, SLOW_FOR_A_HOOK) == set()
        assert compiled == []


@pytest.mark.parametrize(
    ("arguments", "module", "unused"),
    [
        (["remember", "Buoys are red"], "facts", "numpy logging memlore.search.search memlore.capture.*"),
        (["status"], "maintenance", "memlore.search.search memlore.facts.* memlore.lessons.learn"),
        (["search", "buoys", "--mode", "keyword"], "search", "numpy logging memlore.facts.* memlore.capture.*"),
    ],
)
def test_a_short_command_loads_only_its_own_part(memory, project, arguments, module, unused):
    names, _ = loaded(project, *arguments)
    commands = matching(names, "memlore.cli.*") - matching(names, "*.app *.console *.main *.options *_text")
    assert commands == {f"memlore.cli.{module}"}
    assert matching(names, f"{SLOW_FOR_A_COMMAND} {unused}") == set()


def test_status_counts_vectors_without_lancedb(memory, project):
    memory.remember("Buoys are red")
    memory.index()
    memory.remember("The tide tables are cached for an hour")
    assert matching(loaded(project, "status")[0], "lancedb numpy") == set()
    index = memory.status().index
    assert (index.vectors, index.missing) == (1, 1)
