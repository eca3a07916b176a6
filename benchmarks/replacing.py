"""Save labelled pairs of facts as a user would, and count what is replaced and what is listed as similar.

python benchmarks/replacing.py [FILE] [--alone] [--unrelated FILE]

Each new fact meets a store with all the old facts, or with `--alone` only its own. `--unrelated` has one fact of
another project on each line, which should list nothing.
"""

import argparse
import os
import shutil
import tempfile
from collections import Counter
from pathlib import Path

from memlore import Memory


def outcome(work: Path, olds: list[str], old: str, new: str) -> str:
    for folder in work.iterdir():
        shutil.rmtree(folder)
    with Memory.init(work / "project") as memory:
        (memory.root / ".memory/project.md").write_text(
            "# Project\n\n" + "".join(f"- {text}\n" for text in olds), "utf-8"
        )
        result = memory.remember(new)
        if result.replaced:
            return "replaced" if list(result.former.values()) == [" ".join(old.split())] else "replaced another"
        listed = [memory.show(identity).text for identity in result.similar]
    return "listed" if old in listed else "listed only others" if listed else "listed nothing"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", nargs="?", type=Path, default=Path(__file__).with_name("fact-pairs.txt"))
    parser.add_argument("--alone", action="store_true")
    parser.add_argument("--unrelated", type=Path)
    given = parser.parse_args()
    pairs = [line.split("|", 2) for line in given.file.read_text("utf-8").splitlines() if not line.startswith("#")]
    olds = list(dict.fromkeys(old for _, old, _ in pairs))
    pairs += [("U", "", line) for line in given.unrelated.read_text("utf-8").splitlines()] if given.unrelated else []
    names = {"C": "changes", "K": "both hold", "U": "unrelated"}
    with tempfile.TemporaryDirectory() as work:
        os.environ.update(MEMLORE_HOME=f"{work}/home", MEMLORE_WORKER="0")
        counts = Counter(
            (names[label], outcome(Path(work), [old] if given.alone else olds, old, new)) for label, old, new in pairs
        )
    for key in sorted(counts):
        print(*key, counts[key], sep="\t")


if __name__ == "__main__":
    main()
