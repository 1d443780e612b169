"""What becomes of our version of a topic when another one arrives."""

from collections.abc import Collection
from functools import cache, partial

from dossier_core.model.notices import Notice
from dossier_core.service.commit import adopt
from dossier_core.service.context import Context
from dossier_core.store import renamed
from dossier_core.store.audit import Entry
from dossier_core.store.audit_entry import SYNC_MERGE
from dossier_core.store.conflicts import Conflict
from dossier_core.store.document import Document
from dossier_core.store.folder import Folder
from dossier_core.sync import disputes
from dossier_core.sync.ancestry import Ancestry
from dossier_core.sync.audit_logs import Logs
from dossier_core.sync.version_merge import base_of, merge


class Arrival:
    """The caller holds the lock, and has put our version on the record."""

    def __init__(
        self, ctx: Context, folder: Folder, logs: Logs, ours: Document, theirs: Document
    ) -> None:
        self._ctx = ctx
        self._folder = folder
        self._logs = logs
        self._ours = ours
        self._theirs = theirs
        self._find = cache(folder.version)
        self._name = cache(partial(renamed.revision_now, folder.home))
        self._unlogged = self._edit_on_the_remote()
        self._ancestry = Ancestry([*logs.entries, *self._unlogged], self._name)
        self._conflicts: list[Conflict] = []
        self._notices: list[Notice] = []

    def _edit_on_the_remote(self) -> list[Entry]:
        """The event that is missing if their file was edited there, as on a host's web page."""
        known = {self._name(entry.after_revision) for entry in self._logs.entries}
        made = [
            entry
            for entry in self._logs.entries
            if entry.makes_version and entry.id in self._logs.their_ids
        ]
        if not made or self._theirs.revision in known:
            return []
        parent = made[-1].after_revision
        entry = Entry(
            ts=self._ctx.store.now(),
            event="external_edit",
            dossier_id=self._ours.id,
            actor="remote",
            before_revision=parent,
            after_revision=self._theirs.revision,
            parents=(parent,),
            id="unlogged",
        )
        return [entry]

    @property
    def is_taken(self) -> bool:
        """Whether our version holds all that theirs does."""
        ours, theirs = self._ours.revision, self._theirs.revision
        return ours == theirs or self._ancestry.supersedes(ours, theirs)

    def take(self, shared: Collection[str] | None) -> list[Notice]:
        """`dossier.md` changes last, so that a round that dies is simply done again."""
        folder, ours = self._folder, self._ours
        folder.keep(ours)
        folder.keep(self._theirs)
        version = self._next_version()
        if shared is not None:
            version = self._as_a_team_may_have_it(version, shared)
        folder.keep(version)
        self._open_conflicts(version)
        if version.revision == ours.revision and not self._has_news(version):
            return self._notices
        folder.audit.standing.note(ours.revision, version.revision)
        self._logs.take()
        for entry in self._unlogged:
            folder.audit.append(entry._replace(id=""), moves_on=False)
        if self._needs_merge_event(version):
            folder.audit.append(self._merge_event(version), moves_on=False)
        if version.revision != ours.revision:
            self._notices += adopt(self._ctx, folder, ours, version)
            folder.audit.standing.note(version.revision)
        return self._notices

    def _has_news(self, version: Document) -> bool:
        return bool(self._logs.incoming()) or self._needs_merge_event(version)

    def _next_version(self) -> Document:
        ours, theirs = self._ours, self._theirs
        if self.is_taken:
            return ours
        if self._ancestry.supersedes(theirs.revision, ours.revision):
            return theirs
        kept = set(self._folder.revisions())
        base = base_of(
            self._ancestry, [ours.revision], [theirs.revision], self._find, kept.__contains__
        )
        merged = merge(base, ours, theirs)
        if merged.disputes:
            self._conflicts.append(disputes.of_merge(merged, base, self._ancestry, self._find))
        for key in merged.keys_kept:
            message = (
                f"{self._folder.slug}: `{key}` was changed on both sides. The earlier value "
                f"stays, and the other is in revision {merged.proposing.revision[:12]}."
            )
            self._notices.append(Notice("value_kept", message))
        return merged.version

    def _as_a_team_may_have_it(self, version: Document, shared: Collection[str]) -> Document:
        """A team neither decides what is private here, nor leads a topic on into one of ours."""
        ours = self._ours
        if version.private != ours.private:
            version = version.revised({}, body=None, now=None, private=ours.private)
        survivor = version.merged_into
        if survivor in ("", ours.merged_into) or survivor in shared:
            return version
        if all(row.id != survivor for row in self._ctx.store.catalog.snapshot().rows):
            return version
        if version.fields.merged_into:
            version = version.revised({"next_action": ""}, body=None, now=None)
        return version.with_header(version.header.edited({"merged_into": None}))

    def _open_conflicts(self, version: Document) -> None:
        rivals = disputes.of_rival_settlements(self._logs, version, self._find)
        proposed = []
        for conflict in (*self._conflicts, *rivals):
            proposal = ((conflict.body or "").split(), conflict.fields)
            if proposal not in proposed and not self._folder.conflicts.was_ever_opened(conflict.id):
                self._folder.conflicts.add(conflict)
            proposed.append(proposal)

    def _needs_merge_event(self, version: Document) -> bool:
        """Not if the log already shows that it comes from both sides."""
        sides = {self._ours.revision, self._theirs.revision}
        if all(
            self._ancestry.supersedes(version.revision, side) for side in sides - {version.revision}
        ):
            return False
        return not any(
            entry.after_revision == version.revision and set(entry.parents) == sides
            for entry in self._logs.entries
        )

    def _merge_event(self, version: Document) -> Entry:
        ours, theirs = self._ours.revision, self._theirs.revision
        steps = [
            *self._ancestry.only_in(ours, not_in=theirs),
            *self._ancestry.only_in(theirs, not_in=ours),
        ]
        people = sorted({entry.author for entry in steps if entry.author})
        message = "merged changes made on two machines"
        if len(people) > 1:
            message = f"merged changes by {', '.join(people[:-1])} and {people[-1]}"
        return Entry(
            ts=self._ctx.store.now(),
            event=SYNC_MERGE,
            dossier_id=version.id,
            actor="sync",
            before_revision=ours,
            after_revision=version.revision,
            message=message,
            parents=(ours, theirs),
            edited=(),
        )
