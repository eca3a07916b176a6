"""Which findings are notes. Only those come with a prompt or as a gotcha; the others are stored and searched."""

# Of each other shape, under 70% helped in a model-labelled sample: see "Capture and injection" in docs/benchmarks.md.
NOTE = "note"


def is_note(shape: str | None) -> bool:
    """Whether a finding of this `shape` was handed to `capture` or, having none, written by hand."""
    return not shape or shape == NOTE
