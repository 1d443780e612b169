"""A dossier's versions in time, pieced together from its audit log, history and current file."""

from collections.abc import Sequence
from datetime import datetime
from functools import lru_cache

from dossier_core.model import sections
from dossier_core.model.errors import DossierError
from dossier_core.model.fields import describe
from dossier_core.model.text import clip
from dossier_core.store import go_format, go_history
from dossier_core.store.audit import Entry
from dossier_core.store.document import Document
from dossier_core.store.eventlog import ancestry
from dossier_core.store.folder import Folder

BY_HAND = "hand edit"
_LONGEST_MESSAGE = 4000


@lru_cache(maxsize=2)
def _sections(body: str) -> dict[tuple[str, int], sections.Section]:
    """One change's new version is the next one's old."""
    return {section.key: section for section in sections.split(body)}


def _last_word(text: str) -> str:
    pieces = text.rsplit(maxsplit=1)
    if not pieces:
        return ""
    return pieces[-1]


def _same_words(one: str, other: str) -> bool:
    if one == other:
        return True
    # Splitting a long section is slow, and most edits show at one of its ends.
    if _last_word(one) != _last_word(other):
        return False
    return one.split() == other.split()


def edited_sections(before: Document, after: Document) -> tuple[str, ...]:
    """The headings of the sections whose words differ; empty for the text above the first."""
    if before.body == after.body:
        return ()
    old = _sections(before.body)
    new = _sections(after.body)
    edited = []
    for key, section in (old | new).items():
        if key not in old or key not in new or not _same_words(old[key].text, new[key].text):
            edited.append(section.heading)
    return tuple(edited)


def unrecorded(folder: Folder, current: Document, now: datetime) -> Entry | None:
    """The audit entry that is missing, if Dossier neither wrote nor has seen this version."""
    left_by_sync = folder.audit.standing.revisions()
    if current.revision in left_by_sync:
        return None
    last = folder.audit.latest(with_revision=True)
    if last and left_by_sync:
        last = last._replace(after_revision=left_by_sync[0])
    elif last and last.after_revision == current.revision:
        return None
    elif current.revision in folder.audit.standing_revisions():
        return None  # another writer's log has come, or has gone on, without its version
    written = min(current.updated_at, now)
    entry = Entry(
        ts=written, event=go_format.ADOPTED, dossier_id=current.id, after_revision=current.revision
    )
    if not last:
        return entry
    if not go_history.may_have_left(current, last, folder.version):
        entry = entry._replace(
            ts=min(current.modified, now),
            event="external_edit",
            actor=BY_HAND,
            message=_changed_fields(folder.version(last.after_revision), current),
        )
    return entry._replace(
        ts=max(last.ts, entry.ts),
        before_revision=last.after_revision,
        parents=(last.after_revision,),
        follows=tuple(folder.audit.position()),
    )


def _changed_fields(previous: Document | None, current: Document) -> str:
    if not previous:
        return ""
    descriptions = describe(previous.fields, current.fields)
    return clip("; ".join(descriptions), _LONGEST_MESSAGE)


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
            missing = unrecorded(folder, current, now)
            if missing:
                entries.append(missing)
        self._aliases = go_history.aliases(entries, self._kept)
        self.entries = go_history.with_unlogged_saves(entries, self.version)  # oldest first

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
        if name in self._kept:
            return name
        return ""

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
        slug = self._folder.slug
        prefix = self._beginning_meant_by(typed)
        known = [*self._kept, *self._aliases]
        names = {self.name(name) for name in known if name.startswith(prefix)}
        if len(names) > 1:
            message = f'Several revisions begin with "{typed}". Give more of it.'
            raise DossierError("ambiguous_target", message)
        if not names:
            message = f'{slug} has no revision "{typed}". `dossier history` lists them.'
            raise DossierError("not_found", message)
        name = names.pop()
        version = self.version(name)
        if not version:
            raise DossierError(
                "not_found",
                f'Revision "{typed}" of {slug} cannot be read. '
                "`dossier doctor` checks the history.",
            )
        return name, version

    def _beginning_meant_by(self, typed: str) -> str:
        if typed != "current":
            return "rev_" + typed.removeprefix("rev_")
        newest = self.newest()
        if not newest:
            message = f"{self._folder.slug} has no readable version on record."
            raise DossierError("not_found", message)
        return newest

    def revisions(self) -> list[Entry]:
        """The entries that made a new version."""
        found = []
        for entry in self.entries:
            made = entry.after_revision
            if made and self.name(made) != self.name(entry.before_revision):
                found.append(entry)
        return found

    def parents(self) -> dict[str, tuple[str, ...]]:
        """The revisions that each was made from."""
        found: dict[str, list[str]] = {}
        for entry in self.entries:
            made = self.name(entry.after_revision)
            if not made:
                continue
            parents = found.setdefault(made, [])
            for parent in map(self.name, entry.parents):
                if parent != made and parent not in parents:
                    parents.append(parent)
        return {made: tuple(parents) for made, parents in found.items()}

    def since(self, moment: datetime) -> list[Entry]:
        """The entries later than this, and those that follow one, whatever their own clock said.

        A time that is still to come is a clock's mistake, and says nothing of what follows it.
        """
        later: set[str] = set()
        found = []
        for entry in self.entries:
            follows_a_later_one = not later.isdisjoint(entry.follows)
            if moment < entry.ts <= self._now or follows_a_later_one:
                later.add(entry.id)
                found.append(entry)
            elif entry.ts > moment:
                found.append(entry)
        return found

    def after(self, position: Sequence[str]) -> list[Entry]:
        """The entries that were not on record at this `AuditLog.position`."""
        follows = {entry.id: entry.follows for entry in self.entries}
        known = ancestry(follows, position)
        return [entry for entry in self.entries if entry.id not in known]

    def at(self, moment: datetime) -> Document | None:
        """The latest version on record that is no newer than this."""
        later = set(self.since(moment))
        for entry in reversed(self.revisions()):
            if entry in later:
                continue
            version = self.version(entry.after_revision)
            if version:
                return version
        return None


class History(Timeline):
    """The timeline of a dossier that can be read."""

    def __init__(self, folder: Folder, now: datetime) -> None:
        self.current = folder.read()
        super().__init__(folder, self.current, now)
