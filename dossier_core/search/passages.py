"""Finds where in a page a query's words stand closest together."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, pairwise
from typing import NamedTuple, TypeAlias

from dossier_core.model.text import fold, one_line
from dossier_core.search import analysis
from dossier_core.search.languages import ENGLISH
from dossier_core.search.occurrences import FoldedText, Occurrences, Span
from dossier_core.search.query import Parsed

_K1 = 1.8  # BM25: how slowly further uses of a word stop counting
_B = 0.75  # BM25: how much a page's length counts against it
_TITLE_WEIGHT = 0.7
_WINDOW = 300  # characters: a few sentences
_NEIGHBOURS = 12  # characters between two words that still read as one expression
_MOST_EXACT_MATCHES = 5  # of one phrase or literal in one page
_SNIPPET = 200  # characters

# A clue is whatever makes a place worth showing: a word of the query, two of its words side by
# side, a literal or a phrase. Each is known by its index in `Matches._weights`.
_Clue: TypeAlias = int


class Passage(NamedTuple):
    line: int  # from 0, within the text
    snippet: str


def _literal_starts(literal: str, folded: str) -> Iterator[int]:
    """Not where a number goes on: 2.1 is not in 2.10 or 2.1.3."""
    pattern = re.escape(literal)
    if literal[-1].isdigit():
        pattern += r"(?!\.?\d)"
    for match in islice(re.finditer(pattern, folded), _MOST_EXACT_MATCHES):
        yield match.start()


def _pair_starts(first: list[Span], second: list[Span]) -> list[int]:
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
        self._parsed = parsed
        self._searched = FoldedText(text, parsed.language)
        self._folded = self._searched.folded
        self._weights: list[float] = []
        self._marks: list[tuple[int, _Clue]] = []  # each with its position
        self._words: list[tuple[float, Occurrences]] = []  # each with its weight
        self.has_phrases = True
        self.has_identifier = False
        self._mark_words(parsed)
        self._mark_pairs()
        self._mark_exact_matches(parsed)
        self._marks.sort()

    @property
    def lines(self) -> list[str]:
        return self._text.split("\n")

    def _add_clue(self, starts: Iterable[int], weight: float) -> None:
        clue = len(self._weights)
        self._weights.append(weight)
        for start in starts:
            self._marks.append((start, clue))

    def _mark_words(self, parsed: Parsed) -> None:
        for concept in parsed.concepts:
            found = self._searched.occurrences(concept.terms)
            self._words.append((concept.weight, found))
            self._add_clue([start for start, _ in found.spans], concept.weight)

    def _mark_pairs(self) -> None:
        for (first_weight, first), (second_weight, second) in pairwise(self._words):
            starts = _pair_starts(first.spans, second.spans)
            self._add_clue(starts, weight=min(first_weight, second_weight) / 2)

    def _mark_exact_matches(self, parsed: Parsed) -> None:
        heaviest = max((concept.weight for concept in parsed.concepts), default=1)
        for literal in parsed.literals:
            self._add_clue(_literal_starts(literal, self._folded), heaviest)
        for identifier, weight in parsed.identifiers:
            found = islice(identifier.pattern.finditer(self._folded), _MOST_EXACT_MATCHES)
            starts = [match.start() for match in found]
            self._add_clue(starts, weight)
            if starts:
                self.has_identifier = True
        for stems in parsed.phrases:
            starts = list(islice(self._searched.phrase_starts(stems), _MOST_EXACT_MATCHES))
            self._add_clue(starts, weight=2 * heaviest)
            if not starts:
                self.has_phrases = False

    def is_weak(self) -> bool:
        """Whether all that it has of several words is a common one, or parts of an id."""
        parsed = self._parsed
        if self.has_identifier or parsed.phrases or not parsed.several_words:
            return False
        parts = {word for identifier, _ in parsed.identifiers for word in identifier.words}
        has_one = False
        for concept, (_, found) in zip(parsed.concepts, self._words, strict=True):
            if concept.word in parts or not (found.spans or found.akin):
                continue
            if has_one or not concept.common:
                return False
            has_one = True
        return True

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

    def _is_in_title(self, found: Occurrences) -> bool:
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
        lines = self.lines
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


def highlights(text: str, terms: tuple[str, ...], language: str = ENGLISH) -> list[Span]:
    """Where these terms stand in a short text."""
    kept, positions = _folded_with_positions(text)
    searched = FoldedText(kept, language)
    spans = []
    for start, end in searched.occurrences(terms).spans:
        if analysis.UNSPACED.match(searched.folded, start):
            end += 1  # such a term is a pair of characters
        spans.append((positions[start], positions[min(end, len(kept))]))
    return spans


def _folded_with_positions(text: str) -> tuple[str, Sequence[int]]:
    """Folded but for ASCII's capitals, with the place in the text of each character and the end."""
    if text.isascii():
        return text, range(len(text) + 1)
    kept = ""
    positions = []
    for position, character in enumerate(text):
        if not character.isascii():
            character = fold(character)
        kept += character
        positions += [position] * len(character)
    return kept, [*positions, len(text)]
