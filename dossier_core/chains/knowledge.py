"""What a dossier's runs have settled between them: facts, reviews, and the files that passed."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from dossier_core.chains.events import Event, reviews_among
from dossier_core.chains.outputs import Fact
from dossier_core.chains.run import Output, Run, ledger


class Review(NamedTuple):
    run_id: str
    chain: str
    node: str
    at: datetime
    decision: str
    note: str
    approved: Sequence[str]  # the claims, as this review decided them
    rejected: Sequence[str]


class PassedFile(NamedTuple):
    path: str
    artifact_id: str  # of the file map that holds it


class PassedFiles(NamedTuple):
    run_id: str
    chain: str
    workspace: str
    files: Sequence[PassedFile]
    written: bool


def facts_of(runs: Sequence[Run]) -> list[Fact]:
    """Every standing decision, the latest run's candidates, and the user's facts of each chain."""
    if not runs:
        return []
    latest_by_chain = {run.chain: run for run in runs}
    from_user: dict[str, Fact] = {}
    for run in latest_by_chain.values():
        from_user |= {fact.id: fact for fact in run.facts.values() if fact.source_type == "user"}
    others = [fact for fact in ledger(runs, current=runs[-1]) if fact.id not in from_user]
    return [*from_user.values(), *others]


def reviews_in(runs: Sequence[Run]) -> list[Review]:
    """Oldest first."""
    reviews = [_review(run, event) for run in runs for event in reviews_among(run.events)]
    return sorted(reviews, key=lambda review: review.at)


def _review(run: Run, event: Event) -> Review:
    facts = [Fact(**values) for values in event["facts"]]
    return Review(
        run_id=run.id,
        chain=run.chain,
        node=event["node"],
        at=datetime.fromisoformat(event["ts"]),
        decision=event["decision"],
        note=event["note"],
        approved=[fact.claim for fact in facts if fact.approval == "approved"],
        rejected=[fact.claim for fact in facts if fact.approval == "rejected"],
    )


def sent_back_artifacts(runs: Sequence[Run]) -> set[str]:
    """The ids of file maps that were refused for their inventions, which are not knowledge."""
    events = [event for run in runs for event in run.events]
    return {event["output"]["artifact_id"] for event in events if event["event"] == "sent_back"}


def last_passed(runs: Sequence[Run]) -> PassedFiles | None:
    """Of the latest run whose files have come through every step and review."""
    for run in reversed(runs):
        holders = {path: output for output in passed_maps(run) for path in output.files}
        if holders:
            return PassedFiles(
                run_id=run.id,
                chain=run.chain,
                workspace=run.graph.initialiser.workspace,
                files=[PassedFile(path, output.artifact_id) for path, output in holders.items()],
                written=bool(run.written),
            )
    return None


def passed_maps(run: Run) -> list[Output]:
    """The file maps that every step and gate has let through; none while any is still to come."""
    node = run.current
    if node and node.type == "materialize":
        return run.maps_before(node.id)
    if run.state == "done":
        return [
            output for output in run.outputs.values() if output.files and output.node in run.done
        ]
    return []
