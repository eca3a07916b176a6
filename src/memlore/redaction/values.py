"""What a value looks like: a reference, code, a name, or something that could be a secret."""

from functools import lru_cache

from memlore.redaction import patterns
from memlore.redaction.scan import compiled

RANDOM = "random"
"""Made by a generator: `q7Zk2Xw9Lm4R`."""
HEX = "hex"
"""A key, but as often a hash or a UUID."""
CHOSEN = "chosen"
"""Made to pass a password policy: `Winter2024!`."""
MIXED = "mixed"
"""A password, but as often a name: `hunter2`."""
PHRASE = "phrase"
"""Words with hyphens between them."""
DIGITS = "digits"
WORD = "word"

# Shorter mixes of letters and digits are mostly names: "utf8", "user1".
_SHORTEST_OPAQUE = 6
_SHORTEST_CHOSEN = 8
_SHORTEST_RANDOM = 10
_SHORTEST_PIN = 4
# Words make up more than this share of an identifier, and less of a random text.
_SHARE_OF_WORDS = 0.6


@lru_cache(maxsize=4096)
def look_of(value: str) -> str:
    """Which of the looks above a value has. It is empty for a reference, a path, a date, a term or code."""
    value = value[: patterns.JUDGED_LENGTH]
    if len(value) < _SHORTEST_PIN or " " in value or not is_literal(value):
        return ""
    if compiled(patterns.WORDS_AND_NUMBER).fullmatch(value) and not compiled(patterns.TECHNICAL).match(value):
        return CHOSEN if compiled(r"[A-Z][a-z]+(?:[-.][A-Z].*|_)\d\d|.*[!$#]").match(value) else MIXED
    if value.isdigit():
        return DIGITS
    if compiled(patterns.HEXADECIMAL).fullmatch(value) or compiled(patterns.NAMED_HASH).fullmatch(value):
        return HEX
    if compiled(patterns.NO_SECRET).match(value) or compiled(patterns.TECHNICAL).match(value):
        return ""
    if any(map(_is_random, compiled(patterns.UNBROKEN).findall(value))):
        return RANDOM
    if value.isalpha():
        return WORD
    if compiled(patterns.PHRASE).fullmatch(value):
        return PHRASE
    if compiled(patterns.NAME_OR_CODE).match(value) or not is_opaque(value):
        return ""
    has_digit, has_symbol = compiled(r"\d").search(value), compiled(r"[!@#$%^&*?~+]").search(value)
    if not (has_digit or has_symbol):
        return ""
    is_complex = (has_symbol and (has_digit or _is_random("".join(filter(str.isalpha, value))))) or compiled(
        patterns.CAPITAL_AND_NUMBER
    ).match(value)
    return CHOSEN if is_complex and len(value) >= _SHORTEST_CHOSEN else MIXED


def is_literal(value: str) -> bool:
    """Whether the value stands for itself, and not for something kept elsewhere."""
    value = value[: patterns.JUDGED_LENGTH]
    return not (
        not value.strip()
        or value.lower().strip("*") in patterns.NOT_VALUES
        or compiled(patterns.PLACEHOLDER).search(value)
        or compiled(patterns.PATH_OR_URL).match(value)
        or compiled(patterns.VERSION).fullmatch(value)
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
        return _is_random(value) and is_literal(value)
    return is_literal(value) and not (compiled(patterns.TECHNICAL).match(value) or is_environment_name(value))


def is_environment_name(value: str) -> bool:
    """Whether the value is written like `DB_HOST`."""
    return compiled(patterns.ENVIRONMENT_NAME).match(value[: patterns.JUDGED_LENGTH]) is not None


def _is_random(value: str) -> bool:
    """Whether too little of the value can be read as words."""
    pieces = compiled(patterns.NAME_WORD).findall(value)
    numbers = compiled(r"\d+").findall(value)
    if len(value) < _SHORTEST_RANDOM or not (numbers or value.isalpha()):
        return False
    # The words of a camelCase name average four letters or more.
    if len(value) < (2.5 if numbers or len(value) < patterns.SHORTEST_KEY else 3.2) * (len(pieces) + len(numbers)):
        return len(pieces) > 3
    if len(pieces) + len(numbers) < 5 and len(value) < patterns.SHORTEST_KEY:
        return False
    read = sum(len(piece) for piece in pieces if compiled(patterns.READABLE).fullmatch(piece))
    is_lower_or_mixed = value.islower() or len(pieces) > 2
    return is_lower_or_mixed and read < _SHARE_OF_WORDS * (len(value) if len(numbers) > 2 else sum(map(len, pieces)))
