"""Reading a dossier's archive."""

from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from dossier_core.model import citations
from dossier_core.model.artifact import Artifact
from dossier_core.model.citations import Citation
from dossier_core.model.errors import DossierError, invalid
from dossier_core.model.notices import Notice
from dossier_core.model.references import Ref, Slug
from dossier_core.model.result import Result
from dossier_core.model.text import count
from dossier_core.service.context import Context
from dossier_core.store.artifact_file import Stored
from dossier_core.store.folder import Folder

_BYTES_PER_READ = 80_000
# How much `read_around` takes in.
_LINES_AFTER = 2000
_BYTES_AROUND = 400_000


class Excerpt(NamedTuple):
    content: str
    first_line: int
    last_line: int
    total_lines: int
    citation: str
    slug: Slug
    id: str
    type: str
    title: str
    content_format: str
    captured_at: datetime
    provenance: dict[str, str]
    size_bytes: int
    path: Path
    original: Path | None = None  # the document that it is the text of


def list_sources(ctx: Context, ref: Ref) -> Result[list[Artifact]]:
    artifacts, unreadable = ctx.store.locate(ref, by_name=True).archive.all()
    return Result(artifacts, warnings=unreadable)


def _folders_to_try(ctx: Context, ref: Ref) -> Iterator[Folder]:
    """A citation does not name its dossier, so with no `ref` every archive is tried."""
    if ref:
        yield ctx.store.locate(ref, by_name=True)
        return
    for row in ctx.store.catalog.snapshot().rows:
        yield ctx.store.folder(row.folder)


def _find(ctx: Context, ref: Ref, artifact_id: str) -> tuple[Folder, Stored]:
    for folder in _folders_to_try(ctx, ref):
        stored = folder.archive.find(artifact_id)
        if stored:
            return folder, stored
    for folder in _folders_to_try(ctx, ref):
        if artifact_id in folder.archive.held_back():
            message = f"The source {artifact_id} was held back by the teammate who cited it."
            raise DossierError("not_found", message, details={"held_back": True})
    where = f" in {ref}" if ref else ""
    raise DossierError("not_found", f'There is no artifact "{artifact_id}"{where}.')


def _as_citation(artifact: str) -> Citation:
    if "#L" in artifact or "src:" in artifact:
        return citations.parse(artifact)
    return Citation(artifact)


def _line_range(citation: Citation, lines: str) -> tuple[int, int | None]:
    """The first and the last line. Those that were typed outrank the citation's."""
    if lines:
        return citations.parse_lines(lines)
    if citation.first is None:
        return 1, citation.last
    return citation.first, citation.last


def read_source(
    ctx: Context,
    ref: Ref,
    artifact: str,
    lines: str = "",
    budget: int = _BYTES_PER_READ,
    longest_line: int = 0,
) -> Result[Excerpt]:
    """Lines of an artifact, named by its id or by a citation.

    A long range is cut, and the rest is offered. A first line that is over the budget is still
    read whole if it is within `longest_line` bytes.
    """
    wanted = _as_citation(artifact)
    first, last = _line_range(wanted, lines)
    folder, stored = _find(ctx, ref, wanted.artifact_id)
    total = stored.total_lines()
    starts_within = 1 <= first <= max(total, 1)
    is_backwards = last is not None and last < first
    if is_backwards or not starts_within:
        title = stored.artifact.title
        raise invalid(f'Those lines are not in "{title}", which has {count(total, "line")}.')

    rows, was_cut = stored.read_lines(first, last, budget)
    ends_mid_line = was_cut and not rows[-1].endswith("\n")
    if ends_mid_line and longest_line > budget:
        rows, ends_mid_line = stored.read_lines(first, first, longest_line)
    excerpt = _excerpt(folder, stored, rows, first=first, total=total)

    last_read = excerpt.last_line
    last_wanted = min(last or total, total)
    warnings = []
    next_actions = []
    if ends_mid_line:
        message = f"Line {last_read} is too long to show whole. All of it is in {excerpt.path}."
        warnings.append(Notice("cut", message))
    if was_cut and last_read < last_wanted:
        warnings.append(Notice("more", f"These are lines {first}-{last_read} of {total:,}."))
        next_actions.append(f'Read on with lines "{last_read + 1}-{last_wanted}".')
    elif last and last > total:
        warnings.append(Notice("not_found", f"The artifact ends at line {total}."))
    return Result(excerpt, warnings, next_actions)


def _excerpt(folder: Folder, stored: Stored, rows: list[str], *, first: int, total: int) -> Excerpt:
    artifact = stored.artifact
    last = first + len(rows) - 1
    if rows:
        citation = Citation(artifact.id, first=first, last=last)
    else:
        citation = Citation(artifact.id)
    return Excerpt(
        content="".join(rows),
        first_line=first,
        last_line=last,
        total_lines=total,
        citation=str(citation),
        slug=folder.slug,
        id=artifact.id,
        type=artifact.type,
        title=artifact.title,
        content_format=artifact.content_format,
        captured_at=artifact.captured_at,
        provenance=dict(artifact.provenance),
        size_bytes=artifact.size_bytes,
        path=artifact.path,
        original=stored.original(),
    )


class Original(NamedTuple):
    id: str
    path: Path


def original_of(ctx: Context, ref: Ref, artifact: str) -> Result[Original]:
    """The kept document whose text an artifact is, named by its id or by a citation."""
    _folder, stored = _find(ctx, ref, _as_citation(artifact).artifact_id)
    path = stored.original()
    if path:
        return Result(Original(id=stored.artifact.id, path=path))
    if stored.original_name:
        cause = "It was redacted or removed, is too large to sync, or a teammate held it back."
    else:
        cause = "Only a document has one, unless it held a secret that was masked."
    raise DossierError("not_found", f'"{stored.artifact.title}" has no original here. {cause}')


def read_around(ctx: Context, ref: Ref, artifact_id: str, line: int, before: int = 200) -> Excerpt:
    """A stretch of an artifact that holds this line, or its end if it is shorter."""
    _folder, stored = _find(ctx, ref, artifact_id)
    line = max(1, min(line, stored.total_lines()))
    first = max(1, line - before)
    lines = f"{first}-{line + _LINES_AFTER}"
    excerpt = read_source(ctx, ref, artifact_id, lines, budget=_BYTES_AROUND).data
    if before and excerpt.last_line < line:  # the lines before it used up the budget
        return read_around(ctx, ref, artifact_id, line, before=0)
    return excerpt
