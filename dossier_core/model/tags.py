"""A topic's tags: a set, in which case and a leading `#` make no difference."""

import re
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from dossier_core.model.errors import invalid
from dossier_core.model.text import name_key, one_line, printable

_BETWEEN_STORED = re.compile(r",| (?=#)")


def bare(tag: str) -> str:
    return one_line(tag).lstrip("#").strip()


def each_once(tags: Iterable[str]) -> tuple[str, ...]:
    """In the first spelling of each."""
    by_key: dict[str, str] = {}
    for tag in map(bare, tags):
        if tag:
            by_key.setdefault(name_key(tag), tag)
    return tuple(by_key.values())


def split(text: str) -> tuple[str, ...]:
    """Tags that share a line, such as `billing, q1` or `#billing #q1`."""
    return each_once(_BETWEEN_STORED.split(text))


def without(tags: Iterable[str], unwanted: Iterable[str]) -> tuple[str, ...]:
    keys = {name_key(bare(tag)) for tag in unwanted}
    return tuple(tag for tag in tags if name_key(tag) not in keys)


class TagChange(NamedTuple):
    """Tags change by adding and removing, so that nobody's are overwritten."""

    add: Sequence[str] = ()
    remove: Sequence[str] = ()

    @classmethod
    def between(cls, before: Sequence[str], after: Sequence[str]) -> "TagChange":
        return cls(add=without(after, before), remove=without(before, after))

    @property
    def is_empty(self) -> bool:
        return not self.add and not self.remove

    def applied_to(self, tags: Sequence[str]) -> tuple[str, ...]:
        return without(each_once([*tags, *self.add]), self.remove)

    def checked(self) -> "TagChange":
        add = _checked(self.add)
        remove = _checked(self.remove)
        if without(add, remove) != add:
            raise invalid("A tag cannot be both added and removed.")
        return TagChange(add=add, remove=remove)


NO_TAG_CHANGE = TagChange()


def _checked(texts: Sequence[str]) -> tuple[str, ...]:
    tags: list[str] = []
    for text in map(one_line, texts):
        if not split(text):
            raise invalid("A tag cannot be empty.")
        if printable(text) != text:
            raise invalid("A tag cannot hold control characters.")
        tags += split(text)
    return each_once(tags)


def typed_change(text: str, *, shown: Sequence[str], known: Collection[str]) -> TagChange:
    """What is meant by editing a line of the `shown` tags into `text`. `-tag` removes one too.

    Spaces part tags as commas do, except within a tag that exists: `known` has their keys.
    """
    words = []
    for piece in text.split(","):
        if name_key(bare(piece.strip().removeprefix("-"))) in known:
            words.append(piece.strip())
        else:
            words += piece.split()
    struck = [word[1:] for word in words if word.startswith("-") and word not in shown]
    wanted = [word for word in words if not word.startswith("-") or word in shown]
    change = TagChange.between(shown, without(each_once(wanted), struck))
    return change._replace(remove=each_once([*change.remove, *struck]))
