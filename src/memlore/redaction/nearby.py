"""The general rule: a value that looks like a secret, near a secret's name, in any syntax and many languages.

The less a value looks like a secret, the more closely it must be tied to the name.
"""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import NamedTuple

from memlore.redaction import patterns
from memlore.redaction.scan import MARK, Span, View, compiled, cue_of, positions, run_before
from memlore.redaction.values import CHOSEN, DIGITS, HEX, MIXED, PHRASE, RANDOM, WORD, look_of

# How far a value may stand from its name: about a sentence on one line, and a few fields in a record.
_SENTENCE, _CLAUSE, _RECORD = 120, 60, 400
_RECORD_LINES = 6
_FEW_WORDS = 5
_NAMES_TRIED = 4
_LONGEST_ROW = 2000
# Under a name that is only sometimes a secret's, a random value must be as long as a key.
_SHORTEST_KEY = 16
_ANSWER_LINES = 3
_ASCII = bytes(range(128))
_QUALIFIERS = patterns.PASSWORD_QUALIFIERS.union(
    patterns.KEY_QUALIFIERS, patterns.PLAIN_KEY_QUALIFIERS, patterns.PLAIN_TOKEN_QUALIFIERS
)


class _Name(NamedTuple):
    start: int
    end: int
    kind: str
    # Whether it always means a secret, as "password" does and "key" does not.
    sure: bool


class _Value(NamedTuple):
    start: int
    end: int
    text: str
    look: str
    # The word before it, in lower case, and whether that word is its own name, as in `user=ana`.
    label: str
    assigned: bool


@cache
def _spelled_names(*, in_ascii: bool) -> dict[str, list[tuple[str, str, bool]]]:
    """The spelled names by a part that is quick to look for: the cue, or the rarest letter."""
    table: dict[str, list[tuple[str, str, bool]]] = {}
    for kind, sure, names in patterns.SPELLED_NAMES:
        for name in names:
            if name.isascii() == in_ascii:
                table.setdefault(cue_of(name) if in_ascii else max(name), []).append((name, kind, sure))
    return table


def secrets_near_names(view: View) -> Iterator[Span]:
    """The secrets that share a sentence, a record or a table's column with a secret's name."""
    if not view.cues and view.text.isascii() and patterns.USER_OPTION not in view.lower:
        return
    names = sorted(set(_names(view)))
    if not names:
        return
    # Escaped text is read as the lines that it stands for, at the same offsets.
    text = view.text.replace("\\n", " \n").replace("\\r", "  ").replace("\\t", " \t").replace('\\"', '""')
    is_unusual = compiled(patterns.UNUSUAL).search
    for start, end in _surroundings(text, names):
        for word in compiled(patterns.VALUE_WORD).finditer(text, start, end):
            if is_unusual(word[0]) and (span := _secret_at(text, word, names)):
                yield span
    # A word with neither a digit nor a symbol counts only right after its name.
    for name in names:
        plain = compiled(patterns.NEXT_WORD).match(text, name.end) if name.sure else None
        if plain and (span := _secret_at(text, plain, names)):
            yield span
    yield from _columns(text, names)


def _surroundings(text: str, names: list[_Name]) -> Iterator[tuple[int, int]]:
    """The stretches of text within reach of a name. They do not overlap, and none ends inside a word."""
    start = end = 0
    for name in names:
        if name.start - _SENTENCE > end:
            yield start, end
            start = name.start - _SENTENCE
        reach = name.end + (_RECORD if name.sure else _SENTENCE)
        if reach > end:
            end = text.find(" ", reach) + 1 or len(text)
    yield start, end


def _names(view: View) -> Iterator[_Name]:
    lower = view.lower
    for cue in view.cues.intersection(patterns.NEARBY_CUES):
        done = 0
        for at in positions(lower, cue):
            if at < done or lower.startswith(patterns.TEST_WORDS, at):
                continue
            start = at - len(run_before(view.text, at, patterns.NAME_CHARACTERS))
            tail = view.text[at : at + _CLAUSE]
            done = at + len(tail) - len(tail.lstrip(patterns.NAME_CHARACTERS))
            # A short cue counts only where a word starts.
            inside = lower[at - 1 : at].isalpha() and at > start and view.text[at].islower()
            if not (inside and cue in patterns.SHORT_CUES) and (name := _name_at(view, start, done)):
                yield name
    spelled = [row for cue in view.cues for row in _spelled_names(in_ascii=True).get(cue, ())]
    spelled.append((patterns.USER_OPTION, "password", False))
    if not view.text.isascii():
        letters = view.text.encode(errors="ignore").translate(None, _ASCII).decode().lower()
        others = _spelled_names(in_ascii=False)
        if signs := others.keys() & set(letters):
            # "İ" is the one letter whose lower case is longer.
            lower = view.text.replace("İ", "I").lower()
            spelled += [row for sign in signs for row in others[sign]]
    for word, kind, sure in spelled:
        yield from (_Name(at, at + len(word), kind, sure) for at in positions(lower, word))


def _name_at(view: View, start: int, end: int) -> _Name | None:
    """The identifier or word at these offsets, if it names a secret and not something about one."""
    word = view.text[start:end]
    if (view.text[start - 1 : start] == "$" and word.isupper()) or compiled(patterns.SOURCE_SUFFIX).match(
        view.text, end
    ):
        return None
    spoken = view.lower[max(0, start - 16) : start].replace("-", " ").replace(".", " ").replace("/", " ").split()[-1:]
    meaning = _meaning(word, spoken[0] if spoken and spoken[0] in _QUALIFIERS else "")
    return meaning and _Name(start, end, *meaning)


@lru_cache(maxsize=4096)
def _meaning(word: str, spoken: str) -> tuple[str, bool] | None:
    """The kind of secret that `word` names after the word `spoken`, and whether it always does."""
    parts = [part.lower() for part in compiled(patterns.NAME_WORD).findall(word)]
    if not parts or parts[-1] in patterns.ABOUT_A_SECRET:
        return None
    weak = None
    for before, part in zip([spoken, *parts], parts, strict=False):
        single = part.removesuffix("s") if part != "tokens" else part
        if part == "pin" and word != "pin":
            return "PIN", True
        is_qualified = part == "pass" and before in patterns.PASSWORD_QUALIFIERS
        if is_qualified or part.endswith(patterns.PASSWORD_ENDINGS) or single.endswith(patterns.PASSWORD_ENDINGS):
            return "password", True
        if single == "token" and before in patterns.PLAIN_TOKEN_QUALIFIERS:
            continue
        if single == "key" and before in patterns.PLAIN_KEY_QUALIFIERS:
            continue
        if single == "key" and (before in patterns.KEY_QUALIFIERS or (word.isupper() and len(parts) > 1)):
            return "API key", True
        if single.endswith(patterns.SECRET_ENDINGS) or (part == "pat" and "PAT" in word):
            return "token" if single.endswith("token") else "secret", True
        if part in patterns.WEAK_NAMES:
            weak = "password" if part in patterns.WEAK_PASSWORD_NAMES else "key", False
    return weak


def _first_from(names: list[_Name], offset: int) -> int:
    """The place of the first name that starts at `offset` or later."""
    from bisect import bisect_left  # Most hooks see no name.

    return bisect_left(names, (offset,))


def _secret_at(text: str, word: re.Match[str], names: list[_Name]) -> Span | None:
    start, end = word.span(word.lastgroup or 0)
    place = _first_from(names, start)
    earlier = [name for name in names[max(0, place - _NAMES_TRIED) : place] if name.end <= start][::-1]
    place = _first_from(names, end)
    near = [name for name in (*earlier, *names[place : place + _NAMES_TRIED]) if _may_reach(text, name, word)]
    if not near or not (value := _value_at(text, start, end, quoted=word.lastgroup == "quoted")):
        return None
    for name in near:
        gap = text[name.end : value.start] if name.end <= start else text[value.end : name.start]
        # A name whose secret is gone has no second one. Otherwise each pass would reach further than the last.
        if len(gap) > _RECORD or MARK in gap or "<!--" in gap or "-->" in gap:
            continue
        is_near = _in_one_record if "\n" in gap else _in_one_sentence
        if (_suits(name, value) and is_near(text, name, value, gap)) or _is_answer(text, name, value, gap):
            rest = compiled(patterns.REST_OF_PASSWORD).match(text, value.end)
            return value.start, rest.end() if rest else value.end, name.kind
    return None


def _may_reach(text: str, name: _Name, word: re.Match[str]) -> bool:
    """A quick test that spares most words the judgement of their look."""
    if name.sure:
        return True
    start, end = (name.end, word.start()) if name.start < word.start() else (word.end(), name.start)
    if "\n" in text[start:end]:
        return end - start <= _RECORD and compiled(patterns.UNBROKEN).search(word[0]) is not None
    return end - start <= _CLAUSE


def _value_at(text: str, start: int, end: int, *, quoted: bool) -> _Value | None:
    word = text[start:end]
    if not quoted:
        start += len(word) - len(word.lstrip("-*"))
        word = text[start:end].rstrip(".?").removesuffix("**")
        if "/" in word and compiled(patterns.USER_AND_SLASH).match(word):
            start, word = start + word.index("/") + 1, word.partition("/")[2]
    end = start + len(word)
    look = look_of(word)
    if look in ("", WORD, MIXED) and (rest := compiled(patterns.REST_OF_PASSWORD).match(text, end)):
        end, word, look = rest.end(), text[start : rest.end()], CHOSEN
    if not look or (not quoted and compiled(patterns.CALLED).match(text, end) and not _has_symbols(text, end)):
        return None
    before = compiled(patterns.LABEL).match(text[max(0, start - _CLAUSE) : start][::-1])
    if not before:
        return _Value(start, end, word, look, "", assigned=False)
    label = before["word"][::-1]
    last = "".join(compiled(patterns.NAME_WORD).findall(label)[-1:]).lower() if label.isascii() else label
    is_option = label.startswith("-") and len(label) > 2
    return _Value(start, end, word, look, last, bool(before["sign"]) or is_option)


def _has_symbols(text: str, end: int) -> bool:
    """Whether what seems to be a call or a name goes on as a password does."""
    return compiled(patterns.REST_OF_PASSWORD).match(text, end) is not None


def _suits(name: _Name, value: _Value) -> bool:
    """Whether a secret of this name can look like this value."""
    if value.label in patterns.OTHER_LABELS:
        return False
    if value.look == RANDOM:
        return name.sure or name.kind == "password" or len(value.text) >= _SHORTEST_KEY
    if name.kind in ("password", "PIN"):
        return name.sure or value.look in (CHOSEN, MIXED, HEX)
    return value.look in (HEX, CHOSEN, MIXED) if name.sure else value.look == HEX


def _in_one_sentence(text: str, name: _Name, value: _Value, gap: str) -> bool:
    if len(gap) > (_SENTENCE if name.sure else _CLAUSE):
        return False
    if value.look == RANDOM or (value.look == CHOSEN and name.sure):
        return True
    if compiled(patterns.SENTENCE_END).search(gap) or "==" in gap:
        return False
    # Without a symbol, a chosen password is written like the name of a product or a test.
    if value.look == CHOSEN and not value.text.replace("-", "").isalnum():
        return True
    if value.label in patterns.PLACE_WORDS and not value.assigned and compiled(r"\w").search(gap):
        return False
    if value.start < name.start:
        is_tied = len(gap) <= _CLAUSE and compiled(patterns.NAMED_AFTER).match(gap) is not None
        return is_tied and name.sure and value.look not in (WORD, DIGITS)
    return not _has_another_name(text, name, value, gap) and _is_tied(text, name, value, gap)


def _has_another_name(text: str, name: _Name, value: _Value, gap: str) -> bool:
    """Whether the value is that of another field or option. The user in `admin:hunter2` is neither."""
    if not value.assigned or value.label in patterns.VALUE_LABELS or not compiled(patterns.GAP_WORD).search(gap):
        return False
    is_pair = name.kind == "password" and text[value.start - 1] == ":" and text[value.start - 2].isalnum()
    is_said = gap.endswith((": ", "= '")) and not compiled(patterns.NEXT_FIELD).search(gap)
    return not (is_pair or is_said)


def _is_tied(text: str, name: _Name, value: _Value, gap: str) -> bool:
    """Whether a value that could be something else follows its name closely enough."""
    called = text[name.start : name.end]
    words = len(compiled(patterns.GAP_WORD).findall(gap))
    linked = value.assigned or compiled(patterns.LINK).search(gap) is not None
    quoted = gap.endswith(("'", '"'))
    is_last = compiled(patterns.LINE_REST).match(text, value.end) is not None
    if value.look == WORD:
        # After an English name, the syntax of assignments is known well enough to tell a plain value from code.
        return called.lower() in patterns.FOREIGN_PASSWORDS and gap.strip(" \"'") in (":", "=") and is_last
    if value.look == DIGITS:
        return len(gap) <= _CLAUSE and (linked or not words) if name.kind == "PIN" else linked and not words
    if value.look == PHRASE:
        return len(gap) <= _CLAUSE and (linked or (quoted and words <= 1))
    if value.look == HEX and not name.sure:
        if name.kind == "password":
            is_login = called.lower().endswith(("login", "auth")) and "/" not in gap
            return is_login and words <= 1 and (is_last or (quoted and linked))
        # A UUID or a named hash is the key of a record, a cookie or a cache more often than a secret.
        if "-" in value.text:
            return False
        # By itself, `key` is the field of a table or a cache.
        is_field = called.lower() == "key" and not text[name.start - 2 : name.start - 1].isalpha()
        return (linked or quoted) and words <= _FEW_WORDS and not is_field
    if value.look == HEX:
        return linked or quoted or words <= 1
    if not name.sure:
        after_user = len(gap) <= _CLAUSE // 2 and compiled(patterns.AFTER_A_USER).search(gap) is not None
        return after_user or (called in ("pass", "AUTH") and is_last and words <= 1)
    if name.kind != "password":
        return (quoted or linked or is_last) and words <= (2 if value.assigned else 1)
    return linked or quoted or words <= (2 * _FEW_WORDS if is_last else _FEW_WORDS)


def _in_one_record(text: str, name: _Name, value: _Value, gap: str) -> bool:
    if gap.count("\n") > _RECORD_LINES or value.look in (WORD, DIGITS) or not (name.sure or value.look == RANDOM):
        return False
    if value.label in patterns.VALUE_LABELS and value.assigned:
        if value.start < name.start:
            return gap.count("\n") == 1 and not compiled(patterns.RECORD_END).search(gap)
        return not (compiled(patterns.RECORD_END).search(gap) or compiled(patterns.NAME_FIELD).search(gap))
    if value.start < name.start:
        return False
    own_line = text[max(0, name.start - _SENTENCE) : name.start].rpartition("\n")[2]
    rest, _, below = gap.partition("\n")
    is_next = "\n" not in below and len(gap) <= _SENTENCE and not compiled(patterns.NEW_ITEM).match(below)
    if is_next and name.sure and value.look in (RANDOM, CHOSEN) and not value.assigned:
        return True
    if not compiled(patterns.LINE_REST).match(text, value.end):
        return False
    opens = compiled(patterns.OPENS).fullmatch(rest) is not None
    if compiled(patterns.NOTHING_SAID).fullmatch(below):
        if value.look in (RANDOM, CHOSEN):
            return len(rest) <= _SENTENCE
        is_command = own_line.startswith("$ ") and not (value.look == HEX and "git " in own_line)
        return value.look != PHRASE and (opens or is_command or rest.rstrip().endswith(":"))
    # A field of the block that the name opens.
    depth = len(own_line) - len(own_line.lstrip())
    is_inside = all(len(line) - len(line.lstrip()) > depth for line in below.split("\n"))
    return opens and name.sure and value.look in (RANDOM, CHOSEN) and (is_inside or rest.strip() == "]")


def _is_answer(text: str, name: _Name, value: _Value, gap: str) -> bool:
    """Whether the value is given in reply to a line that asks for the secret, or in the next turn of a conversation."""
    if not name.sure or value.start < name.start or "\n" not in gap or value.look in (WORD, DIGITS):
        return False
    rest, *between, reply = gap.split("\n")
    if sum(map(bool, between)) >= _ANSWER_LINES:
        return False
    asked = text[max(0, name.start - _SENTENCE) : name.end].rpartition("\n")[2] + rest
    speaker = compiled(patterns.SPEAKER).match(reply)
    said = reply[speaker.end() :] if speaker else reply
    if not compiled(patterns.REQUEST).search(asked) or not compiled(patterns.IN_PROSE).fullmatch(said):
        return False
    # The speaker is no label of the value, unless the line is a field: `commit: …`.
    if not said.strip() and value.label == "user":
        value = value._replace(label="")
    if not _suits(name, value) or compiled(patterns.NEW_ITEM).match(said):
        return False
    if value.look in (RANDOM, CHOSEN):
        return True
    is_last = compiled(patterns.ANSWER_END).match(text, value.end) is not None
    return is_last and value.label not in patterns.PLACE_WORDS and (value.look == HEX or name.kind == "password")


def _columns(text: str, names: list[_Name]) -> Iterator[Span]:
    """The secrets in the columns that a secret's name heads."""
    done = 0
    for place, first in enumerate(names):
        if first.start < done:
            continue
        start = text.rfind("\n", 0, first.start) + 1
        done = text.find("\n", first.start) + 1
        if not done:
            return
        header = text[start : done - 1]
        if not any(
            compiled(patterns.HEADING_END).match(text, name.end) for name in names[place : _first_from(names, done)]
        ):
            continue
        divider = next((each for sign, each in patterns.DIVIDERS if sign in header.strip()), "")
        if not divider or len(header) > _LONGEST_ROW:
            continue
        cells = _cells(header, divider)
        heads = {
            column: name
            for name in names[place : _first_from(names, done)]
            for column, (at, cell) in enumerate(cells)
            if 0 <= name.start - start - at < len(cell) and compiled(patterns.HEADING).fullmatch(cell)
        }
        row_start = done
        while heads and row_start < len(text):
            row_end = text.find("\n", row_start) + 1 or len(text) + 1
            line = text[row_start : row_end - 1]
            row = _cells(line, divider)
            if len(row) != len(cells) and (not line or line.strip("-+=|: ─┼├┤")):
                break
            for column, name in heads.items() if len(row) == len(cells) else ():
                at, cell = row[column]
                value = _Value(row_start + at, row_start + at + len(cell), cell, look_of(cell), "", assigned=False)
                is_secret = value.look not in ("", WORD) if name.sure else value.look in (RANDOM, CHOSEN)
                if is_secret and _suits(name, value):
                    yield value.start, value.end, name.kind
            done = row_start = row_end


def _cells(line: str, divider: str) -> list[tuple[int, str]]:
    """Each cell's offset and text, without padding and quotes."""
    cells, at = [], 0
    for place, piece in enumerate(compiled(f"({divider})").split(line.rstrip())):
        if place % 2 == 0:
            cell = piece.strip(" `\"'*")
            cells.append((at + piece.find(cell), cell))
        at += len(piece)
    return cells
