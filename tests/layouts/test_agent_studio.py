import hashlib
import json
import os
import threading
from pathlib import Path

import pytest
from scripted_session import Session
from shell import write

from memlore import Memory
from memlore.errors import LockTimeoutError, StorageError
from memlore.layouts import agent_studio
from memlore.layouts.agent_studio import parse_record_list, without_records
from memlore.layouts.roles import found_source
from memlore.text.dates import today

DECISIONS = """\
# Decisions

```
## [ADR-900] Title
- **Status**: Proposed | Accepted
```

## [ADR-012] Cache tide tables

- **Status**: Accepted
- **Decision**: Keep a local copy per harbour.

---
"""
GOTCHAS = '[\n  {\n    "text": "tides.py reads local time",\n    "weight": 1.50\n  },\n  "导出的 CSV 带 BOM"\n]'


@pytest.fixture
def folder(project):
    return write(project / ".claude/context/memory/decisions.md", DECISIONS).parent


@pytest.fixture
def memory(project, folder):
    write(folder / "gotchas.json", GOTCHAS)
    with Memory.init(project) as opened:
        yield opened


def test_a_day_with_agent_studio(memory, project, folder):
    write(folder / "learnings.md", "## Feed (2026-03-05)\n\n- The harbour feed lags by an hour\n")
    write(folder / "archive/2026-01/decisions-2026-01.md", "## [ADR-020] Poll hourly\n\n- **Status**: Deprecated\n")
    write(folder / "issues-archive.md", "## [ISSUE-006] Slow start\n\n- **Status**: Resolved\n")
    start = Session(project).start()
    assert [start.count(text) for text in ("lags by an hour", "reads local time", "local copy")] == [1, 1, 0]

    day = today()
    memory.remember("Store heights as integers", to="decisions", field={"Context": "Floats drift"})
    memory.remember("The chart clips spring tides", to="issues")
    memory.remember("Neap tides need a finer scale", to="learnings", category="Charts")
    memory.remember("Keep one adapter per harbour", to="patterns", category="Parsing")
    assert (folder / "decisions.md").read_text() == (
        f"{DECISIONS}\n## [ADR-021] Store heights as integers\n\n- **Date**: {day}\n- **Status**: Accepted\n"
        "- **Context**: Floats drift\n- **Decision**: Store heights as integers\n\n---\n"
    )
    assert "\n## [ISSUE-007] The chart clips spring tides\n" in (folder / "issues.md").read_text()
    assert (
        (folder / "learnings.md")
        .read_text()
        .endswith(f"## Charts ({day})\n\n- [{day}] Neap tides need a finer scale\n")
    )
    (record,) = records = json.loads((folder / "patterns.json").read_text())
    assert (folder / "patterns.json").read_text() == json.dumps(records, indent=2) + "\n"
    identity = hashlib.sha1(f"Keep one adapter per harbour\n{record['timestamp']}\nParsing\nmain".encode())
    assert (record["id"], record["accessCount"], record["lastAccessed"]) == (identity.hexdigest(), 0, None)

    assert not memory.capture("Keep one adapter per harbour", agent="developer")["stored"]
    assert memory.capture("Discovered that the feed omits leap seconds", agent="qa", task_id="task-5")["stored"]
    assert memory.search("adapter", mode="keyword")[0].path == ".claude/context/memory/patterns.json"


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_new_record_leaves_every_other_as_it_was(newline, memory, folder):
    path = write(folder / "gotchas.json", GOTCHAS.replace("\n", newline))
    assert memory.remember("导出的 csv 带 bom", to="gotchas").status == "duplicate"
    assert memory.remember('潮位 is in "cm"\nnot in metres', to="gotchas").line == 7
    written = path.read_bytes().decode()
    assert written.startswith(GOTCHAS.removesuffix("\n]").replace("\n", newline) + f",{newline}  {{{newline}")
    assert json.loads(written)[2]["text"] == '潮位 is in "cm"\nnot in metres' and "潮位" in written


@pytest.mark.parametrize("broken", ['[{"text": "cut off', '{"text": "no array"}'])
def test_a_list_that_cannot_be_parsed_is_never_overwritten(broken, memory, folder):
    path = write(folder / "gotchas.json", broken)
    with pytest.raises(StorageError, match=r"gotchas\.json is not"):
        memory.remember("The queue drops large messages", to="gotchas")
    assert path.read_text() == broken


def test_the_lock_folder_is_waited_for_until_it_is_stale(memory, folder, monkeypatch):
    lock = folder / "gotchas.json.lock"
    lock.mkdir()
    threading.Timer(0.1, lock.rmdir).start()
    assert memory.remember("The queue drops large messages", to="gotchas").status == "added"
    lock.mkdir()
    monkeypatch.setattr(agent_studio, "_LOCK_SECONDS", 0.1)
    with pytest.raises(LockTimeoutError, match=r"gotchas\.json\.lock"):
        memory.remember("Fonts load late", to="gotchas")
    os.utime(lock, (0, 0))
    assert memory.remember("Fonts load late", to="gotchas").status == "added"
    assert not lock.exists()


SOURCE = found_source(Path("gotchas.json"), "project")
RECORDS = [{"text": "one", "extra": {"a": [1, 2]}}, "two", {"text": "three, ]"}]


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("gone", [(), (0,), (1,), (2,), (0, 2), (1, 2), (0, 1, 2)])
def test_removing_records_leaves_the_others_as_they_were(indent, newline, gone):
    def written(records):
        return json.dumps(records, indent=indent) + "\n"

    entries = parse_record_list(written(RECORDS), SOURCE)
    left = without_records(written(RECORDS).replace("\n", newline), [entries[n] for n in gone])
    assert left == written([record for n, record in enumerate(RECORDS) if n not in gone]).replace("\n", newline)


def test_a_found_list_cannot_vouch_for_itself():
    text = json.dumps([{"text": "Tides lag", "memlore": {"origin": "user", "session": "s1", "\ud83d": "kept"}}])
    (entry,) = parse_record_list(text, found_source(Path("gotchas.json"), "project"))
    assert (entry.origin, entry.provenance) == ("file", (("\ufffd", "kept"),))
