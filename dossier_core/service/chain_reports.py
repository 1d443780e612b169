"""Reading runs: what happened, what is known, and what waits for a person."""

from collections.abc import Hashable, Sequence
from contextlib import suppress
from datetime import datetime
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from dossier_core.chains import materialize
from dossier_core.chains.graph import AGENT_STEPS
from dossier_core.chains.outputs import Fact
from dossier_core.chains.run import STOPPED, Output, Run, describe, ledger
from dossier_core.chains.storage import Chains, read_run, run_signature
from dossier_core.model.errors import DossierError, explained
from dossier_core.model.references import Ref
from dossier_core.model.result import Result
from dossier_core.search import analysis
from dossier_core.service import searching
from dossier_core.service.chain_driver import Driver
from dossier_core.service.context import Context
from dossier_core.store.folder import Folder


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


class Gate(NamedTuple):
    """What a reviewer is shown."""

    report: Report
    subject: str
    text: str
    is_diff: bool


def _line(run: Run) -> RunLine:
    node = run.failure[0] if run.failure else run.current.id if run.current else ""
    started, updated = (datetime.fromisoformat(run.events[n]["ts"]) for n in (0, -1))
    return RunLine(
        run.id, run.chain, run.state, node, started, updated, run.failure == (node, STOPPED)
    )


def overview(ctx: Context, ref: Ref) -> Result[Overview]:
    chains = Chains(ctx.store.locate(ref, by_name=True))
    runs, problems = chains.runs()
    return Result(Overview(chains.names(), [_line(run) for run in runs]), problems)


@lru_cache(maxsize=4096)
def _standing(path: Path, _signature: Hashable) -> RunLine:
    """Every list asks after every run, so a log is replayed only when it has changed."""
    return _line(read_run(path))


def waiting_gates(folder: Folder) -> list[RunLine]:
    chains, found = Chains(folder), []
    with suppress(OSError):  # the folder has just gone, which the next listing says
        for path in map(chains.run_path, chains.run_ids()):
            with suppress(
                DossierError
            ):  # the chain's own screen and `chain list` name a damaged run
                found.append(_standing(path, run_signature(path)))
    return [line for line in found if line.state == "review"]


def _driver(ctx: Context, ref: Ref, run_id: str) -> Driver:
    chains = Chains(ctx.store.locate(ref, by_name=True))
    return Driver(ctx, chains, chains.run(run_id))


def _report(driver: Driver) -> Report:
    run = driver.run
    states = {node.id: run.state_of(node.id) for node in run.graph.nodes}
    log = [(datetime.fromisoformat(event["ts"]), describe(event)) for event in run.events]
    for event in run.set_aside:
        log.append(
            (
                datetime.fromisoformat(event["ts"]),
                f"set aside, from another copy: {describe(event)}",
            )
        )
    reason = run.failure[1] if run.failure else ""
    return Report(
        _line(run),
        reason,
        run.cost,
        states,
        list(run.outputs.values()),
        log,
        driver.facts(),
        run.gaps,
    )


def report(ctx: Context, ref: Ref, run_id: str = "") -> Result[Report]:
    """Given no id, of the latest run."""
    return Result(_report(_driver(ctx, ref, run_id)))


def known_about(ctx: Context, ref: Ref, subject: str) -> Result[Known]:
    runs = Chains(ctx.store.locate(ref, by_name=True)).runs()[0]
    wanted = set(analysis.key_terms(subject))
    facts = [
        fact
        for fact in ledger(runs, runs[-1] if runs else None)
        if wanted & set(analysis.key_terms(fact.claim))
    ]
    return Result(Known(facts, searching.search(ctx, subject, ref, 8).data))


def node_texts(ctx: Context, ref: Ref, run_id: str, node_id: str) -> tuple[str, str]:
    """A node's prompt as it would be given now, and its latest output."""
    driver = _driver(ctx, ref, run_id)
    node = next(
        (
            node
            for node in driver.run.graph.nodes
            if node.id == node_id and node.type in AGENT_STEPS
        ),
        None,
    )
    output = driver.run.outputs.get(node_id)
    stored = driver.chains.folder.archive.find(output.artifact_id) if output else None
    return driver.prompt(node) if node else "", stored.text() if stored else ""


def gate(ctx: Context, ref: Ref, run_id: str) -> Gate:
    driver = _driver(ctx, ref, run_id)
    run = driver.run
    if run.state != "review" or not run.current:
        raise DossierError("not_found", "This run is not waiting at a review.")
    step = run.graph.upstream(run.current.id, AGENT_STEPS)[0]
    maps, warning = run.maps_before(run.current.id), ""
    if maps and run.graph.initialiser.workspace:
        try:
            with explained():
                text = materialize.diff(
                    materialize.plan(run, driver.file_map(maps), ctx.store.home)
                )
            return Gate(
                _report(driver),
                "What would be written",
                text or "The workspace has these files already.",
                True,
            )
        except DossierError as error:
            warning = f"These files cannot be written as things stand: {error.message}\n\n"
    shown = maps[-1].node if maps else step.id
    return Gate(
        _report(driver),
        f"From {run.graph.node(shown).label}",
        warning + node_texts(ctx, ref, run_id, shown)[1],
        False,
    )
