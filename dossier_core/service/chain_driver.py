"""One run in hand: logging it, archiving what it makes, and doing the steps that need nobody."""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from dossier_core.chains import arrivals, materialize, outputs, prompts
from dossier_core.chains.events import Event, reviews_among
from dossier_core.chains.graph import AGENT_STEPS, Node
from dossier_core.chains.outputs import Fact
from dossier_core.chains.run import Output, Run, ledger
from dossier_core.chains.storage import Chains
from dossier_core.model import sections
from dossier_core.model.artifact import NewArtifact
from dossier_core.model.citations import Citation
from dossier_core.model.errors import DossierError, explained, invalid
from dossier_core.model.ids import derived_id
from dossier_core.model.notices import Notice
from dossier_core.model.result import Result
from dossier_core.model.secrets import MARK
from dossier_core.model.text import clip, escaped
from dossier_core.service import chain_secrets
from dossier_core.service.commit import Edit, commit
from dossier_core.service.context import Context
from dossier_core.service.screening import Screen
from dossier_core.store.document import Document

_MOST_NOTES = 10  # of reviewers, in one prompt
_REQUEST_CHARACTERS = 200  # in the line that a finished run leaves in the dossier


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
        return ledger(self.chains.readable_runs(), self.run)

    def archive(self, title: str, text: str, kind: str = "source_snapshot") -> str:
        """Store a text that has been screened as an artifact, and answer its id.

        The id follows from the run and the text, so a step that is done again after a crash is
        stored once.
        """
        folder = self.chains.folder
        artifact = NewArtifact(
            title=title,
            content=text,
            type=kind,
            content_format="markdown",
            provenance={"origin": f"chain {self.run.chain}, {self.run.id}"},
            id=derived_id("art", f"{self.run.id} {title} {materialize.sha256(text)}"),
        )
        with folder.archive.stage(artifact, folder.read().id, self.ctx.store.now()) as staged:
            folder.archive.admit(staged)
        return artifact.id

    def file_map(self, maps: Sequence[Output]) -> dict[str, str]:
        """From the stored artifacts, never from anything that a later step said."""
        found: dict[str, str] = {}
        for output in maps:
            found |= outputs.file_map(self._unaltered_text(output))
        if not found:
            raise DossierError("not_found", "This run has made no files.")
        return found

    def _unaltered_text(self, output: Output) -> str:
        stored = self.chains.folder.archive.find(output.artifact_id)
        if stored:
            text = stored.text()
            if materialize.sha256(text) == output.sha256:
                return text
        raise invalid(
            f"The files from {output.node} ({output.artifact_id}) are missing or altered. "
            "Start a new run."
        )

    def prompt(self, node: Node) -> str:
        return prompts.render(
            folder=self.chains.folder,
            store=self.ctx.store.home,
            run=self.run,
            node=node,
            facts=self.facts(),
            notes=self._latest_notes(),
        )

    def _latest_notes(self) -> list[str]:
        """What reviewers have said in any of the dossier's runs."""
        notes = []
        for run in self.chains.readable_runs():
            for review in reviews_among(run.events):
                if review["note"]:
                    notes.append(f"{review['decision']}: {review['note']}")
        return notes[-_MOST_NOTES:]

    def planned_writes(self, maps: Sequence[Output]) -> list[materialize.Write]:
        store = self.ctx.store
        writes = materialize.plan(self.run, self.file_map(maps), store.home)
        return [chain_secrets.unmasked(write, store.config.secret_patterns) for write in writes]

    def require_writable(self, sent: str, screened: str) -> None:
        """Refuse an output if masking it would change what is written to the workspace."""
        if not self.run.graph.initialiser.workspace:
            return
        store = self.ctx.store
        sent_files = outputs.file_map(sent)
        screened_files = outputs.file_map(screened)
        if sent_files.keys() != screened_files.keys():
            raise invalid("A file's path holds a secret. Give it another name.")
        marked = {name: text for name, text in screened_files.items() if MARK.search(text)}
        for write in materialize.plan(self.run, marked, store.home):
            sent_text = sent_files[write.name]
            chain_secrets.require_intact(write, sent_text, store.config.secret_patterns)

    def require_supported(self, node: Node, text: str) -> None:
        """Send back files that say what no approved fact does. The error's data is the progress."""
        from dossier_core.chains.honesty import inventions  # its parsers are slow to load

        approved = prompts.usable(self.run, self.facts())
        files = outputs.file_map(text)
        issues = [str(invention) for invention in inventions.find(files, approved)]
        if not issues:
            outputs.refuse_filler(text, approved)
            return
        issues += [f'placeholder filler "{each}"' for each in outputs.filler_in(text, approved)]
        output = Output(
            node=node.id,
            artifact_id=self.archive(f"{node.label}, sent back ({self.run.chain})", text),
            sha256=materialize.sha256(text),
            summary=f"Files: {', '.join(files)}",
            issues=issues,
        )
        self.append("sent_back", node=node.id, output=output._asdict())
        message = self.run.feedback[node.id]
        if self.run.failure:
            message = f"The run has failed. {self.run.failure.reason}"
        progress = self.progress()
        raise DossierError(
            "invalid_input", message, data=progress.data, next_actions=progress.next_actions
        )

    def write_files(self, node_id: str, maps: Sequence[Output]) -> list[Notice]:
        """What is replaced is archived and logged first, so that a crash loses nothing."""
        writes = self.planned_writes(maps)
        screen = Screen(self.ctx, captured=True)
        replaced = {}
        hashes = {}
        for write in writes:
            if write.old and write.old != write.new:
                title = f"{write.name}, before the chain"
                snapshot = screen.text(write.old)
                replaced[write.name] = self.archive(title, snapshot, kind="file_snapshot")
            versions = [text for text in (write.old, write.new) if text is not None]
            hashes[write.name] = [materialize.sha256(text) for text in versions]
        self.append("materializing", node=node_id, replaced=replaced, hashes=hashes)
        materialize.carry_out(writes)
        self.append("materialized", node=node_id, files=[write.name for write in writes])
        return screen.warnings("the archived copies of the files that were replaced")

    def advance(self) -> Result[Progress]:
        """Do what needs no agent and no person."""
        warnings: list[Notice] = []
        self._stop_if_arrived()
        while node := self._due_step("materialize"):
            warnings += self._write_or_fail(node)
        if self.run.graph.verified_only:
            self._block_create_without_facts()
        if self.run.state == "done" and not self.run.summarised:
            commit(self.ctx, self.chains.folder, self._summary)
            self.append("summarised")
        return self.progress().warn(*warnings)

    def _stop_if_arrived(self) -> None:
        """What sync brought does nothing outside the store until someone here has seen where."""
        node = self.run.current
        warning = arrivals.warning(self.chains.folder, self.run)
        if warning and node and self.run.state == "step":
            self.append("failed", node=node.id, reason=f"{warning} Retry to go on here.")
            self._forget_arrival()

    def refuse_once_if_arrived(self) -> None:
        warning = arrivals.warning(self.chains.folder, self.run)
        if warning:
            self._forget_arrival()
            raise invalid(f"{warning} Nothing was written. Ask again to write there.")

    def _forget_arrival(self) -> None:
        arrivals.clear(self.chains.run_path(self.run.id))
        with suppress(DossierError, OSError):  # the chain may be gone
            if self.chains.graph(self.run.chain) == self.run.graph:
                arrivals.clear(self.chains.path(self.run.chain))

    def _due_step(self, node_type: str) -> Node | None:
        """The step that the run waits at, if it is of this type."""
        node = self.run.current
        if self.run.state == "step" and node and node.type == node_type:
            return node
        return None

    def _write_or_fail(self, node: Node) -> list[Notice]:
        try:
            with explained():
                return self.write_files(node.id, self.run.maps_before(node.id))
        except DossierError as error:
            self.append("failed", node=node.id, reason=f"{error.message} No file was written.")
            return []

    def _block_create_without_facts(self) -> None:
        node = self._due_step("create")
        if not node or prompts.usable(self.run, self.facts()):
            return
        reviews = self.run.graph.upstream(node.id, ["review"])
        nearest_review = reviews[0].id if reviews else ""
        reason = "Create is blocked: no fact has been approved. Retry to review them again."
        self.append("failed", node=node.id, reason=reason, retry_from=nearest_review)

    def _summary(self, current: Document) -> Edit:
        if self.run.id in current.body:
            return Edit()  # it was added just before a crash
        finding = sections.SectionEdit(heading="Findings", text=self._summary_line())
        body = sections.apply(current.body, [finding])
        return Edit(body=body, message=f"chain {self.run.chain} finished")

    def _summary_line(self) -> str:
        run = self.run
        goal = Screen(self.ctx, captured=True).text(run.graph.initialiser.request)
        request = escaped(clip(goal, _REQUEST_CHARACTERS))
        line = f"- [{self.ctx.store.today()}] Chain {run.chain} finished: {request}"
        line = line.rstrip(".") + "."
        if run.written:
            paths = escaped(", ".join(run.written))
            line += f" Wrote {paths}."
        citations = []
        for output in run.outputs.values():
            label = escaped(run.graph.node(output.node).label)
            citations.append(f"{label} {Citation(output.artifact_id)}")
        cited = ", ".join(citations)
        return f"{line} {cited} ({run.id})"

    def progress(self) -> Result[Progress]:
        run = self.run
        if run.failure:
            failed = self._progress_at(run.graph.node(run.failure.node))
            advice = "Tell the person why. A retry goes on from the failed node."
            return Result(failed._replace(reason=run.failure.reason), next_actions=[advice])
        node = run.current
        progress = self._progress_at(node)
        if run.state == "review":
            candidates = [fact for fact in self.facts() if fact.approval == "candidate"]
            advice = (
                "Tell the person, and stop: they review in the app, "
                f"or with `dossier chain review {self.chains.folder.slug} {run.id}`."
            )
            return Result(progress._replace(candidates=candidates), next_actions=[advice])
        if node and node.type in AGENT_STEPS:
            return Result(progress._replace(prompt=self.prompt(node)))
        return Result(progress)

    def _progress_at(self, node: Node | None) -> Progress:
        progress = Progress(
            run_id=self.run.id,
            chain=self.run.chain,
            state=self.run.state,
            node=None,
            type=None,
            prompt=None,
            written=self.run.written,
            cost_usd=self.run.cost,
        )
        if node:
            return progress._replace(node=node.id, type=node.type)
        return progress
