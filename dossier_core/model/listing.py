"""What a list knows about each dossier without opening it."""

from typing import NamedTuple

from dossier_core.model.fields import Fields


class Row(NamedTuple):
    folder: str  # relative to the store; unique, where a copied folder repeats an id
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

    @property
    def slug(self) -> str:
        return self.folder.rpartition("/")[2]

    def order(self) -> tuple[bool, int, str, float, str]:
        """Live first, then priority, due date (none last) and longest untouched."""
        fields = self.fields
        return (not fields.live, fields.priority, fields.due_date or "~", self.touched, self.folder)


class Unreadable(NamedTuple):
    folder: str
    message: str  # names the file, the line and the cause


class Change(NamedTuple):
    """Something in a dossier's folder changed. A missing side was absent or unreadable."""

    folder: str
    before: Row | None
    after: Row | None

    @property
    def new_conflicts(self) -> list[str]:
        known = self.before.conflicts if self.before else ()
        return [conflict for conflict in self.after.conflicts if conflict not in known] if self.after else []
