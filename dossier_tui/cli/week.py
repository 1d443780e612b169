"""Commands for the day and the week."""

import click

from dossier_core.model.date_format import weekday_text
from dossier_core.model.result import Result
from dossier_core.model.today import Kind, Matter, Today, joined
from dossier_core.service.context import Context
from dossier_core.service.people import digest as digesting
from dossier_core.service.people import today as looking
from dossier_tui.cli.common import reporting

_MOST_LISTED = 15  # in a section


def _line(matter: Matter) -> str:
    """It ends with what another command would be given."""
    handle = matter.id
    if matter.kind in (Kind.TOPIC, Kind.CHANGE):
        handle = matter.topic
    return f"  {joined(matter.text, matter.detail)}  ({handle})"


def _day(found: Today) -> str:
    rows = [f"Today, {weekday_text(found.day)}"]
    for title, _label, matters in found.sections:
        rows += ["", title, *map(_line, matters[:_MOST_LISTED])]
        if len(matters) > _MOST_LISTED:
            rows.append(f"  …and {len(matters) - _MOST_LISTED:,} more; --json lists them all")
    if not found.sections:
        rows += ["", "Nothing needs you today."]
    return "\n".join(rows)


@click.command()
@reporting(_day)
def today(ctx: Context) -> Result[Today]:
    """Show what you owe, what is late, and what agents changed."""
    found = looking.today(ctx)
    is_read_by_a_program = click.get_current_context().params["as_json"] or ctx.session_id
    if not is_read_by_a_program:
        looking.mark_looked(ctx, found.data.as_of)
    return found


@click.command()
@click.option("--since", default="", metavar="DATE", help="Default: seven days ago.")
@reporting(lambda found: found.markdown)
def digest(ctx: Context, since: str) -> Result[digesting.Digest]:
    """Print the week on one page, as Markdown to send."""
    return digesting.digest(ctx, since)
