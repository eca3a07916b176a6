"""What a push publishes, and what it leaves alone."""

import shutil

import pytest
from shell import git, snapshot, texts, write

from memlore import Memory
from memlore.errors import StorageError, TeamError
from memlore.team.push import BATCH

PORT = "The API listens on port 8080"
NEW_PORT = "The API listens on port 9090"
CACHE = "Sessions are cached in Redis for an hour"
FINDING = "The nightly export fails when the ledger has a NULL currency"


def id_of(member, text):
    return next(item.id for item in member.list() if item.text == text)


def test_a_push_publishes_each_entry_once_under_its_first_publisher(ana, ben, database):
    assert texts(ana.team_push().added) == [PORT]
    before = database.everything()
    for member in (ana, ben):
        again = member.team_push()
        assert (again.project, again.added, again.removed, again.unchanged) == ("shop", [], [], 1)
    assert database.everything() == before
    ben.remember("Retries live in `backoff.py`")
    assert texts(ben.team_push().added) == ["Retries live in `backoff.py`"]
    assert database.sql("SELECT author, links FROM memlore.entries ORDER BY 1") == [
        (ana.role, []),
        (ben.role, ["file:backoff.py"]),
    ]


def test_a_dry_run_says_what_would_change_and_changes_nothing(ana, database, tmp_path):
    ana.team_push()
    ana.remember(CACHE)
    gone = id_of(ana, PORT)
    ana.forget(gone)
    before = database.everything(), snapshot(tmp_path)
    planned = ana.team_push(dry_run=True)
    assert (texts(planned.added), [item.id for item in planned.removed]) == ([CACHE], [gone])
    assert (database.everything(), snapshot(tmp_path)) == before
    assert ana.team_push().added == planned.added


@pytest.mark.parametrize("layout", ["default", "reme", "agent-studio", "workspace"])
def test_nothing_private_leaves_the_machine(owner, member, database, tmp_path, layout):
    Memory.init(tmp_path / "ana" / "shop", layout=layout).close()
    ana = member("ana", "shop")
    secret = "ghp_" + "a1B2c3D4e5" * 3 + "a1B2c3"
    with ana.opened() as memory:
        memory.remember(CACHE, to="project")
        memory.remember("Zebra one is kept out of git", to="project", private=True)
        memory.remember("Zebra two is in scratch", to="scratch")
        memory.remember("Zebra three reviews on Fridays", to="people", category="Zebra")
        old = memory.remember("Zebra four is my editor", to="user")
        memory.remember("Zebra five is my editor", to="user", replaces=old.id)
        memory.add_conversation("chat", [{"role": "user", "text": "Zebra six was said in passing"}])
        memory.capture("Zebra seven is a finding about the export job")
        write(memory.data_dir / "daily/2026-03-02.md", "# 2026-03-02\n\n- Zebra eight happened\n")
        write(memory.data_dir.parent.parent / "personal-memory/profile.md", "- Zebra nine\n")
    for name in ("CLAUDE.md", "SOUL.md", ".memory/notes.md", ".memory/archive/old.md", "memory/2026-03-02.md"):
        write(ana.root / name, "- Zebra ten is only read\n")
    pages = ana.root / ("memory" if layout == "workspace" else ".memory") / "projects"
    write(pages / "ci.md", f"- CI signs in with {secret}\n")
    (pages / "linked.md").symlink_to(write(ana.root / ".env", "Zebra eleven is behind a link\n"))
    ana.team_push()
    everything = database.everything()
    assert CACHE in everything and "CI signs in" in everything
    assert "zebra" not in everything.lower() and secret not in everything and str(tmp_path) not in everything


def test_findings_go_only_on_opting_in_and_forgetting_follows_even_without(ana, ben, database):
    ana.capture(FINDING)
    ana.team_push()
    assert database.texts() == [PORT]
    ana.configure("findings = true")
    assert ana.team_push(findings=False).added == []
    ana.team_push()
    ben.team_push(findings=True)
    ana.team_push(findings=False)
    assert database.texts() == [PORT, FINDING]
    ana.forget(text="nightly export")
    ana.team_push(findings=False)
    assert "nightly" not in database.everything()


def test_a_replacement_follows_and_a_checkout_that_is_behind_does_not_undo_it(ana, ben, database):
    ben.team_push()
    ana.remember(NEW_PORT, replaces=id_of(ana, PORT))
    ana.remember(CACHE)
    ana.team_push()
    behind = ben.team_push()
    assert (behind.added, behind.removed, texts(behind.held_back)) == ([], [], [PORT])
    assert database.texts() == [CACHE, NEW_PORT]
    assert database.sql("SELECT text FROM memlore.entries WHERE until IS NOT NULL") == [(PORT,)]
    ana.commit()
    ben.pull()
    level = ben.team_push()
    assert (level.added, level.removed, level.held_back) == ([], [], [])


def test_what_a_colleague_forgets_goes_without_a_trace_and_stays_away(ana, ben, database):
    ana.team_push()
    ben.forget(id_of(ben, PORT))
    assert len(ben.team_push().removed) == 1
    assert texts(ana.team_push().held_back) == [PORT]
    assert "listen" not in database.everything()


def test_another_branch_or_an_older_commit_deletes_nothing(ana, database):
    ana.git("switch", "--create", "feature")
    ana.remember(CACHE)
    ana.team_push()
    ana.git("stash")
    assert ana.team_push().removed == []
    ana.git("stash", "pop")
    ana.commit()
    for place in ("main", "feature", "feature~1"):
        ana.git("checkout", place)
        assert ana.team_push().removed == []
    assert database.texts() == [CACHE, PORT]


def test_a_worktree_does_not_delete_what_another_has_not_committed(ana, database):
    ana.git("worktree", "add", "../second")
    ana.remember(CACHE)
    ana.team_push()
    ana.at(ana.root.parent / "second").team_push()
    assert database.texts() == [CACHE, PORT]


def test_an_older_commit_does_not_bring_back_what_i_forgot(ana, database):
    ana.git("branch", "old")
    ana.team_push()
    ana.forget(id_of(ana, PORT))
    ana.commit("--amend")
    ana.team_push()
    assert database.texts() == []
    ana.git("switch", "old")
    assert texts(ana.team_push().held_back) == [PORT]


def test_a_removal_on_a_branch_survives_a_merge_and_a_later_return_outranks_it(ana, ben, database):
    ana.team_push()
    ana.git("switch", "--create", "tidy")
    ana.forget(id_of(ana, PORT))
    ana.commit()
    ana.git("switch", "main")
    ana.remember("Use one database for each service", to="decisions")
    ana.commit()
    ana.git("merge", "tidy")
    ben.pull()
    ben.team_push()
    assert PORT not in database.texts()
    ana.remember(PORT)
    ana.commit()
    ana.team_push()
    ben.team_push()
    assert PORT in database.texts()


def test_an_entry_can_come_and_go_without_a_commit_and_a_colleague_can_still_remove_it(ana, ben, database):
    file = ana.root / ".memory/project.md"
    without = file.read_text()
    for _ in range(2):
        ana.remember(CACHE, to="project")
        ana.team_push()
        assert database.texts() == [CACHE, PORT]
        file.write_text(without)
        ana.team_push()
        assert database.texts() == [PORT]
    ana.remember(CACHE, to="project")
    ana.commit()
    ana.team_push()
    ben.pull()
    (ben.root / ".memory/project.md").write_text(without)
    ben.team_push()
    assert database.texts() == [PORT]


def test_outside_git_replacing_and_forgetting_follow_and_older_files_delete_nothing(owner, member, database):
    ana, ben = member("ana", "shop"), member("ben", "shop")
    ours, theirs = (each.root / ".memory/project.md" for each in (ana, ben))
    blank = theirs.read_text()
    for text in (PORT, CACHE):
        ana.remember(text, to="project")
    ana.team_push()
    theirs.write_text(ours.read_text())
    ben.team_push()
    theirs.write_text(blank)
    assert ben.team_push().removed == []
    theirs.write_text(ours.read_text())
    ben.forget(id_of(ben, CACHE))
    ben.remember(NEW_PORT, replaces=id_of(ben, PORT))
    ben.team_push()
    ana.team_push()
    assert database.texts() == [NEW_PORT]


def test_forgetting_a_phrase_spares_a_newer_entry_that_this_checkout_never_had(ana, ben, database):
    ana.remember(CACHE)
    ana.team_push()
    ben.remember("Redis runs on the second host")
    ben.forget(text="Redis")
    ben.team_push()
    assert database.texts() == [CACHE, PORT]


@pytest.mark.parametrize("behind_goes_first", [True, False])
def test_an_emptied_database_is_refilled_from_the_files(owner, ana, ben, database, behind_goes_first):
    ana.remember(NEW_PORT, replaces=id_of(ana, PORT))
    ana.capture(FINDING)
    ana.team_push(findings=True)
    database.empty()
    owner.team_init()
    for member in (ben, ana) if behind_goes_first else (ana, ben):
        owner.team_grant(member.role, "writer")
        member.team_push(findings=True)
    assert database.texts() == [NEW_PORT, FINDING]
    database.sql("DELETE FROM memlore.entries")
    ana.team_push(findings=True)
    assert database.texts() == [NEW_PORT, FINDING]


def test_remove_and_restore_overrule_the_files(ana, ben, database):
    (entry,) = ana.team_push().added
    ben.team_remove([entry.id])
    assert texts(ana.team_push().held_back) == [PORT]
    assert database.texts() == []
    ana.team_push(restore=[entry.id])
    ben.team_push()
    assert database.texts() == [PORT]


def test_a_file_that_cannot_be_read_stops_the_push(ana, database):
    (entry,) = ana.team_push().added
    write(ana.root / entry.path, b"caf\xe9\n")
    with pytest.raises(StorageError, match="UTF-8"):
        ana.team_push()
    assert database.texts() == [PORT]


def test_a_long_entry_goes_in_pieces_and_a_moved_one_gets_its_new_line(ana, database):
    page = write(ana.root / ".memory/projects/页 面.md", "A sentence about the warehouse. " * 100 + "x" * 5000)
    ana.commit()
    ana.team_push()
    write(page, "\n\n" + page.read_text())
    assert ana.team_push().added == []
    [(pieces, line)] = database.sql("SELECT count(*), min(line) FROM memlore.entries WHERE path LIKE '%页 面.md'")
    assert pieces > 3 and line == 3


def test_a_push_that_the_server_died_in_is_finished_by_the_next(ana, database):
    facts = [f"Warehouse {number} ships on day {number % 7}" for number in range(3 * BATCH)]
    write(ana.root / ".memory/projects/warehouses.md", "".join(f"- {fact}\n" for fact in facts))

    def kill(label, done, _total):
        if (label, done) == ("Pushing", BATCH):
            database.kill()

    try:
        with ana.opened(on_progress=kill) as memory, pytest.raises(TeamError, match="broke off"):
            memory.team_push()
    finally:
        database.revive()
    assert len(database.texts()) == BATCH
    assert len(ana.team_push().added) == len(facts) + 1 - BATCH
    assert database.texts() == sorted([PORT, *facts])


def test_a_removal_that_lands_during_a_push_wins(ana, ben, database):
    write(ana.root / ".memory/projects/a.md", "".join(f"- Warehouse {number} ships\n" for number in range(BATCH)))
    ana.commit()
    ben.pull()
    write(ben.root / ".memory/projects/a.md", "")

    def overtake(label, done, _total):
        if (label, done) == ("Pushing", BATCH):
            ben.team_push()

    with ana.opened(on_progress=overtake) as memory:
        memory.team_push()
    assert database.texts() == [PORT]


def test_a_namesake_is_refused_and_a_given_name_is_kept(owner, ana, member, database, tmp_path):
    database.sql("UPDATE memlore.projects SET repository = 'another commit'")
    with pytest.raises(TeamError, match="another repository"):
        ana.team_push()
    ben = member("ben", "storefront")
    with pytest.raises(TeamError, match=r"no project storefront.*--name once: shop"):
        ben.team_push()
    ben.team_push(name="shop")
    assert ben.team_push().project == "shop"


def test_a_project_in_a_subfolder_has_its_own_name_and_history_from_before_the_first_commit(member, database, tmp_path):
    git(tmp_path, "init", "owner/Mono")
    owner = member("owner", "Mono/services/api")
    assert owner.team_init().project == "mono/services/api"
    owner.remember(PORT, to="project")
    assert texts(owner.team_push().added) == [PORT]
    owner.commit()
    write(owner.root / ".memory/project.md", "")
    shutil.rmtree(tmp_path / "home-owner/projects")
    owner.team_push()
    assert database.texts() == []
