"""What just happened to a dossier, for the app's status line."""

from datetime import datetime, timedelta

from dossier_core.model.references import FolderName
from dossier_core.service.commit import observe
from dossier_core.service.context import Context
from dossier_core.store import go_format
from dossier_core.store.audit_entry import SYNC_MERGE

_RECENT = timedelta(minutes=1)
_VERBS = {
    "create": "created",
    "promote": "created",
    "archived": "archived",
    SYNC_MERGE: "merged changes to",
    "link": "added a source to",
    "conflict_created": "hit a conflict on",
    "conflict_resolved": "settled a conflict on",
}


def activity(ctx: Context, folder_name: FolderName) -> tuple[datetime, str] | None:
    """When the latest change was made and what it was, unless the caller made it.

    A hand edit goes on the record now, before another replaces it.
    """
    folder = ctx.store.folder(folder_name)
    with folder.lock(patience=1):
        current = folder.read()
        observe(ctx, folder, current)
        entry = folder.audit.latest()
    if not entry:
        return None
    is_by_this_user = entry.author in ("", ctx.author)
    if is_by_this_user and entry.actor == ctx.actor:
        return None
    name = current.fields.name
    if entry.event in ("external_edit", go_format.ADOPTED):
        return ctx.store.now(), f"{name} changed on disk"
    if ctx.store.now() - entry.ts > _RECENT:  # the change was one that leaves no audit line
        return None
    who = entry.author
    if is_by_this_user:
        who = entry.actor or "someone"
    verb = _VERBS.get(entry.event, "saved")
    return entry.ts, f"{who} {verb} {name}"
