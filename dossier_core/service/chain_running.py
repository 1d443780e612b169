"""What agents and people do to a run.

Each call takes the dossier's lock, replays the run's log and appends to it.
"""

import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

from dossier_core.chains import materialize, outputs, prompts
from dossier_core.chains.graph import PRODUCERS, Node
from dossier_core.chains.outputs import Fact
from dossier_core.chains.run import STOPPED, Output, Run
from dossier_core.chains.storage import Chains
from dossier_core.model import limits
from dossier_core.model.errors import DossierError, invalid
from dossier_core.model.fields import choice
from dossier_core.model.notices import Notice
from dossier_core.model.references import Ref
from dossier_core.model.result import Result
from dossier_core.model.text import clip
from dossier_core.service import chain_editing
from dossier_core.service.chain_driver import Driver, Progress
from dossier_core.service.commit import writing
from dossier_core.service.context import Context
from dossier_core.service.screening import Screen

DECISIONS = ("approve", "reject", "changes")
_SUMMARY_CHARACTERS = 1500
_CLOCK_TICK = 0.011  # file times come from a clock that may lag by this much


@contextmanager
def _driving(ctx: Context, ref: Ref, run_id: str) -> Iterator[Driver]:
    chains = Chains(ctx.store.locate(ref))
    with writing(ctx, chains.folder):
        yield Driver(ctx=ctx, chains=chains, run=chains.run(run_id))


def start(ctx: Context, ref: Ref, name: str = "") -> Result[Progress]:
    chains = Chains(ctx.store.locate(ref))
    chain = chain_editing.validate(ctx, ref, name).data
    began_ns = time.time_ns()
    time.sleep(_CLOCK_TICK)  # so that a file changed after this call is seen to be newer
    run_id = chains.begin(
        chain.name, chain.graph, now=ctx.store.now(), began_ns=began_ns, author=ctx.author
    )
    return next_step(ctx, ref, run_id)


def next_step(ctx: Context, ref: Ref, run_id: str = "") -> Result[Progress]:
    with _driving(ctx, ref, run_id) as driver:
        return driver.advance()


def submit(ctx: Context, ref: Ref, run_id: str, name: str, text: str) -> Result[Progress]:
    """An agent's output for the step of this name."""
    limits.BODY.check(len(text.encode()))
    text = text.removeprefix("\ufeff").replace("\r\n", "\n")
    with _driving(ctx, ref, run_id) as driver:
        driver.advance()
        node = driver.run.graph.node(name)
        _require_waiting_at(driver.run, node)
        if not text.strip():
            raise invalid("The output is empty.")
        screen = Screen(ctx)
        screened = screen.text(text)
        if node.type in PRODUCERS:
            driver.require_writable(text, screened)
        output = _record_output(driver, node, screened)
        result = driver.advance().warn(*screen.warnings(f"the output of {node.id}"))
    if outputs.has_files(text) and not output.files:
        ignored = "Only create and doc steps carry files; those in this output are ignored."
        return result.warn(Notice("left_out", ignored))
    return result


def _require_waiting_at(run: Run, node: Node) -> None:
    if run.state == "step" and run.current == node:
        return
    where = run.state
    if run.current:
        where = f"at {run.current.id} ({run.state})"
    message = f"The run is not waiting for an agent at {node.id}: it is {where}."
    raise DossierError("concurrent_edit", message)


def _record_output(driver: Driver, node: Node, text: str) -> Output:
    """Read the text as the step's type demands, and only then archive and log it."""
    run = driver.run
    summary = clip(text.strip(), _SUMMARY_CHARACTERS)
    paths: list[str] = []
    verdict = ""
    issues: list[str] = []
    facts: list[Fact] = []
    gaps: list[str] = []
    if node.type in PRODUCERS:
        paths = list(outputs.file_map(text))
        if run.graph.verified_only:
            driver.require_supported(node, text)
        summary = f"Files: {', '.join(paths)}"
    elif node.type == "evaluate":
        verdict, issues = outputs.verdict(text)
        summary = f"VERDICT: {verdict}"
    elif node.type == "investigate":
        facts, gaps = outputs.findings(text)
    artifact_id = driver.archive(f"{node.label} ({run.chain})", text)
    output = Output(
        node=node.id,
        artifact_id=artifact_id,
        sha256=materialize.sha256(text),
        summary=summary,
        verdict=verdict,
        issues=issues,
        files=paths,
    )
    driver.append(
        "output",
        node=node.id,
        output=output._asdict(),
        facts=[fact._asdict() for fact in facts],
        gaps=gaps,
    )
    return output


def review(
    ctx: Context,
    ref: Ref,
    run_id: str,
    decision: str,
    note: str = "",
    facts: Mapping[str, bool] = {},
    seen_events: int = 0,
) -> Result[Progress]:
    """A person's answer at a gate.

    Approving also approves the candidate facts that `facts` does not reject. With `seen_events`,
    the answer is refused if the run's log has grown since the person read it.
    """
    decision = choice("decision", decision, DECISIONS)
    if decision == "changes" and not note.strip():
        raise invalid("Say what should change, in a note.")
    screen = Screen(ctx)
    note = screen.text(note)
    with _driving(ctx, ref, run_id) as driver:
        node = _waiting_review(driver.run, seen_events)
        decided = _decide_facts(driver.facts(), facts, approve_candidates=decision == "approve")
        rows = [f"Review {node.label}: {decision}. {note}".strip()]
        rows += [prompts.fact_line(fact) for fact in decided]
        artifact_id = driver.archive(
            title=f"{node.label}: {decision} ({driver.run.chain})",
            text="\n".join(rows) + "\n",
            kind="decision_evidence",
        )
        driver.append(
            "review",
            node=node.id,
            decision=decision,
            note=note.strip(),
            facts=[fact._asdict() for fact in decided],
            artifact_id=artifact_id,
        )
        return driver.advance().warn(*screen.warnings("the note"))


def _waiting_review(run: Run, seen_events: int) -> Node:
    node = run.current
    has_moved_on = seen_events and seen_events != len(run.events)
    if run.state != "review" or not node or has_moved_on:
        message = f"No such review is waiting. The state of the run is: {run.state}."
        raise DossierError("concurrent_edit", message)
    return node


def _decide_facts(
    ledger: Sequence[Fact], answers: Mapping[str, bool], *, approve_candidates: bool
) -> list[Fact]:
    known = {fact.id: fact for fact in ledger}
    unknown = answers.keys() - known.keys()
    if unknown:
        listed = ", ".join(known) or "none"
        raise invalid(f"There is no fact {min(unknown)}. Facts: {listed}.")
    approvals = {}
    if approve_candidates:
        approvals = {fact.id: "approved" for fact in ledger if fact.approval == "candidate"}
    for fact_id, is_approved in answers.items():
        approvals[fact_id] = "approved" if is_approved else "rejected"
    return [known[fact_id]._replace(approval=approval) for fact_id, approval in approvals.items()]


def stop(ctx: Context, ref: Ref, run_id: str = "") -> Result[Progress]:
    with _driving(ctx, ref, run_id) as driver:
        node = driver.run.current
        if driver.run.failure or not node:
            raise invalid(f"The run has already ended ({driver.run.state}).")
        driver.append("failed", node=node.id, reason=STOPPED)
        return driver.progress()


def retry(ctx: Context, ref: Ref, run_id: str = "") -> Result[Progress]:
    with _driving(ctx, ref, run_id) as driver:
        if not driver.run.failure:
            raise invalid(
                "Only a run that failed or was stopped can be retried; "
                f"this one is at: {driver.run.state}."
            )
        driver.append("retried")
        return driver.advance()


def resume(
    ctx: Context, ref: Ref, name: str = "", run_id: str = "", *, afresh: bool = False
) -> Result[Progress]:
    """Go on with a run, retrying it if it failed. With none to go on with, start one.

    `afresh` starts one in any case, and stops the other so that its review no longer waits.
    """
    if not run_id:
        return start(ctx, ref, name)
    state = Chains(ctx.store.locate(ref)).run(run_id).state
    if afresh or state == "done":
        started = start(ctx, ref, name)
        if state in ("step", "review"):
            stop(ctx, ref, run_id)
        return started
    if state == "failed":
        return retry(ctx, ref, run_id)
    return next_step(ctx, ref, run_id)


def note_cost(ctx: Context, ref: Ref, run_id: str, node: str, usd: float) -> None:
    with _driving(ctx, ref, run_id) as driver:
        driver.append("cost", node=node, usd=usd)


def note_interruption(ctx: Context, ref: Ref, run_id: str, node: str, reason: str) -> None:
    """For the log alone: the run stays at its step."""
    reason = Screen(ctx, captured=True).text(reason)
    with _driving(ctx, ref, run_id) as driver:
        driver.append("interrupted", node=node, reason=reason)


def write_files(ctx: Context, ref: Ref, run_id: str = "", *, dry_run: bool = False) -> Result[str]:
    """Write the run's last passed files, once every step and gate before that is done.

    Answers the diff.
    """
    with _driving(ctx, ref, run_id) as driver:
        maps = _latest_maps(driver.run)
        difference = materialize.diff(driver.planned_writes(maps))
        if dry_run:
            return Result(difference)
        node_id = _writing_node(driver.run)
        driver.refuse_once_if_arrived()
        if driver.run.failure:
            driver.append("retried")
        warnings = driver.write_files(node_id, maps)
        driver.advance()
        return Result(difference, warnings)


def _latest_maps(run: Run) -> list[Output]:
    node = run.current
    if node and node.type == "materialize":
        return run.maps_before(node.id)
    return [output for output in run.outputs.values() if output.files and output.node in run.done]


def _writing_node(run: Run) -> str:
    """The id under which a write is logged. A run that has not come so far may not write."""
    node = run.current
    if node and node.type == "materialize":
        return node.id
    if run.state == "done":
        return "materialize"
    where = node.id if node else "its end"
    raise invalid(f"These files have not passed yet: the run is at {where} ({run.state}).")
