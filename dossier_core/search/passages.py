"""Finds where in a page a query's words stand closest together."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import islice, pairwise
from typing import NamedTuple, TypeAlias

from dossier_core.model.text import fold, one_line
from dossier_core.search import analysis
from dossier_core.search.query import Parsed

_K1 = 1.8  # BM25: how slowly further uses of a word stop counting
_B = 0.75  # BM25: how much a page's length counts against it
_TITLE_WEIGHT = 0.7
_KIN = 4  # letters that two words must share to be akin
_WINDOW = 300  # characters: a few sentences
_NEIGHBOURS = 12  # characters between two words that still read as one expression
_MOST_OCCURRENCES = 40  # of one word in one page
_MOST_EXACT_MATCHES = 5  # of one phrase or literal in one page
_MOST_PHRASE_TRIES = 2000
_ROOM_PER_WORD = 40  # characters that are read for each word of a phrase
_WORD = re.compile(r"[^\W_]*")
_SNIPPET = 200  # characters

_Span: TypeAlias = tuple[int, int]  # a start and an end
# A clue is whatever makes a place worth showing: a word of the query, two of its words side by
# side, a literal or a phrase. Each is known by its index in `Matches._weights`.
_Clue: TypeAlias = int


class Passage(NamedTuple):
    line: int  # from 0, within the text
    snippet: str


class _Occurrences(NamedTuple):
    spans: list[_Span]
    akin: int  # how many words are merely akin, as "postgresql" is to "postgres"


def _occurrences(folded: str, terms: tuple[str, ...]) -> _Occurrences:
    spans: list[_Span] = []
    akin = 0
    for term in terms:
        unspaced = bool(analysis.UNSPACED.match(term))
        prefix = _prefix_of_its_words(term)
        start = -1
        while len(spans) < _MOST_OCCURRENCES:
            start = folded.find(prefix, start + 1)
            if start < 0:
                break
            if unspaced:
                spans.append((start, start + 1))
                continue
            before = folded[start - 1 : start]
            if before.isalnum() and not analysis.UNSPACED.match(before):
                continue  # in the middle of a word
            word = _WORD.match(folded, start)
            assert word  # the pattern also matches no characters
            stem = _spaced_stem(word[0])
            if stem == term:
                spans.append(word.span())
            elif _are_akin(stem, term):
                akin += 1
    return _Occurrences(spans=sorted(spans), akin=akin)


@lru_cache(maxsize=1000)  # asked again for every page
def _prefix_of_its_words(term: str) -> str:
    """A stem is a prefix of its words, but for its last letter ("happi", "hope")."""
    if len(term) >= 3 and term[-1] in "ie" and not analysis.UNSPACED.match(term):
        term = term[:-1]
    return term[:_KIN]


def _spaced_stem(word: str) -> str:
    """The stem of what comes before any unspaced script."""
    if not word.isascii():
        word = analysis.UNSPACED.split(word)[0]
    return analysis.stem(word)


def _are_akin(one: str, other: str) -> bool:
    if len(one) < _KIN or len(other) < _KIN:
        return False
    return one.startswith(other) or other.startswith(one)


def _starts_of(text: str, folded: str, most: int) -> Iterator[int]:
    for match in islice(re.finditer(re.escape(text), folded), most):
        yield match.start()


def _phrase_starts(folded: str, stems: list[str]) -> list[int]:
    prefix = stems[0][:-1] or stems[0]
    starts = []
    for start in _starts_of(prefix, folded, most=_MOST_PHRASE_TRIES):
        ahead = folded[start : start + _ROOM_PER_WORD * len(stems)]
        next_words = analysis.words(ahead)[: len(stems)]
        if [analysis.stem(word) for word in next_words] == stems:
            starts.append(start)
        if len(starts) == _MOST_EXACT_MATCHES:
            break
    return starts


def _pair_starts(first: list[_Span], second: list[_Span]) -> list[int]:
    """Where the first word stands with the second close behind it."""
    if not second:
        return []
    second_starts = [start for start, _ in second]
    starts = []
    for start, end in first:
        nearest = bisect_left(second_starts, end)
        if nearest < len(second_starts) and second_starts[nearest] - end <= _NEIGHBOURS:
            starts.append(start)
    return starts


class Matches:
    """Where the clues of one query stand in one text."""

    def __init__(self, text: str, parsed: Parsed) -> None:
        self._text = text
        self._folded = fold(text)
        self._weights: list[float] = []
        self._marks: list[tuple[int, _Clue]] = []  # each with its position
        self._words: list[tuple[float, _Occurrences]] = []  # each with its weight
        self.has_phrases = True
        self._mark_words(parsed)
        self._mark_pairs()
        self._mark_exact_matches(parsed)
        self._marks.sort()

    def _add_clue(self, starts: Iterable[int], weight: float) -> None:
        clue = len(self._weights)
        self._weights.append(weight)
        for start in starts:
            self._marks.append((start, clue))

    def _mark_words(self, parsed: Parsed) -> None:
        for concept in parsed.concepts:
            found = _occurrences(self._folded, concept.terms)
            self._words.append((concept.weight, found))
            self._add_clue([start for start, _ in found.spans], concept.weight)

    def _mark_pairs(self) -> None:
        for (first_weight, first), (second_weight, second) in pairwise(self._words):
            starts = _pair_starts(first.spans, second.spans)
            self._add_clue(starts, weight=min(first_weight, second_weight) / 2)

    def _mark_exact_matches(self, parsed: Parsed) -> None:
        heaviest = max((concept.weight for concept in parsed.concepts), default=1)
        for literal in parsed.literals:
            self._add_clue(_starts_of(literal, self._folded, most=_MOST_EXACT_MATCHES), heaviest)
        for stems in parsed.phrases:
            starts = _phrase_starts(self._folded, stems)
            self._add_clue(starts, weight=2 * heaviest)
            if not starts:
                self.has_phrases = False

    def score(self, relative_length: float, *, titled: bool) -> float:
        """BM25 with all forms of a word counted together, plus the title and the best window."""
        damping = _K1 * (1 - _B + _B * relative_length)
        total = self._best_window()
        for weight, found in self._words:
            uses = len(found.spans) + found.akin / 2
            worth = uses * (_K1 + 1) / (uses + damping)
            if titled and self._is_in_title(found):
                worth += _TITLE_WEIGHT
            total += weight * worth
        return total

    def _is_in_title(self, found: _Occurrences) -> bool:
        """The title is the first line."""
        if not found.spans:
            return False
        start, _ = found.spans[0]
        # A bare number in a name ("Sprint 16") says little about a query that has the same number.
        return start < self._folded.find("\n") and not self._folded[start].isdigit()

    def _best_window(self) -> float:
        """The most weight that any one window holds, each clue counted once."""
        in_window: dict[_Clue, int] = defaultdict(int)
        weight = 0.0
        best = 0.0
        oldest = 0  # the first mark that is still in the window
        for position, clue in self._marks:
            if not in_window[clue]:
                weight += self._weights[clue]
            in_window[clue] += 1
            while True:
                oldest_position, oldest_clue = self._marks[oldest]
                if position - oldest_position <= _WINDOW:
                    break
                in_window[oldest_clue] -= 1
                if not in_window[oldest_clue]:
                    weight -= self._weights[oldest_clue]
                oldest += 1
            best = max(best, weight)
        return best

    def passages(self, most: int, skip_lines: int) -> list[Passage]:
        """The best lines. Among equals, one after the first `skip_lines` wins."""
        clues_by_line = self._clues_by_line()
        lines = self._text.split("\n")
        if not clues_by_line:
            return [Passage(line=0, snippet=_snippet(lines[0], column=0))]

        def best_first(line: int) -> tuple[float, bool, int]:
            worth = sum(self._weights[clue] for clue in clues_by_line[line])
            return -round(worth, 6), line < skip_lines, line

        chosen = []
        for line in sorted(clues_by_line, key=best_first)[:most]:
            positions = clues_by_line[line]
            heaviest = max(positions, key=lambda clue: self._weights[clue])
            line_start = self._folded.rfind("\n", 0, positions[heaviest]) + 1
            snippet = _snippet(lines[line], column=positions[heaviest] - line_start)
            chosen.append(Passage(line=line, snippet=snippet))
        return chosen

    def _clues_by_line(self) -> dict[int, dict[_Clue, int]]:
        """For each line that has any, the position at which each clue first stands."""
        by_line: dict[int, dict[_Clue, int]] = defaultdict(dict)
        line = 0
        counted_to = 0
        for position, clue in self._marks:
            line += self._folded.count("\n", counted_to, position)
            counted_to = position
            by_line[line].setdefault(clue, position)
        return by_line


def _snippet(line: str, column: int) -> str:
    """The part of a line around a column, from the start of a word where there is one."""
    start = max(0, min(column - _SNIPPET // 3, len(line) - _SNIPPET))
    if start > 0:
        space = line.find(" ", start, column)
        if space >= 0:
            start = space + 1
    end = start + _SNIPPET
    snippet = one_line(line[start:end])
    if start > 0:
        snippet = "…" + snippet
    if end < len(line):
        snippet += "…"
    return snippet


def highlights(text: str, terms: tuple[str, ...]) -> list[tuple[int, int]]:
    """Where these terms stand in a short text."""
    folded = "".join(map(_folded_in_place, text))
    spans = []
    for start, end in _occurrences(folded, terms).spans:
        if analysis.UNSPACED.match(folded, start):
            end += 1  # such a term is a pair of characters
        spans.append((start, end))
    return spans


def _folded_in_place(character: str) -> str:
    """Unfolded if folding would move the characters after it."""
    folded = fold(character)
    if len(folded) == 1:
        return folded
    return character
