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
_STOP_WORDS = (
    "a about after all also am an and any are as at be been before being but by can could did do does doing for from "
    "had has have he her hers him his how i if in into is it its me my no not of on or our s she should so some t than "
    "that the their them then there these they this those to us was we were what when where which who whom whose why "
    "will with would you your"
)


def analyzer(*, stemming: bool = True) -> TextAnalyzer:
    builder = TextAnalyzerBuilder(Tokenizer.simple()).filter(Filter.remove_long(130))
    return (builder.filter(Filter.stemmer("english")) if stemming else builder).build()


_shared = cache(analyzer)
STOP_WORDS = frozenset(_STOP_WORDS.split())


def prepared(text: str, *, open_ended: bool = False) -> str:
    """Folded, with unspaced scripts cut into overlapping pairs of characters.

    A run's last character also stands alone, so that every character begins a term. A query is `open_ended`:
    its last run may go on in the text.
    """
    if (folded := fold(text)).isascii():
        return folded

    def pairs(run: re.Match[str]) -> str:
        short = open_ended and len(run[0]) > 1 and run.end() == len(folded)
        return f" {' '.join(run[0][n : n + 2] for n in range(len(run[0]) - short))} "

    return UNSPACED.sub(pairs, folded)


def words(text: str) -> list[str]:
    return _shared(stemming=False).analyze(prepared(text.strip(), open_ended=True))


@lru_cache(maxsize=50_000)
def stem(word: str) -> str:
    return next(iter(_shared(stemming=True).analyze(word)), word)


@cache
def _irregular() -> dict[str, tuple[str, ...]]:
    groups = [
        line.split()
        for line in asset("search/irregular.txt").splitlines()
        if not line.startswith("#")
    ]
    return {
        stem(word): tuple(dict.fromkeys(map(stem, group))) for group in groups for word in group
    }


def forms(word: str) -> tuple[str, ...]:
    """The stems that count as this word, the base form's first: "go" for "went"."""
    return _irregular().get(stem(word)) or (stem(word),)


def key_terms(text: str) -> list[str]:
    return [forms(word)[0] for word in words(text) if word not in STOP_WORDS]
