"""Making, inspecting and changing a dossier's chains."""

from collections.abc import Sequence
from itertools import chain, count
from pathlib import Path
from typing import NamedTuple

from dossier_core.chains import edits, storage, validation
from dossier_core.chains.edits import Operation
from dossier_core.chains.graph import Graph
from dossier_core.chains.storage import Chains
from dossier_core.chains.validation import Problem
from dossier_core.model.errors import DossierError, invalid
from dossier_core.model.fields import choice
from dossier_core.model.ids import revision_of, slugify
from dossier_core.model.references import Ref
from dossier_core.model.result import Result
from dossier_core.service.commit import writing
from dossier_core.service.context import Context
from dossier_core.store.names import spelling_in


class Chain(NamedTuple):
    name: str
    revision: str  # of the graph
    path: Path
    graph: Graph
    explanation: Sequence[str]
    problems: Sequence[Problem]
    changes: Sequence[str] = ()


def _view(chains: Chains, name: str, graph: Graph, old: Graph | None = None) -> Chain:
    lines = []
    for node in graph.nodes:
        links = [
            ("then", graph.after(node.id)),
            ("if rejected", graph.after(node.id, "reject")),
            ("informs", graph.after(node.id, "midput")),
        ]
        lines.append(
            f"{node.id} ({node.type})"
            + "".join(f"; {word} {', '.join(names)}" for word, names in links if names)
        )
    changes = edits.differences(old, graph) if old else []
    revision = revision_of((old or graph).to_yaml().encode())
    return Chain(
        name, revision, chains.path(name), graph, lines, validation.problems(graph), changes
    )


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
    if not (slug := slugify(name)):
        raise invalid("A chain's name needs letters or digits.")
    where = str(ctx.path(workspace).resolve()) if workspace else ""
    start = Operation(
        "set_initialiser",
        values={"request": goal, "workspace": where, "facts": list(facts), "gaps": list(gaps)},
    )
    graph = edits.simulate(
        storage.template(choice("template", template, storage.TEMPLATES)), [start]
    )
    if not where and any(node.type == "materialize" for node in graph.nodes):
        raise invalid(
            f"A {template} chain writes files, so it needs a workspace (--workspace): the folder for them."
        )
    validation.require_valid(validation.problems(graph))
    with writing(ctx, chains.folder):
        if taken := spelling_in(chains.names(), slug):
            raise invalid(f"{chains.path(taken)} exists already. Give another name.")
        chains.write(slug, graph)
    absent = where and not Path(where).is_dir()
    warnings = (
        [f"There is no folder {where}; it is made when the first file is written."]
        if absent
        else []
    )
    return Result(_view(chains, slug, graph), warnings)


def unused_name(ctx: Context, ref: Ref, stem: str) -> str:
    taken = Chains(ctx.store.locate(ref)).names()
    numbered = (f"{stem}-{number}" for number in count(2))
    return next(name for name in chain([stem], numbered) if not spelling_in(taken, name))


def show(ctx: Context, ref: Ref, name: str = "") -> Result[Chain]:
    chains = Chains(ctx.store.locate(ref, by_name=True))
    return Result(_view(chains, name := chains.name(name), chains.graph(name)))


def validate(ctx: Context, ref: Ref, name: str = "") -> Result[Chain]:
    validation.require_valid(list((result := show(ctx, ref, name)).data.problems))
    return result


def simulate(ctx: Context, ref: Ref, name: str, operations: Sequence[Operation]) -> Result[Chain]:
    """The chain as these operations would leave it. Its `revision` is that of the graph that they were tried on."""
    chains = Chains(ctx.store.locate(ref))
    old = chains.graph(name := chains.name(name))
    return Result(_view(chains, name, edits.simulate(old, operations), old))


def edit(
    ctx: Context, ref: Ref, name: str, operations: Sequence[Operation], revision: str = ""
) -> Result[Chain]:
    """Apply all of the operations or none. With `revision`, only to the graph that they were tried on."""
    chains = Chains(ctx.store.locate(ref))
    with writing(ctx, chains.folder):
        tried = simulate(ctx, ref, name, operations).data
        if revision not in ("", tried.revision):
            raise DossierError(
                "concurrent_edit", "The chain has changed since this was checked. Check it again."
            )
        validation.require_valid(list(tried.problems))
        if tried.changes:
            chains.write(tried.name, tried.graph)
    return Result(_view(chains, tried.name, tried.graph)._replace(changes=tried.changes))


def edit_once_valid(
    ctx: Context, ref: Ref, name: str, operations: Sequence[Operation]
) -> tuple[Graph, str] | None:
    """Save the operations if they add up to a valid chain, and answer what `put_back` takes. Else they wait."""
    with writing(ctx, ctx.store.locate(ref)):
        if simulate(ctx, ref, name, operations).data.problems:
            return None
        return show(ctx, ref, name).data.graph, edit(ctx, ref, name, operations).data.revision


def put_back(ctx: Context, ref: Ref, name: str, graph: Graph, revision: str) -> None:
    """Undo an edit, if the chain is still as that edit left it."""
    chains = Chains(ctx.store.locate(ref))
    with writing(ctx, chains.folder):
        if show(ctx, ref, name).data.revision != revision:
            raise DossierError(
                "concurrent_edit", "The chain has changed since that edit, so it was not undone."
            )
        chains.write(name, graph)
