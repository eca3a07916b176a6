import json
from functools import partial

import pytest
from shell import write

from memlore.importers.chat_logs import dated
from memlore.importers.formats import format_of, read_events


@pytest.fixture
def read(tmp_path):
    def events(*records, name="log.jsonl"):
        path = write(tmp_path / name, "".join(json.dumps(record) + "\n" for record in records))
        again = partial(read_events, path, format_of(path))
        return list(dated(again(), again, path, pytest.fail))

    return events


def test_a_message_on_each_line(read):
    events = read(
        {"role": "user", "name": "Ana", "text": "Hello", "time": "2026-03-02T10:00:00", "id": 1, "session": "a"},
        {"role": "Assistant", "content": [{"type": "text", "text": "Hi"}], "timestamp": 1772445600000},
        {"role": "moderator", "message": "Be kind", "ref": "m3", "date": "2 March 2026"},
        {"speaker": "Ben", "text": "Yes"},
        {"role": "user", "text": "  "},
        name="team.jsonl",
    )
    assert [(e.type, e.session, e.speaker, e.text, e.time, e.ref) for e in events] == [
        ("prompt", "a", "Ana", "Hello", "2026-03-02T10:00:00", "1"),
        ("reply", "team", "", "Hi", "2026-03-02T10:00:00Z", ""),
        ("prompt", "team", "moderator", "Be kind", "2026-03-02", "m3"),
        ("prompt", "team", "Ben", "Yes", "", ""),
    ]


def test_a_conversation_on_each_line(read):
    events = read(
        {"id": "a", "time": "2026-03-02", "messages": [{"role": "user", "content": "Hello"}]},
        {"messages": [{"role": "tool", "content": "42"}, {"role": "assistant", "content": "It is 42."}]},
    )
    assert [(event.type, event.session, event.text, event.time) for event in events] == [
        ("prompt", "a", "Hello", "2026-03-02"),
        ("tool", "log", "", ""),
        ("reply", "log", "It is 42.", ""),
    ]
