"""Apply an answer to the list of lessons. The checks here limit what a weak or misled model can do."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterable, Sequence

from memlore.lessons.answer import Answer, Claim, Proposal
from memlore.lessons.evidence import Evidence, share_in
from memlore.store.blocklist import Blocklist
from memlore.store.lessons import NOTE, RULE, TOOL, USER, Lesson, Quote, reads_back
from memlore.text.dates import today
from memlore.text.excerpts import one_line
from memlore.text.words import bare, plain_form

# Several times what a start context holds. The rest still come when their `when` is met.
_MOST_LESSONS = 200
_QUOTES_OF_A_SESSION = 3
_NAMED_LENGTH = 60


class _RefusedError(Exception):
    """One item of the answer fails a check."""


class Revision:
    """The `lessons` after an answer, and those that it has `retired`. `dropped` has a reason for each item refused."""

    def __init__(
        self, evidence: Evidence, facts: Collection[str], deleted: Collection[str], blocklist: Blocklist
    ) -> None:
        self._evidence = evidence
        self._facts = facts
        self._deleted = deleted
        self._blocklist = blocklist

    def apply(self, answer: Answer, lessons: Iterable[Lesson]) -> None:
        """Apply `answer` to `lessons`. Each call starts afresh, since an editor may have saved the file meanwhile."""
        self.lessons = list(lessons)
        self.retired: list[Lesson] = []
        self.added: list[Lesson] = []
        self.confirmed: set[str] = set()
        self.dropped = list(answer.faults)
        # Confirmations come first, so that what was said last is known when a lesson is to go.
        for claim in answer.confirm:
            try:
                self._confirm(self._lesson_with(claim.id), self._quotes(claim.quotes))
            except _RefusedError as refusal:
                self.dropped.append(f"Confirming {one_line(claim.id, 20)}: {refusal}.")
        for proposal in answer.lessons:
            try:
                self._propose(proposal)
            except _RefusedError as refusal:
                named = "A lesson" if self._is_forgotten(proposal) else f"“{one_line(proposal.text, _NAMED_LENGTH)}”"
                self.dropped.append(f"{named}: {refusal}.")
        for claim in answer.retire:
            try:
                self._retire(claim)
            except _RefusedError as refusal:
                self.dropped.append(f"Retiring {one_line(claim.id, 20)}: {refusal}.")
        self._trim()

    def _propose(self, proposal: Proposal) -> None:
        if self._is_forgotten(proposal):
            raise _RefusedError("it holds something that was forgotten")
        quotes = self._trusted_quotes(proposal.text, self._quotes(proposal.quotes))
        new = Lesson(
            proposal.text, proposal.kind, bool(proposal.always), proposal.when, _merged((), quotes),
            question=proposal.question,
        )  # fmt: skip
        new = new._replace(kind=NOTE) if new.kind == RULE and not _is_the_users(new) else new
        if not reads_back(new):
            raise _RefusedError("it holds markup that would change the file's meaning")
        if new.id in self._deleted:
            raise _RefusedError("the user deleted this lesson")
        same = next((old for old in self.lessons if _is_same(old, new)), None)
        olds = [old for old in self.lessons if old.id in proposal.replaces and old is not same]
        # What the user edited or pinned stays. If their later words overturn it, they are asked which holds.
        edited = [old for old in olds if old.is_protected and proposal.overturns and new.speaker == USER]
        olds = [old for old in olds if old not in edited]
        for old in olds:
            _check_may_retire(old, quotes)
        clashing = [identity for identity in proposal.contradicts if identity in self._facts]
        clashing += [old.id for old in edited]
        if not proposal.overturns:
            earlier = (quote._replace(earlier=True) for old in olds for quote in old.quotes)
            new = new._replace(quotes=_merged(earlier, new.quotes))
            if olds:
                new = new._replace(when=new.when or olds[0].when, question=new.question or olds[0].question)
            clashing += [identity for old in olds for identity in old.contradicts]
        if proposal.always is None:
            new = new._replace(always=any(old.always for old in (*olds, same) if old))
        new = new._replace(contradicts=tuple(dict.fromkeys(clashing)))
        for old in olds:
            self._remove(old, (same or new).id, reworded=not proposal.overturns)
        if same:
            self._confirm(same, new.quotes, new)
        else:
            self.lessons.append(new)
            self.added.append(new)

    def _confirm(self, old: Lesson, quotes: Sequence[Quote], said: Lesson | None = None) -> None:
        new = old._replace(quotes=_merged(old.quotes, _supporting_quotes(old, quotes)))
        if said and not old.is_protected:
            contradicts = tuple(dict.fromkeys((*old.contradicts, *said.contradicts)))
            kind = RULE if said.kind == RULE else old.kind
            always = said.always or old.always
            when, question = said.when or old.when, said.question or old.question
            new = new._replace(kind=kind, always=always, when=when, question=question, contradicts=contradicts)
        self.lessons[self.lessons.index(old)] = new
        self.confirmed.update([old.id] if old.line else [])

    def _retire(self, claim: Claim) -> None:
        # A model may both replace a lesson and retire it.
        if all(lesson.id != claim.id for lesson in self.retired):
            old = self._lesson_with(claim.id)
            _check_may_retire(old, self._quotes(claim.quotes))
            self._remove(old)

    def _trim(self) -> None:
        """Past the limit, the oldest of those with the least support go."""
        spare = [lesson for lesson in self.lessons if not (lesson.is_protected or lesson.is_rule)]
        spare.sort(key=lambda lesson: (lesson.support, lesson.always, lesson.time))
        for lesson in spare[: max(len(self.lessons) - _MOST_LESSONS, 0)]:
            self._remove(lesson)

    def _remove(self, old: Lesson, successor: str = "", *, reworded: bool = False) -> None:
        self.lessons.remove(old)
        retirement = (("replaced", today()), ("by", successor), ("reworded", "1" if reworded else ""))
        self.retired.append(old._replace(retirement=tuple(pair for pair in retirement if pair[1])))

    def _lesson_with(self, identity: str) -> Lesson:
        if lesson := next(
            (lesson for lesson in self.lessons if identity in (lesson.id, lesson.wrote) and identity), None
        ):
            return lesson
        raise _RefusedError("no lesson has that id")

    def _quotes(self, quotes: Sequence[str]) -> list[Quote]:
        if not (found := self._evidence.find(quotes)):
            raise _RefusedError("its quotes are not in the sessions, or too short")
        return found

    def _trusted_quotes(self, text: str, quotes: list[Quote]) -> list[Quote]:
        """Return `quotes`, or only the tool's among them if `text` comes from a tool's output."""
        # Otherwise an unrelated quote of the user could make a rule of what a tool printed.
        if not self._evidence.comes_from_tool_output(text, quotes):
            return quotes
        if printed := [quote for quote in quotes if quote.speaker == TOOL]:
            return printed
        raise _RefusedError("its words are a tool's, and not those of its quotes")

    def _is_forgotten(self, proposal: Proposal) -> bool:
        return self._blocklist.covers_text(proposal.text, proposal.question, *proposal.when)


def _supporting_quotes(lesson: Lesson, quotes: Sequence[Quote]) -> Sequence[Quote]:
    """Return the quotes that may be added to `lesson`.

    For a lesson that rests on tool output, a quote of the user or the agent needs as many of its words as that output.
    """
    if lesson.speaker != TOOL:
        return quotes
    printed = share_in(lesson.text, [quote.text for quote in lesson.quotes])
    return [quote for quote in quotes if quote.speaker == TOOL or share_in(lesson.text, [quote.text]) >= printed]


def _is_the_users(lesson: Lesson) -> bool:
    """Whether the user said it, and their quotes have no fewer of its words than a tool's."""
    said = [quote.text for quote in lesson.quotes if quote.speaker == USER]
    printed = [quote.text for quote in lesson.quotes if quote.speaker == TOOL]
    return bool(said) and share_in(lesson.text, said) >= share_in(lesson.text, printed)


def _is_same(old: Lesson, new: Lesson) -> bool:
    return old.wrote == new.id or plain_form(old.text) == plain_form(new.text)


def _check_may_retire(old: Lesson, quotes: Sequence[Quote]) -> None:
    """Raise unless `quotes` are recent enough, and from the right speaker, to retire `old`."""
    if old.is_protected:
        raise _RefusedError(f"the user {'pinned' if old.pinned else 'edited'} {old.id}, so it stays as it is")
    if old.is_rule:
        said = max(quote.time for quote in old.quotes if quote.speaker == USER)
        proven = {_identity(quote) for quote in old.quotes if quote.time == said}
        later = (quote for quote in quotes if quote.speaker == USER and quote.time >= said)
        if all(_identity(quote) in proven for quote in later):
            raise _RefusedError(f"only later words of the user change their rule {old.id}")
    elif max(quote.time for quote in quotes) < old.time:
        raise _RefusedError(f"its evidence is older than that of {old.id}")


def _merged(old: Iterable[Quote], new: Iterable[Quote]) -> tuple[Quote, ...]:
    """Each quote once, in order of time, and a few of each session: first those for this wording, and the user's."""
    unique = {_identity(quote): quote for quote in sorted([*old, *new], key=lambda quote: not quote.earlier)}
    kept, counts = [], Counter[str]()
    latest_first = sorted(unique.values(), key=lambda quote: quote.time, reverse=True)
    for quote in sorted(latest_first, key=lambda quote: (quote.earlier, quote.speaker != USER)):
        counts[quote.session] += 1
        kept += [quote] if counts[quote.session] <= _QUOTES_OF_A_SESSION else []
    return tuple(sorted(kept, key=lambda quote: quote.time))


def _identity(quote: Quote) -> tuple[str, str, str]:
    return quote.session, quote.time, bare(quote.text)
