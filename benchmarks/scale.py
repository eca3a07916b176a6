"""Search, adding and the hooks as a store grows. The text is real, from LongMemEval, and the vectors are synthetic.

python benchmarks/scale.py LONGMEMEVAL_FILE [--sizes 10000 100000 1000000]
"""

import argparse
import json
import os
import random
import re
import sqlite3
import time
from contextlib import closing
from datetime import date, timedelta
from pathlib import Path
from statistics import median, quantiles

import numpy as np
from timing import MEMLORE, report_hooks, run, seconds

from memlore import Memory
from memlore.embeddings.client import open_engine, worker_pid
from memlore.embeddings.local_engine import LocalEngine
from memlore.embeddings.space import Space
from memlore.index.catalog import space_of
from memlore.store.conversations import Message, append_messages
from memlore.store.project import find_store

MESSAGES_PER_SESSION = 500
BATCH = 50_000
REAL_VECTORS = 600


def fill(project: Path, sentences: list[str], size: int) -> None:
    chance = random.Random(size)
    with Memory.init(project) as memory:
        for number in range(size // MESSAGES_PER_SESSION):
            day = (date.today() - timedelta(size // MESSAGES_PER_SESSION - number)).isoformat()
            said = (f"{chance.choice(sentences)} {chance.choice(sentences)}" for _ in range(MESSAGES_PER_SESSION))
            messages = [Message(("user", "assistant")[n % 2], text, time=day) for n, text in enumerate(said)]
            append_messages(find_store(project), f"session {number}", messages)
        memory.list(limit=1)


def batches(space: Space, real: np.ndarray, size: int):
    """Each vector mixes three real ones, so that they cluster as real ones do. The same on every call."""
    with closing(sqlite3.connect(space.catalog)) as catalog:
        rows = catalog.execute("SELECT key FROM embeddable WHERE number <= ? ORDER BY number", (size,))
        keys = list(dict.fromkeys(key for (key,) in rows))
    chance = np.random.default_rng(0)
    for start in range(0, len(keys), BATCH):
        some = keys[start : start + BATCH]
        vectors = sum(share * real[chance.integers(len(real), size=len(some))] for share in (0.6, 0.25, 0.15))
        vectors += 0.01 * chance.standard_normal(vectors.shape, np.float32)
        yield some, vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def ann_recall(home: Path, space: Space, real: np.ndarray, size: int, queries: list[str], asked: np.ndarray) -> float:
    # An earlier run has left its prompts in the store, with real vectors. They count on neither side.
    best, filled = [[] for _ in queries], set()
    for keys, vectors in batches(space, real, size):
        filled.update(keys)
        for found, cosines in zip(best, asked @ vectors.T, strict=True):
            found += [(cosines[row], keys[row]) for row in np.argpartition(-cosines, 10)[:10]]
    with closing(open_engine(home)) as engine:
        nearest = [engine.nearest(space, query, 200).cosines for query in queries]
    answers = [set([key for key in keys if key in filled][:10]) for keys in nearest]
    exact = [{key for _, key in sorted(found)[-10:]} for found in best]
    return sum(len(ours & theirs) for ours, theirs in zip(answers, exact, strict=True)) / (10 * len(queries))


def measure(project: Path, queries: list[str]) -> None:
    with Memory.open(project) as memory:
        for query in queries[:5]:
            memory.search(query)
        times = [seconds(memory.search, query) for query in queries]
        print(f"search: p50 {1000 * median(times):.0f} ms, p95 {1000 * quantiles(times, n=20)[-1]:.0f} ms")
        saves, finds = [], []
        for _ in range(7):
            saves.append(seconds(memory.remember, f"Buoy {time.time_ns()} was moored"))
            finds.append(seconds(memory.search, "Which buoy was moored?"))
        print(f"adding one entry: {1000 * median(saves):.0f} ms, and the next search {1000 * median(finds):.0f} ms")
    status = Path(f"/proc/{worker_pid(find_store(project).home)}/status").read_text()
    print(f"worker: {int(re.findall('VmHWM:(.*) kB', status)[0]) // 1024} MB at its peak")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("longmemeval", type=Path)
    parser.add_argument("--sizes", type=int, nargs="+", default=[10_000, 100_000, 1_000_000])
    parser.add_argument("--work", type=Path, default=Path(".cache/benchmarks").absolute())
    parser.add_argument("--only-fill", action="store_true", help="make the stores and measure nothing")
    given = parser.parse_args()
    home = given.work / "scale-home"
    os.environ.update(MEMLORE_HOME=str(home), MEMORAX_CODE_HOME=str(given.work / "personal"))
    items = json.loads(given.longmemeval.read_bytes())
    queries = [item["question"] for item in items]
    texts = (turn["content"] for item in items for turns in item["haystack_sessions"] for turn in turns)
    sentences = [line for text in texts for line in re.split(r"\n|(?<=[.?!]) ", text) if 30 < len(line) < 120]
    real = asked = None
    for size in given.sizes:
        project = given.work / f"stores/scale-{size}"
        if is_new := not project.exists():
            fill(project, sentences, size)
        space = space_of(find_store(project))
        with closing(LocalEngine()) as engine:
            if real is None:
                encoder = engine._encoder(space)
                real = encoder.passages(random.Random(0).sample(sentences, REAL_VECTORS))
                asked = encoder.queries(queries[:40])
            for keys, vectors in batches(space, real, size) if is_new else ():
                engine.put(space, keys, vectors)
            if is_new:
                engine.fill(space, None)
        if not given.only_fill:
            print(f"\n{size:,} entries")
            print(f"recall@10 against exact search: {ann_recall(home, space, real, size, queries[:40], asked):.3f}")
            measure(project, queries)
            if size == 100_000:
                report_hooks(project, queries[:15])
            run(MEMLORE, "worker", "stop")


if __name__ == "__main__":
    main()
