import json
import os
import re
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from shell import files_holding, write

from memlore.errors import InputError, LockTimeoutError, NotFoundError
from memlore.layouts.memorax_home import resolve_home
from memlore.layouts.memorax_lock import memorax_lock, timestamp
from memlore.layouts.memorax_preferences import InvalidProfileError
from memlore.personal.personal_memory import PersonalMemory
from memlore.system.processes import start_time

FILE = """\
---
schema: "user_profile_memory.v0.1"
scope: "user"
owner: "user-profile-memory"
trust_state: "user_stated"
updated_at: "2026-03-02T10:00:00.000Z"
active_count: 1
total_count: 1
---

# User Profile And Preferences

## Active Preferences

## Preference pref_20260302_keep-answers-short

- Type: `communication`
- Status: `active`
- Confidence: `user_stated`
- Created: `2026-03-02T10:00:00.000Z`
- Updated: `2026-03-02T10:00:00.000Z`
- Description: Keep answers short.
- Applies when: Answering.
- Do not apply when: -
- Raw lookup: `preferenceId=pref_20260302_keep-answers-short`
"""


def descriptions(personal):
    return [each.description for each in personal.preferences().preferences]


def test_the_home_is_the_first_that_is_set(home, tmp_path, monkeypatch):
    package = tmp_path / "root/skills/memory"
    assert resolve_home(None, package) == home / ".memorax-code"
    write(tmp_path / "root/.memorax-code-package.json", json.dumps({"memoraxCodeHome": "~/outer"}))
    write(package / ".memorax-code-package.json", "{broken")
    assert resolve_home("", package) == home / "outer"
    write(package / ".memorax-code-package.json", json.dumps({"memoraxCodeHome": "~/inner"}))
    assert resolve_home(None, package) == home / "inner"
    monkeypatch.setenv("MEMORAX_CODE_HOME", str(home / "variable"))
    assert resolve_home(None, package) == home / "variable"
    assert resolve_home(home / "flag", package) == home / "flag"


def test_the_file_is_written_exactly_and_privately(personal, preferences):
    personal.add_preference(" Keep answers\n\u3000short. ", applies_when="Answering.")
    text = re.sub(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z", "2026-03-02T10:00:00.000Z", preferences.read_text())
    assert re.sub(r"pref_\d{8}", "pref_20260302", text) == FILE
    assert preferences.stat().st_mode & 0o777 == 0o600
    assert os.listdir(preferences.parent) == ["preferences.md"]


def test_ids_come_from_the_ascii_words(personal):
    texts = ["One two three four five six", "one two three four five!", "用zsh和vim 9.1", "先给结论"]
    ids = [personal.add_preference(text).id[14:] for text in texts]
    assert ids == ["one-two-three-four-five", "one-two-three-four-five-2", "zshvim-9-1", "communication-preference"]


def test_a_duplicate_has_all_three_texts_equal(personal, preferences):
    write(preferences, FILE)
    assert (
        personal.add_preference("KEEP  answers short.", type="profile", applies_when="answering.").status == "duplicate"
    )
    assert preferences.read_text() == FILE
    assert personal.add_preference("Keep answers short.", applies_when="On a phone.").status == "added"


def test_an_update_keeps_what_it_omits_and_moves_to_the_top(personal, preferences):
    write(preferences, FILE)
    other = personal.add_preference("Use metric units.", do_not_apply_when="Cooking.").id
    write(preferences, re.sub(r"Updated: `.*`", "Updated: `2001-01-01T00:00:00.000Z`", preferences.read_text()))
    personal.update_preference("pref_20260302_keep-answers-short", "Be brief.")
    first = personal.preferences().preferences[0]
    assert (first.description, first.applies_when, first.created) == (
        "Be brief.",
        "Answering.",
        "2026-03-02T10:00:00.000Z",
    )
    personal.update_preference(other, "Use metric units.", do_not_apply_when="")
    assert "Cooking" not in preferences.read_text()


def test_a_deleted_preference_is_in_no_file(personal, preferences, home, tmp_path):
    id = personal.add_preference("Call the user Quillon.").id
    write(preferences.with_name(".preferences.md.1a2b.tmp"), preferences.read_text())
    assert personal.delete_preference(id).active_count == 0
    assert "total_count: 0" in preferences.read_text()
    assert files_holding("quillon", home, tmp_path) == []


def test_reading_and_wrong_requests_create_nothing(personal, home):
    assert descriptions(personal) == []
    with pytest.raises(NotFoundError, match="Preference id not found: pref_x"):
        personal.delete_preference("pref_x")
    with pytest.raises(InputError, match="description must not be empty"):
        personal.add_preference(" \n")
    assert os.listdir(home) == []


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + FILE.replace("\n", "\r\n"),
        FILE.encode("utf-16"),
        FILE.replace("`", "").replace("_count: 1", "_count: '0_1'"),
        FILE.replace("answers short.\n", "answers\n  short.\n"),
        FILE.replace("- Description:", "* **Description:**"),
    ],
)
def test_an_editors_file_reads_the_same(personal, preferences, saved):
    write(preferences, saved)
    assert descriptions(personal) == ["Keep answers short."]
    personal.add_preference("Use metric units.")
    assert preferences.read_bytes().startswith(b"---\nschema")
    assert "- Description: Keep answers short.\n" in preferences.read_text()


@pytest.mark.parametrize(
    ("old", "new", "line"),
    [
        ("total_count: 1", "total_count: 2", 8),
        ('scope: "user"', 'scope: "repo"', 3),
        ("`communication`", "`habit`", 17),
        ("- Description: Keep answers short.\n", "", 15),
        ("updated_at: ", "oops\nupdated_at: ", 6),
    ],
)
def test_an_invalid_file_is_named_by_line_and_kept(personal, preferences, old, new, line):
    write(preferences, FILE.replace(old, new))
    with pytest.raises(InvalidProfileError, match=f"at line {line}:"):
        personal.add_preference("Use metric units.")
    assert preferences.read_text() == FILE.replace(old, new)


def test_a_line_that_is_no_field_stays_with_its_preference(personal, preferences):
    write(preferences, FILE + "\nAsk Mo about this.\n")
    personal.add_preference("Use metric units.")
    personal.add_preference("Answer in French.")
    assert preferences.read_text().count("`\n\nAsk Mo about this.\n") == 1


def test_the_file_stays_under_64_kib(personal, preferences):
    write(preferences, FILE)
    with pytest.raises(InvalidProfileError, match="exceeds 65536 bytes"):
        personal.add_preference("long " * 14_000)
    assert preferences.read_text() == FILE


def test_a_symbolic_link_is_refused(personal, preferences, tmp_path):
    preferences.parent.mkdir(parents=True)
    preferences.symlink_to(write(tmp_path / "other.md", FILE))
    with pytest.raises(InvalidProfileError, match="symbolic link"):
        personal.add_preference("Use metric units.")


def test_rivals_are_reported_by_words_without_a_model(personal, home):
    rival = personal.add_preference("Show timings in seconds.").id
    personal.add_preference("Answer in French.")
    assert [each.id for each in personal.add_preference("Show timings in milliseconds.").similar] == [rival]
    assert not (home / "no-models").exists()


def test_rivals_are_reported_by_meaning_and_nothing_of_that_is_kept(memory, home, project):
    memory.remember("The API listens on port 9090")
    memory.index()
    personal = PersonalMemory()
    rival = personal.add_preference("User prefers concise answers.").id
    personal.add_preference("The terminal is fish.")
    assert [each.id for each in personal.add_preference("User likes brief replies.").similar] == [rival]
    assert [path.name for path in files_holding("brief replies", home, project)] == ["preferences.md"]


def test_writers_at_once_lose_nothing(personal):
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(personal.add_preference, [f"Preference {number}" for number in range(6)]))
    assert len(descriptions(personal)) == 6


def lock_file(preferences, age=0, **record):
    lock = write(preferences.with_name("preferences.md.lock"), json.dumps(record))
    os.utime(lock, (time.time() - age,) * 2)
    return lock


def test_the_lock_names_its_owner_and_only_its_owner_removes_it(preferences):
    with memorax_lock(preferences):
        record = json.loads(preferences.with_name("preferences.md.lock").read_text())
        assert list(record) == ["version", "ownerId", "pid", "processStartedAt", "createdAt"]
        lock = lock_file(preferences, ownerId="another")
    assert lock.exists()


def test_a_live_owner_never_expires(personal, preferences):
    lock_file(preferences, age=600, pid=os.getpid(), processStartedAt=timestamp(start_time(os.getpid())))
    with pytest.raises(LockTimeoutError, match="timed out waiting for JSON state lock"):
        personal.add_preference("Be brief.")


def test_stale_locks_are_removed(personal, preferences):
    dead = int(subprocess.check_output([sys.executable, "-c", "import os; print(os.getpid())"]))
    reused = {"pid": os.getpid(), "processStartedAt": "2001-01-01T00:00:00.000Z"}
    for number, record in enumerate([{"pid": dead}, {"age": 31}, {"age": 31, **reused}]):
        lock_file(preferences, **record)
        assert personal.add_preference(f"Preference {number}").status == "added"
    assert os.listdir(preferences.parent) == ["preferences.md"]
