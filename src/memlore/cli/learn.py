"""`learn`, and the questions that `setup` asks about it."""

from __future__ import annotations

import sys
from pathlib import Path

import click

from memlore import result_text
from memlore.cli.console import agrees, can_ask, opened, read_stdin, report, typed, warn
from memlore.cli.options import dry_run_option, json_option, project_option
from memlore.errors import InputError, LearnError, MemloreError
from memlore.lessons.background import Consent, read_consent, write_consent
from memlore.lessons.sessions import utc
from memlore.memory import Memory, store_of
from memlore.store.logs import log_fault
from memlore.store.project import find_store
from memlore.system import data_home
from memlore.system.processes import lower_priority
from memlore.text.dates import now
from memlore.text.document import read_document
from memlore.text.excerpts import counted

_OFFER = """\
memlore can learn from each finished session in the background, so that the next one starts with its lessons.
- What is sent: a redacted digest of each session of this project, whichever agent held it, with the lessons and the
  saved facts that it touches.
- Where to: {route}.
- What it spends: about 3,000 to 6,000 tokens a session, and at most {cap:,} a day."""
_BY_HAND = "Run /memory-learn in your agent, or `memlore learn`, to turn finished sessions into lessons."
_BACKLOG = "The background also works through {}, within its daily cap. `memlore learn` does so at once."
_LATER = "`memlore setup --learn` has that done in the background."


@click.command()
@click.option("--command", metavar="CMD", help="A shell command that reads a request and prints the answer.")
@click.option("--agent", metavar="HOST", help="Ask claude-code or codex.")
@click.option("--prompt", is_flag=True, help="Print the next request, and send nothing.")
@click.option("--answer", metavar="FILE", help="Take its answer. - is standard input.")
@click.option("--retry", is_flag=True, help="Also the sessions that were set aside.")
@dry_run_option
@click.option("--background", is_flag=True, hidden=True)
@project_option
@json_option
def learn(
    command: str | None,
    agent: str | None,
    prompt: bool,
    answer: str | None,
    retry: bool,
    dry_run: bool,
    background: bool,
    project: Path | None,
    as_json: bool,
) -> None:
    """Have your own agent turn finished sessions into lessons for the next ones."""
    if background:
        _background_learn(project or Path.cwd())
        return
    with opened(project) as memory:
        text = None if answer is None else _answer_in(answer)
        result = memory.learn(
            command=command and typed(command), agent=agent, prompt=prompt, answer=text, retry=retry, dry_run=dry_run
        )
    # A script reads no output as the end of the queue, while a person would wonder.
    if prompt and not as_json and (result.request or not sys.stdout.isatty()):
        sys.stdout.write(result.request or "")
    else:
        report(result, result_text.learned(result), as_json)


def set_up_learning(memory: Memory, wanted: bool | None, hosts: list[str] | None, *, may_ask: bool) -> list[str]:
    """Settle once whether to learn in the background, offer to learn from what waits, and give the next steps.

    `wanted` is the answer that was given in advance. `hosts` are those that the user named.
    """
    from memlore.lessons.learn import check_billing, learn_settings, usual_agent

    store, may_ask = store_of(memory), may_ask and can_ask()
    if wanted is False:
        write_consent(store, Consent(False))
    if not wanted and (known := read_consent(store)):
        return [] if known.agreed else [_BY_HAND]
    if not (wanted or may_ask):
        return [f"{_BY_HAND} {_LATER}"]
    try:
        settings = learn_settings(store)
        route = usual_agent(store, settings, hosts).route()
        if not may_ask:
            check_billing(route, settings)
    except MemloreError as error:
        if wanted:
            warn(f"Learning in the background was not switched on. {error}")
        return [_BY_HAND]
    print(_OFFER.format(route=route.name, cap=settings.daily_tokens), file=sys.stderr)
    # `--learn` was typed without sight of who would pay.
    pays = route.metered and not settings.api_key
    if (wanted is None or pays) and not agrees("Learn in the background?", False):
        write_consent(store, Consent(False))
        return [_BY_HAND]
    consent = Consent(True, route.agent, route.name, route.account, pays)
    if not may_ask:
        write_consent(store, consent)
        waiting = memory.status().learning.waiting
        return [_BACKLOG.format(counted(waiting, "past session"))] if waiting else []
    # Past sessions stay out until the user has said yes to them too.
    write_consent(store, consent._replace(since=utc(now())))
    plan = memory.learn(dry_run=True)
    question = f"Learn from {counted(plan.sessions, 'past session')} now, for about {plan.tokens:,} tokens?"
    if not (plan.requests and agrees(question, True)):
        return ["The background takes only new sessions. `memlore learn` takes past ones too."]
    write_consent(store, consent)
    try:
        report(None, result_text.learned(memory.learn()), False)
    except LearnError as error:
        warn(str(error))
    return []


def _answer_in(name: str) -> str:
    if name == "-":
        return read_stdin()
    if not (path := Path(name).expanduser()).exists():
        raise InputError(f"{name} does not exist. Nothing was stored.")
    return read_document(path).text


def _background_learn(project: Path) -> None:
    """Learn in a process whose output nobody reads. `doctor` gives the reason why it stopped."""
    from memlore.lessons.learn import learn_in_background

    def fault(message: str) -> None:
        log_fault(data_home(), str(project), f"learn: {message}")

    try:
        lower_priority()
        learn_in_background(find_store(project), fault)
    except Exception as error:
        if not isinstance(error, LearnError):
            fault(f"{type(error).__name__}: {error}")
        sys.exit(1)
