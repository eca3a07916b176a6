import pytest

from memlore.capture.findings.turn import Turn
from memlore.capture.turn_end import findings_of
from memlore.events import COMMAND, EDIT, PROMPT, REPLY, Event


def after(request, file, reply):
    edit = Event(EDIT, "s", "new", name="create", files=(file,))
    events = [Event(PROMPT, "s", request), edit, Event(REPLY, "s", reply)]
    # The working state has the task on one line.
    return findings_of(Turn(events, (), " ".join(request.split())))


CASES = "".join(f"\n- Checks `tide_{name}` with an empty table" for name in ("high", "low", "neap", "spring"))


@pytest.mark.parametrize(
    ("asked", "file", "reply"),
    [
        ("Add tracing", "app.py", "Verification: partial. The smoke run exported five spans to the `tides` dataset."),
        ("Add tracing", "app.py", "Added spans around every `harbour` call and query. Now the final review:"),
    ],
)
def test_a_status_or_an_unfinished_reply_gives_nothing(asked, file, reply):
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
def test_the_summary_of_any_change_is_kept(file, reply):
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
