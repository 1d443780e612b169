"""What a plan's or a chain's next call would do outside the store, found without doing it.

Each answer completes the sentence "This call …", and is empty if the call stays inside.
"""

from collections.abc import Iterable, Sequence

from dossier_core.chains.edits import Operation
from dossier_core.chains.events import Event
from dossier_core.chains.run import Output, Run
from dossier_core.chains.storage import Chains
from dossier_core.model.references import Ref
from dossier_core.plans import attachment
from dossier_core.plans.task_list import TaskList
from dossier_core.service.context import Context

# The harmless ones are listed, so that a key which nodes gain later counts as leading outside.
_INNER_KEYS = ("title", "prompt", "request", "facts", "gaps", "text", "artifact", "policy")


def of_plan(ctx: Context, ref: Ref) -> str:
    """A dossier's plan is in the store, unless it was attached from a repository."""
    folder = ctx.store.locate(ref)
    feature = attachment.feature_of(folder)
    if isinstance(feature, TaskList):
        return f"uses the plan in {feature.state_path}"
    if not feature or feature.workspace == attachment.own_workspace(folder):
        return ""
    return f"uses the plan in {feature.workspace.path}"


def of_edit(operations: Sequence[Operation]) -> str:
    """A later run, perhaps an unattended one, goes where these values point."""
    outer_values = []
    for operation in operations:
        for key, value in operation.values.items():
            if value and key.lower() not in _INNER_KEYS:
                outer_values.append(f"{key} {value}")
    if not outer_values:
        return ""
    return f"gives a chain the {', '.join(outer_values)}"


def of_start(ctx: Context, ref: Ref, name: str) -> str:
    chains = Chains(ctx.store.locate(ref))
    name = chains.name(name)
    started: Event = {"event": "started", "chain": name, "graph": chains.graph(name).to_data()}
    return _of_due_step(Run("", [started]))


def of_next(ctx: Context, ref: Ref, run_id: str) -> str:
    return _of_due_step(_run(ctx, ref, run_id))


def of_retry(ctx: Context, ref: Ref, run_id: str) -> str:
    return _of_due_step(_after(_run(ctx, ref, run_id), {"event": "retried"}))


def of_submit(ctx: Context, ref: Ref, run_id: str) -> str:
    """Submitting does what is due, and then what is due after the step, whatever its verdict."""
    run = _run(ctx, ref, run_id)
    node = run.current
    if run.state != "step" or not node:
        return ""
    outcomes = [run, _after(run, _output_event(node.id, verdict=""))]
    if node.type == "evaluate":
        outcomes.append(_after(run, _output_event(node.id, verdict="FAIL")))
    return _joined(_of_due_step(outcome) for outcome in outcomes)


def of_materialize(ctx: Context, ref: Ref, run_id: str, *, dry_run: bool) -> str:
    run = _run(ctx, ref, run_id)
    if dry_run:
        return f"reads files in {run.graph.initialiser.workspace}"
    return _writing(run)


def _run(ctx: Context, ref: Ref, run_id: str) -> Run:
    return Chains(ctx.store.locate(ref)).run(run_id)


def _after(run: Run, event: Event) -> Run:
    """A copy, in memory only."""
    return Run(run.id, [*run.events, event])


def _output_event(node_id: str, *, verdict: str) -> Event:
    output = Output(node=node_id, artifact_id="", sha256="", summary="", verdict=verdict)
    return {"event": "output", "node": node_id, "output": output._asdict()}


def _of_due_step(run: Run) -> str:
    """A materialize step is done at once, and an agent's prompt quotes its context files."""
    node = run.current
    if run.state != "step" or not node:
        return ""
    if node.type == "materialize":
        return _writing(run)
    contexts = [run.graph.node(name) for name in run.graph.before(node.id, "midput")]
    return _joined(f"reads {context.file}" for context in contexts if context.file)


def _writing(run: Run) -> str:
    return f"writes files in {run.graph.initialiser.workspace}"


def _joined(reaches: Iterable[str]) -> str:
    each_once = dict.fromkeys(reach for reach in reaches if reach)
    return " and ".join(each_once)
