"""How text becomes terms, the same for the index, queries and comparisons."""

import re
from functools import cache, lru_cache

from tantivy import Filter, TextAnalyzer, TextAnalyzerBuilder, Tokenizer

from dossier_core.model.text import fold
from dossier_core.resources import asset

# Scripts written without spaces: Thai, kana, Han and (for its attached particles) Hangul.
UNSPACED = re.compile(
    "[\u0e01-\u0e30\u3041-\u3096\u30a1-\u30fa\u30fc\u3400-\u9fff\uac00-\ud7a3\uf900-\ufaff]+"
)
_STOP_WORDS = """
    a about after all also am an and any are as at be been before being but by can could did do
    does doing for from had has have he her hers him his how i if in into is it its me my no not of
    on or our s she should so some t than that the their them then there these they this those to
    us was we were what when where which who whom whose why will with would you your
"""
STOP_WORDS = frozenset(_STOP_WORDS.split())
_TOO_LONG_FOR_A_WORD = 130  # bytes


def analyzer(*, stemming: bool = True) -> TextAnalyzer:
    builder = TextAnalyzerBuilder(Tokenizer.simple())
    builder = builder.filter(Filter.remove_long(_TOO_LONG_FOR_A_WORD))
    if stemming:
        builder = builder.filter(Filter.stemmer("english"))
    return builder.build()


_shared_analyzer = cache(analyzer)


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
    return _shared_analyzer(stemming=False).analyze(plain)


@lru_cache(maxsize=50_000)
def stem(word: str) -> str:
    found = _shared_analyzer(stemming=True).analyze(word)
    if found:
        return found[0]
    return word


def stems(text: str) -> list[str]:
    return [stem(word) for word in words(text)]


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


def forms(word: str) -> tuple[str, ...]:
    """The stems that count as this word, the base form's first: "go" for "went"."""
    own = stem(word)
    return _irregular_forms().get(own, (own,))


def key_terms(text: str) -> list[str]:
    """The base form of each word that is no stop word."""
    return [forms(word)[0] for word in words(text) if word not in STOP_WORDS]
