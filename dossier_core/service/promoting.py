"""Promoting: a conversation or a file becomes a dossier."""

from pathlib import Path
from typing import NamedTuple

from dossier_core.model.artifact import NewArtifact
from dossier_core.model.result import Result
from dossier_core.service import sessions
from dossier_core.service.commit import Saved
from dossier_core.service.context import Context
from dossier_core.service.creating import NewDossier, create, file_artifact


class Material(NamedTuple):
    """Sources to archive."""

    file: Path | None = None
    text: str = ""
    title: str = ""

    def artifacts(self, ctx: Context) -> list[NewArtifact]:
        origin = {"origin": f"session {ctx.session_id}" if ctx.session_id else f"text given through the {ctx.actor}"}
        pasted = NewArtifact(self.title or "Session content", self.text, "source_snapshot", "txt", origin)
        return [*([file_artifact(self.file, self.title)] if self.file else []), *([pasted] if self.text else [])]


def promote(
    ctx: Context,
    name: str,
    body: str | None = None,
    material: Material | None = None,
    lead: str = "",
    force: bool = False,
) -> Result[Saved]:
    artifacts = material.artifacts(ctx) if material else []
    result = create(ctx, NewDossier(name, body or None, {"lead": lead}, artifacts, "promote"))
    if ctx.session_id and not sessions.bound_id(ctx):
        sessions.switch(ctx, result.data.slug)
        advice = "This session is now bound to it. dossier_session gives the guide to keeping it."
        return result._replace(next_actions=[advice])
    return result
