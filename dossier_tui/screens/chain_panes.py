"""The text around the canvas: its title, its notices and the Markdown of its panes."""

import re
from collections.abc import Sequence

from dossier_core.chains.graph import Node
from dossier_core.chains.outputs import Fact
from dossier_core.claude.copilot import Turn
from dossier_core.model.text import escaped
from dossier_core.service.chain_editing import Chain
from dossier_core.service.chain_reports import Report, RunLine
from dossier_core.service.chain_viewing import ChainView

_NO_RUN = "This chain has not run yet. Press ctrl+r to run it, or ask Claude Code to."
_STANDING = {"step": "waiting for an agent", "review": "waiting for you"}
_FACT_MARKS = {"approved": "✓", "rejected": "✗", "candidate": "?"}


def _state(run: RunLine) -> str:
    return "stopped" if run.stopped else _STANDING.get(run.state, run.state)


def standing(report: Report | None, *, working: bool) -> str:
    if not report:
        return "not run yet"
    state = "working" if working else _state(report.run)
    return f"{state} · ${report.cost_usd:.2f}" if report.cost_usd else state


def notices(view: ChainView, *, unsaved: bool) -> tuple[list[str], list[str]]:
    """What is wrong with the graph in view, and what else to know about it."""
    if view.past_graph and view.report:
        return [], [
            f"The run of {view.report.run.started.astimezone():%m/%d %H:%M}, on its own graph. Esc returns."
        ]
    nodes: dict[str, list[str]] = {}  # by message, since a cycle says the same of each node in it
    for problem in view.chain.problems:
        nodes.setdefault(problem.message, []).append(problem.node)
    faults = ["Not saved until it is valid; u undoes, F repairs."] * unsaved
    faults += [f"{', '.join(names)}: {message}" for message, names in nodes.items()]
    unfinished = view.edited and not unsaved and view.report and view.report.run.state != "done"
    edited = "The run goes on without your later edits: [ shows its graph, N starts anew."
    return faults, [*view.warnings, *([edited] if unfinished else [])]


def verbatim(text: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}\n{text.rstrip()}\n{fence}"


def _facts(facts: Sequence[Fact]) -> list[str]:
    return [
        f"- {_FACT_MARKS[f.approval]} {escaped(f.claim)} *({escaped(f'{f.source or f.source_type}, {f.confidence}')})*"
        for f in facts
    ]


def node_pane(node: Node, report: Report | None, prompt: str, output: str) -> str:
    rows = [f"# {escaped(node.label)}"]
    settings = {
        key: value
        for key, value in node._asdict().items()
        if value and key not in ("id", "type", "title")
    }
    rows += [
        f"- **{key}:** {escaped(item)}"
        for key, value in settings.items()
        for item in ([value] if isinstance(value, str) else value)
    ]
    if report and report.states.get(node.id) == "failed":
        rows += [
            "",
            *(["Stopped."] if report.run.stopped else ["## Failed", verbatim(report.reason)]),
            "",
            "Press ctrl+r to retry, or N for a new run.",
        ]
    if report and report.states.get(node.id) == "review":
        rows += ["", "Waiting for you. Press enter to review."]
    for made in (
        made for made in (report.outputs if report else ()) if made.node == node.id and made.verdict
    ):
        rows += [
            "",
            f"## Verdict: {made.verdict}",
            *(f"- {escaped(issue)}" for issue in made.issues),
        ]
    if report and report.facts and node.type in ("investigate", "review"):
        rows += ["", "## Facts", *_facts(report.facts)]
    for heading, text in (("Output", output), ("Prompt", prompt)):
        rows += ["", f"## {heading}", verbatim(text)] if text else []
    return "\n".join(rows if report else [*rows, "", _NO_RUN])


def log_pane(report: Report | None) -> str:
    return (
        "\n".join(f"- {moment.astimezone():%H:%M} {escaped(text)}" for moment, text in report.log)
        if report
        else _NO_RUN
    )


def ledger_pane(report: Report | None) -> str:
    if not report:
        return _NO_RUN
    gaps = [f"- {escaped(gap)}" for gap in report.gaps]
    return "\n".join(
        ["## Facts", *(_facts(report.facts) or ["None yet."]), "", "## Gaps", *(gaps or ["None."])]
    )


def runs_pane(runs: Sequence[RunLine], shown: str) -> str:
    rows = [
        f"- {'▶ ' * (run.run_id == shown)}**{number}** {run.started.astimezone():%m/%d %H:%M} {_state(run)}"
        + (f" at {escaped(run.node)}" if run.node else "")
        for number, run in reversed(list(enumerate(runs, 1)))
    ]
    return "\n".join([*rows, "", "Click one, or press `[` and `]`."]) if rows else _NO_RUN


def _turn(turn: Turn) -> str:
    if turn.speaker == "copilot":
        return f"## Copilot\n{turn.text}\n"
    return (
        f"## Applied\n{verbatim(turn.text)}\n"
        if turn.speaker == "applied"
        else f"## You\n{escaped(turn.text)}\n"
    )


def copilot_pane(
    turns: Sequence[Turn],
    card: Chain | str | None,
    *,
    checked: bool,
    thinking: bool,
    trouble: str = "",
) -> str:
    """`card` is the open proposal as simulated, or why it cannot be. `trouble` is why there is no answer."""
    rows = [*map(_turn, turns), *([f"✗ {escaped(trouble)}\n"] if trouble else [])]
    if isinstance(card, Chain):
        faults = [f"- ✗ {escaped(str(problem))}" for problem in card.problems]
        verdict = "It cannot be applied." if faults else "Valid. Press ctrl+s to apply it."
        verdict = verdict if checked else "From earlier. Press ctrl+s to check it again."
        rows += [
            "### Proposal",
            verbatim("\n".join(card.changes) or "no change"),
            *faults,
            "",
            f"**{verdict}**",
        ]
    elif card:
        rows += ["### Proposal", f"It cannot be applied: {escaped(card)}"]
    advice = "Ask about this chain, or ask for a change: “add a review after Investigate”, “why did this fail?”"
    return "\n".join([*(rows or [advice]), "", "*Thinking… ctrl+x cancels.*" * thinking]).rstrip()
