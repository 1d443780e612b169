"""Reading runs: what happened, what is known, and what waits for a person."""

from collections.abc import Hashable, Sequence
from contextlib import suppress
from datetime import datetime
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from dossier_core.chains import arrivals, knowledge, materialize
from dossier_core.chains.events import Event, describe
from dossier_core.chains.graph import AGENT_STEPS
from dossier_core.chains.memory import Stated
from dossier_core.chains.outputs import Fact
from dossier_core.chains.run import STOPPED, Output, Run
from dossier_core.chains.storage import Chains, read_run, run_signature
from dossier_core.model.errors import DossierError, explained
from dossier_core.model.references import Ref
from dossier_core.model.result import Result
from dossier_core.search import analysis
from dossier_core.service import chain_memory, searching
from dossier_core.service.chain_driver import Driver
from dossier_core.service.context import Context
from dossier_core.store.folder import Folder

# A fact about an award or an employer seldom has that word in it.
_WORDED_AS = {
    "award prize honour": "award prize medal won winner finalist nominated shortlisted",
    "employer job career": "employer employed job worked joined interned hired",
}
_MOST_HITS = 8


class RunLine(NamedTuple):
    run_id: str
    chain: str
    state: str
    node: str
    started: datetime
    updated: datetime
    stopped: bool = False  # it counts as failed, but by a person's wish


class Overview(NamedTuple):
    chains: Sequence[str]
    runs: Sequence[RunLine]


class Report(NamedTuple):
    run: RunLine
    reason: str
    cost_usd: float
    states: dict[str, str]  # by node
    outputs: Sequence[Output]
    log: Sequence[tuple[datetime, str]]
    facts: Sequence[Fact]
    gaps: Sequence[str]


class Known(NamedTuple):
    facts: Sequence[Fact]
    hits: Sequence[searching.Hit]
    reviews: Sequence[knowledge.Review] = ()
    last_passed: knowledge.PassedFiles | None = None
    stated: Stated = Stated()
    unrelated: int = 0  # facts and reviews that are left out, as not about the subject


class Gate(NamedTuple):
    """What a reviewer is shown."""

    report: Report
    subject: str
    text: str
    is_diff: bool


def _time_of(event: Event) -> datetime:
    return datetime.fromisoformat(event["ts"])


def _line(run: Run) -> RunLine:
    node_id = ""
    stopped = False
    if run.failure:
        node_id = run.failure.node
        stopped = run.failure.reason == STOPPED
    elif run.current:
        node_id = run.current.id
    return RunLine(
        run_id=run.id,
        chain=run.chain,
        state=run.state,
        node=node_id,
        started=_time_of(run.events[0]),
        updated=_time_of(run.events[-1]),
        stopped=stopped,
    )


def overview(ctx: Context, ref: Ref) -> Result[Overview]:
    chains = Chains(ctx.store.locate(ref, by_name=True))
    runs, problems = chains.runs()
    found = Overview(chains=chains.names(), runs=[_line(run) for run in runs])
    return Result(found, warnings=problems)


@lru_cache(maxsize=4096)
def _cached_line(path: Path, _signature: Hashable) -> RunLine:
    """Every list asks after every run, so a log is replayed only when it has changed."""
    return _line(read_run(path))


def waiting_gates(folder: Folder) -> list[RunLine]:
    chains = Chains(folder)
    lines = []
    with suppress(OSError):  # the folder has just gone, which the next listing says
        for run_id in chains.run_ids():
            path = chains.run_path(run_id)
            # The chain's own screen and `chain list` name a damaged run.
            with suppress(DossierError):
                lines.append(_cached_line(path, run_signature(path)))
    return [line for line in lines if line.state == "review"]


def _driver(ctx: Context, ref: Ref, run_id: str) -> Driver:
    chains = Chains(ctx.store.locate(ref, by_name=True))
    return Driver(ctx=ctx, chains=chains, run=chains.run(run_id))


def _report(driver: Driver) -> Report:
    run = driver.run
    log = [(_time_of(event), describe(event)) for event in run.events]
    for event in run.set_aside:
        log.append((_time_of(event), f"set aside, from another copy: {describe(event)}"))
    return Report(
        run=_line(run),
        reason=run.failure.reason if run.failure else "",
        cost_usd=run.cost,
        states={node.id: run.state_of(node.id) for node in run.graph.nodes},
        outputs=list(run.outputs.values()),
        log=log,
        facts=driver.facts(),
        gaps=run.gaps,
    )


def report(ctx: Context, ref: Ref, run_id: str = "") -> Result[Report]:
    """Given no id, of the latest run."""
    return Result(_report(_driver(ctx, ref, run_id)))


def known_about(ctx: Context, ref: Ref, subject: str) -> Result[Known]:
    """The facts and reviews that share a word with the subject, and what a search finds.

    With no subject, all of them. What the user has stated and the last passed files always come.
    """
    runs, problems = Chains(ctx.store.locate(ref, by_name=True)).runs()
    stated = chain_memory.stated(ctx, ref)
    known = Known(
        facts=knowledge.facts_of(runs),
        hits=[],
        reviews=knowledge.reviews_in(runs),
        last_passed=knowledge.last_passed(runs),
        stated=stated.data,
    )
    if subject.strip():
        invented = knowledge.sent_back_artifacts(runs)
        found = searching.search(ctx, subject, ref, _MOST_HITS + len(invented)).data
        hits = [hit for hit in found if hit.artifact_id not in invented]
        known = _narrowed(known, subject)._replace(hits=hits[:_MOST_HITS])
    return Result(known, warnings=[*problems, *stated.warnings])


def _narrowed(known: Known, subject: str) -> Known:
    wanted = set(analysis.key_terms(subject))
    for heading, wording in _WORDED_AS.items():
        if not wanted.isdisjoint(analysis.key_terms(heading)):
            wanted.update(analysis.key_terms(wording))

    def is_about_it(*texts: str) -> bool:
        return not wanted.isdisjoint(analysis.key_terms(" ".join(texts)))

    facts = [fact for fact in known.facts if is_about_it(fact.claim)]
    reviews = []
    for review in known.reviews:
        if is_about_it(review.note, *review.approved, *review.rejected):
            reviews.append(review)
    unrelated = len(known.facts) - len(facts) + len(known.reviews) - len(reviews)
    return known._replace(facts=facts, reviews=reviews, unrelated=unrelated)


def node_texts(ctx: Context, ref: Ref, run_id: str, node_id: str) -> tuple[str, str]:
    """A node's prompt as it would be given now, and its latest output."""
    driver = _driver(ctx, ref, run_id)
    return _prompt_of(driver, node_id), _output_of(driver, node_id)


def _prompt_of(driver: Driver, node_id: str) -> str:
    for node in driver.run.graph.nodes:
        if node.id == node_id and node.type in AGENT_STEPS:
            return driver.prompt(node)
    return ""


def _output_of(driver: Driver, node_id: str) -> str:
    output = driver.run.outputs.get(node_id)
    if not output:
        return ""
    stored = driver.chains.folder.archive.find(output.artifact_id)
    if not stored:
        return ""
    return stored.text()


def gate(ctx: Context, ref: Ref, run_id: str) -> Gate:
    """A diff of the workspace if there are files to write, else the output under review."""
    driver = _driver(ctx, ref, run_id)
    run = driver.run
    review = run.current
    if run.state != "review" or not review:
        raise DossierError("not_found", "This run is not waiting at a review.")
    maps = run.maps_before(review.id)
    if not maps:
        reviewed = run.graph.upstream(review.id, AGENT_STEPS)[0]
        return _gate_with_output(driver, reviewed.id)
    last_producer = maps[-1].node
    if not run.graph.initialiser.workspace:
        return _gate_with_output(driver, last_producer)
    warning = arrivals.warning(driver.chains.folder, run)
    if warning:
        return _gate_with_output(driver, last_producer, preface=f"{warning}\n\n")
    try:
        with explained():
            difference = materialize.diff(driver.planned_writes(maps))
    except DossierError as error:
        preface = f"These files cannot be written as things stand: {error.message}\n\n"
        return _gate_with_output(driver, last_producer, preface)
    return Gate(
        report=_report(driver),
        subject="What would be written",
        text=difference or "The workspace has these files already.",
        is_diff=True,
    )


def _gate_with_output(driver: Driver, node_id: str, preface: str = "") -> Gate:
    node = driver.run.graph.node(node_id)
    return Gate(
        report=_report(driver),
        subject=f"From {node.label}",
        text=preface + _output_of(driver, node_id),
        is_diff=False,
    )
