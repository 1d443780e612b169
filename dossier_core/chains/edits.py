"""Changes to a graph, stated as intent. They are pure, so any sequence can be tried before it is kept."""

from collections.abc import Mapping, Sequence
from itertools import count
from typing import NamedTuple

from dossier_core.chains import validation
from dossier_core.chains.graph import EDGE_KINDS, PRODUCERS, TYPES, Edge, Graph, Node
from dossier_core.model.errors import invalid
from dossier_core.model.fields import choice

OPERATIONS = (
    "insert",
    "remove",
    "connect",
    "disconnect",
    "add_context",
    "set",
    "set_initialiser",
    "set_policy",
    "repair",
)


class Operation(NamedTuple):
    op: str
    node: str = ""
    after: str = ""
    before: str = ""
    type: str = ""
    title: str = ""
    kind: str = ""
    values: Mapping[str, str | list[str]] = {}


def simulate(graph: Graph, operations: Sequence[Operation]) -> Graph:
    for operation in operations:
        graph = _apply(graph, operation)
    return graph


def _fresh(graph: Graph, kind: str, title: str = "") -> Node:
    names = (kind if n == 1 else f"{kind}-{n}" for n in count(1))
    return Node(
        next(name for name in names if all(node.id != name for node in graph.nodes)), kind, title
    )


def _changed(graph: Graph, *, add: Sequence[Edge] = (), drop: Sequence[Edge] = ()) -> Graph:
    return graph._replace(
        edges=tuple(dict.fromkeys([*(edge for edge in graph.edges if edge not in drop), *add]))
    )


def _insert(graph: Graph, node: Node, after: Node, followers: Sequence[str]) -> Graph:
    at = graph.nodes.index(after) + 1
    graph = graph._replace(nodes=(*graph.nodes[:at], node, *graph.nodes[at:]))
    links = [Edge(after.id, node.id), *(Edge(node.id, name) for name in followers)]
    return _changed(graph, add=links, drop=[Edge(after.id, name) for name in followers])


def _apply(graph: Graph, operation: Operation) -> Graph:
    match choice("operation", operation.op, OPERATIONS):
        case "insert":
            node = _fresh(
                graph, choice("type to insert", operation.type, TYPES[1:-1]), operation.title
            )
            before = graph.node(operation.before).id if operation.before else ""
            after = graph.node(operation.after or next(iter(graph.before(before)), ""))
            if before and before not in graph.after(after.id):
                followers = ", ".join(graph.after(after.id)) or "nothing"
                raise invalid(
                    f"{after.id} does not flow straight into {before}; it flows into {followers}."
                )
            return _insert(
                graph,
                node.with_values(operation.values),
                after,
                [before] if before else graph.after(after.id),
            )
        case "remove":
            gone = graph.node(operation.node).id
            bridges = [
                Edge(source, target)
                for source in graph.before(gone)
                for target in graph.after(gone)
            ]
            graph = _changed(
                graph, add=bridges, drop=[edge for edge in graph.edges if gone in edge[:2]]
            )
            return graph._replace(nodes=tuple(node for node in graph.nodes if node.id != gone))
        case "connect":
            source, target = graph.node(operation.after), graph.node(operation.before)
            back = source.type == "review" and source.id in graph.downstream(target.id)
            kind = operation.kind or (
                "midput" if source.type == "context" else "reject" if back else "flow"
            )
            return _changed(
                graph, add=[Edge(source.id, target.id, choice("kind of edge", kind, EDGE_KINDS))]
            )
        case "disconnect":
            ends = (graph.node(operation.after).id, graph.node(operation.before).id)
            if not (edges := [edge for edge in graph.edges if edge[:2] == ends]):
                raise invalid(f"There is no edge from {ends[0]} to {ends[1]}.")
            return _changed(graph, drop=edges)
        case "add_context":
            node, step = (
                _fresh(graph, "context", operation.title).with_values(operation.values),
                graph.node(operation.node),
            )
            return _changed(
                graph._replace(nodes=(*graph.nodes, node)), add=[Edge(node.id, step.id, "midput")]
            )
        case "set" | "set_initialiser":
            old = graph.node(operation.node or "initialiser")
            new = old.with_values(
                {**({"title": operation.title} if operation.title else {}), **operation.values}
            )
            return graph._replace(nodes=tuple(new if node is old else node for node in graph.nodes))
        case "set_policy":
            return graph._replace(policy=str(operation.values.get("policy", "")))
    return _repaired(graph)


def _repaired(graph: Graph) -> Graph:
    """Drop edges that are illegal or close a cycle, chain up stray steps in file order, and supply a producer."""
    edges, graph = graph.edges, graph._replace(edges=())
    for edge in sorted(edges, key=lambda edge: edge.kind != "flow"):
        cycles = edge.kind == "flow" and edge.source in (
            edge.target,
            *graph.downstream(edge.target),
        )
        if not cycles and not validation.edge_fault(graph, edge):
            graph = _changed(graph, add=[edge])
    previous = graph.initialiser
    for node in (
        node for node in graph.nodes if previous.id and node.type not in ("context", "initialiser")
    ):
        if node.id not in validation.reachable(graph):
            graph = _changed(graph, add=[Edge(previous.id, node.id)])
        if (
            node.type in ("evaluate", "materialize")
            and not graph.upstream(node.id, PRODUCERS)
            and graph.before(node.id)
        ):
            graph = _insert(
                graph, _fresh(graph, "create"), graph.node(graph.before(node.id)[0]), [node.id]
            )
        previous = node
    return graph


def differences(old: Graph, new: Graph) -> list[str]:
    was, now = ({node.id: node for node in graph.nodes} for graph in (old, new))
    lines = [f"+ {node.id} ({node.type})" for node in new.nodes if node.id not in was]
    lines += [f"- {name}" for name in was if name not in now]
    for name in was.keys() & now.keys():
        lines += [
            f"~ {name}.{key}: {value}"
            for key, value in now[name]._asdict().items()
            if value != getattr(was[name], key)
        ]
    for sign, edges, others in (("+", new.edges, old.edges), ("-", old.edges, new.edges)):
        lines += [
            f"{sign} {edge.source} → {edge.target} ({edge.kind})"
            for edge in edges
            if edge not in others
        ]
    return lines + [f"~ policy: {new.policy}"] * (old.policy != new.policy)
