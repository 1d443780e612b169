"""What agents and people do to a run. Each call takes the dossier's lock, replays the run's log and appends to it."""

import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from dossier_core.chains import materialize, outputs, prompts, validation
from dossier_core.chains.graph import PRODUCERS
from dossier_core.chains.run import STOPPED, Output
from dossier_core.chains.storage import Chains
from dossier_core.model import limits
from dossier_core.model.errors import DossierError, invalid
from dossier_core.model.fields import choice
from dossier_core.model.references import Ref
from dossier_core.model.result import Result
from dossier_core.model.text import clip
from dossier_core.service.chain_driver import Driver, Progress
from dossier_core.service.commit import writing
from dossier_core.service.context import Context

DECISIONS = ("approve", "reject", "changes")
_SUMMARY_CHARACTERS = 1500
_CLOCK_TICK = 0.011  # file times come from a clock that may lag by this much


@contextmanager
def _driving(ctx: Context, ref: Ref, run_id: str) -> Iterator[Driver]:
    chains = Chains(ctx.store.locate(ref))
    with writing(ctx, chains.folder):
        yield Driver(ctx, chains, chains.run(run_id))


def start(ctx: Context, ref: Ref, name: str = "") -> Result[Progress]:
    chains = Chains(ctx.store.locate(ref))
    graph = chains.graph(name := chains.name(name))
    validation.require_valid(validation.problems(graph))
    began = time.time_ns()
    time.sleep(_CLOCK_TICK)  # so that a file changed after this call is seen to be newer
    return next_step(ctx, ref, chains.begin(name, graph, ctx.store.now(), began, ctx.author))


def next_step(ctx: Context, ref: Ref, run_id: str = "") -> Result[Progress]:
    with _driving(ctx, ref, run_id) as driver:
        return driver.advance()


def submit(ctx: Context, ref: Ref, run_id: str, name: str, text: str) -> Result[Progress]:
    limits.BODY.check(len(text.encode()))
    text = text.removeprefix("\ufeff").replace("\r\n", "\n")
    with _driving(ctx, ref, run_id) as driver:
        driver.advance()
        run, node = driver.run, driver.run.graph.node(name)
        if run.state != "step" or run.current != node:
            where = f"at {run.current.id} ({run.state})" if run.current else run.state
            raise DossierError(
                "concurrent_edit",
                f"The run is not waiting for an agent at {node.id}: it is {where}.",
            )
        if not text.strip():
            raise invalid("The output is empty.")
        paths = list(outputs.file_map(text)) if node.type in PRODUCERS else []
        if paths and run.graph.policy == "verified-only":
            outputs.refuse_filler(text, prompts.usable(run, driver.facts()))
        verdict, issues = outputs.verdict(text) if node.type == "evaluate" else ("", [])
        facts, gaps = outputs.findings(text) if node.type == "investigate" else ([], [])
        summary = (
            f"Files: {', '.join(paths)}"
            if paths
            else f"VERDICT: {verdict}"
            if verdict
            else clip(text.strip(), _SUMMARY_CHARACTERS)
        )
        artifact_id = driver.archive(f"{node.label} ({run.chain})", text)
        output = Output(
            node.id, artifact_id, materialize.sha256(text), summary, verdict, issues, paths
        )
        driver.append(
            "output",
            node=node.id,
            output=output._asdict(),
            facts=[f._asdict() for f in facts],
            gaps=gaps,
        )
        ignored = not paths and outputs.has_files(text)
        return driver.advance().warn(
            *["Only create and doc steps carry files; those in this output are ignored."] * ignored
        )


def review(
    ctx: Context,
    ref: Ref,
    run_id: str,
    decision: str,
    note: str = "",
    facts: Mapping[str, bool] = {},
    seen_events: int = 0,
) -> Result[Progress]:
    """A person's answer at a gate. Approving also approves the candidate facts that `facts` does not reject."""
    if (decision := choice("decision", decision, DECISIONS)) == "changes" and not note.strip():
        raise invalid("Say what should change, in a note.")
    with _driving(ctx, ref, run_id) as driver:
        run, known = driver.run, {fact.id: fact for fact in driver.facts()}
        if (
            run.state != "review"
            or not (node := run.current)
            or seen_events not in (0, len(run.events))
        ):
            raise DossierError(
                "concurrent_edit",
                f"No such review is waiting. The state of the run is: {run.state}.",
            )
        if unknown := facts.keys() - known.keys():
            raise invalid(f"There is no fact {min(unknown)}. Facts: {', '.join(known) or 'none'}.")
        answers = {
            f.id: True
            for f in known.values()
            if f.approval == "candidate" and decision == "approve"
        } | dict(facts)
        decided = [
            known[key]._replace(approval="approved" if yes else "rejected")
            for key, yes in answers.items()
        ]
        record = "\n".join(
            [
                f"Review {node.label}: {decision}. {note}".strip(),
                *map(prompts.fact_line, decided),
                "",
            ]
        )
        artifact_id = driver.archive(
            f"{node.label}: {decision} ({run.chain})", record, "decision_evidence"
        )
        driver.append(
            "review",
            node=node.id,
            decision=decision,
            note=note.strip(),
            facts=[f._asdict() for f in decided],
            artifact_id=artifact_id,
        )
        return driver.advance()


def stop(ctx: Context, ref: Ref, run_id: str = "") -> Result[Progress]:
    with _driving(ctx, ref, run_id) as driver:
        if driver.run.failure or not (node := driver.run.current):
            raise invalid(f"The run has already ended ({driver.run.state}).")
        driver.append("failed", node=node.id, reason=STOPPED)
        return driver.progress()


def retry(ctx: Context, ref: Ref, run_id: str = "") -> Result[Progress]:
    with _driving(ctx, ref, run_id) as driver:
        if not driver.run.failure:
            raise invalid(
                f"Only a run that failed or was stopped can be retried; this one is at: {driver.run.state}."
            )
        driver.append("retried")
        return driver.advance()


def resume(
    ctx: Context, ref: Ref, name: str = "", run_id: str = "", *, afresh: bool = False
) -> Result[Progress]:
    """Go on with a run, retrying it if it failed. With none to go on with, start one.

    `afresh` starts one in any case, and stops the other so that its review no longer waits.
    """
    state = Chains(ctx.store.locate(ref)).run(run_id).state if run_id else "done"
    if state != "done" and not afresh:
        return (retry if state == "failed" else next_step)(ctx, ref, run_id)
    started = start(ctx, ref, name)
    if state in ("step", "review"):
        stop(ctx, ref, run_id)
    return started


def note_cost(ctx: Context, ref: Ref, run_id: str, node: str, usd: float) -> None:
    with _driving(ctx, ref, run_id) as driver:
        driver.append("cost", node=node, usd=usd)


def note_interruption(ctx: Context, ref: Ref, run_id: str, node: str, reason: str) -> None:
    """For the log alone: the run stays at its step."""
    with _driving(ctx, ref, run_id) as driver:
        driver.append("interrupted", node=node, reason=reason)


def write_files(ctx: Context, ref: Ref, run_id: str = "", *, dry_run: bool = False) -> Result[str]:
    """Write the run's last passed files, once every step and gate before that is done. Answers the diff."""
    with _driving(ctx, ref, run_id) as driver:
        run, node = driver.run, driver.run.current
        at_write = node is not None and node.type == "materialize"
        made = [
            output for output in run.outputs.values() if output.files and output.node in run.done
        ]
        maps = run.maps_before(node.id) if node and at_write else made
        difference = materialize.diff(materialize.plan(run, driver.file_map(maps), ctx.store.home))
        if not dry_run:
            if not at_write and run.state != "done":
                raise invalid(
                    f"These files have not passed yet: the run is at {node.id if node else 'its end'} ({run.state})."
                )
            if run.failure:
                driver.append("retried")
            driver.write_files(node.id if node else "materialize", maps)
            driver.advance()
        return Result(difference)
