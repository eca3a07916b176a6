"""The findings of a turn."""

from __future__ import annotations

from memlore.capture.commands import written_texts
from memlore.capture.findings.categories import category_of
from memlore.capture.findings.finding import Finding, Turn
from memlore.text.excerpts import one_line
from memlore.transcripts.events import COMMAND, EDIT


def findings_of(turn: Turn) -> list[Finding]:
    """What `turn` holds that is worth keeping."""
    found = []
    task = one_line(turn.task, 160)
    for at, event in enumerate(turn.events):
        if event.type != COMMAND:
            continue
        if not event.failed:
            texts = [one_line(text, 600) for kind, text in written_texts(event.text) if kind == "commit"]
            found += [Finding("task", category_of(text), text, task=task) for text in texts]
            continue
        files: list[str] = []
        for later in turn.events[at + 1 :]:
            files += later.files if later.type == EDIT else ()
            if later.type == COMMAND and later.text == event.text:
                if files and not later.failed:
                    fix = "Edited " + ", ".join(files)
                    what = f"`{event.text}` failed with {event.output}. {fix}."
                    found.append(
                        Finding(
                            "fix", "issue", what, "", task, tuple(files), "", "agent", event.text, event.output, fix
                        )
                    )
                break
    return found
