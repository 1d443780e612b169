"""Files and pasted text on their way into a dossier's archive."""

from pathlib import Path
from typing import NamedTuple

from dossier_core.model import limits
from dossier_core.model.artifact import NewArtifact, format_of
from dossier_core.service.context import Context
from dossier_core.store import inputs

_SAMPLE = 20_000  # characters of a source that say what it is about


class Material(NamedTuple):
    """Sources to archive."""

    file: Path | None = None
    text: str = ""
    title: str = ""

    def artifacts(self, ctx: Context) -> list[NewArtifact]:
        artifacts = []
        if self.file:
            artifacts.append(file_artifact(self.file, self.title))
        if self.text:
            artifacts.append(_pasted_artifact(ctx, self.text, self.title))
        return artifacts

    def sample(self) -> str:
        """Enough of it to tell what it is about."""
        start_of_file = ""
        if self.file:
            pieces = inputs.stream_text(self.file, limits.ARTIFACT, "binary_artifact_unsupported")
            start_of_file = next(pieces, "")
        return "\n".join([self.title, self.text[:_SAMPLE], start_of_file[:_SAMPLE]])


def file_artifact(path: Path, title: str = "") -> NewArtifact:
    if path == inputs.STDIN:
        name = origin = "standard input"
    else:
        name = path.name
        origin = str(path.absolute())
    return NewArtifact(
        title=title or name,
        content=path,
        type="file_snapshot",
        content_format=format_of(name),
        provenance={"origin": origin},
    )


def _pasted_artifact(ctx: Context, text: str, title: str) -> NewArtifact:
    if ctx.session_id:
        origin = f"session {ctx.session_id}"
    else:
        origin = f"text given through the {ctx.actor}"
    return NewArtifact(
        title=title or "Session content",
        content=text,
        type="source_snapshot",
        content_format="txt",
        provenance={"origin": origin},
    )
