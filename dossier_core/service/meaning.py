"""Search by meaning, for the use cases that can do without it. Importing this costs nothing."""

from __future__ import annotations

import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from dossier_core.model.listing import Row
from dossier_core.model.notices import Notice
from dossier_core.model.references import FolderName
from dossier_core.model.result import Result
from dossier_core.search.meaning import installing
from dossier_core.service.context import Context

if TYPE_CHECKING:
    from dossier_core.search.index import Progress
    from dossier_core.search.meaning.encoder import Encoder
    from dossier_core.search.query import Parsed
    from dossier_core.search.ranking import Found
    from dossier_core.store.catalog import Snapshot

# Characters that are embedded on the spot; the model reads about 10,000 a second.
_LITTLE = 2_000
_LITTLE_WHILE_TYPING = 300
_LITTLE_FOR_A_COMMAND = 30_000  # which has nothing in the background to leave them to
_IN_THE_BACKGROUND = ("app", "agent")  # the actors whose processes embed there
_MENTION = (
    "Search can also find what is said in other words. `dossier init --meaning` sets that up."
)
_TIME_TO_READ = 20  # seconds for which the next key does not take the mention away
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


def is_available() -> bool:
    return _encoder() is not None


def can_read(text: str) -> bool:
    """Whether the model is there and knows half the words. In others it sees only spelling."""
    encoder = _encoder()
    if not encoder:
        return False
    from dossier_core.search import analysis

    words = [word for word in analysis.words(text) if word.isalpha()]
    telling = [word for word in words if word not in analysis.STOP_WORDS]
    known = sum(map(encoder.pieces.knows, telling))
    return known > 0 and 2 * known >= len(telling)


def nearest_topics(ctx: Context, text: str, limit: int) -> list[tuple[Row, float]]:
    """Each with the similarity of its nearest entry, the nearest first. Empty without the model.

    It never waits for a backlog, so topics that are not embedded yet are missing.
    """
    encoder = _encoder()
    if not encoder:
        return []
    from dossier_core.search.meaning.embedding import embed_if_little

    budget = _LITTLE
    if ctx.actor in _IN_THE_BACKGROUND:
        budget = _LITTLE_WHILE_TYPING
    vectors = embed_if_little(ctx.store, encoder, ctx.store.catalog.snapshot(), budget)
    [vector] = encoder.embed([text])
    return vectors.nearest(vector, limit)


def similarities(text: str, others: Sequence[str]) -> list[float] | None:
    """About 0 for unrelated texts and 1 for equal ones. None without the model.

    Only the first hundred words or so of each text count.
    """
    encoder = _encoder()
    if not encoder:
        return None
    vectors = encoder.embed([text, *others])
    return [float(similarity) for similarity in vectors[1:] @ vectors[0]]


def widened(
    ctx: Context,
    text: str,
    parsed: Parsed,
    ranked: list[Found],
    *,
    snapshot: Snapshot,
    folder: FolderName | None,
    typing: bool,
) -> Result[list[Found]]:
    """The hits by words, with those by meaning among them."""
    if not installing.is_ready():
        return Result(ranked, _mention(ctx, text, parsed, ranked, typing=typing))
    if _is_only_identifiers(text, parsed):
        return Result(ranked)
    encoder = _encoder()
    if not encoder:
        damaged = "The model for search by meaning is damaged. Run `dossier init --meaning`."
        return Result(ranked, [Notice("unavailable", damaged)])
    from dossier_core.search.meaning import embedding, fusion

    asked = fusion.ask(encoder, text, parsed, typing=typing)
    if not asked:
        return Result(ranked)
    vectors = embedding.embed_if_little(ctx.store, encoder, snapshot, _budget(ctx, typing=typing))
    fused = fusion.Fusion(ctx.store, vectors, asked, parsed, ranked)
    if folder:
        found = fused.within(folder)
    else:
        found = fused.anywhere()
    if not vectors.stale:
        return Result(found)
    return Result(found, [_backlog(ctx, done=len(vectors.fresh), total=len(snapshot.rows))])


def _is_only_identifiers(text: str, parsed: Parsed) -> bool:
    return len(parsed.identifiers) + len(parsed.missing_identifiers) >= len(text.split())


def _budget(ctx: Context, *, typing: bool) -> int:
    if typing:
        return _LITTLE_WHILE_TYPING
    if ctx.actor in _IN_THE_BACKGROUND:
        return _LITTLE
    return _LITTLE_FOR_A_COMMAND


def _backlog(ctx: Context, *, done: int, total: int) -> Notice:
    advice = "Open the app, or run `dossier init --meaning`, to catch up."
    if ctx.actor in _IN_THE_BACKGROUND:
        advice = "The rest are being read."
    covered = f"{done:,} of {total:,} topics were searched by meaning, and all by words."
    return Notice("incomplete", f"{covered} {advice}")


def _mention(
    ctx: Context, text: str, parsed: Parsed, ranked: list[Found], *, typing: bool
) -> list[Notice]:
    """Once for a store, after a poor result that meaning might have bettered."""
    is_poor = all(found.weak for found in ranked)
    is_exact = parsed.phrases or parsed.identifiers or parsed.missing_identifiers
    if not is_poor or is_exact or not text.strip() or not text.isascii():
        return []
    marker = ctx.store.cache / "meaning-mentioned"
    with suppress(OSError):
        if not marker.exists():
            marker.touch()
        elif not (typing and time.time() - marker.stat().st_mtime < _TIME_TO_READ):
            return []
        if installing.has_extra():
            return [Notice("setup", _MENTION)]
        return [Notice("setup", f"{_MENTION} {installing.EXTRA_ADVICE}")]
    return []
