"""What just happened to a dossier, for the app's status line."""

from datetime import datetime, timedelta

from dossier_core.service.commit import observe
from dossier_core.service.context import Context
from dossier_core.store import go_format

_RECENT = timedelta(minutes=1)
_VERBS = {
    "create": "created",
    "promote": "created",
    "archived": "archived",
    "link": "added a source to",
    "conflict_created": "hit a conflict on",
    "conflict_resolved": "settled a conflict on",
}


def activity(ctx: Context, folder_name: str) -> tuple[datetime, str] | None:
    """The latest change, unless the caller made it. A hand edit goes on the record now, before another replaces it."""
    folder = ctx.store.folder(folder_name)
    with folder.lock(patience=1):
        observe(ctx, folder, current := folder.read())
        entry = folder.audit.latest()
    if not entry:
        return None
    is_ours = entry.author in ("", ctx.author)
    if is_ours and entry.actor == ctx.actor:
        return None
    if entry.event in ("external_edit", go_format.ADOPTED):
        return ctx.store.now(), f"{current.fields.name} changed on disk"
    if ctx.store.now() - entry.ts > _RECENT:  # the change was one that leaves no audit line
        return None
    who = entry.actor if is_ours else entry.author
    return entry.ts, f"{who or 'someone'} {_VERBS.get(entry.event, 'saved')} {current.fields.name}"
