"""Import Markdown and text files as redacted copies."""

from __future__ import annotations

import re
from pathlib import Path

from memlore.entry import DOCUMENTS, Source, short_hash
from memlore.markdown.edits import without_entries
from memlore.markdown.markup import escape
from memlore.redaction.redact import redact
from memlore.store.blocklist import read_blocklist
from memlore.store.project import Store
from memlore.store.reader import parse
from memlore.store.rule_files import RULE_PLACES
from memlore.store.writes import overwrite
from memlore.text.document import Document, read_document
from memlore.text.encoding import storable

MARKDOWN_SUFFIXES = (".md", ".markdown", ".mdx", ".mdc")
TEXT_SUFFIXES = (".txt", ".text", ".rst", ".adoc", ".org")


def is_markdown(path: Path) -> bool:
    """Whether the file is Markdown by its name, as `.cursorrules` is too."""
    return path.suffix.casefold() in MARKDOWN_SUFFIXES or path.name in RULE_PLACES


def document_text(path: Path) -> str:
    """The document as redacted Markdown, with every line at its own number."""
    text = redact(read_document(path).text, personal=True, keep_lines=True).text
    return text if is_markdown(path) else "\n".join(escape(text, inline=False))


def keep_document(store: Store, path: Path, text: str) -> bool:
    """Store or renew the copy, without what has been forgotten, and say whether it changed."""
    copy, blocklist = _copy_path(store, path), read_blocklist(store)
    if blocklist.covers_name(copy.stem):
        return False
    if blocklist.entries:
        entries = parse(Document(text), Source(copy, DOCUMENTS, "fact", "private"))
        text = without_entries(Document(text), [entry for entry in entries if entry.id in blocklist.entries]).raw
    text = blocklist.rest_of(text, by_line=True)
    changed = read_document(copy).raw != text
    overwrite(copy, text)
    return changed


def _copy_path(store: Store, path: Path) -> Path:
    """Where the copy of a document is. It keeps its name, which may hold its date and says what it is about."""
    name = re.sub(r"[^\w.-]+", "-", redact(storable(path.stem), personal=True).text).strip(".-")[:60]
    return store.data_dir / DOCUMENTS / short_hash(str(path)) / f"{name or 'document'}.md"
