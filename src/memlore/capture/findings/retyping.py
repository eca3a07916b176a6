"""A command line that failed, beside another form of it that worked."""

from __future__ import annotations

from collections.abc import Sequence

from memlore.capture.command_cues import CHECKERS
from memlore.capture.command_line import Step, steps_of
from memlore.capture.command_output import error_signature
from memlore.capture.commands import working_steps
from memlore.capture.findings import fix_cues as cues
from memlore.capture.findings import turn_cues
from memlore.capture.findings.sentences import cue
from memlore.text.excerpts import one_line
from memlore.transcripts.events import Event

# Two spellings of a target, such as gen-doc and gen-docs, start alike for this share of their length.
_SAME_STEM = 0.7
_COMMAND_LIMIT = 120
CODE_LIMIT = 80


def culprit(failure: Event) -> Step:
    """The step that failed: the one that the error names, or else the last."""
    steps = working_steps(failure.text)
    named = set(failure.output.replace(":", " ").replace("`", " ").replace("'", " ").split())
    return next((step for step in steps if step.program in named or step.words[0] in named), steps[-1])


def aim(step: Step) -> tuple[str, ...]:
    """What `step` is run on, whatever its options."""
    return (step.program, *step.operands, step.stdin)


def variant(wanted: Step, steps: Sequence[Step]) -> Step | None:
    """The step that does what `wanted` was meant to do, with another program, option or spelling."""
    for step in steps:
        ours, theirs = wanted.operands, step.operands
        if step.program != wanted.program:
            alike = bool(ours) and ours[-2:] == theirs[-2:] and (len(ours) > 1 or len(theirs) == 1)
        else:
            alike = step.program in CHECKERS or is_inline(step) or _spelled_alike(ours[:2], theirs[:2])
        if alike and step.words != wanted.words:
            return step
    return None


def _spelled_alike(ours: Sequence[str], theirs: Sequence[str]) -> bool:
    first, second = " ".join(ours), " ".join(theirs)
    stem = round(_SAME_STEM * min(len(first), len(second)))
    return first[:stem] == second[:stem]


def is_inline(step: Step) -> bool:
    """Whether `step` runs a script that was written for the occasion."""
    if step.program not in cues.INTERPRETERS:
        return False
    scratch = any(cue(turn_cues.SCRATCH_FILE).search(operand) for operand in step.operands[:1])
    return bool(step.stdin) or scratch or any(option in step.arguments for option in cues.INLINE_OPTIONS)


def retyped(failure: Event, success: Event) -> str:
    """How the command line that worked differs, if that is what made it work."""
    wanted, steps = culprit(failure), working_steps(success.text)
    step = next((step for step in steps if aim(step) == aim(wanted)), None) or variant(wanted, steps)
    if step is None:
        return ""
    old = {step.words for step in steps_of(failure.text)}
    prepared = [
        step_text(new) for new in steps_of(success.text) if new.program in cues.PREPARING and new.words not in old
    ]
    if not error_signature(failure.output) or not (prepared or _answers(failure.output, wanted, step)):
        return ""
    cut = "…" in step_text(step)
    relaunched = step.program == wanted.program and _launcher(step) != _launcher(wanted)
    if relaunched and (cut or step.arguments != wanted.arguments) and not prepared:
        # Whatever else changed in the line is no part of the fix, and may be unsafe to repeat.
        return f"Use `{_launcher(step)}` instead of `{_launcher(wanted)}`."
    if cut:
        # Half a command cannot be run, so only what is new in it is named.
        new = " && ".join(prepared[-2:]) or " ".join(word for word in step.words if word not in wanted.words)
        return f"Run it with `{new}`." if 0 < len(new) <= CODE_LIMIT and not {"…", "\n"} & set(new) else ""
    return f"Use `{' && '.join([*prepared[-2:], step_text(step)])}` instead."


def _launcher(step: Step) -> str:
    """The words that start the program, such as `uv run pytest`."""
    return one_line(" ".join(step.words[: len(step.words) - len(step.arguments)]), _COMMAND_LIMIT)


def _answers(error: str, failed: Step, worked: Step) -> bool:
    """Whether the difference between two forms of a command can be why `error` went away."""
    if _launcher(failed) != _launcher(worked):
        # With other options as well, it may have passed by doing less, unless it could not start before.
        changed = set(failed.arguments) ^ set(worked.arguments)
        return bool(cue(cues.SETUP).search(error)) or all(map(cue(cues.VERBOSITY).match, changed))
    dropped = [word for word in failed.words if word not in worked.words and not cue(cues.VERBOSITY).match(word)]
    added = [word for word in worked.words if word not in failed.words and not cue(cues.VERBOSITY).match(word)]
    if dropped:
        named = set(cue(r"\w[\w-]*").findall(error))
        return any(word.partition("=")[0].lstrip("-") in named or word in error for word in dropped)
    return bool(added) and not cue(cues.LOGIN).search(error) and not cue(cues.SELECTION).match(added[0])


def step_text(step: Step) -> str:
    words = [word if "\n" not in word and len(word) <= CODE_LIMIT else "…" for word in step.words]
    line = " ".join(f'"{word}"' if " " in word else word for word in words)
    return one_line(f"{line} > {step.target}" if step.target else line, _COMMAND_LIMIT)
