"""Commands that create dossiers."""

from pathlib import Path

import click

from dossier_core.model.result import Result
from dossier_core.service import creating, promoting
from dossier_core.service.commit import Saved
from dossier_core.service.context import Context
from dossier_core.store.inputs import read_text
from dossier_tui.cli.arguments import FILE, lead_option
from dossier_tui.cli.common import reporting


@click.command()
@click.argument("name")
@click.option("--distilled", default="", metavar="TEXT", help="The distilled state.")
@click.option("--distilled-file", type=FILE, help="A file that holds the distilled state.")
@click.option("--from-file", type=FILE, help="A text file to archive as a source.")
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


def _imported_text(files: list[creating.Imported]) -> str:
    return "\n".join(f"{file.path} → {file.slug} ({file.outcome})" for file in files)


@click.command("import")
@click.argument("paths", metavar="PATH...", type=FILE, nargs=-1, required=True)
@lead_option("Who leads it.")
@reporting(_imported_text, if_missing="create")
def import_(ctx: Context, paths: tuple[Path, ...], lead: str) -> Result[list[creating.Imported]]:
    """Make dossiers of Markdown files, or of folders of them."""
    return creating.import_files(ctx, paths, lead)
