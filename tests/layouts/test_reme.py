import os
from pathlib import Path

import pytest
from hooks import Session
from shell import git, texts, write

from memlore import Memory
from memlore.text.dates import today

LONG_TERM = """\
# MEMORY.md - 长期记忆

## User Profile
- **Name**: 小林
- **Timezone**: Asia/Shanghai

---

## Preferences

### Units
- **Rule**: 潮位一律用厘米
- **Status**: Active

### Charts
- **Rule**: Draw charts as ASCII
- **Status**: Inactive

---

## Learning Points

### Learning 7
- **Lesson**: The harbour feed lags by an hour
- **Date**: 2026-03-05
"""


@pytest.fixture
def memory(project):
    git(project, "init")
    write(project / ".reme/MEMORY.md", LONG_TERM)
    write(project / ".reme/memory/2026-03-05.md", "## Session 1 - Moon\n\n### Output\n- Drew the lunar calendar\n")
    with Memory.init(project) as opened:
        yield opened


def test_a_day_with_reme(memory, project):
    session = Session(project)
    start = session.start()
    assert [start.count(text) for text in ("小林", "潮位一律用厘米", "lags by an hour", "ASCII")] == [1, 1, 1, 0]
    session.prompt("Remember that we use pnpm, not npm")
    session.mend_a_failure()
    memory.remember("Neap tides need a finer scale", to="learnings", field={"Context": "The March report"})
    memory.remember("The report was not sent", to="errors", field={"Solution": "Send it at once"})
    memory.remember("Ask for JSON", to="tools", category="curl")

    day = today()
    rule = f"- **Rule**: we use pnpm, not npm\n- **Status**: Active\n- **Learned**: {day}\n- **Source**: user\n"
    assert (project / ".reme/MEMORY.md").read_text() == (
        LONG_TERM.replace("Inactive\n", f"Inactive\n\n### Package Manager\n\n{rule}")
        + "\n### Learning 8\n\n- **Lesson**: Neap tides need a finer scale\n- **Context**: The March report\n"
        f"- **Date**: {day}\n\n---\n\n## Error Patterns to Avoid\n\n### Pattern 1\n\n"
        "- **Pattern**: The report was not sent\n- **Solution**: Send it at once\n- **Occurrences**: 1\n"
        f"- **Last Occurrence**: {day}\n\n---\n\n## Tool Experiences\n\n### Tool: curl\n\n"
        f"- **Best Practices**: Ask for JSON\n- **Last Updated**: {day}\n"
    )
    summary = (project / f".reme/memory/{day}.md").read_text()
    assert summary.startswith(f"# {day} Session Summary\n\n## Session 1 - ")
    assert "- Make the forecast tests pass again" in summary
    assert memory.search("lunar calendar", mode="keyword")[0].path == ".reme/memory/2026-03-05.md"
    assert "## Session" not in (later := Session(project, "two").start()) and later.count("Session 1 - ") == 1

    cached = Path(memory.offload("row of tides\n" * 200).path)
    assert cached.parent == project / ".reme/tool_result"
    git(project, "add", "-A")
    assert git(project, "ls-files", ".reme").split() == [".reme/MEMORY.md", ".reme/memory/.gitignore"]
    for path in cached.parent.iterdir():
        os.utime(path, (0, 0))
    memory.offload("short")
    assert [path.name for path in cached.parent.iterdir()] == [".gitignore"]


def test_a_preference_is_a_rule_and_who_the_user_is_goes_to_the_profile(memory):
    assert memory.remember("I prefer tabs over spaces").role == "rules"
    assert memory.remember("I prefer tabs over spaces").status == "duplicate"
    assert memory.remember("I work in the harbour office", to="user").role == "user"
    assert texts(memory.list(role="user"))[1:] == ["I work in the harbour office"]


def test_a_block_is_measured_by_its_own_lines(memory, project):
    write(project / ".memory/config.toml", 'layout = "reme"\n[limits]\ncore = 2\n')
    with Memory.open(project) as limited:
        assert limited.remember("The project is called Tidewatch", to="core").warnings == []
        (warning,) = limited.remember("It is written in Python", to="core").warnings
    assert warning.startswith("The core part of .reme/MEMORY.md has 2 of 2 lines") and "小林" not in warning


def test_a_cache_that_is_a_link_is_neither_written_nor_emptied(project):
    old = write(project / "docs/notes.txt", "Written long ago")
    os.utime(old, (0, 0))
    write(project / "docs/.gitignore", "*\n")
    write(project / ".reme/MEMORY.md", "")
    (project / ".reme/tool_result").symlink_to(old.parent)
    with Memory.init(project) as memory:
        assert Path(memory.offload("row of tides\n" * 200).path).is_relative_to(memory.data_dir)
    assert old.exists()
