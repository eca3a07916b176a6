"""`capture`: findings that an agent hands over."""

import json
import re

import pytest
from shell import files_holding, write

from memlore.errors import InputError

TABS = "We decided that the team prefers tabs over spaces in all Python files"


def test_the_command_stores_searches_and_counts(memory, cli):
    stored = json.loads(cli("capture", "--text", TABS, "--agent", "planner", "--task-id", "t-1").stdout)
    assert (stored["stored"], stored["category"], stored["textLength"]) == (True, "decision", len(TABS))
    assert stored["message"] == f"Stored in perpetual memory [decision] ({len(TABS)} chars)"
    assert json.loads(cli("capture", "--stdin", stdin=TABS + "\n").stdout)["reason"] == "duplicate"
    found = cli("capture", "--query", "tabs").stdout
    line = r"\[decision\] Similarity: 0\.\d{3} \| Agent: planner \| \d{4}-\d\d-\d\dT[\d:]{8}\.\d{3}Z"
    assert re.fullmatch(rf'Found 1 results for: "tabs"\n\n{line}\n  {TABS}\n', found)
    stats = json.loads(cli("capture", "--stats").stdout)
    assert (stats["totalRecords"], stats["categories"], stats["agents"]) == (1, {"decision": 1}, {"planner": 1})
    assert memory.show(stored["id"]).fields["Task ID"] == "t-1"
    assert "no text" in cli("capture", expect=1).stderr


@pytest.mark.parametrize(
    ("text", "threshold", "stored"),
    [
        ("We decided the team prefers tabs over spaces in all files", None, False),
        ("We decided that the team prefers spaces over tabs in all Python files", None, True),
        ("We decided that the team prefers tabs over spaces in all Ruby files", None, True),
        ("We decided that the team prefers spaces over tabs in all Python files", 0.92, False),
        ("We decided the team prefers tabs over spaces in all files", 0.9999, True),
    ],
)
def test_by_default_only_a_text_that_adds_nothing_is_a_duplicate(memory, text, threshold, stored):
    memory.capture(TABS)
    assert memory.capture(text, dedup_threshold=threshold)["stored"] is stored


def test_a_text_that_drops_a_negation_is_new(memory):
    memory.capture("The cache is not safe to share between threads")
    assert memory.capture("The cache is safe to share between threads")["stored"]


def test_patterns_and_gotchas_of_agent_studio_count_as_known(memory, project):
    write(project / ".claude/context/memory/gotchas.json", json.dumps([{"text": "The tide API omits the UTC offset"}]))
    assert not memory.capture("the tide API omits the UTC offset.")["stored"]


def test_personal_data_is_redacted(memory, warnings):
    memory.capture("The bounce came from ana.berg@harbour.se and her filter")
    assert files_holding("ana.berg", memory.data_dir) == [] and "Redacted" in warnings[0]


@pytest.mark.parametrize("wrong", [{"text": "short"}, {"category": "rumour"}, {"dedup_threshold": 2}])
def test_bad_input_stores_nothing(memory, wrong):
    with pytest.raises(InputError):
        memory.capture(**{"text": TABS, **wrong})
    assert memory.capture_stats()["totalRecords"] == 0
