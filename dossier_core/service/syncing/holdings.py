"""The topics of this store by id, and which of them a remote may lack something of."""

from collections.abc import Container
from pathlib import Path
from typing import NamedTuple

from dossier_core.model.listing import Row, Unreadable
from dossier_core.model.references import FolderName
from dossier_core.service.context import Context
from dossier_core.service.syncing import sharing
from dossier_core.store import shares
from dossier_core.store.names import composed
from dossier_core.sync import signatures
from dossier_core.sync.ledger import UNSENT, Ledger, Topic
from dossier_core.sync.remotes import Remote

_WITH_TRANSCRIPTS = " with transcripts"


class Holdings(NamedTuple):
    folders: dict[str, FolderName]  # of every topic that can be read
    unreadable: dict[str, Unreadable]  # by id, or by folder where no id is known
    copies: dict[FolderName, str]  # folders that repeat an id, which never travel
    shared: set[str] | None  # None for one's own remote, which gets all
    with_transcripts: set[str]

    def is_for_remote(self, topic_id: str) -> bool:
        return self.shared is None or topic_id in self.shared

    def signature(self, topic_id: str, folder: str | Path) -> str:
        """Changes with its files, and with what the remote may have of them."""
        signature = signatures.of_topic(folder)
        if topic_id in self.with_transcripts:
            return signature + _WITH_TRANSCRIPTS
        return signature


def survey(ctx: Context, remote: Remote, ledger: Ledger) -> Holdings:
    snapshot = ctx.store.catalog.snapshot()
    folders = {row.id: row.folder for row in snapshot.rows}
    copies: dict[FolderName, str] = {}
    for topic_id, rows in snapshot.copies.items():
        folders[topic_id] = _original(rows, ledger.topics.get(topic_id))
        copies |= {row.folder: topic_id for row in rows if row.folder != folders[topic_id]}
    unreadable = {}
    for broken in snapshot.unreadable:
        topic_id = _id_of(ctx, broken.folder, ledger)
        known = ledger.topics.get(topic_id)
        if topic_id in folders and known and known.folder == broken.folder:
            copies[folders.pop(topic_id)] = topic_id
        if topic_id in folders:
            topic_id = ""
        unreadable[topic_id or broken.folder] = broken
    shared = None
    with_transcripts = set()
    if remote.is_team:
        shared = sharing.shared_ids(ctx, remote.name)
        for share in shares.read(ctx.store.home).values():
            if share.team_id == remote.id and share.transcripts:
                with_transcripts.add(share.topic_id)
    return Holdings(
        folders=folders,
        unreadable=unreadable,
        copies=copies,
        shared=shared,
        with_transcripts=with_transcripts,
    )


def _original(rows: list[Row], known: Topic | None) -> FolderName:
    for row in rows:
        if known and row.folder == known.folder:
            return row.folder
    for row in rows:
        if composed(row.slug) == composed(row.stored_slug):
            return row.folder
    return min(row.folder for row in rows)


def _id_of(ctx: Context, name: FolderName, ledger: Ledger) -> str:
    """Of a topic that cannot be read. Empty if nothing tells."""
    for topic_id, known in ledger.topics.items():
        if known.folder == name:
            return topic_id
    try:
        entry = ctx.store.folder(name).audit.latest()
    except OSError:
        return ""
    return entry.dossier_id if entry else ""


def changed(
    ctx: Context,
    holdings: Holdings,
    ledger: Ledger,
    *,
    suspects: Container[FolderName] | None = None,
) -> set[str]:
    """The topics for this remote that are not as they were when it last had all of them.

    With `suspects`, the files of other folders are taken to be as the ledger has them.
    """
    found = set()
    for topic_id, name in holdings.folders.items():
        if not holdings.is_for_remote(topic_id):
            continue
        is_trusted = suspects is not None and name not in suspects
        if is_trusted and _was_sent(holdings, topic_id, ledger.topics.get(topic_id)):
            continue
        signature = holdings.signature(topic_id, f"{ctx.store.home}/{name}")
        if ledger.topics.get(topic_id) != Topic(folder=name, signature=signature):
            found.add(topic_id)
    return found


def _was_sent(holdings: Holdings, topic_id: str, known: Topic | None) -> bool:
    """Under its present name, and on its present terms."""
    if not known or known.signature == UNSENT or known.folder != holdings.folders[topic_id]:
        return False
    return known.signature.endswith(_WITH_TRANSCRIPTS) == (topic_id in holdings.with_transcripts)
