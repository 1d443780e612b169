"""The command that shares a topic with a team."""

import sys
from collections.abc import Sequence

import click

from dossier_core.model.errors import invalid
from dossier_core.model.references import Ref
from dossier_core.model.result import Result
from dossier_core.service.context import Context
from dossier_core.service.syncing import sharing
from dossier_core.service.syncing.sharing import Sharing, Source
from dossier_core.service.teams import Stopped
from dossier_tui.cli.arguments import dossier_argument
from dossier_tui.cli.common import reporting
from dossier_tui.cli.printing import say


def _source_lines(sources: Sequence[Source]) -> list[str]:
    return [f"  {source.id}  {source.title} ({source.remark})" for source in sources]


def _preview_text(shown: Sharing) -> str:
    state = [f"  │ {line}".rstrip() for line in shown.state.splitlines()]
    lines = [f"{shown.team} will get {shown.slug} as it is now, and every later change:", *state]
    if shown.sources:
        lines += ["With these sources, whole:", *_source_lines(shown.sources)]
    if shown.held_back:
        lines += ["Cited, but held back:", *_source_lines(shown.held_back)]
    if shown.transcripts:
        lines.append("Sources that it cites later go too, transcripts included.")
    else:
        lines.append("Sources that it cites later go too, but no transcript (see --transcripts).")
    lines += shown.about_other_teams()
    lines.append(f"Staying with you: {', '.join(shown.stays)}.")
    return "\n".join(lines)


def _outcome_text(outcome: Sharing | Stopped) -> str:
    if isinstance(outcome, Stopped):
        return outcome.describe()
    return (
        f"{outcome.slug} is shared with {outcome.team}. "
        "It goes at the next sync; `dossier sync` does one now."
    )


def _require_agreement(shown: Sharing) -> None:
    if not sys.stdin.isatty():
        raise invalid("There is no terminal to ask at. Nothing was shared; pass -y.")
    if not click.confirm(f"Share it with {shown.team}? What has gone stays there.", err=True):
        raise invalid("Nothing was shared.")


@click.command()
@dossier_argument
@click.argument("team", required=False, default="")
@click.option("-y", "--yes", is_flag=True, help="Do not ask.")
@click.option("--transcripts", is_flag=True, help="Send the transcripts that it cites too.")
@click.option("--stop", is_flag=True, help="Stop sharing it, with TEAM or with every team.")
@reporting(_outcome_text)
def share(
    ctx: Context, dossier: Ref, team: str, yes: bool, transcripts: bool, stop: bool
) -> Result[Sharing] | Result[Stopped]:
    """Share a topic with a team, after showing what will go."""
    if stop and transcripts:
        raise invalid("--stop does not go with --transcripts.")
    if stop:
        return sharing.stop(ctx, dossier, team)
    shown = sharing.preview(ctx, dossier, team, transcripts=transcripts).data
    say(_preview_text(shown), err=True)
    if not yes:
        _require_agreement(shown)
    return sharing.share(ctx, dossier, team, transcripts=transcripts, shown=shown.revision)
