"""The order of a list of dossiers, and the sections that it falls into."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from datetime import date
from typing import Literal, NamedTuple

from dossier_core.model import leads
from dossier_core.model.fields import LIVE, STATUSES, choice
from dossier_core.model.listing import Row
from dossier_core.model.text import fold

# Each gives a text to sort by. A row for which it is empty goes last, in either direction.
_SORT_TEXTS: Mapping[str, Callable[[Row], str]] = {
    "priority": lambda row: str(row.rank),
    "name": lambda row: fold(row.fields.name),
    "status": lambda row: str(STATUSES.index(row.fields.status)),
    "lead": lambda row: fold(leads.lead_key(row.fields.lead)),
    "due": lambda row: row.fields.due_date,
    "next": lambda row: fold(row.fields.next_action),
}
SORTS = tuple(_SORT_TEXTS)
GROUPS = ("none", "lead", "status", "tag")


class Sort(NamedTuple):
    column: str = "priority"
    reverse: bool = False

    @classmethod
    def read(cls, typed: str) -> "Sort":
        """Such as "due", or "-due" for the other way round."""
        text = typed.strip() or "priority"
        column = choice("sort order", text.removeprefix("-"), SORTS)
        return cls(column=column, reverse=text.startswith("-"))

    @property
    def text(self) -> str:
        if self.reverse:
            return f"-{self.column}"
        return self.column

    def after_choosing(self, column: str) -> "Sort":
        """Choosing a column again turns it round."""
        return Sort(column=column, reverse=column == self.column and not self.reverse)

    def applied(self, rows: Sequence[Row]) -> Sequence[Row]:
        """`rows` are in `Row.order`, which settles ties. Live ones stay ahead."""
        if self == Sort():
            return rows
        text_of = _SORT_TEXTS[self.column]
        by_text = sorted(rows, key=text_of, reverse=self.reverse)
        return sorted(by_text, key=lambda row: (not row.fields.live, not text_of(row)))


class View(NamedTuple):
    sort: Sort = Sort()
    group: str = "none"


class Section(NamedTuple):
    kind: Literal["plain", "group", "snoozed", "finished"]
    title: str  # empty for the plain one, which has no heading
    rows: Sequence[Row]


def sections(rows: Sequence[Row], view: View, snoozed: Mapping[str, date]) -> list[Section]:
    """Of rows that are sorted already. `snoozed` has the day on which each id comes back."""
    first_finished = bisect_left(rows, True, key=lambda row: not row.fields.live)
    awake = rows[:first_finished]
    asleep = []
    if snoozed:
        asleep = [row for row in awake if row.id in snoozed]
        awake = [row for row in awake if row.id not in snoozed]
    if view.sort == Sort():
        asleep.sort(key=lambda row: snoozed[row.id])
    found = [
        *_groups(awake, view),
        Section(kind="snoozed", title="Snoozed", rows=asleep),
        Section(kind="finished", title="Resolved and archived", rows=rows[first_finished:]),
    ]
    return [section for section in found if section.rows]


def _groups(rows: Sequence[Row], view: View) -> list[Section]:
    if view.group in _GROUPERS:
        groups = _GROUPERS[view.group](rows)
        return [Section(kind="group", title=title, rows=members) for title, members in groups]
    if view.sort == Sort():
        first_chosen = bisect_left(rows, True, key=lambda row: not row.untriaged)
        if 0 < first_chosen < len(rows):
            return [
                Section(kind="group", title="New", rows=rows[:first_chosen]),
                Section(kind="group", title="By priority", rows=rows[first_chosen:]),
            ]
    return [Section(kind="plain", title="", rows=rows)]


def _by_lead(rows: Sequence[Row]) -> list[tuple[str, list[Row]]]:
    by_key = defaultdict(list)
    for row in rows:
        by_key[leads.lead_key(row.fields.lead)].append(row)
    named = [(name, by_key[leads.lead_key(name)]) for name in leads.names(rows)]
    return [*named, ("Unassigned", by_key[""])]


def _by_status(rows: Sequence[Row]) -> list[tuple[str, list[Row]]]:
    return [
        (status.capitalize(), [row for row in rows if row.fields.status == status])
        for status in LIVE
    ]


def _by_tag(rows: Sequence[Row]) -> list[tuple[str, list[Row]]]:
    """A topic is under each of its tags."""
    by_tag = defaultdict(list)
    for row in rows:
        for tag in {tag.removeprefix("#") for tag in row.tags}:
            by_tag[tag].append(row)
    tagged = [(f"#{tag}", by_tag[tag]) for tag in sorted(by_tag, key=fold)]
    return [*tagged, ("No tag", [row for row in rows if not row.tags])]


_GROUPERS = {"lead": _by_lead, "status": _by_status, "tag": _by_tag}
