"""What a list knows about each dossier without opening it."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from dossier_core.model.ask import Ask
from dossier_core.model.fields import UNTRIAGED_LABEL, Fields
from dossier_core.model.references import FolderName, Slug, slug_of


class Row(NamedTuple):
    folder: FolderName  # unique, where a copied folder repeats an id
    id: str
    stored_slug: str
    fields: Fields
    touched: float  # seconds since the epoch
    revision: str
    digest: int  # of what a brief reports: the fields but the lead, the body and the sources
    conflicts: tuple[str, ...]
    notes: tuple[str, ...]  # stored values that were not understood
    holds: tuple[str, ...]  # which of plan/ and runs/ it has
    merged_into: str = ""  # the survivor's id
    asks: tuple[Ask, ...] = ()
    private: bool = False
    # For wikilinks, each as `name_key` gives it.
    aliases: tuple[str, ...] = ()  # and the name of the file that it was imported from
    tags: tuple[str, ...] = ()
    links: tuple[str, ...] = ()
    untriaged: bool = False  # it is live, and nobody has chosen its priority

    @property
    def slug(self) -> Slug:
        return slug_of(self.folder)

    @property
    def rank(self) -> int:
        """The priority, or 0 for a topic that has yet to be given one."""
        if self.untriaged:
            return 0
        return self.fields.priority

    @property
    def priority_label(self) -> str:
        if self.untriaged:
            return UNTRIAGED_LABEL
        return self.fields.priority_label

    def order(self) -> tuple[bool, int, str, float, str]:
        """Live first, then rank, due date (none last) and longest untouched."""
        fields = self.fields
        return (not fields.live, self.rank, fields.due_date or "~", self.touched, self.folder)

    def stored_order(self) -> tuple[bool, int, str, float, str]:
        """As `order`, but a new topic goes by its stored priority."""
        fields = self.fields
        return (not fields.live, fields.priority, fields.due_date or "~", self.touched, self.folder)


def survivor_of(row: Row, by_id: Mapping[str, Row]) -> Row:
    """The topic in which this one goes on after any merges, which may run in a circle."""
    passed = set()
    while row.merged_into and row.merged_into in by_id and row.id not in passed:
        passed.add(row.id)
        row = by_id[row.merged_into]
    return row


def by_stored_priority(rows: Sequence[Row]) -> Sequence[Row]:
    """Ordered rows as programs get them: a reader of the first few must not miss what is urgent."""
    if not rows or not rows[0].untriaged:
        return rows
    return sorted(rows, key=Row.stored_order)


class Unreadable(NamedTuple):
    folder: FolderName
    message: str  # names the file, the line and the cause


class Change(NamedTuple):
    """Something in a dossier's folder changed. A missing side was absent or unreadable."""

    folder: FolderName
    before: Row | None
    after: Row | None

    @property
    def new_conflicts(self) -> list[str]:
        if not self.after:
            return []
        if not self.before:
            return list(self.after.conflicts)
        return [name for name in self.after.conflicts if name not in self.before.conflicts]
