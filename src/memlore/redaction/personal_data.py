"""Find personal data: e-mail addresses, and the numbers of phones, cards, accounts and social security."""

import re
from collections.abc import Iterator

from memlore.redaction import patterns
from memlore.redaction.scan import (
    DIGITS_TO_ZERO,
    NUMERALS,
    SMALL_LETTERS,
    Span,
    View,
    compiled,
    positions,
    run_before,
    shape_table,
)

_MAILBOX_CHARACTERS = "abcdefghijklmnopqrstuvwxyz0123456789._%+-"
# The fewest digits in a phone number with its area code. A date has eight.
_FEWEST_DIGITS = 9
_MOST_PHONE_DIGITS = 15
# How far before a number its label may stand.
_LABEL_REACH = 40
_SHORTEST_IBAN = 15
_ACCOUNT_SHAPE = shape_table({"a": SMALL_LETTERS + SMALL_LETTERS.upper(), "0": NUMERALS})


def email_addresses(view: View) -> Iterator[Span]:
    """The e-mail addresses of people."""
    lower = view.lower
    for at in positions(lower, "@"):
        mailbox = run_before(lower, at, _MAILBOX_CHARACTERS).lstrip(".+-%")
        if not mailbox or mailbox in patterns.NON_PERSONAL_MAILBOXES:
            continue
        host = compiled(patterns.EMAIL_DOMAIN).match(lower, at)
        start = at - len(mailbox)
        if host and host["top"] not in patterns.NOT_TOP_LEVEL_DOMAINS and not _is_login(lower, start):
            yield start, host.end(), "e-mail address"


def personal_numbers(view: View) -> Iterator[Span]:
    """The phone numbers, card numbers, IBANs and social security numbers."""
    shape = view.narrow.translate(DIGITS_TO_ZERO)
    if shape.count(b"0") < _FEWEST_DIGITS:
        return
    accounts = " " + view.narrow.translate(_ACCOUNT_SHAPE).decode()
    for start in positions(accounts, " aa00"):
        account = compiled(patterns.IBAN).match(view.text, start)
        if account and (length := _iban_length(account[0])):
            yield start, start + length, "IBAN"
    for run in compiled(patterns.NUMBER_RUN).finditer(shape.decode()):
        if shape.count(b"0", max(0, run.start() - 8), run.end()) < _FEWEST_DIGITS:
            continue
        # The run begins at its first two digits in a row; "+1 (" may come before, and a boundary after.
        window = view.text, max(0, run.start() - 8), run.end() + 2
        for card in compiled(patterns.CARD).finditer(*window):
            if _is_card(card):
                yield card.start(), card.end(), "card number"
        for number in compiled(patterns.SOCIAL_SECURITY).finditer(*window):
            is_usual = number["usual"] and not _has_label(number, patterns.IDENTIFIER_CUE)
            if is_usual or _has_label(number, patterns.SOCIAL_SECURITY_CUE):
                yield number.start(), number.end(), "social security number"
        for phone in compiled(patterns.PHONE).finditer(*window):
            if _is_phone(phone):
                yield phone.start(), phone.end(), "phone number"


def _is_login(lower: str, start: int) -> bool:
    """Whether user@host belongs to a URL or a remote shell command."""
    return compiled(patterns.BEFORE_LOGIN).search(lower, max(0, start - 80), start) is not None


def _iban_length(text: str) -> int:
    """The length of the IBAN that starts `text`, or 0. A short word may follow it like one more group."""
    while len(code := text.replace(" ", "").replace("-", "")) >= _SHORTEST_IBAN:
        is_hash = code.islower() and not code.strip("0123456789abcdef") and code == text
        if not is_hash and int("".join(str(int(each, 36)) for each in code[4:] + code[:4])) % 97 == 1:
            return len(text) if len(_digits(code)) > len(code) // 2 else 0
        text = text.rpartition(" ")[0]
    return 0


def _is_card(number: re.Match[str]) -> bool:
    digits = _digits(number[0])
    if not compiled(patterns.CARD_ISSUER).fullmatch(digits) or _has_label(number, patterns.IDENTIFIER_CUE):
        return False
    luhn = sum(sum(divmod(int(digit) * (1 + place % 2), 10)) for place, digit in enumerate(reversed(digits)))
    return luhn % 10 == 0


def _is_phone(number: re.Match[str]) -> bool:
    if not _FEWEST_DIGITS <= len(_digits(number[0])) <= _MOST_PHONE_DIGITS:
        return False
    if _has_label(number, patterns.PHONE_CUE):
        return True
    if _has_label(number, patterns.IDENTIFIER_CUE):
        return False
    if number["mobile"]:
        # Eleven bare digits are as often a build's id, unless the text around them is Chinese.
        nearby = number.string[max(0, number.start() - 8) : number.end() + 8]
        return any("\u4e00" <= character <= "\u9fff" for character in nearby)
    if number["international"]:
        return not compiled(patterns.SIGNED_NUMBER).fullmatch(number[0])
    return number["formatted"] is not None


def _has_label(number: re.Match[str], label: str) -> bool:
    before = number.string[max(0, number.start() - _LABEL_REACH) : number.start()]
    return compiled(label).search(before.lower()) is not None


def _digits(number: str) -> str:
    return "".join(filter(str.isdigit, number))
