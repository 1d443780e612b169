"""What happens in a meeting: taking notes, and marking the lead as met."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from dossier_core.model import leads, notes
from dossier_core.model.errors import DossierError, invalid
from dossier_core.model.leads import Scope, lead_key
from dossier_core.model.listing import Row
from dossier_core.model.references import Ref
from dossier_core.model.result import Result
from dossier_core.model.sections import SectionEdit
from dossier_core.service.commit import Saved, observe
from dossier_core.service.context import Context
from dossier_core.service.exporting import export as export
from dossier_core.service.renaming_leads import Renamed as Renamed
from dossier_core.service.renaming_leads import rename_lead as rename_lead
from dossier_core.service.renaming_leads import undo_rename as undo_rename
from dossier_core.service.saving import SaveRequest, save
from dossier_core.store import meetings


class Met(NamedTuple):
    lead: str
    last_met: datetime | None


def mark_met(ctx: Context, typed: str, *, undo: bool = False) -> Result[Met]:
    """Make now the baseline of a lead's next brief or, with `undo`, go back to the one before."""
    rows = ctx.store.catalog.snapshot().rows
    lead = leads.resolve(typed, leads.names(rows), loosely=True)
    topics = Scope(lead).select(rows)
    if undo:
        _undo_last_meeting(ctx, lead)
    else:
        _record_meeting(ctx, lead, topics)
    ctx.store.catalog.written(topics[0].folder)  # an open app looks again
    last = meetings.latest(ctx.store).get(lead_key(lead))
    return Result(Met(lead=lead, last_met=last.ts if last else None))


def _record_meeting(ctx: Context, lead: str, topics: Sequence[Row]) -> None:
    revisions = {}
    positions = {}
    for row in topics:
        folder = ctx.store.folder(row.folder)
        with folder.lock():
            current = folder.read()
            observe(ctx, folder, current)  # so that a later hand edit can be compared with it
            revisions[row.id] = current.revision
            positions[row.id] = folder.audit.position()
    meetings.append(
        ctx.store,
        "met",
        lead,
        author=ctx.author,
        revisions=revisions,
        digests={row.id: row.digest for row in topics},
        positions=positions,
    )


def _undo_last_meeting(ctx: Context, lead: str) -> None:
    last = meetings.latest(ctx.store).get(lead_key(lead))
    if not last:
        raise DossierError("not_found", f"No meeting with {lead} is on record.")
    meetings.append(ctx.store, "undone", lead, author=ctx.author, meeting=last.id)


def add_note(ctx: Context, ref: Ref, text: str, *, decision: bool, by: str = "") -> Result[Saved]:
    """Add a dated item to the topic's notes or decisions. Only a decision says whose it is."""
    if not text.strip():
        raise invalid("There is nothing to add.")
    today = ctx.store.today()
    if decision:
        edit = SectionEdit(heading="Decisions", text=notes.list_item(text, day=today, by=by))
    else:
        edit = SectionEdit(heading="Notes", text=notes.list_item(text, day=today, by=""))
    return save(ctx, ref, SaveRequest(sections=[edit]))
