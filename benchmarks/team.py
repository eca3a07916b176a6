"""Team memory under load: members push and search at once, each in a process with a role of their own.

bash .ci/team-check .venv/bin/python benchmarks/team.py [--entries N] [--projects N] [--clients N] [--vectors FILE]

Texts and vectors are synthetic. Files, pushes, policies and queries are real; embedding and ranking are left out.
"""

import argparse
import os
import secrets
import sqlite3
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing, contextmanager
from functools import cache, partial
from pathlib import Path

import numpy as np
import psycopg
from psycopg.conninfo import make_conninfo

from memlore import Memory
from memlore.embeddings.space import Embedded
from memlore.feature_settings import TeamSettings
from memlore.index.queries import Scope
from memlore.search.query import parse_query
from memlore.store.project import find_store
from memlore.team.models import Model
from memlore.team.push import Embedder, PushOptions
from memlore.team.search import TeamSearch
from memlore.team.team import Team

WIDTH, WORDS, WORDS_PER_ENTRY, FILES = 384, 30_000, 16, 2000
PROJECTS_PER_CLIENT = 5
# Every second query asks only for the last quarter of the year.
SINCE_MONTH = 10


@cache
def bases(file: Path | None) -> np.ndarray:
    """Real vectors to mix, or else random ones that lean one way, as a model's do."""
    if file is None:
        rng = np.random.default_rng(0)
        return unit(rng.normal(size=(5000, WIDTH)) + 1.8 * rng.normal(size=WIDTH))
    with closing(sqlite3.connect(f"{file.absolute().as_uri()}?mode=ro", uri=True)) as connection:
        rows = connection.execute("SELECT vector FROM vectors ORDER BY key LIMIT 5000")
        return np.array([np.frombuffer(vector, np.float32) for (vector,) in rows])


def unit(vectors: np.ndarray) -> np.ndarray:
    return (vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)).astype(np.float32)


def mixtures(options: argparse.Namespace, seed: int, count: int) -> np.ndarray:
    rng, some = np.random.default_rng(seed), bases(options.vectors)
    shares = rng.dirichlet([0.5] * 3, count).astype(np.float32)
    return unit(np.einsum("np,npw->nw", shares, some[rng.integers(len(some), size=(count, 3))]))


def sentences(seed: int, count: int, length: int) -> list[str]:
    """Words as common as Zipf's law has them, and the name of a file."""
    rng, odds = np.random.default_rng(seed), 1 / np.arange(10, WORDS + 10)
    ranks = rng.choice(WORDS, (count, length), p=odds / odds.sum())
    return [" ".join([*(f"w{rank}" for rank in row), f"part{rng.integers(FILES)}.py"]) for row in ranks]


def entry_texts(options: argparse.Namespace, project: int) -> list[str]:
    return [f"{project} {n} {text}" for n, text in enumerate(sentences(project, options.size, WORDS_PER_ENTRY))]


def projects_of(options: argparse.Namespace, client: int) -> list[int]:
    """The one after the last client is in every project."""
    if client == options.clients:
        return list(range(options.projects))
    own = range(client, options.projects, options.clients)
    return list(dict.fromkeys([*own, *((client + n) % options.projects for n in range(options.projects))]))[
        : max(PROJECTS_PER_CLIENT, len(own))
    ]


def sign_in(options: argparse.Namespace, client: int | str) -> None:
    home = options.work / f"home-{client}"
    home.mkdir(exist_ok=True)
    role = f"{options.database}_{client}"
    url = make_conninfo(options.server, dbname=options.database, user=role, password=options.password)
    (home / "config.toml").write_text(f'[team]\nurl = "{url}"\ntimeout = 600\n')
    os.environ["MEMLORE_HOME"] = str(home)


def push(options: argparse.Namespace, client: int) -> int:
    """Gives the number of entries that the pushes changed."""
    sign_in(options, client)
    changed = 0
    for project in range(client, options.projects, options.clients):
        root, vectors = options.work / f"p{project}", mixtures(options, project, options.size)
        if not root.exists():
            Memory.init(root).close()
            lines = (f"- [2026-{n % 12 + 1:02}-01] {text}\n" for n, text in enumerate(entry_texts(options, project)))
            (root / ".memory/project.md").write_text("".join(lines))

        def embed(_keys: list[int], texts: list[str], vectors: np.ndarray = vectors) -> Embedded:
            return Embedded([vectors[int(text.split()[1])].tolist() for text in texts], [1.0] * WIDTH)

        pushed = Team(find_store(root)).push(None, Embedder("synthetic", embed), PushOptions(), print)
        changed += len(pushed.added) + len(pushed.removed)
    return changed


def search(options: argparse.Namespace, client: int) -> list[tuple[float, list[tuple[int, int]]]]:
    """For each hybrid query, its seconds with connecting, and the project and number of each candidate by cosine."""
    sign_in(options, client)
    team, model, results = Team(None), Model("synthetic", [1.0] * WIDTH), []
    texts, vectors = sentences(10**6 + client, options.queries, 4), mixtures(options, 10**6 + client, options.queries)
    for number, (text, vector) in enumerate(zip(texts, vectors.tolist(), strict=True)):
        scope = Scope("", since=f"2026-{SINCE_MONTH}-01" if number % 2 else None)
        start = time.perf_counter()
        found = team.search(TeamSearch(parse_query(text), scope, "hybrid", 10, model, vector)).candidates
        seconds = time.perf_counter() - start
        found.sort(key=lambda each: -each.entry.cosine)
        results.append((seconds, [tuple(map(int, each.entry.row.text.split()[:2])) for each in found]))
    return results


def report_searches(options: argparse.Namespace, what: str, results: dict[int, list]) -> None:
    """Recall is against exact search in single precision, over what the member may read and the filter lets pass."""
    recalls, strays = [], 0
    for client, answers in results.items():
        projects, queries = projects_of(options, client), mixtures(options, 10**6 + client, options.queries)
        cosines = np.concatenate([mixtures(options, project, options.size) @ queries.T for project in projects])
        early = np.arange(len(cosines)) % options.size % 12 + 1 < SINCE_MONTH
        cosines[early, 1::2] = -2
        for column, (_, found) in zip(cosines.T, answers, strict=True):
            exact = {(projects[row // options.size], row % options.size) for row in np.argsort(-column)[:10]}
            recalls.append(len(exact & set(found[:10])) / 10)
            strays += sum(project not in projects for project, _ in found)
    times = np.array([seconds for answers in results.values() for seconds, _ in answers])
    p50, p95 = 1000 * np.percentile(times, [50, 95])
    say(
        f"{what}: {len(times)} searches, p50 {p50:.0f} ms, p95 {p95:.0f} ms, {(times > TeamSettings().timeout).sum()} "
        f"past the default timeout, recall@10 {np.mean(recalls):.3f}, {strays} rows of others' projects"
    )


def report_contents(options: argparse.Namespace) -> None:
    wrong = 0
    with psycopg.connect(options.server, dbname=options.database) as connection:
        for project in range(options.projects):
            query = "SELECT text, author FROM memlore.entries WHERE project = %s AND embedding IS NOT NULL"
            author = f"{options.database}_{project % options.clients}"
            stored = set(connection.execute(query, (f"p{project}",)))
            wrong += len(stored ^ {(text, author) for text in entry_texts(options, project)})
        [(rows, size, server, vector)] = connection.execute(
            """SELECT (SELECT count(*) FROM memlore.entries), pg_size_pretty(pg_database_size(current_database())),
               current_setting('server_version'), extversion FROM pg_extension WHERE extname = 'vector'"""
        )
    say(f"stored: {rows} entries, {wrong} lost or wrong, {size}; PostgreSQL {server}, pgvector {vector}")


def say(line: str) -> None:
    print(f"{line} (load average {os.getloadavg()[0]:.1f})", flush=True)


@contextmanager
def team_database(options: argparse.Namespace) -> Iterator[None]:
    name = options.database
    roles = [f"{name}_{client}" for client in ("owner", *range(options.clients + 1))]
    with psycopg.connect(options.server, autocommit=True) as connection:
        for role in roles:
            connection.execute(f"CREATE ROLE {role} LOGIN PASSWORD '{options.password}'")
        connection.execute(f"CREATE DATABASE {name} OWNER {name}_owner")
        try:
            with psycopg.connect(options.server, dbname=name) as inside:
                inside.execute("CREATE EXTENSION IF NOT EXISTS vector")
            sign_in(options, "owner")
            for project in range(options.projects):
                Team(None).init(f"p{project}")
            for client in range(options.clients + 1):
                for project in projects_of(options, client):
                    level = "writer" if project % options.clients == client else "reader"
                    Team(None).grant(f"{name}_{client}", level, f"p{project}")
            yield
        finally:
            connection.execute(f"DROP DATABASE {name} WITH (FORCE)")
            connection.execute(f"DROP ROLE {', '.join(roles)}")


def measure(options: argparse.Namespace) -> None:
    clients = range(options.clients)
    with ProcessPoolExecutor(options.clients) as pool:
        for what in ("first push", "second push"):
            start = time.perf_counter()
            changed = sum(pool.map(partial(push, options), clients))
            say(f"{what}, {options.clients} clients: {changed} changes in {time.perf_counter() - start:.0f} s")
        report_contents(options)
        together = dict(zip(clients, pool.map(partial(search, options), clients), strict=True))
    each = len(projects_of(options, 0))
    report_searches(options, f"{options.clients} clients without a pause, {each} projects each", together)
    report_searches(options, f"one client, {each} projects", {0: search(options, 0)})
    report_searches(options, "one client, all projects", {options.clients: search(options, options.clients)})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name, default in (("entries", 200_000), ("projects", 50), ("clients", 20), ("queries", 20)):
        parser.add_argument(f"--{name}", type=int, default=default)
    parser.add_argument("--vectors", type=Path, help="a SQLite file with vectors(key, vector) of 384 float32, to mix")
    options = parser.parse_args()
    options.server = os.environ.get("MEMLORE_TEST_POSTGRES") or parser.error("run it through .ci/team-check")
    options.size = options.entries // options.projects
    options.database, options.password = f"memlore_bench_{secrets.token_hex(4)}", secrets.token_hex(16)
    say(f"{os.cpu_count()} cores; vectors are mixtures of {'real' if options.vectors else 'random'} ones")
    with tempfile.TemporaryDirectory() as work:
        options.work = Path(work)
        with team_database(options):
            measure(options)


if __name__ == "__main__":
    main()
