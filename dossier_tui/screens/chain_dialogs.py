"""The dialogs that turn a wish into operations on a chain."""

from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any

from dossier_core.chains.edits import Operation
from dossier_core.chains.graph import AGENT_STEPS, CONTEXT_SOURCES, TYPES, Graph, Node
from dossier_core.chains.lost_requests import LostRequest
from dossier_tui.screens.dialogs import Dialog, LineDialog, Option, PickDialog, TextDialog
from dossier_tui.wording import plain

Stage = Callable[[Operation], Awaitable[None]]
_TEMPLATES = {
    "build": "investigate, plan, design, create, write",
    "research": "investigate and write a document",
    "portfolio": "build, from facts that you approve",
}
_LISTS = ("facts", "gaps")
_LONG_TEXTS = ("prompt", "request", "text")


def new_chain(create: Callable[[str, str, str], Awaitable[None]]) -> Dialog[str]:
    async def ask_goal(template: str) -> LineDialog:
        async def ask_workspace(goal: str) -> LineDialog:
            submit = partial(create, template, goal)
            return LineDialog("The folder that it works in", "", submit, "~/code/project")

        return LineDialog("What is the chain to do?", "", ask_workspace)

    options = [Option(name, plain(name), note=plain(use)) for name, use in _TEMPLATES.items()]
    return PickDialog("New chain", options, ask_goal)


def insert(node: Node, stage: Stage) -> Dialog[str]:
    _first, *insertable, _last = TYPES
    options = [Option(kind, plain(kind)) for kind in insertable]
    return PickDialog(
        f"Insert after {node.label}",
        options,
        lambda kind: stage(Operation("insert", type=kind, after=node.id)),
    )


def connect(graph: Graph, node: Node, stage: Stage) -> Dialog[str]:
    options = []
    for other in graph.nodes:
        if other == node:
            continue
        option = Option(other.id, plain(other.label))
        if _connected(graph, node.id, other.id):
            option = option._replace(note=plain("disconnect"))
        options.append(option)

    def toggle(target: str) -> Awaitable[None]:
        return stage(toggled_edge(graph, node.id, target))

    return PickDialog(f"Connect {node.label} to", options, toggle)


def _connected(graph: Graph, source: str, target: str) -> bool:
    return any(edge.source == source and edge.target == target for edge in graph.edges)


def toggled_edge(graph: Graph, source: str, target: str) -> Operation:
    if _connected(graph, source, target):
        return Operation("disconnect", after=source, before=target)
    return Operation("connect", after=source, before=target)


def _value_dialog(node: Node, key: str, old: str, op: str, stage: Stage) -> Dialog[str]:
    def submit(value: str | list[str]) -> Awaitable[None]:
        return stage(Operation(op, node=node.id, values={key: value}))

    title = f"{key.capitalize()} · {node.label}"
    if key in _LISTS:
        return TextDialog(title, old, lambda text: submit(text.split("\n")), "One a line")
    if key in _LONG_TEXTS:
        return TextDialog(title, old, submit)
    return LineDialog(title, old, submit)


def restore(lost: LostRequest, _selected: Node, stage: Stage) -> Dialog[str]:
    def submit(request: str) -> Awaitable[None]:
        return stage(Operation("repair", values={"request": request}))

    return TextDialog(f"Restore this request from {lost.found_in}?", lost.text, submit)


def add_context(node: Node, stage: Stage) -> Dialog[str]:
    async def ask(key: str) -> Dialog[str]:
        return _value_dialog(node, key, "", "add_context", stage)

    return PickDialog(
        f"Give {node.label} context from", [Option(key, plain(key)) for key in CONTEXT_SOURCES], ask
    )


def _editable_keys(node: Node) -> tuple[str, ...]:
    if node.type == "initialiser":
        return ("request", *_LISTS, "workspace", "title")
    if node.type == "context":
        return (*CONTEXT_SOURCES, "title")
    if node.type in AGENT_STEPS:
        return ("prompt", "title", "web")
    return ("title",)


def _as_text(node: Node, key: str) -> str:
    value = getattr(node, key)
    if key in _LISTS:
        return "\n".join(value)
    if isinstance(value, bool):
        return str(value).lower()
    return str(value)


def edit(node: Node, stage: Stage) -> Dialog[Any]:
    values = {key: _as_text(node, key) for key in _editable_keys(node)}

    async def ask(key: str) -> Dialog[str]:
        return _value_dialog(node, key, values[key], "set", stage)

    options = [Option(key, plain(key), note=plain(text)) for key, text in values.items()]
    return PickDialog(f"Edit {node.label}", options, ask)
