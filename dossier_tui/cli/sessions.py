"""Commands for the binding between a session and a dossier."""

import os

import click

from dossier_core.claude.identity import Identity
from dossier_core.model.result import Result
from dossier_core.service import sessions
from dossier_core.service.context import Context
from dossier_tui.cli.arguments import dossier_argument
from dossier_tui.cli.common import reporting

session_option = click.option(
    "--session", default="", help="Default: the one in the environment, else sess_default."
)


def _in_session(ctx: Context, explicit: str) -> Context:
    return ctx._replace(session_id=Identity(os.environ).session(explicit)[0] or "sess_default")


def _binding(found: sessions.Binding) -> str:
    return f"{found.session_id} is bound to {f'{found.name} ({found.slug})' if found.slug else 'no dossier'}"


@click.command()
@session_option
@reporting(_binding)
def active(ctx: Context, session: str) -> Result[sessions.Binding]:
    """Show which dossier a session is bound to."""
    return sessions.active(_in_session(ctx, session))


@click.command()
@dossier_argument
@session_option
@reporting(_binding)
def switch(ctx: Context, dossier: str, session: str) -> Result[sessions.Binding]:
    """Bind a session to a dossier."""
    return sessions.switch(_in_session(ctx, session), dossier)
