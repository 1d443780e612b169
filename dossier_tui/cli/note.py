"""Taking notes, filing the inbox, and making a topic private."""

import click

from dossier_core.model.date_format import stored_day_text
from dossier_core.model.references import Ref
from dossier_core.model.result import Result
from dossier_core.service.context import Context
from dossier_core.service.people import capturing, privacy
from dossier_core.service.people.capturing import Captured, InboxItem, Offer
from dossier_core.service.people.privacy import Mark, PrivateNote
from dossier_core.store import inputs
from dossier_tui.cli.arguments import complete_lead, complete_slug, dossier_argument
from dossier_tui.cli.common import reporting
from dossier_tui.cli.printing import table

_topic_option = click.option(
    "--topic", default="", metavar="ID", shell_complete=complete_slug, help="A topic's slug or id."
)
_person_option = click.option(
    "--person", default="", shell_complete=complete_lead, help="A name, or part of it."
)
_item_argument = click.argument("item")


def _captured_text(captured: Captured) -> str:
    if captured.id:
        return f"{captured.describe()} ({captured.id})."
    return f"{captured.describe()}."


@click.command()
@click.argument("text", nargs=-1, required=True)
@_topic_option
@_person_option
@click.option("--private", is_flag=True, help="Keep it from agents and from all that you send.")
@reporting(_captured_text, if_missing="create unless named")
def note(
    ctx: Context, text: tuple[str, ...], topic: Ref, person: str, private: bool
) -> Result[Captured]:
    """Note something in a topic, on a person's agenda or, with neither, in the inbox.

    With - for TEXT, it is read from standard input.
    """
    typed = " ".join(text)
    if typed == "-":
        typed = inputs.read_text(inputs.STDIN)
    return capturing.capture(ctx, typed, topic=topic, person=person, private=private)


class _ListsByDefault(click.Group):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        is_bare = not args or (args[0].startswith("-") and args[0] not in ctx.help_option_names)
        if is_bare and not ctx.resilient_parsing:
            args = ["ls", *args]
        return super().parse_args(ctx, args)


@click.group(cls=_ListsByDefault)
def inbox() -> None:
    """List, file and drop the notes that wait in the inbox."""


def _inbox_text(offers: list[Offer]) -> str:
    if not offers:
        return "The inbox is empty. `dossier note TEXT` puts something in it."
    rows = [
        (offer.id, stored_day_text(offer.day), offer.likeliest, _marked(offer)) for offer in offers
    ]
    return table(("ITEM", "DAY", "LIKELIEST TOPIC", "NOTE"), rows)


def _marked(offer: Offer) -> str:
    if offer.private:
        return f"(private) {offer.text}"
    return offer.text


@inbox.command("ls")
@reporting(_inbox_text)
def list_inbox(ctx: Context) -> Result[list[Offer]]:
    """List what waits, each with its likeliest topic. The same as `dossier inbox`."""
    return capturing.offers(ctx)


@inbox.command("file")
@_item_argument
@_topic_option
@_person_option
@reporting(_captured_text)
def file_item(ctx: Context, item: str, topic: Ref, person: str) -> Result[Captured]:
    """Move an item to a topic or to a person's agenda. A private one stays private."""
    return capturing.file_item(ctx, item, topic=topic, person=person)


def _dropped_text(item: InboxItem) -> str:
    return f"Dropped. `dossier inbox restore {item.id}` brings it back."


@inbox.command()
@_item_argument
@reporting(_dropped_text)
def drop(ctx: Context, item: str) -> Result[InboxItem]:
    """Drop an item, or a private note. Its file stays."""
    return capturing.drop_item(ctx, item)


def _restored_text(item: InboxItem) -> str:
    return f"Restored {item.id}."


@inbox.command()
@_item_argument
@reporting(_restored_text)
def restore(ctx: Context, item: str) -> Result[InboxItem]:
    """Put a dropped note back where it was, or a filed one back in the inbox."""
    return capturing.restore_item(ctx, item)


def _private_text(found: list[PrivateNote]) -> str:
    if not found:
        return "No private notes to list."
    rows = [
        (each.id, stored_day_text(each.day), each.topic or each.person, each.text) for each in found
    ]
    return table(("ITEM", "DAY", "ABOUT", "NOTE"), rows)


@inbox.command("private-notes")
@_topic_option
@_person_option
@reporting(_private_text)
def list_private(ctx: Context, topic: Ref, person: str) -> Result[list[PrivateNote]]:
    """List the private notes that are kept with topics and people."""
    return privacy.list_private(ctx, topic=topic, person=person)


def _mark_text(mark: Mark) -> str:
    if mark.private:
        return f"{mark.slug} is private: briefs, recaps, digests and exports leave it out."
    return f"{mark.slug} is not private."


@click.command()
@dossier_argument
@click.argument("setting", type=click.Choice(["on", "off"], case_sensitive=False))
@reporting(_mark_text)
def private(ctx: Context, dossier: Ref, setting: str) -> Result[Mark]:
    """Keep a topic out of all that is meant for other people, or stop doing so."""
    is_private = setting == "on"
    result = privacy.set_private(ctx, dossier, is_private)
    saved = result.data
    mark = Mark(id=saved.id, slug=saved.slug, revision=saved.revision, private=is_private)
    return Result(mark, result.warnings)
