"""What a user must hear of."""

import re
import shlex

import pytest
from shell import git, write

from memlore import Memory


@pytest.mark.parametrize(
    ("layout", "name"),
    [("reme", ".reme/memory/2026-03-02.md"), ("workspace", "memory/2026-03-02.md"), ("workspace", "SESSION-STATE.md")],
)
def test_init_warns_of_tracked_files_that_capture_writes_to_and_its_advice_works(project, warnings, layout, name):
    git(project, "init")
    git(project, "add", write(project / name, "# Notes\n"))
    Memory.init(project, layout=layout, on_warning=warnings.append).close()
    git(project, *shlex.split(re.search("`git (.*?)`", warnings.pop())[1]))
    Memory.init(project, on_warning=warnings.append).close()
    assert warnings == []
    assert git(project, "check-ignore", name).strip() == name


def test_a_memory_that_stays_open_tells_of_every_redaction(memory, warnings, monkeypatch):
    monkeypatch.setenv("MEMLORE_MODEL", "./none")
    for name in ("staging", "testing"):
        memory.state(fact=f"The {name} database is postgres://app:s3cr3tPw@db/app")
        memory.capture(f"The {name} queue hangs on amqp://app:s3cr3tPw@mq/{name}")
    assert sum("Redacted" in warning for warning in warnings) == 4
