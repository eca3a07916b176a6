import re

import pytest

from memlore.store.project import find_store
from memlore.store.sources import captured_sources, project_sources


def put(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


def test_replaced_facts_and_old_days_are_searched_but_snapshots_are_not(memory, project):
    store = find_store(project)
    assert store.archive_folder(private=False) == project / ".memory/archive"
    replaced = put(store.archive_folder(private=True) / "user.md", "- The editor was vim\n")
    day = put(store.data_dir / "archive/daily/2025-01-02.md", "# 2025-01-02\n")
    put(store.data_dir / "archive/snapshots/2025-W01.md", "- A copy\n")
    assert {(source.path, source.role, source.scope) for source in captured_sources(store)} == {
        (replaced, "archive", "private"),
        (day, "daily", "private"),
    }


@pytest.mark.parametrize("moved", [False, True])
def test_claude_codes_own_memory_is_searched_and_not_injected(moved, memory, home, project, monkeypatch):
    if moved:
        monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(home / "moved"))
    folder = home / ("moved" if moved else ".claude") / "projects" / re.sub(r"[^A-Za-z0-9]", "-", str(project))
    notes = put(folder / "memory/MEMORY.md", "- The walrus queue drains at midnight\n")
    put(folder.with_name(f"{folder.name}-old") / "memory/MEMORY.md", "- The walrus of another project\n")
    outside = [source for source in project_sources(find_store(project), print) if source.path.is_relative_to(home)]
    assert [(source.path, source.role, source.scope) for source in outside] == [(notes, "found", "private")]
    assert [hit.path for hit in memory.search("walrus", mode="keyword")] == [str(notes)]
    assert "walrus" not in memory.context()
