"""Finding the dossiers that resemble a new name, another dossier or a source."""

from contextlib import suppress
from functools import partial

from dossier_core.model.errors import DossierError
from dossier_core.model.listing import Row
from dossier_core.model.references import Ref
from dossier_core.search.similarity import likely_duplicates
from dossier_core.service import searching
from dossier_core.service.context import Context
from dossier_core.service.material import Material
from dossier_core.service.outcomes import Candidate

_RESEMBLING = 0.25  # a person who asks to merge already believes that there is a duplicate
_MOST_FOR_A_LINK = 3


def duplicates_of(ctx: Context, name: str, body: str = "") -> list[Candidate]:
    found = likely_duplicates(name, body, _unmerged(ctx), partial(_body_of, ctx))
    return [_candidate(row, confidence, reason) for row, confidence, reason in found]


def merge_candidates(ctx: Context, ref: Ref) -> list[Candidate]:
    """The topics that this one most resembles, the likeliest duplicate first."""
    folder = ctx.store.locate(ref)
    topic = folder.read()
    others = [row for row in _unmerged(ctx) if row.folder != folder.name]
    body_of = partial(_body_of, ctx)
    found = likely_duplicates(topic.fields.name, topic.body, others, body_of, at_least=_RESEMBLING)
    return [_candidate(row, confidence, reason) for row, confidence, reason in found]


def link_candidates(ctx: Context, material: Material) -> list[Candidate]:
    """The topics that a source most likely belongs to."""
    candidates = []
    for row, confidence, words in searching.related(ctx, material.sample()):
        if not row.merged_into:
            candidates.append(_candidate(row, confidence, f"both mention {', '.join(words)}"))
    return candidates[:_MOST_FOR_A_LINK]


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
