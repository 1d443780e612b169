"""Commands for a dossier's history."""

import click

from dossier_core.model.date_format import change_text
from dossier_core.model.references import Ref
from dossier_core.model.result import Result
from dossier_core.service import history as use_cases
from dossier_core.service.commit import Saved
from dossier_core.service.context import Context
from dossier_tui.cli.arguments import dossier_argument
from dossier_tui.cli.common import reporting
from dossier_tui.cli.editing import saved_line
from dossier_tui.cli.printing import local_time, table


def _timeline_text(events: list[use_cases.Event]) -> str:
    rows = []
    for event in events:
        short_revision = event.revision[:12]
        changes = "; ".join(map(change_text, event.changes))
        rows.append((short_revision, local_time(event.ts), event.who, changes))
    return table(("REVISION", "WHEN", "WHO", "WHAT"), rows)


@click.command()
@dossier_argument
@click.option("--limit", type=click.IntRange(1), default=50, show_default=True)
@reporting(_timeline_text)
def history(ctx: Context, dossier: Ref, limit: int) -> Result[list[use_cases.Event]]:
    """Show who changed what and when, newest first."""
    return use_cases.timeline(ctx, dossier, limit)


@click.command()
@dossier_argument
@click.argument("start", metavar="[REV", required=False)
@click.argument("end", metavar="[REV]]", default="current")
@reporting(lambda found: found.diff or "No difference.")
def diff(ctx: Context, dossier: Ref, start: str | None, end: str) -> Result[use_cases.Diff]:
    """Show the last change, or the change between revisions."""
    return use_cases.diff(ctx, dossier, start, end)


@click.command()
@dossier_argument
@click.argument("revision", metavar="REV")
@reporting(saved_line)
def restore(ctx: Context, dossier: Ref, revision: str) -> Result[Saved]:
    """Save an earlier revision as a new one."""
    return use_cases.restore(ctx, dossier, revision)
