"""Text in dispute, and a three-way merge by line for text that has no entries."""

from collections.abc import Iterable, Iterator, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple, TypeAlias, TypeVar

from dossier_core.model.text import ended

T = TypeVar("T")


class Clash(NamedTuple):
    """Text that the two sides want differently."""

    section: str
    current: str
    proposed: str
    joined: str = ""  # both, where that is more than one after the other
    base: str | None = None  # what both sides started from, if that is known

    @property
    def both(self) -> str:
        return self.joined or ended(self.current) + self.proposed


Part: TypeAlias = str | Clash


def clashes(parts: Sequence[Part]) -> list[Clash]:
    return [part for part in parts if isinstance(part, Clash)]


class _Place(NamedTuple):
    """One line's position in each of the three texts."""

    base: int
    ours: int
    theirs: int


def merge_lines(
    base: Sequence[str], ours: Sequence[str], theirs: Sequence[str], section: str = ""
) -> Iterator[Part]:
    """diff3: between lines that all three share, take the side that changed, or report a clash."""
    in_ours = _positions(base, ours)
    in_theirs = _positions(base, theirs)
    shared = [_Place(line, in_ours[line], in_theirs[line]) for line in in_ours if line in in_theirs]
    start = _Place(0, 0, 0)
    for end in [*shared, _Place(len(base), len(ours), len(theirs))]:
        was = base[start.base : end.base]
        mine = ours[start.ours : end.ours]
        other = theirs[start.theirs : end.theirs]
        if other in (mine, was):
            yield from mine
        elif mine == was:
            yield from other
        else:
            yield from _differences(section, mine, other)
        yield from base[end.base : end.base + 1]
        start = _Place(end.base + 1, end.ours + 1, end.theirs + 1)


def _positions(base: Sequence[str], side: Sequence[str]) -> dict[int, int]:
    """Where the side has each line that it kept."""
    matches = SequenceMatcher(None, base, side).get_matching_blocks()
    return {match.a + step: match.b + step for match in matches for step in range(match.size)}


def _differences(section: str, ours: Sequence[str], theirs: Sequence[str]) -> Iterator[Part]:
    steps = SequenceMatcher(None, ours, theirs).get_opcodes()
    for tag, our_start, our_end, their_start, their_end in steps:
        mine = "".join(ours[our_start:our_end])
        if tag == "equal":
            yield mine
        else:
            yield Clash(section, current=mine, proposed="".join(theirs[their_start:their_end]))


def with_both_sides(parts: Iterable[Part]) -> str:
    """The merged text, with both versions wherever they clash."""
    return "".join(part.both if isinstance(part, Clash) else part for part in parts)


def merge_members(base: Sequence[T], current: Sequence[T], proposed: Sequence[T]) -> list[T]:
    """Each side's additions and removals hold, and what `proposed` adds comes last."""
    kept = [member for member in current if member in proposed or member not in base]
    added = [member for member in proposed if member not in base and member not in current]
    return kept + added
