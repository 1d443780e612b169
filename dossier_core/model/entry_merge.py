"""The three-way merge of the entries under one heading."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from textwrap import dedent, indent
from typing import NamedTuple, TypeAlias

from dossier_core.model import joining, outline
from dossier_core.model.alignment import Alignment, Hunk, align
from dossier_core.model.blocks import BULLET, Kind, indent_of
from dossier_core.model.outline import Entry
from dossier_core.model.text import lines


class Disputed(NamedTuple):
    current: Sequence[Entry]
    proposed: Sequence[Entry]
    base: Sequence[Entry] | None = None


Piece: TypeAlias = Entry | Disputed


def keys_of(entries: Sequence[Entry]) -> list[str]:
    return [entry.key for entry in entries]


def both_reword(base: Sequence[Entry], ours: Sequence[Entry], theirs: Sequence[Entry]) -> bool:
    """Whether each side put new words in the place of old ones, and not the same words."""
    mine = _rewordings(align(base, ours))
    other = _rewordings(align(base, theirs))
    return bool(mine and other) and mine != other


def _rewordings(side: Alignment) -> list[list[str]]:
    return [keys_of(hunk.entries) for hunk in side.hunks if hunk.entries and not hunk.only_adds]


def merge_entries(
    base: Sequence[Entry], ours: Sequence[Entry], theirs: Sequence[Entry], *, doubtful: bool = False
) -> list[Piece]:
    """Only an entry that both changed is disputed; if the base is `doubtful`, all they changed."""
    mine = _unmoved(align(base, ours), base, rival=theirs)
    other = _without(_unmoved(align(base, theirs), base, rival=ours), mine.additions)
    other = _without(other, _reworded_alone(mine, other), only_additions=True)
    our_additions = _additions_by_place(mine, _lost_lead_ins(base, other))
    their_additions = _additions_by_place(other, _lost_lead_ins(base, mine))
    stretches = {stretch.start: stretch for stretch in _changed_stretches(mine, other)}
    our_fates = _fates(mine)
    their_fates = _fates(other)
    pieces: list[Piece] = []
    for place in range(len(base) + 1):
        added_by_us = our_additions.get(place, [])
        added_by_them = their_additions.get(place, [])
        if doubtful and added_by_them:
            pieces += [*added_by_us, Disputed([], added_by_them)]
        else:
            pieces += joining.union(added_by_us, added_by_them)
        if stretch := stretches.get(place):
            pieces += _merge_stretch(
                was=base[stretch.start : stretch.stop],
                mine=[entry for old in stretch for entry in our_fates.get(old, [])],
                other=[entry for old in stretch for entry in their_fates.get(old, [])],
                doubtful=doubtful,
            )
        elif place in mine.kept and place in other.kept:
            respelt_by_us = mine.kept[place].text != base[place].text
            pieces.append(mine.kept[place] if respelt_by_us else other.kept[place])
    return pieces


def _unmoved(side: Alignment, base: Sequence[Entry], rival: Sequence[Entry]) -> Alignment:
    """A move of an entry that the rival changed or removed is undone: it would bring it back."""
    rival_keys = set(keys_of(rival))
    removed = (hunk.start for hunk in side.hunks if not hunk.entries)
    places = {base[old].identity: old for old in removed if base[old].key not in rival_keys}
    restored = {}
    hunks = []
    for hunk in side.hunks:
        entries = []
        for entry in hunk.entries:
            if hunk.only_adds and entry.identity in places:
                restored[places.pop(entry.identity)] = entry
            else:
                entries.append(entry)
        hunks.append(hunk._replace(entries=entries))
    remaining = [hunk for hunk in hunks if hunk.only_adds or hunk.start not in restored]
    return Alignment(kept=side.kept | restored, hunks=remaining)


def _reworded_alone(side: Alignment, rival: Alignment) -> list[Entry]:
    """What this side put in the place of entries that the rival left as they were."""
    return [
        entry
        for hunk in side.hunks
        if not hunk.only_adds and all(old in rival.kept for old in range(hunk.start, hunk.end))
        for entry in hunk.entries
    ]


def _without(
    theirs: Alignment, ours: Sequence[Entry], *, only_additions: bool = False
) -> Alignment:
    """What both added is kept once, wherever each put it."""
    unmatched = Counter(entry.identity for entry in ours if not entry.opens_label)
    hunks = []
    for hunk in theirs.hunks:
        if only_additions and not hunk.only_adds:
            hunks.append(hunk)
            continue
        entries = []
        for entry in hunk.entries:
            if unmatched[entry.identity]:
                unmatched[entry.identity] -= 1
            else:
                entries.append(entry)
        hunks.append(hunk._replace(entries=entries))
    return theirs._replace(hunks=hunks)


def _lost_lead_ins(base: Sequence[Entry], side: Alignment) -> list[Entry]:
    """The lead-ins and table heads that this side removed, with all that stood under them."""
    reworded = [
        hunk.start for hunk in side.hunks if hunk.end - hunk.start == len(hunk.entries) == 1
    ]
    standing = {(base[old].topic, base[old].label) for old in (*side.kept, *reworded)}
    return [
        entry for entry in base if entry.opens_label and (entry.topic, entry.label) not in standing
    ]


def _additions_by_place(
    side: Alignment, lost_lead_ins: Sequence[Entry]
) -> dict[int, Sequence[Entry]]:
    """An addition brings its lead-in back, or it would be read as standing under the one before."""
    waiting: dict[tuple[str, str], list[Entry]] = defaultdict(list)
    for lead_in in lost_lead_ins:
        waiting[lead_in.topic, lead_in.label].append(lead_in)
    additions: dict[int, Sequence[Entry]] = {}
    for hunk in side.hunks:
        if hunk.only_adds and hunk.entries:
            first = hunk.entries[0]
            lead_ins = [] if first.opens_label else waiting.pop((first.topic, first.label), [])
            additions[hunk.start] = [*lead_ins, *hunk.entries]
    return additions


def _fates(side: Alignment) -> dict[int, Sequence[Entry]]:
    """What stands in the place of each of the base's entries."""
    fates: dict[int, Sequence[Entry]] = {old: [entry] for old, entry in side.kept.items()}
    return fates | {hunk.start: hunk.entries for hunk in side.hunks if not hunk.only_adds}


def _changed_stretches(mine: Alignment, other: Alignment) -> Iterator[range]:
    """The parts of the base that either side changed, joined where they overlap."""
    changes: list[Hunk] = [hunk for hunk in (*mine.hunks, *other.hunks) if not hunk.only_adds]
    stretch = range(0)
    for hunk in sorted(changes, key=lambda hunk: hunk.start):
        if hunk.start < stretch.stop:
            stretch = range(stretch.start, max(stretch.stop, hunk.end))
            continue
        if stretch:
            yield stretch
        stretch = range(hunk.start, hunk.end)
    if stretch:
        yield stretch


def _merge_stretch(
    *, was: Sequence[Entry], mine: Sequence[Entry], other: Sequence[Entry], doubtful: bool
) -> Sequence[Piece]:
    if keys_of(other) in (keys_of(mine), keys_of(was)):
        return mine
    if doubtful:
        return [Disputed(mine, other)]
    if keys_of(mine) == keys_of(was):
        return other
    if len(was) == len(mine) == len(other) == 1:
        merged = _merge_inside(was[0], mine[0], other[0])
        if merged:
            return [merged]
    return [Disputed(mine, other, base=was)]


def _merge_inside(was: Entry, mine: Entry, other: Entry) -> Entry | None:
    """One entry that both changed, if they changed different children or only added lines."""
    if not was.kind == mine.kind == other.kind or was.kind not in (Kind.ITEM, Kind.PARAGRAPH):
        return None
    old, ours, theirs = _Opened.of(was), _Opened.of(mine), _Opened.of(other)
    head = _merge_heads(old.head, ours.head, theirs.head)
    pieces = merge_entries(old.children, ours.children, theirs.children)
    children = [piece for piece in pieces if isinstance(piece, Entry)]
    if head is None or len(children) < len(pieces):
        return None
    gaps = joining.gaps_in(theirs.children, ours.children)
    text = head + indent(joining.text_of(children, gaps), ours.margin or theirs.margin)
    return outline.entry_of(mine.kind, text, gap=mine.gap, label=mine.label, topic=mine.topic)


def _merge_heads(was: str, mine: str, other: str) -> str | None:
    if other in (was, mine):
        return mine
    if mine == was:
        return other
    if _unnumbered(other) in (_unnumbered(was), _unnumbered(mine)):
        return mine
    if _unnumbered(mine) == _unnumbered(was):
        return other
    if mine.startswith(was) and other.startswith(was):
        return mine + other.removeprefix(was)
    return None


def _unnumbered(head: str) -> str:
    """An item's number changes whenever its list does, and its line ends with the editor."""
    return outline.entry_of(Kind.ITEM, head).key


class _Opened(NamedTuple):
    """An entry's own lines, and the list under them."""

    head: str
    margin: str
    children: Sequence[Entry]

    @classmethod
    def of(cls, entry: Entry) -> "_Opened":
        rows = lines(entry.text)
        bullets = (n for n, row in enumerate(rows) if n and BULLET.match(row.lstrip()))
        first = next(bullets, None)
        head = "".join(rows[:first])
        if first is None or entry.kind is not Kind.ITEM or "```" in head or "~~~" in head:
            return cls(head=entry.text, margin="", children=[])
        under = outline.parse(dedent("".join(rows[first:])))
        if under.children:
            return cls(head=entry.text, margin="", children=[])
        children = [joining.movable(child) for child in under.entries]
        return cls(head=head, margin=" " * indent_of(rows[first]), children=children)
