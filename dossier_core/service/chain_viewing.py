"""Everything that the canvas shows of a dossier's chains."""

from collections.abc import Sequence
from typing import NamedTuple

from dossier_core.chains.edits import Operation
from dossier_core.chains.graph import Graph
from dossier_core.chains.storage import Chains
from dossier_core.model.references import Ref
from dossier_core.service import chain_editing, chain_reports
from dossier_core.service.chain_editing import Chain
from dossier_core.service.chain_reports import Report, RunLine
from dossier_core.service.context import Context
from dossier_core.store import files


class ChainView(NamedTuple):
    names: Sequence[str]
    chain: Chain
    runs: Sequence[RunLine]  # of this chain, oldest first
    warnings: Sequence[str]
    report: Report | None = None  # of the run that was asked for, else of the latest
    past_graph: Graph | None = None  # of the run that was asked for
    edited: bool = False  # since the latest run began

    @property
    def graph(self) -> Graph:
        return self.past_graph or self.chain.graph

    @property
    def reached(self) -> str:
        """The node in view that the run is at or, once it is done, the last that it did. Empty if there is none."""
        if not self.report:
            return ""
        done = [node for node, state in self.report.states.items() if state == "done"]
        at = self.report.run.node or done[-1]
        return at if any(node.id == at for node in self.graph.nodes) else ""

    @property
    def stops(self) -> list[str]:
        """The runs to leaf through, ending with "" for the chain as it is, which shows the latest run too."""
        return [*(run.run_id for run in (self.runs if self.edited else self.runs[:-1])), ""]


def view(
    ctx: Context, ref: Ref, name: str = "", run_id: str = "", draft: Sequence[Operation] = ()
) -> ChainView | None:
    """With no such name, the chain that ran last. None if the dossier has no chain."""
    (names, runs), warnings, _ = chain_reports.overview(ctx, ref)
    if not names:
        return None
    if name not in names:
        name, run_id, draft = (
            next((run.chain for run in reversed(runs) if run.chain in names), names[0]),
            "",
            (),
        )
    runs = [run for run in runs if run.chain == name]
    found = ChainView(names, chain_editing.simulate(ctx, ref, name, draft).data, runs, warnings)
    if not runs:
        return found
    chains = Chains(ctx.store.locate(ref))
    return found._replace(
        report=chain_reports.report(ctx, ref, run_id or runs[-1].run_id).data,
        past_graph=chains.run(run_id).graph if run_id else None,
        edited=chains.run(runs[-1].run_id).graph != found.chain.graph,
    )


def files_signature(ctx: Context, ref: Ref) -> list[files.Signature | None]:
    """Changes when a chain is edited by hand, which the store's watcher does not see."""
    chains = Chains(ctx.store.locate(ref))
    return [files.signature(chains.path(name)) for name in chains.names()]
