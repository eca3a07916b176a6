"""The text in a LanceDB table that another tool made. Its vectors are never read."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import Path

from memlore.errors import SemanticError, StorageError
from memlore.semantic.probe import import_lancedb

_ROWS_PER_READ = 1000


def read_text_columns(folder: Path, columns: Sequence[str], probe_cache: Path) -> Iterator[list[tuple[str, ...]]]:
    """The rows of the table in `folder`, a batch at a time. The first column must be there; other gaps are empty."""
    try:
        table = import_lancedb(probe_cache).connect(folder.parent).open_table(folder.stem)
        present = [name for name in columns if name in table.schema.names]
        if columns[0] not in present:
            raise StorageError(f"{folder} has no column {columns[0]!r}, so there is no text to import.")
        for batch in table.search().select(present).limit(None).to_batches(_ROWS_PER_READ):
            yield [tuple(str(row.get(name) or "") for name in columns) for row in batch.to_pylist()]
    except (SemanticError, RuntimeError, ValueError, OSError) as error:
        raise StorageError(f"{folder} cannot be read as a LanceDB table: {error}") from error
