"""Commands that connect Dossier to Claude Code."""

import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import click

from dossier_core.claude import executable, setup
from dossier_core.claude.hooks import EVENTS
from dossier_core.model.result import Result
from dossier_core.service import context_files
from dossier_core.service.context import Context
from dossier_tui.cli.arguments import FILE, home_option
from dossier_tui.cli.common import reporting
from dossier_tui.cli.hook_runner import run_hook
from dossier_tui.cli.printing import say

yes_option = click.option("-y", "--yes", is_flag=True, help="Do not ask.")


def _asker(yes: bool) -> setup.Ask:
    def ask(lines: Sequence[str], question: str, assumed: bool) -> bool:
        """`assumed` says whether `--yes` answers this question."""
        interactive = not yes and sys.stdin.isatty()
        if interactive or assumed:
            say("\n".join(lines), err=True)
        if interactive:
            return click.confirm(question, default=True, err=True)
        return yes and assumed

    return ask


def _change_lines(done: setup.Setup) -> list[str]:
    lines = [f"Changed {path}" for path in done.changed]
    lines += [f"Backup  {path}" for path in done.backups]
    return lines or ["Nothing in Claude Code's config was changed."]


def _init_text(done: setup.Setup) -> str:
    lines = [f"Store   {done.store}", *_change_lines(done), ""]
    for capability in done.capabilities:
        mark = "✓" if capability.available else "✗"
        line = f"  {mark} {capability.name}"
        if capability.note:
            line += f" ({capability.note})"
        lines.append(line)
    if done.changed:
        advice = "Restart Claude Code and say “make this a dossier”. Run `dossier` to open the app."
        lines += ["", advice]
    return "\n".join(lines)


def _set_up_meaning(ctx: Context, folder: str, *, offline: bool) -> None:
    from dossier_core.service import meaning

    def show(line: str) -> None:
        if sys.stderr.isatty():
            click.echo(f"{line:<70}\r", nl=False, err=True)

    def show_progress(done: int, total: int) -> None:
        show(f"Reading topics: {done:,} of {total:,} (ctrl+c: leave it to the app)")

    show("Fetching the model…")
    try:
        meaning.install(ctx.path(folder) if folder else None, offline=offline)
        with suppress(KeyboardInterrupt):  # what is done by then is kept
            meaning.catch_up(ctx, show_progress)
    finally:
        show("")


def _uninstall_text(done: setup.Setup) -> str:
    lines = [*_change_lines(done), f"Your store at {done.store} is untouched."]
    return "\n".join(lines)


@click.command()
@yes_option
@click.option("--offline", is_flag=True, help="Do not download the token vocabulary.")
@click.option("--vocabulary", type=FILE, help="A local copy of cl100k_base.tiktoken.")
@click.option(
    "--meaning",
    is_flag=False,
    flag_value="",
    metavar="[FOLDER]",
    help="Set up search by meaning: download its model (23 MB), or take it from a folder.",
)
@reporting(_init_text, if_missing="create")
def init(
    ctx: Context, yes: bool, offline: bool, vocabulary: Path | None, meaning: str | None
) -> Result[setup.Setup]:
    """Create the store and connect Claude Code."""
    from dossier_core.mcp.tools import STORE_ONLY  # slow to load, and `hook` is in this module

    if meaning is not None:
        _set_up_meaning(ctx, meaning, offline=offline)
    return setup.init(
        ctx, _asker(yes), offline=offline, vocabulary=vocabulary, store_only=STORE_ONLY
    )


@click.command()
@reporting(lambda path: f"Installed {path}. Run `{path} init` to register it.", if_missing="ignore")
def install(_ctx: Context) -> Result[Path]:
    """Make a stable ~/.local/bin/dossier."""
    return executable.install()


@click.command()
@yes_option
@reporting(_uninstall_text, if_missing="ignore")
def uninstall(ctx: Context, yes: bool) -> Result[setup.Setup]:
    """Take Dossier out of Claude Code's config. The store stays."""
    return setup.uninstall(ctx, _asker(yes))


@click.group()
def context() -> None:
    """The guide, instructions and topic list in context/."""


def _refreshed_line(names: list[str]) -> str:
    if not names:
        return "The context files are up to date."
    return "Wrote " + ", ".join(names)


@context.command()
@reporting(_refreshed_line, if_missing="create unless named")
def refresh(ctx: Context) -> Result[list[str]]:
    """Bring them up to date, except those you have edited."""
    return context_files.refresh(ctx)


@click.command()
@click.argument("name", type=click.Choice(list(EVENTS)))
@home_option
def hook(name: str) -> None:
    """Run one of Claude Code's hooks."""
    run_hook(name, home=click.get_current_context().meta.get("home"))
