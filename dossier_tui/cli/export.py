"""Giving a topic to someone without Dossier."""

import click

from dossier_core.model.references import Ref
from dossier_core.model.result import Result
from dossier_core.service import exporting
from dossier_core.service.context import Context
from dossier_tui.cli.arguments import dossier_argument
from dossier_tui.cli.common import reporting


@click.command()
@dossier_argument
@click.option(
    "--format",
    "form",
    type=click.Choice(exporting.FORMATS, case_sensitive=False),
    default="md",
    help="Markdown (the default), or one self-contained HTML page.",
)
@click.option("--transcripts", is_flag=True, help="Quote the cited lines of transcripts too.")
@reporting(lambda exported: exported.content)
def export(ctx: Context, dossier: Ref, form: str, transcripts: bool) -> Result[exporting.Exported]:
    """Print a topic for someone without Dossier."""
    return exporting.export_topic(ctx, dossier, form=form, transcripts=transcripts)
