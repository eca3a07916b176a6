import json

import pytest

from memlore.capture.findings.choosing import findings_of
from memlore.capture.findings.finding import Turn
from memlore.transcripts.events import COMMAND, EDIT, PROMPT, QUESTION, REPLY, Event


def after(request, file, reply):
    edit = Event(EDIT, "s", "new", name="create", files=(file,))
    events = [Event(PROMPT, "s", request), edit, Event(REPLY, "s", reply)]
    # The working state has the task on one line.
    return findings_of(Turn(events, (), " ".join(request.split())))


CASES = "".join(f"\n- Checks `tide_{name}` with an empty table" for name in ("high", "low", "neap", "spring"))


@pytest.mark.parametrize(
    ("asked", "file", "reply"),
    [
        ("Give the cards more room", "site.css", "Added a margin-top of 8px to `.card` in the harbour list."),
        ("按钮太暗了", "site.css", "已把 `.submit` 按钮的颜色改为浅蓝，和页头保持一致。"),
        ("Test the tides", "tests/test_tides.py", "Added tests for the tide tables:" + CASES),
        ("Write a guide", "GUIDE.md", "Created a guide with sections on setup, style, releases and support:" + CASES),
        ("Add tracing", "app.py", "Verification: partial. The smoke run exported five spans to the `tides` dataset."),
        ("Add tracing", "app.py", "Added spans around every `harbour` call and query. Now the final review:"),
        ("Look at my pending changes", ".gitignore", "Added `notes.md`, `setup.cfg` and the `scratch/` ignore rule."),
    ],
)
def test_touch_ups_inventories_and_status_give_nothing(asked, file, reply):
    assert after(asked, file, reply) == []


@pytest.mark.parametrize(
    ("file", "reply"),
    [
        ("site.css", "Set a 1px border on `.card`, because Safari collapses margins inside a grid."),
        ("cli.py", "Added an icon option to `tides list` for narrow terminals."),
        ("tests/test_tides.py", "Added a test of `next_tide` across midnight in Lisbon."),
        ("tests/test_tides.py", "Pinned the clock in every tide test, because they failed near midnight:" + CASES),
    ],
)
def test_a_reason_a_feature_or_a_plain_summary_is_kept(file, reply):
    [finding] = after("Improve the harbour page", file, reply)
    assert finding.what.startswith(reply.partition(":")[0])


def test_an_account_without_a_subject_opens_with_the_request():
    reply = "The fix adds a lock around `_pending` and drains the queue before closing."
    [finding] = after("Stop the uploader losing files at exit", "up.py", reply)
    assert finding.what == f"Stop the uploader losing files at exit. {reply}"


def test_a_plan_is_read_as_it_was_typed():
    plan = "Do this:\n\n# Keep uploads at exit\n\n## Context\n\nThe queue died with the process.\n\n## Steps\n\nLock."
    [finding] = after(plan, "up.py", "Added a lock around `_pending` and a final drain.")
    assert (finding.task, finding.why) == ("Keep uploads at exit", "The queue died with the process.")


def test_a_reason_outlasts_the_details_before_it():
    details = " ".join(f"Moved `handler_{number}` into its own module." for number in range(25))
    reason = "The router stays in one file because the loader imports it by name."
    [finding] = after("Split the handlers", "app.py", f"{details} {reason}")
    assert finding.what.startswith("Moved `handler_0`")
    assert finding.what.endswith(reason)


@pytest.mark.parametrize(
    "prompt",
    [
        "Write a lint rule so that in the future nobody adds such imports by accident",
        "Don't touch the other exporters",
        "不要修改其他模块",
        "Let's keep the old module name but rename the script, otherwise fine",
    ],
)
def test_an_instruction_for_one_task_is_no_rule(prompt):
    assert findings_of(Turn([Event(PROMPT, "s", prompt)], [Event(REPLY, "s", "Done.")], prompt)) == []


def test_an_answer_that_only_points_into_a_list_is_no_decision():
    assert findings_of(Turn([Event(QUESTION, "s", "How are gaps shown?", output="Option B: Marker")])) == []


@pytest.mark.parametrize(
    ("task", "first", "mended", "count"),
    [
        ("Fix the rounding bug", ("tests/test_price.py", "", "assert total(1) == 2"), "price.py", 1),
        ("Fix the rounding bug", ("price.py", "rate = 1", "rate = 2"), "price.py", 1),
        ("Fix the rounding bug", ("price.py", "return x", "return int(x)"), "price.py", 0),
        ("Add rounding", ("tests/test_price.py", "", "assert total(1) == 2"), "price.py", 0),
        ("Package the tool", ("pyproject.toml", "setuptools", "hatchling"), "pyproject.toml", 1),
    ],
)
def test_mending_what_was_there_before_is_a_fix_also_after_other_edits(task, first, mended, count):
    events = [
        Event(EDIT, "s", first[2], name="edit", files=first[:1], output=first[1]),
        Event(COMMAND, "s", "make test", output="ValueError: total is off by a cent", failed=True),
        Event(EDIT, "s", "return round(x)", name="edit", files=(mended,), output="return int(x)"),
        Event(COMMAND, "s", "make test"),
    ]
    assert len(findings_of(Turn(events, (), task))) == count


def test_a_remedy_is_never_half_a_command():
    options = " ".join(f"--input harbour-{number}.csv" for number in range(9))
    failure = Event(COMMAND, "s", f"python load.py {options}", output="python: command not found", failed=True)
    [finding] = findings_of(Turn([failure, Event(COMMAND, "s", f"python3 load.py {options}")]))
    assert finding.fix == "Use `python3` instead of `python`."


@pytest.mark.parametrize(("body", "count"), [("", 1), (" It is needed because calls are rationed.", 2)])
def test_the_commit_of_a_reported_change_counts_only_if_it_adds_the_reason(memory, tmp_path, body, count):
    summary = "Added an hourly cache of tide tables around the harbour client, keyed by port and day, stored on disk."
    edit = {"file_path": "tides.py", "old_string": "a", "new_string": "b"}
    message = f"Cache tide tables hourly\n\nThe harbour client keeps each port and day on disk, in one folder.{body}"
    said = [
        ("user", "Cache the tide tables"),
        ("assistant", [{"type": "tool_use", "id": "1", "name": "Edit", "input": edit}]),
        ("user", [{"type": "tool_result", "tool_use_id": "1", "content": "ok"}]),
        ("assistant", [{"type": "text", "text": summary}]),
        ("user", "commit"),
        (
            "assistant",
            [{"type": "tool_use", "id": "2", "name": "Bash", "input": {"command": f"git commit -m '{message}'"}}],
        ),
        ("user", [{"type": "tool_result", "tool_use_id": "2", "content": "ok"}]),
    ]
    path = tmp_path / "session.jsonl"
    lines = [
        {"type": role, "sessionId": "s 1", "uuid": str(at), "message": {"role": role, "content": content}}
        for at, (role, content) in enumerate(said)
    ]
    path.write_text("".join(json.dumps(line) + "\n" for line in lines))
    memory.import_files([path])
    [findings] = (memory.data_dir / "findings").glob("*.md")
    assert findings.read_text().count("shape=task") == count
