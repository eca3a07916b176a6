"""What was reversed does not come before its reversal, and is marked where memlore knows of it."""

import pytest
from scripted_model import answer, lesson, told
from scripted_session import Session
from shell import texts

OLD = "Done. The replicate command now refuses no-thin targets and prints an error that names the pool."
NEW = "Following your note, replicate falls back to a full copy for no-thin targets, so the guard is gone."
QUERY = "what does replicate do with no-thin targets"


def say(memory, session, text, time, role="assistant"):
    memory.add_conversation(session, [{"role": role, "text": text, "time": time}])


@pytest.mark.parametrize("mode", ["hybrid", "keyword"])
@pytest.mark.parametrize("said", [(OLD, NEW), (NEW, OLD)], ids=["refused first", "allowed first"])
@pytest.mark.parametrize(
    ("session", "time"), [("a", "2026-03-02T16:00"), ("b", "2026-03-02T16:00"), ("b", "2026-03-09T08:00")]
)
def test_the_later_text_on_a_subject_leads(memory, mode, said, session, time):
    # Stored in the other order, so that only their times tell which came last.
    say(memory, session, said[1], time)
    say(memory, "a", said[0], "2026-03-02T09:00")
    assert texts(memory.search(QUERY, mode=mode)) == [said[1], said[0]]


def test_a_later_text_on_another_subject_stays_behind(memory):
    say(memory, "a", OLD, "2026-03-02T09:00")
    say(memory, "b", "The sales targets for spring are in the shared sheet, next to the budget.", "2026-03-09T09:00")
    assert memory.search(QUERY, mode="keyword")[0].text == OLD


def test_a_reversal_in_nearly_the_same_words_is_not_left_out_as_a_copy(memory):
    said = "After the review the nightly replicate job {} no-thin targets on every storage pool of the harbour cluster"
    say(memory, "a", said.format("refuses"), "2026-03-02T09:00", "user")
    say(memory, "b", said.format("accepts"), "2026-03-09T09:00")
    assert memory.search("replicate refuses targets", mode="keyword")[0].text == said.format("accepts")


def test_a_named_day_gets_what_was_said_then(memory):
    say(memory, "a", OLD, "2026-03-02T09:00")
    say(memory, "b", NEW, "2026-03-03T09:00")
    assert memory.search(f"{QUERY} on 2 March 2026", mode="keyword")[0].text == OLD


FIRST = "Always squash the commits of a branch before merging it into the trunk"
SECOND = "From now on keep every commit as it is, we want the whole history when merging"


def marks_after(memory, *new, **changes):
    told(memory, "first", FIRST)
    answer(memory, lesson("Squash before a merge.", FIRST))
    old = memory.list(role="lessons")[0].id
    told(memory, "second", SECOND, day=2)
    if new:
        answer(memory, lesson(*new, replaces=[old], **changes))
    else:
        answer(memory, retire=[{"id": old, "quotes": [SECOND]}])
    hits = memory.search("squash commits before merging", 10, mode="keyword", kind="message")
    return [(hit.text, hit.stale) for hit in hits if hit.text in (FIRST, SECOND)]


def test_what_an_overturned_lesson_quoted_is_marked_and_comes_last(memory):
    current, (text, mark) = marks_after(memory, "Merge without squashing.", SECOND, overturns=True)
    assert (current, text) == ((SECOND, None), FIRST) and mark.endswith("by: Merge without squashing.")


def test_what_a_retired_lesson_quoted_is_marked_and_comes_last(memory):
    current, (text, mark) = marks_after(memory)
    assert (current, text) == ((SECOND, None), FIRST) and mark.startswith("its lesson was retired on")


def test_what_a_reworded_lesson_quoted_still_holds(memory):
    assert dict(marks_after(memory, "Squash a branch before its merge.", SECOND)) == {FIRST: None, SECOND: None}


def test_a_fix_that_was_turned_down_is_marked(memory, project):
    session = Session(project, hooks=False)
    session.prompt("Make the cart tests pass")
    session.run("pytest -q", "TypeError: unsupported operand type(s) for *: 'Decimal' and 'str'", fails=True)
    session.edit("cart.py", "total = price * rate", "total = price * float(rate)")
    session.run("pytest -q", "4 passed")
    session.stop()
    session.prompt("No, never use float for money in this shop")
    session.stop("Understood.")
    memory.import_files(session.transcript)
    hits = memory.search("TypeError unsupported operand Decimal", 10, mode="keyword")
    assert [hit.stale for hit in hits if hit.role == "findings" and "TypeError" in hit.text] == [
        "its status says that it no longer holds"
    ]
