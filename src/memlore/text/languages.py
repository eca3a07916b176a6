"""The languages other than English that keyword search has a stemmer for: which a text is in, and their small words.

Hooks call this for every text that they index, so it is a table and no model. A wrong guess among related languages
does little harm, since a query is stemmed in the same way.
"""

import re
from collections.abc import Collection
from functools import cache, lru_cache
from itertools import repeat
from typing import NamedTuple

from memlore.text.words import STOP_WORDS


class _Language(NamedTuple):
    """What tells a language: its `script`, or else its `letters`, its `endings` and its `commonest` small words.

    The endings are those that English words lack. `further` small words are listed where prompts are checked for them.
    `only_signs` tell the language too, but may well be the subject of a prompt in English.
    """

    script: str = ""
    letters: str = ""
    endings: str = ""
    commonest: str = ""
    further: str = ""
    only_signs: str = ""


_TABLE = {
    # A single letter of another script is a symbol, such as λ.
    "russian": _Language(
        script="[а-яё]{3}",
        further="а бы был была было быть в вот все всё вы где да давай для до его если есть еще ещё же за здесь и из"
        " или как ко когда ли меня мне можешь можно мы на надо не нет но ну нужно о он она они опять от по"
        " пожалуйста почему при раз с сейчас снова спасибо так там теперь то тоже тут ты у уже что чтобы это"
        " этот я",
    ),
    "greek": _Language(script="[ά-ώ]{3}"),
    "armenian": _Language(script="[ա-և]{3}"),
    "arabic": _Language(script="[ء-ي]{3}"),
    "german": _Language(
        letters="äöüß",
        endings="ung ungen keit keiten lich liche lichen ische ischen iert ieren",
        commonest="aber alle als am an auch auf aus bei beim das dass dem den der des die durch ein eine einem einen"
        " einer es hat haben ich im immer in ist jede jeden kann kein keine mit muss nach nicht nie noch nur"
        " oder sich sie sind so um und unter vom von vor was wenn werden wie wir wird wurde zu zum zur",
        further="bin bis bitte da damit danke dann dein denn dies diese dieser doch du einmal er etwas für gibt habe"
        " hast hier ihr ja jetzt kannst können könntest mal man mehr mein mich mir möchte nein nichts nochmal"
        " nun ob schon sehr sein soll uns war warum weil weiter wer wieder wo über",
    ),
    "dutch": _Language(
        letters="ëï",
        endings="ingen lijk lijke heid heden atie aties eerd eren",
        commonest="aan alle alleen als altijd bij dan dat de deze die dit door een elke en er geen heeft het ik in is"
        " je kan met moet naar niet nooit of om ook op over te tot uit van voor we wij wordt worden zijn",
        further="al alsjeblieft eens hebben hier hoe ja jij keer kun kunt maar meer mij nee nog nu waarom wat weer"
        " wel zo",
    ),
    "french": _Language(
        letters="àâçèéêëîïôùûœ",
        endings="eaux eurs ique iques aire aires",
        commonest="a au aux avant avec ce ces cette chaque dans de des doit du elle en est et il jamais je la le les"
        " mais ne nous on ou par pas pour que qui sans se sont sous sur toujours tous tout un une vers vous",
        further="ai alors aussi bien c cela comme comment donc encore faire fait faut fois j l leur maintenant merci"
        " moi mon n non oui où peut peux plaît plus pourquoi pourrais pouvez qu quand quoi sa ses si son te tu"
        " y à ça être",
    ),
    "spanish": _Language(
        letters="áéíñóú",
        endings="cion ciones amos emos ados adas idos idas idad dores",
        commonest="a al antes cada como con de del desde el en entre es esta este hay la las lo los no nunca para pero"
        " por que se siempre sin sobre solo son su sus todas todos un una y",
        further="ahora algo aquí cuando cómo donde ella esa ese eso esto está favor gracias hacer le mi muy más nada"
        " nuevo o otra otro podrías porque puede puedes qué ser si sí también te tiene todo tu uno vez ya yo",
    ),
    "portuguese": _Language(
        letters="àáâãçéêíóôõú",
        endings="cao coes amos emos ados adas idos idas idade dores",
        commonest="a antes ao aos as cada com como da das de do dos e em entre esta este foi mas na nas no nos nunca o"
        " os ou para pela pelo por que se sem sempre sobre toda todas todos um uma",
        further="agora ainda aqui ela ele essa esse está eu favor fazer isso isto já mais meu muito novamente novo"
        " não obrigado outra pode poderia porque quando ser seu sim sua são também tem tudo vez você é",
    ),
    "italian": _Language(
        letters="àèéìòù",
        endings="zione zioni iamo menti ono ano",
        only_signs="ai",
        commonest="a al alla alle che con da dal dalla degli dei del della delle di dopo e gli ha i il in la le lo"
        " mai nei nel nella non ogni per prima sempre senza si solo sono su sul sulla tutte tutti un una"
        " vengono viene",
        further="adesso anche ancora chi ci come cosa era fare favore grazie ho io l ma mi nuovo o ora perché più"
        " potresti puoi quando questa questo se sì ti tutto uno volta è",
    ),
    "romanian": _Language(
        letters="ăâîșțşţ",
        endings="ului ilor elor",
        commonest="a care ce cu cel dar de din este fiecare la mai nu o pe pentru prin sau se sunt un",
    ),
    "polish": _Language(
        letters="ąćęłńóśźż",
        endings="cja cje cji amy emy imy ymy ych owe owy owa ego aniu eniu anie enie uje",
        commonest="a ale bez co czy dla do i jak jest lub na nie nigdy o od on oraz po przed przez przy sie tylko to w"
        " we z za zawsze ze",
        further="bardzo być dlaczego dziękuję gdzie jeszcze już kiedy mi może możesz proszę raz się są ta tak tego"
        " ten teraz tu tym znowu że",
    ),
    "czech": _Language(
        letters="áčďéěíňřšťúůýž",
        endings="ovat uje",
        commonest="a ale bez do i jako je jsou k na nebo o od po pouze pro s se to v ve z za ze",
    ),
    "turkish": _Language(
        letters="çğıöşü",
        endings="leri lari lerde larda lerin larin inde inda iyor uyor ilir inir ulur",
        commonest="ama bir bu da daha de gibi her hep ile ise icin kadar olan olarak once sadece sonra ve veya yok",
        further="ben değil evet hayır için kez ki lütfen mi misin musun mı mısın nasıl ne neden niye o sen tekrar"
        " teşekkürler var ya çok şimdi şu",
    ),
    "swedish": _Language(
        letters="åäö",
        endings="arna erna orna ningar",
        commonest="alla alltid att av de den det efter en ett har i innan inte kan med och om ska som till varje vi",
    ),
    "danish": _Language(
        letters="åæø",
        endings="erne inger",
        commonest="af alle altid at de den der det efter en er et for har hver i ikke kan med og om skal som til vi",
    ),
    "norwegian": _Language(
        letters="åæø",
        endings="ingene inger",
        commonest="alle alltid at av de den det en er et etter for har hver i ikke kan med og om skal som til vi",
    ),
    "finnish": _Language(
        letters="äö",
        endings="ssa sta lla taan daan",
        commonest="aina ei ennen ja joka jos kaikki kanssa kun mutta on ovat se tai vain",
    ),
    "hungarian": _Language(
        letters="áéíóöőúüű",
        endings="nak nek ban hoz juk",
        commonest="a az csak de egy ha hogy is kell meg minden mindig nem vagy van",
    ),
    "indonesian": _Language(
        endings="kan nya",
        commonest="adalah akan atau dalam dan dari dengan di harus ini itu kami ke pada sebelum setiap tidak untuk"
        " yang",
    ),
}
LANGUAGES = tuple(_TABLE)
"""Each has the name of its Snowball stemmer."""

_SCRIPTS = {name: language.script for name, language in _TABLE.items() if language.script}
# They all lie in this range, and most text outside ASCII has nothing of it.
_ANY_SCRIPT = "[ά-ي]"
_LATIN = {name: language for name, language in _TABLE.items() if not language.script}

_PUNCTUATION = '.,;:!?¿¡()"«»„“”*'
_SHORTEST_WITH_ENDING = 6
# One sign is enough in a sentence. In a long listing it is chance.
_WORDS_PER_SIGN = 12
# One small word may well be an English one, such as "bin", "comment" or "door".
_LEAST_SMALL_WORDS = 2


class _Signs(NamedTuple):
    letters: frozenset[str]
    endings: tuple[str, ...]
    words: frozenset[str]


def languages_of(text: str) -> list[str]:
    """Return the languages of `text` by their scripts, and the likeliest in Latin script if they beat English."""
    text = text.replace("İ", "i").lower()
    has_script = not text.isascii() and re.search(_ANY_SCRIPT, text)
    by_script = [name for name, script in _SCRIPTS.items() if re.search(script, text)] if has_script else []
    # Paths, flags and identifiers are in no language.
    words = set(filter(str.isalpha, map(str.strip, text.split(), repeat(_PUNCTUATION))))
    return by_script + _latin_languages(words)


def language_by_script(word: str) -> str | None:
    """Return the language whose script a lower-case word is in, or None if it is Latin or has no stemmer."""
    return None if word.isascii() else next((name for name, own in _SCRIPTS.items() if re.search(own, word)), None)


def is_latin(language: str) -> bool:
    return language in _LATIN


def function_words(words: Collection[str]) -> set[str]:
    """Return those of a text's lower-case `words` that are small words of its language, and so name no subject."""
    own, listed = set(words), (f"{each.commonest} {each.further}" for each in _TABLE.values() if each.further)
    found = max((own.intersection(small.split()) for small in listed), key=len)
    return found if len(found) >= _LEAST_SMALL_WORDS else set()


def _latin_languages(words: set[str]) -> list[str]:
    english = words & STOP_WORDS
    telling = list(filter(_may_be_sign, words - english))
    if len(telling) <= len(english - _all_signs().words):
        return []
    counts = {}
    for name, signs in _signs().items():
        count = sum(_is_sign(word, signs) for word in telling)
        # A word that English has too, such as "in", speaks for neither.
        if count > len(english - signs.words) and count * _WORDS_PER_SIGN >= len(words):
            counts[name] = count
    return [name for name, count in counts.items() if count == max(counts.values())]


@lru_cache(maxsize=16384)
def _may_be_sign(word: str) -> bool:
    every = _all_signs()
    return word in every.words or not word.isascii() or word.endswith(every.endings)


def _is_sign(word: str, signs: _Signs) -> bool:
    has_ending = len(word) >= _SHORTEST_WITH_ENDING and word.endswith(signs.endings)
    return has_ending or word in signs.words or not signs.letters.isdisjoint(word)


@cache
def _signs() -> dict[str, _Signs]:
    return {name: _signs_of(language) for name, language in _LATIN.items()}


@cache
def _all_signs() -> _Signs:
    return _signs_of(_Language(*map(" ".join, zip(*_LATIN.values(), strict=True))))


def _signs_of(language: _Language) -> _Signs:
    words = f"{language.commonest} {language.only_signs}".split()
    return _Signs(frozenset(language.letters), tuple(set(language.endings.split())), frozenset(words))
