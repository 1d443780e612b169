"""A topic's other names: a set, in which case makes no difference."""

from collections.abc import Sequence
from typing import NamedTuple

from dossier_core.model.text import name_key


def _without(names: Sequence[str], unwanted: Sequence[str]) -> tuple[str, ...]:
    keys = set(map(name_key, unwanted))
    return tuple(name for name in names if name_key(name) not in keys)


class AliasChange(NamedTuple):
    add: Sequence[str] = ()
    remove: Sequence[str] = ()

    @classmethod
    def between(cls, before: Sequence[str], after: Sequence[str]) -> "AliasChange":
        return cls(add=_without(after, before), remove=_without(before, after))

    @property
    def is_empty(self) -> bool:
        return not self.add and not self.remove

    def applied_to(self, aliases: Sequence[str]) -> tuple[str, ...]:
        return _without([*aliases, *_without(self.add, aliases)], self.remove)


NO_ALIAS_CHANGE = AliasChange()
