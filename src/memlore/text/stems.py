"""Word stems for languages other than English, which SQLite stems by itself.

A text in such a language is indexed under its words' stems as well. A query is often too short to have a language, so
its words are stemmed in every language that the index holds. Stems carry a mark, so they never match an English text.

The Snowball library is loaded only when there is such a text. Hooks in an English project never load it.
"""

import unicodedata
from collections.abc import Callable, Collection, Sequence
from functools import cache, lru_cache
from typing import Any, NamedTuple

from memlore.text.languages import is_latin, language_by_script, languages_of
from memlore.text.words import STOP_WORDS, is_unspaced, split_terms

# No word ends like this, and SQLite's tokenizer and its stemmer leave it as it is.
_MARK = "0q"
_SHORTEST_STEM = 3
_LONGEST_WORD = 64
# Letters that people type as a plain one, though Unicode does not make them from it.
_PLAIN_LETTERS = str.maketrans({"ı": "i", "ł": "l", "ø": "o", "đ": "d", "æ": "ae", "œ": "oe"})


class IndexTerms(NamedTuple):
    """What the full-text index stores for a text and for its headings, and the languages of the stems in them."""

    body: str
    context: str
    languages: frozenset[str]


def index_terms(text: str, context: str) -> IndexTerms:
    """Return the terms of a text and its headings. Headings are too short to tell, so they take the text's language."""
    own = languages_of(text)
    return IndexTerms(_terms(text, own), *_context_terms(context, frozenset(own)))


def stems_of(word: str, languages: Collection[str]) -> list[str]:
    """Return the marked stems of one term, in those of `languages` that are written in its script."""
    word = word.replace("\u0307", "")  # A Turkish İ is lowered to an i with a second dot.
    if not (languages and word.isalpha() and _SHORTEST_STEM <= len(word) <= _LONGEST_WORD) or is_unspaced(word[0]):
        return []
    script = language_by_script(word)
    fitting = (name for name in languages if (name == script if script else is_latin(name) and word not in STOP_WORDS))
    return sorted({stem + _MARK for name in fitting for stem in _stems(word, name)})


def other_forms(phrase: str, languages: Collection[str]) -> list[str]:
    """Return the FTS5 phrases that find the forms of a quoted word, in its column if it names one."""
    column, _, word = phrase.partition('"')
    return [f'{column}"{stem}"' for stem in stems_of(word.removesuffix('"'), languages)]


def in_any_form(phrase: str, languages: Collection[str]) -> str:
    """Return the FTS5 expression that finds `phrase` itself or another form of it."""
    return f"({' OR '.join([phrase, *forms])})" if (forms := other_forms(phrase, languages)) else phrase


def stemmer_version() -> str:
    """The library's version. Another one may give other stems."""
    try:
        import Stemmer
    except ImportError:
        from importlib.metadata import version

        return version("snowballstemmer")
    return str(Stemmer.version())


@lru_cache(maxsize=64)
def _context_terms(context: str, text_languages: frozenset[str]) -> tuple[str, frozenset[str]]:
    """The terms of headings, which neighbouring texts share, and the languages of both."""
    languages = text_languages.union(languages_of(context))
    return _terms(context, languages), languages


def _terms(text: str, languages: Collection[str]) -> str:
    terms, extras = split_terms(text)
    stems = [stem for term in terms for stem in stems_of(term, languages)] if languages else []
    return " ".join(terms + extras + stems)


@lru_cache(maxsize=32768)
def _stems(word: str, language: str) -> Sequence[str]:
    """The stems of a word as it is written and as it is typed without accents. Neither stem has any."""
    # One for each call, since threads cannot share it.
    stemmer, stems = _stemmer_factory()(language), set()
    for stem in {word, _plain(word)}:
        # Snowball often cuts a word's plain form further than its others: лимит to лим, but лимиты to лимит.
        while _SHORTEST_STEM <= len(shorter := stemmer.stemWord(stem)) < len(stem):
            stem = shorter
        stems.add(_plain(shorter if len(shorter) == len(stem) else stem))
    return tuple(stems)


@cache
def _stemmer_factory() -> Callable[[str], Any]:
    """Snowball in C, or in Python where the former has no wheel."""
    try:
        import Stemmer
    except ImportError:
        import snowballstemmer

        return lambda language: snowballstemmer.stemmer(language)
    return lambda language: Stemmer.Stemmer(language, 0)


def _plain(word: str) -> str:
    """`word` without accents. The Russian й is a letter of its own, while ё is mostly written as е."""
    if word.isascii():
        return word
    if language_by_script(word) == "russian":
        return word.replace("ё", "е")
    letters = unicodedata.normalize("NFD", word.translate(_PLAIN_LETTERS))
    return "".join(letter for letter in letters if not unicodedata.combining(letter))
