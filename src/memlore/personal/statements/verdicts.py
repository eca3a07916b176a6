"""The verdict on one sentence. To be saved it must be durable, general and the user's own."""

from typing import NamedTuple

from memlore.personal.phrases import has_han
from memlore.personal.statements import english
from memlore.personal.statements import intent_cues as cues
from memlore.personal.statements import scope_cues as scope
from memlore.personal.statements import stance_cues as stance
from memlore.personal.statements.moods import (
    MANNER,
    names_a_class,
    names_a_known_thing,
    names_a_situation,
    names_one_thing,
    order_in,
)
from memlore.personal.statements.sentences import Sentence

SAVE, ASK, SKIP = "save", "ask", "skip"

IMPLIED, HABITUAL, STATED = range(3)
"""How a sentence shows that it lasts: by its build alone, by a word like "always", or by saying so."""


class Reading(NamedTuple):
    verdict: str
    reason: str
    evidence: int = IMPLIED


TASK = Reading(SKIP, "It asks for a piece of work.")
REMARK = Reading(SKIP, "It states no rule or preference.")
FOR_NOW = Reading(SKIP, "It applies only to the current task.")
QUESTION = Reading(SKIP, "It is a question.")
REPOSITORY = Reading(SKIP, "It is about one repository or team, so it belongs in project memory.")
_PRODUCT = Reading(SKIP, "It says what the program should do, not how the user works.")
_OPINION = Reading(ASK, "It may be an opinion rather than a rule.")
_UNCLEAR = Reading(ASK, "It is unclear whether it should outlast this task.")
_ABOUT_USER = "It says how to address or serve the user."
_RULE = "It is the user's own rule for a class of situations."


def read(sentence: Sentence) -> Reading:
    form = sentence.form
    everywhere = scope.EVERYWHERE.within(form)
    lasting = scope.LASTING.find(form)
    if lasting >= 0 and scope.NOT_LASTING.within(form):
        lasting = -1
    stated = lasting >= 0 or everywhere
    if _is_question(sentence, stated):
        return QUESTION
    if stance.REPORTED.within(form[: lasting + 1] if lasting >= 0 else form) or stance.CHECKS.opens(form):
        return TASK if order_in(form) else REMARK
    if stated:
        return _stated(form, _from_clause(form, max(lasting, 0)), everywhere)
    if scope.FOR_NOW.within(form) or (scope.SOON.within(form) and not scope.HABITUAL.within(form)):
        praise = cues.PRESENTATION.within(form) and stance.PRAISE.within(form) and not stance.FIRM.within(form)
        return _OPINION if praise else FOR_NOW
    if cues.ABOUT_ME.within(form) and not cues.NOT_ABOUT_ME.within(form):
        return Reading(SAVE, _ABOUT_USER, HABITUAL)
    if scope.REPOSITORY.within(form) and not scope.CONTRASTS.within(form):
        return REPOSITORY
    if _doubts(form):
        return _opinion(form, hedged=True)
    return _unstated(form)


def store_for(form: str) -> str:
    """`profile` for how the agent speaks and who the user is, `procedure` for how it works."""
    if cues.ABOUT_ME.within(form) or (cues.SPEECH.within(form) and not cues.GATES.within(form)):
        return "profile"
    speech = cues.PRESENTATION.within(form) or cues.BACKGROUND.within(form) or cues.ADDRESSEE.within(form)
    return "profile" if speech and not cues.WORK.within(form) else "procedure"


def _is_question(sentence: Sentence, stated: bool) -> bool:
    form = sentence.form
    if stance.REQUESTS.within(form):
        return not (stated or scope.HABITUAL.within(form) or cues.QUITS.within(form) or scope.ADOPTS.within(form))
    musing = stance.MUSINGS.within(form)
    if sentence.asks:
        return not musing
    return stance.ASKS.within(form) and not (stated or musing or (order_in(form) == MANNER and names_a_situation(form)))


def _from_clause(form: str, at: int) -> str:
    """The sentence from the clause at `at` on, if that says enough: what comes before is often today's task."""
    rest = " " + form[max(form.rfind(",", 0, at + 1), 1) :]
    return rest if _is_about_working(scope.LASTING.removed(rest)) and order_in(rest) else form


def _is_about_working(form: str) -> bool:
    """Whether it touches what an agent does or says."""
    return any(table.within(form) for table in (cues.WORK, cues.PRESENTATION, cues.TOOLS, cues.SPEECH))


def _stated(whole: str, form: str, everywhere: bool) -> Reading:
    """A sentence that says "from now on" or "in every project". `form` is the part of it that does."""
    bare = scope.EVERYWHERE.removed(scope.LASTING.removed(form, " , "))
    order = order_in(form)
    wanted = bool(order) or any(table.within(form) for table in (cues.PREFERS, scope.ADOPTS, cues.ABOUT_ME))
    if not everywhere and scope.ONE_PLACE.within(whole):
        return REPOSITORY
    if not everywhere and scope.ONE_OCCASION.within(bare) and not scope.CONTRASTS.within(whole):
        return FOR_NOW
    if _doubts(form):
        return _OPINION._replace(evidence=STATED) if _is_about_working(bare) else REMARK
    wanted = wanted or (scope.ANAPHORS.within(form) and not scope.ANAPHORS.opens(form))
    if not wanted and (stance.FAULTS.within(form) or not _is_about_working(bare) or stance.OWN_PLANS.within(form)):
        return REMARK
    if _is_about_product(bare) and (stance.REPORTED.within(form) or not cues.GATES.within(bare)):
        return _PRODUCT
    if not scope.LASTING.within(form) and order != MANNER and not scope.HABITUAL.within(form):
        # "Bump the version in all my repos" is one job in many places.
        general = names_a_situation(bare) or scope.TAGS.within(form) or cues.PREFERS.within(form)
        general = general or scope.ADOPTS.within(form)
        return Reading(SAVE, _RULE, HABITUAL) if general or (order and names_a_class(bare)) else TASK
    # In a long brief, "next time" and "任何时候" mostly describe the program.
    outright = wanted and (scope.OUTRIGHT.within(form) or (order == MANNER and everywhere))
    return Reading(SAVE, "The user says that it holds beyond this task.", STATED if outright else HABITUAL)


def _is_between_the_two(form: str) -> bool:
    return any(word in form for word in (" you ", " your ", " me ", " my ", "你", "我"))


def _is_about_product(form: str) -> bool:
    return scope.PRODUCT.within(form) and not _is_between_the_two(form)


def _doubts(form: str) -> bool:
    """Whether the speaker hedges. A hedge inside a condition or an order ("if you are not sure, ask") is none."""
    at = stance.HEDGES.find(form)
    if at < 0 or scope.ADOPTS.within(form):
        return False
    start = form.rfind(",", 0, at + 1)
    before, clause = f" {form[start : at + 1]}", f" ,{form[start:].split(',')[1]}, "
    if has_han(clause):
        # A reason may be soft and the rule after it firm.
        rest = form[form.find(",", at + 1) - 1 :]
        firm = scope.HABITUAL.within(rest) and order_in(rest) == MANNER and not stance.HEDGES.within(rest)
        return not (firm or stance.CONDITIONAL.within(clause) or stance.FIRM.within(before))
    return english.CONDITIONS.isdisjoint(before.split()) and (len(before.split()) < 2 or not order_in(f"{before} x , "))


def _opinion(form: str, *, hedged: bool) -> Reading:
    """A remark is worth a question when it values a way of working, and is no guess about the work at hand."""
    form = stance.NOT_COMPARING.removed(form)
    values = stance.VALUES.within(form) or cues.HABITS.within(form) or (hedged and scope.HABITUAL.within(form))
    compares = hedged and stance.COMPARES.within(form)
    style = cues.PRESENTATION.within(form) or cues.STYLE.within(form)
    # A hedge beside "I" or an ordering of steps is a leaning, whatever words it is praised in.
    leans = (
        hedged
        and (cues.SPEAKER.within(form) or names_a_situation(form))
        and not cues.GUESSES.within(form)
        and not names_a_known_thing(form)
    )
    if not (compares or ((values or leans) and _is_about_working(form))) or stance.FAULTS.within(form):
        return REMARK
    particular = names_one_thing(form) or scope.PRODUCT.within(form) or (not hedged and names_a_known_thing(form))
    return REMARK if particular and not style else _OPINION


def _unstated(form: str) -> Reading:
    order, working = order_in(form), _is_about_working(form)
    if scope.ADOPTS.within(form) and working and not names_one_thing(form):
        return Reading(SAVE, "The user makes a rule of it.", HABITUAL)
    if (
        scope.EACH_TIME.within(form)
        and (working or (order and _is_between_the_two(form)))
        and not _is_about_now(form, order)
    ):
        return Reading(SAVE, _RULE, HABITUAL)
    if (
        cues.BACKGROUND.within(form)
        and (order == MANNER or cues.PRESENTATION.within(form))
        and not names_one_thing(form)
    ):
        return Reading(SAVE, _ABOUT_USER, HABITUAL if working else IMPLIED)
    if cues.PREFERS.within(form) and not names_one_thing(form):
        general = names_a_class(form) or names_a_situation(form) or not names_a_known_thing(form)
        evidence = HABITUAL if names_a_class(form) or names_a_situation(form) else IMPLIED
        return Reading(SAVE, "It is the user's own general preference.", evidence) if general and working else REMARK
    if not order or (cues.HABITS.within(form) and not stance.FIRM.within(form) and (has_han(form) or order != MANNER)):
        return _UNCLEAR if cues.BACKGROUND.within(form) else _without_order(form)
    if names_one_thing(form) or _is_about_product(form):
        return _opinion(form, hedged=False) if has_han(form) and _only_values(form) else TASK
    return _order(form, order, working)


def _is_about_now(form: str, order: int) -> bool:
    """Whether an "every time" belongs to a bug report, a complaint or a change to the program."""
    complains = not order and (stance.FAULTS.within(form) or cues.COMPLAINTS.within(form) or stance.VALUES.within(form))
    return complains or names_one_thing(form) or _is_about_product(form) or cues.REWORKS.within(form)


def _only_values(form: str) -> bool:
    """Chinese has no imperative form, so a verb may belong to a remark: "用 rebase 更清爽"."""
    compares = stance.COMPARES.within(stance.NOT_COMPARING.removed(form))
    return compares and not stance.FIRM.within(form) and not cues.ONE_JOB.within(form)


def _without_order(form: str) -> Reading:
    """A rule may be put as a fact: "My pull requests are opened as drafts"."""
    own = cues.OWN_WORK.within(form) and not stance.VALUES.within(form)
    if own and not stance.FAULTS.within(form) and not names_one_thing(form):
        return Reading(SAVE, _RULE)
    return _opinion(form, hedged=False)


def _order(form: str, order: int, working: bool) -> Reading:
    """An order that does not say for how long it holds."""
    habitual, situation = scope.HABITUAL.within(form), names_a_situation(form)
    if has_han(form):
        if _only_values(form) and not habitual and not situation:
            return _opinion(form, hedged=False)
        job = cues.ONE_JOB.within(form) or (stance.FAULTS.within(form) and order != MANNER)
        firm = stance.FIRM.within(form) and not cues.REWORKS.within(form)
        if job and firm + habitual + situation < 2:
            return TASK
    known_thing = names_a_known_thing(form)
    if habitual and (working or order == MANNER) and (order == MANNER or not stance.FAULTS.within(form)):
        return Reading(SAVE, _RULE, IMPLIED if not working or (known_thing and order != MANNER) else HABITUAL)
    if not working or (known_thing and not situation):
        return TASK
    if situation and (order == MANNER or not known_thing):
        return Reading(SAVE, _RULE)
    if order == MANNER or " should " in form or " must " in form:
        if names_a_class(form) or cues.QUITS.within(form):
            return Reading(SAVE, _RULE)
        if cues.PRESENTATION.within(form):
            return _UNCLEAR
    return TASK
