"""The one sentence that follows a write: what was stored, where it applies, and that it can be forgotten."""

from collections.abc import Sequence
from pathlib import Path

from memlore.personal import procedure_store, profile
from memlore.personal.preferences import EMPTY
from memlore.personal.reports import ProcedureChange, Topic
from memlore.text.excerpts import one_line

_QUOTE_LENGTH = 160


def about_preference(outcome: profile.Outcome, home: Path) -> str:
    what = f"the preference {_quoted([outcome.preference.description])}"
    if outcome.status == "deleted":
        return _forgotten(what, home)
    verb = {"added": "Saved", "updated": "Updated", "duplicate": "Already saved:"}[outcome.status]
    return _stored(f"{verb} {what}", outcome.preference.applies_when, home)


def about_procedure(outcome: procedure_store.Outcome, home: Path) -> str:
    topic = f"the procedure {outcome.procedure.topic}"
    if outcome.status == "deleted":
        return _forgotten(f"{_quoted(outcome.removed)} of {topic}" if outcome.removed else topic, home)
    if outcome.status == "duplicate":
        what = f"Already saved under {topic}"
    elif outcome.added:
        replacing = f" in place of {_quoted(outcome.removed)}" if outcome.removed else ""
        what = f"Saved {_quoted(outcome.added)}{replacing} under {topic}"
    else:
        what = f"Removed {_quoted(outcome.removed)} from {topic}" if outcome.removed else f"Updated {topic}"
    return _stored(what, outcome.procedure.use_when, home)


def procedure_change(change: ProcedureChange) -> str:
    rivals = (
        f"Similar, in {each.id}: {one_line(each.text)} (delete it if it no longer holds)" for each in change.similar
    )
    return "\n".join([change.message, *rivals])


def topic_lines(topics: Sequence[Topic]) -> str:
    return "\n".join(f"{each.topic}: Use when: {each.use_when or EMPTY}" for each in topics) or "No procedures."


def _stored(what: str, scope: str, home: Path) -> str:
    when = f" (when: {one_line(scope, _QUOTE_LENGTH).rstrip('.。')})" if scope not in ("", EMPTY) else ""
    where = f"in your global personal memory ({home}); it applies in every project{when}"
    return f"{what} {where}, and you can ask to forget it."


def _forgotten(what: str, home: Path) -> str:
    return (
        f"Deleted {what} from your global personal memory ({home}); it applies nowhere now, and no copy is kept there."
    )


def _quoted(texts: Sequence[str]) -> str:
    return f'"{one_line("; ".join(text.rstrip(".。") for text in texts), _QUOTE_LENGTH)}"'
