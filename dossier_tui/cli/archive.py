"""Commands for searching and for sources."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from dossier_core.model.artifact import Artifact
from dossier_core.model.date_format import day_text
from dossier_core.model.errors import invalid
from dossier_core.model.references import Ref
from dossier_core.model.result import Result
from dossier_core.search.index import PROGRESS_STEP
from dossier_core.service import searching, sources
from dossier_core.service.context import Context
from dossier_tui.cli.arguments import FILE, dossier_argument, dossier_option, optional_dossier
from dossier_tui.cli.common import reporting
from dossier_tui.cli.printing import table

if TYPE_CHECKING:
    from dossier_core.service.commit import Saved

_MOST_BYTES_PRINTED = 16 << 20
_QUICK_TO_INDEX = 200  # folders, for which no progress is shown


def _hits_text(hits: list[searching.Hit]) -> str:
    if not hits:
        return "No hits."
    lines = []
    first_weak = next((hit for hit in hits if hit.weak), None)
    for hit in hits:
        if hit is first_weak:
            lines.append(f"── {searching.WEAK_HEADING} ──")
        if hit.citation:
            place = f"{hit.title} {hit.citation}"
        else:
            place = f"dossier.md:{hit.line_number}"
        if hit.by_meaning:
            place += " · by meaning"
        lines.append(f"{hit.slug} · {place}")
        lines.append(f"    {hit.snippet}")
    return "\n".join(lines)


def _show_progress(done: int, total: int) -> None:
    if total <= _QUICK_TO_INDEX or not sys.stderr.isatty():
        return
    is_last_report = total - done <= PROGRESS_STEP
    if is_last_report:
        line = " " * 40  # wipes the one before
    else:
        line = f"Indexing {done:,} of {total:,}"
    click.echo(f"{line}\r", nl=False, err=True)


@click.command(context_settings={"ignore_unknown_options": True, "help_option_names": ["--help"]})
@click.argument("words", metavar="QUERY", nargs=-1, required=True)
@dossier_option("Search only this dossier.")
@click.option("--limit", type=click.IntRange(1), default=20, show_default=True)
@reporting(_hits_text, bare=True)
def search(
    ctx: Context, words: tuple[str, ...], dossier: Ref, limit: int
) -> Result[list[searching.Hit]]:
    """Search names, fields, states and sources."""
    return searching.search(ctx, " ".join(words), ref=dossier, limit=limit, progress=_show_progress)


def _sources_text(found: list[Artifact] | sources.Excerpt | sources.Original) -> str:
    if isinstance(found, sources.Original):
        return str(found.path)
    if isinstance(found, sources.Excerpt):
        return found.content
    if not found:
        return "No sources. `dossier link` adds one."
    rows = []
    for source in found:
        day = day_text(source.captured_at.astimezone().date())
        rows.append((source.id, source.type, day, source.title, source.origin))
    return table(("ID", "TYPE", "DATE", "TITLE", "ORIGIN"), rows)


@click.command()
@dossier_argument
@click.argument("name", metavar="[ARTIFACT]", default="")
@click.option("--lines", default="", metavar="A-B")
@click.option("--original", is_flag=True, help="Print the path of the document that was kept.")
@reporting(_sources_text)
def artifact(
    ctx: Context, dossier: Ref, name: str, lines: str, original: bool = False
) -> Result[list[Artifact]] | Result[sources.Excerpt] | Result[sources.Original]:
    """List a dossier's sources, or read one by id or citation."""
    if original and not name:
        raise invalid("Say which source's original, by its id or a citation.")
    if original:
        return sources.original_of(ctx, dossier, name)
    if name:
        return sources.read_source(ctx, dossier, name, lines, _MOST_BYTES_PRINTED)
    return sources.list_sources(ctx, dossier)


def _linked_line(saved: Saved) -> str:
    return f"Linked to {saved.slug}. Cite it as [src:{saved.artifact_ids[0]}]"


@click.command()
@optional_dossier
@click.option(
    "--from-file",
    type=FILE,
    required=True,
    help="Text, PDF, Word, HTML, .eml, subtitles or a Slack export; - reads standard input.",
)
@click.option("--title", default="")
@reporting(_linked_line)
def link(ctx: Context, dossier: Ref, from_file: Path, title: str) -> Result[Saved]:
    """Archive a file in a dossier; given none, suggest which."""
    from dossier_core.service import promoting  # `search` has no time to spare for it

    return promoting.link(ctx, dossier, promoting.Material(file=from_file, title=title))
