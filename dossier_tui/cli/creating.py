"""Commands that create dossiers."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from dossier_core.model.result import Result
from dossier_core.service import promoting
from dossier_core.service.commit import Saved
from dossier_core.service.context import Context
from dossier_core.service.importing import report
from dossier_core.store.inputs import read_text
from dossier_tui.cli.arguments import FILE, lead_option
from dossier_tui.cli.common import reporting
from dossier_tui.cli.printing import say

_FILES_A_LINE = 250


@click.command()
@click.argument("name")
@click.option("--distilled", default="", metavar="TEXT", help="The distilled state.")
@click.option("--distilled-file", type=FILE, help="A file that holds the distilled state.")
@click.option("--from-file", type=FILE, help="A text file or a document to archive as a source.")
@lead_option("Who leads it.")
@click.option("--force", is_flag=True, help="Create it even if it looks like an existing dossier.")
@reporting(lambda saved: f"Created {saved.slug} ({saved.id})", if_missing="create")
def promote(
    ctx: Context,
    name: str,
    distilled: str,
    distilled_file: Path | None,
    from_file: Path | None,
    lead: str,
    force: bool,
) -> Result[Saved]:
    """Create a dossier."""
    if distilled and distilled_file:
        raise click.UsageError("Give --distilled or --distilled-file, not both.")
    body = distilled
    if distilled_file:
        body = read_text(distilled_file)
    material = promoting.Material(file=from_file)
    return promoting.promote(ctx, name, body, material, lead=lead, force=force)


def _import_summary(rows: list[report.Imported]) -> str:
    dry_run = click.get_current_context().params["dry_run"]
    text = report.summary(rows, dry_run=dry_run)
    if not dry_run and any(row.outcome == report.DISPUTED for row in rows):
        text += "\nSettle conflicts in the app, or see `dossier conflicts`."
    return text


@contextmanager
def _progress() -> Iterator[Callable[[int, int], None]]:
    """A bar on a terminal, gone at the end. Elsewhere, a line now and then."""
    from rich.console import Console  # slow to import, and `promote` needs none
    from rich.progress import BarColumn, MofNCompleteColumn, Progress

    if not sys.stderr.isatty():
        yield _say_progress
        return
    columns = ("Importing", BarColumn(), MofNCompleteColumn())
    with Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("", total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


def _say_progress(done: int, total: int) -> None:
    if done and done % _FILES_A_LINE == 0:
        say(f"Importing: {done} of {total}", err=True)


@click.command("import")
@click.argument("paths", metavar="PATH...", type=FILE, nargs=-1, required=True)
@lead_option("Who leads the topics that it makes.")
@click.option(
    "--exclude", metavar="GLOB", multiple=True, help="Skip such files or folders. Repeatable."
)
@click.option("--dry-run", is_flag=True, help="Say what it would do, and write nothing.")
@reporting(_import_summary, if_missing="create")
def import_(
    ctx: Context, paths: tuple[Path, ...], lead: str, exclude: tuple[str, ...], dry_run: bool
) -> Result[list[report.Imported]]:
    """Make dossiers of notes and documents, or bring them up to date."""
    from dossier_core.service.importing.running import ImportRequest, import_paths

    request = ImportRequest(paths=paths, lead=lead, exclude=exclude, dry_run=dry_run)
    with _progress() as progress:
        return import_paths(ctx, request, progress)
