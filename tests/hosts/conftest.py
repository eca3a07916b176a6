import json

import pytest

from memlore.hosts.transcripts import Tally
from memlore.importers.formats import format_of, read_events


@pytest.fixture
def write(tmp_path):
    """Write records as JSON Lines."""

    def written(*records, name="log.jsonl"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("".join(json.dumps(record) + "\n" for record in records))
        return path

    return written


@pytest.fixture
def read(write):
    """The events of a file with these records, in whatever format they are recognised as."""

    def events(*records, name="log.jsonl"):
        path = write(*records, name=name)
        return list(read_events(path, format_of(path), Tally()))

    return events
