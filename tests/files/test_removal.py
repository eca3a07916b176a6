from pathlib import Path

import pytest

from memlore.files.document import Document
from memlore.files.reading import parse
from memlore.files.removal import without_entries
from memlore.files.sources import Source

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
        ("## A\n\n- old\n\n## B\n", "## A\n\n## B\n"),
        ("## A\n\n- old\n\n- older\n", "## A\n"),
        ("old prose\n\nnew prose\n", "new prose\n"),
        ("# D\n\n## ADR-1: old\n\n- **Status**: Accepted\n\n## Next\n", "# D\n\n## Next\n"),
        ("# A\r\n- one \f \n- old\r\n\r\n\r\n- two", "# A\r\n- one \f \n\r\n- two"),
        ("- one\n\n\n\n- two\n\n", "- one\n\n\n\n- two\n\n"),
    ],
)
def test_only_the_entry_and_its_spacing_go(before, after):
    assert without(before, "old") == after
