"""Everything that the canvas shows of a dossier's chains."""

from collections.abc import Sequence
from typing import NamedTuple

from dossier_core.chains import memory
from dossier_core.chains.edits import Operation
from dossier_core.chains.graph import Graph
from dossier_core.chains.storage import Chains
from dossier_core.model.references import Ref
from dossier_core.service import chain_editing, chain_reports
from dossier_core.service.chain_editing import Chain
from dossier_core.service.chain_reports import Overview, Report, RunLine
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
        """The node in view that the run is at or, once it is done, the last that it did.

        Empty if there is none.
        """
        if not self.report:
            return ""
        done = [node for node, state in self.report.states.items() if state == "done"]
        node_id = self.report.run.node or done[-1]
        if any(node.id == node_id for node in self.graph.nodes):
            return node_id
        return ""

    @property
    def stops(self) -> list[str]:
        """The ids of the runs to leaf through, ending with "" for the chain as it is."""
        run_ids = [run.run_id for run in self.runs]
        if run_ids and not self.edited:
            run_ids.pop()  # the chain as it is shows this one
        return [*run_ids, ""]


def view(
    ctx: Context, ref: Ref, name: str = "", run_id: str = "", draft: Sequence[Operation] = ()
) -> ChainView | None:
    """With no such name, the chain that ran last. None if the dossier has no chain."""
    listing = chain_reports.overview(ctx, ref)
    overview = listing.data
    if not overview.chains:
        return None
    if name not in overview.chains:
        name = _last_to_run(overview)
        # These two were meant for the chain that is not there.
        run_id = ""
        draft = ()
    runs = [run for run in overview.runs if run.chain == name]
    chain = chain_editing.simulate(ctx, ref, name, draft).data
    warnings = [*listing.warnings, *chain_editing.review_notices(chain.graph)]
    found = ChainView(names=overview.chains, chain=chain, runs=runs, warnings=warnings)
    if not runs:
        return found
    latest_id = runs[-1].run_id
    chains = Chains(ctx.store.locate(ref))
    found = found._replace(
        report=chain_reports.report(ctx, ref, run_id or latest_id).data,
        edited=chains.run(latest_id).graph != chain.graph,
    )
    if run_id:
        return found._replace(past_graph=chains.run(run_id).graph)
    return found


def _last_to_run(overview: Overview) -> str:
    """The first chain, if none has run."""
    for run in reversed(overview.runs):
        if run.chain in overview.chains:
            return run.chain
    return overview.chains[0]


def files_signature(ctx: Context, ref: Ref) -> list[files.Signature | None]:
    """Changes when a chain is edited by hand, which the store's watcher does not see."""
    chains = Chains(ctx.store.locate(ref))
    paths = [*map(chains.path, chains.names()), memory.path_of(chains.folder)]
    return [files.signature(path) for path in paths]
