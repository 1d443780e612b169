"""Three-way merge of bodies: by section first, then by line inside a section that both sides changed."""

from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple, TypeAlias

from dossier_core.model import sections
from dossier_core.model.text import lines


class Clash(NamedTuple):
    """Text that the two sides want differently."""

    section: str
    current: str
    proposed: str
    joined: str = ""  # both, where they join in some other way than line by line

    @property
    def both(self) -> str:
        """The current lines, then the proposed ones that they lack."""
        if self.joined:
            return self.joined
        have = {row.strip() for row in lines(self.current)} - {""}
        rows = lines(self.proposed)
        extra = [row for row, code in zip(rows, sections.fenced(rows), strict=True) if code or row.strip() not in have]
        return _ended(self.current) + "".join(extra)


Part: TypeAlias = str | Clash
_Key: TypeAlias = tuple[str, int]


def clashes(parts: Sequence[Part]) -> list[Clash]:
    return [part for part in parts if isinstance(part, Clash)]


def merge_bodies(base: str | None, current: str, proposed: str, *, by_line: bool) -> list[Part]:
    """Merge two descendants of `base`. With no known base, every difference is a clash."""
    if proposed in (current, base):
        return [current]
    if base == current:
        return [proposed]
    old, ours, theirs = ({s.key: s for s in sections.split(body)} for body in (base or "", current, proposed))
    parts: list[Part] = []
    for key in _merged_order(list(old), list(ours), list(theirs)):
        was, mine, other = (side[key].text if key in side else "" for side in (old, ours, theirs))
        heading = (ours.get(key) or theirs[key]).heading
        merged: Sequence[Part]
        if _same(mine, other) or (base is not None and _same(other, was)):
            merged = [mine]
        elif base is not None and _same(mine, was):
            merged = [other]
        elif by_line and mine and other:
            merged = _merge_section(heading, was, mine, other)
        else:
            merged = [Clash(heading, mine, other)]
        if merged != [""]:
            if parts and key[0]:
                parts[-1] = _before_heading(parts[-1], key, ours, theirs)
            parts += merged
    return parts


def _same(one: str, other: str) -> bool:
    return one.replace("\r\n", "\n").rstrip("\n") == other.replace("\r\n", "\n").rstrip("\n")


def _ended(text: str) -> str:
    return text if not text or text.endswith("\n") else text + "\n"


def _before_heading(part: Part, key: _Key, *sides: dict[_Key, sections.Section]) -> Part:
    """A section that was last on its own side needs a gap before the heading that now follows it."""
    if isinstance(part, Clash):
        return part._replace(current=_ended(part.current), proposed=_ended(part.proposed))
    was_last = any(part == next(reversed(side.values())).text for side in sides if key != next(reversed(side)))
    return sections.spaced(part) if was_last else _ended(part)


def _merged_order(base: list[_Key], ours: list[_Key], theirs: list[_Key]) -> list[_Key]:
    shared = set(base) & set(theirs)
    reordered = [key for key in theirs if key in shared] != [key for key in base if key in shared]
    first, second = (theirs, ours) if reordered else (ours, theirs)
    followers: dict[_Key, list[_Key]] = {key: [] for key in first}
    anchor = first[0]
    for key in second:
        if key in followers:
            anchor = key
        else:
            followers[anchor].append(key)
    return [key for leader, rest in followers.items() for key in (leader, *rest)]


def _merge_section(heading: str, base: str, current: str, proposed: str) -> list[Part]:
    old, ours, theirs = (lines(_ended(text.replace("\r\n", "\n").rstrip("\n"))) for text in (base, current, proposed))
    gap = "\n" if current.endswith(("\n\n", "\n\r\n")) else ""
    parts = merge_lines(old, ours, theirs, heading) if base else _differences(heading, ours, theirs)
    return [*parts, gap] if gap else list(parts)


def merge_lines(base: Sequence[str], ours: Sequence[str], theirs: Sequence[str], section: str = "") -> Iterator[Part]:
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
