"""Commands that show and settle conflicts, and merge topics."""

from collections.abc import Sequence
from pathlib import Path
from textwrap import indent

import click

from dossier_core.model.result import Result
from dossier_core.model.settlement import Dispute
from dossier_core.service import conflicts as use_cases
from dossier_core.service import merging
from dossier_core.service.commit import Saved
from dossier_core.service.conflicts import KEEP, ConflictDetail, ConflictSummary, Resolution
from dossier_core.service.context import Context
from dossier_core.store.inputs import read_text
from dossier_tui.cli.arguments import FILE, complete_slug, dossier_argument, optional_dossier
from dossier_tui.cli.common import reporting
from dossier_tui.cli.printing import table


def disputes_text(disputes: Sequence[Dispute]) -> str:
    blocks = [
        f"{dispute.title}\n"
        + "".join(indent(f"{text.rstrip() or '(nothing)'}\n", mark) for mark, text in sides)
        for dispute in disputes
        for sides in [(("  current  │ ", dispute.current), ("  proposed │ ", dispute.proposed))]
    ]
    return (
        "\n".join(blocks)
        or "Nothing clashes: --keep both applies the proposal, and --keep discard drops it.\n"
    )


def _conflicts(found: list[ConflictSummary] | ConflictDetail) -> str:
    if isinstance(found, ConflictDetail):
        command = f"dossier resolve {found.conflict.slug} {found.conflict.id} --keep current|proposed|both"
        return f"{disputes_text(found.disputes)}\nSettle it with: {command}"
    rows = [
        (c.slug, c.id, "merge" if c.is_merge else "edit", f"{c.ts.astimezone():%F %R}")
        for c in found
    ]
    return table(("DOSSIER", "CONFLICT", "KIND", "OPENED"), rows) if rows else "No open conflicts."


@click.command()
@optional_dossier
@click.argument("conflict", default="")
@reporting(_conflicts)
def conflicts(
    ctx: Context, dossier: str, conflict: str
) -> Result[list[ConflictSummary]] | Result[ConflictDetail]:
    """List open conflicts, or show what one disputes."""
    return (
        use_cases.show_conflict(ctx, dossier, conflict)
        if conflict
        else use_cases.list_conflicts(ctx, dossier)
    )


@click.command()
@dossier_argument
@click.argument("conflict")
@click.option(
    "--keep",
    type=click.Choice(KEEP, case_sensitive=False),
    help="The side to take where the two clash; discard takes nothing of the proposal.",
)
@click.option(
    "--from-file",
    type=FILE,
    help="The settled body. Disputed fields follow --keep, or stay current.",
)
@reporting(lambda saved: f"Settled. {saved.slug} is at {saved.revision}")
def resolve(
    ctx: Context, dossier: str, conflict: str, keep: str | None, from_file: Path | None
) -> Result[Saved]:
    """Settle a conflict."""
    if not keep and not from_file:
        raise click.UsageError("Give --keep or --from-file.")
    return use_cases.resolve(
        ctx, dossier, conflict, Resolution(keep or "", read_text(from_file) if from_file else None)
    )


@click.command()
@click.argument("source", shell_complete=complete_slug)
@click.argument("target", shell_complete=complete_slug)
@click.option(
    "--keep",
    type=click.Choice(list(merging.KEEP), case_sensitive=False),
    help="For all that differs.",
)
@reporting(lambda saved: f"Merged into {saved.slug} ({saved.revision})")
def merge(ctx: Context, source: str, target: str, keep: str | None) -> Result[Saved]:
    """Merge SOURCE into TARGET, which survives."""
    return merging.merge(ctx, source, target, keep or "")
