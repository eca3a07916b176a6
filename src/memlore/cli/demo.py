"""`memlore demo`: a small invented project, remembered and searched with the real model."""

import os
import shlex
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from memlore import wording
from memlore.cli.console import warn
from memlore.cli.options import Project
from memlore.cli.progress import progress_display
from memlore.files.store import store_at
from memlore.memory import Memory

_FACTS = (
    ("The project is called Tidewatch and is written in TypeScript", None),
    ("remember that we use pnpm not npm", None),
    ("The API listens on port 9090", None),
    ("Harbour readings are stored in PostgreSQL, one partition per month", None),
    ("Cache tide tables in SQLite, because the provider throttles us", "decisions"),
    ("Never deploy while a storm warning is active", "rules"),
    ("预报数据每六小时同步一次", None),
    ("WIP: halfway through the chart tooltips", "scratch"),
    ("Decided to send alerts by SMS, since skippers rarely read e-mail at sea", "scratch"),
)
_QUESTIONS = ("which package manager?", "what database holds the measurements?", "how are sailors notified?", "同步")


def demo(project: Project = None) -> None:
    """Try memlore on a small invented project in a temporary folder."""
    del project  # Every command takes it, and this one leaves real projects alone.
    with (
        tempfile.TemporaryDirectory(prefix="memlore-demo-") as folder,
        _own_home(Path(folder)),
        progress_display() as progress,
        Memory.init(Path(folder, "tidewatch"), on_warning=warn, on_progress=progress) as memory,
    ):
        for text, role in _FACTS:
            result = memory.remember(text, to=role)
            _step(["remember", text, *(["--to", role] if role else [])], wording.remembered(memory, result))
        _step(["compact"], wording.compaction(memory.compact(session="demo")))
        _step(["index"], wording.indexed(memory.index()))
        for question in _QUESTIONS:
            _step(["search", question, "--limit", "1"], wording.results(memory, question, memory.search(question, 1)))
        _step(["context"], memory.context())


@contextmanager
def _own_home(folder: Path) -> Iterator[None]:
    """Leave nothing behind but the model, which real projects will want too."""
    models = store_at(folder).user_settings().models
    before = dict(os.environ)
    os.environ.update(MEMLORE_HOME=str(folder / "home"), MEMLORE_MODELS=str(models), MEMLORE_WORKER="0")
    # Too large a download for a first look.
    os.environ["MEMLORE_CHANGE_MODEL"] = "0"
    try:
        yield
    finally:
        os.environ.clear()
        os.environ.update(before)


def _step(arguments: list[str], output: str) -> None:
    print(f"$ memlore {shlex.join(arguments)}\n{output}\n", flush=True)
