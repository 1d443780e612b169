"""How many topics wait to be sent, for a process that asks again and again."""

import threading
from collections.abc import Sequence
from typing import NamedTuple

from dossier_core.model.listing import Change
from dossier_core.model.references import FolderName
from dossier_core.service.context import Context
from dossier_core.service.syncing import holdings, personal
from dossier_core.store import files
from dossier_core.sync import ledger
from dossier_core.sync.remotes import Remote


class _Count(NamedTuple):
    ledger_signature: files.Signature | None
    folders: set[FolderName]  # of the topics that wait
    personal_sent: str  # the signature that the ledger has


class Backlog:
    """Of one remote. After its first count, it looks only where the catalog has seen a change."""

    def __init__(self, ctx: Context, remote: Remote) -> None:
        self._ctx = ctx
        self._remote = remote
        self._counting = threading.Lock()
        self._last: _Count | None = None
        self._touched: set[FolderName] = set()
        self.close = ctx.store.catalog.subscribe(self._changed)

    def _changed(self, changes: Sequence[Change]) -> None:
        self._touched.update(change.folder for change in changes)

    def waiting(self) -> int:
        """All that is personal counts as one."""
        with self._counting:
            last = self._last
            self._last = None  # after a failure, nothing is taken for known
            count = self._last = self._count(last)
        if self._remote.is_team or personal.signature(self._ctx.store.home) == count.personal_sent:
            return len(count.folders)
        return len(count.folders) + 1

    def _count(self, last: _Count | None) -> _Count:
        ctx = self._ctx
        catalog = ctx.store.catalog
        catalog.catch_up()
        # One at a time, since another thread may be adding to them.
        touched = {self._touched.pop() for _ in range(len(self._touched))}
        ledger_signature = ledger.signature(ctx.store.home, self._remote.name)
        suspects = None
        if last and catalog.trusts_events:
            if not touched and ledger_signature == last.ledger_signature:
                return last
            suspects = touched | last.folders
        known = ledger.load(ctx.store.home, self._remote.name)
        held = holdings.survey(ctx, self._remote, known)
        changed = holdings.changed(ctx, held, known, suspects=suspects)
        return _Count(
            ledger_signature=ledger_signature,
            folders={held.folders[topic_id] for topic_id in changed},
            personal_sent=known.personal,
        )
