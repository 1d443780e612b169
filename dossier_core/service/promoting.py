"""Promoting a piece of work to a dossier of its own, unless it seems to have one."""

from dossier_core.model.result import Result
from dossier_core.service import sessions
from dossier_core.service.candidates import duplicates_of as duplicates_of
from dossier_core.service.candidates import duplicates_since, topic_ids
from dossier_core.service.candidates import link_candidates as link_candidates
from dossier_core.service.candidates import merge_candidates as merge_candidates
from dossier_core.service.commit import Saved
from dossier_core.service.context import Context
from dossier_core.service.creating import NewDossier, create
from dossier_core.service.linking import link as link
from dossier_core.service.material import Material as Material
from dossier_core.service.outcomes import Candidate as Candidate
from dossier_core.service.outcomes import LikelyDuplicates


def promote(
    ctx: Context,
    name: str,
    body: str | None = None,
    material: Material | None = None,
    lead: str = "",
    force: bool = False,
) -> Result[Saved]:
    """Create a dossier. Raises `LikelyDuplicates` if it looks like one that exists."""
    material = material or Material()
    _require_unicode(name)
    text = body or material.text
    checked: set[str] = set()
    if not force:
        # Before copying what may be a gigabyte, and before the lock that others wait for.
        checked = topic_ids(ctx)
        _refuse(name, duplicates_of(ctx, name, text))

    def require_none_made_meanwhile() -> None:
        if not force:
            _refuse(name, duplicates_since(ctx, name, text, checked))

    new = NewDossier(
        name=name,
        body=body or None,
        fields={"lead": lead},
        artifacts=material.artifacts(ctx),
        event="promote",
    )
    result = create(ctx, new, last_check=require_none_made_meanwhile)
    if sessions.binds_on_promoting(ctx):
        sessions.switch(ctx, result.data.slug)
        advice = "This session is now bound to it. dossier_session gives the guide to keeping it."
        return result._replace(next_actions=[advice])
    return result


def _refuse(name: str, duplicates: list[Candidate]) -> None:
    if duplicates:
        raise LikelyDuplicates(name, duplicates)


def _require_unicode(text: str) -> None:
    """Raises `UnicodeError` for bytes of a command line that were not UTF-8."""
    text.encode()
