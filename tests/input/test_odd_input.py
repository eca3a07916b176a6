"""Files as people and other programs really write them, and text that is built to break a reader."""

import json
from contextlib import suppress
from datetime import date
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from shell import write

from memlore.capture.event_filter import Exclusions
from memlore.entry import Source
from memlore.errors import ConfigError, StorageError
from memlore.importers.formats import format_of, read_events
from memlore.importers.mail import mails_of
from memlore.redaction.redact import redact
from memlore.search.query import parse_query
from memlore.settings import parse_project_settings
from memlore.store.reader import parse
from memlore.store.working_state import read_state_file
from memlore.text.document import MAX_FILE_BYTES, Document, read_document
from memlore.text.periods import periods_in

PIECES = (
    "\n", "\n\n", " ", "\t", "- ", "# ", "## ", "### ", "```", "---", "<!--", "-->", "<!-- memlore ", "time=", "%FF",
    "session=", "role=", "**What**: ", "**Date**: ", "[x] ", "[2026-02-30] ", "0000-00-00", "9999-12-31", "25:61", "²",
    "٣", "\\", "`", "<private>", "password=", "密码", "last ", "99999999999 days ago", "March", "[", '{"text":', "tide",
)  # fmt: skip
MESSAGES = [{"role": "user", "content": "Staging is down"}, {"role": "assistant", "content": "I restarted it"}]


def entries_of(text, role="project", name="a.md"):
    return parse(Document(text), Source(Path(name), role, "fact", "project"))


def mail(tmp_path, headers, body="The tide is out"):
    ((_, message),) = mails_of(write(tmp_path / "a.eml", f"Subject: Tides\n{headers}\n\n{body}"))
    return message


@given(st.lists(st.sampled_from(PIECES), max_size=40).map("".join))
def test_any_text_is_read_and_its_entries_lie_within_it(tmp_path_factory, text):
    for role in ("project", "found", "daily", "findings", "conversations"):
        assert all(1 <= entry.line <= entry.end_line <= text.count("\n") + 1 for entry in entries_of(text, role))
    with suppress(StorageError):
        entries_of(text, name="gotchas.json")
    read_state_file(write(tmp_path_factory.getbasetemp() / "SESSION-STATE.md", text))
    periods_in(text, date(2026, 3, 2))
    parse_query(text)
    safe = redact(text, personal=True).text
    assert redact(safe, personal=True).text == safe


@pytest.mark.parametrize("space", ["\xa0", "\u3000"])
def test_an_unusual_space_after_its_marks_leaves_a_heading_a_heading(space):
    (record,) = entries_of(f"##{space}[ADR-012] Cache tides\n\n- **Date**: 2026-04-02\n")
    assert (record.shape, record.heading, record.date) == ("record", "[ADR-012] Cache tides", "2026-04-02")


def test_entries_carry_only_the_start_of_an_endless_heading():
    assert [len(entry.heading) for entry in entries_of(f"# {'tide ' * 1000}\n- One\n- Two\n")] == [1000, 1000]


def test_lists_may_nest_to_any_depth():
    (entry,) = entries_of("".join(f"{'  ' * depth}- level {depth}\n" for depth in range(1100)))
    assert entry.text.endswith("level 1099")


def test_a_file_past_the_limit_is_refused_by_its_size(tmp_path):
    with (tmp_path / "a.md").open("wb") as file:
        file.truncate(MAX_FILE_BYTES + 1)
    with pytest.raises(StorageError, match="larger than 64 MB"):
        read_document(tmp_path / "a.md")


def test_settings_that_nest_without_end_are_refused():
    with pytest.raises(ConfigError, match="not valid TOML"):
        parse_project_settings("a = " + "[" * 5000, Path("config.toml"))


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize("log", [MESSAGES, [{"id": "c1", "messages": MESSAGES}]])
def test_a_chat_log_may_be_one_array(tmp_path, log, indent):
    path = write(tmp_path / "chat.json", json.dumps(log, indent=indent))
    assert [event.text for event in read_events(path, format_of(path))] == ["Staging is down", "I restarted it"]


@pytest.mark.parametrize("text", ['[{"name": "Ana", "role": "admin"}]', '[{"author": "Ana", "text": "Hi"}]', '["role"'])
def test_other_arrays_are_no_chat_logs(tmp_path, text):
    assert format_of(write(tmp_path / "data.json", text)) is None


@pytest.mark.parametrize("time", ["1772445600", "1772445600000", "1772445600.000200"])
def test_a_chat_logs_time_may_be_a_number_in_quotes(tmp_path, time):
    path = write(tmp_path / "chat.jsonl", json.dumps({**MESSAGES[0], "time": time}))
    assert [event.time for event in read_events(path, "chat")] == ["2026-03-02T10:00:00Z"]


@pytest.mark.parametrize(
    "headers",
    [
        "Content-Type: text/plain; " + "(" * 5000,
        "Content-Type: text/plain; charset=undefined",
        "Content-Type: text/plain; charset=idna",
        "Date: Mon, 2 Mar 99999999999999999999 10:00:00 +0000",
        "From: " + "(" * 5000,
    ],
    ids=["type", "undefined", "idna", "date", "sender"],
)
def test_a_broken_header_does_not_lose_a_mail(tmp_path, headers):
    assert mail(tmp_path, headers).text == "Tides\n\nThe tide is out"


def test_an_html_mail_keeps_its_words_around_odd_markup(tmp_path):
    message = mail(tmp_path, "Content-Type: text/html", "<![ odd]><p>The tide is out, says R&D")
    assert message.text == "Tides\n\nThe tide is out, says R&D"


def test_a_mail_that_nests_without_end_keeps_its_subject(tmp_path):
    message = mail(tmp_path, "Content-Type: message/rfc822", "Content-Type: message/rfc822\n\n" * 1100)
    assert message.text.startswith("Tides")


def test_an_excluded_path_is_no_longer_than_a_path():
    with pytest.raises(ConfigError, match="1,000 characters"):
        Exclusions(Path("/app"), ["[" * 1001])


def test_a_tilde_before_what_is_no_name_still_leaves_secrets_excluded():
    assert Exclusions(Path("/app"), ["~\0"]).cover_path("~\0/.env")
