"""Putting a dossier out of the lists for a while."""

import click

from dossier_core.model.dates import in_full
from dossier_core.model.references import Ref
from dossier_core.model.result import Result
from dossier_core.service import snoozing
from dossier_core.service.context import Context
from dossier_core.service.snoozing import Snoozed
from dossier_tui.cli.arguments import dossier_argument
from dossier_tui.cli.common import reporting


def _snoozed_line(snoozed: Snoozed) -> str:
    if snoozed.until:
        return f"Snoozed {snoozed.slug} until {in_full(snoozed.until)}"
    if snoozed.was_until:
        return f"{snoozed.slug} is back in your lists"
    return f"{snoozed.slug} was not snoozed"


@click.command()
@dossier_argument
@click.argument("until", nargs=-1, required=True)
@reporting(_snoozed_line)
def snooze(ctx: Context, dossier: Ref, until: tuple[str, ...]) -> Result[Snoozed]:
    """Keep a dossier out of your lists until a date.

    UNTIL is a date such as mon, +2w or 2027-01-12, or off to bring it back now.
    """
    return snoozing.snooze_one(ctx, dossier, " ".join(until))
