"""Saving a record's text again changes that record."""

import json

import pytest
from clock import Clock
from shell import files_holding, snapshot, write

from memlore import MemloreError, Memory, result_text
from memlore.layouts.registry import LAYOUTS

RULE, CLIPPED = "Always send files after generating", "The chart clips spring tides"


def only(memory, role):
    (item,) = memory.list(role=role)
    return memory.show(item.id)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_rule_is_switched_off_and_on_again(project, layout):
    with Memory.init(project, layout=layout) as memory:
        first = memory.remember(RULE, to="rules", category="File Handling", field=["Reason=visible"])
        off = memory.remember(RULE, to="rules", field=["status=Inactive"])
        assert (off.status, off.replaced, off.path, off.line) == ("replaced", [first.id], first.path, first.line)
        assert RULE not in memory.context()
        assert "- **Reason**: visible\n- **Status**: Inactive\n" in (project / off.path).read_text()
        assert memory.remember(RULE, to="rules", field=["Status=inactive"]).status == "duplicate"
        assert memory.remember(RULE, field=["Status=Active"]).id == first.id
        assert RULE in memory.context()
        assert (project / off.path).read_text().count("**Rule**") == 1


def test_an_issue_is_resolved_with_a_history_and_that_is_undone_in_place(memory, project):
    first = memory.remember(CLIPPED, to="issues", field={"Severity": "High", "Owner": "Ana"})
    before = (project / first.path).read_text()
    new = memory.remember(CLIPPED.lower(), to="issues", field={"Status": "Resolved", "Resolution": "Rescaled"})
    assert (project / first.path).read_text() == before.replace("Open", "Resolved") + "- **Resolution**: Rescaled\n"
    assert ["Status: Open" in memory.show(version.id).text for version in memory.show(new.id).history] == [True, False]
    assert result_text.remembered(memory, new).split("\n") == [
        f"UPDATED in issues: {CLIPPED}",
        "  Status: Open → Resolved",
        "  Resolution: (none) → Rescaled",
        f"  To undo: memlore remember --bring-back {first.id}",
    ]
    assert [(hit.id, hit.stale) for hit in memory.search("spring tides", mode="keyword")] == [(new.id, None)]
    assert memory.bring_back(first.id).id == first.id
    assert (project / first.path).read_text() == before


def test_forgetting_an_updated_record_takes_its_earlier_version(memory, project, home):
    memory.remember(CLIPPED, to="issues", field=["Workaround=Ask the walrus"])
    memory.forget(memory.remember(CLIPPED, to="issues", field=["Workaround=Zoom out"]).id)
    assert files_holding("walrus", project, home) == []


@pytest.mark.parametrize("named", [False, True])
def test_a_decision_keeps_its_number_and_the_lines_that_a_person_wrote(memory, project, named):
    log = "## ADR-7: Cache\r\n\r\n* **Status:** Proposed\r\n* **Decision:** Keep a copy\r\n\r\nSee the wiki.\r\n"
    path = project / ".memory/decisions.md"
    path.write_bytes(log.encode())
    fields = {"Status": "Accepted", "Context": "Throttled:\n- by day", "Title": "Local copy"}
    memory.remember("Keep a copy", to="decisions", field=fields, replaces=memory.list()[0].id if named else None)
    changed = log.replace("Proposed", "Accepted\r\n* **Context**: Throttled:\r\n  - by day")
    assert path.read_bytes().decode() == changed.replace("Cache", "Local copy")


def test_a_main_field_given_beside_the_text_is_saved_once(memory):
    saved = [memory.remember("Cache tides", to="decisions", field=["Decision=One file a harbour"]) for _ in "12"]
    assert [each.status for each in saved] == ["added", "duplicate"]


def test_an_error_pattern_is_counted(memory, monkeypatch):
    clock = Clock(monkeypatch)
    memory.remember(CLIPPED, to="errors", field=["Solution=Rescale"])
    clock.move(days=3)
    again = memory.remember(CLIPPED, to="errors")
    assert result_text.remembered(memory, again) == f"DUPLICATE in errors: {CLIPPED}\n  Occurrences: 2"
    fields = {"Pattern": CLIPPED, "Solution": "Rescale", "Occurrences": "2", "Last Occurrence": clock.today()}
    assert (memory.show(again.id).fields, memory.list(role="archive")) == (fields, [])
    statuses = [memory.remember(CLIPPED, to="errors", field=["Occurrences=7"]).status for _ in "12"]
    assert statuses == ["replaced", "duplicate"]
    memory.remember(CLIPPED, to="errors")
    entry = only(memory, "errors")
    assert (entry.heading, entry.fields["Occurrences"], len(entry.history)) == ("Pattern 1", "8", 2)


def test_a_replaced_issue_keeps_its_number_and_severity(memory):
    old, twin = (memory.remember(text, to="issues", field=["Severity=High"]) for text in (CLIPPED, "Peaks are cut"))
    new = memory.remember("Every tide is clipped", replaces=[old.id, twin.id], origin="agent")
    entry = only(memory, "issues")
    assert (entry.id, entry.heading, entry.origin) == (new.id, "[ISSUE-001] Every tide is clipped", "agent")
    assert (entry.fields["Severity"], new.replaced) == ("High", [old.id, twin.id])
    assert memory.remember("Every tide is clipped", replaces=old.id).status == "duplicate"
    assert memory.bring_back(old.id).id == old.id
    titles = [item.text.split("\n")[0] for item in memory.list(role="issues")]
    assert titles == ["[ISSUE-003] Every tide is clipped", f"[ISSUE-001] {CLIPPED}"]


def test_a_private_field_never_reaches_a_shared_record(memory, project):
    shared = memory.remember(CLIPPED, to="issues")
    result = memory.remember(CLIPPED, to="issues", field=["Workaround=Ask the walrus"], private=True)
    assert memory.show(result.id).scope == "private"
    assert "walrus" not in (project / shared.path).read_text()


def test_a_private_part_is_not_overwritten(memory, project):
    record = "## [ISSUE-1] Clip\n\n- **Status**: Open <private>ask Ana</private>\n- **Description**: It clips\n"
    path = write(project / ".memory/issues.md", record)
    before = snapshot(project)
    with pytest.raises(MemloreError, match="private part"):
        memory.remember("It clips", to="issues", field=["Status=Resolved"])
    assert snapshot(project) == before
    memory.remember("It clips", to="issues", field=["Severity=Low"])
    assert path.read_text() == record.replace("- **Status", "- **Severity**: Low\n- **Status")


@pytest.mark.parametrize(
    ("role", "field", "wanted"),
    [
        ("decisions", "Status=Banana", "one of Proposed, Accepted"),
        ("decisions", "Date=tomorrow", "a date"),
        ("decisions", "Status=superseded by ADR-012", None),
        ("decisions", "Date=2 March 2026", None),
        ("issues", "Severity=Lowish", "one of Critical"),
        ("issues", "Status=won’t fix", None),
        ("rules", "Status=Off", "one of Active, Inactive"),
        ("errors", "Occurrences=often", "a number"),
        ("project", "Date=tomorrow", None),
    ],
)
def test_a_value_that_the_format_lacks_is_saved_with_a_warning(memory, role, field, wanted):
    result = memory.remember(CLIPPED, to=role, field=[field])
    assert field.replace("=", ": ") in memory.show(result.id).text
    assert [wanted in warning for warning in result.warnings] == ([True] if wanted else [])


def test_the_command_updates_and_warns(memory, cli):
    first = memory.remember(CLIPPED, to="issues")
    done = cli("remember", CLIPPED, "--to", "issues", "--field", "Status=Banana", "--json")
    assert (json.loads(done.stdout)["status"], json.loads(done.stdout)["replaced"]) == ("replaced", [first.id])
    assert "Status is 'Banana'" in done.stderr
