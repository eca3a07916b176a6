"""A text as the words, values and cues that claims are made of. English and Chinese give the same tokens."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from memlore.text.claims import cues, values, words

WORD, VALUE, LINK, BREAK = "word", "value", "link", "break"
NUMBER, FREQUENCY, NAME, CODE, QUALITY = "number", "frequency", "name", "code", "quality"

_MONTH = "|".join(f"{name[:3]}(?:{name[3:]})?" for name in values.MONTHS.split())
_DIGIT = "[零一二两三四五六七八九十]"
# In order of precedence. Those that are not `word` or `sign` are values of the sort that the group is named for.
_PIECES = rf"""
    (?P<code>`[^`\n]{{1,120}}`|"[^"\n]{{1,60}}"|“[^”\n]{{1,60}}”|「[^」\n]{{1,60}}」|(?<!\w)'[^'\n]{{1,60}}'(?!\w))
    |(?P<address>[a-z]{{2,12}}://[!-(*-+\--~]*[\w/]
        |[\w.+-]{{1,64}}@[\w-]+(?:\.[\w-]+)+|\d{{1,3}}(?:\.\d{{1,3}}){{3}}(?::\d+)?)
    |(?P<date>\d{{4}}-\d\d-\d\d|(?:\d{{4}}\ ?年\ ?)?\d\d?\ ?月(?:\ ?\d\d?\ ?[日号]|底|初)?
        |\d\d?\ ?号(?![机楼线节库表])|\bq[1-4]\b
        |\b(?:{_MONTH})\.?\ \d\d?(?:st|nd|rd|th)?\b(?:,?\ \d{{4}})?
        |\b\d\d?(?:st|nd|rd|th)?\ (?:of\ )?(?:{_MONTH})\b(?:\ \d{{4}})?
        |\b\d\d?(?:st|nd|rd|th)\b|\b(?!may\b)(?:{_MONTH})\b(?:\ \d{{4}})?)
    |(?P<clock>(?:凌晨|早上|上午|中午|下午|晚上)?\ ?(?:\d\d?:\d\d(?!\d)(?:\ ?[ap]m\b)?|\d\d?\ ?[ap]m\b
        |(?:\d\d?|{_DIGIT}{{1,3}})\ ?点(?:半|整|\ ?\d\d?\ ?分?)?)|\bnoon\b|\bmidnight\b)
    |(?P<region>(?:us|eu|ap|sa|ca|me|af|cn|europe|asia)-[a-z]{{4,12}}-?\d[a-z]?\b)
    |(?P<channel>\#[a-z][\w-]*)
    |(?P<number>[$€£¥]?v?\d+(?:,\d{{3}})*(?:\.(?:\d+|x))*\+?(?![\w./]*[/_])
        |{_DIGIT}{{1,3}}(?=[个次天周秒年条台位名人份]|分钟|小时))
    |(?P<word>c\+\+|c\#|'(?:s|ve|re|ll|m)\b|(?:~?/|\.{{1,2}}/?|@|--)?\w+(?:n't|(?:[-./@+]|:(?=\w))+\w+)*(?:n't)?/?)
    |(?P<sign>->|=>|\ --?\ |\S|\n)
"""
_BREAKS = frozenset(",;.!。—–()\n") | {"-", "--"}
_LONGEST_PHRASE = 6
_ADJECTIVE = re.compile(r"...(?:ed|ing|[ai]ble|ive|ous|ful|less|ent|ant|al|ic|ly)$")
_ENDING = re.compile(r"(?:(?<=...)ings?|(?<=...)ed|(?<=..[^su])s)$")


class Token(NamedTuple):
    """`kind` is a word, a value, a link or one of the marks. Equal meanings have equal keys."""

    kind: str
    key: str
    sort: str = ""
    digits: str = ""

    @property
    def is_amount(self) -> bool:
        return bool(self.digits)


class _Piece(NamedTuple):
    sort: str
    text: str


class Kind(NamedTuple):
    """A line of the table of alternatives."""

    family: str
    exclusive: bool
    implied: frozenset[str]


class _Lexicon(NamedTuple):
    exact: dict[tuple[str, ...], tuple[Token, ...]]
    stemmed: dict[tuple[str, ...], tuple[Token, ...]]
    units: dict[tuple[str, ...], tuple[str, float]]
    kinds: dict[str, Kind]


@lru_cache(maxsize=8192)
def stem(word: str) -> str:
    """The same for a word's usual forms. It need not be a word itself."""
    if not word.isalpha() or not word.isascii():
        return word
    base = _ENDING.sub("", re.sub(r"(?<=..)ie[sd]?$", "y", word))
    base = re.sub(r"(?<=.{5}[^e])er$", "", base)
    return re.sub(r"(?<=..)(?:e|([^aeiou])\1)$", r"\1", base)


@cache
def word_set(table: str) -> frozenset[str]:
    """The keys of a table of single words."""
    return frozenset(map(stem, table.split()))


def kind_of(token: Token) -> Kind | None:
    return _lexicon().kinds.get(token.sort)


def tokens_of(text: str) -> list[Token]:
    """The tokens of `text`, without fillers."""
    pieces = list(_pieces(text))
    written = [piece.text for piece in pieces]
    lower = [word.lower() for word in written]
    stems = [stem(word) for word in lower]
    tokens: list[Token] = []
    position = 0
    while position < len(pieces):
        window = slice(position, position + _LONGEST_PHRASE)
        found, length = _phrase(written[window], lower[window], stems[window])
        if length > 2 and _splits_better(written[position : position + length + 1]):
            found, length = _lookup(written[position : position + length - 1]) or (), length - 1
        if length < 2 and (amount := _amount(pieces, position)):
            found, length = _quantity(amount, lower[position + 1 : position + 4])
            if found[0].sort == "duration" and {"every", "每"} & set(lower[max(position - 2, 0) : position]):
                found = (found[0]._replace(sort=FREQUENCY),)
        elif not length:
            opens = not position or written[position - 1] in (".", "\n", ":", ";")
            found, length = _unlisted(pieces[position], opens), 1
        if (
            not tokens
            and found
            and found[0].kind == "event"
            and _goes_on_as_subject(lower[position + 1 : position + 4])
        ):
            found = (Token(WORD, stems[position], QUALITY),)
        if found and tokens and found[0].sort == NAME == tokens[-1].sort and written[position - 1][0].isupper():
            found = (found[0]._replace(key=f"{tokens.pop().key} {found[0].key}"),)
        tokens += found
        position += length
    return tokens


def _goes_on_as_subject(following: Sequence[str]) -> bool:
    """ "Generated code is ignored" states a fact, where "Generated the client" tells of work."""
    return not {"is", "are", "must"}.isdisjoint(following[1:]) and following[0] not in cues.OPENERS


@cache
def _piece_pattern() -> re.Pattern[str]:
    return re.compile(_PIECES, re.VERBOSE | re.ASCII | re.IGNORECASE)


def _pieces(text: str) -> Iterator[_Piece]:
    plain = unicodedata.normalize("NFKC", text).replace("’", "'").replace("**", "")
    # "每周二" is each Tuesday, and not weekly and a two.
    for match in _piece_pattern().finditer(re.sub("每(?=周[一二三四五六日](?!次))", "", plain)):
        yield _Piece(match.lastgroup or "", match[0].strip(" "))


def _phrase(written: Sequence[str], lower: Sequence[str], stems: Sequence[str]) -> tuple[tuple[Token, ...], int]:
    exact, stemmed = _lexicon()[:2]
    for length in range(min(len(lower), _longest_phrases().get(stems[0], 0)), 0, -1):
        for table, forms in ((exact, written), (exact, lower), (stemmed, stems)):
            if (found := table.get(tuple(forms[:length]))) is not None:
                return found, length
    return (), 0


@cache
def _longest_phrases() -> dict[str, int]:
    """For each stem, the length of the longest phrase that begins with it."""
    exact, stemmed = _lexicon()[:2]
    lengths = [*((stem(phrase[0].lower()), len(phrase)) for phrase in exact), *((p[0], len(p)) for p in stemmed)]
    return dict(sorted(lengths, key=lambda pair: pair[1]))


def _lookup(characters: Sequence[str]) -> tuple[Token, ...] | None:
    return _lexicon().exact.get(tuple(characters), _lexicon().stemmed.get(tuple(characters)))


def _splits_better(characters: Sequence[str]) -> bool:
    """The longest match in 服务端口 is 服务端, which takes the start of the next word."""
    return not characters[-1].isascii() and bool(_lookup(characters[:-2]) and _lookup(characters[-2:]))


def _amount(pieces: Sequence[_Piece], position: int) -> str:
    piece = pieces[position]
    text = piece.text.lower()
    if text in ("single", "twice"):
        return "1" if text == "single" else "2"
    if text in ("a", "an") and position and pieces[position - 1].text in ("for", "after", "is", "to", "within"):
        following = pieces[position + 1 : position + 2]
        return "1" if following and (following[0].text,) in _lexicon().units else ""
    if text in (numbers := values.NUMBER_WORDS.split()):
        return str(numbers.index(text))
    if piece.sort != NUMBER or text[-1].isascii():
        return text.replace(",", "") if piece.sort == NUMBER else ""
    tens, ten, ones = text.replace("两", "二").rpartition("十")
    digit = values.CHINESE_DIGITS.find
    return str((max(digit(tens), 1) * 10 if ten else 0) + max(digit(ones), 0))


def _quantity(amount: str, following: Sequence[str]) -> tuple[tuple[Token, ...], int]:
    digits = amount.strip("$€£¥v+").removesuffix(".x")
    hyphen = int(following[:1] == ["-"])
    for length in range(len(following), hyphen, -1):
        if (unit := _lexicon().units.get(tuple(following[hyphen:length]))) and digits.count(".") < 2:
            size = float(digits.replace("x", "0")) * unit[1]
            return (Token(VALUE, f"{size:.12g}", unit[0], digits),), 1 + length
    return (Token(VALUE, digits, "money" if amount[0] in "$€£¥" else NUMBER, digits),), 1 + hyphen


def _unlisted(piece: _Piece, opens_sentence: bool) -> tuple[Token, ...]:
    sort, text = piece
    key = text.lower()
    if sort == "sign":
        if text in _BREAKS:
            return (Token(BREAK, text),)
        return (Token(":", text),) if text == ":" else (Token(WORD, key),) if text.isalpha() else ()
    if sort == CODE:
        inner = tokens_of(text[1:-1])
        return tuple(inner) if [token.kind for token in inner] == [VALUE] else (Token(VALUE, key[1:-1], CODE),)
    if sort != WORD:
        return (Token(VALUE, re.sub(r"^0|:00|\s", "", key), sort),)
    if (
        (versioned := re.fullmatch(r"([a-z]+)([\d.]+)", key))
        and (product := _lookup([versioned[1]]))
        and kind_of(product[0])
    ):
        return (*product, Token(VALUE, versioned[2], NUMBER, versioned[2]))
    if "/" in text or re.search(r"\.[a-z]", key):
        return (Token(VALUE, key.rstrip("/"), "address"),)
    if not text.replace("-", "").isalpha() or not text[opens_sentence:].islower():
        return (Token(VALUE, stem(key), NAME),)
    if opens_sentence and text.istitle() and key.endswith("ed") and len(key) > 5:
        return (Token("event", key),)
    return (Token(WORD, stem(key), QUALITY if text.islower() and _ADJECTIVE.search(key) else ""),)


def phrases(table: str) -> Iterator[str]:
    """The phrases of a table, each in all its forms."""
    for phrase in filter(None, map(str.strip, table.split(","))):
        forms = "/" in phrase and re.fullmatch(r"(.*?\w)((?:/(?:s|es|d|ed|red|ing))+)( .*)?", phrase)
        endings = forms[2].split("/") if forms else []
        yield from (f"{forms[1]}{ending}{forms[3] or ''}" for ending in endings if forms) if endings else (phrase,)


def _split(phrase: str) -> tuple[str, ...]:
    # The tables have thousands of phrases, and nearly all are plain words or plain Chinese.
    if phrase.isascii() and phrase.replace(" ", "").isalpha():
        return tuple(phrase.split())
    if phrase.isalpha() and min(phrase) >= "\u4e00" and "每" not in phrase:
        return tuple(phrase)
    return tuple(piece.text for piece in _pieces(phrase))


@cache
def _lexicon() -> _Lexicon:
    lexicon = _Lexicon({}, {}, {}, {})
    exact, stemmed = lexicon.exact, lexicon.stemmed
    for line in (*phrases(words.PLAIN_WORDS), *words.SYNONYMS.strip().split("\n")):
        synonyms = list(phrases(line))
        for phrase in synonyms:
            # "Limited to" has the stems of the noun in "raised the limit to 30", whose "to" must stay.
            target = [Token("to", "to")] if phrase.endswith("ed to") else []
            stemmed[tuple(map(stem, _split(phrase)))] = (Token(WORD, stem(synonyms[0])), *target)
    for phrase in phrases(words.FILLERS):
        exact[_split(phrase)] = ()
    for mark, table in cues.MARKS.items():
        exact |= {_split(phrase): (Token(mark, phrase),) for phrase in phrases(table)}
    for link, table in cues.LINKS.items():
        for phrase in phrases(table):
            # "Expires" joins a subject to its value, and also says which of its values that is.
            meaning = stemmed.get(tuple(map(stem, _split(phrase))), ())[:1]
            origin = [Token("from", "from")] if link == "move" and phrase.endswith(" from") else []
            exact[_split(phrase)] = (Token(LINK, phrase, link), *meaning, *origin)
    verbs = {verb + ending for verb in cues.CHANGE_VERBS.split() for ending in cues.CHANGE_ENDINGS.split()}
    exact |= {tuple(verb): (Token(LINK, verb, "move"),) for verb in verbs.difference(cues.NO_CHANGE_VERBS.split())}
    for table, seconds in values.FREQUENCIES.items():
        exact |= {_split(phrase): (Token(VALUE, str(seconds), FREQUENCY, str(seconds)),) for phrase in phrases(table)}
    for table, unit in values.UNITS.items():
        lexicon.units.update({_split(phrase): unit for phrase in phrases(table)})
    for sort, implied, members in re.findall(r"(?m)^(.+) \((.*)\): (.+)$", values.ALTERNATIVES):
        lexicon.kinds[sort] = Kind(sort.partition("/")[0], not sort.endswith("+"), word_set(implied))
        for spellings in (member.split("=") for member in members.split(", ")):
            exact |= {_split(phrase): (Token(VALUE, spellings[0].lower(), sort),) for phrase in spellings}
    return lexicon
