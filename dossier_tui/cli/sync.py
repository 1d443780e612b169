"""Commands that keep the store in step with other machines and with a team."""

import shlex
import sys
from collections.abc import Sequence
from contextlib import AbstractContextManager
from datetime import UTC, datetime

import click

from dossier_core.model.result import Result
from dossier_core.model.text import count, fold
from dossier_core.service.context import Context
from dossier_core.service.syncing import by_hand, connecting
from dossier_core.service.syncing.status import RemoteStatus
from dossier_core.store.root import Store
from dossier_core.sync import git, remotes
from dossier_tui import sync_wording
from dossier_tui.cli.arguments import home_option
from dossier_tui.cli.common import reporting
from dossier_tui.cli.printing import say

_WAITING = "Waiting for a sync that is already under way…"


def _complete_remote(ctx: click.Context, _param: click.Parameter, typed: str) -> list[str]:
    connected = remotes.all(Store(ctx.meta.get("home")).home)
    return [remote.name for remote in connected if fold(remote.name).startswith(fold(typed))]


def _letting_git_ask() -> AbstractContextManager[None]:
    return git.asking(allowed=sys.stdin.isatty() and sys.stderr.isatty())


def _indented(lines: Sequence[str]) -> list[str]:
    return [f"  {line}" for line in lines if line]


def _moved(remote: RemoteStatus) -> str:
    parts = []
    if remote.sent:
        parts.append(f"sent {count(remote.sent, 'change')}")
    if remote.received:
        parts.append(f"received {count(remote.received, 'change')}")
    if remote.waiting:
        parts.append(f"{count(remote.waiting, 'change')} waiting")
    return ", ".join(parts)


def _round_text(statuses: Sequence[RemoteStatus]) -> str:
    lines = []
    for remote in statuses:
        outcome = _moved(remote) or "up to date"
        if remote.problem:
            outcome = sync_wording.state(remote, datetime.now(UTC))
        lines.append(f"{sync_wording.title(remote)}: {outcome}")
        lines += _indented([remote.problem])
    return "\n".join(lines) or sync_wording.NOT_CONNECTED


def _status_text(statuses: Sequence[RemoteStatus]) -> str:
    lines = []
    for remote in statuses:
        state = sync_wording.state(remote, datetime.now(UTC))
        lines.append(f"{sync_wording.title(remote)}: {state}")
        lines += _indented([remote.url, remote.problem, *remote.troubles])
    return "\n".join(lines) or sync_wording.NOT_CONNECTED


def _connected_text(remote: RemoteStatus) -> str:
    advice = "Run the same command on any other machine of yours."
    if remote.team:
        command = f"dossier share TOPIC {shlex.quote(remote.name)}"
        advice = f"A topic of yours goes there only once you share it: {command}"
    return f"Connected to {remote.url}\n{_round_text([remote])}\n{advice}"


def _disconnected_text(remote: RemoteStatus) -> str:
    return f"Disconnected from {remote.url}\nEvery topic stays here, and the remote keeps its own."


def _was_missed(remote: RemoteStatus) -> bool:
    return not remote.reached


def _any_was_missed(statuses: Sequence[RemoteStatus]) -> bool:
    return any(map(_was_missed, statuses))


@click.command("round")
@reporting(_round_text, failed=_any_was_missed)
def _one_round(ctx: Context) -> Result[list[RemoteStatus]]:
    with _letting_git_ask():
        return by_hand.sync_now(ctx, on_wait=lambda: say(_WAITING, err=True))


@click.group(invoke_without_command=True)
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
@home_option
@click.pass_context
def sync(ctx: click.Context, as_json: bool) -> None:
    """Sync with your other machines and your teams.

    With no command, does one round with every remote, and exits 1 if one could not be reached.
    The app and the MCP server do this by themselves while they run.
    """
    if ctx.invoked_subcommand:
        ctx.default_map = {ctx.invoked_subcommand: {"as_json": as_json}}
    else:
        ctx.invoke(_one_round, as_json=as_json)


@sync.command()
@click.argument("url")
@click.option("--team", default="", metavar="NAME", help="It is a team's, known here by this name.")
@reporting(_connected_text, failed=_was_missed, if_missing="ignore")
def connect(ctx: Context, url: str, team: str) -> Result[RemoteStatus]:
    """Connect a git repository, and do the first round.

    The first to connect it needs it empty. Without --team it is for your own machines, and gets
    every topic and all that is private. A team's gets only what you share.
    """
    with _letting_git_ask():
        return connecting.connect(ctx, url, team)


@sync.command()
@reporting(_status_text)
def status(ctx: Context) -> Result[list[RemoteStatus]]:
    """Say when sync last worked, and what is waiting."""
    return by_hand.status_and_news(ctx)


@sync.command()
@click.argument("name", default="", shell_complete=_complete_remote)
@reporting(_disconnected_text)
def disconnect(ctx: Context, name: str) -> Result[RemoteStatus]:
    """Stop syncing with your own remote, or with the team NAME."""
    return connecting.disconnect(ctx, name)
