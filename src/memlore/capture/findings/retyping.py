"""A command line that failed, beside another form of it that worked."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import takewhile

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
    if prepared:
        return _prepared(" && ".join(prepared[-2:]), wanted, step)
    cut = "…" in step_text(step) + step_text(wanted)
    relaunched = step.program == wanted.program and _launcher(step) != _launcher(wanted)
    if relaunched and (cut or step.arguments != wanted.arguments or cue(cues.SETUP).search(failure.output)):
        # Whatever else changed in the line is no part of the fix, and may be unsafe to repeat.
        return _other_launcher(_launcher(wanted), _launcher(step))
    old_form, new_form = map(step_text, _without_common_end(wanted, step) if not relaunched else (wanted, step))
    if "…" in old_form + new_form:
        # Half a command cannot be run, so only what is new in it is named.
        new = " ".join(word for word in step.words if word not in wanted.words)
        return f"Run it with `{new}`." if 0 < len(new) <= CODE_LIMIT and not {"…", "\n"} & set(new) else ""
    return f"Use `{new_form}` instead of `{old_form}`."


def _prepared(preparation: str, failed: Step, worked: Step) -> str:
    if len(preparation) > _COMMAND_LIMIT or "…" in preparation:
        return ""
    if failed.words == worked.words or "…" in step_text(failed) + step_text(worked):
        return f"Run `{preparation}` first."
    old, new = map(step_text, _without_common_end(failed, worked))
    return f"Run `{preparation}` first, and use `{new}` instead of `{old}`."


def _other_launcher(old: str, new: str) -> str:
    if old.endswith(f" {new}"):
        return f"Leave out `{old.removesuffix(new).strip()}`."
    (old_start, _, old_rest), (new_start, _, new_rest) = old.partition(" "), new.partition(" ")
    return (
        f"Use `{new_start}` instead of `{old_start}`." if old_rest == new_rest else f"Use `{new}` instead of `{old}`."
    )


def _without_common_end(failed: Step, worked: Step) -> tuple[Step, Step]:
    """Both without the last arguments that they share, which belong to one occasion and not to the fix."""
    pairs = zip(reversed(failed.arguments), reversed(worked.arguments), strict=False)
    shared = len(list(takewhile(lambda pair: pair[0] == pair[1], pairs)))
    old, new = (step._replace(words=step.words[: len(step.words) - shared], target="") for step in (failed, worked))
    return old, new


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
