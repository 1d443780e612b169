"""Getting material into the store: promoted to a new dossier, or linked to one that exists."""

from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from dossier_core.model import limits
from dossier_core.model.artifact import NewArtifact
from dossier_core.model.errors import DossierError, invalid
from dossier_core.model.listing import Row
from dossier_core.model.references import Ref
from dossier_core.model.result import Result
from dossier_core.search.similarity import likely_duplicates
from dossier_core.service import searching, sessions
from dossier_core.service.commit import Saved
from dossier_core.service.context import Context
from dossier_core.service.creating import NewDossier, create, file_artifact
from dossier_core.service.outcomes import Candidate as Candidate
from dossier_core.service.outcomes import LikelyDuplicates, LinkTargetNeeded
from dossier_core.service.saving import SaveRequest, save
from dossier_core.store import inputs

_SAMPLE = 20_000  # characters of a source that say what it is about
_RESEMBLING = 0.25  # a person who asks to merge already believes that there is a duplicate


class Material(NamedTuple):
    """Sources to archive."""

    file: Path | None = None
    text: str = ""
    title: str = ""

    def artifacts(self, ctx: Context) -> list[NewArtifact]:
        origin = {
            "origin": f"session {ctx.session_id}"
            if ctx.session_id
            else f"text given through the {ctx.actor}"
        }
        pasted = NewArtifact(
            self.title or "Session content", self.text, "source_snapshot", "txt", origin
        )
        return [
            *([file_artifact(self.file, self.title)] if self.file else []),
            *([pasted] if self.text else []),
        ]

    def sample(self) -> str:
        pieces = (
            inputs.stream_text(self.file, limits.ARTIFACT, "binary_artifact_unsupported")
            if self.file
            else iter(())
        )
        return f"{self.title}\n{self.text[:_SAMPLE]}\n{next(pieces, '')[:_SAMPLE]}"


def _candidate(row: Row, confidence: float, reason: str) -> Candidate:
    return Candidate(
        row.id,
        row.slug,
        row.fields.name,
        row.fields.status,
        row.fields.lead,
        round(confidence, 2),
        reason,
    )


def _body_of(ctx: Context, row: Row) -> str:
    with suppress(OSError, DossierError):
        return ctx.store.folder(row.folder).read().body
    return ""


def _unmerged(ctx: Context) -> list[Row]:
    return [row for row in ctx.store.catalog.snapshot().rows if not row.merged_into]


def duplicates_of(ctx: Context, name: str, body: str = "") -> list[Candidate]:
    found = likely_duplicates(name, body, _unmerged(ctx), partial(_body_of, ctx))
    return [_candidate(*likeness) for likeness in found]


def merge_candidates(ctx: Context, ref: Ref) -> list[Candidate]:
    """The topics that this one most resembles, the likeliest duplicate first."""
    folder = ctx.store.locate(ref)
    topic = folder.read()
    others = [row for row in _unmerged(ctx) if row.folder != folder.name]
    body_of = partial(_body_of, ctx)
    found = likely_duplicates(topic.fields.name, topic.body, others, body_of, at_least=_RESEMBLING)
    return [_candidate(*likeness) for likeness in found]


def promote(
    ctx: Context,
    name: str,
    body: str | None = None,
    material: Material | None = None,
    lead: str = "",
    force: bool = False,
) -> Result[Saved]:
    """Create a dossier unless it looks like one that exists."""
    material = material or Material()
    name.encode()

    def refuse_duplicates() -> None:
        if not force and (candidates := duplicates_of(ctx, name, body or material.text)):
            raise LikelyDuplicates(name, candidates)

    if material.file:
        refuse_duplicates()  # before copying what may be a gigabyte
    new = NewDossier(name, body or None, {"lead": lead}, material.artifacts(ctx), "promote")
    result = create(ctx, new, last_check=refuse_duplicates)
    if ctx.session_id and not sessions.bound_id(ctx):
        sessions.switch(ctx, result.data.slug)
        advice = "This session is now bound to it. dossier_session gives the guide to keeping it."
        return result._replace(next_actions=[advice])
    return result


def link_candidates(ctx: Context, material: Material) -> list[Candidate]:
    related = (
        entry for entry in searching.related(ctx, material.sample()) if not entry[0].merged_into
    )
    return [
        _candidate(row, share, f"both mention {', '.join(words)}") for row, share, words in related
    ][:3]


def link(ctx: Context, ref: Ref, material: Material) -> Result[Saved]:
    """Archive a source in a dossier. Given none, it ranks the candidates and never picks one."""
    if not (artifacts := material.artifacts(ctx)):
        raise invalid("There is nothing to link. Give a file or some text.")
    if not ref:
        raise LinkTargetNeeded(link_candidates(ctx, material))
    return save(ctx, ref, SaveRequest(artifacts=artifacts, event="link"))
