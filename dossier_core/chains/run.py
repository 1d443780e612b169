"""The state of a run, which is nothing but its events replayed in order."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from typing import NamedTuple

from dossier_core.chains import decisions
from dossier_core.chains.events import Event as Event
from dossier_core.chains.events import describe as describe
from dossier_core.chains.events import reviews_among
from dossier_core.chains.graph import AGENT_STEPS, PRODUCERS, Node, from_data
from dossier_core.chains.outputs import Fact, new_fact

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


class Failure(NamedTuple):
    node: str
    reason: str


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
        # The latest of each node, even one that is being redone.
        self.outputs: dict[str, Output] = {}
        self.feedback: dict[str, str] = {}  # for a node that is being redone
        self.facts = _facts_from_user(start)
        self.gaps = list(start.gaps)
        self.failure: Failure | None = None
        # By path, the contents of workspace files that this run archived or wrote.
        self.hashes: dict[str, set[str]] = {}
        self.written: list[str] = []
        self.cost = 0.0
        self.summarised = False
        self._roots = [start.id]  # and the head of each branch that a rejection has opened
        self._closed: set[str] = set()  # reviews that were rejected along a branch
        self._repairs: Counter[str] = Counter()
        self._retry_from = ""
        for event in events:
            self.apply(event)

    @property
    def started(self) -> datetime:
        return datetime.fromisoformat(self.events[0]["ts"])

    @property
    def current(self) -> Node | None:
        """The first node whose predecessors are all done.

        A gate that was not approved is never done.
        """
        active = {*self._roots, *self.graph.downstream(*self._roots)}
        waiting = active - self.done - self._closed
        for node in self.graph.nodes:
            if node.id not in waiting:
                continue
            predecessors = active.intersection(self.graph.before(node.id))
            if predecessors <= self.done:
                return node
        return None

    @property
    def state(self) -> str:
        if self.failure:
            return "failed"
        node = self.current
        if not node:
            return "done"
        if node.type == "review":
            return "review"
        return "step"

    def state_of(self, node_id: str) -> str:
        if self.failure and self.failure.node == node_id:
            return "failed"
        if node_id in self.done:
            return "done"
        current = self.current
        if not self.failure and current and current.id == node_id:
            return self.state
        return "pending"

    def maps_before(self, node_id: str) -> list[Output]:
        """The file maps that a node works on, the earliest first."""
        producers = reversed(self.graph.upstream(node_id, PRODUCERS))
        return [self.outputs[node.id] for node in producers if node.id in self.done]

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
            case "sent_back":
                self._take_back(Output(**event["output"]))
            case "review":
                self._take_review(event)
            case "materializing":
                for path, hashes in event["hashes"].items():
                    self.hashes.setdefault(path, set()).update(hashes)
            case "materialized":
                self.done.add(node)
                self.written = event["files"]
            case "failed":
                self.failure = Failure(node=node, reason=event["reason"])
                self._retry_from = event.get("retry_from", "")
            case "retried":
                self._retry()
            case "cost":
                self.cost += event["usd"]
            case "summarised":
                self.summarised = True
        if self._closed and not self.current and not self.failure:
            self.failure = Failure(node=min(self._closed), reason="It was rejected at the review.")

    def _retry(self) -> None:
        if self.failure and self.failure.node in self._closed:
            self._roots = [self.graph.initialiser.id]
            self._closed.clear()
        if self._retry_from:
            self._redo(self._retry_from, feedback="")
        self.failure = None
        self._retry_from = ""
        self._repairs.clear()

    def _take_output(self, event: Event) -> None:
        output = Output(**event["output"])
        self.outputs[output.node] = output
        self.done.add(output.node)
        self.feedback.pop(output.node, None)
        if output.files:
            del self._repairs[output.node]
        # A fact that is found again keeps the standing that it has.
        self.facts = _facts_by_id(event.get("facts", ())) | self.facts
        self.gaps += [gap for gap in event.get("gaps", ()) if gap not in self.gaps]
        if output.verdict == "FAIL":
            self._repair_or_fail(output)

    def _take_back(self, output: Output) -> None:
        """Files with inventions are kept for the repair, and their step is not done."""
        issues = "\n".join(f"- {issue}" for issue in output.issues)
        self.outputs[output.node] = output
        self.feedback[output.node] = (
            f"No approved fact supports these:\n{issues}\n"
            "Leave each out, or keep to what a fact states, and give every file again."
        )
        self._repairs[output.node] += 1
        if self._repairs[output.node] > MOST_REPAIRS:
            reason = (
                f"After {MOST_REPAIRS} repairs, no approved fact supports these:\n{issues}\n"
                "If one is true, add it to the initialiser's facts and start a new run."
            )
            self.failure = Failure(node=output.node, reason=reason)

    def _repair_or_fail(self, evaluation: Output) -> None:
        issues = "\n".join(f"- {issue}" for issue in evaluation.issues)
        self._repairs[evaluation.node] += 1
        if self._repairs[evaluation.node] > MOST_REPAIRS:
            self.done.remove(evaluation.node)
            reason = f"It still failed after {MOST_REPAIRS} repairs:\n{issues}"
            self.failure = Failure(node=evaluation.node, reason=reason)
            return
        producers = self.graph.upstream(evaluation.node, PRODUCERS)
        creators = [node for node in producers if node.type == "create"]
        nearest = (creators or producers)[0]
        feedback = f"Evaluation failed. Mend these issues and give every file again:\n{issues}"
        self._redo(nearest.id, feedback)

    def _take_review(self, event: Event) -> None:
        review_id = event["node"]
        note = event["note"]
        self.facts |= _facts_by_id(event["facts"])
        match event["decision"]:
            case "approve":
                self.done.add(review_id)
            case "changes":
                reviewed = self.graph.upstream(review_id, AGENT_STEPS)[0]
                self._redo(reviewed.id, f"The reviewer asked for changes: {note}")
            case _:
                self._take_rejection(review_id, note)

    def _take_rejection(self, review_id: str, note: str) -> None:
        """The run follows the review's reject edge, and fails if there is none."""
        target = next(iter(self.graph.after(review_id, "reject")), "")
        if not target:
            reason = f"It was rejected at the review. {note}".strip()
            self.failure = Failure(node=review_id, reason=reason)
            return
        self._redo(target, f"The reviewer rejected the work. {note}".strip())
        comes_back = review_id in self.graph.downstream(target)
        if not comes_back:
            self._roots.append(target)
            self._closed.add(review_id)


def _facts_from_user(initialiser: Node) -> dict[str, Fact]:
    facts = {}
    for claim in initialiser.facts:
        fact = new_fact(claim, source="", confidence="high", source_type="user")
        facts[fact.id] = fact._replace(approval="approved")
    return facts


def _facts_by_id(stored: Iterable[Mapping[str, str]]) -> dict[str, Fact]:
    return {values["id"]: Fact(**values) for values in stored}


def reviews_of(runs: Iterable[Run], fact_ids: set[str]) -> list[str]:
    """The ids of the reviews that decided any of these facts."""
    found = []
    for run in runs:
        for review in reviews_among([*run.events, *run.set_aside]):
            if any(fact["id"] in fact_ids for fact in review["facts"]):
                found.append(review["id"])
    return found


def ledger(runs: Iterable[Run], current: Run | None) -> list[Fact]:
    """The latest decision on each fact in any run, and this run's candidates.

    The user's facts come first, and no decision overrules them.
    """
    taken: list[Event] = []
    set_aside: list[Event] = []
    for run in runs:
        taken += reviews_among(run.events)
        set_aside += reviews_among(run.set_aside)
    own = current.facts if current else {}
    from_user = {fact_id: fact for fact_id, fact in own.items() if fact.source_type == "user"}
    facts = own | decisions.standing(taken, set_aside) | from_user
    return sorted(facts.values(), key=lambda fact: (fact.source_type != "user", fact.approval))
