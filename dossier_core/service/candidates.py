"""Finding the dossiers that resemble a new name, another dossier or a source."""

from collections.abc import Sequence, Set
from contextlib import suppress
from functools import cache, partial

from dossier_core.model.errors import DossierError
from dossier_core.model.listing import Row
from dossier_core.model.references import Ref
from dossier_core.search.similarity import Meaning, likely_duplicates
from dossier_core.service import belonging, meaning
from dossier_core.service.context import Context
from dossier_core.service.material import Material
from dossier_core.service.outcomes import Candidate

_RESEMBLING = 0.25  # a person who asks to merge already believes that there is a duplicate
_MOST_OFFERED = 3
_NEAREST = 100


def duplicates_of(ctx: Context, name: str, body: str = "") -> list[Candidate]:
    rows = _unmerged(ctx)
    body_of = partial(_body_of, ctx)
    found = likely_duplicates(name, body, rows, body_of, meaning=_meaning_of(ctx, name, rows))
    return [_candidate(row, confidence, reason) for row, confidence, reason in found]


def topic_ids(ctx: Context) -> set[str]:
    return {row.id for row in _unmerged(ctx)}


def duplicates_since(ctx: Context, name: str, body: str, checked: Set[str]) -> list[Candidate]:
    """Among the topics whose ids were not `checked`. By words alone, so fit to run under a lock."""
    rows = _unmerged(ctx)
    if all(row.id in checked for row in rows):
        return []
    found = likely_duplicates(name, body, rows, partial(_body_of, ctx))
    return [_candidate(*likeness) for likeness in found if likeness.row.id not in checked]


def merge_candidates(ctx: Context, ref: Ref) -> list[Candidate]:
    """The topics that this one most resembles, the likeliest duplicate first."""
    folder = ctx.store.locate(ref)
    topic = folder.read()
    others = [row for row in _unmerged(ctx) if row.folder != folder.name]
    found = likely_duplicates(
        topic.fields.name,
        topic.body,
        others,
        partial(_body_of, ctx),
        at_least=_RESEMBLING,
        meaning=_meaning_of(ctx, topic.fields.name, others),
    )
    return [_candidate(row, confidence, reason) for row, confidence, reason in found]


def link_candidates(ctx: Context, material: Material) -> list[Candidate]:
    """The topics that a source most likely belongs to."""
    homes = belonging.homes_of(ctx, material.sample())
    return [_candidate(*home) for home in homes if not home.row.merged_into][:_MOST_OFFERED]


def filing_candidates(ctx: Context, note: str) -> list[Candidate]:
    """The live topics that a note most likely belongs to."""
    homes = belonging.homes_of(ctx, note)
    return [_candidate(*home) for home in homes if home.row.fields.live][:_MOST_OFFERED]


def _meaning_of(ctx: Context, name: str, rows: Sequence[Row]) -> Meaning | None:
    if not rows or not meaning.is_available():
        return None
    folders = {row.folder for row in rows}
    nearest = meaning.nearest_topics(ctx, name, _NEAREST)
    among_rows = [(row, similarity) for row, similarity in nearest if row.folder in folders]
    return Meaning(nearest=among_rows, similarity=_similarity, can_read=cache(meaning.can_read))


def _similarity(one: str, other: str) -> float:
    [similarity] = meaning.similarities(one, [other]) or [0.0]
    return similarity


def _candidate(row: Row, confidence: float, reason: str) -> Candidate:
    return Candidate(
        id=row.id,
        slug=row.slug,
        name=row.fields.name,
        status=row.fields.status,
        lead=row.fields.lead,
        confidence=round(confidence, 2),
        reason=reason,
    )


def _body_of(ctx: Context, row: Row) -> str:
    with suppress(OSError, DossierError):
        return ctx.store.folder(row.folder).read().body
    return ""


def _unmerged(ctx: Context) -> list[Row]:
    return [row for row in ctx.store.catalog.snapshot().rows if not row.merged_into]
