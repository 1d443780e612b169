"""The command that starts Claude Code on a topic."""

import asyncio
import sys

import click

from dossier_core.claude.launching import prepare
from dossier_core.model.errors import invalid
from dossier_core.model.references import Ref
from dossier_core.service import working
from dossier_core.service.context import Context
from dossier_tui import tmux
from dossier_tui.cli.arguments import dossier_argument, home_option
from dossier_tui.cli.common import failures_reported, open_context
from dossier_tui.cli.printing import say
from dossier_tui.terminal import run_client


def _is_dashed_text(argument: str) -> bool:
    name, _, _value = argument.partition("=")
    return name.startswith("-") and len(name.split()) > 1


class _TakesAPrompt(click.Command):
    """No option's name holds a space, so "- fix the tests" is a prompt even without `--`."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        texts = [argument for argument in args if _is_dashed_text(argument)]
        if texts and "--" not in args:
            others = [argument for argument in args if argument not in texts]
            args = [*others, "--", *texts]
        return super().parse_args(ctx, args)


@click.command(cls=_TakesAPrompt)
@dossier_argument
@click.argument("prompt", default="")
@click.option("--new", is_flag=True, help="Start afresh instead of resuming the last session.")
@click.option("--here", is_flag=True, help="Work in the current folder, and remember it.")
@click.option("--window", is_flag=True, help="Open a new tmux window.")
@home_option
def work(dossier: Ref, prompt: str, new: bool, here: bool, window: bool) -> None:
    """Start Claude Code on a dossier, or resume its last session."""
    with failures_reported():
        if window and not tmux.is_inside():
            raise invalid("--window works only inside tmux.")
        ctx = open_context(if_missing="report")._replace(session_id="")
        if not new and _went_to_its_window(ctx, dossier, has_prompt=bool(prompt.strip())):
            return
        launch, warnings, _ = prepare(ctx, dossier, prompt, new=new, here=here)
        for warning in warnings:
            say(f"warning: {warning}", err=True)
        say(launch.summary, err=True)
        if window:
            tmux.open_window(launch)
            return
        before = working.mark(ctx, launch.slug)
        code = asyncio.run(run_client(launch))
        say(working.changes_since(ctx, before).summary, err=True)
    sys.exit(code)


def _went_to_its_window(ctx: Context, dossier: Ref, *, has_prompt: bool) -> bool:
    """Two clients must not run one session."""
    if not tmux.is_inside():
        return False
    pane = tmux.pane_of(working.session_ids(ctx, dossier))
    if not pane:
        return False
    running = "A session on this topic is running in another tmux window."
    if has_prompt:
        raise invalid(f"{running} Type the prompt there, or pass --new.")
    tmux.go_to(pane)
    say(running, err=True)
    return True
