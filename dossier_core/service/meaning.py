"""Search by meaning, for the use cases that can do without it. Importing this costs nothing."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from dossier_core.model.listing import Row
from dossier_core.search.meaning import installing
from dossier_core.service.context import Context

if TYPE_CHECKING:
    from dossier_core.search.index import Progress
    from dossier_core.search.meaning.encoder import Encoder

# Characters that are embedded on the spot; the model reads about 7,000 a second.
_LITTLE = 1_000
_PATIENCE = 3600  # seconds, for another process that is embedding


def _encoder() -> Encoder | None:
    if not installing.is_ready():
        return None
    from dossier_core.search.meaning import encoder

    return encoder.load()


def install(folder: Path | None = None, *, offline: bool = False) -> None:
    """Keep the model from a folder or, given none, from Hugging Face."""
    installing.install(folder, offline=offline)


def catch_up(ctx: Context, progress: Progress | None = None) -> None:
    """Embed all that is missing, however long that takes. Does nothing without the model."""
    encoder = _encoder()
    if not encoder:
        return
    from dossier_core.search.meaning.embedding import embed_all

    embed_all(ctx.store, encoder, patience=_PATIENCE, progress=progress)


def nearest_topics(ctx: Context, text: str, limit: int) -> list[tuple[Row, float]]:
    """Each with the similarity of its nearest entry, the nearest first. Empty without the model.

    It never waits for a backlog, so topics that are not embedded yet are missing.
    """
    encoder = _encoder()
    if not encoder:
        return []
    from dossier_core.search.meaning.embedding import embed_if_little

    vectors = embed_if_little(ctx.store, encoder, ctx.store.catalog.snapshot(), _LITTLE)
    [vector] = encoder.embed([text])
    return vectors.nearness(vector).nearest(limit)


def similarities(text: str, others: Sequence[str]) -> list[float] | None:
    """About 0 for unrelated texts and 1 for equal ones. None without the model.

    Only the first hundred words or so of each text count.
    """
    encoder = _encoder()
    if not encoder:
        return None
    vectors = encoder.embed([text, *others])
    return [float(similarity) for similarity in vectors[1:] @ vectors[0]]
