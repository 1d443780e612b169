"""A run in a few lines, from its log alone."""

from collections import Counter
from collections.abc import Sequence

from dossier_core.chains.events import reviews_among
from dossier_core.chains.outputs import Fact
from dossier_core.chains.run import STOPPED, Run
from dossier_core.model.date_format import moment_text
from dossier_core.model.text import one_line


def summary_of(run: Run, facts: Sequence[Fact]) -> str:
    graph = run.graph
    lines = [f"The run of {moment_text(run.started)} {_standing(run)}"]
    done = [node.label for node in graph.nodes if node.id in run.done and node != graph.initialiser]
    if done:
        lines.append(f"Done: {', '.join(done)}")
    for review in reviews_among(run.events):
        label = graph.node(review["node"]).label
        lines.append(one_line(f"{label}: {review['decision']}. {review['note']}"))
    if facts:
        tally = Counter(fact.approval for fact in facts)
        counts = [f"{number} {approval}" for approval, number in tally.items()]
        lines.append(f"Facts: {', '.join(counts)}")
    if run.gaps:
        lines.append(f"Gaps: {'; '.join(run.gaps)}")
    for event in run.events:
        if event["event"] == "output" and event["output"].get("verdict"):
            output = event["output"]
            label = graph.node(output["node"]).label
            issues = " ".join(output.get("issues", ()))
            lines.append(one_line(f"{label}: {output['verdict']}. {issues}"))
        elif event["event"] == "sent_back":
            label = graph.node(event["node"]).label
            lines.append(one_line(f"{label}: sent back. {'; '.join(event['output']['issues'])}"))
    lines += _files(run)
    if run.cost:
        lines.append(f"Cost: ${run.cost:.2f}")
    return "\n".join(lines)


def _standing(run: Run) -> str:
    if run.failure:
        label = run.graph.node(run.failure.node).label
        if run.failure.reason == STOPPED:
            return f"was stopped at {label}."
        return f"failed at {label}: {one_line(run.failure.reason)}"
    node = run.current
    if not node:
        return "is done."
    if run.state == "review":
        return f"waits for you at {node.label}."
    last = run.events[-1]
    if last["event"] == "interrupted":
        return f"was interrupted at {node.label}: {one_line(last['reason'])}"
    return f"is at {node.label}."


def _files(run: Run) -> list[str]:
    if run.written:
        return [f"Wrote to {run.graph.initialiser.workspace}: {', '.join(run.written)}"]
    made = [path for output in run.outputs.values() for path in output.files]
    if made:
        return [f"Made, and not written: {', '.join(made)}"]
    return []
