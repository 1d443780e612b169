"""Narrowing a list of dossiers as one types."""

from collections.abc import Sequence
from functools import cached_property, lru_cache

from dossier_core.model.fields import Fields
from dossier_core.model.listing import Row
from dossier_core.model.text import fold


@lru_cache(maxsize=100_000)
def _searchable(fields: Fields, priority_label: str) -> str:
    texts = (fields.name, fields.status, fields.lead, fields.next_action, priority_label)
    return fold(" ".join((*texts, *fields.open_questions)))


class RowFilter:
    """Each letter looks only among what the letters before it left."""

    def __init__(self, rows: Sequence[Row]) -> None:
        self.rows = rows
        self._left: dict[str, list[tuple[str, Row]]] = {}

    @cached_property
    def _all(self) -> list[tuple[str, Row]]:
        return [(_searchable(row.fields, row.priority_label), row) for row in self.rows]

    def prepare(self) -> None:
        """Do the slow part now, before the first letter."""
        self._left[""] = self._all

    def matching(self, typed: str) -> Sequence[Row]:
        """The rows that have every word, in any case and with or without accents."""
        query = fold(typed).strip()
        if not query:
            return self.rows
        self._left = {
            known: found for known, found in self._left.items() if query.startswith(known)
        }
        if query not in self._left:
            self._left[query] = self._narrowed(query)
        return [row for _, row in self._left[query]]

    def _narrowed(self, query: str) -> list[tuple[str, Row]]:
        longest_known = max(self._left, key=len, default="")
        found = self._left.get(longest_known, self._all)
        for word in query.split():
            found = [entry for entry in found if word in entry[0]]
        return found
