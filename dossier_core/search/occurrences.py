"""Where the words that count as a term stand in a text."""

import re
from collections.abc import Iterator
from functools import cached_property, lru_cache
from itertools import islice
from typing import NamedTuple, TypeAlias

from dossier_core.model.text import fold
from dossier_core.search import analysis
from dossier_core.search.languages import ENGLISH

_KIN = 4  # letters that two words must share to be akin
_MOST_OCCURRENCES = 40  # of one word in one page
_MOST_PHRASE_TRIES = 2000
_ROOM_PER_WORD = 40  # characters that are read for each word of a phrase
_NOT_ASCII = re.compile(r"[^\x00-\x7f]+")
# In Hebrew, Arabic and Tamil a word need not begin with its stem.
_PREFIXING = re.compile("[\u05d0-\u06ff\u0b80-\u0bff]+")

Span: TypeAlias = tuple[int, int]  # a start and an end


class Occurrences(NamedTuple):
    spans: list[Span]
    akin: int  # how many words are merely akin, as "postgresql" is to "postgres"


class FoldedText:
    """Every position is one in `folded`."""

    def __init__(self, text: str, language: str) -> None:
        self.folded = fold(text)
        self._text = text
        self._language = language

    @cached_property
    def _cased(self) -> str:
        """As `folded`, but with the capitals that part a name."""
        if len(self._text) == len(self.folded):
            return self._text
        return _NOT_ASCII.sub(lambda run: fold(run[0]), self._text)

    def occurrences(self, terms: tuple[str, ...]) -> Occurrences:
        spans: list[Span] = []
        akin = 0
        for term in terms:
            if analysis.UNSPACED.match(term):
                pairs = islice(self._starts_of(term), _MOST_OCCURRENCES - len(spans))
                spans += [(start, start + 1) for start in pairs]
                continue
            for start in self._possible_starts(term):
                if len(spans) >= _MOST_OCCURRENCES:
                    break
                for word in self._words_at(start):
                    stem = analysis.stem(word, self._language)
                    if stem == term:
                        spans.append((start, start + len(word)))
                        break
                    akin += _are_akin(stem, term)
        return Occurrences(spans=sorted(spans), akin=akin)

    def phrase_starts(self, stems: list[str]) -> Iterator[int]:
        for start in islice(self._possible_starts(stems[0]), _MOST_PHRASE_TRIES):
            end = start + _ROOM_PER_WORD * len(stems)
            ahead = self.folded[start:end]
            parted = analysis.HUMP.sub(" ", self._cased[start:end])
            if self._begins_with(ahead, stems) or self._begins_with(parted, stems):
                yield start

    def _begins_with(self, text: str, stems: list[str]) -> bool:
        words = analysis.words(text)[: len(stems)]
        return [analysis.stem(word, self._language) for word in words] == stems

    def _possible_starts(self, term: str) -> Iterator[int]:
        if _PREFIXING.match(term):
            return (word.start() for word in analysis.WORD.finditer(self.folded))
        return self._starts_of(_prefix_of_its_words(term, self._language))

    def _starts_of(self, text: str) -> Iterator[int]:
        start = self.folded.find(text)
        while start >= 0:
            yield start
            start = self.folded.find(text, start + 1)

    def _words_at(self, start: int) -> list[str]:
        """The word that begins here, and the part of a name that does."""
        inside = start > 0 and _is_spaced_letter(self.folded[start - 1])
        if inside and not analysis.HUMP.match(self._cased, start):
            return []
        match = analysis.WORD.match(self.folded, start, start + _ROOM_PER_WORD * 4)
        if not match:
            return []
        word = match[0]
        if not word.isascii():
            word = analysis.UNSPACED.split(word)[0]
        hump = analysis.HUMP.search(self._cased, start + 1, start + len(word))
        if not hump:
            return [word]
        return [word, self.folded[start : hump.start()]]


@lru_cache(maxsize=1000)
def _is_spaced_letter(character: str) -> bool:
    return bool(analysis.WORD.match(character)) and not analysis.UNSPACED.match(character)


@lru_cache(maxsize=1000)  # asked again for every page
def _prefix_of_its_words(term: str, language: str) -> str:
    """An English stem is a prefix of its words, but for its last letter ("happi", "hope").

    Other stemmers also change letters before that one.
    """
    if language != ENGLISH or not term.isascii():
        return term[: max(2, min(_KIN, len(term) - 2))]
    if len(term) >= 3 and term[-1] in "ie":
        term = term[:-1]
    return term[:_KIN]


def _are_akin(one: str, other: str) -> bool:
    if len(one) < _KIN or len(other) < _KIN:
        return False
    return one.startswith(other) or other.startswith(one)
