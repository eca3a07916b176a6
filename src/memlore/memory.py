"""`Memory`: the one class that every front end and every program uses.

A verb checks its arguments and calls the package that does the work. Most load that package on first use, so that a
command starts quickly.
"""

from __future__ import annotations

import builtins
import json
import os
import re
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Self

from memlore.embeddings.client import wake
from memlore.embeddings.models import model_is_ready
from memlore.embeddings.space import Progress
from memlore.entry import CONVERSATIONS, DAILY
from memlore.errors import InputError, NotFoundError, StorageError, UsageError, Warn
from memlore.index import queries
from memlore.index.store_index import StoreIndex
from memlore.results import Allowed, Check, FoundFinding, Indexed, Offloaded, Remembered, State, Status
from memlore.search.ids import id_of, names_in
from memlore.search.query import check_limit, parse_query, scope_for
from memlore.store.blocklist import add_to_blocklist
from memlore.store.checkout_record import record_checkout
from memlore.store.marks import note_recalled
from memlore.store.nested_instructions import renew_instruction_files
from memlore.store.project import Store, existing_folder, find_store, sync_private_files
from memlore.store.spool import INBOX, OUTBOX, waiting
from memlore.text.encoding import storable

if TYPE_CHECKING:
    from memlore.context.budget import FittedContext
    from memlore.facts.compact import Compaction
    from memlore.facts.drafts import Fields
    from memlore.facts.edit import Edited
    from memlore.facts.promotion import Promotion
    from memlore.forget.report import Forgotten
    from memlore.importers.importer import Imported
    from memlore.importers.origins import Origin
    from memlore.lessons.exchange import Learned
    from memlore.maintenance.backup import BackedUp, Backup
    from memlore.maintenance.maintain import Maintenance
    from memlore.maintenance.plan import HostLink, Plan
    from memlore.maintenance.restore import Restored
    from memlore.maintenance.review import Review
    from memlore.search.details import Details
    from memlore.search.hits import Hit, Item
    from memlore.search.unindexed import UnindexedEntry
    from memlore.team.results import Pushed
    from memlore.timeline.file_history import FileHistory
    from memlore.timeline.sessions import Sessions


Folder = str | os.PathLike[str]
Ids = str | Sequence[str]
Texts = str | Sequence[str]

# How long a read waits to record what hooks have queued. A process that holds the lock longer records it itself.
_LOCK_SECONDS = 2.0


class Memory:
    """One project's memory. Get one from `init` or `open`, and close it or use it in a `with` block.

    Threads may share it, and other processes may use the same store. Warnings go to `on_warning`, each once, or else
    to the logger `memlore`. `on_progress` gets a label, the amount done and the total during downloads and indexing.
    """

    def __init__(
        self,
        store: Store,
        *,
        index: Folder | None = None,
        on_warning: Warn | None = None,
        on_progress: Progress | None = None,
    ) -> None:
        self._store = store
        self._on_warning = on_warning or _log_warning
        self._warned: set[str] = set()
        self._index = StoreIndex(store, Path(index).expanduser().resolve() if index else None, self._warn, on_progress)
        if ignored := store.settings.ignored:
            self._warn(f"config.toml in {store.root} has keys that memlore does not use: {', '.join(ignored)}.")

    @classmethod
    def init(
        cls,
        path: Folder = ".",
        *,
        layout: str | None = None,
        take_over: Folder | None = None,
        on_warning: Warn | None = None,
        on_progress: Progress | None = None,
    ) -> Self:
        """Create the store in the folder `path`, or adopt the one that is there. No file is overwritten.

        `take_over` is the data folder of an earlier checkout, whose memory is added to this project's.
        """
        from memlore.forget.take_over import adopt_earlier_memory
        from memlore.store.creation import set_up

        store, fault = set_up(Path(path).expanduser().resolve(), layout)
        memory = cls(store, on_warning=on_warning, on_progress=on_progress)
        if fault:
            memory._warn(fault)
        else:
            adopt_earlier_memory(store, take_over, memory._warn)
        return memory

    @classmethod
    def open(
        cls,
        path: Folder = ".",
        *,
        index: Folder | None = None,
        on_warning: Warn | None = None,
        on_progress: Progress | None = None,
    ) -> Self:
        """Open the store of the project that holds the folder `path`. `index` is another folder for the index."""
        record_checkout(store := find_store(path))
        return cls(store, index=index, on_warning=on_warning, on_progress=on_progress)

    @property
    def root(self) -> Path:
        """The project's top folder."""
        return self._store.root

    @property
    def data_dir(self) -> Path:
        """The folder, outside the project, for all that is captured or derived."""
        return self._store.data_dir

    def close(self) -> None:
        with self._index.lock:
            self._index.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def remember(
        self,
        text: str,
        *,
        to: str | None = None,
        category: str | None = None,
        field: Fields | None = None,
        fields: Fields | None = None,
        private: bool = False,
        origin: str = "user",
        replaces: str | Sequence[str] | None = None,
    ) -> Remembered:
        """Save one fact. When this returns it is on disk.

        `to` names a role and `category` a heading; without them memlore chooses. `field`, or `fields`, fills a
        record's fields from a mapping or from `NAME=VALUE` strings. `private` keeps the fact out of git, and `origin`
        is `user` or `agent`.

        An earlier fact that this one certainly changes goes to the archive, and `similar` lists those that it may.
        `replaces` settles that: it names the facts that end, by one id or several, or is `"none"` when all hold.
        """
        from memlore.facts.drafts import Request, field_pairs
        from memlore.facts.remember import remember
        from memlore.facts.results import remembered

        pairs = (*field_pairs(field), *field_pairs(fields))
        names = names_in(() if replaces is None else replaces)
        ids = tuple(self._id_or_stamp(name) for name in names if name.casefold() != "none")
        request = Request(text, to, category, pairs, private, origin, ids)
        return remembered(self._store, remember(self._store, request, self._warn, settles=bool(names)))

    def settle(self, id: str, replaces: Ids) -> Remembered:
        """As `remember` with `replaces`, for the fact `id` that is saved already.

        It stays where it is, unless it is private and replaces a shared fact. It then moves into git.
        """
        from memlore.facts.results import remembered
        from memlore.facts.settlement import settle_saved

        ids = [self._id_or_stamp(name) for name in names_in(replaces) if name.casefold() != "none"]
        return remembered(self._store, settle_saved(self._store, self._id_or_stamp(id), ids, self._warn))

    def bring_back(self, id: str) -> Remembered:
        """Undo a replacement: the fact or lesson that had `id` holds again, with its date, beside its successor."""
        from memlore.facts.replacement import bring_back
        from memlore.facts.results import brought_back

        name = self._id_or_stamp(id)
        with self._store.lock():
            return brought_back(self._store, bring_back(self._store, name, self._warn))

    def edit(
        self, id: str, text: str | None = None, *, title: str | None = None, fields: Mapping[str, object] | None = None
    ) -> Edited:
        """Change a curated entry or a lesson in place. For a record, `text` is its main field or its whole text.

        A record also takes a `title`, and the `fields` to set. An empty value removes its field. Raises `NotFoundError`
        when the entry is no longer in its file as `id` names it.
        """
        from memlore.facts.edit import edit_entry

        return edit_entry(self._store, self._id_or_stamp(id), text, title, fields or {}, self._warn)

    def promote(self, id: str, to: str | None = None) -> Promotion:
        """Copy a finding or a lesson to curated memory: to the role `to`, or else to the one that fits its kind."""
        from memlore.facts.promotion import promote

        return promote(self._store, self._id_of(id), to, self._warn)

    def pin(self, id: str, pinned: bool = True) -> None:
        """Pin a lesson, or take its pin out. A pinned lesson comes first at every start, and no model changes it."""
        from memlore.lessons.changes import pin_lesson

        pin_lesson(self._store, self._id_of(id), bool(pinned))

    def compact(
        self, *, dry_run: bool = False, keep: Sequence[int | str] | None = None, session: str | None = None
    ) -> Compaction:
        """Archive scratch, move its lasting facts to the blocks, and clear it.

        `keep` lists the lines or ids to move, in place of memlore's own choice. It also takes the ids of the `lessons`
        that a result offers. `session` goes into the archive.
        """
        from memlore.facts.compact import compact

        self._record_waiting()
        return compact(self._store, self._warn, dry_run=dry_run, keep=keep, session=session)

    def forget(
        self,
        ids: str | Iterable[str] = (),
        *,
        text: str | None = None,
        session: str | None = None,
        keep: Ids = (),
        dry_run: bool = False,
    ) -> Forgotten:
        """Remove entries by id, all that holds a phrase, or all of a session, from every copy that memlore made.

        An id may be a place such as `project.md:L42`. Its copies and earlier wordings go too; what it replaced stays.
        `keep` names entries that stay although they say the same. There is no undo. `dry_run` only says what would go.
        The same call finishes a run that was cut short.
        """
        from memlore.forget.forget import forget

        with self._reading():
            return forget(
                self._store, self._index, names_in(ids), text, session, self._warn, keep=names_in(keep), dry_run=dry_run
            )

    def allow(self, text: str, *, dry_run: bool = False) -> Allowed:
        """Let capture and import take a forgotten phrase again. What was removed does not come back by this."""
        from memlore.forget.forget import allow

        return allow(self._store, text, dry_run=dry_run)

    def search(
        self,
        query: str,
        limit: int = 5,
        *,
        mode: str = "hybrid",
        kind: str | Sequence[str] | None = None,
        since: str | date | None = None,
        until: str | date | None = None,
        as_of: str | date | None = None,
        file: Folder | None = None,
        session: str | None = None,
        deep: bool = False,
        explain: bool = False,
        team: bool = False,
        all_projects: bool = False,
    ) -> builtins.list[Hit]:
        """The entries that best answer `query`, best first; none when memory has nothing on it.

        `mode` is `hybrid`, `keyword`, `vector` or `graph`. `as_of` answers with what was known on that day. `deep`
        also asks a cross-encoder, which takes seconds, and `explain` fills each hit's `parts`. `team` adds the
        team's entries. `file` keeps what names that file or was said while changing it, and `session` what came from
        that session. `all_projects` adds this user's other projects, whose hits name theirs.
        """
        from memlore.personal.search import personal_candidates
        from memlore.search.hits import hits_of
        from memlore.search.search import MODES, Search, search
        from memlore.search.unindexed import UnindexedEntry

        if not isinstance(query, str) or not query.strip():
            raise InputError("The query is empty.")
        if mode not in MODES:
            raise UsageError(f"There is no mode {mode!r}. The modes are {', '.join(MODES)}.")
        if all_projects and not (file is None and session is None):
            raise UsageError("A file or a session belongs to one project. Search either that or all projects.")
        scope = scope_for(self._store, kind=kind, since=since, until=until, as_of=as_of)
        parsed, limit = parse_query(storable(query)), check_limit(limit)
        shared = []
        # Not `_warn`, which says each thing once: every answer that is incomplete has to say so.
        if team:
            from memlore.team import local_memory

            self._record_waiting()
            shared = local_memory.team_candidates(
                self._store, self._index, self._on_warning, parsed, scope, mode, limit
            )
        unindexed = [*personal_candidates(self._warn), *(candidate.entry for candidate in shared)]
        if all_projects:
            from memlore.search import other_projects

            offered = other_projects.rows_of_other_projects(self._store, Search(parsed, scope, limit), self._on_warning)
            unindexed += [UnindexedEntry(each.row) for each in offered]
        with self._reading():
            if file is not None or session is not None:
                scope, unindexed = self._narrowed(scope, unindexed, file, session)
            found = search(self._index, Search(parsed, scope, limit, mode, deep, unindexed), self._on_warning)
            hits = hits_of(self._store, found, explain=explain)
        hits = other_projects.with_projects(hits, found.ranked, offered) if all_projects else hits
        self._note_recalled([hit for hit in hits if not hit.project])
        return local_memory.with_authors(hits, found.ranked, shared) if team else hits

    def list(
        self,
        *,
        role: str | None = None,
        kind: str | Sequence[str] | None = None,
        since: str | date | None = None,
        until: str | date | None = None,
        limit: int | None = None,
    ) -> builtins.list[Item]:
        """Entries in file order. What is captured is listed only when `role` or `kind` asks for them."""
        from memlore.search.hits import items_of

        scope = scope_for(self._store, role=role, kind=kind, since=since, until=until)
        most = None if limit is None else check_limit(limit)
        with self._reading():
            rows = self._index.read(lambda connection: queries.listing(connection, scope, most))
        return items_of(self._store, rows)

    def sessions(
        self, *, since: str | date | None = None, until: str | date | None = None, limit: int | None = None
    ) -> Sessions:
        """Each session with its task and outcome, once for each day on which it ran. `limit` keeps the latest."""
        from memlore.timeline.sessions import sessions_by_day

        scope, most = scope_for(self._store, since=since, until=until), None if limit is None else check_limit(limit)
        with self._reading():
            return sessions_by_day(self._store, self._index, scope, most, self._warn)

    def file_history(
        self,
        file: Folder,
        *,
        role: str | None = None,
        kind: str | Sequence[str] | None = None,
        sessions: bool = False,
        since: str | date | None = None,
        until: str | date | None = None,
        limit: int | None = None,
    ) -> FileHistory:
        """A file's commits, the sessions that changed it and the entries that name it, in order.

        `role` and `kind` keep only such entries, and `sessions` only the sessions.
        """
        from memlore.timeline.file_history import file_history
        from memlore.timeline.file_names import find_file

        scope = scope_for(self._store, role=role, kind=kind, since=since, until=until)
        most = None if limit is None else check_limit(limit)
        with self._reading():
            found = find_file(self._store, self._index, file, self._warn)
            return file_history(self._store, self._index, found, scope, most, self._warn, sessions=sessions)

    def show(self, id: str, *, team: bool = False, all_projects: bool = True) -> Details:
        """One entry in full, with its provenance, surroundings, links and history.

        `id` may be cut short, or be a place such as `project.md:L42`. For the id of a session, a commit or an item of
        `review`, the result's `text` tells of that. `team` also looks among the team's entries. Another
        project's id, such as `shop/3f2a91c07b5e`, is looked up there unless `all_projects` is off.
        """
        from memlore.personal.search import personal_row
        from memlore.search.details import bare_details
        from memlore.timeline.lookup import look_up, look_up_elsewhere

        (name,) = names_in([id])
        # A long entry is read on by the ids of its pieces.
        whole = re.sub(r"(?<=^[0-9a-f]{12})\.\d+$", "", name)
        if row := personal_row(self._store, whole, self._warn):
            return bare_details(self._store, row)
        try:
            with self._reading():
                return look_up(self._store, self._index, name, self._warn)
        except NotFoundError:
            from memlore.maintenance.review_details import review_details

            elsewhere = look_up_elsewhere(self._store, name, self._warn) if all_projects else None
            if found := elsewhere or review_details(self._store, name, self._warn):
                return found
            if not team:
                raise
        from memlore.team.local_memory import team_details

        return team_details(self._store, whole)

    def context(self) -> str:
        """What an agent gets at its start: one XML document of at most 9,000 bytes."""
        self._record_waiting()
        return self._start_context().xml

    def learn(
        self,
        *,
        command: str | None = None,
        agent: str | None = None,
        prompt: bool = False,
        answer: str | Mapping[str, object] | None = None,
        retry: bool = False,
        dry_run: bool = False,
    ) -> Learned:
        """Have a model write lessons from the finished sessions, check them and store them.

        It sends all waiting sessions to the shell `command`, to the `agent` (`claude-code` or `codex`), or else to the
        user's usual one. With `prompt` it sends nothing, and the result's `request` has the text to answer; give that
        `answer` in the next call. `retry` takes back what was set aside. Raises `LearnError` at the first failure.
        """
        from memlore.lessons.learn import learn

        if (command is not None) + (agent is not None) + bool(prompt) + (answer is not None) > 1:
            raise UsageError("Give only one of command, agent, prompt and answer.")
        if not isinstance(command, str | None) or not isinstance(answer, str | Mapping | None):
            raise InputError("The command must be text, and the answer JSON text or a dict.")
        self._record_waiting()
        text = answer if isinstance(answer, str | None) else json.dumps(answer)
        return learn(
            self._store, self._warn, self._index.progress, command=command, agent=agent, prompt=prompt, answer=text,
            retry=retry, dry_run=dry_run,
        )  # fmt: skip

    def add_conversation(self, session: str, messages: Iterable[Mapping[str, object]]) -> int:
        """Store a conversation, and count the messages that were new.

        Each message has a `role` and a `text`, and may have a `speaker`, a `time` and a `ref`.
        """
        from memlore.importers.conversations import add_conversation

        return add_conversation(self._store, session, messages, self._warn)

    def import_files(self, paths: Folder | Iterable[Folder]) -> Imported:
        """Import transcripts, chat logs, documents, e-mail and folders of them. Nothing is stored twice.

        Keyword search works when this returns. Vectors fill in behind, or with `index`.
        """
        from memlore.importers.origins import origins_in

        given = paths if isinstance(paths, Iterable) and not isinstance(paths, str) else [paths]
        origins, skipped = origins_in(self._store, [Path(path).expanduser().resolve() for path in given], self._warn)
        result = self._import(origins)
        result.skipped[:0] = skipped
        return result

    def import_history(self) -> Imported:
        """Import this project's past agent sessions and its commits."""
        from memlore.importers.origins import history_of

        return self._import(history_of(self._store))

    def capture(
        self,
        text: str,
        *,
        agent: str | None = None,
        task_id: str | None = None,
        category: str | None = None,
        dedup_threshold: float | None = None,
    ) -> dict[str, object]:
        """Store a finding, unless memory holds it already. The result is the JSON of `memlore capture`."""
        from memlore.capture.findings.notes import keep_note, read_note

        # A redaction is told each time, and `_warn` says each thing once.
        note = read_note(text, agent, task_id, category, dedup_threshold, self._on_warning)
        with self._reading():
            return keep_note(self._store, self._index, note, self._warn)

    def findings(self, query: str, limit: int = 10) -> builtins.list[FoundFinding]:
        """The findings that best answer `query`."""
        from memlore.capture.findings.notes import search_findings

        with self._reading():
            return search_findings(self._store, self._index, self._warn, query, limit)

    def capture_stats(self) -> dict[str, object]:
        """The findings counted, as `memlore capture --stats` prints them."""
        from memlore.capture.findings.notes import statistics

        self._record_waiting()
        return statistics(self._store, self._warn)

    def pause(self, paused: bool = True) -> None:
        """Switch automatic capture off, or on again. What happens meanwhile stays out of later imports too."""
        add_to_blocklist(self._store, "pause" if paused else "resume", time.time())

    def offload(self, output: str) -> Offloaded:
        """Cache tool output of more than 1,000 characters for a week."""
        from memlore.capture.offload import offload

        return offload(self._store, output)

    def state(
        self,
        session: str | None = None,
        *,
        task: str | None = None,
        topic: Texts = (),
        fact: Texts = (),
        pending: Texts = (),
        process: str | None = None,
        pid: int | None = None,
        plan: Texts = (),
        done: Texts = (),
    ) -> State:
        """Add to a session's working state, by default the caller's, and return it.

        `plan` adds to plans.md. `done` ticks off the plan, waiting decision or process with these words or this id.
        """
        from memlore.context.state_command import StateChange, change_state, state_of

        self._record_waiting()
        change = StateChange(task, topic, fact, pending, process, pid, plan, done)
        changed = change_state(self._store, session, change, self._warn, self._on_warning)
        return state_of(self._store, changed, self._warn)

    def index(self, *, rebuild: bool = False, source: Folder | None = None) -> Indexed:
        """Bring the index fully up to date, and return when the vectors are complete.

        `source` is one more folder of Markdown to search, until the next rebuild.
        """
        from memlore.maintenance.status import index_size

        with self._reading():
            renew_instruction_files(self._store, force=True)
            usable = self._index.update(rebuild=rebuild, source=existing_folder(source) if source else None)
            return index_size(self._index, usable)

    def status(self) -> Status:
        """Capacity, counts and places. It downloads and embeds nothing."""
        from memlore.maintenance.status import status_of

        self._record_waiting()
        return status_of(self._store, self._index, self._warn)

    def doctor(self) -> builtins.list[Check]:
        """Look at each part of the store, and name what is wrong."""
        from memlore.lessons.status import learning_checks
        from memlore.maintenance.doctor import run_checks

        return [*run_checks(self._store), *learning_checks(self._store)]

    def review(self, *, apply: Ids = (), dismiss: Ids = (), reverse: bool = False) -> Review:
        """List duplicates, conflicts, similar facts, stale and never-recalled entries, and what is worth promoting.

        `apply` and `dismiss` take the ids of items. What goes is archived, and a dismissed item never comes back.
        With `reverse`, the conflicts in `apply` are settled for their first entry.
        """
        from memlore.maintenance.review import review

        self._record_waiting()
        applied, dismissed = ([name.casefold() for name in names_in(ids)] for ids in (apply, dismiss))
        return review(self._store, self._warn, applied, dismissed, reverse=reverse)

    def maintain(self, *, dry_run: bool = False) -> Maintenance:
        """Do the daily chores. It deletes no memory, downloads nothing, and is safe at any time."""
        from memlore.maintenance.maintain import maintain

        if not dry_run:
            self._record_waiting()
        return maintain(self._store, self._index, self._warn, dry_run=dry_run)

    def backup(self) -> BackedUp:
        """Write the store's text files to a zip file in the data folder, and remove the backups that have expired."""
        from memlore.maintenance.backup import take_backup

        self._record_waiting()
        return take_backup(self._store, self._warn)

    def backups(self) -> builtins.list[Backup]:
        """The backups, the latest first."""
        from memlore.maintenance.backup import list_backups

        return list_backups(self._store)

    def restore(
        self,
        backup: Folder | None = None,
        *,
        file: Folder | None = None,
        day: str | date | None = None,
        dry_run: bool = False,
    ) -> Restored:
        """Put back all of a backup, one `file`, or the summary of one `day`. What it overwrites is kept.

        `backup` is a name, a date or the path of a zip file. By default it is the latest that has what is asked for.
        """
        from memlore.maintenance.restore import restore

        iso = scope_for(self._store, since=day).since
        backup, file = (None if path is None else str(path) for path in (backup, file))
        return restore(self._store, self._warn, backup, file, iso, dry_run)

    def plan(self, hosts: Sequence[HostLink] = ()) -> Plan:
        """Advise on tiers, triggers, search and upkeep. `hosts` says how the agents' hosts are connected."""
        from memlore.maintenance.plan import Measured, make_plan

        scope, space = queries.Scope(self._index.view), self._index.space
        with self._reading():
            counts = self._index.read(lambda connection: queries.count_entries(connection, scope, "role"))
        measured = Measured(self._start_context(), sum(counts.values()), space.model, model_is_ready(space))
        return make_plan(self._store, measured, hosts, self._warn)

    def team_push(
        self,
        *,
        name: str | None = None,
        findings: bool | None = None,
        dry_run: bool = False,
        restore: str | Sequence[str] = (),
        change_model: bool = False,
    ) -> Pushed:
        """Publish the curated entries, and take back those that were replaced or forgotten.

        `name` is the team's name for the project: by default the repository's, or the last one given here.
        `findings` overrides the user's setting. `restore` names entries to publish although the team removed them.
        With `change_model`, an admin makes their embedding model the project's.
        """
        from memlore.team.local_memory import push_entries

        with self._reading():
            return push_entries(
                self._store, self._index, self._warn, name, findings=findings, dry_run=dry_run,
                restore=names_in(restore), change_model=change_model,
            )  # fmt: skip

    @contextmanager
    def _reading(self) -> Iterator[None]:
        """Lock the index for this thread, and first record what hooks have queued."""
        with self._index.lock:
            self._record_waiting()
            yield

    def _id_of(self, name: str) -> str:
        with self._reading():
            return id_of(self._store, self._index, *names_in([name]))

    def _id_or_stamp(self, name: str) -> str:
        from memlore.search.details import id_or_stamp

        with self._reading():
            return id_or_stamp(self._store, self._index, names_in([name])[0], self._warn)

    def _narrowed(
        self, scope: queries.Scope, unindexed: Sequence[UnindexedEntry], file: Folder | None, session: str | None
    ) -> tuple[queries.Scope, builtins.list[UnindexedEntry]]:
        """Limit a search to what came from `session` and is about `file`."""
        from memlore.search.session_ids import find_session
        from memlore.timeline.file_history import entries_about
        from memlore.timeline.file_names import find_file
        from memlore.timeline.sessions import entries_from

        store, index, kept, allowed = self._store, self._index, [], []
        if file is not None:
            found = find_file(store, index, file, self._warn)
            allowed.append(entries_about(store, index, found, self._warn))
            kept = [each for each in unindexed if session is None and found.is_named_in(each.row.text, each.row.date)]
        if session is not None:
            if not (whole := find_session(store, index, *names_in([session]))):
                raise NotFoundError(f"No session has the id {session!r}. `memlore list --sessions` gives ids.")
            allowed.append(entries_from(store, index, whole))
        return scope._replace(ids=frozenset.intersection(*allowed)), kept

    def _start_context(self) -> FittedContext:
        from memlore.context.session_start import Audience, start_context

        return start_context(self._store, self._warn, Audience())

    def _import(self, origins: Sequence[Origin]) -> Imported:
        from memlore.importers.importer import Importer
        from memlore.lessons.runbook import count_sessions

        self._record_waiting()
        result = Importer(self._store, self._warn, self._index.progress).run(origins)
        count_sessions(self._store)
        with self._reading():
            self._index.sync()
        wake(self._store.home, self._index.space)
        return result

    def _note_recalled(self, hits: Sequence[Hit]) -> None:
        """Note which hits were recalled, since `review` lists those that never are. Personal ones leave no trace."""
        kept = [
            hit.id for hit in hits if hit.scope in ("project", "private") and hit.role not in (CONVERSATIONS, DAILY)
        ]
        if kept:
            note_recalled(self._store, kept)

    def _record_waiting(self) -> None:
        """Write the events and facts that hooks have queued into the files."""
        sync_private_files(self._store)
        if not (waiting(self.data_dir / INBOX) or waiting(self.data_dir / OUTBOX)):
            return
        from memlore.capture.inbox import record_waiting
        from memlore.facts.remember import save_deferred

        try:
            record_waiting(self._store, self._warn, _LOCK_SECONDS)
            save_deferred(self._store, self._warn, _LOCK_SECONDS)
        except (StorageError, OSError) as error:
            self._warn(f"What hooks captured last is not recorded yet. {error}")

    def _warn(self, message: str) -> None:
        if message not in self._warned:
            self._warned.add(message)
            self._on_warning(message)


def _log_warning(message: str) -> None:
    import logging

    logging.getLogger("memlore").warning(message)


def store_of(memory: Memory) -> Store:
    """Return the store, for memlore's own front ends. It is no property, since all of `Memory`'s are public."""
    return memory._store
