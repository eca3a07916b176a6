"""`forget` takes no more from a file of facts than it shows."""

import pytest
from shell import files_holding, texts, write

from memlore import Memory
from memlore.forget.report import forgotten_text

PORTS = ["The API port is 9090", "Redis listens on 6379", "Grafana is served on localhost:3000"]
DECISIONS = """\
# Decisions

## ADR-1: Billing

- **Status**: Accepted
- **Decision**: Bill through Quillon

They were the cheapest.

### Alternatives

- Paper invoices

## ADR-2: Mail

- **Status**: Accepted
- **Decision**: Send plain text

Some readers have old clients.

- [2026-01-02] The relay restarts on Sundays
"""


def statements(memory):
    """The entries' texts, and a record's without its title."""
    return sorted(item.text.partition("\n")[2] or item.text for item in memory.list())


def forgotten(memory, *ids, **how):
    """What went, which the preview has to have shown."""
    preview = memory.forget(*ids, **how, dry_run=True)
    assert memory.forget(*ids, **how).removed == preview.removed
    return [(removal.what, removal.text) for removal in preview.removed if removal.what != "backup"]


@pytest.mark.parametrize("layout", ["default", "reme", "agent-studio", "workspace"])
def test_memlores_own_words_take_nothing(project, layout):
    with Memory.init(project, layout=layout) as memory:
        for fact in PORTS:
            memory.remember(fact, to="project")
        for role in ("rules", "gotchas", "issues", "tools", "errors", "learnings", "decisions"):
            memory.remember(f"Redis listens on 6379, says note {len(memory.list())}", to=role)
        before = statements(memory)
        for word in ("general", "status", "open", "user", "date", "tool", "pattern", "issue", "learning", "create"):
            assert "entry" not in [removal.what for removal in memory.forget(text=word, dry_run=True).removed], word
        assert forgotten(memory, text="port") == [("entry", PORTS[0])]
        assert statements(memory) == [text for text in before if text != PORTS[0]]


@pytest.mark.parametrize("layout", ["default", "reme", "agent-studio"])
def test_a_category_goes_and_its_entries_stay_in_backups_too(project, home, layout):
    with Memory.init(project, layout=layout) as memory:
        for role in ("project", "rules", "gotchas", "learnings"):
            memory.remember(f"Invoices are checked twice for {role}", to=role, category="Quillon Ltd")
        memory.remember("Tabs are never mixed with spaces", to="rules", category="General")
        kept = statements(memory)
        memory.remember("Quillon pays late", to="project", category="Quillon Ltd")
        memory.backup()
        assert [text for what, text in forgotten(memory, text="quillon") if what == "entry"] == ["Quillon pays late"]
        assert statements(memory) == kept
        for path in [*project.glob(".memory/rules/*.md"), *project.glob(".reme/MEMORY.md")]:
            path.unlink()
        memory.restore()
        assert statements(memory) == kept
        assert files_holding("quillon", project) + files_holding("quillon", home) == []
        assert [path.name for path in project.glob(".memory/rules/*.md")] == ["general.md"] * (layout != "reme")


def test_a_file_of_rules_can_be_the_first_to_move(memory, project):
    write(project / ".memory/rules/quillon.md", "# Quillon\n\n- Check invoices twice\n")
    memory.backup()
    assert forgotten(memory, text="quillon") == [("name", "quillon")]
    path = project / ".memory/rules/general.md"
    path.unlink()
    memory.restore()
    assert path.read_text() == "# General\n\n## General\n\n- Check invoices twice\n"


def test_a_heading_keeps_its_date_and_goes_when_nothing_is_left(memory, project):
    sections = "## Quillon (2026-01-02)\n\n- Pays late\n\n## Quillon's staff\n\n- Ask Quillon\n\n## Quillon again\n"
    path = write(project / ".memory/project.md", f"# Project\n\n{sections}")
    memory.forget(text="Quillon")
    assert path.read_text() == "# Project\n\n## General (2026-01-02)\n\n- Pays late\n"


def test_two_entries_do_not_spell_a_phrase_between_them(memory, project):
    write(project / ".memory/project.md", "- The logo is blue\n- Heron is the old name\n")
    assert forgotten(memory, text="blue heron") == []


def test_a_record_takes_its_prose_and_lists_it(memory, project):
    path = write(project / ".memory/decisions.md", DECISIONS)
    first = next(item.id for item in memory.list() if "Quillon" in item.text)
    assert forgotten(memory, first) == [
        ("entry", "Bill through Quillon"),
        ("along", "They were the cheapest."),
        ("along", "Paper invoices"),
    ]
    assert path.read_text() == "# Decisions\n\n" + DECISIONS[DECISIONS.index("## ADR-2") :]
    assert forgotten(memory, text="plain text")[1:] == [("along", "Some readers have old clients.")]
    assert texts(memory.list()) == ["The relay restarts on Sundays"]


def test_fields_below_a_files_title_do_not_take_its_sections(memory, project):
    write(project / ".memory/projects/tides.md", "# Tides\n\n- **Status**: with Quillon\n\n## Goals\n\n- Ship in May\n")
    memory.forget(text="Quillon")
    assert texts(memory.list()) == ["Ship in May"]


def test_what_goes_whole_is_counted(memory, project):
    write(project / ".memory/people/quillon.md", "# Quillon\n\n- Prefers mail\n- Works late\n")
    write(project / ".memory/project.md", "- Suppliers\n  - Quillon\n  - Brandt\n")
    memory.add_conversation("quillon-call", [{"role": "user", "text": text} for text in ("Hello", "Hi", "Bye")])
    preview = forgotten_text(memory.forget(text="Quillon", dry_run=True))
    for told in ("quillon (2 entries)", "with it: Works late", "(3 lines)", "quillon-call (3 entries)"):
        assert told in preview
