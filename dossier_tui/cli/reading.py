"""Commands that list and show dossiers."""

from pathlib import Path

import click

from dossier_core.model.arranging import SORTS
from dossier_core.model.date_format import stored_day_text
from dossier_core.model.fields import PRIORITY_NAMES, STATUSES, UNTRIAGED_LABEL
from dossier_core.model.references import Ref
from dossier_core.model.result import Result
from dossier_core.service import listing
from dossier_core.service.context import Context
from dossier_tui.cli.arguments import chosen_store, complete_word, lead_option, optional_dossier
from dossier_tui.cli.common import reporting
from dossier_tui.cli.printing import cell_texts, table, terminal_width


def _listing_text(rows: list[listing.Listed]) -> str:
    asked = click.get_current_context().params
    if not rows and asked["terms"]:
        return "No dossier matches. `--status all` includes finished ones."
    if not rows:
        advice = "`dossier promote NAME` creates one; `--status all` includes finished ones."
        return f"No dossiers to list in {chosen_store().home}. {advice}"
    header = ("SLUG", "PRIORITY", "STATUS", "LEAD", "DUE", "NAME", "NEXT ACTION")
    if not asked["sort"]:
        rows = sorted(rows, key=lambda row: not row.untriaged)
    cells = [_cells(row) for row in rows]
    room = terminal_width()
    if not room:
        return table(header, cells)
    from dossier_tui.cli.fitting import Column, fitted  # slow to import, and `--json` needs none

    slug, priority, status, lead, due, name, next_action = header
    columns = (
        Column(slug, least=room // 3),
        Column(priority),
        Column(status),
        Column(lead, least=max(8, room // 8), drop=1),
        Column(due),
        Column(name, least=24, drop=3),  # the slug says much the same
        Column(next_action, least=14, drop=2),
    )
    return fitted(columns, map(cell_texts, cells), room)


def _cells(row: listing.Listed) -> tuple[str | None, ...]:
    label: str = row.slug
    if row.private:
        label += " (private)"
    if row.shared_with:
        label += " (shared)"
    if row.snoozed_until:
        label += " (snoozed)"
    if row.conflicts:
        label += " (conflict)"
    priority = f"{row.priority_score} {PRIORITY_NAMES[row.priority_score]}"
    if row.untriaged:
        priority = UNTRIAGED_LABEL
    due = stored_day_text(row.due_date)
    return label, priority, row.status, row.lead, due, row.name, row.next_action


@click.command()
@click.argument(
    "terms",
    nargs=-1,
    metavar="[FILTER]...",
    shell_complete=complete_word("overdue", "blocked", "snoozed", "due:week"),
)
@click.option(
    "--status",
    default="",
    shell_complete=complete_word(*STATUSES, "all"),
    help=f"{', '.join(STATUSES)} or all. Default: the first three.",
)
@lead_option("A lead's name, or unassigned.")
@click.option(
    "--sort",
    default="",
    shell_complete=complete_word(*SORTS),
    help=f"{', '.join(SORTS)}. With a minus, as in -due, in reverse.",
)
@reporting(_listing_text, bare=True)
def ls(
    ctx: Context, terms: tuple[str, ...], status: str, lead: str, sort: str
) -> Result[list[listing.Listed]]:
    """List dossiers in priority order.

    FILTER is words and terms, all of which must hold: overdue, blocked, snoozed, due:week,
    lead:NAME, status:waiting, '#tag'.
    """
    return listing.list_dossiers(ctx, status, lead, query=" ".join(terms), sort=sort)


@click.command()
@optional_dossier
@reporting(str)
def path(ctx: Context, dossier: Ref) -> Result[Path]:
    """Print the folder of a dossier, or of the store."""
    return listing.path_of(ctx, dossier)
