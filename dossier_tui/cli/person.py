"""`dossier person`."""

from collections.abc import Sequence

import click

from dossier_core.model.date_format import day_text
from dossier_core.model.dates import local_day
from dossier_core.model.result import Result
from dossier_core.service.context import Context
from dossier_core.service.people import persons
from dossier_core.service.people.persons import Person
from dossier_tui.cli.arguments import complete_lead
from dossier_tui.cli.common import reporting
from dossier_tui.cli.printing import table


@click.group()
def person() -> None:
    """Keep a page for each person: an agenda, asks, and notes on working with them."""


@person.command()
@click.argument("name")
@click.option("--alias", "aliases", multiple=True, help="Another name for them. Repeatable.")
@click.option("--timezone", default="", metavar="ZONE", help="Europe/Berlin, Tokyo or UTC+5:30.")
@reporting(lambda added: f"{added.name}: {added.path}", if_missing="create unless named")
def add(ctx: Context, name: str, aliases: tuple[str, ...], timezone: str) -> Result[Person]:
    """Give someone a page, or add aliases or a time zone to the one that they have."""
    return persons.add_person(ctx, name, aliases=aliases, timezone=timezone)


def _people_table(people: Sequence[Person]) -> str:
    if not people:
        return "Nobody yet. `dossier person add NAME` adds someone."
    header = ("NAME", "TOPICS", "AGENDA", "LAST MET", "TIME ZONE", "ALIASES")
    return table(header, map(_cells, people))


def _cells(one: Person) -> tuple[object, ...]:
    last_met = ""
    if one.last_met:
        last_met = day_text(local_day(one.last_met))
    aliases = ", ".join(one.aliases)
    return one.name, one.topics or "", len(one.agenda) or "", last_met, one.timezone, aliases


@person.command()
@reporting(_people_table)
def ls(ctx: Context) -> Result[list[Person]]:
    """List everyone who has a page or leads a topic."""
    return persons.list_people(ctx)


@person.command()
@click.argument("name", shell_complete=complete_lead)
@reporting(lambda report: report["markdown"])
def show(ctx: Context, name: str) -> Result[dict[str, object]]:
    """Print someone's page, local time, topics, open asks and past meetings."""
    from dossier_core.service.people import person_view  # slow to import, for `add` and `ls`

    shown = person_view.show_person(ctx, name)
    return Result(shown.data.reported(), shown.warnings)
