"""Whatever is written is read back as it was, and an edit leaves the other entries' words where they were."""

import re
from pathlib import Path

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from memlore.entry import Source
from memlore.markdown.edits import add_bullet, add_record, bullet_lines, record_lines, without_entries
from memlore.markdown.merge import merge_lines
from memlore.redaction.redact import Intake
from memlore.store.reader import parse
from memlore.text.document import Document
from memlore.text.excerpts import one_line

SOURCE = Source(Path("a.md"), "project", "fact", "project")
BY_AGENT = (("origin", "agent"),)
PIECES = (
    "\n", " ", "\t", "a", "B", "\\", "`", "```", "~~~", "<b>", "<!--", "-->", "#", "- ", "-", "---", "=", ": ", "> ",
    "[x] ", "[x]:", "[2026-01-01] ", "**Status**: ", "1. ", "\xa0", "\x0c", "\u2028", "•", "：", "<<<<<<< ",
)  # fmt: skip
# Each @ becomes a word that is nowhere else.
LINES = (
    "", "", "- @", "- @.", "1. @", "  - @", "@", "@.", "@ @ @", "# T", "## A", "## B", "### A", "~~~", "***", "> @",
    "- **Status**: @", "**Date**: @", "## [ADR-001] Go", "- [2026-01-02] @ <!-- memlore origin=agent -->",
)  # fmt: skip
texts = (
    st.lists(st.sampled_from(PIECES), max_size=8).map(lambda parts: Intake().text("".join(parts), "It")).filter(bool)
)
files = st.lists(st.sampled_from(LINES), max_size=10)
changes = st.lists(st.tuples(st.integers(0, 10), st.integers(0, 1), st.sampled_from(LINES)), max_size=3)


def worded(lines, side):
    numbers = iter(range(1000))
    return [re.sub("@", lambda _: f"{side}{next(numbers)}q", line) for line in lines]


def words(lines):
    return set(re.findall(r"[a-z]+\d+q", "\n".join(lines)))


def said(document):
    return [entry.text for entry in parse(document, SOURCE)]


@given(texts)
@example("-")
@example(":\na")
def test_any_text_comes_back_from_a_bullet_and_from_a_field(text):
    document = add_bullet(Document(), "A", bullet_lines(text, "2026-03-02", BY_AGENT))[0]
    fields = (("Rule", text), ("Status", "Active"))
    bullet, record = parse(add_record(document, "", record_lines("R", fields, 2))[0], SOURCE)
    assert (bullet.text, bullet.date, bullet.origin, record.fields) == (text, "2026-03-02", "agent", fields)


@given(texts.map(one_line))
@example("#")
@example("Issue ##")
def test_any_title_comes_back_from_a_heading(title):
    document = add_bullet(add_bullet(Document(), title, ["- one"])[0], title, ["- two"])[0]
    assert document.lines[2:] == ["- one", "- two"]
    document = add_record(document, "", record_lines(title, (("Rule", "x"),), 2, BY_AGENT))[0]
    assert [entry.heading for entry in parse(document, SOURCE)] == [title] * 3


@given(files, st.integers(0, 10))
def test_adding_and_removing_keep_the_other_entries(lines, choice):
    document = Document("\n".join(worded(lines, "old")))
    assert words(said(document)) == words(document.lines)
    added = add_bullet(document, "A", bullet_lines("new", "2026-03-02"))[0]
    assert sorted(said(added)) == sorted([*said(document), "new"])
    entries = parse(added, SOURCE)
    gone = entries.pop(choice % len(entries))
    assert words(said(without_entries(added, [gone]))) == words(entry.text for entry in entries)


@given(files, changes, changes)
def test_a_merge_of_any_two_edits_loses_no_word(lines, first, second):
    base = worded(lines, "base")
    ours, theirs = list(base), list(base)
    for side, name, edits in ((ours, "our", first), (theirs, "their", second)):
        for (at, removed, _), line in zip(edits, worded([edit[2] for edit in edits], name), strict=True):
            side[at : at + removed] = [line]
    old, our, their = map(words, (base, ours, theirs))
    assert words(merge_lines(base, ours, theirs).lines) >= (our & their) | ((our | their) - old)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("- a\n\nDeprecated:\n- b\n", "- a\n- new\n\nDeprecated:\n- b\n"),
        ("- a.\n**Old:**\n- b\n\n旧的：\n- c\n", "- a.\n- new\n\n**Old:**\n- b\n\n旧的：\n- c\n"),
        ("Deprecated:\n", "\n- new\n\nDeprecated:\n"),
        ("- a\n\n**Cache**\n- **Status**: Open\n", "- a\n- new\n\n**Cache**\n- **Status**: Open\n"),
        ("Deprecated:\n- b\n\nThe rest holds.\n", "Deprecated:\n- b\n\nThe rest holds.\n\n- new\n"),
    ],
)
def test_a_bullet_takes_no_label(old, new):
    document, line = add_bullet(Document(f"## A\n{old}"), "A", ["- new"])
    assert document.text == f"## A\n{new}"
    assert [(entry.text, entry.heading) for entry in parse(document, SOURCE) if entry.line == line] == [("new", "A")]


@pytest.mark.parametrize("indent", range(4))
def test_an_indented_heading_is_not_swallowed(indent):
    empty = Document(f"## A\n\n{' ' * indent}## B\n\n- old\n")
    document = add_bullet(add_bullet(empty, "A", bullet_lines("one\nmore", None))[0], "A", ["- two"])[0]
    entries = [(entry.heading, entry.text) for entry in parse(document, SOURCE)]
    assert entries == [("A", "one\nmore"), ("A", "two"), ("B", "old")]
    document = add_record(empty, "A", record_lines("R", (("Rule", "x"),), 3))[0]
    assert [(entry.heading, entry.statement) for entry in parse(document, SOURCE)] == [("R", "x"), ("B", "old")]


def without(text, word):
    document = Document(text)
    return without_entries(document, [entry for entry in parse(document, SOURCE) if word in entry.text]).raw


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("## A\n\n- one\n- old\n  more\n- two\n", "## A\n\n- one\n- two\n"),
        ("## A\n\n- old\n- two\n", "## A\n\n- two\n"),
        ("## A\n\n- one\n- old\n\n## B\n", "## A\n\n- one\n\n## B\n"),
        ("# A\n\n- old\n\n- older\n", "# A\n"),
        ("- one\n- old.\nProse\n", "- one\n\nProse\n"),
        ("Prose\n- old\n---\n", "Prose\n\n---\n"),
        ("old prose\n\nnew prose\n", "new prose\n"),
        ("# D\n\n## ADR-1: old\n\n- **Status**: Accepted\n\n## Next\n", "# D\n\n## Next\n"),
        ("# A\r\n- one \f \n- old\r\n\r\n\r\n- two", "# A\r\n- one \f \n\r\n- two"),
        ("- one\n\n\n\n- two\n\n", "- one\n\n\n\n- two\n\n"),
    ],
)
def test_only_the_entry_and_its_spacing_go(before, after):
    assert without(before, "old") == after


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("# T\n\n## A\n\n- old\n\n## B\n", "# T\n\n## B\n"),
        ("# T\n\n## A\n\n### B\n\n- old\n  \n  more\n\n- older\n", "# T\n"),
        ("## A\n\n- old\n\n### B\n\n- one\n", "## A\n\n### B\n\n- one\n"),
        ("## A\n\n- old\n\n### Empty\n", "## A\n\n### Empty\n"),
        ("## A\n\n- old\n\n<!-- A template -->\n", "## A\n\n<!-- A template -->\n"),
        ("## A\n\n### ADR-1: old\n\n- **Status**: Accepted\n", ""),
        ("## A\n\n- old\n\n---\n\n## B\n\n- one\n", "## B\n\n- one\n"),
        ("## A\n\n- one\n\n---\n\n## B\n\n- old\n", "## A\n\n- one\n"),
    ],
)
def test_a_heading_goes_with_the_last_thing_below_it(before, after):
    assert without(before, "old") == after


def test_forgetting_or_replacing_a_fact_takes_back_the_heading_that_came_with_it(memory, project):
    file = project / ".memory/project.md"
    before = file.read_text()
    memory.forget([memory.remember("The offer is 4 million", to="project", category="Buying Harbourline").id])
    assert file.read_text() == before
    old = memory.remember("We ship on Fridays", to="project", category="Shipping")
    memory.remember("Releases are continuous", to="project", category="Releases", replaces=old.id)
    assert "Shipping" not in file.read_text()
