"""Errors that are an ordinary outcome of a use case: nothing went wrong, but a person must choose.

Python callers catch them by type and read their attributes. `details` and `data` say the same to
those who get JSON.
"""

from collections.abc import Sequence
from typing import NamedTuple

from dossier_core.model.errors import DossierError
from dossier_core.model.references import Slug
from dossier_core.model.settlement import Dispute
from dossier_core.model.text import clip

_QUOTED_CHARACTERS = 600  # of each side of a dispute


class Candidate(NamedTuple):
    """A dossier that may be the one that was meant."""

    id: str
    slug: Slug
    name: str
    status: str
    lead: str
    confidence: float
    reason: str


class DossierUnchosen(DossierError):
    """Nothing was written, since a person has to choose among `candidates`, the likeliest first."""

    def __init__(self, message: str, candidates: Sequence[Candidate], advice: str) -> None:
        self.candidates = list(candidates)
        lines = [message]
        for one in candidates:
            lines.append(f"  {one.slug} ({one.confidence:.0%}, {one.status}): {one.reason}")
        super().__init__(
            "ambiguous_target", "\n".join(lines), data=self.candidates, next_actions=[advice]
        )


class LikelyDuplicates(DossierUnchosen):
    """A new dossier looks like some that exist."""

    def __init__(self, name: str, candidates: Sequence[Candidate]) -> None:
        self.name = name
        super().__init__(
            f'"{name}" may exist already. Nothing was created.',
            candidates,
            "A person has to choose: continue one of these, or promote again with force (--force).",
        )


class LinkTargetNeeded(DossierUnchosen):
    """A source was to be linked, but to no particular dossier."""

    def __init__(self, candidates: Sequence[Candidate]) -> None:
        message = "Nothing was linked. Say which dossier this belongs to."
        if not candidates:
            message += " None looks related."
        advice = "A person has to choose the dossier; then link again with its slug."
        super().__init__(message, candidates, advice)


class ConflictOpened(DossierError):
    """The dossier `slug` is unchanged, and what was proposed is kept whole as `conflict_id`."""

    slug: Slug
    conflict_id: str
    disputed: list[str]  # the titles of the fields and sections


class SaveDisputed(ConflictOpened):
    """A save clashed with what someone else has changed."""

    def __init__(
        self,
        cause: str,
        *,
        slug: Slug,
        conflict_id: str,
        current_revision: str,
        disputed: Sequence[str],
    ) -> None:
        self.slug = slug
        self.conflict_id = conflict_id
        self.current_revision = current_revision
        self.disputed = list(disputed)
        kept = f"The dossier is unchanged; your version is kept whole as conflict {conflict_id}."
        advice = (
            "Saving it again will not help. A person settles it: in the app, with "
            f"`dossier resolve {slug} {conflict_id} --keep …`, or through dossier_conflict."
        )
        super().__init__(
            "concurrent_edit",
            f"{cause}. {kept}",
            details={
                "conflict_id": conflict_id,
                "current_revision": current_revision,
                "disputed": self.disputed,
            },
            next_actions=[advice],
        )


class MergeDisputed(ConflictOpened):
    """Two topics differ in ways that a merge cannot decide. `slug` is the target's."""

    def __init__(
        self, *, source_slug: Slug, slug: Slug, conflict_id: str, disputes: Sequence[Dispute]
    ) -> None:
        self.source_slug = source_slug
        self.slug = slug
        self.conflict_id = conflict_id
        self.disputed = [dispute.title for dispute in disputes]
        titles = ", ".join(self.disputed)
        differences = [_difference(dispute) for dispute in disputes]
        advice = (
            "A person chooses: in the app, with `--keep target|source|both`, "
            "or in resolved_conflicts."
        )
        super().__init__(
            "conflict_detected",
            f"{source_slug} and {slug} differ in {titles}. Nothing was merged.",
            details={"conflict_id": conflict_id},
            data={"conflict_id": conflict_id, "differences": differences},
            next_actions=[advice],
        )


def _difference(dispute: Dispute) -> dict[str, str]:
    return {
        "field": dispute.field or dispute.title,
        "target": clip(dispute.current, _QUOTED_CHARACTERS),
        "source": clip(dispute.proposed, _QUOTED_CHARACTERS),
    }
