"""How text becomes terms, the same for the index, queries and comparisons."""

import re
import unicodedata
from functools import cache

from tantivy import Filter, TextAnalyzer, TextAnalyzerBuilder, Tokenizer

from dossier_core.model.text import fold
from dossier_core.resources import asset
from dossier_core.search.languages import ENGLISH
from dossier_core.search.languages import stem as stem

# The letters and marks of scripts written without spaces. Tibetan needs no place here, since a
# dot ends each of its syllables.
UNSPACED = re.compile(
    "["
    "\u0e01-\u0e3a\u0e40-\u0e4e\u0e81-\u0ece\u0edc-\u0edf"  # Thai and Lao
    "\u1000-\u103f\u1050-\u108f\u1780-\u17d3"  # Myanmar and Khmer
    "\u1950-\u19c9\u1a20-\u1a7c\uaa80-\uaadd"  # the Tai scripts
    "\u1a00-\u1a1b\u1b00-\u1b4c\ua980-\ua9c0"  # Buginese, Balinese and Javanese
    "\u3041-\u3096\u309d\u309e\u30a1-\u30fa\u30fc-\u30fe\u31f0-\u31ff"  # kana
    "\u3005-\u3007\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U000323af"  # Han
    "\u3105-\u312f\ua000-\ua48c"  # Bopomofo and Yi
    "\uac00-\ud7a3"  # Hangul, for its attached particles
    "]+"
)
# Python takes the vowel signs of the scripts from Hebrew to Balinese for no part of a word.
_MARKS = "".join(
    character
    for character in map(chr, [*range(0x0590, 0x1C00), *range(0xA800, 0xAC00)])
    if unicodedata.category(character).startswith("M")
)
WORD = re.compile(rf"(?:[^\W_]+|[{_MARKS}]+)+")
_ASCII_WORDS_ONLY = {code: " " for code in range(128) if not chr(code).isalnum()}
# Where a new part of a name begins: refresh|Access|Token, HTTP|Server.
HUMP = re.compile(r"(?<=[a-z0-9])(?=[A-Z][a-z])|(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_INNER_CAPITAL = re.compile("[A-Z](?<=[A-Za-z0-9].)")  # every hump has one, and it is quick to find
_ASCII_WORD = re.compile("[A-Za-z0-9]+")
_PREFIXED_VERSION = re.compile(r"[vV](\d+\.\d[\w.-]*)")
_LONGEST_NAME = 64  # characters; what is longer is encoded data
_STOP_WORDS = """
    a about after all also am an and any are as at be been before being but by can could did do
    does doing for from had has have he her hers him his how i if in into is it its me my no not of
    on or our s she should so some t than that the their them then there these they this those to
    us was we were what when where which who whom whose why will with would you your
"""
STOP_WORDS = frozenset(_STOP_WORDS.split())
_TOO_LONG_FOR_A_WORD = 130  # bytes
_GREEK_TO_TAMIL = range(0x0370, 0x0C00)  # the other scripts that have stems


def analyzer(*, stemming: bool = True) -> TextAnalyzer:
    """Cuts English text into words. Released; the index itself uses `index_analyzer`."""
    builder = TextAnalyzerBuilder(Tokenizer.simple())
    builder = builder.filter(Filter.remove_long(_TOO_LONG_FOR_A_WORD))
    if stemming:
        builder = builder.filter(Filter.stemmer(ENGLISH))
    return builder.build()


def index_analyzer(language: str) -> TextAnalyzer:
    """For what `indexed` answers. English is stemmed here, where it is quickest."""
    builder = TextAnalyzerBuilder(Tokenizer.whitespace())
    builder = builder.filter(Filter.remove_long(_TOO_LONG_FOR_A_WORD))
    if language == ENGLISH:
        builder = builder.filter(Filter.stemmer(ENGLISH))
    return builder.build()


def indexed(text: str, language: str) -> str:
    """The words of a text and then those inside its names, with spaces between them."""
    plain = prepared(" ".join([text, *_inner_words(text)]))
    if language != ENGLISH:
        return " ".join([stem(word, language) for word in _split(plain)])
    if plain.isascii():
        return plain.translate(_ASCII_WORDS_ONLY)
    return " ".join(map(_stem_unless_english, _split(plain)))


def _stem_unless_english(word: str) -> str:
    if ord(word[0]) in _GREEK_TO_TAMIL:
        return stem(word)
    return word


def _inner_words(text: str) -> list[str]:
    """The parts of refreshAccessToken, and the number of v2.1."""
    inner = _PREFIXED_VERSION.findall(text)
    lines_with_names = filter(_INNER_CAPITAL.search, text.split("\n"))
    for chunk in dict.fromkeys(" ".join(lines_with_names).split()):
        if chunk[1:].islower() or chunk.upper() == chunk:
            continue
        for word in _ASCII_WORD.findall(chunk):
            if len(word) <= _LONGEST_NAME and HUMP.search(word):
                inner.append(HUMP.sub(" ", word))
    return inner


def _split(plain: str) -> list[str]:
    if plain.isascii():
        return plain.translate(_ASCII_WORDS_ONLY).split()
    return WORD.findall(plain)


def prepared(text: str, *, open_ended: bool = False) -> str:
    """Folded, with unspaced scripts cut into overlapping pairs of characters.

    A run's last character also stands alone, so that every character begins a term. A query is
    `open_ended`: its last run may go on in the text.
    """
    folded = fold(text)
    if folded.isascii():
        return folded

    def in_pairs(match: re.Match[str]) -> str:
        run = match[0]
        pairs = [run[start : start + 2] for start in range(len(run))]
        may_go_on = open_ended and match.end() == len(folded)
        if may_go_on and len(run) > 1:
            pairs.pop()  # the last character, alone
        return " " + " ".join(pairs) + " "

    return UNSPACED.sub(in_pairs, folded)


def words(text: str) -> list[str]:
    plain = prepared(text.strip(), open_ended=True)
    return [word for word in _split(plain) if len(word.encode()) < _TOO_LONG_FOR_A_WORD]


def stems(text: str, language: str = ENGLISH) -> list[str]:
    return [stem(word, language) for word in words(text)]


@cache
def _irregular_forms() -> dict[str, tuple[str, ...]]:
    """From the stem of each form of an irregular word to the stems of all its forms."""
    forms_by_stem = {}
    for line in asset("search/irregular.txt").splitlines():
        if line.startswith("#"):
            continue
        family = tuple(dict.fromkeys(stem(word) for word in line.split()))
        for member in family:
            forms_by_stem[member] = family
    return forms_by_stem


def forms(word: str, language: str = ENGLISH) -> tuple[str, ...]:
    """The stems that count as this word, the base form's first: "go" for "went"."""
    own = stem(word, language)
    if language != ENGLISH:
        return (own,)
    return _irregular_forms().get(own, (own,))


def key_terms(text: str) -> list[str]:
    """The base form of each word that is no stop word."""
    return [forms(word)[0] for word in words(text) if word not in STOP_WORDS]


def distinct_key_terms(text: str) -> frozenset[str]:
    """Of a long text, whose words repeat."""
    return frozenset(forms(word)[0] for word in set(words(text)) - STOP_WORDS)
