"""Files as editors save them read like clean ones, and a write changes only its own lines."""

import codecs
import os

import pytest
from hypothesis import given
from hypothesis import strategies as st
from shell import snapshot, texts, write

from memlore import MemloreError

CLEAN = (
    "# Project\n\n## Ports\n\n- [2026-03-02] The API listens on 9090\n\n## 缓存\n\n- [2026-03-03] Tides are cached\n"
)
ENCODINGS = [
    (b"", "utf-8"), (codecs.BOM_UTF8, "utf-8"), (codecs.BOM_UTF16_LE, "utf-16-le"), (codecs.BOM_UTF16_BE, "utf-16-be"),
    (b"", "utf-16-le"), (codecs.BOM_UTF32_LE, "utf-32-le"),
]  # fmt: skip


@pytest.mark.parametrize(("mark", "encoding"), ENCODINGS)
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_encoding_and_line_ends_are_read_and_kept(memory, project, mark, encoding, newline):
    path = write(project / ".memory/project.md", CLEAN)
    clean = memory.list()
    write(path, mark + CLEAN.replace("\n", newline).encode(encoding))
    assert memory.list() == clean
    added = memory.remember("Metrics are on 9100", to="project", category="Ports")
    expected = CLEAN.replace("9090\n", f"9090\n- [{memory.show(added.id).date}] Metrics are on 9100\n")
    assert path.read_bytes() == mark + expected.replace("\n", newline).encode(encoding)


def test_f23_indexing_changes_no_byte_and_an_add_only_its_own_line(memory, project):
    original = "\ufeff---\r\na: [oops\r\n  :\r\n---\r\n<!-- a -->\r\n## Ports \r\n* 9090 <!-- b -->\r\n\r\n---\nend"
    path = write(project / ".memory/project.md", original)
    before = snapshot(project)
    memory.index()
    assert texts(memory.search("9090"))[0] == "9090"
    assert snapshot(project) == before
    result = memory.remember("Metrics on 9100", to="project", category="ports")
    lines = path.read_bytes().splitlines(keepends=True)
    assert lines.pop(result.line - 1).endswith(b"] Metrics on 9100\r\n")
    assert b"".join(lines) == original.encode()


LINES = [
    "", "", "# Title", "## Ports", "## Other", "### Deep", "- one", "* [2026-01-01] two", "  nested",
    "1. three", "Prose.", "```", "---",
    "<!-- note -->", "<!--", "- **Status**: Active", "| a |", "> quote", "Label:", "\t", "中文",
]  # fmt: skip
WORDS = [
    "x",
    "é",
    " ",
    "\n",
    "\n\n",
    "## Ports",
    "- ",
    "```",
    "<!-- memlore a=b -->",
    "\\",
    "**Date**: ",
    "---",
    "\u2028",
]


@given(
    lines=st.lists(st.tuples(st.sampled_from(LINES), st.sampled_from(["\n", "\r\n"])), max_size=14),
    words=st.lists(st.sampled_from(WORDS), max_size=6),
    role=st.sampled_from(["project", "decisions", "errors", "plans"]),
)
def test_a_write_only_inserts_one_run_of_lines_and_adds_one_entry(memory, project, lines, words, role):
    for old in (project / ".memory").glob("*.md"):
        old.unlink()
    name = "learnings" if role == "errors" else role
    before = [(line + end).encode() for line, end in lines]
    path = write(project / f".memory/{name}.md", b"".join(before))
    entries_before = sorted(texts(memory.list()))
    text = "\n".join(line.rstrip() for line in f"new {''.join(words)} end".split("\n"))
    result = memory.remember(text, to=role, category="Ports")

    after = path.read_bytes().splitlines(keepends=True)
    extra = len(after) - len(before)
    if any(line.strip() for line in before):
        assert any(after[:start] + after[start + extra :] == before for start in range(len(before) + 1))
    shown = memory.show(result.id)
    assert text in (shown.text, *shown.fields.values())
    assert sorted(item.text for item in memory.list() if item.id != result.id) == entries_before


@pytest.mark.parametrize("content", [b"- caf\xe9\n", b"\x00\x01\x02\x00\x00\x00\xff"])
def test_an_unreadable_file_is_named_skipped_and_never_written(memory, project, warnings, content):
    memory.remember("The API listens on 9090", to="core")
    path = write(project / ".memory/project.md", content)
    assert texts(memory.search("9090", mode="keyword")) == ["The API listens on 9090"]
    assert "9090" in memory.context()
    assert len(warnings) == 1
    assert str(path) in warnings[0]
    with pytest.raises(MemloreError, match=r"project\.md"):
        memory.remember("More", to="project")
    assert path.read_bytes() == content


def test_a_pipe_in_place_of_a_file_is_skipped(memory, project, warnings):
    os.mkfifo(project / ".memory/plans.md")
    assert memory.list() == []
    assert "not a regular file" in warnings[0]
