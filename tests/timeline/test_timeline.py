"""Sessions by day, one session in brief, a file's history, and the ids that they print."""

import re
import time

import pytest
from scripted_model import SAID, Past, answer, lesson, told
from scripted_session import FAILURE, Session
from shell import git, write

from memlore import Memory
from memlore.errors import InputError, NotFoundError

FEATURE = "019a1b2c-3d4e-7f00-8000-000000000001"
TASK = "Add retries to the tide client, with a growing pause"
CONCLUSION = "The client now retries three times and doubles its pause after each failed attempt. " * 3


@pytest.fixture
def memory(project):
    git(project, "init")
    with Memory.init(project) as opened:
        yield opened


def commit(project, message, day, **files):
    for name, text in files.items():
        git(project, "add", write(project / name, text))
    git(project, "commit", "-m", message, "--date", f"2026-01-{day:02}T08:00:00Z")
    return git(project, "rev-parse", "HEAD").strip()


def feature(memory, name=FEATURE, path="a/config.py", day=2):
    session = Past(memory.root, name, day)
    session.prompt("which branch is this?")
    session.stop("main")
    session.prompt(TASK)
    session.run("pytest -q", FAILURE, fails=True)
    session.run("pip install -e ./tides", "Successfully installed tides-1.0")
    session.run("pytest -q", "4 passed in 0.12s")
    session.edit(path)
    session.stop(f"Good question. Here is what I did:\n\n{CONCLUSION}")
    session.prompt("can you give it to me without line breaks")
    session.stop("Retries, three times.")
    memory.import_files(session.transcript)
    return session


def history(memory, path, **more):
    return [(each.kind, each.id) for each in memory.file_history(path, **more).events]


def test_a_session_is_listed_with_its_real_task_and_outcome(memory, cli):
    commit(memory.root, "Start", 1, x="x")
    memory.import_history()
    feature(memory)
    (line,) = cli("list", "--sessions").stdout.splitlines()
    assert line.startswith(f"2026-01-02  019a1b2c  {TASK} → The client now retries") and line.endswith("(1 file)")
    feature(memory, twin := FEATURE.replace("3d4e", "9999"), day=3)
    assert re.findall(r"  (019\S+)  ", cli("list", "--sessions").stdout) == ["019a1b2c-3d4e", "019a1b2c-9999"]
    latest = memory.sessions(limit=1)
    assert ([each.id for each in latest.sessions], latest.left_out) == ([twin], 1)
    assert [each.id for each in memory.sessions(until="2026-01-02").sessions] == [FEATURE]
    with pytest.raises(InputError, match="several"):
        memory.show("019a1b2c")


def test_a_session_that_spans_the_users_midnight_has_a_line_for_each_day(memory, monkeypatch):
    said = [("Repair the gauge", "14:00"), ("Now repaint the buoy", "16:00")]
    memory.add_conversation("long", [{"role": "user", "text": text, "time": f"2026-03-02T{at}Z"} for text, at in said])
    try:
        monkeypatch.setenv("TZ", "JST-9")
        time.tzset()
        days = [(each.date, each.task) for each in memory.sessions().sessions]
        assert days == [("2026-03-02", "Repair the gauge"), ("2026-03-03", "Now repaint the buoy")]
        assert [each.date for each in memory.sessions(since="2026-03-03").sessions] == ["2026-03-03"]
    finally:
        monkeypatch.undo()
        time.tzset()


def test_a_brief_has_all_parts_and_each_id_in_it_can_be_shown(memory, cli):
    session = feature(memory)
    session.prompt(f"commit it, and {SAID}")
    session.run('git commit -m "Retry the tide client"', "[main 9f8e7d6] Retry the tide client")
    session.stop()
    memory.import_files(session.transcript)
    answer(memory, lesson())
    brief = cli("show", "019a1b2c").stdout
    for part in (f"Task: {TASK}", "  a/config.py", "9f8e7d6 Retry the tide client", "Ran `pip install", "Never push"):
        assert part in brief
    assert "answer: The client now retries" in brief
    ids = re.findall(r"^  ([0-9a-f]{7,12}) ", brief, re.M)
    assert len(ids) > 8 and all(memory.show(each).text for each in ids)


def test_a_long_brief_is_read_page_by_page_and_loses_nothing(memory):
    session = Past(memory.root, "long.1")
    for number in range(60):
        session.prompt(f"Calibrate gauge number {number} against the harbour's own records")
        session.edit(f"gauges/station_{number}.py")
        session.stop(f"Gauge {number}: {CONCLUSION}")
    memory.import_files(session.transcript)
    pages = [memory.show("long.1").text]
    while onward := re.search(r"To read on, show (\S+)\. ", pages[-1]):
        pages.append(memory.show(onward[1]).text)
    assert len(pages) > 2 and max(map(len, pages)) <= 4000
    whole = "\n".join(pages)
    assert all(f"number {n} against" in whole and whole.count(f"station_{n}.py") == 1 for n in range(60))


def test_a_files_history_follows_renames_and_keeps_namesakes_apart(memory, project, monkeypatch):
    body = "".join(f"setting_{number} = {number}\n" for number in range(20))
    first = commit(project, "Add settings", 1, **{"a/settings.py": body})
    feature(memory, path="a/settings.py")
    git(project, "mv", "a/settings.py", "a/config.py")
    assert ("commit", first[:12]) in history(memory, "a/config.py")
    renamed = commit(project, "Rename them", 3)
    copied = commit(project, "Copy them", 4, **{"b/config.py": body})
    feature(memory, "other", "b/config.py", day=5)
    trap = memory.remember("Reloading a/config.py drops the cache", to="gotchas").id
    for text in ("config.py is generated", "Never edit data/config.py", "See a/config.pyc and a/old_config.py"):
        memory.remember(text, to="project", replaces="none")
    expected = [("commit", first[:12]), ("session", FEATURE), ("commit", renamed[:12]), ("gotcha", trap)]
    assert history(memory, "a/config.py") == history(memory, project / "a/config.py") == expected
    assert history(memory, "b/config.py") == [("commit", copied[:12]), ("session", "other")]
    assert history(memory, "a/config.py", limit=2) == expected[2:]
    assert history(memory, "a/config.py", since="2026-01-02", until="2026-01-03") == expected[1:3]
    assert all(memory.show(identity).text for _, identity in expected)
    assert "Add settings" in memory.show(first[:7]).text
    with pytest.raises(InputError, match="several files"):
        memory.file_history("config.py")
    monkeypatch.chdir(project / "a")
    assert all(history(memory, path) == expected for path in ("config.py", "a/config.py", "../a/config.py"))


def test_a_lesson_belongs_to_the_file_that_calls_for_it_also_outside_git(tmp_path):
    write(tmp_path / "plain/my docs/release.sh", "")
    with Memory.init(tmp_path / "plain") as memory:
        told(memory, "one", SAID)
        added = answer(memory, lesson(when=["my docs/release.sh"])).added[0]
        assert history(memory, "release.sh") == [("lesson", added.id)]
        assert [hit.id for hit in memory.search("pull request", mode="keyword", file="release.sh")] == [added.id]


def test_git_brings_back_no_secret_and_nothing_forgotten(memory, project):
    secret = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"
    hashes = [commit(project, text, 1, x=text) for text in (f"Use {secret}", "Thank Blue Heron", "Oops")]
    memory.import_history()
    memory.forget(text="Blue Heron")
    memory.forget(memory.search("Oops", mode="keyword")[0].id)
    (event,) = memory.file_history("x").events
    assert event.id == hashes[0][:12] and secret not in event.text + memory.show(event.id).text
    for forgotten in hashes[1:]:
        with pytest.raises(NotFoundError):
            memory.show(forgotten[:7])


def test_a_search_is_narrowed_to_a_file_a_session_or_the_days_up_to_one(memory, cli):
    feature(memory)
    feature(memory, "other", "b/config.py", day=5)

    def sessions(*flags):
        return {hit["session"] for hit in cli("search", "retries", "--mode", "keyword", *flags, "--json").json["hits"]}

    assert sessions("--file", "a/config.py") == sessions("--session", "019a1b") == {FEATURE}
    assert sessions("--until", "2026-01-02") == {FEATURE}
    assert sessions("--file", "b/config.py") == {"other"}
    assert sessions("--file", "b/config.py", "--session", FEATURE) == sessions("--file", "c.py") == set()
    assert "No session has the id" in cli("search", "retries", "--session", "nope", expect=1).stderr


def test_every_id_that_is_printed_can_be_shown(memory, project, cli):
    commit(project, "Mend the tide table", 1, x="x")
    memory.import_history()
    feature(memory)
    told(memory, "one", SAID, "The tide gauge drifts. " * 400)
    old = answer(memory, lesson()).added[0].id
    told(memory, "two", "from now on small tide fixes can go straight to main", day=9)
    answer(memory, lesson("Small tide fixes go to main.", "small tide fixes can go straight", replaces=[old]))
    cli("profile", "add", "--type", "profile", "--description", "Call me Ana", "--applies-when", "")
    cli("procedure", "save", "Sign the tag before releasing")
    printed = [cli("remember", f"The tide API port is {port}").stdout for port in (8080, 9090)]
    printed += [cli("remember", f"CI runs on {system}").stdout for system in ("Ubuntu", "macOS")]
    printed += [
        cli("remember", "Cache tide tables", "--to", "decisions", "--field", f"Reason={n}").stdout for n in "ab"
    ]
    printed += [cli("state", "--plan", "Repaint the tide gauge").stdout, cli("list").stdout]
    printed += [cli("search", "tide", "--mode", "keyword", "--limit", "50").stdout, old]
    live = Session(project, "live")
    printed += [live.start(), live.prompt("What port has the tide API?"), live.run("pytest -q", FAILURE, fails=True)]
    printed += [cli("review").stdout]
    pattern = r"\b[0-9a-f]{12}\b(?:\.\d+)?|(?<=\[session )[^\]]+"
    ids = set(re.findall(pattern, "\n".join(printed).replace(FEATURE, "")))
    ids |= {each for injection in memory.status().injections for each in injection["ids"]}
    assert len(ids) > 20
    shown = [memory.show(identity) for identity in ids]
    assert {each.kind for each in shown} >= {"review", "session", "message", "decision", "rule"}
    further = {other.id for each in shown for other in (*each.history, *each.before, *each.after)}
    further |= {name for each in shown for name in (each.session, each.ref) if name}
    assert all(memory.show(identity).text for identity in further)


def test_a_hit_has_its_id_its_date_once_and_no_long_path(memory, cli):
    feature(memory)
    memory.remember("Give the tide client retries", to="decisions")
    hits = memory.search("retries", 20, mode="keyword")
    printed = re.split(r"\n\d+\. ", cli("search", "retries", "--mode", "keyword", "--limit", "20").stdout)[1:]
    assert {"conversations", "decisions"} <= {hit.role for hit in hits}
    for hit, text in zip(hits, printed, strict=True):
        assert (text.count(f"id: {hit.id},"), text.count(hit.date)) == (1, 1)
        assert text.index("]") < 20
