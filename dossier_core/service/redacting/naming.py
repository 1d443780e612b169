"""New names for the folders and files whose names hold a text, or a slug that was made from it."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path, PurePosixPath

from dossier_core.model.ids import derived_id, slugify
from dossier_core.service.redacting.formats import ID, WouldBreak
from dossier_core.service.redacting.matching import MARK, SHORTEST, Redactor, Target
from dossier_core.service.redacting.walking import Entry
from dossier_core.store import layout
from dossier_core.store.artifact_file import id_of

_IN_A_SLUG = MARK.lower()
_FULL_SLUG = 76  # bytes, from which a slug may have been cut in the middle of the text
_OWN_NAMES = (
    "resolved",
    "features",
    "guide.md",
    "instructions.md",
    "library.md",
    "dossier.md",
    "memory.md",
)


class Names:
    def __init__(
        self, home: Path, targets: Sequence[Target], everything: Iterable[Entry] = ()
    ) -> None:
        self._home = home
        self._paths = {entry.relative for entry in everything}
        self._paths.update({folder for path in self._paths for folder in path.parents})
        self._redactor = Redactor(targets)
        slugs = {slugify(target.text) for target in targets if not target.after}
        telling = [slug for slug in slugs if len(slug) >= SHORTEST]
        self._slugs = sorted(telling, key=lambda slug: (-len(slug), slug))
        self._seen: set[PurePosixPath] = set()
        self.moves: dict[PurePosixPath, str] = {}  # the new last part of each path
        self.mentions: dict[str, str] = {}  # how other files name what moves, and will

    def consider(self, entry: Entry) -> None:
        for path in (*reversed(entry.relative.parents[:-1]), entry.relative):
            if path not in self._seen:
                self._seen.add(path)
                self._consider(path, is_topic=str(path) == entry.topic)

    def shown(self, path: PurePosixPath) -> str:
        """The path as it will be, which is safe to print."""
        steps = (*reversed(path.parents[:-1]), path)
        return "/".join(self.moves.get(step) or self.cleaned(step.name) for step in steps)

    def cleaned(self, name: str) -> str:
        for slug in self._slugs:
            name = _without_slug(name, slug)
        return self._redactor.replace(name)

    def _consider(self, path: PurePosixPath, *, is_topic: bool) -> None:
        name = path.name
        for old, new in self.mentions.items():  # a draft is named after its topic
            name = name.replace(old, new)
        name = self.cleaned(name)
        if name == path.name:
            return
        is_own = path.name in _OWN_NAMES or ID.match(path.name)
        if is_own or layout.kind_of(path.with_name(name)) != layout.kind_of(path):
            raise WouldBreak
        name = self._free(path, name)
        self.moves[path] = name
        if is_topic:
            self.mentions[path.name] = name
            self.mentions[derived_id("dos", path.name)] = derived_id("dos", name)
        elif path.parent.name == "artifacts":
            self.mentions[id_of(path.name)] = id_of(name)
        elif path.parent.name in ("chains", "features"):
            self.mentions[path.stem] = PurePosixPath(name).stem

    def _free(self, path: PurePosixPath, wanted: str) -> str:
        promised = {name for moved, name in self.moves.items() if moved.parent == path.parent}
        stem, suffix = os.path.splitext(wanted)
        name = wanted
        number = 1
        while name in promised or self._is_taken(path.with_name(name)):
            number += 1
            name = f"{stem}-{number}{suffix}"
        return name

    def _is_taken(self, path: PurePosixPath) -> bool:
        return path in self._paths or os.path.lexists(self._home / path)


def _without_slug(name: str, slug: str) -> str:
    name = name.replace(slug, _IN_A_SLUG)
    stem, suffix = os.path.splitext(name)
    if len(os.fsencode(stem)) < _FULL_SLUG:
        return name
    for length in range(len(slug), SHORTEST - 1, -1):
        if stem.endswith(slug[:length]):
            return stem[:-length] + _IN_A_SLUG + suffix
    return name
