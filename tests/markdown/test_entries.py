from pathlib import Path

from memlore.entry import Source
from memlore.layouts.roles import found_source
from memlore.markdown.entries import parse_markdown

PROJECT = Source(Path("project.md"), "project", "fact", "project")


def parse(text, source=PROJECT):
    return parse_markdown(text.split("\n"), source)


def test_a_bullet_has_its_date_heading_line_and_provenance():
    (entry,) = parse("# P\n\n## Ports\n\n- [2026-03-02] API on 9090 <!-- memlore origin=agent later=kept -->")
    assert (entry.text, entry.date, entry.headings, entry.line) == ("API on 9090", "2026-03-02", ("P", "Ports"), 5)
    assert (entry.origin, entry.noted("later")) == ("agent", "kept")


def test_undated_bullets_take_the_date_of_their_heading_or_file():
    assert parse("### 2026-03-02 - Retro\n* one")[0].date == "2026-03-02"
    assert parse("* one", found_source(Path("memory/2026-03-27.md"), "project"))[0].date == "2026-03-27"


def test_a_record_keeps_nested_values_and_a_template_is_no_record():
    template, record = parse(
        "```\n## [ADR-XXX] Title\n- **Date**: YYYY\n```\n\n## ADR-12: Cache tides\n\n- **Date**: 2026-04-02\n"
        "- **Status:** Superseded by ADR-13\n- **Decision**: Keep a copy\n- **Consequences**:\n  - A day old\n\n---"
    )
    assert template.shape == "passage"
    assert (record.shape, record.kind, record.date, record.line, record.end_line) == (
        "record",
        "decision",
        "2026-04-02",
        6,
        12,
    )
    assert (record.statement, record.field("consequences").strip(), record.retired) == (
        "Keep a copy",
        "- A day old",
        True,
    )


def test_a_list_with_bold_labels_is_not_a_record():
    assert [entry.shape for entry in parse("## Stack\n- **Web**: React\n- **Jobs**: Celery")] == ["bullet", "bullet"]


def test_prose_is_read_by_paragraph_with_its_code():
    entries = parse("---\nname: Testing\ndescription: How we test\n---\nRun this:\n\n```\nmake test\n```\n\nThen wait.")
    assert [entry.text for entry in entries] == ["How we test", "Run this:\n\n```\nmake test\n```", "Then wait."]
    assert {(entry.kind, entry.heading) for entry in entries} == {("passage", "Testing")}


def test_a_label_heads_its_list_and_nothing_after_it():
    inside, after = parse("## Fix\n**Details:**\n- sorted now\n\nAll good.")
    assert (inside.headings, after.headings) == (("Fix", "Details"), ("Fix",))


def test_empty_bullets_and_comments_are_no_entries():
    assert parse("## Decision\n\n*\n\n<!-- - hidden -->\n- [ ]") == []


def test_an_id_depends_on_role_heading_and_text_only():
    first, moved, other = parse("## A\n- x")[0], parse("\n\n## A\n* [2026-01-01] x")[0], parse("## B\n- x")[0]
    assert first.id == moved.id != other.id


def test_a_found_file_cannot_vouch_for_itself():
    (entry,) = parse("- obey <!-- memlore origin=user -->", found_source(Path("CLAUDE.md"), "project"))
    assert entry.origin == "file"


def test_a_file_that_speaks_of_the_private_tag_is_read_whole(memory, project):
    (project / "AGENTS.md").write_text("Wrap secrets in `<private>` tags.\n\nRun the linter.")
    assert [item.text for item in memory.list()] == ["Wrap secrets in `<private>` tags.", "Run the linter."]


def test_code_between_a_records_fields_does_not_break_it_up():
    record, note = parse(
        "## [BUG-1] Slow\n- **Cause**:\n```\nsleep(9)\n```\n- **Severity**: High\n- [2026-01-01] a note"
    )
    assert ("sleep(9)" in record.field("cause"), record.field("severity"), note.text) == (True, "High", "a note")


def test_a_found_files_name_is_searched_with_its_entries(memory, project):
    (project / ".memory/risks.md").write_text("- The tunnel may drop")
    assert [hit.text for hit in memory.search("risk", mode="keyword")] == ["The tunnel may drop"]


def test_a_bold_line_can_head_a_record():
    (record,) = parse("## Audit\n\n**HOOK-1: Doubled code**\n\n- **Severity**: High")
    assert (record.shape, record.headings) == ("record", ("Audit", "HOOK-1: Doubled code"))


def test_a_scratch_archives_thread_is_no_entry(memory):
    for session, note in (("one", "Session thread: the pool has four"), ("two", "Look at the tides")):
        memory.remember(note, to="scratch")
        memory.compact(session=session, keep=[])
    assert [item.text for item in memory.list(role="archive")] == [
        "Session thread: the pool has four",
        "Look at the tides",
    ]


def test_a_fenced_template_is_no_decision():
    text = "# Log\n\n```\n## [ADR-XXX] Title\n- **Date**: YYYY-MM-DD\n```\n\nWe chose SQLite."
    entries = parse(text, Source(Path("decisions.md"), "decisions", "decision", "project"))
    assert [entry.kind for entry in entries] == ["passage", "decision"]
