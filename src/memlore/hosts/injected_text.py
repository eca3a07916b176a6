"""Text that hosts and hooks put into a conversation, and that nobody in it said."""

from __future__ import annotations

import re

# Each is also matched with underscores for its hyphens.
_TAGS_LISTED = """
    system-reminder hook-context user-prompt-submit-hook session-start-hook post-tool-use-hook task-notification
    local-command-stdout local-command-stderr local-command-caveat bash-stdout bash-stderr teammate-message
    ide-opened-file ide-selection ide-diagnostics ide-context new-diagnostics system-instruction system-notification
    environment-context user-instructions turn-aborted subagent-notification user-shell-command user-action skill
    hook-prompt goal-context recommended-plugins session-context state-snapshot loaded-context user-info
    attached-files additional-data open-and-recently-viewed-files git-status agent-transcripts
"""
HOST_TAGS = frozenset(_TAGS_LISTED.split())
_OPENING = r"[ \t]*<([a-z][a-z_-]{2,40})(?: [^<>\n]{0,300})?>"


def without_injected(text: str) -> str:
    """`text` without the hosts' blocks. A block starts a line, so a sentence that names such a tag stays whole."""
    if "</" not in text:
        return text.strip()
    opening, line_opening = re.compile(_OPENING), re.compile("^" + _OPENING, re.MULTILINE)
    kept: list[str] = []
    unclosed: set[str] = set()
    kept_from = 0
    found = line_opening.search(text)
    while found:
        tag, position = found[1], found.end()
        if tag.replace("_", "-") in HOST_TAGS and tag not in unclosed:
            end = text.find(f"</{tag}>", position)
            if end < 0:
                unclosed.add(tag)
            else:
                kept.append(text[kept_from : found.start()])
                kept_from = position = end + len(tag) + len("</>")
        found = (position == kept_from and opening.match(text, position)) or line_opening.search(text, position)
    return "".join((*kept, text[kept_from:])).strip()


def without_reminders(output: str) -> str:
    """A tool's output without the notes to the model that the host put before and after it."""
    if output.startswith("<system-reminder>") and "</system-reminder>" in output:
        output = output.partition("</system-reminder>")[2].lstrip("\n")
    end = len(output.rstrip())
    while tag := next((tag for tag in ("system-reminder", "hook_context") if output.endswith(f"</{tag}>", 0, end)), ""):
        if (start := output.rfind(f"<{tag}>", 0, end)) < 0:
            break
        end = start
        while end and output[end - 1].isspace():
            end -= 1
    return output[:end]


def inside(text: str, tag: str) -> str:
    """What stands between the first `<tag>` and the last `</tag>`."""
    start, end = text.find(f"<{tag}>"), text.rfind(f"</{tag}>")
    return text[start + len(tag) + len("<>") : end].strip() if 0 <= start < end else ""
