"""What happens in a meeting: taking notes, and marking the lead as met."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from dossier_core.model.ask import AskRow
from dossier_core.model.errors import DossierError
from dossier_core.model.leads import Scope, lead_key
from dossier_core.model.listing import Row
from dossier_core.model.recap import Minute
from dossier_core.model.result import Result
from dossier_core.service.commit import observe
from dossier_core.service.context import Context
from dossier_core.service.exporting import export as export
from dossier_core.service.noting import add_note as add_note
from dossier_core.service.people import persons, recap
from dossier_core.service.people.asks import list_asks
from dossier_core.service.renaming_leads import Renamed as Renamed
from dossier_core.service.renaming_leads import rename_lead as rename_lead
from dossier_core.service.renaming_leads import undo_rename as undo_rename
from dossier_core.store import meetings, personal


class Met(NamedTuple):
    lead: str
    last_met: datetime | None
    recap: str = ""  # Markdown to send, if there is anything to say
    meeting_id: str = ""  # of the meeting that was just recorded


def mark_met(ctx: Context, typed: str, *, undo: bool = False) -> Result[Met]:
    """Make now the baseline of a lead's next brief or, with `undo`, go back to the one before."""
    lead = persons.resolve_person(ctx, typed)
    if undo:
        return _undo_meeting(ctx, lead, _last_meeting_id(ctx, lead))
    topics = _topics_of(ctx, lead)
    asks = list_asks(ctx, person=lead, closed=True).data
    minutes = recap.unrecorded_minutes(ctx, lead, asks)
    meeting_id = _record_meeting(ctx, lead, topics, asks=asks, minutes=minutes.data)
    to_send = recap.recorded_recap(ctx, lead, asks)
    met = _announced(ctx, lead, topics)._replace(recap=to_send.data.markdown, meeting_id=meeting_id)
    return Result(met, [*minutes.warnings, *to_send.warnings])


def undo_met(ctx: Context, met: Met) -> Result[Met]:
    """Take back that meeting and no other, though a later one has been recorded since."""
    held = meetings.all_with(ctx.store, met.lead)
    if met.meeting_id not in {meeting.id for meeting in held}:
        raise DossierError("not_found", f"That meeting with {met.lead} is no longer on record.")
    return _undo_meeting(ctx, met.lead, met.meeting_id)


def _topics_of(ctx: Context, lead: str) -> Sequence[Row]:
    return Scope(lead).select(ctx.store.catalog.snapshot().rows)


def _announced(ctx: Context, lead: str, topics: Sequence[Row]) -> Met:
    """Makes an open app look again."""
    if topics:
        ctx.store.catalog.written(topics[0].folder)
    else:
        personal.written(ctx.store)
    last = meetings.latest(ctx.store).get(lead_key(lead))
    return Met(lead=lead, last_met=last.ts if last else None)


def _record_meeting(
    ctx: Context,
    lead: str,
    topics: Sequence[Row],
    *,
    asks: Sequence[AskRow],
    minutes: Sequence[Minute],
) -> str:
    revisions = {}
    positions = {}
    for row in topics:
        folder = ctx.store.folder(row.folder)
        with folder.lock():
            current = folder.read()
            observe(ctx, folder, current)  # so that a later hand edit can be compared with it
            revisions[row.id] = current.revision
            positions[row.id] = folder.audit.position()
    return meetings.append(
        ctx.store,
        "met",
        lead,
        author=ctx.author,
        revisions=revisions,
        digests={row.id: row.digest for row in topics},
        positions=positions,
        open_asks=[ask.id for ask in asks if ask.is_open],
        closed_asks=[ask.id for ask in asks if not ask.is_open],
        minutes=[minute._asdict() for minute in minutes],
    )


def _last_meeting_id(ctx: Context, lead: str) -> str:
    last = meetings.latest(ctx.store).get(lead_key(lead))
    if not last:
        raise DossierError("not_found", f"No meeting with {lead} is on record.")
    return last.id


def _undo_meeting(ctx: Context, lead: str, meeting_id: str) -> Result[Met]:
    meetings.append(ctx.store, "undone", lead, author=ctx.author, meeting=meeting_id)
    return Result(_announced(ctx, lead, _topics_of(ctx, lead)))
