"""The command that removes a text from everywhere in the store."""

import sys

import click

from dossier_core.model.errors import invalid
from dossier_core.model.result import Result
from dossier_core.model.text import count
from dossier_core.service import redacting
from dossier_core.service.context import Context
from dossier_core.service.redacting import Redaction
from dossier_tui.cli.common import reporting
from dossier_tui.cli.printing import say

_TERMINAL = "/dev/tty"


def _places_text(redaction: Redaction) -> str:
    return "\n".join(f"{place.path}  {place.detail}".rstrip() for place in redaction.places)


def _outcome_text(redaction: Redaction) -> str:
    if not redaction.texts:
        return "No secrets were found."
    if not redaction.places:
        return "No file in the store holds that text."
    places = count(len(redaction.places), "place")
    if redaction.applied:
        return f"Removed from {places}, and cleared the caches."
    return f"{_places_text(redaction)}\nFound in {places}. Nothing was changed."


def _given_text() -> str:
    if not sys.stdin.isatty():
        return sys.stdin.buffer.read().decode()
    typed: str = click.prompt("Text to remove (hidden)", hide_input=True, err=True)
    return typed


def _is_agreed(question: str) -> bool:
    """Asks at the terminal, since standard input may have been the text."""
    try:
        with open(_TERMINAL, encoding="utf-8") as terminal:
            click.echo(f"{question} [y/N] ", nl=False, err=True)
            return terminal.readline().strip().lower() in ("y", "yes")
    except OSError:
        raise invalid("There is no terminal to ask at. Nothing was changed; pass -y.") from None


# Click's own refusal of an argument would print it.
@click.command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True})
@click.option("-y", "--yes", is_flag=True, help="Do not ask.")
@click.option("--dry-run", is_flag=True, help="Only show where it is.")
@click.option("--found", is_flag=True, help="Remove the secrets that `doctor` finds.")
@reporting(_outcome_text)
def redact(ctx: Context, yes: bool, dry_run: bool, found: bool) -> Result[Redaction]:
    """Remove a text from everywhere in the store.

    The text comes from a hidden prompt or standard input. This cannot be undone.
    """
    if click.get_current_context().args:
        raise invalid(
            "redact takes only -y, --dry-run, --found, --json and --home. Give the text at the "
            "prompt or on standard input: an argument stays in your shell's history."
        )
    targets = redacting.found(ctx) if found else [redacting.checked(_given_text())]
    previewed = redacting.preview(ctx, targets)
    if dry_run:
        return previewed
    if previewed.data.places:
        say(_places_text(previewed.data), err=True)
        places = count(len(previewed.data.places), "place")
        if not yes and not _is_agreed(f"Remove it from {places}? This cannot be undone."):
            raise invalid("Nothing was changed.")
    result = redacting.redact(ctx, targets)
    for advice in result.next_actions:
        say(advice, err=True)
    return result
