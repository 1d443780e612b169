"""Archiving a source in a dossier that exists."""

from dossier_core.model.errors import invalid
from dossier_core.model.references import Ref
from dossier_core.model.result import Result
from dossier_core.service.candidates import link_candidates
from dossier_core.service.commit import Saved
from dossier_core.service.context import Context
from dossier_core.service.material import Material
from dossier_core.service.outcomes import LinkTargetNeeded
from dossier_core.service.saving import SaveRequest, save


def link(ctx: Context, ref: Ref, material: Material) -> Result[Saved]:
    """Archive a source in a dossier. Given none, it ranks the candidates and never picks one."""
    if not (material.file or material.text):
        raise invalid("There is nothing to link. Give a file or some text.")
    if not ref:
        raise LinkTargetNeeded(link_candidates(ctx, material))
    artifacts = material.artifacts(ctx)
    return save(ctx, ref, SaveRequest(artifacts=artifacts, event="link"))
