"""Asks as commands and tools give them, where someone else may read along."""

from dossier_core.model.ask import Reported
from dossier_core.model.notices import Notice
from dossier_core.model.references import Ref
from dossier_core.model.result import Result
from dossier_core.model.text import count
from dossier_core.service import sessions
from dossier_core.service.context import Context
from dossier_core.service.people import asks


def report(
    ctx: Context, *, person: str = "", topic: Ref = "", closed: bool = False
) -> Result[list[Reported]]:
    """A private topic's asks are given only if it is named, or the session is bound to it."""
    listed = asks.list_asks(ctx, person=person, topic=topic, closed=closed)
    rows = listed.data
    if not topic and any(row.private for row in rows):
        bound_id = sessions.bound_id(ctx)
        own = [row.slug for row in ctx.store.catalog.snapshot().rows if row.id == bound_id]
        rows = [row for row in rows if not row.private or row.topic in own]
    reported = Result([row.reported() for row in rows], listed.warnings)
    hidden = len(listed.data) - len(rows)
    if not hidden:
        return reported
    message = f"Left out {count(hidden, 'ask')} in private topics. Name a topic to get its asks."
    return reported.warn(Notice("private_left_out", message))
