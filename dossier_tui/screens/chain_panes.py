"""The text around the canvas: its title, its notices and the Markdown of its panes."""

import re
from collections.abc import Sequence

from dossier_core.chains.graph import Node
from dossier_core.chains.outputs import Fact
from dossier_core.claude.copilot import Turn
from dossier_core.model.date_format import moment_text
from dossier_core.model.text import count, escaped
from dossier_core.service.chain_cards import Card
from dossier_core.service.chain_editing import Chain
from dossier_core.service.chain_reports import Report, RunLine
from dossier_core.service.chain_viewing import ChainView
from dossier_tui.keys import hint_key

_COPILOT_ADVICE = (
    "Ask about this chain, or for something to be done: “add a review after Investigate”, "
    "“run it”, “why did this fail?”, “retry”, “summarise the last run”, “write the files”."
)
_FIRST_ADVICE = (
    "Say what you want made, and in which folder: “a portfolio site for me, in ~/sites/me”. "
    "The copilot proposes a chain, and nothing happens until you apply it."
)
_DIFF_LINES = 200  # on a card

_STANDING = {"step": "waiting for an agent", "review": "waiting for you"}
_FACT_MARKS = {"approved": "✓", "rejected": "✗", "candidate": "?"}


def _state(run: RunLine) -> str:
    if run.stopped:
        return "stopped"
    return _STANDING.get(run.state, run.state)


def _started(run: RunLine) -> str:
    return moment_text(run.started)


def standing(report: Report | None, *, working: bool) -> str:
    if not report:
        return "not run yet"
    state = "working" if working else _state(report.run)
    if report.cost_usd:
        return f"{state} · ${report.cost_usd:.2f}"
    return state


def notices(view: ChainView, *, unsaved: bool) -> tuple[list[str], list[str]]:
    """What is wrong with the graph in view, and what else to know about it."""
    if view.past_graph and view.report:
        return [], [f"The run of {_started(view.report.run)}, on its own graph. Esc returns."]

    faults = []
    if unsaved:
        faults.append("Not saved until it is valid; u undoes, F repairs.")
    nodes: dict[str, list[str]] = {}  # by message, since a cycle says the same of each node in it
    for problem in view.chain.problems:
        nodes.setdefault(problem.message, []).append(problem.node)
    for message, names in nodes.items():
        faults.append(f"{', '.join(names)}: {message}")

    notes: list[str] = list(view.warnings)
    unfinished = view.report is not None and view.report.run.state != "done"
    if unfinished and view.edited and not unsaved:
        notes.append("The run goes on without your later edits: [ shows its graph, N starts anew.")
    return faults, notes


def verbatim(text: str) -> str:
    most_backticks = max(map(len, re.findall("`+", text)), default=0)
    fence = "`" * max(3, most_backticks + 1)
    return f"{fence}\n{text.rstrip()}\n{fence}"


def _facts(facts: Sequence[Fact]) -> list[str]:
    rows = []
    for fact in facts:
        grounds = escaped(f"{fact.source or fact.source_type}, {fact.confidence}")
        rows.append(f"- {_FACT_MARKS[fact.approval]} {escaped(fact.claim)} *({grounds})*")
    return rows


def _settings(node: Node) -> list[str]:
    rows = []
    for key, value in node._asdict().items():
        if not value or key in ("id", "type", "title"):
            continue
        items = [value] if isinstance(value, str) else value
        rows += [f"- **{key}:** {escaped(item)}" for item in items]
    return rows


def _in_the_run(node: Node, report: Report) -> list[str]:
    rows = []
    state = report.states.get(node.id)
    if state == "failed":
        if report.run.stopped:
            rows += ["", "Stopped."]
        else:
            rows += ["", "## Failed", verbatim(report.reason)]
        retry_key = hint_key("run", "ctrl+r")
        new_run_key = hint_key("run(True)", "N")
        rows += ["", f"Press {retry_key} to retry, or {new_run_key} for a new run."]
    if state == "review":
        rows += ["", f"Waiting for you. Press {hint_key('choose', 'enter')} to review."]
    for output in report.outputs:
        if output.node == node.id and output.verdict:
            rows += ["", f"## Verdict: {output.verdict}"]
            rows += [f"- {escaped(issue)}" for issue in output.issues]
        elif output.node == node.id and output.issues and state != "failed":
            rows += ["", "## Sent back", "No approved fact supports these:"]
            rows += [f"- {escaped(issue)}" for issue in output.issues]
    if report.facts and node.type in ("investigate", "review"):
        rows += ["", "## Facts", *_facts(report.facts)]
    return rows


def node_pane(node: Node, report: Report | None, prompt: str, output: str) -> str:
    rows = [f"# {escaped(node.label)}", *_settings(node)]
    if report:
        rows += _in_the_run(node, report)
    if output:
        rows += ["", "## Output", verbatim(output)]
    if prompt:
        rows += ["", "## Prompt", verbatim(prompt)]
    if not report:
        rows += ["", _no_run()]
    return "\n".join(rows)


def log_pane(report: Report | None) -> str:
    if not report:
        return _no_run()
    rows = [f"- {moment.astimezone():%H:%M} {escaped(text)}" for moment, text in report.log]
    return "\n".join(rows)


def ledger_pane(report: Report | None) -> str:
    if not report:
        return _no_run()
    facts = _facts(report.facts) or ["None yet."]
    gaps = [f"- {escaped(gap)}" for gap in report.gaps] or ["None."]
    return "\n".join(["## Facts", *facts, "", "## Gaps", *gaps])


def runs_pane(runs: Sequence[RunLine], shown: str) -> str:
    if not runs:
        return _no_run()
    rows = []
    for number, run in enumerate(runs, start=1):
        row = f"**{number}** {_started(run)} {_state(run)}"
        if run.run_id == shown:
            row = f"▶ {row}"
        if run.node:
            row += f" at {escaped(run.node)}"
        rows.append(f"- {row}")
    previous_key = hint_key("other_run(-1)", "[")
    next_key = hint_key("other_run(1)", "]")
    advice = f"Click one, or press `{previous_key}` and `{next_key}`."
    return "\n".join([*reversed(rows), "", advice])


def _turn(turn: Turn) -> str:
    if turn.speaker == "copilot":
        return f"## Copilot\n{turn.text}\n"
    if turn.speaker == "applied":
        if turn.text.startswith(("+ ", "- ", "~ ")):  # the changes that an edit made
            return f"## Applied\n{verbatim(turn.text)}\n"
        first, *details = map(escaped, turn.text.split("\n"))
        return "\n".join(["## Applied", first, *(f"- {line}" for line in details), ""])
    return f"## You\n{escaped(turn.text)}\n"


def _proposal(card: Chain, *, checked: bool) -> list[str]:
    faults = [f"- ✗ {escaped(str(problem))}" for problem in card.problems]
    verdict = _how_to_apply(checked=checked)
    if checked and faults:
        verdict = "It cannot be applied."
    changes = "\n".join(card.changes) or "no change"
    return ["### Proposal", verbatim(changes), *faults, "", f"**{verdict}**"]


def _action(card: Card, *, checked: bool) -> list[str]:
    """The diff comes first, so that what would be done stays beside the key that does it."""
    rows = [f"### Proposal: {card.title}"]
    if card.refusal:
        return [*rows, f"It cannot be applied: {escaped(card.refusal)}"]
    if card.diff:
        lines = card.diff.splitlines()
        rows.append(verbatim("\n".join(lines[:_DIFF_LINES])))
        if len(lines) > _DIFF_LINES:
            more = count(len(lines) - _DIFF_LINES, "more line")
            rows += [f"*{more}; `dossier chain materialize --dry-run` shows all.*", ""]
    rows += [f"- {escaped(line)}" for line in card.lines]
    for note in card.notes:
        rows += ["", f"*{escaped(note)}*"]
    return [*rows, "", f"**{_how_to_apply(checked=checked)}**"]


def _how_to_apply(*, checked: bool) -> str:
    if checked:
        return f"Valid. Press {hint_key('apply', 'ctrl+s')} to apply it."
    return f"From earlier. Press {hint_key('apply', 'ctrl+s')} to check it again."


def review_reminder() -> str:
    return f"**The run waits for your review. Press {hint_key('run', 'ctrl+r')} to open it.**"


def copilot_pane(
    turns: Sequence[Turn],
    card: Chain | Card | str | None,
    *,
    checked: bool,
    thinking: bool,
    trouble: str = "",
    has_chain: bool = True,
) -> str:
    """The conversation and what is open in it.

    `card` is the open proposal as simulated, or why it cannot be. `trouble` is why there is no
    answer.
    """
    rows = [_turn(turn) for turn in turns]
    if trouble:
        rows.append(f"✗ {escaped(trouble)}\n")
    if isinstance(card, Chain):
        rows += _proposal(card, checked=checked)
    elif isinstance(card, Card):
        rows += _action(card, checked=checked)
    elif card:
        rows += ["### Proposal", f"It cannot be applied: {escaped(card)}"]
    if not rows:
        rows.append(_COPILOT_ADVICE if has_chain else _FIRST_ADVICE)
    if thinking:
        rows += ["", f"*Thinking… {hint_key('stop', 'ctrl+x')} cancels.*"]
    return "\n".join(rows).rstrip()


def _no_run() -> str:
    run_key = hint_key("run", "ctrl+r")
    return f"This chain has not run yet. Press {run_key} to run it, or ask Claude Code to."
