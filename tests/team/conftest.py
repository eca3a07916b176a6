"""A database of its own on the server in MEMLORE_TEST_POSTGRES, and members with a role and a home each."""

import os
import secrets
import subprocess
from contextlib import contextmanager

import psycopg
import pytest
from psycopg.conninfo import make_conninfo
from shell import git, run_memlore, write

from memlore import Memory
from memlore.embeddings.local_engine import LocalEngine
from memlore.errors import SemanticError
from memlore.memory import store_of
from memlore.team.driver import open_team

# Read before the fixture `home` clears them.
SERVER = os.environ.get("MEMLORE_TEST_POSTGRES")
PG_CTL = os.environ.get("MEMLORE_TEST_PG_CTL")
NAMES = ("owner", "ana", "ben", "eve", "staff")


class Database:
    def __init__(self):
        self.name = f"memlore_test_{secrets.token_hex(4)}"
        self.password = f"pw{secrets.token_hex(8)}"

    def role(self, name):
        return f"{self.name}_{name}"

    def url(self, name=None, **changes):
        login = {"user": self.role(name), "password": self.password} if name else {}
        return make_conninfo(SERVER, **{"dbname": self.name, **login, **changes})

    def connect(self, name=None):
        return psycopg.connect(self.url(name), autocommit=True)

    def sql(self, query, *values, name=None):
        """As the superuser, unless a member is named."""
        with self.connect(name) as connection:
            cursor = connection.execute(query, values or None)
            return cursor.fetchall() if cursor.description else cursor.rowcount

    def texts(self):
        """Of the entries that hold."""
        return sorted(text for (text,) in self.sql("SELECT text FROM memlore.entries WHERE until IS NULL"))

    def everything(self):
        tables = self.sql("SELECT tablename FROM pg_tables WHERE schemaname = 'memlore'")
        return str([self.sql(f"SELECT t::text FROM memlore.{table} t ORDER BY 1") for (table,) in tables])

    def empty(self):
        self.sql("DROP SCHEMA IF EXISTS memlore CASCADE")

    def kill(self):
        """A server that is not ours only loses this database's connections."""
        if PG_CTL:
            subprocess.run([PG_CTL, "stop", "--mode", "immediate"], check=True)
        else:
            others = "datname = current_database() AND pid <> pg_backend_pid()"
            self.sql(f"SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE {others}")

    def revive(self):
        if PG_CTL:
            subprocess.run([PG_CTL, "start"], check=True)


class Member:
    """Each method of `Memory`, and with `team_` before it each of `Team`, runs under this member's home."""

    def __init__(self, database, name, home, root):
        self.role, self.root, self.warnings = database.role(name), root, []
        self._database, self._name, self._home = database, name, home
        self.configure()
        with self._at_home():
            Memory.init(root).close()

    def configure(self, *lines, url=None, model=None):
        url = self._database.url(self._name) if url is None else url
        top = f'model = "{model}"' if model else ""
        write(self._home / "config.toml", "\n".join([top, "[team]", f'url = "{url}"', *lines]))

    def at(self, root):
        return Member(self._database, self._name, self._home, root)

    def git(self, *arguments):
        return git(self.root, *arguments)

    def commit(self, *options):
        self.git("add", "--all")
        self.git("commit", "--allow-empty", "--message", f"Change {self.root.name}", *options)

    def pull(self):
        self.git("pull", "--no-rebase")

    def sql(self, query, *values):
        return self._database.sql(query, *values, name=self._name)

    def cli(self, *arguments, env=None, **options):
        environment = {"MEMLORE_HOME": str(self._home), **(env or {})}
        return run_memlore(*arguments, cwd=self.root, env=environment, **options)

    @contextmanager
    def opened(self, **options):
        with self._at_home(), Memory.open(self.root, on_warning=self.warnings.append, **options) as memory:
            yield memory

    def __getattr__(self, verb):
        def call(*arguments, **options):
            with self.opened() as memory:
                if hasattr(memory, verb):
                    return getattr(memory, verb)(*arguments, **options)
                return getattr(open_team(store_of(memory)), verb.removeprefix("team_"))(*arguments, **options)

        return call

    @contextmanager
    def _at_home(self):
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("MEMLORE_HOME", str(self._home))
            yield


@pytest.fixture(scope="session")
def server():
    if not SERVER:
        pytest.fail("Run `make test-team`, or name a server and a superuser in MEMLORE_TEST_POSTGRES.")
    database = Database()
    with psycopg.connect(SERVER, autocommit=True) as connection:
        for name in NAMES:
            connection.execute(f"CREATE ROLE {database.role(name)} LOGIN PASSWORD '{database.password}'")
        connection.execute(f"GRANT {database.role('staff')} TO {database.role('ben')}")
        connection.execute(f"CREATE DATABASE {database.name} OWNER {database.role('owner')}")
    database.sql("CREATE EXTENSION IF NOT EXISTS vector")
    # A careless default, which the team's tables must not take on.
    database.sql(f"ALTER DEFAULT PRIVILEGES GRANT ALL ON TABLES TO PUBLIC, {database.role('eve')}", name="owner")
    yield database
    with psycopg.connect(SERVER, autocommit=True) as connection:
        connection.execute(f"DROP DATABASE {database.name} WITH (FORCE)")
        connection.execute(f"DROP ROLE {', '.join(map(database.role, NAMES))}")


@pytest.fixture
def database(server):
    server.empty()
    return server


class NoModel:
    def __getattr__(self, method):
        def call(*_):
            if method not in ("close", "expect"):
                raise SemanticError("There is no model.")

        return call


@pytest.fixture(autouse=True)
def without_model(monkeypatch):
    """Most of these tests are about rows and not vectors, and so are spared loading the model."""
    monkeypatch.setattr("memlore.index.store_index.open_engine", lambda _: NoModel())


@pytest.fixture(scope="session")
def shared_engine():
    engine = LocalEngine()
    engine.close = lambda: None
    return engine


@pytest.fixture
def with_model(without_model, monkeypatch, shared_engine):
    monkeypatch.setattr("memlore.index.store_index.open_engine", lambda _: shared_engine)


@pytest.fixture
def member(database, tmp_path):
    """Gives a member in a folder, which is outside git unless it is a clone."""

    def make(name, folder, clone=None):
        root = tmp_path / name / folder
        root.mkdir(parents=True, exist_ok=True)
        if clone:
            git(root, "clone", clone.root, ".")
        return Member(database, name, tmp_path / f"home-{name}", root)

    return make


@pytest.fixture
def owner(member):
    """Of the tables, and no superuser. Ana and Ben are writers of `shop`."""
    owner = member("owner", "shop")
    owner.team_init()
    for name in ("ana", "ben"):
        owner.team_grant(owner.role.removesuffix("owner") + name, "writer")
    return owner


@pytest.fixture
def ana(owner, member, tmp_path):
    git(tmp_path, "init", "ana/shop")
    ana = member("ana", "shop")
    ana.remember("The API listens on port 8080")
    ana.commit()
    return ana


@pytest.fixture
def ben(ana, member):
    return member("ben", "my-clone", clone=ana)
