"""Commands that change a dossier."""

from collections.abc import Sequence
from pathlib import Path

import click

from dossier_core.model.fields import LEVELS, STATUSES
from dossier_core.model.references import Ref
from dossier_core.model.result import Result
from dossier_core.model.sections import SectionEdit
from dossier_core.model.tags import TagChange
from dossier_core.service import saving, triage
from dossier_core.service.commit import Saved
from dossier_core.service.context import Context
from dossier_core.store.inputs import read_text
from dossier_tui.cli.arguments import (
    FILE,
    Completer,
    complete_lead,
    complete_slug,
    complete_word,
    dossier_argument,
)
from dossier_tui.cli.common import reporting
from dossier_tui.cli.printing import say


def saved_line(saved: Saved) -> str:
    if saved.revision == saved.previous_revision and not saved.artifact_ids:
        return f"No change to {saved.slug} ({saved.revision})"
    return f"Saved {saved.slug} ({saved.revision})"


@click.command()
@dossier_argument
@click.option("--from-file", type=FILE, required=True, help="The new text; - reads standard input.")
@click.option(
    "--base",
    default="",
    metavar="REV",
    help="The revision that the text is based on, as show prints it.",
)
@click.option("--section", default="", metavar="HEADING", help="Replace only this section.")
@click.option("--append", default="", metavar="HEADING", help="Add to this section. Needs no base.")
@reporting(saved_line)
def save(
    ctx: Context, dossier: Ref, from_file: Path, base: str, section: str, append: str
) -> Result[Saved]:
    """Save a distilled state, or one section of it."""
    if section and append:
        raise click.UsageError("Give --section or --append, not both.")
    text = read_text(from_file)
    heading = section or append
    if heading:
        edit = SectionEdit(heading, text, replace=not append)
        request = saving.SaveRequest(base_revision=base, sections=[edit])
    else:
        request = saving.SaveRequest(base_revision=base, body=text)
    return saving.save(ctx, dossier, request)


def _setter(
    name: str, *, field: str, metavar: str, summary: str, complete: Completer | None = None
) -> click.Command:
    """The command `dossier NAME DOSSIER VALUE`, which sets one field."""

    @click.command(name, help=summary)
    @dossier_argument
    @click.argument("value", metavar=metavar, shell_complete=complete)
    @reporting(saved_line)
    def command(ctx: Context, dossier: Ref, value: str) -> Result[Saved]:
        return saving.update(ctx, dossier, {field: value})

    return command


status = _setter(
    "status",
    field="status",
    metavar="STATUS",
    summary="Set the status: active, waiting, blocked, resolved, archived.",
    complete=complete_word(*STATUSES),
)
lead = _setter(
    "lead",
    field="lead",
    metavar="NAME",
    summary='Set the lead; "" clears it.',
    complete=complete_lead,
)
next_action = _setter(
    "next",
    field="next_action",
    metavar="TEXT",
    summary='Set the next action; "" clears it.',
)
rename = _setter(
    "rename",
    field="name",
    metavar="NAME",
    summary="Change the name. The slug stays.",
)


@click.command()
@dossier_argument
@click.argument("action", type=click.Choice(["add", "set", "clear"], case_sensitive=False))
@click.argument("texts", metavar="[QUESTION]...", nargs=-1)
@reporting(saved_line)
def questions(ctx: Context, dossier: Ref, action: str, texts: tuple[str, ...]) -> Result[Saved]:
    """Add to, set or clear the open questions."""
    return saving.edit_questions(ctx, dossier, action, texts)


@click.command()
@dossier_argument
@click.option("--importance", metavar="h|l", shell_complete=complete_word(*LEVELS))
@click.option("--urgency", metavar="h|l", shell_complete=complete_word(*LEVELS))
@click.option(
    "--due",
    "due_date",
    metavar="DATE",
    help='2027-01-12, tomorrow, fri, +2w, 12 Jan; "" clears it.',
)
@reporting(saved_line)
def priority(ctx: Context, dossier: Ref, **given: str | None) -> Result[Saved]:
    """Set importance, urgency or the due date."""
    fields = {field: value for field, value in given.items() if value is not None}
    if not fields:
        raise click.UsageError("Give --importance, --urgency or --due.")
    result = saving.update(ctx, dossier, fields)
    for understood in result.next_actions:
        say(understood, err=True)
    return result


def _saved_lines(outcome: Saved | triage.Batch) -> str:
    if isinstance(outcome, Saved):
        return saved_line(outcome)
    return "\n".join(map(saved_line, outcome.saved)) or "Nothing was saved."


def _some_failed(outcome: Saved | triage.Batch) -> bool:
    return isinstance(outcome, triage.Batch) and bool(outcome.failed)


def _save_each(
    ctx: Context, dossiers: Sequence[Ref], request: saving.SaveRequest
) -> Result[Saved] | Result[triage.Batch]:
    """One dossier answers as any other change does."""
    if len(dossiers) == 1:
        return saving.save(ctx, dossiers[0], request)
    targets = [triage.Target(dossier) for dossier in dossiers]
    result = triage.update_all(ctx, targets, request.fields, request.tags)
    for failure in result.data.failed:
        say(f"error ({failure.code}): {failure.dossier}: {failure.message}", err=True)
    return result


_dossiers_argument = click.argument(
    "dossier", nargs=-1, required=True, shell_complete=complete_slug
)


@click.command()
@_dossiers_argument
@click.option("--add", multiple=True, metavar="TAG", help="Repeat it, or use commas, for several.")
@click.option("--remove", multiple=True, metavar="TAG", help="Likewise.")
@reporting(_saved_lines, failed=_some_failed)
def tag(
    ctx: Context, dossier: Sequence[Ref], add: Sequence[str], remove: Sequence[str]
) -> Result[Saved] | Result[triage.Batch]:
    """Add or remove tags, on one dossier or several."""
    if not add and not remove:
        raise click.UsageError("Give --add TAG or --remove TAG.")
    return _save_each(ctx, dossier, saving.SaveRequest(tags=TagChange(add=add, remove=remove)))


@click.command()
@_dossiers_argument
@reporting(_saved_lines, failed=_some_failed)
def archive(ctx: Context, dossier: Sequence[Ref]) -> Result[Saved] | Result[triage.Batch]:
    """Archive one dossier or several. They stay readable and searchable."""
    return _save_each(ctx, dossier, saving.SaveRequest(fields={"status": "archived"}))
