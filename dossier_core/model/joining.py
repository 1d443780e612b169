"""Putting entries from different texts together, so that each is still read as it was."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby, pairwise
from typing import TypeAlias

from dossier_core.model.blocks import CODE_INDENT, Kind, indent_of
from dossier_core.model.outline import Entry, entry_of
from dossier_core.model.text import ended, lines

Gaps: TypeAlias = Mapping[tuple[str, str], str]  # between two entries' texts
_CONTINUING = (Kind.ITEM, Kind.TABLE_ROW)
_NO_GAP = {
    (Kind.ITEM, Kind.ITEM),
    (Kind.TABLE_HEAD, Kind.TABLE_ROW),
    (Kind.TABLE_ROW, Kind.TABLE_ROW),
}


def movable(entry: Entry) -> Entry:
    """At the margin, since an indented entry would become the child of an item before it."""
    margin = indent_of(entry.text)
    if not margin or (entry.kind is Kind.PARAGRAPH and margin >= CODE_INDENT):
        return entry._replace(text=ended(entry.text))
    rows = [row.removeprefix(" " * margin) for row in lines(entry.text)]
    return entry_of(
        entry.kind, ended("".join(rows)), gap=entry.gap, label=entry.label, topic=entry.topic
    )


def gaps_in(*sides: Sequence[Entry]) -> Gaps:
    return {(one.text, two.text): one.gap for side in sides for one, two in pairwise(side)}


def gap_between(before: Iterable[Entry], after: Sequence[Entry], known: Gaps) -> str:
    """What may stand between any one of `before` and any one of `after`."""
    gaps = [""]
    for one in before:
        for two in after:
            usual = "" if (one.kind, two.kind) in _NO_GAP else "\n"
            gaps.append(known.get((one.text, two.text), usual))
    return max(gaps, key=len)


def text_of(entries: Sequence[Entry], known: Gaps) -> str:
    if not entries:
        return ""
    texts = [one.text + gap_between([one], [two], known) for one, two in pairwise(entries)]
    return "".join(texts) + entries[-1].text


def union(ours: Sequence[Entry], theirs: Sequence[Entry]) -> list[Entry]:
    """Our entries and those that only they have, each under its own lead-in or table head."""
    topics = [list(group) for _, group in groupby(ours, key=_topic)]
    by_name = {group[0].topic: group for group in topics}
    for name, group in groupby(theirs, key=_topic):
        entries = list(group)
        if name in by_name:
            by_name[name][:] = _union_in_topic(by_name[name], entries)
        elif entries[0].text.strip() == name:
            topics.append(entries)
        else:
            topics.insert(0, entries)  # at the end they would fall under our bold line
    return [entry for group in topics for entry in group]


def _topic(entry: Entry) -> str:
    return entry.topic


def _union_in_topic(ours: Sequence[Entry], theirs: Sequence[Entry]) -> list[Entry]:
    unmatched = Counter(entry.identity for entry in ours)
    has_title = any(entry.kind is Kind.HEADING for entry in ours)
    groups = [list(group) for _, group in groupby(ours, key=_group_name)]
    by_name = {_group_name(group[0]): group for group in groups}
    after_their_own = False  # text that follows a lead-in which only they have stays after it
    for name, group in groupby(theirs, key=_group_name):
        new = []
        for entry in group:
            if unmatched[entry.identity]:
                unmatched[entry.identity] -= 1
            elif entry.kind is Kind.HEADING and has_title:
                new.append(entry_of(Kind.PARAGRAPH, lines(entry.text)[0].lstrip("# ")))
            else:
                new.append(entry)
        if not name and after_their_own and new and new[0].kind not in _CONTINUING:
            groups.append(new)
        elif name in by_name:
            by_name[name] += new
        elif new and new[0].kind in _CONTINUING:
            groups.insert(_after_title(groups), new)  # at the end it would fall under our lead-in
        elif new:
            groups.append(new)
        after_their_own = groups[-1] is new
    return [entry for group in groups for entry in group]


def _group_name(entry: Entry) -> str:
    """The title is a group of its own, so that nothing is put before it."""
    if entry.kind is Kind.HEADING:
        return "#"
    return entry.label


def _after_title(groups: Sequence[Sequence[Entry]]) -> int:
    first_entry = groups[0][0]
    if first_entry.kind is Kind.HEADING:
        return 1
    return 0
