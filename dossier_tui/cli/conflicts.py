"""Commands that show and settle conflicts, and merge topics."""

from collections.abc import Sequence
from pathlib import Path
from textwrap import indent

import click

from dossier_core.model.references import Ref
from dossier_core.model.result import Result
from dossier_core.model.settlement import Dispute, as_shown
from dossier_core.service import conflicts as use_cases
from dossier_core.service import merging
from dossier_core.service.commit import Saved
from dossier_core.service.conflicts import KEEP, ConflictDetail, ConflictSummary, Resolution
from dossier_core.service.context import Context
from dossier_core.store.inputs import read_text
from dossier_tui.cli.arguments import FILE, complete_slug, dossier_argument, optional_dossier
from dossier_tui.cli.common import reporting
from dossier_tui.cli.printing import local_time, table


def disputes_text(disputes: Sequence[Dispute]) -> str:
    if not disputes:
        return "Nothing clashes: --keep both applies the proposal, and --keep discard drops it.\n"
    blocks = []
    for dispute in map(as_shown, disputes):
        base = ""
        if dispute.base is not None:
            base = _side_text(dispute.base, margin="  was      │ ")
        current = _side_text(dispute.current, margin="  current  │ ")
        proposed = _side_text(dispute.proposed, margin="  proposed │ ")
        blocks.append(f"{dispute.title}\n{base}{current}{proposed}")
    return "\n".join(blocks)


def _side_text(text: str, margin: str) -> str:
    shown = text.rstrip() or "(nothing)"
    return indent(f"{shown}\n", margin)


def _conflicts_text(found: list[ConflictSummary] | ConflictDetail) -> str:
    if isinstance(found, ConflictDetail):
        return _detail_text(found)
    if not found:
        return "No open conflicts."
    rows = []
    for conflict in found:
        kind = "merge" if conflict.is_merge else "edit"
        rows.append((conflict.slug, conflict.id, kind, local_time(conflict.ts)))
    return table(("DOSSIER", "CONFLICT", "KIND", "OPENED"), rows)


def _detail_text(detail: ConflictDetail) -> str:
    conflict = detail.conflict
    command = f"dossier resolve {conflict.slug} {conflict.id} --keep current|proposed|both"
    sides = " | ".join(detail.labels)
    lines = [disputes_text(detail.disputes), f"Sides: {sides}"]
    tags = [*(f"+{tag}" for tag in detail.add_tags), *(f"-{tag}" for tag in detail.remove_tags)]
    if tags:
        lines.append(f"Tags, with either side: {', '.join(tags)}")
    return "\n".join([*lines, f"Settle it with: {command}"])


@click.command()
@optional_dossier
@click.argument("conflict", default="")
@reporting(_conflicts_text)
def conflicts(
    ctx: Context, dossier: Ref, conflict: str
) -> Result[list[ConflictSummary]] | Result[ConflictDetail]:
    """List open conflicts, or show what one disputes."""
    if conflict:
        return use_cases.show_conflict(ctx, dossier, conflict)
    return use_cases.list_conflicts(ctx, dossier)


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
    ctx: Context, dossier: Ref, conflict: str, keep: str | None, from_file: Path | None
) -> Result[Saved]:
    """Settle a conflict."""
    if not keep and not from_file:
        raise click.UsageError("Give --keep or --from-file.")
    body = None
    if from_file:
        body = read_text(from_file)
    return use_cases.resolve(ctx, dossier, conflict, Resolution(keep=keep or "", body=body))


@click.command()
@click.argument("source", shell_complete=complete_slug)
@click.argument("target", shell_complete=complete_slug)
@click.option(
    "--keep",
    type=click.Choice(list(merging.KEEP), case_sensitive=False),
    help="For all that differs.",
)
@reporting(lambda saved: f"Merged into {saved.slug} ({saved.revision})")
def merge(ctx: Context, source: Ref, target: Ref, keep: str | None) -> Result[Saved]:
    """Merge SOURCE into TARGET, which survives."""
    return merging.merge(ctx, source, target, keep or "")
