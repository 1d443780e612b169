"""Handing a topic to a colleague."""

import click

from dossier_core.model.references import Ref
from dossier_core.model.result import Result
from dossier_core.service import delegating
from dossier_core.service.context import Context
from dossier_tui.cli.arguments import dossier_argument
from dossier_tui.cli.common import reporting


@click.command()
@dossier_argument
@reporting(lambda found: found.note)
def delegate(ctx: Context, dossier: Ref) -> Result[delegating.Delegation]:
    """Print the note that hands a topic to a colleague."""
    return delegating.delegate(ctx, dossier)
