"""Changes to a graph, stated as intent.

They are pure, so any sequence can be tried before it is kept.
"""

from collections.abc import Mapping, Sequence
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
_INSERTABLE = tuple(kind for kind in TYPES if kind not in ("initialiser", "context"))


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


def is_repair(operation: Operation) -> bool:
    return choice("operation", operation.op, OPERATIONS) == "repair"


def _apply(graph: Graph, operation: Operation) -> Graph:
    match choice("operation", operation.op, OPERATIONS):
        case "insert":
            return _insert(graph, operation)
        case "remove":
            return _remove(graph, operation)
        case "connect":
            return _connect(graph, operation)
        case "disconnect":
            return _disconnect(graph, operation)
        case "add_context":
            return _add_context(graph, operation)
        case "set" | "set_initialiser":
            return _set_values(graph, operation)
        case "set_policy":
            return graph._replace(policy=str(operation.values.get("policy", "")))
        case _ if operation.values:
            return _repair(_set_values(graph, Operation("set", values=operation.values)))
        case _:
            return _repair(graph)


def _insert(graph: Graph, operation: Operation) -> Graph:
    node_type = choice("type to insert", operation.type, _INSERTABLE)
    before_id = ""
    if operation.before:
        before_id = graph.node(operation.before).id
    first_predecessor = next(iter(graph.before(before_id)), "")
    after = graph.node(operation.after or first_predecessor)
    followers = graph.after(after.id)
    if before_id:
        if before_id not in followers:
            listed = ", ".join(followers) or "nothing"
            raise invalid(
                f"{after.id} does not flow straight into {before_id}; it flows into {listed}."
            )
        followers = [before_id]
    node = _new_node(graph, node_type, operation.title).with_values(operation.values)
    return _put_between(graph, node, after=after, followers=followers)


def _remove(graph: Graph, operation: Operation) -> Graph:
    """What flowed into the node then flows into what followed it."""
    gone = graph.node(operation.node).id
    bridges = []
    for source in graph.before(gone):
        for target in graph.after(gone):
            bridges.append(Edge(source, target))
    touching = [edge for edge in graph.edges if gone in (edge.source, edge.target)]
    graph = _with_edges(graph, add=bridges, drop=touching)
    return graph._replace(nodes=tuple(node for node in graph.nodes if node.id != gone))


def _connect(graph: Graph, operation: Operation) -> Graph:
    source = graph.node(operation.after)
    target = graph.node(operation.before)
    wanted = operation.kind or _likely_kind(graph, source, target)
    kind = choice("kind of edge", wanted, EDGE_KINDS)
    return _with_edges(graph, add=[Edge(source.id, target.id, kind=kind)])


def _likely_kind(graph: Graph, source: Node, target: Node) -> str:
    if source.type == "context":
        return "midput"
    if source.type == "review" and source.id in graph.downstream(target.id):
        return "reject"
    return "flow"


def _disconnect(graph: Graph, operation: Operation) -> Graph:
    source = graph.node(operation.after).id
    target = graph.node(operation.before).id
    edges = [edge for edge in graph.edges if edge.source == source and edge.target == target]
    if not edges:
        raise invalid(f"There is no edge from {source} to {target}.")
    return _with_edges(graph, drop=edges)


def _add_context(graph: Graph, operation: Operation) -> Graph:
    context = _new_node(graph, "context", operation.title).with_values(operation.values)
    step = graph.node(operation.node)
    graph = graph._replace(nodes=(*graph.nodes, context))
    return _with_edges(graph, add=[Edge(context.id, step.id, kind="midput")])


def _set_values(graph: Graph, operation: Operation) -> Graph:
    old = graph.node(operation.node or "initialiser")
    values: dict[str, str | list[str]] = {}
    if operation.title:
        values["title"] = operation.title
    values.update(operation.values)
    new = old.with_values(values)
    return graph._replace(nodes=tuple(new if node is old else node for node in graph.nodes))


def _repair(graph: Graph) -> Graph:
    """Drop unsound edges, chain up stray steps in file order, and supply missing producers."""
    graph = _without_unsound_edges(graph)
    previous = graph.initialiser
    steps = [node for node in graph.nodes if node.type not in ("context", "initialiser")]
    for step in steps:
        if not previous.id:
            break  # there is nothing to chain it to
        if step.id not in validation.reachable(graph):
            graph = _with_edges(graph, add=[Edge(previous.id, step.id)])
        if step.type in ("evaluate", "materialize"):
            graph = _with_producer_before(graph, step)
        previous = step
    return graph


def _without_unsound_edges(graph: Graph) -> Graph:
    """The flow is laid first, since whether another edge is legal depends on it."""
    sound = graph._replace(edges=())
    for edge in sorted(graph.edges, key=lambda edge: edge.kind != "flow"):
        if not _closes_cycle(sound, edge) and not validation.edge_fault(sound, edge):
            sound = _with_edges(sound, add=[edge])
    return sound


def _closes_cycle(graph: Graph, edge: Edge) -> bool:
    if edge.kind != "flow":
        return False
    return edge.source == edge.target or edge.source in graph.downstream(edge.target)


def _with_producer_before(graph: Graph, step: Node) -> Graph:
    predecessors = graph.before(step.id)
    if not predecessors or graph.upstream(step.id, PRODUCERS):
        return graph
    producer = _new_node(graph, "create")
    return _put_between(graph, producer, after=graph.node(predecessors[0]), followers=[step.id])


def _new_node(graph: Graph, node_type: str, title: str = "") -> Node:
    """Its id is its type, numbered if that is taken."""
    taken = {node.id for node in graph.nodes}
    node_id = node_type
    number = 1
    while node_id in taken:
        number += 1
        node_id = f"{node_type}-{number}"
    return Node(id=node_id, type=node_type, title=title)


def _put_between(graph: Graph, node: Node, *, after: Node, followers: Sequence[str]) -> Graph:
    nodes = list(graph.nodes)
    nodes.insert(nodes.index(after) + 1, node)
    direct = [Edge(after.id, follower) for follower in followers]
    through_node = [Edge(after.id, node.id)]
    through_node += [Edge(node.id, follower) for follower in followers]
    return _with_edges(graph._replace(nodes=tuple(nodes)), add=through_node, drop=direct)


def _with_edges(graph: Graph, *, add: Sequence[Edge] = (), drop: Sequence[Edge] = ()) -> Graph:
    kept = [edge for edge in graph.edges if edge not in drop]
    each_once = dict.fromkeys([*kept, *add])
    return graph._replace(edges=tuple(each_once))


def differences(old: Graph, new: Graph) -> list[str]:
    """A line for each thing that was added (+), removed (-) or changed (~)."""
    old_nodes = {node.id: node for node in old.nodes}
    new_nodes = {node.id: node for node in new.nodes}
    lines = [f"+ {node.id} ({node.type})" for node in new.nodes if node.id not in old_nodes]
    lines += [f"- {node_id}" for node_id in old_nodes if node_id not in new_nodes]
    for node_id, node in new_nodes.items():
        if node_id in old_nodes:
            lines += _changed_values(old_nodes[node_id], node)
    lines += [f"+ {_edge_text(edge)}" for edge in new.edges if edge not in old.edges]
    lines += [f"- {_edge_text(edge)}" for edge in old.edges if edge not in new.edges]
    if old.policy != new.policy:
        lines.append(f"~ policy: {new.policy}")
    return lines


def _changed_values(old: Node, new: Node) -> list[str]:
    lines = []
    for key, value in new._asdict().items():
        if value != getattr(old, key):
            lines.append(f"~ {new.id}.{key}: {value}")
    return lines


def _edge_text(edge: Edge) -> str:
    return f"{edge.source} → {edge.target} ({edge.kind})"
