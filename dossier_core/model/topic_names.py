"""Which topics a wikilink's name stands for, and which topics link to one."""

import re
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import TypeVar

from dossier_core.model.listing import Row, survivor_of
from dossier_core.model.references import FolderName
from dossier_core.model.text import fold, name_key

_BETWEEN_WORDS = re.compile(r"[\s_.,:;!?&()/-]+")

T = TypeVar("T")
_ByName = dict[str, list[Row]]


class TopicNames:
    """Of the catalog at one moment. Each table is made when it is first needed."""

    def __init__(self, rows: Sequence[Row]) -> None:
        self._rows = rows

    def meant_by(self, key: str) -> list[Row]:
        """Several if the name is ambiguous. A topic that was merged stands for its survivor."""
        return self._survivors(self._called(key) or self._filed_under(key) or self._by_slug(key))

    def mentioning(self, topic: Row) -> list[Row]:
        """An ambiguous link counts for each topic that it may mean."""
        found: dict[FolderName, Row] = {}
        for key in self._keys_that_may_mean(topic):
            if any(row.folder == topic.folder for row in self.meant_by(key)):
                found |= {row.folder: row for row in self._linking[key]}
        found.pop(topic.folder, None)
        return sorted(found.values(), key=Row.order)

    def _keys_that_may_mean(self, topic: Row) -> list[str]:
        """Spares resolving every link in the store."""
        if not self._linking:
            return []
        merged = [row for row in self._rows if row.merged_into]
        own = [topic, *(row for row in merged if self._survivors([row]) == [topic])]
        names = [name for row in own for name in (row.fields.name, row.slug, *row.aliases)]
        endings = set(map(_last_word, names))
        return [key for ending in endings for key in self._keys_by_ending.get(ending, ())]

    def _called(self, key: str) -> list[Row]:
        return self._names.get(key) or self._aliases.get(key, [])

    def _filed_under(self, key: str) -> list[Row]:
        """For `folder/name`. Import makes tags of folders, so those tell namesakes apart."""
        *folders, name = key.split("/")
        if not folders:
            return []
        namesakes = [*self._names.get(name, ()), *self._aliases.get(name, ())]
        shared = [len(set(folders).intersection(row.tags)) for row in namesakes]
        most = max(shared, default=0)
        return [row for row, number in zip(namesakes, shared, strict=True) if number == most]

    def _by_slug(self, key: str) -> list[Row]:
        """A slug outlasts a rename, so a link by the first name still leads to its topic."""
        return self._slugs.get(key) or self._slugs.get(_as_slug(key), [])

    def _survivors(self, rows: Iterable[Row]) -> list[Row]:
        survivors = [survivor_of(row, self._ids) for row in rows]
        return list({row.folder: row for row in survivors}.values())

    @cached_property
    def _names(self) -> _ByName:
        return _table((name_key(row.fields.name), row) for row in self._rows)

    @cached_property
    def _aliases(self) -> _ByName:
        return _table((alias, row) for row in self._rows for alias in row.aliases)

    @cached_property
    def _slugs(self) -> _ByName:
        return _table((name_key(row.slug), row) for row in self._rows)

    @cached_property
    def _ids(self) -> dict[str, Row]:
        return {row.id: row for row in self._rows}

    @cached_property
    def _linking(self) -> _ByName:
        rows = [row for row in self._rows if row.links and not row.merged_into]
        return _table((key, row) for row in rows for key in row.links)

    @cached_property
    def _keys_by_ending(self) -> dict[str, list[str]]:
        return _table((_last_word(key), key) for key in self._linking)


def _as_slug(name: str) -> str:
    return _BETWEEN_WORDS.sub("-", fold(name)).strip("-")


def _last_word(name: str) -> str:
    return _as_slug(name).rpartition("-")[2]


def _table(pairs: Iterable[tuple[str, T]]) -> dict[str, list[T]]:
    table: dict[str, list[T]] = {}
    for key, value in pairs:
        table.setdefault(key, []).append(value)
    return table
