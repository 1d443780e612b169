"""Which file is one that was imported before, though it has been edited, moved or renamed."""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property, lru_cache
from pathlib import Path
from typing import NamedTuple

from dossier_core.model.errors import DossierError
from dossier_core.model.text import fold
from dossier_core.service.importing import properties
from dossier_core.service.importing.origins import Incoming, Origin, Snapshot, age, text_fingerprint
from dossier_core.store import inputs
from dossier_core.store.yamltext import text_of

_ALIKE = 0.5  # the share of lines that an edited note has in common with what it was
_NAMESAKES_TRIED = 3


class _Move(NamedTuple):
    """What would have had to be moved or copied for one path to become another."""

    old: Path
    new: Path
    shared: int  # how many parts the paths have in common at their ends


def _move_between(old: Path, new: Path) -> _Move:
    shared = 1
    for was, now in zip(old.parts[-2:0:-1], new.parts[-2:0:-1], strict=False):
        if fold(was) != fold(now):
            break
        shared += 1
    return _Move(old=Path(*old.parts[:-shared]), new=Path(*new.parts[:-shared]), shared=shared)


class Matcher:
    """Pairs files with origins, each with one at most.

    A name alone is never enough: `globex/Contact.md` must not overwrite what was `acme/Contact.md`.
    """

    def __init__(self, origins: Sequence[Origin]) -> None:
        self._origins = origins
        self._taken: set[str] = set()
        self._by_path: dict[Path, list[Origin]] = defaultdict(list)
        self._by_name: dict[str, list[Origin]] = defaultdict(list)
        self._by_fingerprint: dict[str, list[Origin]] = defaultdict(list)
        for origin in sorted(origins, key=lambda each: age(each.last), reverse=True):
            self._by_name[fold(origin.last.path.name)].append(origin)
            for snapshot in origin.snapshots:
                self._by_path[snapshot.path].append(origin)
                self._by_fingerprint[snapshot.fingerprint].append(origin)
        self._agreement = lru_cache(maxsize=None)(self._count_agreement)

    def pair(self, incoming: Sequence[Incoming]) -> dict[Path, Origin]:
        """The surest evidence is tried on every file before the next."""
        pairs: dict[Path, Origin] = {}
        for evidence in (self._same_place, self._moved, self._renamed, self._same_id):
            for file in incoming:
                if file.path in pairs:
                    continue
                origin = next(evidence(file), None)
                if origin:
                    pairs[file.path] = origin
                    self._taken.add(origin.id)
        return pairs

    def _free(self, origins: Sequence[Origin]) -> list[Origin]:
        return [origin for origin in origins if origin.id not in self._taken]

    def _same_place(self, file: Incoming) -> Iterator[Origin]:
        for origin in self._free(self._by_path[file.path]):
            has_left = origin.last.path != file.path and origin.last.path.is_relative_to(file.root)
            if not (has_left and os.path.exists(origin.last.path)):
                yield origin

    def _moved(self, file: Incoming) -> Iterator[Origin]:
        namesakes = self._free(self._by_name[fold(file.path.name)])
        moves = [(_move_between(each.last.path, file.path), each) for each in namesakes]
        moves.sort(key=lambda pair: (-pair[0].shared, not _knows(pair[1], file)))
        for move, origin in moves[:_NAMESAKES_TRIED]:
            if self._is_same_file(file, origin, move):
                yield origin

    def _is_same_file(self, file: Incoming, origin: Origin, move: _Move) -> bool:
        is_gone = not os.path.exists(origin.last.path)
        if not is_gone and file.path.exists() and file.path.samefile(origin.last.path):
            return True  # by way of a link, or in another case on a Mac
        was_in_this_tree = origin.last.path.is_relative_to(file.root)
        if was_in_this_tree and not is_gone:
            return False
        same, different = self._agreement(move.old, move.new)
        most_agree = same > max(different, 1)
        # Two clients' folders made from one template agree too, but are not called the same.
        is_namesake_tree = move.shared > len(file.path.parts) - len(file.root.parts)
        if (is_gone and same and same >= different) or (most_agree and is_namesake_tree):
            return True
        is_near = move.shared > 1 or was_in_this_tree or most_agree
        if _knows(origin, file):
            return is_near or not file.text or _has_body(file.text)
        if not origin.last.is_note:
            return is_gone and move.shared > 1
        earlier = origin.last.text()
        was, now = _lines(earlier), _lines(file.text)
        if was <= now:
            return is_near or (is_gone and _has_body(earlier))
        is_alike = len(was & now) >= _ALIKE * max(len(was), len(now))
        return is_gone and is_near and is_alike

    def _count_agreement(self, old: Path, new: Path) -> tuple[int, int]:
        """Of the notes that were under `old`, how many are the same under `new`, and not."""
        same = different = 0
        for origin in self._origins:
            place = origin.last.path.parts
            if place[: len(old.parts)] != old.parts or not origin.last.is_note:
                continue
            with suppress(DossierError, OSError):
                now = text_fingerprint(inputs.read_text(new.joinpath(*place[len(old.parts) :])))
                if any(now == each.fingerprint for each in origin.snapshots):
                    same += 1
                else:
                    different += 1
        return same, different

    def _renamed(self, file: Incoming) -> Iterator[Origin]:
        for origin in self._free(self._by_fingerprint[file.fingerprint]):
            if _has_vanished(origin, file):
                yield origin

    def _same_id(self, file: Incoming) -> Iterator[Origin]:
        """A task tracker renames a file along with its title, and keeps its `id`."""
        wanted = _id_in(file.text)
        if not wanted:
            return
        for origin in self._free(self._vanished_by_id.get(wanted, [])):
            if _has_vanished(origin, file):
                yield origin

    @cached_property
    def _vanished_by_id(self) -> dict[str, list[Origin]]:
        found = defaultdict(list)
        for origin in self._free(self._origins):
            if origin.last.is_note and not os.path.exists(origin.last.path):
                found[_id_in(origin.last.text())].append(origin)
        return found


def _knows(origin: Origin, file: Incoming) -> bool:
    return any(each.fingerprint == file.fingerprint for each in origin.snapshots)


def _has_vanished(origin: Origin, file: Incoming) -> bool:
    """From the file's own tree, wherever that is now."""
    was_there = file.root.name in origin.last.path.parts
    return was_there and not os.path.exists(origin.last.path)


def _id_in(text: str) -> str:
    with suppress(DossierError):
        found = properties.split(text).properties.get("id")
        if found:
            return text_of(found.value)
    return ""


def _has_body(text: str) -> bool:
    return bool(properties.split(text).body.strip())


def _lines(text: str) -> set[str]:
    return {row.strip() for row in text.split("\n")} - {"", "---"}


def base_for(origin: Origin, file: Incoming) -> Snapshot:
    """What a changed note was edited from: the last import, or the last from this very place."""
    own = origin.last_at(file.path)
    if not own or own is origin.last:
        return origin.last
    now = _lines(file.text)
    return min((origin.last, own), key=lambda each: len(_lines(each.text()) ^ now))


def is_unchanged(origin: Origin, file: Incoming) -> bool:
    """A copy that lags behind another machine's does not take the topic back."""
    own = origin.last_at(file.path)
    if not own:
        return _knows(origin, file)
    return file.fingerprint in (own.fingerprint, origin.last.fingerprint)
