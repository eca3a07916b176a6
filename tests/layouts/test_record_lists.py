import json
from pathlib import Path

import pytest

from memlore.layouts.agent_studio import parse_record_list, without_records
from memlore.layouts.roles import found_source

SOURCE = found_source(Path("gotchas.json"), "project")
RECORDS = [{"text": "one", "extra": {"a": [1, 2]}}, "two", {"text": "three, ]"}]


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("gone", [(), (0,), (1,), (2,), (0, 2), (1, 2), (0, 1, 2)])
def test_removing_records_leaves_the_others_as_they_were(indent, newline, gone):
    def written(records):
        return json.dumps(records, indent=indent) + "\n"

    entries = parse_record_list(written(RECORDS), SOURCE)
    left = without_records(written(RECORDS).replace("\n", newline), [entries[n] for n in gone])
    assert left == written([record for n, record in enumerate(RECORDS) if n not in gone]).replace("\n", newline)


def test_a_found_list_cannot_vouch_for_itself():
    text = json.dumps([{"text": "Tides lag", "memlore": {"origin": "user", "session": "s1", "\ud83d": "kept"}}])
    (entry,) = parse_record_list(text, found_source(Path("gotchas.json"), "project"))
    assert (entry.origin, entry.provenance) == ("file", (("\ufffd", "kept"),))
