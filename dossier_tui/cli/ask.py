"""`dossier ask`: what is needed, from whom, by when."""

import click

from dossier_core.model.ask import (
    DONE,
    DROPPED,
    OPEN,
    PROMISED,
    RAISED,
    AskRow,
    Reported,
    in_one_line,
)
from dossier_core.model.date_format import stored_day_text
from dossier_core.model.errors import invalid
from dossier_core.model.result import Result
from dossier_core.service.context import Context
from dossier_core.service.people import ask_reports, asks
from dossier_tui.cli.arguments import Decorator, complete_lead, complete_slug
from dossier_tui.cli.common import reporting
from dossier_tui.cli.printing import table

_COLUMNS = ("ID", "STATE", "FROM", "TO", "DUE", "PROMISED", "TOPIC", "ASK")
_ask_argument = click.argument("ask_id", metavar="ASK")


def _person_option(flag: str, name: str, help: str) -> Decorator:
    return click.option(
        flag, name, default="", metavar="PERSON", shell_complete=complete_lead, help=help
    )


def _topic_option(help: str) -> Decorator:
    return click.option(
        "--topic", default="", metavar="SLUG", shell_complete=complete_slug, help=help
    )


def _table(rows: list[Reported]) -> str:
    if not rows:
        return 'No asks. Add one with `dossier ask add "churn model" --from maya --due tue`.'
    cells = [
        (
            row["id"],
            row["state"],
            row["from"],
            row["to"],
            stored_day_text(row["due"]),
            stored_day_text(row["promised"]),
            row["topic"],
            row["text"],
        )
        for row in rows
    ]
    return table(_COLUMNS, cells)


def _reported(result: Result[AskRow]) -> Result[Reported]:
    return Result(result.data.reported(), result.warnings, result.next_actions)


@click.group()
def ask() -> None:
    """Keep track of what is needed, from whom, by when."""


@ask.command()
@click.argument("text")
@_person_option("--from", "giver", "Who owes it. Default: you.")
@_person_option("--to", "taker", "Who needs it. Default: you.")
@_topic_option("Default: it goes on the person's page.")
@click.option("--due", default="", metavar="DATE", help="When it is needed.")
@click.option("--unraised", is_flag=True, help="You have not asked them yet.")
@reporting(in_one_line, if_missing="create unless named")
def add(
    ctx: Context, text: str, giver: str, taker: str, topic: str, due: str, unraised: bool
) -> Result[Reported]:
    """Record something that a person owes you, or you them."""
    if not giver and not taker:
        raise invalid("Say who: --from PERSON if they owe it, --to PERSON if you do.")
    added = asks.add_ask(
        ctx, text, giver=giver, taker=taker, topic=topic, due=due, raised=not unraised
    )
    return _reported(added)


@ask.command()
@_person_option("--person", "person", "Only those from or to this person.")
@_topic_option("Only this topic's, even if it is private.")
@click.option("--all", "closed", is_flag=True, help="Include the done and the dropped.")
@reporting(_table)
def ls(ctx: Context, person: str, topic: str, closed: bool) -> Result[list[Reported]]:
    """List the open asks, the soonest first."""
    return ask_reports.report(ctx, person=person, topic=topic, closed=closed)


@ask.command("raise")
@_ask_argument
@reporting(in_one_line)
def raise_(ctx: Context, ask_id: str) -> Result[Reported]:
    """Record that you asked, or asked again, today."""
    return _reported(asks.set_state(ctx, ask_id, RAISED))


@ask.command()
@_ask_argument
@click.argument("day", metavar="DATE")
@reporting(in_one_line)
def promise(ctx: Context, ask_id: str, day: str) -> Result[Reported]:
    """Record the date that was promised. The due date stays."""
    return _reported(asks.set_state(ctx, ask_id, PROMISED, promised=day))


@ask.command()
@_ask_argument
@reporting(in_one_line)
def done(ctx: Context, ask_id: str) -> Result[Reported]:
    """Tick an ask: it was delivered."""
    return _reported(asks.set_state(ctx, ask_id, DONE))


@ask.command()
@_ask_argument
@reporting(in_one_line)
def drop(ctx: Context, ask_id: str) -> Result[Reported]:
    """Close an ask that is no longer needed."""
    return _reported(asks.set_state(ctx, ask_id, DROPPED))


@ask.command()
@_ask_argument
@reporting(in_one_line)
def reopen(ctx: Context, ask_id: str) -> Result[Reported]:
    """Put a closed ask back as it stood."""
    return _reported(asks.set_state(ctx, ask_id, OPEN))
