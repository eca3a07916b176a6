"""Settle a finished turn: its findings, its notes for scratch and its lines in the day's summary."""

from __future__ import annotations

from datetime import datetime
from functools import partial

from memlore.capture.condensing import error_key
from memlore.capture.findings.choosing import findings_of
from memlore.capture.findings.finding import Finding, Turn
from memlore.capture.findings.rejections import objection_of, rejects
from memlore.capture.findings.statements import corrections
from memlore.capture.findings.worth import is_retold
from memlore.capture.keeping import Findings
from memlore.capture.ledger import Ledger
from memlore.capture.summaries import summary_of
from memlore.entry import short_hash
from memlore.files.daily import add_summary, daily_path
from memlore.files.document import read_bytes
from memlore.files.findings import findings_path, parse_findings
from memlore.files.markup import provenance_comment
from memlore.files.sources import Warn
from memlore.files.spool import OUTBOX, put
from memlore.files.store import Store
from memlore.files.writing import edit
from memlore.text.dates import local_time
from memlore.text.excerpts import one_line
from memlore.transcripts.events import ASIDE, COMMAND

_SCRATCH_HEADINGS = {"decision": "Decisions", "cause": "Lessons", "correction": "Lessons"}
_NOTE_LENGTH = 400


class Turns:
    """Settles the turns of any session of one store, while the caller holds the capture lock."""

    def __init__(self, store: Store, warn: Warn) -> None:
        self._store = store
        self._findings = Findings(store, warn)

    def settle(self, session: str, ledger: Ledger, task: str, *, live: bool) -> int:
        """Store what the ledger's open turn yields, and count the new findings. It can be run again."""
        turn = Turn(ledger.turn, ledger.before, task)
        ended = _end_of(turn)
        errors = {error_key(event.output) for event in turn.events if event.type == COMMAND and event.failed}
        name = short_hash(session, *(event.time + event.text for event in turn.events))
        for key in filter(self._findings.knows_error, errors):
            self._findings.recur(key, ended, name)
        found = [finding._replace(agent=finding.agent or ledger.host) for finding in findings_of(turn)]
        self.take_back(ledger)
        new = [finding for finding in found if self._keep(finding, session, ended)]
        # A copy in scratch would outlive a rule that is deleted from personal memory.
        saved_elsewhere = any(event.name == ASIDE for event in turn.events)
        for finding in new if live else ():
            if not (saved_elsewhere and finding.origin == "user"):
                self._note(finding, session)
        if summary := summary_of(session, turn, found, ended):
            edit(daily_path(self._store, ended.date().isoformat()), lambda document: add_summary(document, summary))
        return len(new)

    def take_back(self, ledger: Ledger) -> None:
        """Withdraw the fixes that the user turns down in the ledger's open turn, which need not have ended."""
        turn = Turn(ledger.turn, ledger.before)
        correction = next((finding.what for finding in corrections(turn)), "")
        if objection := objection_of(turn, corrects=bool(correction)):
            self._findings.reject(partial(rejects, turn, objection), _end_of(turn), correction)

    def save(self) -> None:
        """Write the new findings. It comes before any ledger that has a settled turn."""
        self._findings.save()

    def _keep(self, finding: Finding, session: str, when: datetime) -> bool:
        if finding.fix and self._findings.knows_error(key := error_key(finding.error)):
            self._findings.mend(key, session, one_line(finding.fix))
            return False
        self._findings.repeat(finding.what, session)
        if self._findings.knows(finding.what) or (finding.hands_in and is_retold(finding, self._told(session, when))):
            return False
        self._findings.add(finding._replace(fix=one_line(finding.fix)), session, when)
        return True

    def _told(self, session: str, when: datetime) -> list[str]:
        """The changes that `session` has reported in the month of `when`."""
        self.save()
        path = findings_path(self._store, when.date().isoformat())
        # A month holds many sessions, and only this one's records are worth parsing.
        mark = provenance_comment((("session", session),)).removesuffix("-->").encode()
        records = [b"## " + record for record in (read_bytes(path) or b"").split(b"\n## ") if mark in record]
        entries = parse_findings(b"\n".join(records).decode(errors="replace").split("\n"), path)
        return [f"{entry.field('what')} {entry.field('why')}" for entry in entries if entry.noted("shape") == "task"]

    def _note(self, finding: Finding, session: str) -> None:
        # A fix quotes tool output, which is never promoted.
        if heading := _SCRATCH_HEADINGS.get(finding.shape):
            reason = f" Why: {finding.why}" if finding.why and finding.why not in finding.what else ""
            # A cause means little without what it caused.
            reason = reason or (f" (found while: {finding.task})" if finding.shape == "cause" and finding.task else "")
            text = next((text for text in (finding.what + reason, finding.what) if len(text) <= _NOTE_LENGTH), None)
            note = {"text": one_line(text or finding.what, _NOTE_LENGTH), "heading": heading, "session": session}
            put(self._store.data_dir / OUTBOX, note)


def _end_of(turn: Turn) -> datetime:
    times = (local_time(event.time) for event in reversed(turn.events))
    return next(filter(None, times), None) or datetime.now().astimezone()
