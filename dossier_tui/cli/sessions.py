"""Commands for the binding between a session and a dossier."""

import os

import click

from dossier_core.claude.capture import capture_before_switch
from dossier_core.claude.identity import Identity
from dossier_core.model.references import Ref
from dossier_core.model.result import Result
from dossier_core.service import sessions
from dossier_core.service.context import Context
from dossier_tui.cli.arguments import dossier_argument
from dossier_tui.cli.common import reporting

session_option = click.option(
    "--session", default="", help="Default: the one in the environment, else sess_default."
)


def _in_session(ctx: Context, explicit: str) -> Context:
    session_id, _warning = Identity(os.environ).session(explicit)
    return ctx._replace(session_id=session_id or "sess_default")


def _binding_line(binding: sessions.Binding) -> str:
    if not binding.slug:
        return f"{binding.session_id} is bound to no dossier"
    return f"{binding.session_id} is bound to {binding.name} ({binding.slug})"


@click.command()
@session_option
@reporting(_binding_line)
def active(ctx: Context, session: str) -> Result[sessions.Binding]:
    """Show which dossier a session is bound to."""
    return sessions.active(_in_session(ctx, session))


@click.command()
@dossier_argument
@session_option
@reporting(_binding_line)
def switch(ctx: Context, dossier: Ref, session: str) -> Result[sessions.Binding]:
    """Bind a session to a dossier."""
    ctx = _in_session(ctx, session)
    capture_before_switch(ctx, dossier)
    return sessions.switch(ctx, dossier)
