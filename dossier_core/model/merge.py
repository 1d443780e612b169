"""The three-way merge of bodies: heading by heading, and entry by entry under each."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from dossier_core.model import entry_merge, joining, outline
from dossier_core.model.alignment import align, matched_children
from dossier_core.model.blocks import HASHES, Kind, with_fences_closed
from dossier_core.model.entry_merge import Disputed, Piece, keys_of
from dossier_core.model.line_merge import Clash as Clash
from dossier_core.model.line_merge import Part as Part
from dossier_core.model.line_merge import clashes as clashes
from dossier_core.model.line_merge import merge_lines as merge_lines
from dossier_core.model.outline import SECTION_LEVEL, STANDARD_KEYS, Entry, Node, NodeKey
from dossier_core.model.text import ended, lines

# These are read as a whole, so half of one rewrite beside half of another would say neither.
_NARRATIVES = ("situation", "current state")


def merge_bodies(
    base: str | None, current: str, proposed: str, *, by_line: bool, refused_at: str | None = None
) -> list[Part]:
    """Merge two descendants of `base`. With no known base, every difference is a clash.

    Without `by_line`, a section that both changed clashes whole. `refused_at` is the body as it was
    when the proposal was first made: what has been added since is no part of any clash.
    """
    if proposed in (current, base):
        return [current]
    if base == current:
        return [proposed]
    ours = _tree(current)
    then = ours
    if refused_at is not None and refused_at != current:
        then = _tree(refused_at)
    merge = _Merge(
        by_entry=by_line,
        doubtful=base is None,
        added_since=frozenset(_added(then, ours)),
        tight_headings=_tight_headings(current, proposed),
    )
    old = then if base is None else _tree(base)
    return merge.node(old, ours, _tree(proposed), path=())


def join_bodies(target: str, source: str) -> list[Part]:
    """Two bodies that share no base, as one with the target's title. Only narratives clash."""
    theirs = _tree(source)
    theirs.entries = [entry for entry in theirs.entries if entry.kind is not Kind.HEADING]
    merge = _Merge(unrelated=True, tight_headings=_tight_headings(target))
    return merge.node(Node(), _tree(target), theirs, path=())


def _tree(body: str) -> Node:
    """Fences are closed first: one cut off on each side would pair up, and hide what is between."""
    return outline.parse(with_fences_closed(body))


def _tight_headings(*bodies: str) -> frozenset[str]:
    """Those that their writer did not put a blank line before."""
    pairs = (pair for body in bodies for pair in pairwise(lines(body)))
    return frozenset(row for above, row in pairs if row.startswith("#") and above.strip())


def _added(old: Node, new: Node) -> Iterator[str]:
    said = [entry for entry in old.entries if not _is_placeholder(entry)]
    yield from keys_of(align(said, new.entries).additions)
    earlier = old.keyed_children()
    for key, child in matched_children(old, new).items():
        yield from _added(earlier.get(key, Node()), child)


def _same(one: str, other: str) -> bool:
    """But for blank lines and line ends."""

    def rows(text: str) -> list[str]:
        return [row.rstrip() for row in text.split("\n") if row.strip()]

    return rows(one) == rows(other)


@dataclass(frozen=True)
class _Merge:
    by_entry: bool = True
    doubtful: bool = False  # the base is a stand-in, so whatever they seem to change is disputed
    unrelated: bool = False  # two topics, not two versions of one
    added_since: frozenset[str] = frozenset()
    tight_headings: frozenset[str] = frozenset()

    @property
    def _knows_base(self) -> bool:
        return not (self.doubtful or self.unrelated)

    def node(self, old: Node, ours: Node, theirs: Node, path: tuple[str, ...]) -> list[Part]:
        heading = ours.heading
        if ours.level and ours.heading == old.heading:
            heading = theirs.heading
        own = self._own_entries(old, ours, theirs, path)
        parts: list[Part] = [part for part in (ended(heading), *own) if part != ""]
        was = old.keyed_children()
        mine = matched_children(old, ours)
        other = matched_children(old, theirs)
        for key in _merged_order(list(was), list(mine), list(other)):
            child = mine.get(key) or other[key]
            merged = self._child(was.get(key), mine.get(key), other.get(key), (*path, child.title))
            if merged:
                parts += [*self._gap_before(child, parts), *merged]
        return parts

    def _child(
        self, old: Node | None, ours: Node | None, theirs: Node | None, path: tuple[str, ...]
    ) -> list[Part]:
        mine = _text(ours)
        other = _text(theirs)
        taken = self._side_taken(_text(old), mine, other)
        if taken == "":
            return []
        if taken is not None:
            return [taken]
        if ours and theirs and (self.by_entry or ours.level < SECTION_LEVEL):
            return self.node(old or Node(), ours, theirs, path)
        clash = Clash(section=" › ".join(path), current=ended(mine), proposed=ended(other))
        if self._knows_base:
            clash = clash._replace(base=ended(_text(old)))
        if ours and not theirs:
            spared = self._only_added_since(ours)
            if spared:
                return [clash._replace(proposed=spared, joined=clash.current)]
        return [clash]

    def _side_taken(self, was: str, mine: str, other: str) -> str | None:
        """The text of the one side that changed it. None if both did."""
        if other in (was, mine):
            return mine
        if mine == was and not self.doubtful:
            return other
        if _same(other, was) or _same(other, mine):
            return mine
        if _same(mine, was) and not self.doubtful:
            return other
        return None

    def _only_added_since(self, node: Node) -> str:
        entries = [entry for entry in node.entries if entry.key in self.added_since]
        own = joining.text_of([joining.movable(entry) for entry in entries], known={})
        texts = [text for text in (own, *map(self._only_added_since, node.children)) if text]
        if not texts:
            return ""
        return ended(node.heading) + "\n".join(texts)

    def _gap_before(self, node: Node, parts: Sequence[Part]) -> list[str]:
        if not parts:
            return []
        last = parts[-1]
        gap = [] if lines(node.heading)[0] in self.tight_headings else ["\n"]
        if isinstance(last, Clash):
            return gap
        if not last.endswith("\n"):
            return ["\n", *gap]
        follows_its_parent = node.level > SECTION_LEVEL and HASHES.fullmatch(last.rstrip("\n"))
        has_a_gap = not lines(last)[-1].strip()
        if follows_its_parent or has_a_gap:
            return []
        return gap

    def _own_entries(
        self, old: Node, ours: Node, theirs: Node, path: tuple[str, ...]
    ) -> Sequence[Part]:
        taken = self._side_taken(old.own_text, ours.own_text, theirs.own_text)
        if taken is not None:
            return [taken]
        was, mine, other = _said(old), _said(ours), _said(theirs)
        if not mine and not other:
            return [ours.own_text]
        pieces: list[Piece]
        if not self._clashes_whole(ours, was, mine, other):
            pieces = entry_merge.merge_entries(was, mine, other, doubtful=self.doubtful)
        elif self._knows_base:
            pieces = [Disputed(mine, other, base=was)]
        else:
            pieces = [Disputed(mine, other)]
        pieces = [part for piece in pieces for part in self._apart_from_later_additions(piece)]
        return _written(pieces, " › ".join(path), joining.gaps_in(other, mine))

    def _clashes_whole(
        self, node: Node, was: list[Entry], mine: list[Entry], other: list[Entry]
    ) -> bool:
        if not self.by_entry:
            return True
        if node.level > SECTION_LEVEL or outline.heading_key(node.title) not in _NARRATIVES:
            return False
        if self.unrelated:
            return bool(mine) and not set(keys_of(other)) <= set(keys_of(mine))
        return entry_merge.both_reword(was, mine, other)

    def _apart_from_later_additions(self, piece: Piece) -> list[Piece]:
        if isinstance(piece, Entry):
            return [piece]
        safe = self.added_since - set(keys_of(piece.proposed))
        disputed = [entry for entry in piece.current if entry.key not in safe]
        later = [entry for entry in piece.current if entry.key in safe]
        if keys_of(disputed) == keys_of(piece.proposed):
            return [*piece.current]
        return [piece._replace(current=disputed), *later]


def _text(node: Node | None) -> str:
    if not node:
        return ""
    return node.text


def _said(node: Node) -> list[Entry]:
    """Without placeholders such as "None.", which two writers both replace by adding."""
    return [joining.movable(entry) for entry in node.entries if not _is_placeholder(entry)]


def _is_placeholder(entry: Entry) -> bool:
    """Under a lead-in such as "Blockers:", "None" is an answer."""
    return not entry.label and outline.is_blank(entry.text)


def _written(pieces: Sequence[Piece], section: str, gaps: joining.Gaps) -> list[Part]:
    """As text, with gaps that keep the entries apart whichever side of a dispute is chosen."""
    parts: list[Part] = []
    may_precede: list[Entry] = []
    for piece in pieces:
        if isinstance(piece, Entry):
            parts += [joining.gap_between(may_precede, [piece], gaps), piece.text]
            may_precede = [piece]
            continue
        both = joining.union(piece.current, piece.proposed)
        choices = [piece.current, piece.proposed, both]
        firsts = [choice[0] for choice in choices if choice]
        lasts = [choice[-1] for choice in choices if choice]
        clash = Clash(
            section=section,
            current=joining.text_of(piece.current, gaps),
            proposed=joining.text_of(piece.proposed, gaps),
            joined=joining.text_of(both, gaps),
        )
        if piece.base is not None:
            clash = clash._replace(base=joining.text_of(piece.base, gaps))
        parts += [joining.gap_between(may_precede, firsts, gaps), clash]
        if all(choices):
            may_precede = lasts
        else:  # an empty choice leaves what came before it next to what follows
            may_precede = [*may_precede[-2:], *lasts]
    return parts


def _merged_order(base: list[NodeKey], ours: list[NodeKey], theirs: list[NodeKey]) -> list[NodeKey]:
    """Our order, unless they changed it, with the other side's new headings beside their own."""
    shared = set(base) & set(theirs)
    reordered = [key for key in theirs if key in shared] != [key for key in base if key in shared]
    first, second = ours, theirs
    if reordered:
        first, second = theirs, ours
    placed = set(first)
    going_before: dict[NodeKey, list[NodeKey]] = {}
    waiting: list[NodeKey] = []
    standard: list[NodeKey] = []
    for key in second:
        if key in placed:
            going_before[key], waiting = waiting, []
        elif key.name in STANDARD_KEYS and key.level == SECTION_LEVEL and not key.repeat:
            standard.append(key)
        else:
            waiting.append(key)
    order = [key for leader in first for key in (*going_before.get(leader, ()), leader)]
    for key in standard:
        order.insert(outline.place_for(key.name, [placed.name for placed in order]), key)
    # A heading after one of a higher rank would fall under it.
    return sorted([*order, *waiting], key=lambda key: -key.level)
