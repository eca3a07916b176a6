"""Judge whether a value could be a secret, or is a placeholder, a path, a word or code."""

from memlore.privacy import patterns, words
from memlore.privacy.scan import compiled

# Shorter mixes of letters and digits are mostly names: "utf8", "user1".
_SHORTEST_OPAQUE = 6


def is_literal(value: str) -> bool:
    """Whether the value stands for itself, and not for something kept elsewhere."""
    value = value[: patterns.JUDGED_LENGTH]
    return not (
        not value.strip()
        or value.lower() in words.NOT_VALUES
        or compiled(patterns.PLACEHOLDER).search(value)
        or compiled(patterns.PATH_OR_URL).match(value)
    )


def is_code(value: str) -> bool:
    """Whether an unquoted value is a call, a subscript or a dotted name."""
    return compiled(patterns.CODE).match(value[: patterns.JUDGED_LENGTH]) is not None


def is_opaque(value: str) -> bool:
    """Whether the value looks like a secret with no help from its syntax: no word, number, name or known term."""
    value = value[: patterns.JUDGED_LENGTH]
    if len(value) < _SHORTEST_OPAQUE or " " in value or not value.isascii() or value.lower() == value.upper():
        return False
    if compiled(patterns.WORDS).match(value):
        return _is_jumble(value) and is_literal(value)
    return is_literal(value) and not (compiled(patterns.TECHNICAL).match(value) or is_environment_name(value))


def is_environment_name(value: str) -> bool:
    return compiled(patterns.ENVIRONMENT_NAME).match(value[: patterns.JUDGED_LENGTH]) is not None


def _is_jumble(letters: str) -> bool:
    """Whether the case changes too often for words. Those of a camelCase name average four letters or more."""
    return len(letters) >= 16 and len(letters) < 3.2 * len(compiled(patterns.NAME_WORD).findall(letters))
