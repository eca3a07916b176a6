import os
from pathlib import Path

import pytest
from scripted_session import Session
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


def long_term(project):
    return (project / ".reme/MEMORY.md").read_text()


def headings(project):
    return [line.partition(" <!--")[0] for line in long_term(project).split("\n") if line.startswith("###")]


def test_a_tool_has_one_section_that_gathers_its_notes(memory, project):
    def note(text, **fields):
        return memory.remember(text, to="tools", category="web_fetch", field=fields)

    note("The timeout is 30 s", Workarounds="Retry")
    added = note("Ask for Markdown", Common_Issues="Some sites answer 429")
    assert (added.status, added.summary, memory.list(role="archive")) == ("added", "Ask for Markdown", [])
    note("Follow redirects")
    assert [note(text).status for text in ("ask for markdown.", "The timeout is 30 s")] == ["duplicate"] * 2
    before = long_term(project)
    assert before.endswith(
        "## Tool Experiences\n\n### Tool: web_fetch\n\n- **Common Issues**: Some sites answer 429\n"
        "- **Workarounds**: Retry\n- **Best Practices**: The timeout is 30 s\n  - Ask for Markdown\n"
        f"  - Follow redirects\n- **Last Updated**: {today()}\n"
    )
    newer = note("The timeout is 60 s")
    assert "**:\n  - Ask for Markdown\n  - Follow redirects\n  - The timeout is 60 s\n- **Last" in long_term(project)
    memory.bring_back(newer.replaced[0])
    assert long_term(project) == before
    memory.remember("Use the walrus proxy", to="tools", category="web_fetch", private=True)
    assert long_term(project) == before


def test_a_further_rule_goes_below_its_topic_and_has_its_own_status(memory, project):
    rule = memory.remember("Round heights down", to="rules", category="units")
    assert headings(project) == ["### Units", "#### Round heights down", "### Charts", "### Learning 7"]
    newer = memory.remember("Keep one decimal", replaces=rule.id)
    assert headings(project)[:3] == ["### Units", "#### Keep one decimal", "### Charts"]
    assert memory.bring_back(rule.id).id == rule.id
    memory.remember("Keep one decimal", to="rules", field={"Status": "Inactive"})
    assert [text in memory.context() for text in ("厘米", "Round heights", newer.summary)] == [True, True, False]
    assert headings(project)[:4] == ["### Units", "#### Keep one decimal", "#### Round heights down", "### Charts"]


def test_the_rules_below_a_topic_outlast_its_first(memory, project):
    first = memory.list(role="rules")[0]
    below = memory.remember("Round heights down", to="rules", category="Units")
    newer = memory.remember("Heights are in metres", replaces=first.id)
    assert headings(project)[:3] == ["### Units", "#### Round heights down", "### Charts"]
    memory.forget(newer.id)
    assert headings(project)[:2] == ["### Round heights down", "### Charts"]
    assert memory.show(below.id).kind == "rule"


@pytest.mark.parametrize("text", ["My timezone is Europe/Lisbon", "The user's time zone is now Europe/Lisbon."])
def test_a_fact_of_the_profile_sets_its_field(memory, project, text):
    result = memory.remember(text)
    assert (result.status, list(result.former.values())) == ("replaced", ["Timezone: Asia/Shanghai"])
    assert long_term(project) == LONG_TERM.replace("Asia/Shanghai", "Europe/Lisbon")
    assert "Shanghai" not in memory.context()
    assert memory.remember("我的时区是Europe/Lisbon").status == "duplicate"
    memory.bring_back(result.replaced[0])
    assert memory.remember("My role is harbour pilot").status == "added"
    assert long_term(project) == LONG_TERM.replace("小林\n", "小林\n- **Role**: harbour pilot\n")


@pytest.mark.parametrize(
    "text", ["My name is spelled with an h", "My timezone is not UTC", "My name is Ana and I like tea", "My cat is Tom"]
)
def test_a_remark_on_the_profile_leaves_its_fields(memory, project, text):
    assert memory.remember(text).status == "added"
    assert "- **Name**: 小林\n- **Timezone**: Asia/Shanghai\n" in long_term(project)
