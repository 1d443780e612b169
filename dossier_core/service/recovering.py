"""Bringing back a dossier whose `dossier.md` is unreadable or missing."""

from dossier_core.model.notices import Notice
from dossier_core.model.result import Result
from dossier_core.service.commit import Saved, not_recorded, record
from dossier_core.service.context import Context
from dossier_core.store.folder import Folder
from dossier_core.store.history import Timeline


def recover(ctx: Context, folder: Folder, timeline: Timeline, revision: str) -> Result[Saved]:
    """Put a version from the history in place of what cannot be read. The caller holds the lock."""
    name, wanted = timeline.lookup(revision)
    last_name, last = timeline.lookup("current")
    new = last.revised(last.fields.changes_to(wanted.fields), wanted.body, ctx.store.now())
    kept = folder.replace_unreadable(new)
    if kept:
        message = f"restored {name[:12]}; the unreadable file is kept as {kept.name}"
        warning = f"The unreadable file may hold someone's edit, and is kept as {kept}."
        warnings = [Notice("file_kept", warning)]
    else:
        message = f"restored {name[:12]}; dossier.md was missing"
        warnings = []
    try:
        record(ctx, folder, new, "save", message, before=last_name)
        folder.keep(new, sync=False)
    except OSError as error:
        warnings.append(not_recorded(error))
    saved = Saved(id=new.id, slug=folder.slug, revision=new.revision, previous_revision=last_name)
    return Result(saved, warnings)
