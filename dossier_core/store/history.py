"""A dossier's versions in time, pieced together from its audit log, its history folder and its current file."""

from collections.abc import Sequence
from datetime import datetime
from functools import lru_cache

from dossier_core.model import sections
from dossier_core.model.errors import DossierError
from dossier_core.model.fields import describe
from dossier_core.model.text import clip
from dossier_core.store import go_format
from dossier_core.store.audit import Entry
from dossier_core.store.document import Document
from dossier_core.store.eventlog import ancestry
from dossier_core.store.folder import Folder

BY_HAND = "hand edit"


@lru_cache(maxsize=2)
def _sections(body: str) -> dict[tuple[str, int], sections.Section]:
    """One change's new version is the next one's old."""
    return {section.key: section for section in sections.split(body)}


def _same_words(one: str, other: str) -> bool:
    if one == other:
        return True
    # Splitting a long section is slow, and most edits show at one of its ends.
    if one.rsplit(maxsplit=1)[-1:] != other.rsplit(maxsplit=1)[-1:]:
        return False
    return one.split() == other.split()


def edited_sections(before: Document, after: Document) -> tuple[str, ...]:
    """The headings of the sections whose words differ; empty for the text above the first."""
    if before.body == after.body:
        return ()
    old, new = _sections(before.body), _sections(after.body)
    edited = []
    for key, section in (old | new).items():
        if key not in old or key not in new or not _same_words(old[key].text, new[key].text):
            edited.append(section.heading)
    return tuple(edited)


def unrecorded(folder: Folder, current: Document, now: datetime) -> Entry | None:
    """The audit entry that is missing if the current version is not one that Dossier wrote or has seen."""
    last = folder.audit.latest(with_revision=True)
    if last and last.after_revision == current.revision:
        return None
    if current.revision in folder.audit.standing_revisions():
        return None  # another writer's log has come, or has gone on, without its version
    if last and not go_format.may_have_left(current, last, folder.version):
        previous = folder.version(last.after_revision)
        message = (
            clip("; ".join(describe(previous.fields, current.fields)), 4000) if previous else ""
        )
        entry = Entry(
            max(last.ts, min(current.modified, now)),
            "external_edit",
            current.id,
            BY_HAND,
            message=message,
        )
    else:
        written = min(current.updated_at, now)
        entry = Entry(max(last.ts, written) if last else written, go_format.ADOPTED, current.id)
    entry = entry._replace(after_revision=current.revision)
    if not last:
        return entry
    return entry._replace(
        before_revision=last.after_revision,
        parents=(last.after_revision,),
        follows=tuple(folder.audit.position()),
    )


class Timeline:
    """What is on record. It needs no readable `dossier.md`."""

    def __init__(self, folder: Folder, current: Document | None, now: datetime) -> None:
        self._folder = folder
        self._current = current
        self._now = now
        self._last_read = lru_cache(maxsize=2)(folder.version)
        entries = folder.audit.entries()
        self._kept = set(folder.revisions())
        if current:
            self._kept.add(current.revision)
            if missing := unrecorded(folder, current, now):
                entries.append(missing)
        self._aliases = go_format.aliases(entries, self._kept)
        self.entries = go_format.with_unlogged_saves(entries, self.version)  # oldest first

    def name(self, revision: str) -> str:
        return self._aliases.get(revision, revision)

    def version(self, revision: str) -> Document | None:
        revision = self.name(revision)
        if self._current and revision == self._current.revision:
            return self._current
        return self._last_read(revision)

    def kept_name(self, revision: str) -> str:
        """Its name if the version was kept, without reading it; otherwise nothing."""
        name = self.name(revision)
        return name if name in self._kept else ""

    def newest(self) -> str | None:
        """The revision of the last version that can be read."""
        if self._current:
            return self._current.revision
        for entry in reversed(self.entries):
            for revision in (entry.after_revision, entry.before_revision):
                if self.version(revision):
                    return self.name(revision)
        return None

    def lookup(self, typed: str) -> tuple[str, Document]:
        """A revision by its name, an unambiguous beginning of it, or `current`."""
        prefix = self.newest() if typed == "current" else f"rev_{typed.removeprefix('rev_')}"
        if not prefix:
            raise DossierError(
                "not_found", f"{self._folder.slug} has no readable version on record."
            )
        names = {
            self.name(name) for name in (*self._kept, *self._aliases) if name.startswith(prefix)
        }
        if len(names) > 1:
            raise DossierError(
                "ambiguous_target", f'Several revisions begin with "{typed}". Give more of it.'
            )
        if not names:
            raise DossierError(
                "not_found",
                f'{self._folder.slug} has no revision "{typed}". `dossier history` lists them.',
            )
        name = names.pop()
        version = self.version(name)
        if not version:
            message = f'Revision "{typed}" of {self._folder.slug} cannot be read. `dossier doctor` checks the history.'
            raise DossierError("not_found", message)
        return name, version

    def revisions(self) -> list[Entry]:
        """The entries that made a new version."""
        return [
            e
            for e in self.entries
            if e.after_revision and self.name(e.after_revision) != self.name(e.before_revision)
        ]

    def parents(self) -> dict[str, tuple[str, ...]]:
        """The revisions that each was made from."""
        found: dict[str, tuple[str, ...]] = {}
        for entry in self.entries:
            made = self.name(entry.after_revision)
            named = [self.name(parent) for parent in entry.parents]
            others = [parent for parent in named if parent != made]
            if made:
                found[made] = tuple(dict.fromkeys([*found.get(made, ()), *others]))
        return found

    def since(self, moment: datetime) -> list[Entry]:
        """The entries later than this, and those that follow one, whatever their own clock said.

        A time that is still to come is a clock's mistake, and says nothing of what follows it.
        """
        later: set[str] = set()
        found = []
        for entry in self.entries:
            if moment < entry.ts <= self._now or not later.isdisjoint(entry.follows):
                later.add(entry.id)
                found.append(entry)
            elif entry.ts > moment:
                found.append(entry)
        return found

    def after(self, position: Sequence[str]) -> list[Entry]:
        """The entries that were not on record at this `AuditLog.position`."""
        known = ancestry({entry.id: entry.follows for entry in self.entries}, position)
        return [entry for entry in self.entries if entry.id not in known]

    def at(self, moment: datetime) -> Document | None:
        """The latest version on record that is no newer than this."""
        later = set(self.since(moment))
        earlier = (entry for entry in reversed(self.revisions()) if entry not in later)
        return next(filter(None, (self.version(entry.after_revision) for entry in earlier)), None)


class History(Timeline):
    """The timeline of a dossier that can be read."""

    def __init__(self, folder: Folder, now: datetime) -> None:
        self.current = folder.read()
        super().__init__(folder, self.current, now)
