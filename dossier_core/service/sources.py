"""Reading a dossier's archive."""

from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from dossier_core.model import citations
from dossier_core.model.artifact import Artifact
from dossier_core.model.citations import Citation
from dossier_core.model.errors import DossierError, invalid
from dossier_core.model.references import Ref
from dossier_core.model.result import Result
from dossier_core.model.text import count
from dossier_core.service.context import Context
from dossier_core.store.artifact_file import Stored
from dossier_core.store.folder import Folder

_BYTES_PER_READ = 80_000


class Excerpt(NamedTuple):
    content: str
    first_line: int
    last_line: int
    total_lines: int
    citation: str
    slug: str
    id: str
    type: str
    title: str
    content_format: str
    captured_at: datetime
    provenance: dict[str, str]
    size_bytes: int
    path: Path


def list_sources(ctx: Context, ref: Ref) -> Result[list[Artifact]]:
    return Result(*ctx.store.locate(ref, by_name=True).archive.all())


def _find(ctx: Context, ref: Ref, artifact_id: str) -> tuple[Folder, Stored]:
    """A citation does not name its dossier, so with no `ref` every archive is tried."""
    if ref:
        folders = iter([ctx.store.locate(ref, by_name=True)])
    else:
        folders = (ctx.store.folder(row.folder) for row in ctx.store.catalog.snapshot().rows)
    for folder in folders:
        if stored := folder.archive.find(artifact_id):
            return folder, stored
    raise DossierError(
        "not_found", f'There is no artifact "{artifact_id}"{f" in {ref}" if ref else ""}.'
    )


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
    wanted = (
        citations.parse(artifact) if "#L" in artifact or "src:" in artifact else Citation(artifact)
    )
    first, last = (
        citations.parse_lines(lines)
        if lines
        else (1 if wanted.first is None else wanted.first, wanted.last)
    )
    folder, stored = _find(ctx, ref, wanted.artifact_id)
    total = stored.total_lines()
    if not 1 <= first <= max(total, 1) or (last is not None and last < first):
        raise invalid(
            f'Those lines are not in "{stored.artifact.title}", which has {count(total, "line")}.'
        )
    rows, cut = stored.read_lines(first, last, budget)
    mid_line = cut and not rows[-1].endswith("\n")
    if mid_line and longest_line > budget:
        rows, mid_line = stored.read_lines(first, first, longest_line)
    end = first + len(rows) - 1
    warnings, next_actions = [], []
    if mid_line:
        warnings.append(
            f"Line {end} is too long to show whole. All of it is in {stored.artifact.path}."
        )
    if cut and end < (stop := min(last or total, total)):
        warnings.append(f"These are lines {first}-{end} of {total:,}.")
        next_actions.append(f'Read on with lines "{end + 1}-{stop}".')
    elif last and last > total:
        warnings.append(f"The artifact ends at line {total}.")
    citation = str(
        Citation(stored.artifact.id, first, end) if rows else Citation(stored.artifact.id)
    )
    excerpt = Excerpt._make(
        ("".join(rows), first, end, total, citation, folder.slug, *stored.artifact)
    )
    return Result(excerpt, warnings, next_actions)


def read_around(ctx: Context, ref: Ref, artifact_id: str, line: int, before: int = 200) -> Excerpt:
    """A stretch of an artifact that holds this line, or its end if it is shorter."""
    line = max(1, min(line, _find(ctx, ref, artifact_id)[1].total_lines()))
    excerpt = read_source(
        ctx, ref, artifact_id, f"{max(1, line - before)}-{line + 2000}", 400_000
    ).data
    return (
        excerpt
        if excerpt.last_line >= line or not before
        else read_around(ctx, ref, artifact_id, line, 0)
    )
