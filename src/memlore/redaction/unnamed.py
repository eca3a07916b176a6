"""Secrets with no name beside them: the arguments of calls and commands, and what can only be a password."""

import re
from collections.abc import Iterator

from memlore.redaction import patterns
from memlore.redaction.scan import NUMERALS, SMALL_LETTERS, Span, View, compiled, shape_table
from memlore.redaction.values import CHOSEN, HEX, MIXED, RANDOM, look_of

# Shorter random arguments are mostly the ids of records.
_SHORTEST_KEY = 20
_CALL_REACH = 240
_PASSWORD_SHAPE = shape_table({"a": SMALL_LETTERS, "A": SMALL_LETTERS.upper(), "0": NUMERALS + "_-+~", "!": "!@#$%^&*"})


def call_arguments(view: View) -> Iterator[Span]:
    """The secrets that are passed by position to a call that logs in, connects or makes a client."""
    text = view.text
    if "(" not in text or not ('"' in text or "'" in text):
        return
    for argument in compiled(patterns.ARGUMENT).finditer(text):
        value = argument["value"]
        if not compiled(patterns.UNUSUAL).search(value) or (look := look_of(value)) not in (RANDOM, HEX, CHOSEN, MIXED):
            continue
        before = text[max(0, argument.start() - _CALL_REACH) : argument.start() + 1]
        call = compiled(patterns.OPEN_CALL).match(before[::-1])
        if call and _takes_secret(call["callee"][::-1], call["earlier"][::-1], value, look):
            yield *argument.span("value"), "password" if call["earlier"] else "key"


def option_secrets(view: View) -> Iterator[Span]:
    """The secrets after options of one letter, which mean something else to most programs."""
    if " -" not in view.text and " /p:" not in view.lower:
        return
    for option in compiled(patterns.SHORT_OPTION).finditer(view.text):
        if compiled(patterns.UNUSUAL).search(option["value"]) and (kind := _kind_of_option(view, option)):
            yield *option.span("value"), kind


def evident_passwords(view: View) -> Iterator[Span]:
    """The words that mix capitals, small letters and symbols as only a password does."""
    shape = view.narrow.translate(_PASSWORD_SHAPE)
    done = 0
    while (at := shape.find(b"!", done)) >= 0:
        start = shape.rfind(b" ", done, at) + 1 or done
        done = shape.find(b" ", at) + 1 or len(shape) + 1
        if done - start > patterns.SHORTEST_EVIDENT and b"A" in (word := shape[start:done]) and b"a" in word:
            found = compiled(patterns.EVIDENT_PASSWORD).match(view.text, start)
            if found and look_of(found[0]) in (CHOSEN, RANDOM):
                yield *found.span(), "password"


def _takes_secret(callee: str, earlier: str, value: str, look: str) -> bool:
    """Whether a call of this name takes a secret of this look after these arguments."""
    words = [word.lower() for word in compiled(patterns.NAME_WORD).findall(callee)]
    if not words or words[-1] in patterns.OTHER_LABELS - {"user"} or words[-1] in patterns.ABOUT_A_SECRET:
        return False
    is_key = look in (RANDOM, HEX) and len(value) >= _SHORTEST_KEY
    if not patterns.LOGIN_CALLS.isdisjoint(words):
        # The first arguments are a host and a user, whose names may hold digits too.
        follows_user = compiled(patterns.USER_ARGUMENT).search(earlier) is not None
        return is_key or (follows_user if look == MIXED else look != HEX and bool(earlier))
    if words[-1] in patterns.CLIENT_CALLS:
        is_third = compiled(patterns.HOST_AND_USER).fullmatch(earlier) is not None
        return is_key or (is_third if look == MIXED else look != HEX and bool(earlier))
    if not compiled(patterns.CONSTRUCTOR).search(callee):
        return False
    if compiled(patterns.HOST_AND_USER).fullmatch(earlier):
        return look in (RANDOM, CHOSEN)
    return is_key and look == RANDOM and not earlier


def _kind_of_option(view: View, option: re.Match[str]) -> str:
    """The kind of secret that this option's value is. It is empty for any other value."""
    letter, value = option["letter"].lower(), option["value"]
    command = view.lower[max(0, option.start() - patterns.JUDGED_LENGTH) : option.start()].rpartition("\n")[2]
    look = look_of(value)
    if look not in (RANDOM, HEX, CHOSEN, MIXED):
        return ""
    is_plain = compiled(patterns.PLAIN_OPTION_PROGRAM).search(command) is not None
    if letter in patterns.PASSWORD_OPTIONS and look != HEX and {"/", "=", ":"}.isdisjoint(value):
        names_user = any(user in command for user in patterns.USER_OPTIONS)
        # After `-p` and a space, MySQL asks for the password and takes the word for a database.
        is_database = "mysql" in command or "mariadb" in command
        if (names_user and not is_database) if look == MIXED else (names_user or not is_plain):
            return "password"
    if look not in (RANDOM, HEX) or len(value) < _SHORTEST_KEY or is_plain:
        return ""
    if compiled(patterns.CONTAINER_PROGRAM).search(command):
        return ""
    is_key = letter in patterns.KEY_OPTIONS or compiled(patterns.AUTHENTICATED_COMMAND).search(command)
    return "key" if is_key else ""
