"""What one writer did to entries and headings. It takes n log n steps, where difflib takes n²."""

from bisect import bisect_left
from collections import Counter, defaultdict, deque
from collections.abc import Iterator, Sequence
from itertools import count
from typing import NamedTuple

from dossier_core.model.outline import Entry, Node, NodeKey

_ALIKE = 60  # of 100: from here on, a new entry is taken for a rewording of the one that went
_LOOKAHEAD = 20  # entries among which a rewording is looked for
_COMPARED = 500  # characters


class Hunk(NamedTuple):
    """The base's entries from `start` up to `end` became `entries`."""

    start: int
    end: int
    entries: Sequence[Entry]

    @property
    def only_adds(self) -> bool:
        return self.start == self.end


class Alignment(NamedTuple):
    kept: dict[int, Entry]  # by position in the base, as this side spells them
    hunks: list[Hunk]

    @property
    def additions(self) -> list[Entry]:
        return [entry for hunk in self.hunks if hunk.only_adds for entry in hunk.entries]


class _Pair(NamedTuple):
    old: int
    new: int


def align(base: Sequence[Entry], side: Sequence[Entry]) -> Alignment:
    pairs = _unchanged(base, side)
    hunks: list[Hunk] = []
    last = _Pair(-1, -1)
    for pair in (*pairs, _Pair(len(base), len(side))):
        hunks += _rewordings(base, range(last.old + 1, pair.old), side[last.new + 1 : pair.new])
        last = pair
    return Alignment(kept={pair.old: side[pair.new] for pair in pairs}, hunks=hunks)


def matched_children(base: Node, side: Node) -> dict[NodeKey, Node]:
    """The side's children under the base's keys. Repeated headings are told apart by their text."""
    was, now = base.keyed_children(), side.keyed_children()
    repeated = {key._replace(repeat=0) for key in (*was, *now) if key.repeat}
    renumbered: dict[NodeKey, NodeKey] = {}
    for first in repeated:
        old, new = _namesakes(was, first), _namesakes(now, first)
        for position, repeat in enumerate(_matched_repeats(old, new)):
            renumbered[first._replace(repeat=position)] = first._replace(repeat=repeat)
    return {renumbered.get(key, key): child for key, child in now.items()}


def _namesakes(children: dict[NodeKey, Node], key: NodeKey) -> list[Node]:
    found: list[Node] = []
    while child := children.get(key._replace(repeat=len(found))):
        found.append(child)
    return found


def _matched_repeats(old: Sequence[Node], new: Sequence[Node]) -> list[int]:
    """For each of `new`, the position in `old` of the one that it was, or a position past them."""
    homes: dict[str, set[int]] = defaultdict(set)
    for position, node in enumerate(old):
        for _, entry in node.walk():
            homes[entry.key].add(position)
    telling = {key: min(places) for key, places in homes.items() if len(places) == 1}
    votes = Counter(
        _Pair(telling[entry.key], position)
        for position, node in enumerate(new)
        for _, entry in node.walk()
        if entry.key in telling
    )
    matches: dict[int, int] = {}
    free = set(range(len(old)))
    for pair, _ in votes.most_common():
        if pair.old in free and pair.new not in matches:
            matches[pair.new] = pair.old
            free.remove(pair.old)
    unused = count(len(old))
    for position in range(len(new)):
        if position not in matches:
            next_in_order = matches.get(position - 1, -1) + 1
            matches[position] = next_in_order if next_in_order in free else next(unused)
            free.discard(matches[position])
    return [matches[position] for position in range(len(new))]


def _unchanged(base: Sequence[Entry], side: Sequence[Entry]) -> list[_Pair]:
    """Equal ends are paired first, so that of two equal entries the right one counts as removed."""
    shortest = min(len(base), len(side))
    head = 0
    while head < shortest and base[head].key == side[head].key:
        head += 1
    tail = 0
    while tail < shortest - head and base[-1 - tail].key == side[-1 - tail].key:
        tail += 1
    waiting: dict[str, deque[int]] = defaultdict(deque)
    for old in range(head, len(base) - tail):
        waiting[base[old].key].append(old)
    middle = []
    for new in range(head, len(side) - tail):
        candidates = waiting[side[new].key]
        if candidates:
            middle.append(_Pair(candidates.popleft(), new))
    return [
        *(_Pair(n, n) for n in range(head)),
        *_longest_in_order(middle),
        *(_Pair(len(base) - n, len(side) - n) for n in range(tail, 0, -1)),
    ]


def _longest_in_order(pairs: Sequence[_Pair]) -> list[_Pair]:
    ends: list[_Pair] = []  # the best last pair of a run of each length
    before: dict[_Pair, _Pair | None] = {}
    for pair in pairs:
        length = bisect_left(ends, pair)
        before[pair] = ends[length - 1] if length else None
        ends[length : length + 1] = [pair]
    run = []
    step = max(ends, default=None)
    while step:
        run.append(step)
        step = before[step]
    return run[::-1]


def _rewordings(base: Sequence[Entry], gone: range, new: Sequence[Entry]) -> Iterator[Hunk]:
    """A stretch that changed, cut so that each reworded entry is a hunk of its own."""
    start = gone.start
    taken = 0
    for old in gone:
        offset = _likest(base[old], new[taken : taken + _LOOKAHEAD])
        if offset is not None:
            yield from _replaced(range(start, old), new[taken : taken + offset])
            yield Hunk(old, old + 1, [new[taken + offset]])
            start = old + 1
            taken += offset + 1
    yield from _replaced(range(start, gone.stop), new[taken:])


def _replaced(gone: range, new: Sequence[Entry]) -> Iterator[Hunk]:
    if new:
        yield Hunk(gone.start, gone.stop, new)
    else:
        yield from (Hunk(old, old + 1, []) for old in gone)


def _likest(entry: Entry, candidates: Sequence[Entry]) -> int | None:
    if not candidates:
        return None
    from rapidfuzz import fuzz  # slow to import, and most merges only add

    def likeness(other: Entry) -> float:
        if other.key.partition("\n")[0] == entry.key.partition("\n")[0]:
            return 100
        return fuzz.ratio(entry.key[:_COMPARED], other.key[:_COMPARED])

    scores = [likeness(candidate) for candidate in candidates]
    best = max(scores)
    if best < _ALIKE:
        return None
    return scores.index(best)
