"""What a writer meant, in a form that can be applied to a later version than the one they saw."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from dossier_core.model.fields import Fields, Updates

# Imported where it is used, so that commands which only read start sooner.
if TYPE_CHECKING:
    from dossier_core.model.sections import SectionEdit


class State(NamedTuple):
    """All of a version that a merge looks at."""

    fields: Fields
    body: str


class Proposal(NamedTuple):
    base: State | None  # what the writer started from; None if that is not known
    body: str | None = None  # a whole new body,
    edits: Sequence["SectionEdit"] = ()  # or edits to sections
    fields: Updates = {}

    @property
    def replaces_text(self) -> bool:
        return self.body is not None or any(edit.replace for edit in self.edits)

    def body_on(self, body: str) -> str | None:
        """The text that the writer would have, had they started from `body`. None if it stays."""
        from dossier_core.model import sections

        if self.edits:
            return sections.apply(body, self.edits)
        return self.body
