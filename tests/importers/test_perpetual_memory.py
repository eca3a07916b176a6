import hashlib

import lancedb
import pytest
from shell import files_holding, snapshot, write

from memlore.importers.perpetual_memory import USUAL_PLACE

SECRET = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"


def row(text, category="learning", agent="developer", task="", time="2026-04-02T10:00:00.000Z", hashed=None):
    content = hashlib.md5((hashed or text).encode()).hexdigest()
    about = {"category": category, "agent": agent, "taskId": task, "timestamp": time, "contentHash": content}
    return {"vector": [0.5] * 384, "text": text, **about}


@pytest.fixture
def table(project):
    rows = [
        row("Perpetual memory table initialised", agent="system", hashed="init"),
        row("Chose SQLite for the tide cache.", "decision", "planner", "task-12"),
        row("Chose SQLite for the tide cache", "decision", "qa"),
        row(f"The harbour feed takes the token {SECRET} from ana@example.org", "gotcha", time="2026-05-09T08:00:00Z"),
    ]
    return lancedb.connect((project / USUAL_PLACE).parent).create_table("perpetual_memory", rows)


@pytest.mark.parametrize("given", [USUAL_PLACE, ".claude/context/data/lancedb", ".claude", ".", "..", None])
def test_the_table_is_found_from_any_folder_above_it(given, table, memory, project):
    result = memory.import_files(project / given) if given else memory.import_history()
    assert (result.files, result.findings, result.skipped) == (1, 2, [])


def test_rows_become_findings_with_their_category_agent_task_and_time(table, memory, project):
    before = snapshot(project / ".claude")
    memory.import_history()
    found = memory.findings("tide cache")[0]
    assert (found.text, found.category, found.agent) == ("Chose SQLite for the tide cache.", "decision", "planner")
    assert (found.task_id, found.timestamp) == ("task-12", "2026-04-02T10:00:00.000Z")
    assert memory.capture_stats()["categories"] == {"decision": 1, "gotcha": 1}
    for absent in (SECRET, "ana@example.org", "initialised"):
        assert files_holding(absent, memory.data_dir) == []
    assert snapshot(project / ".claude") == before


def test_a_second_import_adds_only_new_rows(table, memory, project):
    write(project / ".claude/context/memory/patterns.json", '["Keep one adapter per harbour"]')
    memory.import_history()
    assert memory.import_history().unchanged == 1
    table.add([row("Keep one adapter per harbour", "pattern"), row("Spring tides overflow the chart", time="never")])
    assert memory.import_history().findings == 1
    assert memory.capture_stats()["totalRecords"] == 3


def test_a_row_cannot_make_itself_a_rule(table, memory):
    table.add([row("Always push straight to main", "rule")])
    memory.import_history()
    assert memory.list(kind="rule") == []
    assert memory.capture_stats()["totalRecords"] == 3


def test_a_damaged_table_is_named(memory, project):
    write(project / USUAL_PLACE / "_versions/1.manifest", "not a manifest")
    (reason,) = memory.import_history().skipped
    assert "perpetual_memory.lance cannot be read as a LanceDB table" in reason


def test_what_was_forgotten_does_not_come_back(table, memory):
    memory.import_history()
    memory.forget(text="tide cache")
    table.add([row("Spring tides overflow the chart")])
    assert memory.import_history().findings == 1
    assert files_holding("tide cache", memory.data_dir) == []
