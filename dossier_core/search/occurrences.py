"""Where the words that count as a term stand in a text."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice
from typing import NamedTuple, TypeAlias

from dossier_core.model.text import fold
from dossier_core.search import analysis
from dossier_core.search.languages import ENGLISH

_KIN = 4  # letters that two words must share to be akin
_MOST_OCCURRENCES = 40  # of one word in one page
_MOST_PHRASE_TRIES = 2000
_ROOM_PER_WORD = 40  # characters that are read for each word of a phrase
_NOT_ASCII = re.compile(r"[^\x00-\x7f][^A-Z]*")  # and on to the next ASCII capital
_LONGEST_WORD = 130  # characters
# In Hebrew, Arabic and Tamil a word need not begin with its stem.
_PREFIXING = re.compile("[\u05d0-\u06ff\u0b80-\u0bff]+")

Span: TypeAlias = tuple[int, int]  # a start and an end


class Occurrences(NamedTuple):
    spans: list[Span]
    akin: int  # how many words are merely akin, as "postgresql" is to "postgres"


class FoldedText:
    """Every position is one in `folded`."""

    def __init__(self, text: str, language: str) -> None:
        # As `folded`, but with the capitals that part a name.
        self._cased = text
        if not text.isascii():
            self._cased = _NOT_ASCII.sub(lambda run: fold(run[0]), text)
        self.folded = self._cased.lower()
        self._language = language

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
                length, is_akin = _compare(self._word_at(start), term, self._language)
                if length:
                    spans.append((start, start + length))
                akin += is_akin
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

    def _word_at(self, start: int) -> str:
        """To the end of the word. Empty inside one, unless a part of a name begins here."""
        inside = start > 0 and _is_spaced_letter(self.folded[start - 1])
        if inside and not analysis.HUMP.match(self._cased, start):
            return ""
        word = analysis.WORD.match(self._cased, start, start + _LONGEST_WORD)
        if not word:
            return ""
        return word[0]


@lru_cache(maxsize=20_000)
def _compare(word: str, term: str, language: str) -> tuple[int, bool]:
    """How much of the word counts as the term, if any, and else whether the two are akin."""
    whole = analysis.UNSPACED.split(word)[0]
    first_part = analysis.HUMP.split(whole)[0]
    for candidate in (whole, first_part):
        if analysis.stem(candidate.lower(), language) == term:
            return len(candidate), False
    return 0, _are_akin(analysis.stem(whole.lower(), language), term)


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
