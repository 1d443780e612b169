"""Orders hits by their words and their meaning together, and adds those that only meaning finds."""

import math
from typing import NamedTuple

import numpy as np

from dossier_core.model.listing import Row
from dossier_core.model.references import FolderName
from dossier_core.search import analysis
from dossier_core.search.meaning.encoder import Encoder
from dossier_core.search.meaning.places import found_at
from dossier_core.search.meaning.vectors import Vectors
from dossier_core.search.meaning.weights import Floats
from dossier_core.search.query import Parsed
from dossier_core.search.ranking import Found
from dossier_core.store.root import Store

# A hit that has each word once scores about twice their weights, which here counts as 1.
_FULL_MATCH = 2
_WEIGHT = 0.75  # of a similarity, beside a full match
_WEIGHT_WITHOUT_WORDS = 4.0  # more; an eighth of it is left when half of the words match
# The similarity that a hit needs. Chance comes nearer in a larger store, and to a word that the
# model cannot read; and there is less need of a guess when the words have matched.
_CHANCE_MEAN = 0.06  # of the similarity of unrelated texts
_CHANCE_DEVIATION = 0.06
_FEW_ENTRIES = 10
_FLOOR_FOR_UNKNOWN_WORDS = 0.15
_FLOOR_FOR_A_FULL_MATCH = 0.15
_RUNNERS_UP_ALLOWANCE = 0.04
_NEAR_THE_BEST = 0.2
_MOST_ADDED = 5
_REPEAT_DISCOUNT = 0.6  # for each earlier hit in the same topic


class Asked(NamedTuple):
    """A query, as the model reads it."""

    vector: Floats
    words: list[str]
    unknown_share: float  # of its words


def ask(encoder: Encoder, text: str, parsed: Parsed, *, typing: bool) -> Asked | None:
    """None if there is no English in it: the model would liken its spelling, not its sense."""
    words = [word for word in analysis.words(text) if word not in analysis.STOP_WORDS]
    if not any(encoder.pieces.knows(word) for word in words):
        return None
    indexed = {concept.word for concept in parsed.concepts if not concept.guessed}
    unknown = [word for word in words if word not in indexed and not encoder.pieces.knows(word)]
    if typing and unknown and text.lower().endswith(unknown[-1]):
        text = text[: -len(unknown.pop())]  # it is half typed
    [vector] = encoder.embed([text])
    return Asked(vector=vector, words=words, unknown_share=len(unknown) / len(words))


class Fusion:
    def __init__(
        self, store: Store, vectors: Vectors, asked: Asked, parsed: Parsed, ranked: list[Found]
    ) -> None:
        self._store = store
        self._vectors = vectors
        self._asked = asked
        self._ranked = ranked
        # Whoever gives an id or a quotation wants that, and nothing that is merely like it.
        self._is_exact = bool(parsed.phrases or parsed.identifiers or parsed.missing_identifiers)
        self._full_match = _full_match(asked, parsed, topics=len(vectors.snapshot.rows))
        best = max((found.score for found in ranked), default=0)
        matched = min(best / self._full_match, 1)
        self._weight = _WEIGHT + _WEIGHT_WITHOUT_WORDS * (1 - matched) ** 3
        self._floor = (
            _nearest_by_chance(vectors.entry_count)
            + _FLOOR_FOR_UNKNOWN_WORDS * asked.unknown_share
            + _FLOOR_FOR_A_FULL_MATCH * matched**2
        )

    def anywhere(self) -> list[Found]:
        """A topic's nearest entry counts for its best hit, or becomes that."""
        nearest = self._vectors.nearest(self._asked.vector, _MOST_ADDED)
        if not nearest:
            return self._ranked
        _, best = nearest[0]
        by_topic: dict[FolderName, list[Found]] = {}
        for found in self._ranked:
            by_topic.setdefault(found.page.folder, []).append(found)
        for row, similarity in nearest:
            if similarity >= self._needed(best) and not self._is_exact:
                by_topic[row.folder] = self._with_nearest_entry(row, by_topic.get(row.folder, []))
        fused = []
        for folder, hits in by_topic.items():
            similarity = self._similarity_of(folder, in_doubt=best)
            for earlier, found in enumerate(hits):
                fused.append(self._raised(found, similarity * _REPEAT_DISCOUNT**earlier))
        return sorted(fused, key=_best_first)

    def within(self, folder: FolderName) -> list[Found]:
        """The entries that the words missed follow those that they found."""
        row = self._vectors.fresh_rows.get(folder)
        if row is None or self._is_exact:
            return self._ranked
        topic = self._vectors.topics[folder]
        similarities = self._vectors.similarities(folder, self._asked.vector)
        needed = self._needed(best=float(similarities.max()))
        strong = [found for found in self._ranked if not found.weak]
        added: list[Found] = []
        for number in np.argsort(-similarities)[:_MOST_ADDED]:
            found = found_at(self._store, row, topic, int(number))
            if found and similarities[number] >= needed and not _is_among(found, strong + added):
                added.append(self._raised(found, float(similarities[number])))
        weak = [found for found in self._ranked if found.weak and not _is_among(found, added)]
        return [*strong, *added, *weak]

    def _needed(self, best: float) -> float:
        """Once the best has shown that the query is about something here, less will do."""
        if best < self._floor:
            return self._floor
        return max(self._floor - _RUNNERS_UP_ALLOWANCE, best - _NEAR_THE_BEST)

    def _similarity_of(self, folder: FolderName, in_doubt: float) -> float:
        """A topic that is not embedded yet gets the benefit of the doubt."""
        if folder not in self._vectors.fresh_rows:
            return in_doubt
        return float(self._vectors.similarities(folder, self._asked.vector).max())

    def _with_nearest_entry(self, row: Row, by_words: list[Found]) -> list[Found]:
        """It takes the place of hits that had only a common word."""
        if not all(found.weak for found in by_words):
            return by_words
        topic = self._vectors.topics[row.folder]
        number = int(np.argmax(self._vectors.similarities(row.folder, self._asked.vector)))
        found = found_at(self._store, row, topic, number)
        if not found:
            return by_words
        return [found._replace(score=max((each.score for each in by_words), default=0))]

    def _raised(self, found: Found, similarity: float) -> Found:
        gain = self._full_match * self._weight * max(similarity, 0)
        return found._replace(score=found.score + gain)


def _nearest_by_chance(entries: int) -> float:
    """The largest of n normal samples is seldom over sqrt(2 ln n) deviations from their mean."""
    deviations = math.sqrt(2 * math.log(max(entries, _FEW_ENTRIES)))
    return _CHANCE_MEAN + _CHANCE_DEVIATION * deviations


def _full_match(asked: Asked, parsed: Parsed, topics: int) -> float:
    """A word that is nowhere weighs as much as the rarest could."""
    weights = [concept.weight for concept in parsed.concepts if not concept.guessed]
    nowhere = max(len(set(asked.words)) - len(weights), 0)
    return _FULL_MATCH * (sum(weights) + nowhere * math.log(2 * topics + 2))


def _is_among(found: Found, others: list[Found]) -> bool:
    place = (found.page.file, found.line)
    return any((other.page.file, other.line) == place for other in others)


def _best_first(found: Found) -> tuple[bool, bool, float]:
    return not found.exact, found.weak, -found.score
