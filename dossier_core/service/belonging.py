"""Which topics a source or a note belongs to, by its words and, with the model, its meaning."""

import textwrap
from collections import defaultdict
from typing import NamedTuple

from dossier_core.model.listing import Row
from dossier_core.model.references import FolderName
from dossier_core.service import meaning, searching
from dossier_core.service.context import Context

_PASSAGE = 320  # characters, like a topic's entries
_MOST_PASSAGES = 4  # each takes the model about 40 ms
_NEAREST = 50
_FLOOR = 0.28  # the similarity that a topic needs if it has no word of the text
_WEIGHT_OF_WORDS = 0.4
_BY_MEANING = "it is close in meaning"


class Home(NamedTuple):
    row: Row
    confidence: float
    reason: str


class _Evidence(NamedTuple):
    row: Row
    similarity: float
    share: float = 0.0  # of the evidence by words
    words: tuple[str, ...] = ()

    def home(self) -> Home:
        reasons = []
        if self.words:
            reasons.append(_both_mention(self.words))
        if self.similarity >= _FLOOR:
            reasons.append(_BY_MEANING)
        confidence = min(max(self.similarity, 0) + _WEIGHT_OF_WORDS * self.share, 1)
        return Home(row=self.row, confidence=confidence, reason="; ".join(reasons))


def homes_of(ctx: Context, text: str) -> list[Home]:
    """The likeliest first."""
    by_words = searching.related(ctx, text)
    near = _near_topics(ctx, text)
    if not near:
        return [Home(row, share, _both_mention(tuple(words))) for row, share, words in by_words]
    evidence = {folder: each for folder, each in near.items() if each.similarity >= _FLOOR}
    near |= _by_name(text, [row for row, _, _ in by_words if row.folder not in near])
    for row, share, words in by_words:
        evidence[row.folder] = near[row.folder]._replace(share=share, words=tuple(words))
    homes = [each.home() for each in evidence.values()]
    return sorted(homes, key=lambda home: -home.confidence)


def _both_mention(words: tuple[str, ...]) -> str:
    return f"both mention {', '.join(words)}"


def _by_name(text: str, rows: list[Row]) -> dict[FolderName, _Evidence]:
    """For topics that are far from the text, or have no vectors yet."""
    if not rows:
        return {}
    names = [row.fields.name for row in rows]
    similarities = meaning.similarities(text[:_PASSAGE], names) or [0.0] * len(rows)
    return {
        row.folder: _Evidence(row=row, similarity=similarity)
        for row, similarity in zip(rows, similarities, strict=True)
    }


def _near_topics(ctx: Context, text: str) -> dict[FolderName, _Evidence]:
    """Each topic's similarity is the mean over the passages."""
    passages = [passage for passage in _passages(text) if meaning.can_read(passage)]
    rows: dict[FolderName, Row] = {}
    totals: dict[FolderName, float] = defaultdict(float)
    for passage in passages:
        for row, similarity in meaning.nearest_topics(ctx, passage, _NEAREST):
            rows[row.folder] = row
            totals[row.folder] += similarity
    return {
        folder: _Evidence(row=row, similarity=totals[folder] / len(passages))
        for folder, row in rows.items()
    }


def _passages(text: str) -> list[str]:
    """A few, spread evenly from the start."""
    passages = textwrap.wrap(" ".join(text.split()), _PASSAGE)
    if len(passages) <= _MOST_PASSAGES:
        return passages
    return [passages[len(passages) * part // _MOST_PASSAGES] for part in range(_MOST_PASSAGES)]
