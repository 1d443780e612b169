"""How a topic's versions descend from one another, by its audit log and never by a clock."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence

from dossier_core.store import eventlog
from dossier_core.store.audit import Entry


class Ancestry:
    """A graph of the events that made versions.

    It is no graph of revisions, since an undo by hand comes back to one. A revision that no event
    made, as where a team's view begins, stands for itself.
    """

    def __init__(self, entries: Sequence[Entry], name: Callable[[str], str] = str) -> None:
        """`entries` are oldest first. `name` answers what a revision is called after redactions."""
        self._name = name
        self._follows = {entry.id: entry.follows for entry in entries}
        self._made = {entry.id: entry for entry in entries if is_a_step(entry)}
        self._position = {event_id: place for place, event_id in enumerate(self._made)}
        self._makers: dict[str, list[str]] = defaultdict(list)
        for entry in self._made.values():
            self._makers[name(entry.after_revision)].append(entry.id)
        self._pasts: dict[str, set[str]] = {}
        self._parents = {entry.id: self._steps_before(entry) for entry in self._made.values()}

    def _steps_before(self, entry: Entry) -> list[str]:
        steps = []
        for revision in map(self._name, entry.parents):
            makers = self._makers.get(revision, [])
            if any(self._position[maker] >= self._position[entry.id] for maker in makers):
                # An undo of this very entry is no parent of it.
                makers = [maker for maker in makers if entry.id not in self._past(maker)]
            steps += makers or [revision]
        return steps

    def _past(self, event_id: str) -> set[str]:
        if event_id not in self._pasts:
            self._pasts[event_id] = eventlog.ancestry(self._follows, [event_id])
        return self._pasts[event_id]

    def _steps_to(self, revisions: Iterable[str]) -> set[str]:
        last_steps = []
        for revision in map(self._name, revisions):
            last_steps += self._makers.get(revision) or [revision]
        return eventlog.ancestry(self._parents, last_steps)

    def _revision(self, step: str) -> str:
        if step in self._made:
            return self._name(self._made[step].after_revision)
        return step

    def supersedes(self, later: str, earlier: str) -> bool:
        """Whether all that led to `earlier` also led to `later`, and not the other way round."""
        return self._steps_to([earlier]) < self._steps_to([later])

    def bases(
        self, ones: Iterable[str], others: Iterable[str], is_kept: Callable[[str], bool]
    ) -> list[str]:
        """The nearest common ancestors that are kept. There are several after a criss-cross."""
        common = self._steps_to(ones) & self._steps_to(others)
        usable = {step for step in common if is_kept(self._revision(step))}
        parents = [parent for step in usable for parent in self._parents.get(step, ())]
        nearest = usable - eventlog.ancestry(self._parents, parents)
        return sorted({self._revision(step) for step in nearest})

    def only_in(self, revision: str, *, not_in: str) -> list[Entry]:
        """The events that led to one version and not to the other, newest first."""
        steps = self._steps_to([revision]) - self._steps_to([not_in])
        return [entry for entry in reversed(self._made.values()) if entry.id in steps]


def is_a_step(entry: Entry) -> bool:
    """A merge is one even where it comes out the same as one of its sides."""
    return entry.makes_version or len(entry.parents) > 1
