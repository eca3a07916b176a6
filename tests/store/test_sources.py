import re

import pytest
from shell import write


def test_replaced_facts_and_old_days_are_searched_but_snapshots_are_not(memory):
    replaced = write(memory.data_dir / "archive/replaced/user.md", "- The editor was walrus\n")
    day = write(memory.data_dir / "archive/daily/2025-01-02.md", "## Session 1 - Feed the walrus\n")
    write(memory.data_dir / "archive/snapshots/2025-W01.md", "- A copy of the walrus\n")
    assert {(hit.path, hit.role, hit.scope) for hit in memory.search("walrus", mode="keyword")} == {
        (str(replaced), "archive", "private"),
        (str(day), "daily", "private"),
    }


@pytest.mark.parametrize("moved", [False, True])
def test_claude_codes_own_memory_is_searched_and_not_injected(moved, memory, home, project, monkeypatch):
    if moved:
        monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(home / "moved"))
    folder = home / ("moved" if moved else ".claude") / "projects" / re.sub(r"[^A-Za-z0-9]", "-", str(project))
    notes = write(folder / "memory/MEMORY.md", "- The walrus queue drains at midnight\n")
    write(folder.with_name(f"{folder.name}-old") / "memory/MEMORY.md", "- The walrus of another project\n")
    hits = memory.search("walrus", mode="keyword")
    assert [(hit.path, hit.role, hit.scope) for hit in hits] == [(str(notes), "found", "private")]
    assert "walrus" not in memory.context()
