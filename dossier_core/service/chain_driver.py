"""One run in hand: appending to its log, archiving what it makes, and doing the steps that need nobody."""

from collections.abc import Sequence
from typing import NamedTuple

from dossier_core.chains import materialize, outputs, prompts
from dossier_core.chains.graph import AGENT_STEPS, Node
from dossier_core.chains.outputs import Fact
from dossier_core.chains.run import Event, Output, Run, ledger
from dossier_core.chains.storage import Chains
from dossier_core.model import sections
from dossier_core.model.artifact import NewArtifact
from dossier_core.model.citations import Citation
from dossier_core.model.errors import DossierError, explained, invalid
from dossier_core.model.ids import derived_id
from dossier_core.model.result import Result
from dossier_core.model.text import clip, escaped
from dossier_core.service.commit import Edit, commit, staging
from dossier_core.service.context import Context
from dossier_core.store.document import Document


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
        event: Event = {
            "event": kind,
            "actor": self.ctx.actor,
            "author": self.ctx.author,
            **details,
        }
        self.chains.append(self.run, self.ctx.store.now(), event)

    def facts(self) -> list[Fact]:
        return ledger(self.chains.runs()[0], self.run)

    def archive(self, title: str, text: str, kind: str = "source_snapshot") -> str:
        """The id follows from the run and the text, so a step that is done again after a crash is stored once."""
        folder = self.chains.folder
        artifact_id = derived_id("art", f"{self.run.id} {title} {materialize.sha256(text)}")
        origin = {"origin": f"chain {self.run.chain}, {self.run.id}"}
        with staging(
            self.ctx,
            folder,
            folder.read().id,
            [NewArtifact(title, text, kind, "markdown", origin, id=artifact_id)],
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
        reviews = (
            e
            for run in self.chains.runs()[0]
            for e in run.events
            if e["event"] == "review" and e["note"]
        )
        notes = [f"{event['decision']}: {event['note']}" for event in reviews][-10:]
        return prompts.render(
            self.chains.folder, self.ctx.store.home, self.run, node, self.facts(), notes
        )

    def write_files(self, node_id: str, maps: Sequence[Output]) -> None:
        writes = materialize.plan(self.run, self.file_map(maps), self.ctx.store.home)
        replaced = {
            w.name: self.archive(f"{w.name}, before the chain", w.old, "file_snapshot")
            for w in writes
            if w.old and w.old != w.new
        }
        hashes = {
            w.name: [materialize.sha256(text) for text in (w.old, w.new) if text is not None]
            for w in writes
        }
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
        if (
            strict
            and (node := run.current)
            and node.type == "create"
            and not prompts.usable(run, self.facts())
        ):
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
            f"{escaped(run.graph.node(o.node).label)} {Citation(o.artifact_id)}"
            for o in run.outputs.values()
        )
        wrote = f" Wrote {escaped(', '.join(run.written))}." if run.written else ""
        request = escaped(clip(run.graph.initialiser.request, 200))
        line = f"- [{self.ctx.store.today()}] Chain {run.chain} finished: {request}"
        edit = sections.SectionEdit("Findings", f"{line.rstrip('.')}.{wrote} {cited} ({run.id})")
        return Edit(
            body=sections.apply(current.body, [edit]), message=f"chain {run.chain} finished"
        )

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
                found._replace(candidates=[f for f in self.facts() if f.approval == "candidate"]),
                next_actions=[wait],
            )
        return Result(
            found._replace(prompt=self.prompt(node) if node and node.type in AGENT_STEPS else None)
        )
