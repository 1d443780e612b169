"""Commands that list and show dossiers."""

from pathlib import Path

import click

from dossier_core.model.fields import PRIORITY_NAMES, STATUSES, UNTRIAGED_LABEL
from dossier_core.model.references import Ref
from dossier_core.model.result import Result
from dossier_core.service import listing
from dossier_core.service.context import Context
from dossier_tui.cli.arguments import chosen_store, complete_word, lead_option, optional_dossier
from dossier_tui.cli.common import reporting
from dossier_tui.cli.printing import table


def _listing_text(rows: list[listing.Listed]) -> str:
    if not rows:
        advice = "`dossier promote NAME` creates one; `--status all` includes finished ones."
        return f"No dossiers to list in {chosen_store().home}. {advice}"
    header = ("SLUG", "PRIORITY", "STATUS", "LEAD", "DUE", "NAME", "NEXT ACTION")
    new_first = sorted(rows, key=lambda row: not row.untriaged)
    return table(header, [_cells(row) for row in new_first])


def _cells(row: listing.Listed) -> tuple[str | None, ...]:
    label: str = row.slug
    if row.private:
        label += " (private)"
    if row.shared_with:
        label += " (shared)"
    if row.conflicts:
        label += " (conflict)"
    priority = f"{row.priority_score} {PRIORITY_NAMES[row.priority_score]}"
    if row.untriaged:
        priority = UNTRIAGED_LABEL
    return label, priority, row.status, row.lead, row.due_date, row.name, row.next_action


@click.command()
@click.option(
    "--status",
    default="",
    shell_complete=complete_word(*STATUSES, "all"),
    help=f"{', '.join(STATUSES)} or all. Default: the first three.",
)
@lead_option("A lead's name, or unassigned.")
@reporting(_listing_text, bare=True)
def ls(ctx: Context, status: str, lead: str) -> Result[list[listing.Listed]]:
    """List dossiers in priority order."""
    return listing.list_dossiers(ctx, status, lead)


@click.command()
@optional_dossier
@reporting(str)
def path(ctx: Context, dossier: Ref) -> Result[Path]:
    """Print the folder of a dossier, or of the store."""
    return listing.path_of(ctx, dossier)
