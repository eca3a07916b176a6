"""Which next turns take a fix back."""

import pytest

from memlore.capture.findings.corrections import corrections, objection_of, rejects
from memlore.capture.findings.fixes import fixes
from memlore.capture.findings.turn import Turn
from memlore.events import COMMAND, EDIT, PROMPT, Event

OLD, NEW = "total = price * rate", "total = float(price) * rate"


def edit(old, new, file="cart.py"):
    return Event(EDIT, "s", new, name="edit", files=(file,), output=old)


def run(command, error=""):
    return Event(COMMAND, "s", command, output=error, failed=bool(error))


EDITED = [run("pytest", "TypeError: unsupported operand"), edit(OLD, NEW), run("pytest")]
INSTALLED = [run("pytest", "No module named 'yaml'"), run("pip install pyyaml"), run("pytest")]
FORCED = [run("npm ci", "npm error ERESOLVE"), run("npm ci --legacy-peer-deps")]
DECIMAL = edit(NEW, "total = Decimal(price) * rate")


def is_rejected(mending, prompt, events, *, just_before=True):
    [fix] = fixes(Turn(mending))
    turn = Turn([Event(PROMPT, "s", prompt), *events], mending if just_before else [run("make docs")])
    objection = objection_of(turn, corrects=any(corrections(turn)))
    return bool(objection) and rejects(turn, objection, fix.fix, fix.command)


@pytest.mark.parametrize(
    ("mending", "prompt", "events"),
    [
        (EDITED, "No, that loses cents", [DECIMAL]),
        (EDITED, "Never use float for money", []),
        (EDITED, "不要用 float，金额一律用 Decimal", []),
        (EDITED, "please revert that", [edit(NEW, OLD)]),
        (EDITED, "undo it", [run("git checkout -- cart.py")]),
        (INSTALLED, "No, don't use pip here, we use uv", []),
        (FORCED, "Don't use --legacy-peer-deps, fix the versions", []),
    ],
)
def test_a_fix_that_is_forbidden_or_undone_on_request_is_rejected(mending, prompt, events):
    assert is_rejected(mending, prompt, events)


@pytest.mark.parametrize(
    ("mending", "prompt", "events"),
    [
        (EDITED, "Now move the cart to Decimal", [DECIMAL]),
        (EDITED, "No, the button should be blue", [edit("red", "blue", "style.css")]),
        (EDITED, "Actually, round it as well", [edit(NEW, "total = round(float(price) * rate, 2)")]),
        (EDITED, "Never use print for logging", []),
        (EDITED, "undo the change to the readme", [run("git checkout -- README.md")]),
        (INSTALLED, "Don't use pip without a venv", []),
        (INSTALLED, "Don't run pytest on the slow folder", []),
        (FORCED, "Never use npm for the docs site", []),
        (FORCED, "Don't use --force when you push", []),
    ],
)
def test_other_objections_and_further_work_leave_it(mending, prompt, events):
    assert not is_rejected(mending, prompt, events)


def test_an_older_fix_must_be_both_named_and_undone():
    assert is_rejected(EDITED, "Never use float for money", [DECIMAL], just_before=False)
    assert not is_rejected(EDITED, "Never use float for money", [], just_before=False)
    assert not is_rejected(EDITED, "No, that loses cents", [DECIMAL], just_before=False)
