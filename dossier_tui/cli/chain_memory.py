"""`dossier chain known`, `remember` and `forget`."""

import click

from dossier_core.chains.knowledge import PassedFiles, Review
from dossier_core.chains.outputs import Fact
from dossier_core.model.references import Ref
from dossier_core.model.result import Result
from dossier_core.model.text import count, one_line
from dossier_core.service import chain_memory, chain_reports
from dossier_core.service.chain_memory import Changed
from dossier_core.service.chain_reports import Known
from dossier_core.service.context import Context
from dossier_tui.cli.arguments import dossier_argument
from dossier_tui.cli.common import reporting
from dossier_tui.cli.printing import local_time

_NOTHING = "Nothing is known yet. `dossier chain remember` keeps a goal or a preference."


def _fact_rows(facts: list[Fact], approval: str) -> list[str]:
    rows = []
    for fact in facts:
        if fact.approval != approval:
            continue
        source = "from you" if fact.source_type == "user" else fact.source or "no source"
        rows.append(f"{fact.claim} ({source})")
    return rows


def _review_row(review: Review) -> str:
    row = f"{local_time(review.at)}  {review.chain}, {review.node}: {review.decision}"
    if review.note:
        return f"{row}. {one_line(review.note)}"
    return row


def _file_rows(passed: PassedFiles | None) -> list[str]:
    if not passed:
        return []
    standing = "not written"
    if passed.written:
        standing = f"written to {passed.workspace}"
    return [f"{passed.chain}, {passed.run_id}: {standing}", *(file.path for file in passed.files)]


def _known_text(known: Known) -> str:
    facts = list(known.facts)
    groups = {
        "Goals": known.stated.goals,
        "Preferences": known.stated.preferences,
        "Also stated": known.stated.other,
        "Approved facts": _fact_rows(facts, "approved"),
        "Rejected facts": _fact_rows(facts, "rejected"),
        "Facts not yet reviewed": _fact_rows(facts, "candidate"),
        "Reviews": [_review_row(review) for review in known.reviews],
        "Last passed files": _file_rows(known.last_passed),
        "In the dossier": [f"{one_line(hit.snippet)} {hit.citation or ''}" for hit in known.hits],
    }
    paragraphs = []
    for heading, rows in groups.items():
        if rows:
            paragraphs.append("\n".join([heading, *(f"  {row}".rstrip() for row in rows)]))
    if known.unrelated:
        others = count(known.unrelated, "other fact or review", "other facts and reviews")
        paragraphs.append(f"Leave out the subject to see {others}.")
    return "\n\n".join(paragraphs) or _NOTHING


@click.command()
@dossier_argument
@click.argument("subject", nargs=-1)
@reporting(_known_text)
def known(ctx: Context, dossier: Ref, subject: tuple[str, ...]) -> Result[Known]:
    """Say what is known: goals, preferences, facts, reviews and the last passed files."""
    return chain_reports.known_about(ctx, dossier, " ".join(subject))


@click.command()
@dossier_argument
@click.argument("text")
@click.option("--goal", is_flag=True, help="It is a goal, not a preference.")
@reporting(lambda changed: f"Remembered: {changed.statement}")
def remember(ctx: Context, dossier: Ref, text: str, goal: bool) -> Result[Changed]:
    """Keep a preference or a goal, for the copilot."""
    kind = "goal" if goal else "preference"
    return chain_memory.remember(ctx, dossier, kind, text)


@click.command()
@dossier_argument
@click.argument("text")
@reporting(lambda changed: f"Forgot: {changed.statement}")
def forget(ctx: Context, dossier: Ref, text: str) -> Result[Changed]:
    """Drop the goal or preference that has these words."""
    return chain_memory.forget(ctx, dossier, text)
