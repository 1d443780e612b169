"""Finds where in a page a query's words stand closest together."""

import re
from bisect import bisect_left
from collections import defaultdict
from itertools import islice, pairwise
from typing import NamedTuple

from dossier_core.model.text import fold, one_line
from dossier_core.search import analysis
from dossier_core.search.query import Parsed

_K1, _B = 1.8, 0.75  # BM25
_TITLE_WEIGHT = 0.7
_KIN = 4  # letters that two words must share to be akin
_WINDOW = 300  # characters: a few sentences
_NEIGHBOURS = 12  # characters between two words that still read as one expression
_MOST_OCCURRENCES = 40  # of one word in one page
_WORD_END = re.compile(r"[^\W_]*")
_SNIPPET = 200


class Passage(NamedTuple):
    line: int  # from 0, within the text
    snippet: str


def _occurrences(folded: str, terms: tuple[str, ...]) -> tuple[list[tuple[int, int]], int]:
    """Where the terms stand, and how many words are merely akin to them, as "postgresql" is to "postgres"."""
    found: list[tuple[int, int]] = []
    akin = 0
    for term in terms:
        unspaced = bool(analysis.UNSPACED.match(term))
        # A stem is a prefix of its words, but for its last letter ("happi", "hope").
        prefix = (term if unspaced or len(term) < 3 or term[-1] not in "ie" else term[:-1])[:_KIN]
        start = -1
        while len(found) < _MOST_OCCURRENCES and (start := folded.find(prefix, start + 1)) >= 0:
            if unspaced:
                found.append((start, start + 1))
            elif not folded[start - 1 : start].isalnum() or analysis.UNSPACED.match(
                folded, start - 1
            ):
                word = _WORD_END.match(folded, start)[0]  # type: ignore[index]  # the pattern always matches
                stem = analysis.stem(word if word.isascii() else analysis.UNSPACED.split(word)[0])
                if stem == term:
                    found.append((start, start + len(word)))
                elif min(len(stem), len(term)) >= _KIN:
                    akin += stem.startswith(term) or term.startswith(stem)
    return sorted(found), akin


def _phrase_starts(folded: str, stems: list[str]) -> list[int]:
    starts = []
    for found in islice(re.finditer(re.escape(stems[0][:-1] or stems[0]), folded), 2000):
        ahead = folded[found.start() : found.start() + 40 * len(stems)]
        if [analysis.stem(word) for word in analysis.words(ahead)[: len(stems)]] == stems:
            starts.append(found.start())
            if len(starts) == 5:
                break
    return starts


class Matches:
    def __init__(self, text: str, parsed: Parsed) -> None:
        self._text = text
        self._folded = folded = fold(text)
        self._found = [_occurrences(folded, concept.terms) for concept in parsed.concepts]
        spans = [found for found, _ in self._found]
        self._weights = weights = [concept.weight for concept in parsed.concepts]
        marks = [(start, n) for n, found in enumerate(spans) for start, _ in found]
        top = max(weights, default=1)

        def reward(starts: list[int], weight: float) -> None:
            marks.extend((start, len(weights)) for start in starts)
            weights.append(weight)

        for n, (first, second) in enumerate(pairwise(spans)):
            following = [start for start, _ in second]
            nearest = (
                (start, end, bisect_left(following, end)) for start, end in first if following
            )
            pairs = [
                s
                for s, end, at in nearest
                if at < len(following) and following[at] - end <= _NEIGHBOURS
            ]
            reward(pairs, min(weights[n], weights[n + 1]) / 2)
        for literal in parsed.literals:
            reward([m.start() for m in islice(re.finditer(re.escape(literal), folded), 5)], top)
        phrases = [_phrase_starts(folded, stems) for stems in parsed.phrases]
        for starts in phrases:
            reward(starts, 2 * top)
        self.has_phrases = all(phrases)
        self._marks = sorted(marks)

    def score(self, relative_length: float, *, titled: bool) -> float:
        """BM25 with all forms of a word counted together, plus the title (the first line) and the best window."""
        damping = _K1 * (1 - _B + _B * relative_length)
        title_end = self._folded.find("\n") if titled else 0
        total = self._best_window()
        for weight, (found, akin) in zip(self._weights, self._found, strict=False):
            # A bare number in a name ("Sprint 16") says little about a query that has the same number.
            in_title = (
                bool(found) and found[0][0] < title_end and not self._folded[found[0][0]].isdigit()
            )
            uses = len(found) + akin / 2
            total += weight * (uses * (_K1 + 1) / (uses + damping) + _TITLE_WEIGHT * in_title)
        return total

    def _best_window(self) -> float:
        """The most weight that any one window holds, each word counted once."""
        inside: dict[int, int] = defaultdict(int)
        best = total = 0.0
        behind = 0
        for position, n in self._marks:
            total += 0 if inside[n] else self._weights[n]
            inside[n] += 1
            while position - self._marks[behind][0] > _WINDOW:
                inside[left := self._marks[behind][1]] -= 1
                total -= 0 if inside[left] else self._weights[left]
                behind += 1
            best = max(best, total)
        return best

    def passages(self, most: int, skip_lines: int) -> list[Passage]:
        """The best lines. Among equals, one after the first `skip_lines` wins."""
        by_line: dict[int, dict[int, int]] = defaultdict(dict)
        line = done = 0
        for position, n in self._marks:
            line, done = line + self._folded.count("\n", done, position), position
            by_line[line].setdefault(n, position)
        worth = {line: sum(self._weights[n] for n in found) for line, found in by_line.items()}
        rows = self._text.split("\n")
        chosen = []
        for line in sorted(
            worth, key=lambda line: (-round(worth[line], 6), line < skip_lines, line)
        )[:most]:
            position = by_line[line][max(by_line[line], key=self._weights.__getitem__)]
            chosen.append(
                Passage(
                    line, _snippet(rows[line], position - self._folded.rfind("\n", 0, position) - 1)
                )
            )
        return chosen or [Passage(0, _snippet(rows[0], 0))]


def _snippet(row: str, column: int) -> str:
    start = max(0, min(column - _SNIPPET // 3, len(row) - _SNIPPET))
    start = row.find(" ", start, column) + 1 or start if start else 0
    return (
        ("…" if start else "")
        + one_line(row[start : start + _SNIPPET])
        + ("…" if len(row) > start + _SNIPPET else "")
    )


def highlights(text: str, terms: tuple[str, ...]) -> list[tuple[int, int]]:
    """Where these terms stand in a short text."""
    folded = "".join(plain if len(plain := fold(char)) == 1 else char for char in text)
    spans = _occurrences(folded, terms)[0]
    return [(start, end + bool(analysis.UNSPACED.match(folded, start))) for start, end in spans]
