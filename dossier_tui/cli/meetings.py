"""Commands for 1:1s and delegation."""

import click

from dossier_core.model.result import Result
from dossier_core.model.text import count
from dossier_core.model.wikilinks import unlinked
from dossier_core.service import briefing, meeting
from dossier_core.service.context import Context
from dossier_tui.cli.arguments import lead_argument, lead_option
from dossier_tui.cli.common import reporting
from dossier_tui.cli.delegation import delegate as delegate
from dossier_tui.cli.printing import local_time


@click.command()
@lead_option("A person's name, or part of it. Default: all topics.")
@click.option("--since", default="", metavar="DATE", help="Default: the last meeting, or 14 days.")
@reporting(lambda found: unlinked(found.markdown))
def brief(ctx: Context, lead: str, since: str) -> Result[briefing.Brief]:
    """Print the asks and topics to discuss with a person, as Markdown."""
    return briefing.brief(ctx, lead, since)


def _met_line(found: meeting.Met) -> str:
    if not found.last_met:
        return f"{found.lead}: no meeting on record"
    line = f"{found.lead}: last met {local_time(found.last_met)}"
    if not found.recap:
        return line
    return f"{line}\n\n{found.recap}"


@click.command()
@lead_argument
@click.option("--undo", is_flag=True, help="Go back to the meeting before.")
@reporting(_met_line)
def met(ctx: Context, lead: str, undo: bool) -> Result[meeting.Met]:
    """Mark a person as met, and print a recap. Their next brief starts from now."""
    return meeting.mark_met(ctx, lead, undo=undo)


def _renamed_line(renamed: meeting.Renamed) -> str:
    if not renamed.slugs:
        return f"Renamed to {renamed.lead}"
    topics = count(len(renamed.slugs), "topic")
    return f"{renamed.lead} now leads {topics}"


@click.command("rename-lead")
@lead_argument
@click.argument("new_name")
@reporting(_renamed_line)
def rename_lead(ctx: Context, lead: str, new_name: str) -> Result[meeting.Renamed]:
    """Rename a lead in every topic."""
    return meeting.rename_lead(ctx, lead, new_name)
