"""A chain's graph, and its form in YAML."""

from collections import deque
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

import yaml

from dossier_core.model.errors import DossierError, invalid
from dossier_core.model.text import name_key
from dossier_core.store.yamltext import YamlError, YamlText, list_of, text_of

PRODUCERS = ("create", "doc")
AGENT_STEPS = ("investigate", "plan", "design", *PRODUCERS, "evaluate")
TYPES = ("initialiser", *AGENT_STEPS, "review", "materialize", "context")
# "flow" orders the steps, "midput" gives a step context, and "reject" leaves a review.
EDGE_KINDS = ("flow", "midput", "reject")
POLICIES = ("open", "verified-only")
CONTEXT_SOURCES = ("text", "file", "artifact", "url")
_YES = ("true", "yes", "on")
_NO = ("false", "no", "off", "")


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
    web: str = ""  # "true" if the step may search and fetch when it is done unattended

    @property
    def label(self) -> str:
        return self.title or self.id.replace("-", " ").capitalize()

    def with_values(self, values: Mapping[str, Any]) -> "Node":
        given = {str(key).lower(): value for key, value in values.items()}
        unknown = given.keys() - set(self._fields)
        if unknown:
            node_id = given.get("id", self.id)
            keys = ", ".join(self._fields)
            raise invalid(f'Node {node_id}: "{min(unknown)}" is not a key. Use: {keys}.')
        fields = self._asdict()
        for key, value in given.items():
            if key in ("facts", "gaps"):
                fields[key] = list_of(value)
            elif key == "web":
                fields[key] = _web_setting(value, node_id=given.get("id", self.id))
            else:
                fields[key] = text_of(value)
        fields["type"] = _standard_spelling(fields["type"])
        return Node(**fields)


def _web_setting(value: object, *, node_id: str) -> str:
    word = str(value or "").strip().lower()
    if word in _YES:
        return "true"
    if word in _NO:
        return ""
    raise invalid(f'Node {node_id}: web is true or false, not "{word}".')


def _standard_spelling(node_type: str) -> str:
    spelling = node_type.lower().replace("initializer", "initialiser")
    return spelling.replace("materialise", "materialize")


class Edge(NamedTuple):
    source: str
    target: str
    kind: str = "flow"


class Graph(NamedTuple):
    nodes: tuple[Node, ...]
    edges: tuple[Edge, ...]
    policy: str = "open"

    @property
    def verified_only(self) -> bool:
        """Whether steps may use only the facts that a person has approved."""
        return self.policy == "verified-only"

    @property
    def writes_files(self) -> bool:
        return any(node.type == "materialize" for node in self.nodes)

    @property
    def initialiser(self) -> Node:
        """One with no id stands in for it in a graph that has none."""
        for node in self.nodes:
            if node.type == "initialiser":
                return node
        return Node(id="", type="initialiser")

    def node(self, name: str) -> Node:
        """By id, exact title or unique type."""
        matches = self._matching(name)
        if not matches:
            known = ", ".join(node.id for node in self.nodes)
            raise DossierError("not_found", f'There is no node "{name}". Nodes: {known}.')
        if len(matches) > 1:
            choices = [node.id for node in matches]
            either = " or ".join(choices)
            message = f'"{name}" could be {either}. Use one of these ids.'
            raise DossierError("ambiguous_target", message, details={"candidates": choices})
        return matches[0]

    def _matching(self, name: str) -> list[Node]:
        key = name_key(name)
        by_id = [node for node in self.nodes if node.id == name]
        by_title = [node for node in self.nodes if key in (name_key(node.label), name_key(node.id))]
        by_type = [node for node in self.nodes if node.type == key]
        return by_id or by_title or by_type

    def after(self, node_id: str, kind: str = "flow") -> list[str]:
        return [edge.target for edge in self.edges if edge.source == node_id and edge.kind == kind]

    def before(self, node_id: str, kind: str = "flow") -> list[str]:
        return [edge.source for edge in self.edges if edge.target == node_id and edge.kind == kind]

    def downstream(self, *starts: str) -> list[str]:
        """All that flows from these, nearest first."""
        return _walk(starts, neighbours=self.after)

    def upstream(self, node_id: str, types: Iterable[str] = TYPES) -> list[Node]:
        """The nodes of these types that flow into this one, nearest first."""
        found = []
        for earlier_id in _walk([node_id], neighbours=self.before):
            found += [node for node in self.nodes if node.id == earlier_id and node.type in types]
        return found

    def to_data(self) -> dict[str, Any]:
        nodes = [_node_data(node) for node in self.nodes]
        edges = [{"from": edge.source, "to": edge.target, "kind": edge.kind} for edge in self.edges]
        return {"policy": self.policy, "nodes": nodes, "edges": edges}

    def to_yaml(self) -> str:
        return yaml.safe_dump(self.to_data(), sort_keys=False, allow_unicode=True, width=100)


def _walk(starts: Iterable[str], neighbours: Callable[[str], list[str]]) -> list[str]:
    """Breadth first. A start is among those found only if the walk comes to it."""
    queue = deque(starts)
    found = []
    while queue:
        for neighbour in neighbours(queue.popleft()):
            if neighbour not in found:
                found.append(neighbour)
                queue.append(neighbour)
    return found


def _node_data(node: Node) -> dict[str, str | bool | list[str]]:
    """Only the values that are set."""
    data: dict[str, str | bool | list[str]] = {}
    for key, value in node._asdict().items():
        if not value:
            continue
        if isinstance(value, tuple):
            data[key] = list(value)
        elif key == "web":
            data[key] = True  # as a text, YAML would quote it
        else:
            data[key] = value
    return data


def from_data(data: Mapping[str, Any]) -> Graph:
    unknown = data.keys() - {"policy", "nodes", "edges"}
    if unknown:
        raise invalid(f'"{min(unknown)}" is not a key of a chain. Use: policy, nodes, edges.')
    node_entries = data.get("nodes") or []
    edge_entries = data.get("edges") or []
    if not _is_entry_list(node_entries) or not _is_entry_list(edge_entries):
        raise invalid(
            "nodes and edges are lists of entries, "
            "such as `- {id: plan, type: plan}` and `- {from: a, to: b}`."
        )
    edges = tuple(_edge_from(entry) for entry in edge_entries)
    policy = text_of(data.get("policy")).lower() or "open"
    blank = Node(id="", type="")
    nodes = tuple(blank.with_values(entry) for entry in node_entries)
    return Graph(nodes=nodes, edges=edges, policy=policy)


def _is_entry_list(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(item, dict) for item in value)


def _edge_from(entry: Mapping[str, Any]) -> Edge:
    given = {key.lower(): text_of(value) for key, value in entry.items()}
    unknown = given.keys() - {"from", "to", "kind"}
    if unknown:
        raise invalid(f'"{min(unknown)}" is not a key of an edge. Use: from, to, kind.')
    return Edge(
        source=given.get("from", ""),
        target=given.get("to", ""),
        kind=given.get("kind", "").lower() or "flow",
    )


def from_yaml(text: str, where: object) -> Graph:
    try:
        return from_data(YamlText(text).values)
    except YamlError as error:
        raise invalid(f"{where}, line {error.line}: {error.cause}") from None
    except DossierError as error:
        raise invalid(f"{where}: {error.message}") from None
