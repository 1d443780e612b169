"""The state of a run, which is nothing but its events replayed in order."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from dossier_core.chains.graph import AGENT_STEPS, PRODUCERS, Node, from_data
from dossier_core.chains.outputs import Fact, new_fact

Event = dict[str, Any]
MOST_REPAIRS = 2
STOPPED = "It was stopped."  # the reason of a failure that a person asked for


class Output(NamedTuple):
    node: str
    artifact_id: str
    sha256: str
    summary: str
    verdict: str = ""
    issues: Sequence[str] = ()
    files: Sequence[str] = ()


class Run:
    def __init__(
        self,
        run_id: str,
        events: Sequence[Event],
        set_aside: Sequence[Event] = (),
        other_ends: Sequence[str] = (),
    ) -> None:
        self.id = run_id
        self.set_aside = set_aside  # what another copy of the store did with the run meanwhile
        self.other_ends = other_ends  # the last ids of that, until an event here has followed them
        self.events: list[Event] = []
        self.chain: str = events[0]["chain"]
        self.graph = from_data(events[0]["graph"])
        start = self.graph.initialiser
        self.done = {start.id}
        self.outputs: dict[
            str, Output
        ] = {}  # the latest of each node, even one that is being redone
        self.feedback: dict[str, str] = {}  # for a node that is being redone
        self.facts = {
            f.id: f._replace(approval="approved")
            for claim in start.facts
            for f in [new_fact(claim, "", "high", "user")]
        }
        self.gaps = list(start.gaps)
        self.failure: tuple[str, str] | None = None  # the node and the reason
        self.hashes: dict[
            str, set[str]
        ] = {}  # contents of workspace files that this run archived or wrote
        self.written: list[str] = []
        self.cost = 0.0
        self.summarised = False
        self._roots = [start.id]
        self._closed: set[str] = set()  # reviews that were rejected along a branch
        self._repairs: Counter[str] = Counter()
        self._retry_from = ""
        for event in events:
            self.apply(event)

    @property
    def current(self) -> Node | None:
        """The first node whose predecessors are all done. A gate that was not approved is never done."""
        active = {*self._roots, *self.graph.downstream(*self._roots)}
        waiting = (
            node for node in self.graph.nodes if node.id in active - self.done - self._closed
        )
        return next(
            (
                node
                for node in waiting
                if self.done >= active.intersection(self.graph.before(node.id))
            ),
            None,
        )

    @property
    def state(self) -> str:
        node = self.current
        return (
            "failed"
            if self.failure
            else "done"
            if not node
            else "review"
            if node.type == "review"
            else "step"
        )

    def state_of(self, node_id: str) -> str:
        if self.failure and self.failure[0] == node_id:
            return "failed"
        if node_id in self.done:
            return "done"
        return (
            self.state
            if not self.failure and self.current and self.current.id == node_id
            else "pending"
        )

    def maps_before(self, node_id: str) -> list[Output]:
        """The file maps that a node works on, the earliest first."""
        made = [node.id for node in self.graph.upstream(node_id, PRODUCERS) if node.id in self.done]
        return [self.outputs[name] for name in reversed(made)]

    def _redo(self, node_id: str, feedback: str) -> None:
        again = {node_id, *self.graph.downstream(node_id)}
        self.done -= again
        self._closed -= again
        self.feedback[node_id] = feedback

    def apply(self, event: Event) -> None:
        event.setdefault("id", f"{self.id}:{len(self.events)}")  # one that is from no log
        self.events.append(event)
        node = event.get("node", "")
        match event["event"]:
            case "output":
                self._take_output(event)
            case "review":
                self._take_review(event)
            case "materializing":
                for path, hashes in event["hashes"].items():
                    self.hashes.setdefault(path, set()).update(hashes)
            case "materialized":
                self.done.add(node)
                self.written = event["files"]
            case "failed":
                self.failure, self._retry_from = (
                    (node, event["reason"]),
                    event.get("retry_from", ""),
                )
            case "retried":
                self._retry()
            case "cost":
                self.cost += event["usd"]
            case "summarised":
                self.summarised = True
        if self._closed and not self.current and not self.failure:
            self.failure = (min(self._closed), "It was rejected at the review.")

    def _retry(self) -> None:
        if self.failure and self.failure[0] in self._closed:
            self._roots = [self.graph.initialiser.id]
            self._closed.clear()
        if self._retry_from:
            self._redo(self._retry_from, "")
        self.failure, self._retry_from = None, ""
        self._repairs.clear()

    def _take_output(self, event: Event) -> None:
        output = Output(**event["output"])
        self.outputs[output.node] = output
        self.done.add(output.node)
        self.feedback.pop(output.node, None)
        self.facts = {fact["id"]: Fact(**fact) for fact in event.get("facts", ())} | self.facts
        self.gaps += [gap for gap in event.get("gaps", ()) if gap not in self.gaps]
        if output.verdict == "FAIL":
            issues = "\n".join(f"- {issue}" for issue in output.issues)
            self._repairs[output.node] += 1
            if self._repairs[output.node] > MOST_REPAIRS:
                self.done.remove(output.node)
                self.failure = (
                    output.node,
                    f"It still failed after {MOST_REPAIRS} repairs:\n{issues}",
                )
            else:
                producer = min(
                    self.graph.upstream(output.node, PRODUCERS),
                    key=lambda node: node.type != "create",
                )
                self._redo(
                    producer.id,
                    f"Evaluation failed. Mend these issues and give every file again:\n{issues}",
                )

    def _take_review(self, event: Event) -> None:
        node, note = event["node"], event["note"]
        self.facts |= {fact["id"]: Fact(**fact) for fact in event["facts"]}
        target = next(iter(self.graph.after(node, "reject")), "")
        if event["decision"] == "approve":
            self.done.add(node)
        elif event["decision"] == "changes":
            self._redo(
                self.graph.upstream(node, AGENT_STEPS)[0].id,
                f"The reviewer asked for changes: {note}",
            )
        elif not target:
            self.failure = (node, f"It was rejected at the review. {note}".strip())
        else:
            self._redo(target, f"The reviewer rejected the work. {note}".strip())
            if node not in self.graph.downstream(target):
                self._roots.append(target)
                self._closed.add(node)


def _reviews(events: Iterable[Event]) -> list[Event]:
    return [event for event in events if event["event"] == "review"]


def reviews_of(runs: Iterable[Run], fact_ids: set[str]) -> list[str]:
    """The ids of the reviews that decided any of these facts."""
    found = []
    for run in runs:
        for review in _reviews([*run.events, *run.set_aside]):
            if any(fact["id"] in fact_ids for fact in review["facts"]):
                found.append(review["id"])
    return found


def _decisions(runs: Sequence[Run]) -> dict[str, Fact]:
    """A decision stands until a review that knew of it decides again. Of two that stand, a rejection wins."""
    taken = _reviews(event for run in runs for event in run.events)
    set_aside = _reviews(event for run in runs for event in run.set_aside)
    # Before format 3 a review did not say what it revised, and only its time tells.
    early = sorted(
        (review for review in taken if "revises" not in review), key=lambda review: review["ts"]
    )
    revised: set[tuple[str, str]] = set()  # a review's id and a fact's
    last_early: dict[str, str] = {}
    for review in early:
        for fact in review["facts"]:
            revised.add((last_early.get(fact["id"], ""), fact["id"]))
            last_early[fact["id"]] = review["id"]
    for review in (*taken, *set_aside):
        for fact in review["facts"]:
            revised.update((earlier, fact["id"]) for earlier in review.get("revises", ()))
    decided: dict[str, Fact] = {}
    for review in (*taken, *set_aside):
        for fact in (Fact(**values) for values in review["facts"]):
            stands = (review["id"], fact.id) not in revised
            if stands and (fact.id not in decided or fact.approval == "rejected"):
                decided[fact.id] = fact
    return decided


def ledger(runs: Iterable[Run], current: Run | None) -> list[Fact]:
    """The latest decision on each fact in any run, and this run's candidates. The user's facts come first."""
    decided = _decisions(list(runs))
    own = current.facts if current else {}
    facts = own | decided | {key: fact for key, fact in own.items() if fact.source_type == "user"}
    return sorted(facts.values(), key=lambda fact: (fact.source_type != "user", fact.approval))


def describe(event: Event) -> str:
    node, output = event.get("node", ""), event.get("output", {})
    match event["event"]:
        case "output":
            return (
                f"{node}: {output.get('verdict') or ', '.join(output.get('files', ())) or 'done'}"
            )
        case "review":
            return f"{node}: {event['decision']} {event['note']}".strip()
        case "materializing":
            replaced = ", ".join(event["replaced"])
            return (
                f"{node}: archived the old {replaced}"
                if replaced
                else f"{node}: checked the workspace"
            )
        case "materialized":
            return f"{node}: wrote {', '.join(event['files'])}"
        case "failed" | "interrupted":
            return f"{node}: {event['reason']}"
        case "cost":
            return f"{node}: cost ${event['usd']:.4f}"
    return str(event["event"])
