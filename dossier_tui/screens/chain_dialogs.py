"""The dialogs that turn a wish into operations on a chain."""

from collections.abc import Awaitable, Callable
from typing import Any

from dossier_core.chains.edits import Operation
from dossier_core.chains.graph import AGENT_STEPS, CONTEXT_SOURCES, TYPES, Graph, Node
from dossier_tui.screens.dialogs import Dialog, LineDialog, Option, PickDialog, TextDialog
from dossier_tui.wording import plain

Stage = Callable[[Operation], Awaitable[None]]
_TEMPLATES = {
    "build": "investigate, plan, design, create, write",
    "research": "investigate and write a document",
    "portfolio": "build, from facts that you approve",
}
_LISTS = ("facts", "gaps")


def new_chain(create: Callable[[str, str, str], Awaitable[None]]) -> Dialog[str]:
    async def ask_goal(template: str) -> LineDialog:
        async def ask_workspace(goal: str) -> LineDialog:
            return LineDialog(
                "The folder that it works in",
                "",
                lambda folder: create(template, goal, folder),
                "~/code/project",
            )

        return LineDialog("What is the chain to do?", "", ask_workspace)

    return PickDialog(
        "New chain",
        [Option(name, plain(name), plain(use)) for name, use in _TEMPLATES.items()],
        ask_goal,
    )


def insert(node: Node, stage: Stage) -> Dialog[str]:
    options = [Option(kind, plain(kind)) for kind in TYPES[1:-1]]
    return PickDialog(
        f"Insert after {node.label}",
        options,
        lambda kind: stage(Operation("insert", type=kind, after=node.id)),
    )


def connect(graph: Graph, node: Node, stage: Stage) -> Dialog[str]:
    linked = {edge.target for edge in graph.edges if edge.source == node.id}
    options = [
        Option(other.id, plain(other.label), plain("disconnect" if other.id in linked else ""))
        for other in graph.nodes
        if other != node
    ]
    return PickDialog(
        f"Connect {node.label} to",
        options,
        lambda target: stage(toggled_edge(graph, node.id, target)),
    )


def toggled_edge(graph: Graph, source: str, target: str) -> Operation:
    linked = any(edge[:2] == (source, target) for edge in graph.edges)
    return Operation("disconnect" if linked else "connect", after=source, before=target)


def _value_dialog(node: Node, key: str, old: str, op: str, stage: Stage) -> Dialog[str]:
    def submit(text: str) -> Awaitable[None]:
        return stage(
            Operation(op, node.id, values={key: text.split("\n") if key in _LISTS else text})
        )

    dialog = TextDialog if key in (*_LISTS, "prompt", "request", "text") else LineDialog
    return dialog(
        f"{key.capitalize()} · {node.label}", old, submit, "One a line" if key in _LISTS else ""
    )


def add_context(node: Node, stage: Stage) -> Dialog[str]:
    async def ask(key: str) -> Dialog[str]:
        return _value_dialog(node, key, "", "add_context", stage)

    return PickDialog(
        f"Give {node.label} context from", [Option(key, plain(key)) for key in CONTEXT_SOURCES], ask
    )


def edit(node: Node, stage: Stage) -> Dialog[Any]:
    own = {"initialiser": ("request", *_LISTS, "workspace"), "context": CONTEXT_SOURCES}
    keys = (*own.get(node.type, ("prompt",) if node.type in AGENT_STEPS else ()), "title")
    values = {
        key: "\n".join(getattr(node, key)) if key in _LISTS else getattr(node, key) for key in keys
    }

    async def ask(key: str) -> Dialog[str]:
        return _value_dialog(node, key, values[key], "set", stage)

    return PickDialog(
        f"Edit {node.label}",
        [Option(key, plain(key), plain(text)) for key, text in values.items()],
        ask,
    )
