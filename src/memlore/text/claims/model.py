"""A logistic regression that adds changes which the rules miss, and overrules them where they are likely wrong.

`benchmarks/claims/train.py` makes its weights.
"""

from __future__ import annotations

from functools import cache
from pathlib import Path

from memlore.errors import StorageError
from memlore.text.claims import cues, words
from memlore.text.claims.difference import OWN_VALUE, OWN_WORD, SHARED, Side, reading_of, side_of, size_of
from memlore.text.claims.features import features_of
from memlore.text.claims.reading import Claim, claims_of
from memlore.text.claims.rules import finds_change
from memlore.text.claims.subjects import keys_of
from memlore.text.claims.tokens import FREQUENCY, NUMBER, word_set

WEIGHTS = Path(__file__).with_name("weights.tsv")
"""A weight and a feature on each line."""

# The log-odds that a pair needs, without the rules and with them. `train.py --folds 5` shows what others would give:
# these keep wrong replacements under 1% on pairs that neither the rules nor the weights were fitted to.
ALONE = 1.75
WITH_RULES = 0.0
# The model has learned from short statements. With more words than this of its own, a text says something else too.
_MOST_OWN_WORDS = 4
_MEASURE = {NUMBER: "count", FREQUENCY: "duration"}


def replaces(old: str, new: str) -> bool:
    agreed = finds_change(old, new)
    if not agreed and not is_open(old, new):
        return False
    weights = _weights()
    return sum(weights.get(feature, 0) for feature in features_of(old, new)) > (WITH_RULES if agreed else ALONE)


def is_open(old: str, new: str) -> bool:
    """Whether the model may decide alone: `old` is one claim, `new` is sure of itself, and they share a topic."""
    claims = claims_of(old)
    if len(claims) != 1 or claims[0].marks & {"and", "unsure"}:
        return False
    # Most texts end here, before the slow part. That both speak of the user is no common topic.
    if not any(claims[0].keys & claim.keys - word_set(words.PERSON) for claim in claims_of(new)):
        return False
    earlier, later = reading_of(old), reading_of(new)
    ours, theirs = side_of(earlier, later), side_of(later, earlier)
    if size_of(ours.having(SHARED)) < 1 or max(size_of(ours.own), size_of(theirs.own)) > _MOST_OWN_WORDS:
        return False
    return not later.hedges and not _can_both_hold(claims[0], claims_of(new)[0], ours, theirs)


def _can_both_hold(old: Claim, new: Claim, ours: Side, theirs: Side) -> bool:
    """Forms that are look-alikes too often for any score to be trusted."""
    added = keys_of(theirs.having(OWN_WORD))
    if added & keys_of(new.scope) and not old.scope and keys_of(old.subject) <= new.keys and not new.moves:
        # "120 s for uploads" is one case.
        return True
    gone, come = ({_MEASURE.get(t.sort, t.sort) for t in side.own if t.is_amount} for side in (ours, theirs))
    if gone and come and gone.isdisjoint(come):
        # So many entries, and so many minutes.
        return True
    if old.denies != new.denies:
        # What is denied is another thing, or a narrower one.
        is_other = bool(added & keys_of(new.subject)) or bool(ours.own and theirs.own)
        return (old.verb == new.verb and is_other) or (new.denies and _qualifies(theirs))
    if new.moves:
        # "By header instead of in the URL" is no news to a text that has no URL.
        given_up = keys_of(token for token in new.former if not token.is_amount)
        return bool(given_up) and given_up.isdisjoint(old.keys)
    if "past" in new.marks and "to" not in new.marks and any(token.is_amount for token in theirs.own):
        return True
    if (
        old.verb == new.verb
        and old.marks & cues.PREPOSITIONS != new.marks & cues.PREPOSITIONS
        and old.aspect != new.aspect
    ):
        # "Deployed in Dublin" and "deployed with Ansible".
        return True
    # Whatever has or supports one thing can have another.
    is_list = old.link in ("many", "need") or old.verb in cues.HAVING
    return is_list and old.verb == new.verb and not any(token.is_amount for token in ours.own)


def _qualifies(side: Side) -> bool:
    """Whether a word of its own stands before a shared one, as "legacy" may before "column"."""
    return OWN_WORD + SHARED in side.parts or OWN_VALUE + SHARED in side.parts


@cache
def _weights() -> dict[str, float]:
    try:
        lines = WEIGHTS.read_text("utf-8").splitlines()
    except OSError as error:
        raise StorageError(f"Cannot read {WEIGHTS}: {error.strerror}. Install memlore again.") from error
    return {feature: float(weight) for weight, _, feature in (line.partition("\t") for line in lines)}
