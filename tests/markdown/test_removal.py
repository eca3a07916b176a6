from pathlib import Path

import pytest

from memlore.entry import Source
from memlore.markdown.edits import without_entries
from memlore.store.reader import parse
from memlore.text.document import Document

SOURCE = Source(Path("project.md"), "project", "fact", "project")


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
