"""How much is kept of each kind of event."""

from memlore.capture.cleaning import safe_id, safe_start, safe_time
from memlore.capture.command_output import error_signature
from memlore.capture.commands import has_failed, is_trivial, outcome_line
from memlore.entry import short_hash
from memlore.privacy.redaction import redact
from memlore.transcripts import events as types
from memlore.transcripts.events import Event

PROSE = (types.PROMPT, types.REPLY, types.REPORT, types.PLAN, types.TASK, types.SKILL, types.QUESTION)

# Past this a message is a pasted file or log.
_PROSE_LENGTH = 40_000
_COMMAND_LENGTH = 12_000
_DOCUMENT_LENGTH = 20_000
_EXCERPT_LENGTH = 300
_DOCUMENT_SUFFIXES = (".md", ".mdx", ".rst", ".adoc")
# An outcome is found in this much of each end of a command's output.
_OUTPUT_ENDS = 20_000


def is_document(event: Event) -> bool:
    """Whether the agent wrote prose to a file, or to a tracker or wiki through MCP. It is kept as a message is."""
    if event.type == types.TOOL:
        return event.name.startswith("mcp__") and "\n\n" in event.text and not event.text.startswith(("{", "["))
    return event.type == types.EDIT and len(event.files) == 1 and event.files[0].casefold().endswith(_DOCUMENT_SUFFIXES)


def safe_outcome(command: Event) -> str:
    """The line or two of a command's output that say what came of it."""
    return outcome_line(command._replace(output=safe_start(_ends(command.output), 3 * _OUTPUT_ENDS)))


def error_key(outcome: str) -> str:
    """The same for every occurrence of an error, and empty for one that could be any."""
    signature = error_signature(outcome)
    return short_hash(signature) if signature else ""


def condensed(event: Event) -> Event | None:
    """What is kept of `event`, redacted; None for a command that only looked around."""
    if event.type == types.COMMAND:
        failed = has_failed(event)
        if not failed and not event.background and is_trivial(event.text):
            return None
        event, text = event._replace(failed=failed, output=safe_outcome(event)), safe_start(event.text, _COMMAND_LENGTH)
    elif event.type in PROSE:
        event, text = (
            event._replace(output=safe_start(event.output, _PROSE_LENGTH)),
            safe_start(event.text, _PROSE_LENGTH),
        )
    else:
        output = safe_start(event.output, _EXCERPT_LENGTH) if event.failed or event.type == types.EDIT else ""
        limit = _DOCUMENT_LENGTH if is_document(event) else _EXCERPT_LENGTH
        event, text = event._replace(output=output), safe_start(event.text, limit)
    return event._replace(
        text=text,
        name=safe_start(event.name, _EXCERPT_LENGTH),
        agent=safe_start(event.agent, _EXCERPT_LENGTH),
        speaker=safe_start(event.speaker, _EXCERPT_LENGTH),
        files=tuple(safe_start(path, _EXCERPT_LENGTH) for path in event.files),
        ref=safe_id(event.ref or event.call),
        time=safe_time(event.time),
        session="",
        call="",
        cwd=safe_start(event.cwd, _EXCERPT_LENGTH),
    )


def _ends(output: str) -> str:
    if "<private" in output[:-_OUTPUT_ENDS].lower():
        # A span that opens in the middle may cover the end.
        output = redact(output).text
    if len(output) <= 2 * _OUTPUT_ENDS:
        return output
    return output[:_OUTPUT_ENDS].rpartition("\n")[0] + "\n" + output[-_OUTPUT_ENDS:].partition("\n")[2]
