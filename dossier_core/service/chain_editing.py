"""Making, inspecting and changing a dossier's chains."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from dossier_core.chains import edits, lost_requests, personal, storage, validation
from dossier_core.chains.edits import Operation
from dossier_core.chains.graph import Graph, Node
from dossier_core.chains.lost_requests import LostRequest
from dossier_core.chains.storage import Chains
from dossier_core.chains.validation import Problem
from dossier_core.model.errors import DossierError, invalid
from dossier_core.model.fields import choice
from dossier_core.model.ids import revision_of, slugify
from dossier_core.model.notices import Notice
from dossier_core.model.references import Ref
from dossier_core.model.result import Result
from dossier_core.model.text import clip, one_line
from dossier_core.service.chain_secrets import screened_operation
from dossier_core.service.commit import writing
from dossier_core.service.context import Context
from dossier_core.service.screening import Screen
from dossier_core.store.names import spelling_in

_QUOTED_COLUMNS = 80
_EDGE_WORDS = {"flow": "then", "reject": "if rejected", "midput": "informs"}


class Chain(NamedTuple):
    name: str
    revision: str  # of the graph
    path: Path
    graph: Graph
    explanation: Sequence[str]
    problems: Sequence[Problem]
    changes: Sequence[str] = ()
    lost_request: LostRequest | None = None  # what a repair would put in an empty initialiser


class SavedEdit(NamedTuple):
    """What `put_back` takes to undo it."""

    old_graph: Graph
    new_revision: str


def _revision(graph: Graph) -> str:
    return revision_of(graph.to_yaml().encode())


def _explain(graph: Graph, node: Node) -> str:
    clauses = [f"{node.id} ({node.type})"]
    if node.web:
        clauses.append("may use the web")
    for kind, words in _EDGE_WORDS.items():
        targets = graph.after(node.id, kind)
        if targets:
            clauses.append(f"{words} {', '.join(targets)}")
    return "; ".join(clauses)


def _lost_request(chains: Chains, name: str, graph: Graph) -> LostRequest | None:
    if graph.initialiser.request or not graph.initialiser.id:
        return None
    return lost_requests.find(chains, name)


def _problems(graph: Graph, lost: LostRequest | None) -> list[Problem]:
    found = validation.problems(graph)
    if not lost:
        return found
    opening = clip(one_line(lost.text), _QUOTED_COLUMNS)
    empty = Problem(graph.initialiser.id, validation.EMPTY_REQUEST)
    offer = f'the request is empty; repair restores "{opening}" from {lost.found_in}.'
    found[found.index(empty)] = empty._replace(message=offer)
    return found


def _view(chains: Chains, name: str, graph: Graph, old: Graph | None = None) -> Chain:
    """With `old`, the graph is a draft made from that, and has its revision."""
    lost = _lost_request(chains, name, graph)
    return Chain(
        name=name,
        revision=_revision(old or graph),
        path=chains.path(name),
        graph=graph,
        explanation=[_explain(graph, node) for node in graph.nodes],
        problems=_problems(graph, lost),
        lost_request=lost,
        changes=edits.differences(old, graph) if old else [],
    )


def from_template(
    ctx: Context,
    screen: Screen,
    template: str,
    goal: str,
    *,
    workspace: str,
    facts: Sequence[str],
    gaps: Sequence[str],
) -> Graph:
    """Neither validated nor kept."""
    if workspace:
        workspace = str(ctx.path(workspace).resolve())
    fill_in = Operation(
        op="set_initialiser",
        values={"request": goal, "workspace": workspace, "facts": list(facts), "gaps": list(gaps)},
    )
    blank = storage.template(choice("template", template, storage.TEMPLATES))
    return edits.simulate(blank, [screened_operation(screen, fill_in)])


def new(
    ctx: Context,
    ref: Ref,
    name: str,
    template: str,
    goal: str,
    workspace: str = "",
    facts: Sequence[str] = (),
    gaps: Sequence[str] = (),
) -> Result[Chain]:
    chains = Chains(ctx.store.locate(ref))
    slug = slugify(name)
    if not slug:
        raise invalid("A chain's name needs letters or digits.")
    screen = Screen(ctx)
    graph = from_template(ctx, screen, template, goal, workspace=workspace, facts=facts, gaps=gaps)
    workspace = graph.initialiser.workspace
    if graph.writes_files and not workspace:
        raise invalid(
            f"A {template} chain writes files, so it needs a workspace (--workspace): "
            "the folder for them."
        )
    validation.require_valid(validation.problems(graph))
    with writing(ctx, chains.folder):
        if taken := spelling_in(chains.names(), slug):
            raise invalid(f"{chains.path(taken)} exists already. Give another name.")
        chains.write(slug, graph)
    warnings = [*screen.warnings("the chain"), *review_notices(graph)]
    if workspace and not Path(workspace).is_dir():
        absent = f"There is no folder {workspace}; it is made when the first file is written."
        warnings.append(Notice("incomplete", absent))
    return Result(_view(chains, slug, graph), warnings)


def unused_name(ctx: Context, ref: Ref, stem: str) -> str:
    taken = Chains(ctx.store.locate(ref)).names()
    name = stem
    number = 1
    while spelling_in(taken, name):
        number += 1
        name = f"{stem}-{number}"
    return name


def show(ctx: Context, ref: Ref, name: str = "") -> Result[Chain]:
    chains = Chains(ctx.store.locate(ref, by_name=True))
    name = chains.name(name)
    graph = chains.graph(name)
    return Result(_view(chains, name, graph), warnings=list(review_notices(graph)))


def validate(ctx: Context, ref: Ref, name: str = "") -> Result[Chain]:
    result = show(ctx, ref, name)
    validation.require_valid(list(result.data.problems))
    return Result(result.data, warnings=[*result.warnings, *_web_notices(result.data.graph)])


def review_notices(graph: Graph) -> Iterator[Notice]:
    for node in personal.unreviewed(graph):
        yield Notice(
            "incomplete",
            f"This looks like a site about a person, and nobody checks what {node.id} finds. "
            f"Insert a review after {node.id}.",
        )


def _web_notices(graph: Graph) -> Iterator[Notice]:
    for node in graph.nodes:
        contexts = [graph.node(context_id) for context_id in graph.before(node.id, "midput")]
        if node.web:
            yield Notice("setup", f"{node.id} may use the web when it runs unattended.")
        elif any(context.url for context in contexts):
            advice = "Set `web: true` on it."
            yield Notice("incomplete", f"Unattended, {node.id} cannot fetch its URL. {advice}")


def simulate(ctx: Context, ref: Ref, name: str, operations: Sequence[Operation]) -> Result[Chain]:
    """The chain as these operations would leave it.

    Its `revision` is that of the graph that they were tried on.
    """
    chains = Chains(ctx.store.locate(ref))
    name = chains.name(name)
    old = chains.graph(name)
    draft = old
    for operation in operations:
        draft = edits.simulate(draft, [operation])
        if edits.is_repair(operation):
            draft = _with_request_restored(chains, name, draft)
    return Result(_view(chains, name, draft, old=old))


def _with_request_restored(chains: Chains, name: str, graph: Graph) -> Graph:
    lost = _lost_request(chains, name, graph)
    if not lost:
        return graph
    restore = Operation("set", node=graph.initialiser.id, values={"request": lost.text})
    return edits.simulate(graph, [restore])


def repair(
    ctx: Context,
    ref: Ref,
    name: str = "",
    *,
    goal: str = "",
    workspace: str = "",
    dry_run: bool = False,
) -> Result[Chain]:
    """`goal` and `workspace` go into the initialiser, for when they cannot be found again."""
    values = {}
    if goal:
        values["request"] = goal
    if workspace:
        values["workspace"] = str(ctx.path(workspace).resolve())
    operations = [Operation("repair", values=values)]
    if dry_run:
        return simulate(ctx, ref, name, operations)
    return edit(ctx, ref, name, operations)


def edit(
    ctx: Context, ref: Ref, name: str, operations: Sequence[Operation], revision: str = ""
) -> Result[Chain]:
    """Apply all of the operations or none.

    With `revision`, they are applied only to the graph that they were tried on.
    """
    chains = Chains(ctx.store.locate(ref))
    with writing(ctx, chains.folder):
        screen = Screen(ctx)
        screened = [screened_operation(screen, operation) for operation in operations]
        tried = simulate(ctx, ref, name, screened).data
        if revision and revision != tried.revision:
            raise DossierError(
                "concurrent_edit", "The chain has changed since this was checked. Check it again."
            )
        validation.require_valid(list(tried.problems))
        if tried.changes:
            chains.write(tried.name, tried.graph)
    return Result(tried._replace(revision=_revision(tried.graph)), screen.warnings("the chain"))


def edit_once_valid(
    ctx: Context, ref: Ref, name: str, operations: Sequence[Operation]
) -> SavedEdit | None:
    """Save the operations if they add up to a valid chain. If they do not, answer None."""
    with writing(ctx, ctx.store.locate(ref)):
        if simulate(ctx, ref, name, operations).data.problems:
            return None
        before = show(ctx, ref, name).data
        after = edit(ctx, ref, name, operations).data
        return SavedEdit(old_graph=before.graph, new_revision=after.revision)


def put_back(ctx: Context, ref: Ref, name: str, graph: Graph, revision: str) -> None:
    """Undo an edit, if the chain is still as that edit left it."""
    chains = Chains(ctx.store.locate(ref))
    with writing(ctx, chains.folder):
        if show(ctx, ref, name).data.revision != revision:
            raise DossierError(
                "concurrent_edit", "The chain has changed since that edit, so it was not undone."
            )
        chains.write(name, graph)
