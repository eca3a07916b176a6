"""Print how CPU time and peak memory grow when a store is ten times as large: `python tests/input/store_growth.py`.

Each step runs in a process of its own on Linux, after a like step on a tiny store has loaded the code.
"""

import json
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from memlore import Memory
from memlore.store.project import store_at
from memlore.store.reader import read_all
from memlore.store.sources import project_sources

RUNS = 3
# Until a file is two seconds old, every search reads it again.
SETTLING_SECONDS = 2.1
WORDS = [f"{start}{end}" for start in ("tide", "port", "cache", "build", "queue") for end in range(1000)]


def sentence(chance):
    return " ".join(chance.choices(WORDS, k=10)) + f" in src/{chance.choice(WORDS)}.py."


def bullets(chance, count):
    return "".join(f"- [2026-03-02] {sentence(chance)}\n" for _ in range(count))


def nested(chance, times):
    # The indents make the size grow with the square of the depth.
    return "".join(f"{'  ' * depth}- {chance.choice(WORDS)}\n" for depth in range(int(500 * times**0.5)))


SHAPES = {
    "many entries": lambda chance, times: {"project.md": bullets(chance, 2000 * times)},
    "many files": lambda chance, times: {f"rules/{n}.md": bullets(chance, 5) for n in range(200 * times)},
    "one long entry": lambda chance, times: {
        "project.md": "- " + " ".join(sentence(chance) for _ in range(2000 * times))
    },
    "deep nesting": lambda chance, times: {"project.md": nested(chance, times)},
}


def search(root):
    with Memory.open(root) as memory:
        memory.search("which tide12 uses port7 and cache300?", mode="keyword")


def context(root):
    with Memory.open(root) as memory:
        memory.context()


STEPS = {
    "read": lambda root: read_all(project_sources(store_at(root), print), print),
    "index": search,
    "search": search,
    "context": context,
}


def kilobytes(name):
    return next(int(line.split()[1]) for line in Path("/proc/self/status").read_text().splitlines() if name in line)


def run_step(step, tiny, root):
    STEPS[step](Path(tiny))
    Path("/proc/self/clear_refs").write_text("5")  # The peak starts again from here.
    before, start = kilobytes("VmRSS"), time.process_time()
    STEPS[step](Path(root))
    print(json.dumps([time.process_time() - start, (kilobytes("VmHWM") - before) / 1024]))


def store_with(root, files):
    root.mkdir()
    Memory.init(root).close()
    for name, text in files.items():
        (root / ".memory" / name).parent.mkdir(exist_ok=True)
        (root / ".memory" / name).write_text(text)
    return root


def cost(step, tiny, root):
    """The least seconds and megabytes of several runs."""
    runs = []
    for _ in range(RUNS):
        for file in store_at(root).data_dir.glob("index/catalog.db*") if step == "index" else ():
            file.unlink()
        runs.append(json.loads(subprocess.check_output([sys.executable, __file__, step, tiny, root])))
    return [min(values) for values in zip(*runs, strict=True)]


def main(folder):
    os.environ.update(HOME=str(folder), MEMLORE_HOME=str(folder / "home"), MEMLORE_WORKER="0", CLAUDE_CONFIG_DIR="")
    tiny = store_with(folder / "tiny", {"project.md": bullets(random.Random(0), 5)})
    for shape, files in SHAPES.items():
        roots = [store_with(folder / f"{shape} {times}", files(random.Random(0), times)) for times in (1, 10)]
        time.sleep(SETTLING_SECONDS)
        for step in STEPS:
            (seconds, size), (more_seconds, more_size) = (cost(step, tiny, root) for root in roots)
            print(
                f"{shape:15}{step:8}{seconds:7.3f} s {more_seconds:7.3f} s  x{more_seconds / seconds:<5.1f}"
                f"{size:7.1f} MB {more_size:7.1f} MB  x{more_size / max(size, 0.1):.1f}"
            )


if __name__ == "__main__":
    if sys.argv[1:]:
        run_step(*sys.argv[1:])
    else:
        with tempfile.TemporaryDirectory() as name:
            main(Path(name).resolve())
