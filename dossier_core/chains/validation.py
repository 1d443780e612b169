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

EMPTY_REQUEST = "the request is empty; say what the chain is to do."


class Problem(NamedTuple):
    node: str
    message: str

    def __str__(self) -> str:
        return f"{self.node}: {self.message}"


def edge_fault(graph: Graph, edge: Edge) -> str:
    """What is wrong with an edge, to follow the words "the edge". Empty if nothing is."""
    types = {node.id: node.type for node in graph.nodes}
    if edge.source not in types or edge.target not in types:
        return "names a node that is not there"
    source_type = types[edge.source]
    target_type = types[edge.target]
    match edge.kind:
        case "flow":
            if "context" in (source_type, target_type) or target_type == "initialiser":
                return "cannot join a context node or enter the initialiser"
        case "midput":
            if source_type != "context" or target_type not in AGENT_STEPS:
                return "must lead from a context node to a step that an agent does"
        case "reject":
            if source_type != "review" or target_type not in AGENT_STEPS:
                return "must lead from a review to a step that an agent does"
            leads_back = edge.source in graph.downstream(edge.target)
            if not leads_back and not _opens_own_branch(graph, edge):
                return "must lead back before the review, or to a branch of its own"
        case _:
            return f"is of no known kind ({', '.join(EDGE_KINDS)})"
    return ""


def _opens_own_branch(graph: Graph, edge: Edge) -> bool:
    """Whether nothing flows into the edge's target, and its flow never joins the source's."""
    if graph.before(edge.target):
        return False
    branch = set(graph.downstream(edge.target))
    return branch.isdisjoint(graph.downstream(edge.source))


def reachable(graph: Graph) -> set[str]:
    """The steps that a run can come to, and the context nodes that inform them."""
    routes = [edge for edge in graph.edges if edge.kind != "midput"]
    midputs = [edge for edge in graph.edges if edge.kind == "midput"]
    steps = {graph.initialiser.id}
    for _ in graph.nodes:  # no route is longer than this
        steps |= {edge.target for edge in routes if edge.source in steps}
    contexts = {edge.source for edge in midputs if edge.target in steps}
    return steps | contexts


def problems(graph: Graph) -> list[Problem]:
    found = []
    if graph.policy not in POLICIES:
        found.append(Problem("chain", f"set policy to {' or '.join(POLICIES)}."))
    initialisers = [node.id for node in graph.nodes if node.type == "initialiser"]
    if len(initialisers) != 1:
        where = initialisers[-1] if initialisers else "chain"
        found.append(Problem(where, "a chain needs exactly one initialiser; add or remove one."))
    found += _edge_problems(graph)
    reached = reachable(graph)
    for node in graph.nodes:
        if initialisers and node.id not in reached:
            found.append(_stray(node))
        found += [Problem(node.id, message) for message in _node_faults(graph, node)]
    each_once = dict.fromkeys(found)
    return list(each_once)


def _edge_problems(graph: Graph) -> Iterator[Problem]:
    for edge in graph.edges:
        fault = edge_fault(graph, edge)
        if not fault and graph.edges.count(edge) > 1:
            fault = "is there twice"
        if fault:
            yield Problem(edge.source, f"the {edge.kind} edge to {edge.target} {fault}; remove it.")


def _stray(node: Node) -> Problem:
    if node.type == "context":
        fix = "connect it to a step with a midput edge"
    else:
        fix = "connect a step to it"
    return Problem(node.id, f"nothing leads here from the initialiser; {fix}, or remove it.")


def _node_faults(graph: Graph, node: Node) -> Iterator[str]:
    same_id = [other for other in graph.nodes if other.id == node.id]
    if not is_token(node.id) or len(same_id) > 1:
        yield "give it an id of its own, in letters, digits and dashes."
    if node.type not in TYPES:
        yield f'"{node.type}" is not a type; use one of {", ".join(TYPES)}.'
    if node.id in graph.downstream(node.id):
        yield (
            "the flow comes back to it; "
            "remove an edge of the cycle, or loop with a review's reject edge."
        )
    if node.type == "initialiser":
        yield from _initialiser_faults(graph, node)
    if node.type == "context":
        sources = [key for key in CONTEXT_SOURCES if getattr(node, key)]
        if len(sources) != 1:
            yield f"give it exactly one of {', '.join(CONTEXT_SOURCES)}."
    if node.web and node.type not in AGENT_STEPS:
        yield "only a step that an agent does can use the web; move web to one."
    if node.type == "review" and not graph.upstream(node.id, AGENT_STEPS):
        yield "there is no step before it to review; put it after one."
    if len(graph.after(node.id, "reject")) > 1:
        yield "it has several reject edges; keep one."
    if node.type in ("evaluate", "materialize") and not graph.upstream(node.id, PRODUCERS):
        yield "no step before it makes files; insert a create or doc step."
    if node.type == "materialize":
        for name in _unjudged_producers(graph, node):
            yield f"it would write {name}'s files unjudged; put an evaluate step after {name}."


def _initialiser_faults(graph: Graph, node: Node) -> Iterator[str]:
    if not node.request:
        yield EMPTY_REQUEST
    uses_workspace = node.workspace or graph.writes_files
    if uses_workspace and not Path(node.workspace).expanduser().is_absolute():
        yield "set workspace to the absolute path of the folder that files are written to."


def _unjudged_producers(graph: Graph, writer: Node) -> list[str]:
    """A chain may do without evaluation, but one that has it must evaluate all that it writes."""
    judges = graph.upstream(writer.id, ["evaluate"])
    if not judges:
        return []
    judged: set[str] = set()
    for judge in judges:
        judged.update(producer.id for producer in graph.upstream(judge.id, PRODUCERS))
    producers = graph.upstream(writer.id, PRODUCERS)
    return [producer.id for producer in producers if producer.id not in judged]


def require_valid(found: list[Problem]) -> None:
    if not found:
        return
    listed = "".join(f"\n  {problem}" for problem in found)
    message = f"The chain is not valid:{listed}"
    raise DossierError("invalid_input", message, details={"problems": found})
