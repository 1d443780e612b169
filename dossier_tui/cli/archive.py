"""Commands for searching and for sources."""

import sys
from pathlib import Path

import click

from dossier_core.model.artifact import Artifact
from dossier_core.model.result import Result
from dossier_core.service import promoting, searching, sources
from dossier_core.service.commit import Saved
from dossier_core.service.context import Context
from dossier_tui.cli.arguments import FILE, dossier_argument, dossier_option, optional_dossier
from dossier_tui.cli.common import reporting
from dossier_tui.cli.printing import table


def _hits(hits: list[searching.Hit]) -> str:
    places = (
        f"{hit.title} {hit.citation}" if hit.citation else f"dossier.md:{hit.line_number}"
        for hit in hits
    )
    return (
        "\n".join(
            f"{hit.slug} · {at}\n    {hit.snippet}" for hit, at in zip(hits, places, strict=True)
        )
        or "No hits."
    )


def _progress(done: int, total: int) -> None:
    if total > 200 and sys.stderr.isatty():
        click.echo(
            f"Indexing {done:,} of {total:,}\r" if total - done > 20 else f"{'':40}\r",
            nl=False,
            err=True,
        )


@click.command(context_settings={"ignore_unknown_options": True, "help_option_names": ["--help"]})
@click.argument("words", metavar="QUERY", nargs=-1, required=True)
@dossier_option("Search only this dossier.")
@click.option("--limit", type=click.IntRange(1), default=20, show_default=True)
@reporting(_hits, bare=True)
def search(
    ctx: Context, words: tuple[str, ...], dossier: str, limit: int
) -> Result[list[searching.Hit]]:
    """Search names, fields, states and sources."""
    return searching.search(ctx, " ".join(words), dossier, limit, progress=_progress)


def _sources(found: list[Artifact] | sources.Excerpt) -> str:
    if isinstance(found, sources.Excerpt):
        return found.content
    rows = [(a.id, a.type, f"{a.captured_at.astimezone():%F}", a.title, a.origin) for a in found]
    return (
        table(("ID", "TYPE", "DATE", "TITLE", "ORIGIN"), rows)
        if rows
        else "No sources. `dossier link` adds one."
    )


@click.command()
@dossier_argument
@click.argument("name", metavar="[ARTIFACT]", default="")
@click.option("--lines", default="", metavar="A-B")
@reporting(_sources)
def artifact(
    ctx: Context, dossier: str, name: str, lines: str
) -> Result[list[Artifact]] | Result[sources.Excerpt]:
    """List a dossier's sources, or read one by id or citation."""
    return (
        sources.read_source(ctx, dossier, name, lines, 16 << 20)
        if name
        else sources.list_sources(ctx, dossier)
    )


@click.command()
@optional_dossier
@click.option(
    "--from-file",
    type=FILE,
    required=True,
    help="The text file to archive; - reads standard input.",
)
@click.option("--title", default="")
@reporting(lambda saved: f"Linked to {saved.slug}. Cite it as [src:{saved.artifact_ids[0]}]")
def link(ctx: Context, dossier: str, from_file: Path, title: str) -> Result[Saved]:
    """Archive a file in a dossier; given none, suggest which."""
    return promoting.link(ctx, dossier, promoting.Material(from_file, title=title))
