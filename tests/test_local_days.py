"""A time has the user's own day, and a date without a time is that day in every zone."""

import json
import time
from datetime import UTC, date, datetime, timedelta

import pytest
from shell import snapshot, texts, write

from memlore.errors import InputError, UsageError
from memlore.lessons.sessions import utc
from memlore.text.dates import day_of, find_date
from memlore.web.store_view import StoreView

# For each zone, a time that is on 9 November there and on another day in UTC.
TIMES = {"WEST11": "2025-11-10T06:30:00Z", "EAST-13": "2025-11-08T19:00:00Z"}
DAY = "2025-11-09"


@pytest.fixture
def move_to():
    with pytest.MonkeyPatch.context() as patch:
        yield lambda zone: (patch.setenv("TZ", zone), time.tzset())
    time.tzset()


@pytest.fixture(params=TIMES, autouse=True)
def zone(request, move_to):
    move_to(request.param)
    return request.param


def found(memory, **filters):
    return [(hit.role, hit.date) for hit in memory.search("heron", mode="keyword", **filters)]


def chat_log(project, *times):
    records = ({"role": "user", "text": f"heron {n}", "time": when} for n, when in enumerate(times))
    return write(project.parent / "chat.jsonl", "".join(json.dumps(record) + "\n" for record in records))


def days(memory, role="conversations"):
    return [item.date for item in memory.list(role=role)]


def test_f43_a_session_has_the_local_day_in_filters_summaries_and_the_timeline(memory, project, zone):
    line = {"type": "user", "sessionId": "s", "uuid": "u", "cwd": str(project), "timestamp": TIMES[zone]}
    line["message"] = {"role": "user", "content": "Rename the heron queue to egret"}
    memory.import_files(write(project.parent / "s.jsonl", json.dumps(line) + "\n"))
    assert days(memory) == days(memory, "daily") == [DAY]
    for filters in ({"since": DAY}, {"as_of": DAY}, {"since": TIMES[zone]}):
        assert found(memory, kind="message", **filters) == [("conversations", DAY)]
    assert found(memory, since="2025-11-10") == found(memory, as_of="2025-11-08") == []
    assert found(memory, as_of=datetime.fromisoformat(TIMES[zone]), kind="message") == [("conversations", DAY)]
    with StoreView.open(project) as view:
        assert [each.day for each in view.timeline().items] == [DAY]


@pytest.mark.parametrize("hour", [0, 23])
def test_yesterday_is_the_users(memory, hour):
    yesterday = date.today() - timedelta(days=1)
    said = datetime(yesterday.year, yesterday.month, yesterday.day, hour, 30).astimezone(UTC)
    memory.add_conversation("s", [{"role": "user", "text": "A heron", "time": said}])
    assert found(memory, since="yesterday") == [("conversations", yesterday.isoformat())]
    assert found(memory, since="today") == []


def test_stored_messages_follow_a_change_of_zone_and_keep_their_bytes(
    memory, project, home, zone, move_to, monkeypatch
):
    monkeypatch.setattr("memlore.index.sync._SETTLED_NS", 0)
    memory.import_files(chat_log(project, TIMES[zone], DAY, f"{DAY}T23:30:00"))
    before = snapshot(*home.rglob("conversations"))
    assert days(memory) == [DAY] * 3
    move_to("UTC0")
    assert days(memory) == [TIMES[zone][:10], DAY, DAY]
    assert snapshot(*home.rglob("conversations")) == before != {}


def test_the_time_that_a_lesson_keeps_of_a_bare_date_is_that_day_elsewhere(move_to):
    kept = utc(DAY)
    move_to("FAR12")
    assert day_of(kept) == DAY


def test_a_written_time_with_a_zone_has_the_local_day(memory, project, zone):
    moment = datetime.fromisoformat(TIMES[zone])
    assert find_date(f"{moment:%d %B %Y, %I:%M %p} UTC") == DAY
    mail = f"From: Ana <a@example.com>\nSubject: Heron\nDate: {moment:%a, %d %b %Y %H:%M:%S} -0000\n\nHello\n"
    memory.import_files(write(project.parent / "a.eml", mail))
    assert days(memory) == [DAY]


@pytest.mark.parametrize(("other", "day"), [("25/03/2026", "2026-03-02"), ("03/25/2026", "2026-02-03")])
def test_f51_a_date_is_read_as_the_other_dates_of_its_file_show(memory, project, warnings, other, day):
    memory.import_files(chat_log(project, "02/03/2026 10:00", other))
    write(project / ".memory/project.md", f"- [02/03/2026] A heron\n\n## Notes of {other}\n- An egret\n")
    assert days(memory) == days(memory, "project") == [day, "2026-03-25"]
    assert warnings == []


def test_f51_a_chat_log_that_does_not_tell_gets_its_days_once_it_does(memory, project, warnings):
    memory.import_files(chat_log(project, "02/03/2026", "04/03/2026"))
    assert days(memory) == [None, None]
    assert "2 messages without a day: 02/03/2026 may mean 2026-03-02 or 2026-02-03" in warnings[0]
    memory.import_files(chat_log(project, "02/03/2026", "04/03/2026", "13/03/2026"))
    assert days(memory) == ["2026-03-02", "2026-03-04", "2026-03-13"]


def test_f51_no_day_is_guessed_for_an_entry_a_filter_or_a_program(memory, project, warnings):
    write(project / ".memory/project.md", "## Notes of 2026-01-01\n- [02/03/2026] A heron\n")
    assert (texts(memory.list()), days(memory, "project")) == (["A heron"], [None])
    assert "project.md, 02/03/2026 may mean 2026-03-02 or 2026-02-03" in warnings[0]
    with pytest.raises(UsageError, match="may mean 2026-03-02 or 2026-02-03"):
        found(memory, since="02/03/2026")
    with pytest.raises(InputError, match="may mean 2026-03-02 or 2026-02-03"):
        memory.add_conversation("s", [{"role": "user", "text": "Hi", "time": "02/03/2026"}])


def test_a_message_that_is_stored_with_day_and_month_swapped_is_corrected_and_not_repeated(memory, project):
    memory.import_files(chat_log(project, "2026-02-03"))
    memory.import_files(chat_log(project, "02/03/2026", "25/03/2026"))
    assert days(memory) == ["2026-03-02", "2026-03-25"]
