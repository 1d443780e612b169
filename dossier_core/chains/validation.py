"""What makes a graph unfit to run. Each problem names its node and the fix."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from dossier_core.chains.graph import (
    AGENT_STEPS,
    CONTEXT_SOURCES,
    EDGE_KINDS,
    POLICIES,
    PRODUCERS,
    TYPES,
    Edge,
    Graph,
    Node,
)
from dossier_core.model.errors import DossierError
from dossier_core.model.text import is_token


class Problem(NamedTuple):
    node: str
    message: str

    def __str__(self) -> str:
        return f"{self.node}: {self.message}"


def edge_fault(graph: Graph, edge: Edge) -> str:
    types = {node.id: node.type for node in graph.nodes}
    source, target = types.get(edge.source), types.get(edge.target)
    if source is None or target is None:
        return "names a node that is not there"
    if edge.kind == "flow":
        return "cannot join a context node or enter the initialiser" * (
            "context" in (source, target) or target == "initialiser"
        )
    if edge.kind == "midput":
        return "must lead from a context node to a step that an agent does" * (
            source != "context" or target not in AGENT_STEPS
        )
    if edge.kind != "reject":
        return f"is of no known kind ({', '.join(EDGE_KINDS)})"
    if source != "review" or target not in AGENT_STEPS:
        return "must lead from a review to a step that an agent does"
    leads_back = edge.source in graph.downstream(edge.target)
    rejoins = graph.before(edge.target) or set(graph.downstream(edge.target)) & set(
        graph.downstream(edge.source)
    )
    return "must lead back before the review, or to a branch of its own" * bool(
        rejoins and not leads_back
    )


def reachable(graph: Graph) -> set[str]:
    found = {graph.initialiser.id}
    for _ in graph.nodes:
        found |= {
            edge.target for edge in graph.edges if edge.source in found and edge.kind != "midput"
        }
    return found | {
        edge.source for edge in graph.edges if edge.kind == "midput" and edge.target in found
    }


def problems(graph: Graph) -> list[Problem]:
    found = []
    if graph.policy not in POLICIES:
        found.append(Problem("chain", f"set policy to {' or '.join(POLICIES)}."))
    if len(starts := [node.id for node in graph.nodes if node.type == "initialiser"]) != 1:
        found.append(
            Problem(
                starts[-1] if starts else "chain",
                "a chain needs exactly one initialiser; add or remove one.",
            )
        )
    for edge in graph.edges:
        if fault := edge_fault(graph, edge) or "is there twice" * (graph.edges.count(edge) > 1):
            found.append(
                Problem(edge.source, f"the {edge.kind} edge to {edge.target} {fault}; remove it.")
            )
    reached = reachable(graph)
    for node in graph.nodes:
        if starts and node.id not in reached:
            fix = (
                "connect it to a step with a midput edge"
                if node.type == "context"
                else "connect a step to it"
            )
            found.append(
                Problem(node.id, f"nothing leads here from the initialiser; {fix}, or remove it.")
            )
        found += [Problem(node.id, message) for message in _node_faults(graph, node)]
    return list(dict.fromkeys(found))


def _node_faults(graph: Graph, node: Node) -> Iterator[str]:
    if not is_token(node.id) or sum(other.id == node.id for other in graph.nodes) > 1:
        yield "give it an id of its own, in letters, digits and dashes."
    if node.type not in TYPES:
        yield f'"{node.type}" is not a type; use one of {", ".join(TYPES)}.'
    if node.id in graph.downstream(node.id):
        yield "the flow comes back to it; remove an edge of the cycle, or loop with a review's reject edge."
    if node.type == "initialiser" and not node.request:
        yield "the request is empty; say what the chain is to do."
    needs_workspace = any(other.type == "materialize" for other in graph.nodes)
    if (
        node.type == "initialiser"
        and (node.workspace or needs_workspace)
        and not Path(node.workspace).expanduser().is_absolute()
    ):
        yield "set workspace to the absolute path of the folder that files are written to."
    if node.type == "context" and sum(bool(getattr(node, key)) for key in CONTEXT_SOURCES) != 1:
        yield f"give it exactly one of {', '.join(CONTEXT_SOURCES)}."
    if node.type == "review" and not graph.upstream(node.id, AGENT_STEPS):
        yield "there is no step before it to review; put it after one."
    if len(graph.after(node.id, "reject")) > 1:
        yield "it has several reject edges; keep one."
    producers = graph.upstream(node.id, PRODUCERS)
    if node.type in ("evaluate", "materialize") and not producers:
        yield "no step before it makes files; insert a create or doc step."
    if node.type == "materialize" and (judges := graph.upstream(node.id, ["evaluate"])):
        judged = {made.id for judge in judges for made in graph.upstream(judge.id, PRODUCERS)}
        yield from (
            f"it would write {p.id}'s files unjudged; put an evaluate step after {p.id}."
            for p in producers
            if p.id not in judged
        )


def require_valid(found: list[Problem]) -> None:
    if found:
        message = "\n  ".join(["The chain is not valid:", *map(str, found)])
        raise DossierError("invalid_input", message, details={"problems": found})
