"""Text in dispute, and a three-way merge by line for text that has no entries."""

from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple, TypeAlias

from dossier_core.model.joining import ended


class Clash(NamedTuple):
    """Text that the two sides want differently."""

    section: str
    current: str
    proposed: str
    joined: str = ""  # both, where that is more than one after the other

    @property
    def both(self) -> str:
        return self.joined or ended(self.current) + self.proposed


Part: TypeAlias = str | Clash


def clashes(parts: Sequence[Part]) -> list[Clash]:
    return [part for part in parts if isinstance(part, Clash)]


def merge_lines(
    base: Sequence[str], ours: Sequence[str], theirs: Sequence[str], section: str = ""
) -> Iterator[Part]:
    """diff3: between lines that all three share, take the side that changed, or report a clash."""
    in_ours, in_theirs = _positions(base, ours), _positions(base, theirs)
    anchors = [(n, in_ours[n], in_theirs[n]) for n in in_ours if n in in_theirs]
    b = o = t = 0
    for next_b, next_o, next_t in [*anchors, (len(base), len(ours), len(theirs))]:
        was, mine, other = base[b:next_b], ours[o:next_o], theirs[t:next_t]
        if other in (mine, was):
            yield from mine
        elif mine == was:
            yield from other
        else:
            yield from _differences(section, mine, other)
        yield from base[next_b : next_b + 1]
        b, o, t = next_b + 1, next_o + 1, next_t + 1


def _positions(base: Sequence[str], side: Sequence[str]) -> dict[int, int]:
    blocks = SequenceMatcher(None, base, side).get_matching_blocks()
    return {a + step: b + step for a, b, size in blocks for step in range(size)}


def _differences(section: str, ours: Sequence[str], theirs: Sequence[str]) -> Iterator[Part]:
    for tag, o1, o2, t1, t2 in SequenceMatcher(None, ours, theirs).get_opcodes():
        mine = "".join(ours[o1:o2])
        yield mine if tag == "equal" else Clash(section, mine, "".join(theirs[t1:t2]))
