"""Settle a finished turn: its findings and its lines in the day's summary."""

from __future__ import annotations

from datetime import datetime
from functools import partial

from memlore.capture.condensing import error_key
from memlore.capture.findings.choosing import findings_of
from memlore.capture.findings.corrections import corrections
from memlore.capture.findings.finding import Finding, Turn
from memlore.capture.findings.rejections import objection_of, rejects
from memlore.capture.findings.tasks import repeats_commit
from memlore.capture.keeping import Findings
from memlore.capture.ledger import Ledger
from memlore.capture.summaries import summary_of
from memlore.entry import short_hash
from memlore.files.daily import add_summary, daily_path
from memlore.files.sources import Warn
from memlore.files.store import Store
from memlore.files.writing import edit
from memlore.text.dates import local_time
from memlore.text.excerpts import one_line
from memlore.transcripts.events import COMMAND


class Turns:
    """Settles the turns of any session of one store, while the caller holds the capture lock."""

    def __init__(self, store: Store, warn: Warn) -> None:
        self._store = store
        self._findings = Findings(store, warn)

    def settle(self, session: str, ledger: Ledger, task: str) -> int:
        """Store what the ledger's open turn yields, and count the new findings. It can be run again."""
        turn = Turn(ledger.turn, ledger.before, task)
        ended = _end_of(turn)
        errors = {error_key(event.output) for event in turn.events if event.type == COMMAND and event.failed}
        name = short_hash(session, *(event.time + event.text for event in turn.events))
        for key in filter(self._findings.knows_error, errors):
            self._findings.recur(key, ended, name)
        found = [finding._replace(agent=finding.agent or ledger.host) for finding in findings_of(turn)]
        self.take_back(ledger)
        new = sum(self._keep(finding, session, ended) for finding in found if not repeats_commit(finding, turn))
        if summary := summary_of(session, turn, found, ended):
            edit(daily_path(self._store, ended.date().isoformat()), lambda document: add_summary(document, summary))
        return new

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
        if self._findings.knows(finding.what):
            return False
        self._findings.add(finding._replace(fix=one_line(finding.fix)), session, when)
        return True


def _end_of(turn: Turn) -> datetime:
    times = (local_time(event.time) for event in reversed(turn.events))
    return next(filter(None, times), None) or datetime.now().astimezone()
