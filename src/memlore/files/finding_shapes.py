"""Which findings a hook may give to an agent unasked. The others are stored and searched all the same."""

# By the `shape` in a finding's provenance. A shape that is not here, such as `cause` or `decision`, is not injected.
INJECTED = {
    "fix": True,  # A failure with its fix.
    "correction": True,  # A user's correction.
    "note": True,  # What an agent handed to `capture`.
    "task": False,  # A finished task's or skill's summary.
}


def is_injected(shape: str | None) -> bool:
    """Whether a hook may give a finding of this shape. One that was written by hand has none, and is a note."""
    return INJECTED.get(shape or "note", False)
