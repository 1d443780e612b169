"""A chain's graph, and its form in YAML."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import yaml

from dossier_core.model.errors import DossierError, invalid
from dossier_core.model.text import name_key
from dossier_core.store.yamltext import YamlError, YamlText, list_of, text_of

PRODUCERS = ("create", "doc")
AGENT_STEPS = ("investigate", "plan", "design", *PRODUCERS, "evaluate")
TYPES = ("initialiser", *AGENT_STEPS, "review", "materialize", "context")
EDGE_KINDS = ("flow", "midput", "reject")
POLICIES = ("open", "verified-only")
CONTEXT_SOURCES = ("text", "file", "artifact", "url")


class Node(NamedTuple):
    id: str
    type: str
    title: str = ""
    prompt: str = ""  # in place of its type's
    request: str = ""  # these four on the initialiser
    facts: tuple[str, ...] = ()
    gaps: tuple[str, ...] = ()
    workspace: str = ""
    text: str = ""  # one of these four on a context node
    file: str = ""
    artifact: str = ""
    url: str = ""

    @property
    def label(self) -> str:
        return self.title or self.id.replace("-", " ").capitalize()

    def with_values(self, values: Mapping[str, Any]) -> "Node":
        given = {str(key).lower(): value for key, value in values.items()}
        if unknown := sorted(given.keys() - set(self._fields)):
            raise invalid(
                f'Node {given.get("id", self.id)}: "{unknown[0]}" is not a key. Use: {", ".join(self._fields)}.'
            )
        changed = {
            key: list_of(value) if key in ("facts", "gaps") else text_of(value)
            for key, value in given.items()
        }
        node = Node._make((self._asdict() | changed).values())
        return node._replace(
            type=node.type.lower()
            .replace("initializer", "initialiser")
            .replace("materialise", "materialize")
        )


class Edge(NamedTuple):
    source: str
    target: str
    kind: str = "flow"


class Graph(NamedTuple):
    nodes: tuple[Node, ...]
    edges: tuple[Edge, ...]
    policy: str = "open"

    @property
    def initialiser(self) -> Node:
        return next(
            (node for node in self.nodes if node.type == "initialiser"), Node("", "initialiser")
        )

    def node(self, name: str) -> Node:
        """By id, exact title or unique type."""
        key = name_key(name)
        for matches in (
            [node for node in self.nodes if node.id == name],
            [node for node in self.nodes if key in (name_key(node.label), name_key(node.id))],
            [node for node in self.nodes if node.type == key],
        ):
            if len(matches) == 1:
                return matches[0]
            if matches:
                choices = [node.id for node in matches]
                message = f'"{name}" could be {" or ".join(choices)}. Use one of these ids.'
                raise DossierError("ambiguous_target", message, details={"candidates": choices})
        raise DossierError(
            "not_found",
            f'There is no node "{name}". Nodes: {", ".join(node.id for node in self.nodes)}.',
        )

    def after(self, node_id: str, kind: str = "flow") -> list[str]:
        return [edge.target for edge in self.edges if edge.source == node_id and edge.kind == kind]

    def before(self, node_id: str, kind: str = "flow") -> list[str]:
        return [edge.source for edge in self.edges if edge.target == node_id and edge.kind == kind]

    def downstream(self, *starts: str) -> list[str]:
        """All that flows from these, nearest first."""
        return self._walk(starts, [(e.source, e.target) for e in self.edges if e.kind == "flow"])

    def upstream(self, node_id: str, types: Iterable[str] = TYPES) -> list[Node]:
        """The nodes of these types that flow into this one, nearest first."""
        found = self._walk(
            (node_id,), [(e.target, e.source) for e in self.edges if e.kind == "flow"]
        )
        return [
            node for name in found for node in self.nodes if node.id == name and node.type in types
        ]

    @staticmethod
    def _walk(starts: Iterable[str], links: list[tuple[str, str]]) -> list[str]:
        queue, found = list(starts), []
        for here in queue:
            fresh = [
                there
                for start, there in dict.fromkeys(links)
                if start == here and there not in found
            ]
            found += fresh
            queue += fresh
        return found

    def to_data(self) -> dict[str, Any]:
        nodes = [
            {k: list(v) if isinstance(v, tuple) else v for k, v in node._asdict().items() if v}
            for node in self.nodes
        ]
        edges = [{"from": edge.source, "to": edge.target, "kind": edge.kind} for edge in self.edges]
        return {"policy": self.policy, "nodes": nodes, "edges": edges}

    def to_yaml(self) -> str:
        return yaml.safe_dump(self.to_data(), sort_keys=False, allow_unicode=True, width=100)


def from_data(data: Mapping[str, Any]) -> Graph:
    if unknown := sorted(data.keys() - {"policy", "nodes", "edges"}):
        raise invalid(f'"{unknown[0]}" is not a key of a chain. Use: policy, nodes, edges.')
    nodes, edges = data.get("nodes") or [], data.get("edges") or []
    if not all(
        isinstance(items, list) and all(isinstance(item, dict) for item in items)
        for items in (nodes, edges)
    ):
        raise invalid(
            "nodes and edges are lists of entries, such as `- {id: plan, type: plan}` and `- {from: a, to: b}`."
        )
    links = []
    for edge in ({key.lower(): text_of(value) for key, value in entry.items()} for entry in edges):
        if unknown := sorted(edge.keys() - {"from", "to", "kind"}):
            raise invalid(f'"{unknown[0]}" is not a key of an edge. Use: from, to, kind.')
        links.append(
            Edge(edge.get("from", ""), edge.get("to", ""), edge.get("kind", "").lower() or "flow")
        )
    policy = text_of(data.get("policy")).lower() or "open"
    return Graph(tuple(Node("", "").with_values(node) for node in nodes), tuple(links), policy)


def from_yaml(text: str, where: object) -> Graph:
    try:
        return from_data(YamlText(text).values)
    except YamlError as error:
        raise invalid(f"{where}, line {error.line}: {error.cause}") from None
    except DossierError as error:
        raise invalid(f"{where}: {error.message}") from None
