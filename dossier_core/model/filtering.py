"""Narrowing a list of dossiers, at once or as one types."""

from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

from dossier_core.model.errors import DossierError
from dossier_core.model.fields import Fields
from dossier_core.model.filter_terms import Known, Test, Token, condition, tokens, with_whole_tags
from dossier_core.model.listing import Row
from dossier_core.model.text import fold


@lru_cache(maxsize=100_000)
def _searchable(fields: Fields, priority_label: str) -> str:
    texts = (fields.name, fields.status, fields.lead, fields.next_action, priority_label)
    return fold(" ".join((*texts, *fields.open_questions)))


class Filtered(NamedTuple):
    rows: Sequence[Row]  # none, if there is a fault in a term that has been typed to its end
    fault: DossierError | None = None


class RowFilter:
    """Each letter looks only among what the letters before it left."""

    def __init__(self, rows: Sequence[Row], known: Known | None = None) -> None:
        self.rows = rows
        self._known = known or Known(rows=rows)
        self._left: dict[str, list[tuple[str, Row]]] = {}  # by the words, a line each

    @cached_property
    def _all(self) -> list[tuple[str, Row]]:
        return [(_searchable(row.fields, row.priority_label), row) for row in self.rows]

    def prepare(self) -> None:
        """Do the slow part now, before the first letter."""
        self._left[""] = self._all

    def matching(self, typed: str) -> Sequence[Row]:
        """The rows that meet every term and have every word, in any case, accents or not."""
        rows, fault = self.filtered(typed)
        if fault:
            raise fault
        return rows

    def filtered(self, typed: str, *, typing: bool = False) -> Filtered:
        """With `typing`, a last term that makes no sense yet is passed over, and only reported."""
        words = []
        tests = []
        fault = None
        for token in with_whole_tags(tokens(typed, typing=typing), self._known):
            try:
                test = self._condition(token)
            except DossierError as error:
                if not token.unfinished:
                    return Filtered(rows=(), fault=error)
                fault = error
                continue
            if test:
                tests.append(test)
            else:
                words.append(token.text)
        rows = self._with_words(words)
        for test in tests:
            rows = list(filter(test, rows))
        return Filtered(rows=rows, fault=fault)

    def _condition(self, token: Token) -> Test | None:
        """What looks like a bad term is a word if a topic has it, such as "#4521" or "re:org"."""
        try:
            return condition(token, self._known)
        except DossierError:
            if token.text != "#" and any(token.text in text for text, _ in self._all):
                return None
            raise

    def _with_words(self, words: Sequence[str]) -> Sequence[Row]:
        query = "\n".join(words)
        if not query:
            return self.rows
        self._left = {
            known: found for known, found in self._left.items() if query.startswith(known)
        }
        if query not in self._left:
            self._left[query] = self._narrowed(words)
        return [row for _, row in self._left[query]]

    def _narrowed(self, words: Sequence[str]) -> list[tuple[str, Row]]:
        longest_known = max(self._left, key=len, default="")
        found = self._left.get(longest_known, self._all)
        for word in words:
            found = [entry for entry in found if word in entry[0]]
        return found
