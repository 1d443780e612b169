"""Handing a topic to a colleague, and taking in their reply."""

import sys

import click

from dossier_core.model.errors import invalid
from dossier_core.model.references import Ref
from dossier_core.model.result import Result
from dossier_core.service import delegating
from dossier_core.service.context import Context
from dossier_core.service.people.replying import Reply, record_reply, understand_reply
from dossier_core.store import inputs
from dossier_tui.cli.arguments import dossier_argument
from dossier_tui.cli.common import reporting
from dossier_tui.cli.printing import say


def _show(found: delegating.Delegation | Reply) -> str:
    if isinstance(found, delegating.Delegation):
        return found.note
    if not found.artifact_id:
        return "Nothing was saved."
    if found.ask_id:
        return f"Archived the reply as {found.artifact_id}. The ask is {found.ask_id}."
    return f"Archived the reply as {found.artifact_id}. If they did accept, add `--promised DATE`."


@click.command()
@dossier_argument
@click.option("--reply", is_flag=True, help="Record their reply, read from standard input.")
@click.option("--promised", default="", metavar="DATE", help="The reply accepts, for this day.")
@click.option("--dry-run", is_flag=True, help="Only show how the reply is understood.")
@click.option("-y", "--yes", is_flag=True, help="Record the reply without asking.")
@reporting(_show)
def delegate(
    ctx: Context, dossier: Ref, reply: bool, promised: str, dry_run: bool, yes: bool
) -> Result[delegating.Delegation] | Result[Reply]:
    """Print the note that hands a topic to a colleague."""
    if not reply:
        if promised or dry_run or yes:
            raise invalid("--promised, --dry-run and --yes go with --reply.")
        return delegating.delegate(ctx, dossier)
    if sys.stdin.isatty():
        say("Paste their reply, then press ctrl+d on a line of its own.", err=True)
    understood = understand_reply(ctx, dossier, inputs.read_text(inputs.STDIN), promised=promised)
    say(understood.data.describe(), err=True)
    if dry_run or not (yes or _is_confirmed()):
        return understood
    return record_reply(ctx, understood.data)


def _is_confirmed() -> bool:
    """The key is read from the terminal itself, since standard input held the reply."""
    if not sys.stderr.isatty():
        return True
    say("Record it? [y/N]", err=True)
    return click.getchar().lower() == "y"
