"""What leaves the store for other people: a whole topic, or a brief or a note as a file."""

import re
from pathlib import Path
from typing import NamedTuple

from dossier_core.model.artifact import Artifact
from dossier_core.model.citations import Citation, without_citations
from dossier_core.model.dates import local_day
from dossier_core.model.errors import DossierError, invalid
from dossier_core.model.export import Paper, Source, as_markdown, paper
from dossier_core.model.fields import choice
from dossier_core.model.notices import Notice
from dossier_core.model.references import Ref, Slug
from dossier_core.model.result import Result
from dossier_core.model.text import count
from dossier_core.resources import asset
from dossier_core.service.context import Context
from dossier_core.service.screening import Screen
from dossier_core.store import files
from dossier_core.store.archive import Archive
from dossier_core.store.artifact_file import Stored
from dossier_core.store.document import Document

FORMATS = ("md", "html")
_QUOTED_BYTES = 20_000
_WEB_ADDRESS = re.compile(r"https?://[^\s<>]+", re.IGNORECASE)


class Exported(NamedTuple):
    slug: Slug
    format: str
    content: str
    unquoted_transcripts: int  # citations whose lines were left out


def export(ctx: Context, typed: str, text: str) -> Path:
    """Write text to a new file, at the path that was typed."""
    path = ctx.path(typed.strip())
    if path.exists():
        raise invalid(f"{path} exists already. Give another name.")
    files.write(path, text)
    return path


def refuse_private(document: Document, slug: Slug, *, what: str) -> None:
    if document.private:
        raise invalid(
            f"{slug} is private, so it has no {what}. "
            f"To change that, press `V` on it in the app or run `dossier private {slug} off`."
        )


def export_topic(
    ctx: Context, ref: Ref, *, form: str = "md", transcripts: bool = False
) -> Result[Exported]:
    """A topic for someone without Dossier. Transcripts are quoted only if asked for."""
    form = choice("format", form, FORMATS)
    folder = ctx.store.locate(ref, by_name=True)
    document = folder.read()
    refuse_private(document, folder.slug, what="export")
    quoting = _Quoting(ctx, folder.archive, transcripts=transcripts)
    written = paper(document.fields, document.body, day=ctx.store.today(), look_up=quoting.source)
    exported = Exported(
        slug=folder.slug,
        format=form,
        content=_rendered(written, form),
        unquoted_transcripts=quoting.unquoted,
    )
    return Result(exported, quoting.warnings())


def _rendered(written: Paper, form: str) -> str:
    if form == "md":
        return as_markdown(written)
    from dossier_core.model.export_html import as_html  # its parser is slow to import

    return as_html(written, style=asset("export/page.css"))


class _Quoting:
    """Looks citations up, and then has warnings about what it could not quote."""

    def __init__(self, ctx: Context, archive: Archive, *, transcripts: bool) -> None:
        self._archive = archive
        self._transcripts = transcripts
        # The sender has read the topic, but perhaps never the lines that it cites.
        self._screen = Screen(ctx, captured=True)
        self._dead: list[Notice] = []
        self.unquoted = 0

    def source(self, citation: Citation | None) -> Source:
        if not citation:
            return self._missing("A citation is mistyped.")
        fault = self._archive.fault_in(citation)
        if fault:
            return self._missing(f"{citation} does not resolve: {fault}.")
        stored = self._archive.find(citation.artifact_id)
        assert stored, "a citation without a fault has an artifact"
        try:
            return self._quoted(stored, citation)
        except DossierError as error:
            return self._missing(error.message)

    def _missing(self, cause: str) -> Source:
        self._dead.append(Notice("dead_citation", cause))
        remark = "This citation is dead: what it names was not found in the archive."
        return Source(title="Missing source", remark=remark)

    def _quoted(self, stored: Stored, citation: Citation) -> Source:
        artifact = stored.artifact
        detail = f"{_span(citation)}, saved {local_day(artifact.captured_at)}"
        if artifact.type == "transcript" and not self._transcripts:
            if citation.first is not None:
                self.unquoted += 1
            return Source(title="A session's transcript", detail=detail, remark="Not quoted.")
        source = Source(
            title=self._outward(artifact.title).strip() or "Untitled",
            detail=detail,
            url=self._outward(_web_address(artifact)),
        )
        if citation.first is None:
            return source
        rows, was_cut = stored.read_lines(citation.first, citation.last, _QUOTED_BYTES)
        if was_cut:
            source = source._replace(remark="The passage is long, and only its start is quoted.")
        return source._replace(quote=self._outward("".join(rows)).strip("\n"))

    def _outward(self, text: str) -> str:
        return without_citations(self._screen.text(text))

    def warnings(self) -> list[Notice]:
        warnings = [*self._dead, *self._screen.warnings("the footnotes")]
        if self.unquoted:
            passages = count(self.unquoted, "cited passage")
            message = f"Left out {passages} of transcripts, which `--transcripts` quotes."
            warnings.append(Notice("left_out", message))
        return warnings


def _span(citation: Citation) -> str:
    if citation.first is None:
        return "cited as a whole"
    if citation.first == citation.last:
        return f"line {citation.first}"
    return f"lines {citation.first}–{citation.last}"


def _web_address(artifact: Artifact) -> str:
    """Any other origin is a path or a session on the sender's machine."""
    origins = (artifact.provenance.get("url", ""), artifact.origin)
    return next((origin for origin in origins if _WEB_ADDRESS.fullmatch(origin)), "")
