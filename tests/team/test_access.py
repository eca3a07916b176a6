"""Levels, and that they hold for someone with psql."""

import psycopg
import pytest
from shell import texts

from memlore.errors import InputError, TeamError

PORT = "The API listens on port 8080"
TABLES = ("projects", "members", "steps", "entries")
MATCHING = "SELECT * FROM memlore.matching('{port}', 10, '{}', '', '9', '8')"
ENTRY = """INSERT INTO memlore.entries
    (project, id, piece, kind, author, role, origin, retired, path, line, key, heading, trail, text, terms, links)
    VALUES ('shop', '{id}', 1, 'fact', '{author}', 'project', 'user', false, '', 1, 1, '', '', 'x', '{{}}', '{{}}')"""


def assert_changes_nothing(database, name, statements):
    before = database.everything()
    with database.connect(name) as connection:
        for statement in statements:
            try:
                assert connection.execute(statement).rowcount == 0, statement
            except psycopg.errors.InsufficientPrivilege as error:
                assert "8080" not in str(error)
    assert database.everything() == before


def administration(role):
    return [
        f"INSERT INTO memlore.members VALUES ('shop', '{role}', 'admin')",
        "UPDATE memlore.members SET level = 'admin'",
        "DELETE FROM memlore.members",
        "INSERT INTO memlore.projects(project) VALUES ('shop')",
        "INSERT INTO memlore.projects(project) VALUES ('new')",
        "UPDATE memlore.projects SET birth = gen_random_uuid()",
        "UPDATE memlore.projects SET model = 'x'",
        "DELETE FROM memlore.projects",
        "SELECT memlore.set_model('shop', 'x', '[1]', true)",
        "TRUNCATE memlore.entries",
        "ALTER TABLE memlore.entries DISABLE ROW LEVEL SECURITY",
        "CREATE TABLE memlore.extra()",
    ]


def writing(role, identity):
    return [
        ENTRY.format(id=identity, author=role),
        f"INSERT INTO memlore.steps VALUES ('shop', '{identity}', 1, false)",
        "UPDATE memlore.steps SET step = 2, author = session_user",
        "UPDATE memlore.entries SET line = 0",
        "DELETE FROM memlore.entries",
        "SELECT memlore.set_model('shop', 'x', '[1]', false)",
    ]


def test_init_can_be_repeated_and_refuses_a_newer_schema(owner, database):
    again = owner.team_init()
    assert (again.migrated, again.created, again.project) == (False, False, "shop")
    database.sql("COMMENT ON SCHEMA memlore IS 'memlore team memory, version 99'")
    for verb in (owner.team_init, owner.team_push):
        with pytest.raises(TeamError, match="Upgrade memlore"):
            verb()
    database.empty()
    with pytest.raises(TeamError, match="memlore team init"):
        owner.team_push()


def test_every_table_is_keyed_by_project_and_forces_its_policies(owner, database):
    tables = database.sql(
        """SELECT relname, relforcerowsecurity AND relrowsecurity, attname FROM pg_class c
           JOIN pg_index ON indrelid = c.oid AND indisprimary
           JOIN pg_attribute ON attrelid = c.oid AND attnum = indkey[0] WHERE relnamespace = 'memlore'::regnamespace"""
    )
    assert sorted(tables) == [(table, True, "project") for table in sorted(TABLES)]
    functions = database.sql("SELECT proconfig[1] FROM pg_proc WHERE pronamespace = 'memlore'::regnamespace")
    assert set(functions) == {("search_path=pg_catalog, pg_temp",)}


@pytest.mark.parametrize("in_another_project", [False, True])
def test_an_outsider_sees_nothing_by_any_query(owner, ana, member, database, in_another_project):
    (entry,) = ana.team_push().added
    eve = member("eve", "shop")
    if in_another_project:
        owner.team_init(name="blog")
        owner.team_grant(eve.role, "admin", name="blog")
    database.sql("ANALYZE memlore.entries")
    assert len(ana.sql(MATCHING)) == 1
    with database.connect("eve") as connection:
        for table in TABLES:
            assert not connection.execute(f"SELECT * FROM memlore.{table} WHERE project <> 'blog'").fetchall()
        for query in (
            MATCHING,
            "SELECT * FROM pg_stats WHERE schemaname = 'memlore'",
            "SELECT * FROM memlore.entries WHERE text::integer = 1",
        ):
            assert connection.execute(query).fetchall() == []
    assert database.sql("SELECT * FROM pg_stats WHERE schemaname = 'memlore'") == []
    if not in_another_project:
        assert_changes_nothing(database, "eve", administration(eve.role) + writing(eve.role, entry.id))
    for mode in ("hybrid", "keyword", "vector", "graph"):
        assert eve.search("API port", mode=mode, team=True) == []
    assert "shop" not in [project.name for project in eve.team_status().projects]
    refusals = []
    for name in ("shop", "none"):
        with pytest.raises(TeamError) as refusal:
            eve.team_grant(eve.role, "admin", name=name)
        refusals.append(str(refusal.value).replace(name, ""))
    assert refusals[0] == refusals[1]


def test_explain_does_not_tell_a_right_guess_from_a_wrong_one(owner, ana, database):
    (entry,) = ana.team_push().added
    owner.team_init(name="blog")
    owner.team_grant(database.role("eve"), "admin", name="blog")
    database.sql("ANALYZE memlore.entries, memlore.steps, memlore.members, memlore.projects")
    guesses = [
        ("SELECT * FROM memlore.entries WHERE text = '{}'", PORT),
        ("SELECT * FROM memlore.entries WHERE text < ANY ('{{{}}}')", "Zz0"),
        ("SELECT * FROM memlore.entries WHERE project = 'shop' AND id = '{}'", entry.id),
        ("DELETE FROM memlore.entries WHERE text = '{}'", PORT),
        ("UPDATE memlore.steps SET step = 2 WHERE id = '{}'", entry.id),
        ("DELETE FROM memlore.members WHERE project = '{}'", "shop"),
        *((f"SELECT * FROM memlore.{table} WHERE project = '{{}}'", "shop") for table in TABLES),
    ]
    with database.connect("eve") as connection:

        def explained(query, value):
            options = "ANALYZE, TIMING off, SUMMARY off, BUFFERS off"
            return str(connection.execute(f"EXPLAIN ({options}) {query.format(value)}").fetchall()).replace(value, "")

        for scans in ("on", "off"):
            connection.execute(f"SET enable_seqscan = {scans}")
            for query, right in guesses:
                assert explained(query, right) == explained(query, right[::-1]), query


def test_a_reader_searches_and_can_change_nothing(owner, ana, member, database):
    (entry,) = ana.team_push().added
    eve = member("eve", "shop")
    owner.team_grant(eve.role, "reader")
    assert texts(eve.search("API port", team=True)) == [PORT]
    with pytest.raises(TeamError, match="needs the level writer"):
        eve.team_push()
    assert_changes_nothing(database, "eve", administration(eve.role) + writing(eve.role, entry.id))


def test_a_writer_can_neither_use_anothers_name_nor_administer(ana, ben, database):
    ana.capture("The nightly export fails when the ledger has a NULL currency")
    entry, finding = ana.team_push(findings=True).added
    staff = database.role("staff")
    statements = [
        ENTRY.format(id=entry.id, author=ana.role),
        ENTRY.format(id=finding.id, author=ben.role),
        f"SET LOCAL ROLE {ana.role}",
        f"INSERT INTO memlore.steps VALUES ('shop', '{'a' * 12}', 1, false, '{ana.role}')",
        "UPDATE memlore.steps SET step = 2",
        "UPDATE memlore.steps SET step = 2, author = session_user WHERE is_finding",
        "UPDATE memlore.steps SET is_finding = false",
        "UPDATE memlore.entries SET text = 'forged'",
        "UPDATE memlore.entries SET author = session_user",
        "UPDATE memlore.entries SET path = 'forged'",
        "DELETE FROM memlore.entries",
        "DELETE FROM memlore.steps",
        f"SET LOCAL ROLE {staff}; {ENTRY.format(id=entry.id, author=staff)}",
    ]
    assert_changes_nothing(database, "ben", statements + administration(ben.role))
    for verb in (lambda: ben.team_remove([finding.id]), lambda: ben.team_revoke(ana.role)):
        with pytest.raises(TeamError, match="needs the level admin"):
            verb()
    with pytest.raises(TeamError, match="Only the owner"):
        ben.team_init(name="blog")


def test_an_admin_administers_only_that_project(owner, ana, ben, database):
    owner.team_grant(ana.role, "admin")
    owner.team_init(name="blog")
    ana.team_grant(database.role("eve"), "reader")
    (project,) = ana.team_status().projects
    assert {member.role.rpartition("_")[2]: member.level for member in project.members} == {
        "owner": "admin", "ana": "admin", "ben": "writer", "eve": "reader",
    }  # fmt: skip
    ben.capture("The nightly export fails when the ledger has a NULL currency")
    assert len(ana.team_remove([ben.team_push(findings=True).added[1].id])) == 1
    elsewhere = [
        f"INSERT INTO memlore.members VALUES ('blog', '{ana.role}', 'reader')",
        "UPDATE memlore.members SET project = 'blog'",
    ]
    assert_changes_nothing(database, "ana", elsewhere)
    with pytest.raises(InputError, match="no role"):
        ana.team_grant("x'; DROP TABLE memlore.entries; --", "reader")


def test_a_revoked_member_loses_all_at_once_and_their_entries_stay(owner, ana, member, database):
    (entry,) = ana.team_push().added
    with database.connect("ana") as open_already:
        assert open_already.execute(MATCHING).fetchall()
        assert owner.team_revoke(ana.role).level is None
        for query in (MATCHING, *(f"SELECT * FROM memlore.{table}" for table in TABLES)):
            assert open_already.execute(query).fetchall() == []
    assert_changes_nothing(database, "ana", writing(ana.role, entry.id))
    assert member("ana", "elsewhere").search("API port", team=True) == []
    with pytest.raises(TeamError, match="in no project"):
        ana.team_push()
    assert database.texts() == [PORT]


def test_a_group_gives_its_level_to_its_members(owner, ben, database):
    owner.team_grant(database.role("staff"), "writer")
    assert owner.team_revoke(ben.role).level == "writer"
    ben.team_push()
    assert database.sql("SELECT author FROM memlore.entries") == [(ben.role,)]
