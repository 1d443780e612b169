"""Driving a run. Each call takes the dossier's lock, replays the run's log and appends to it."""

import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from dossier_core.chains import materialize, outputs, prompts, validation
from dossier_core.chains.graph import AGENT_STEPS, PRODUCERS, Node
from dossier_core.chains.outputs import Fact
from dossier_core.chains.run import Event, Output, Run, ledger
from dossier_core.chains.storage import Chains
from dossier_core.model import limits, sections
from dossier_core.model.artifact import NewArtifact
from dossier_core.model.citations import Citation
from dossier_core.model.errors import DossierError, explained, invalid
from dossier_core.model.fields import choice
from dossier_core.model.ids import derived_id
from dossier_core.model.result import Result
from dossier_core.model.text import clip, escaped
from dossier_core.service.commit import Edit, commit, staging, writing
from dossier_core.service.context import Context
from dossier_core.store.document import Document

DECISIONS = ("approve", "reject", "changes")
_SUMMARY_CHARACTERS = 1500
_CLOCK_TICK = 0.011  # file times come from a clock that may lag by this much


class Progress(NamedTuple):
    run_id: str
    chain: str
    state: str  # step, review, done or failed
    node: str | None
    type: str | None
    prompt: str | None
    reason: str = ""
    candidates: Sequence[Fact] = ()
    written: Sequence[str] = ()
    cost_usd: float = 0


class Driver(NamedTuple):
    ctx: Context
    chains: Chains
    run: Run

    def append(self, kind: str, **details: object) -> None:
        event: Event = {"event": kind, "actor": self.ctx.actor, **details}
        self.chains.append(self.run, self.ctx.store.now(), event)

    def facts(self) -> list[Fact]:
        return ledger(self.chains.runs()[0], self.run)

    def archive(self, title: str, text: str, kind: str = "source_snapshot") -> str:
        """The id follows from the run and the text, so a step that is done again after a crash is stored once."""
        folder = self.chains.folder
        artifact_id = derived_id("art", f"{self.run.id} {title} {materialize.sha256(text)}")
        origin = {"origin": f"chain {self.run.chain}, {self.run.id}"}
        with staging(
            self.ctx, folder, folder.read().id, [NewArtifact(title, text, kind, "markdown", origin, id=artifact_id)]
        ) as pending:
            for staged in pending:
                folder.archive.admit(staged)
        return artifact_id

    def file_map(self, maps: Sequence[Output]) -> dict[str, str]:
        """From the stored artifacts, never from anything that a later step said."""
        found: dict[str, str] = {}
        for output in maps:
            stored = self.chains.folder.archive.find(output.artifact_id)
            if not stored or materialize.sha256(text := stored.text()) != output.sha256:
                raise invalid(
                    f"The files from {output.node} ({output.artifact_id}) are missing or altered. Start a new run."
                )
            found |= outputs.file_map(text)
        if not found:
            raise DossierError("not_found", "This run has made no files.")
        return found

    def prompt(self, node: Node) -> str:
        reviews = (e for run in self.chains.runs()[0] for e in run.events if e["event"] == "review" and e["note"])
        notes = [f"{event['decision']}: {event['note']}" for event in reviews][-10:]
        return prompts.render(self.chains.folder, self.ctx.store.home, self.run, node, self.facts(), notes)

    def write_files(self, node_id: str, maps: Sequence[Output]) -> None:
        writes = materialize.plan(self.run, self.file_map(maps), self.ctx.store.home)
        replaced = {
            w.name: self.archive(f"{w.name}, before the chain", w.old, "file_snapshot")
            for w in writes
            if w.old and w.old != w.new
        }
        hashes = {w.name: [materialize.sha256(text) for text in (w.old, w.new) if text is not None] for w in writes}
        self.append("materializing", node=node_id, replaced=replaced, hashes=hashes)
        materialize.carry_out(writes)
        self.append("materialized", node=node_id, files=list(hashes))

    def advance(self) -> Result[Progress]:
        """Do what needs no agent and no person."""
        run = self.run
        while run.state == "step" and (node := run.current) and node.type == "materialize":
            try:
                with explained():
                    self.write_files(node.id, run.maps_before(node.id))
            except DossierError as error:
                self.append("failed", node=node.id, reason=f"{error.message} No file was written.")
        strict = run.graph.policy == "verified-only" and run.state == "step"
        if strict and (node := run.current) and node.type == "create" and not prompts.usable(run, self.facts()):
            gate = next((review.id for review in run.graph.upstream(node.id, ["review"])), "")
            reason = "Create is blocked: no fact has been approved. Retry to review them again."
            self.append("failed", node=node.id, reason=reason, retry_from=gate)
        if run.state == "done" and not run.summarised:
            commit(self.ctx, self.chains.folder, self._summary)
            self.append("summarised")
        return self.progress()

    def _summary(self, current: Document) -> Edit:
        run = self.run
        if run.id in current.body:
            return Edit()
        cited = ", ".join(
            f"{escaped(run.graph.node(o.node).label)} {Citation(o.artifact_id)}" for o in run.outputs.values()
        )
        wrote = f" Wrote {escaped(', '.join(run.written))}." if run.written else ""
        request = escaped(clip(run.graph.initialiser.request, 200))
        line = f"- [{self.ctx.store.today()}] Chain {run.chain} finished: {request}"
        edit = sections.SectionEdit("Findings", f"{line.rstrip('.')}.{wrote} {cited} ({run.id})")
        return Edit(body=sections.apply(current.body, [edit]), message=f"chain {run.chain} finished")

    def progress(self) -> Result[Progress]:
        run, slug = self.run, self.chains.folder.slug
        node = run.graph.node(run.failure[0]) if run.failure else run.current
        found = Progress(
            run.id,
            run.chain,
            run.state,
            node.id if node else None,
            node.type if node else None,
            None,
            written=run.written,
            cost_usd=run.cost,
        )
        if run.failure:
            return Result(
                found._replace(reason=run.failure[1]),
                next_actions=["Tell the person why. A retry goes on from the failed node."],
            )
        if run.state == "review":
            wait = f"Tell the person, and stop: they review in the app, or with `dossier chain review {slug} {run.id}`."
            return Result(
                found._replace(candidates=[f for f in self.facts() if f.approval == "candidate"]), next_actions=[wait]
            )
        return Result(found._replace(prompt=self.prompt(node) if node and node.type in AGENT_STEPS else None))


@contextmanager
def _driving(ctx: Context, ref: str, run_id: str) -> Iterator[Driver]:
    chains = Chains(ctx.store.locate(ref))
    with writing(ctx, chains.folder):
        yield Driver(ctx, chains, chains.run(run_id))


def start(ctx: Context, ref: str, name: str = "") -> Result[Progress]:
    chains = Chains(ctx.store.locate(ref))
    graph = chains.graph(name := chains.name(name))
    validation.require_valid(validation.problems(graph))
    began = time.time_ns()
    time.sleep(_CLOCK_TICK)  # so that a file changed after this call is seen to be newer
    return next_step(ctx, ref, chains.begin(name, graph, ctx.store.now(), began))


def next_step(ctx: Context, ref: str, run_id: str = "") -> Result[Progress]:
    with _driving(ctx, ref, run_id) as driver:
        return driver.advance()


def submit(ctx: Context, ref: str, run_id: str, name: str, text: str) -> Result[Progress]:
    limits.BODY.check(len(text.encode()))
    text = text.removeprefix("\ufeff").replace("\r\n", "\n")
    with _driving(ctx, ref, run_id) as driver:
        driver.advance()
        run, node = driver.run, driver.run.graph.node(name)
        if run.state != "step" or run.current != node:
            where = f"at {run.current.id} ({run.state})" if run.current else run.state
            raise DossierError("concurrent_edit", f"The run is not waiting for an agent at {node.id}: it is {where}.")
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
        output = Output(node.id, artifact_id, materialize.sha256(text), summary, verdict, issues, paths)
        driver.append("output", node=node.id, output=output._asdict(), facts=[f._asdict() for f in facts], gaps=gaps)
        ignored = not paths and outputs.has_files(text)
        return driver.advance().warn(
            *["Only create and doc steps carry files; those in this output are ignored."] * ignored
        )


def review(
    ctx: Context,
    ref: str,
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
        if run.state != "review" or not (node := run.current) or seen_events not in (0, len(run.events)):
            raise DossierError("concurrent_edit", f"No such review is waiting. The state of the run is: {run.state}.")
        if unknown := facts.keys() - known.keys():
            raise invalid(f"There is no fact {min(unknown)}. Facts: {', '.join(known) or 'none'}.")
        answers = {f.id: True for f in known.values() if f.approval == "candidate" and decision == "approve"} | dict(
            facts
        )
        decided = [known[key]._replace(approval="approved" if yes else "rejected") for key, yes in answers.items()]
        record = "\n".join([f"Review {node.label}: {decision}. {note}".strip(), *map(prompts.fact_line, decided), ""])
        artifact_id = driver.archive(f"{node.label}: {decision} ({run.chain})", record, "decision_evidence")
        driver.append(
            "review",
            node=node.id,
            decision=decision,
            note=note.strip(),
            facts=[f._asdict() for f in decided],
            artifact_id=artifact_id,
        )
        return driver.advance()


def stop(ctx: Context, ref: str, run_id: str = "") -> Result[Progress]:
    with _driving(ctx, ref, run_id) as driver:
        if driver.run.failure or not (node := driver.run.current):
            raise invalid(f"The run has already ended ({driver.run.state}).")
        driver.append("failed", node=node.id, reason="It was stopped.")
        return driver.progress()


def retry(ctx: Context, ref: str, run_id: str = "") -> Result[Progress]:
    with _driving(ctx, ref, run_id) as driver:
        if not driver.run.failure:
            raise invalid(f"Only a run that failed or was stopped can be retried; this one is at: {driver.run.state}.")
        driver.append("retried")
        return driver.advance()


def note_cost(ctx: Context, ref: str, run_id: str, node: str, usd: float) -> None:
    with _driving(ctx, ref, run_id) as driver:
        driver.append("cost", node=node, usd=usd)


def write_files(ctx: Context, ref: str, run_id: str = "", *, dry_run: bool = False) -> Result[str]:
    """Write the run's last passed files, once every step and gate before that is done. Answers the diff."""
    with _driving(ctx, ref, run_id) as driver:
        run, node = driver.run, driver.run.current
        at_write = node is not None and node.type == "materialize"
        made = [output for output in run.outputs.values() if output.files and output.node in run.done]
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
