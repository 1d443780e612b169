"""Files and pasted text on their way into a dossier's archive."""

from pathlib import Path
from typing import NamedTuple

from dossier_core import extract
from dossier_core.extract import unreadable
from dossier_core.model import limits
from dossier_core.model.artifact import NewArtifact, format_of
from dossier_core.model.errors import DossierError
from dossier_core.service.context import Context
from dossier_core.store import inputs

_SAMPLE = 20_000  # characters of a source that say what it is about
_MEANT_AS_TEXT = (".txt", ".md", ".markdown", ".json", ".csv", ".tsv", ".log")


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
        if self.file and _is_document(self.file):
            document = extract.read(self.file)
            start_of_file = f"{document.title}\n{document.text[:_SAMPLE]}"
        elif self.file:
            _refuse_unreadable_kind(self.file)
            pieces = inputs.stream_text(self.file, limits.ARTIFACT, "binary_artifact_unsupported")
            start_of_file = next(pieces, "")
        return "\n".join([self.title, self.text[:_SAMPLE], start_of_file[:_SAMPLE]])


def _is_document(path: Path) -> bool:
    return path != inputs.STDIN and extract.has_reader(path)


def _refuse_unreadable_kind(path: Path) -> None:
    """A spreadsheet or a picture is called what it is, unless it is text after all."""
    if path == inputs.STDIN or path.suffix.lower() in _MEANT_AS_TEXT or not path.is_file():
        return
    try:
        next(inputs.stream_text(path, limits.ARTIFACT, "binary_artifact_unsupported"), "")
    except DossierError as error:
        if error.code == "binary_artifact_unsupported":
            raise unreadable.unknown_kind(path) from None
        raise


def file_artifact(path: Path, title: str = "") -> NewArtifact:
    """A text file as it is, or a document's text with the document as its original."""
    as_it_is = _snapshot(path, title)
    if not _is_document(path):
        _refuse_unreadable_kind(path)
        return as_it_is
    document = extract.read(path)
    return as_it_is._replace(
        title=title or document.title.strip() or as_it_is.title,
        content=document.text,
        content_format="markdown",
        original=path,
        warnings=document.warnings,
    )


def attachment_artifact(path: Path, title: str = "") -> NewArtifact:
    """A file with no text to read, such as a picture: the original, under a line that names it."""
    inputs.refuse_private_note(path)
    inputs.require_file(path, limits.ARTIFACT)
    return _snapshot(path, title)._replace(
        content=f"{path.name} has no text that Dossier reads. Open its original.\n",
        content_format="txt",
        original=path,
    )


def _snapshot(path: Path, title: str) -> NewArtifact:
    if path == inputs.STDIN:
        name = origin = "standard input"
    else:
        name = path.absolute().name
        origin = str(path.absolute())
    return NewArtifact(
        title=title or name,
        content=path,
        type="file_snapshot",
        content_format=format_of(name),
        provenance={"origin": origin},
        once=True,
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
